package html

import (
	"context"
	"errors"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/selector"
)

var formats = []document.Format{document.Markdown, document.Text, document.HTML, document.Links, document.Metadata}

func TestHTMLFormat(t *testing.T) {
	source := site("", `<main><p class="x" onclick="y()">a &lt; <a href="b">b</a><img alt="c" src="data:,AAAA"><script>z()</script></main>`)
	checkEqual(t, convert(t, source, document.Options{Format: document.HTML, FullPage: true}).Text, source)
	checkEqual(t, convert(t, source, document.Options{Format: document.HTML, URL: pageURL}).Text,
		`<main><p>a &lt; <a href="https://example.com/dir/b">b</a><img alt="c"></p></main>`)
}

func TestLinksFormat(t *testing.T) {
	source := site("", `<main><a href="a">One
		line</a> <a href="a">again</a> <a href="/b"><img alt="Logo"></a> <a href="javascript:x()">no</a></main>`)
	const content = "[One line](https://example.com/dir/a)\n[Logo](https://example.com/b)"
	const menu = "[Home](https://example.com/)\n[About us](https://example.com/about)"
	checkEqual(t, convert(t, source, document.Options{Format: document.Links, URL: "https://ann:secret@example.com/dir/"}).Text, content)
	checkEqual(t, convert(t, source, document.Options{Format: document.Links, URL: pageURL, FullPage: true}).Text, menu+"\n"+content)
	checkEqual(t, convert(t, site("", "<p>No links here"), document.Options{Format: document.Links, URL: pageURL}).Text, menu)
}

func TestMetadataFormat(t *testing.T) {
	const source = `<html lang="en"><title> Tides &amp; moons </title><link rel="canonical" href="/tides">
		<meta property="og:type" content="article"><script type="application/ld+json">{broken</script>
		<script type="application/ld+json">{"@graph": [{"author": [{"name": "Ann"}], "datePublished": "2020-01-02"}]}</script>`
	checkEqual(t, convert(t, source, document.Options{Format: document.Metadata, URL: pageURL}).Text,
		`{"title":"Tides & moons","author":"Ann","date":"2020-01-02","language":"en","canonical":"https://example.com/tides",`+
			`"openGraph":{"type":"article"},"jsonLd":[{"@graph":[{"author":[{"name":"Ann"}],"datePublished":"2020-01-02"}]}]}`)
}

func TestTitle(t *testing.T) {
	for source, want := range map[string]string{
		`<title>A</title><h1>B</h1>`:                       "A",
		`<meta property="og:title" content="A"><h1>B</h1>`: "A",
		`<svg><title>Icon</title></svg><h1>B</h1>`:         "B",
	} {
		checkEqual(t, convert(t, source, document.Options{}).Title, want)
	}
}

func TestSelector(t *testing.T) {
	const source = `<title>T</title><nav>n</nav><div data-x="a b"><p>1</p><p>2</p><div><p>3</p></div></div><table><tr><td>4</table>`
	for css, want := range map[string]string{
		"nav":                     "n",
		"div":                     "1 2 3",
		`[data-x="a b"] > p`:      "1 2",
		"p + p, nav":              "n 2",
		"p ~ div p":               "3",
		"table > tbody > tr > td": "4",
		"div:not(:has(div))":      "3",
	} {
		checkEqual(t, dom.OneLine(convert(t, source, document.Options{Format: document.Text, Selector: css}).Text), want)
	}
	result, err := FromHTML(t.Context(), []byte(source), document.Options{Selector: "h6"})
	if !errors.Is(err, document.ErrNoMatch) || result.Title != "T" {
		t.Errorf("got %+v, %v; want the title and ErrNoMatch", result, err)
	}
}

func TestCheckSelectorRefuses(t *testing.T) {
	for _, css := range []string{"", "p >", "[", ":not(:not(:not(:not(:not(:not(a))))))", "a:nth-child(x)", "a,,b", "> a", "a:not(", strings.Repeat("a ", selector.MaxLength)} {
		if selector.Check(css) == nil {
			t.Errorf("%.40q was accepted", css)
		}
	}
}

func TestDeepNestingKeepsText(t *testing.T) {
	for _, opening := range []string{"<div>", "<b>", "<ul><li>", "<blockquote>", "<table><tr><td>"} {
		source := "<p>first</p>" + strings.Repeat(opening, 2000) + "<p>deep</p><script>code()</script><p>last</p>"
		checkParts(t, convert(t, source, document.Options{Format: document.Text}).Text, []string{"first", "deep", "last"}, []string{"deeplast", "code"})
	}
}

func TestHugeSpansAddLittle(t *testing.T) {
	source := "<table>" + strings.Repeat(`<tr><td colspan="999999999" rowspan="999999999">a<td>b`, 500)
	if got := convert(t, source, document.Options{}).Text; len(got) > 2*len(source) {
		t.Errorf("%d bytes became %d", len(source), len(got))
	}
}

func TestResultOutlivesSource(t *testing.T) {
	original := site("", `<p>Text and <a href="https://example.com/">a link</a>`)
	for _, format := range formats {
		opts := document.Options{Format: format, FullPage: true}
		source := []byte(original)
		got, err := FromHTML(t.Context(), source, opts)
		if string(source) != original {
			t.Errorf("%s changed the source", format)
		}
		clear(source)
		if want := convert(t, original, opts); err != nil || string(got.Text) != want.Text || got.Title != want.Title {
			t.Errorf("%s: got %+v, %v; want %+v", format, got, err, want)
		}
	}
}

func TestEndedContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := FromHTML(ctx, []byte("<p>a"), document.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("FromHTML: %v", err)
	}
}

func TestUnknownFormat(t *testing.T) {
	if _, err := FromHTML(t.Context(), nil, document.Options{Format: "yaml"}); err == nil {
		t.Error("got no error")
	}
}
