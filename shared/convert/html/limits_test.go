package html

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/markdown"
)

// denseShapes are pages with the most elements for their size: an opening, and a piece that repeats.
var denseShapes = []struct {
	name, opening, piece string
	// isWhole is set for the shapes that real pages have, which must stay within the parser's limits.
	isWhole bool
}{
	{"table", "<table>", "<tr><td>12</td><td>7</td><td>Oslo</td><td>3.5</td></tr>", true},
	{"table without end tags", "<table>", "<tr><td>1<td>2<td>3<td>4<td>5<td>6\n", true},
	{"table with classes", "<table>", `<tr><th>1</th><td class="n">12</td><td class="n">3</td></tr>`, true},
	{"table with spans", "<table>", "<tr><td rowspan=2>12</td><td colspan=2>7</td></tr><tr><td>3</td><td>4</td></tr>", true},
	{"links", "<ul>", `<li><a href="/item/123">Item 123</a></li>`, true},
	{"sections", "", `<h2 id="part-1">Part 1</h2><p>A short paragraph.</p>`, true},
	{"highlighted code", "<pre>", `<span class="n">x</span> <span class="o">=</span> <span class="m">1</span>` + "\r\n", true},
	{"text", "<p>", "*a* &amp; [b](c) ", true},
	{"one heading", "<h1>", "a *b* ", true},
	{"one title", "<title>", "a  b ", true},
	{"items", "<ul>", "<li>a", false},
	{"breaks", "", "a<br>", false},
	{"headings", "", "<h1 id=a>a", false},
	{"one row", "<table><tr><th>a<tr>", "<td>1", false},
	{"nesting", "", "<div><b>a", false},
	{"nested lines", strings.Repeat(`<div class="line" style="white-space:pre">`+"\n<p>a</p>", 200), "a b c ", false},
	{"hidden text", "", `<p style="opacity:0">a</p>`, true},
	{"style rules", "<p class=a><style>", ".a b{top:0}", false},
	{"misnesting", "", "<b><div><div>a</b>", false},
	{"attributes", "<p ", "a b c ", false},
}

func TestConvertingAllocatesAtMost15TimesThePage(t *testing.T) {
	const size, mostTimes = 2 << 20, 15
	for _, shape := range denseShapes {
		t.Run(shape.name, func(t *testing.T) {
			source := []byte(shape.opening + strings.Repeat(shape.piece, size/len(shape.piece)) + "<p>The end")
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			result, err := FromHTML(t.Context(), source, document.Options{URL: pageURL})
			runtime.ReadMemStats(&after)
			if err != nil {
				t.Fatal(err)
			}
			times := float64(after.TotalAlloc-before.TotalAlloc) / float64(len(source))
			t.Logf("%.1f times", times)
			if times > mostTimes {
				t.Errorf("allocated %.1f times the page", times)
			}
			if shape.isWhole && strings.Contains(fmt.Sprint(result.Notes), "too many elements") {
				t.Errorf("got the notes %q", result.Notes)
			}
		})
	}
}

func TestPackedTableReadsLikeASmallOne(t *testing.T) {
	const head = "<table><tr><th>A<th>B<th>C<th>D<th>E"
	const rows = "<tr><td rowspan=2>1<td>a|*b*<td><td>&lt;c><td><b>d</b><tr><td><td>2<td>3<td>4"
	for _, format := range []document.Format{document.Markdown, document.Text, document.HTML} {
		opts := document.Options{Format: format}
		small := convert(t, head+rows+rows, opts).Text
		large := convert(t, head+strings.Repeat(rows, dom.PackCellsFrom/10), opts).Text
		tail := len(small) - len(convert(t, head+rows, opts).Text)
		checkEqual(t, large[len(large)-tail:], small[len(small)-tail:])
	}
}

func TestListOfLinksIsBounded(t *testing.T) {
	var source strings.Builder
	for i := range markdown.MaxLinks + 1 {
		fmt.Fprintf(&source, "<area href=/%d>", i)
	}
	got := convert(t, source.String(), document.Options{Format: document.Links, FullPage: true, URL: pageURL})
	checkNote(t, got, "Only the first")
	if lines := strings.Count(got.Text, "\n") + 1; lines != markdown.MaxLinks {
		t.Errorf("got %d links", lines)
	}
}

func TestLimitsAreNoted(t *testing.T) {
	var attributes strings.Builder
	for i := range dom.MaxAttributes {
		fmt.Fprintf(&attributes, " a%d", i)
	}
	tests := []struct{ name, source, note, ending string }{
		{"nodes", strings.Repeat("<p>a", dom.MinNodeLimit/2) + "<table><tr><td>b<td>c<tr><td>d</table><script>e</script>", "too many elements", "b | c\n| d"},
		{"depth", strings.Repeat("<div>", 1000) + `<ul><li><a href="/a">a</a><li>b</ul>`, "too deeply", "- [a](https://example.com/a)\n- b"},
		{"attributes", "<a" + attributes.String() + ` href="/a">a`, "too many attributes", "a"},
		{"spans", "<table>" + strings.Repeat("<tr><td rowspan=0>a<td>b", 1000), "span too many", "| a | b |"},
		{"columns", "<table><tr><th>a<tr>" + strings.Repeat("<th>b", markdown.MaxColumns+1), "too many columns", "b\nb"},
		{"output", `<base href="/` + strings.Repeat("a", 2000) + `/">` + strings.Repeat(`<p><a href=1>a</a><p><a href=2>b</a>`, 10_000), "is cut at", ")\n"},
		{"none for unclosed fonts", strings.Repeat("<font>a", 1000), "", "aaa"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := convert(t, test.source, document.Options{FullPage: true, URL: pageURL})
			checkNote(t, got, test.note)
			if !strings.HasSuffix(got.Text, test.ending) && !strings.HasSuffix(got.Text+"\n", test.ending) || len(got.Text) > markdown.MaxOutput {
				t.Errorf("%d bytes end in %q", len(got.Text), got.Text[max(len(got.Text)-40, 0):])
			}
		})
	}
}
