package html

import (
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/markdown"
)

// soupTags are the tags of the differential test. Each may be left open, or closed where it is not open.
var soupTags = strings.Fields(`div p span b i font a a a ul ol li dl dt dd h2 h3 pre code blockquote button form label nobr
	table tbody tr td th caption option input br hr img path mi ruby rt sup section center`)

// misnestedPage makes tag soup with one element in it that hides or changes what it holds.
func misnestedPage(random *rand.Rand) string {
	source, length := "<!doctype html><body>start ", 1+random.Intn(30)
	hazard, hazardAt := pick(random, "select", "svg", "math", "object", "template"), random.Intn(length)
	for i := range length {
		switch tag := pick(random, soupTags...); {
		case i == hazardAt:
			source += "<" + hazard + ">"
		case random.Intn(20) == 0:
			source += "</" + hazard + ">"
		default:
			source += pick(random, fmt.Sprintf("<%s href=%d>", tag, i), "<"+tag+">", "</"+tag+">", fmt.Sprintf(" w%d ", i), fmt.Sprintf(" w%d ", i))
		}
	}
	return source
}

// shownWords lists the words that a browser would show of the tree that html.Parse builds.
func shownWords(n *html.Node) (words []string) {
	if n.Type == html.TextNode {
		return numbered.FindAllString(n.Data, -1)
	}
	if dom.KindOf(n.DataAtom)&dom.Opaque == 0 {
		for child := range n.ChildNodes() {
			words = append(words, shownWords(child)...)
		}
	}
	return words
}

// checkLinks fails unless every node's parent is the node that lists it.
func checkLinks(t *testing.T, source string, root *dom.Node) {
	t.Helper()
	root.Walk(0, func(n *dom.Node) bool {
		for child := range n.Children(0) {
			if child.Parent != n {
				t.Fatalf("%q: a %s has a child with another parent", source, n.Name())
			}
		}
		return true
	})
}

func TestTreeLosesNoWordThatTheReferenceParserShows(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	failures := 0
	for range 10_000 {
		source := misnestedPage(random)
		reference, err := html.Parse(strings.NewReader(source))
		if err != nil {
			t.Fatal(err)
		}
		doc, err := dom.Parse(t.Context(), []byte(source), false)
		if err != nil {
			t.Fatal(err)
		}
		checkLinks(t, source, doc.Root)
		dom.Survey(doc)
		got := numbered.FindAllString(doc.Body.RawText(dom.Unreadable), -1)
		for _, word := range shownWords(reference) {
			if !slices.Contains(got, word) {
				t.Errorf("%q lost %s", source, word)
				failures++
				break
			}
		}
		if failures == 10 {
			return
		}
	}
}

func TestTreeIsThatOfTheReferenceParser(t *testing.T) {
	for _, source := range []string{
		`<p>a<p>b<div>c</div>d`,
		`<ul><li>a<li>b<ol><li>c</ol><li>d</ul>`,
		`<dl><dt>a<dd>b<dt>c<dd><dl><dt>d</dl></dl>`,
		`<table><td>a<td>b<tr><th>c<tfoot><tr><td>d</table>e`,
		`<table><caption>a<tr><td><div><span>b<td>c</table>`,
		`<table><tr><td>a</td></tr><table><tr><td>b</table>`,
		`<table><form><tr><td>a</td></tr></form></table>`,
		`<b>a<p>b</b>c</p>d`,
		`<s>a<div>b<div>c</s>d</div>e</div>f`,
		`<a href="/1">a<a href="/2">b</a>c`,
		`<a href="/1">a<div>b<a href="/2">c</a>d</div>e`,
		`<p><svg><path></path><span>a</span>b`,
		`<span><svg><path/><path></span>a`,
		`<svg><foreignObject><p>a</p></foreignObject><path/></svg>b`,
		`<select><option>a<option>b</select>c`,
		`<select><option>a<input>b`,
		`<ruby>a<rp>(<rt>b<rp>)</ruby>c`,
		`<h2>a<h3>b</h2>c`,
		`<button>a<button>b</button>c`,
		`<image alt="a">b`,
		`<p>a</p><script><!-- <script></script> b --></script>c`,
		`<p>a</p><script><!-- <script> --></script>c`,
	} {
		reference, err := html.Parse(strings.NewReader("<!doctype html>" + source))
		if err != nil {
			t.Fatal(err)
		}
		var want strings.Builder
		if err := html.Render(&want, reference.LastChild.LastChild); err != nil {
			t.Fatal(err)
		}
		doc, err := dom.Parse(t.Context(), []byte(source), true)
		if err != nil {
			t.Fatal(err)
		}
		got, err := markdown.WriteHTML(t.Context(), doc, dom.Scope{Roots: []*dom.Node{doc.Body}}, nil, true)
		if err != nil {
			t.Fatal(err)
		}
		normal := strings.NewReplacer("\n", "", "/>", ">", "foreignObject", "foreignobject")
		checkEqual(t, normal.Replace(string(got)), normal.Replace(want.String()))
	}
}

func TestTextAfterAnUnclosedElementIsKept(t *testing.T) {
	for _, opening := range []string{
		`<select><option>Size`, `<div><select><option>Size</div>`, `<svg><path d="M0">`, `<svg><title>Logo`, `<svg><style>`,
		`<a href="/">Home`, `<a name="top">`, `<a href="/"><img alt="Home">`, `<math><mi>x`, `<sup>1`, `<h1>Title`, `<code>x`, `<button>Go`,
		`<noscript><iframe src="/a"/></noscript>`, `<noscript><table><td><!-- </noscript>`,
	} {
		t.Run(opening, func(t *testing.T) {
			got := convert(t, site("", opening+paragraphs("Tide", 6)), document.Options{URL: pageURL}).Text
			checkParts(t, got, []string{"Tide 1 is", "\n\nTide 2 is", "\n\nTide 6 is"}, []string{"[Tide", "```"})
		})
	}
}

func TestXHTMLClosesAnyElement(t *testing.T) {
	const source = `<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body><a id="x"/><p>a <![CDATA[<b>]]></p></body></html>`
	checkEqual(t, convert(t, source, document.Options{Format: document.Text}).Text, "a <b>")
}

func TestShadowRoots(t *testing.T) {
	for source, want := range map[string]string{
		`<x-a><template shadowrootmode="open"><h2><slot name="t">Untitled</slot></h2><p>1 <slot></slot> 4</template>2 <b slot="t">T</b>3</x-a>`:         "## T\n\n1 2 3 4",
		`<x-a><template shadowrootmode="closed"><slot name="t">Fallback</slot></template><p>Not shown</p></x-a>`:                                        "Fallback",
		`<x-a><template shadowrootmode="open">1 <x-b><template shadowrootmode="open">2 <slot></slot> 4</template><slot></slot></x-b></template>3</x-a>`: "1 2 3 4",
		`<x-a><template><p>Inert</p></template>1</x-a>`: "1",
	} {
		checkEqual(t, convert(t, source, document.Options{FullPage: true}).Text, want)
	}
}
