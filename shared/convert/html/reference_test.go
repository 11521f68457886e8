package html

import (
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestAnAnchorLeadsToTheHeadingInItsBox(t *testing.T) {
	got := convert(t, `<h1>Vec</h1><p>A list.</p><section id="method.len"><span>1.0.0</span><h4>fn len()</h4></section><p>Counts.</p>`, document.Options{})
	checkEqual(t, got.Text, "# Vec\n\nA list.\n\n#### fn len()\n\n1.0.0\n\nCounts.")
	if len(got.Anchors) != 1 || got.Anchors[0].Offset != strings.Index(got.Text, "####") {
		t.Errorf("got the anchors %v", got.Anchors)
	}
}

func TestAnIconInACellIsNeverSilent(t *testing.T) {
	got := convert(t, `<table><tr><th>Option<th>Works<tr><td>fast<td><span title="On Linux"><svg></svg></span><tr><td>slow<td><svg></svg></table>`, document.Options{})
	checkEqual(t, got.Text, "| Option | Works |\n| --- | --- |\n| fast | On Linux |\n| slow | (icon) |")
	checkNote(t, got, "(icon)")
	checkNote(t, convert(t, `<table><tr><td><svg></svg><td>A folder of sacks</table>`, document.Options{}), "")
}

func TestWhatIsOnlyCalledAComment(t *testing.T) {
	const log = `<main><h1>Log</h1><pre>a</pre><ul><li><a href="/1">10:41</a> <span class="comment">Correct the hours</span></ul></main>`
	checkParts(t, convert(t, log, document.Options{}).Text, []string{"Correct the hours"}, nil)
	shop := `<main><h1>Quern</h1><b>$19</b><div id="average-reviews">4.6 of 5</div>` + paragraphs("Body", 9) + `</main>`
	checkParts(t, convert(t, shop, document.Options{}).Text, []string{"4.6 of 5"}, nil)
}

func TestAnAnchorInCodeLeadsToItsLine(t *testing.T) {
	for _, source := range []string{
		"<pre>\n\n<span id=one>one</span>\n\n<span id=two>two</span>\n<a name=three></a>three\n\n</pre>",
		`<ul><li>Source<pre><div class=line id=one>one</div><div class=line></div><div class=line><a name=two></a>two</div>` +
			`<div class=line id=three>three</div></pre></ul>`,
	} {
		for _, format := range []document.Format{document.Markdown, document.Text} {
			got := convert(t, `<p>Before</p>`+source+`<p>After</p>`, document.Options{Format: format})
			for _, a := range got.Anchors {
				if !strings.HasPrefix(strings.TrimLeft(got.Text[a.Offset:], " `\n"), a.ID) {
					t.Errorf("#%s leads to %q", a.ID, got.Text[a.Offset:])
				}
			}
			if len(got.Anchors) != 3 {
				t.Errorf("got the anchors %v", got.Anchors)
			}
		}
	}
}
