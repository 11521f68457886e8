package html

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

const ogArticle = `<meta property="og:type" content="article">`

// contentCase reads a page from testdata/content.
func contentCase(t *testing.T, name string) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", "content", name+".html"))
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func TestContentCases(t *testing.T) {
	tests := map[string]struct{ kept, dropped []string }{
		"accordion":    {kept: []string{"### Can I bring my own grain?\n\nYes, if it is dry and you bring a whole sack."}},
		"consent":      {kept: []string{"# Opening hours", "takes in barley"}, dropped: []string{"cookies", "Accept"}},
		"contents":     {kept: []string{"# Manual", "[Chapter 0](https://example.com/dir/c0.html)", "[Chapter 1](", "[Chapter 2](", "[Chapter 3](", "[Chapter 4]("}},
		"footnotes":    {kept: []string{"takes in sorghum", "From the parish book"}},
		"id-from-name": {kept: []string{"mill.grind(sacks)", "mill.sort(sacks)", "mill.Filter(sacks)", "mill.login(sacks)"}},
		"link-list":    {kept: []string{"[Python guide](https://example.com/py)", "[Go guide](https://example.com/go)"}},
		"opening":      {kept: []string{"The old mill will close in March", "takes in millet"}},
		"tabs":         {kept: []string{"**npm**\n\n```\nnpm install hopper\n```\n\n**Yarn**\n\n```\nyarn add hopper\n```"}, dropped: []string{"- npm"}},
		"teasers":      {kept: []string{"takes in barley", "takes in spelt"}, dropped: []string{"turnips", "Other story"}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got := convert(t, contentCase(t, name), document.Options{URL: pageURL})
			checkParts(t, got.Text, test.kept, append(test.dropped, "About", "Terms"))
			if len(got.Notes) > 0 || got.Shell || got.BotCheck || got.Redirect != "" || got.NextPage != "" {
				t.Errorf("a healthy page gave %+v", got.Result)
			}
		})
	}
}

// Whatever the frame of the page and whatever the name, content among the paragraphs stays.
func TestNamesAloneDeleteNothing(t *testing.T) {
	names := []string{
		"sidebar", "related", "share", "filter", "signature", "social", "menu", "footer", "comments", "author", "ad",
		"cookie", "login", "toc", "meta", "promo", "modal", "newsletter", "pagination", "caption", "tags", "nav",
	}
	parts := []string{
		`<p %s>Marker stands in a sentence that is long enough to be running text by any measure.</p>`,
		`<p %s>Marker is short.</p>`,
		`<p>A sentence has <span %s>Marker</span> in it.</p>`,
		`<h2 %s>Marker</h2>`,
		`<h2><span %s>Marker</span></h2>`,
		`<div %s><h2>Marker</h2><p>It is short.</p></div>`,
		`<div %s><h2>Marker</h2>` + paragraphs("Point", 2) + `</div>`,
		`<dl><dt %s>Marker</dt><dd>A term</dd></dl>`,
		`<dl %s><dt>Marker</dt><dd>A term</dd></dl>`,
		`<div %s><pre>Marker()</pre><button>Copy</button></div>`,
		`<div %s><math><mtext>Marker</mtext></math></div>`,
		`<table %s><tr><th>Marker<th>b<tr><td>1<td>2</table>`,
		`<div %s><table><tr><td>Marker<td>b<tr><td>1<td>2</table></div>`,
		`<p>Read these next:</p><ul %s><li><a href="/a">Marker</a><li><a href="/b">Other</a></ul>`,
		`<h2>Downloads</h2><div %s><a href="/a">Marker</a> <a href="/b">Other</a></div>`,
	}
	frames := []string{`<main>%s</main>`, `<article>%s</article>`, `<div role="main"><article>%s</article></div>`, `<div>%s</div>`}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range names {
		for _, part := range parts {
			attribute := []string{"class", "id"}[random.IntN(2)] + `="mill-` + name + `"`
			content := "<h1>Mill</h1>" + paragraphs("Before", 6) + fmt.Sprintf(part, attribute) + paragraphs("After", 4)
			source := site([]string{"", ogArticle}[random.IntN(2)], fmt.Sprintf(frames[random.IntN(len(frames))], content))
			if got := convert(t, source, document.Options{}).Text; !strings.Contains(got, "Marker") {
				t.Errorf("lost %.90s from %.200s", fmt.Sprintf(part, attribute), source)
			}
		}
	}
}

func TestKeepByDefault(t *testing.T) {
	text := paragraphs("Body", 8)
	story := func(part string) string { return `<main><article><h1>Mill</h1>` + text + part + `</article></main>` }
	teasers := strings.Repeat(`<div class="card"><h3><a href="/s">Other story</a></h3>`+paragraphs("Teaser", 2)+`</div>`, 12)
	tests := []struct {
		name, head, content string
		kept, dropped       []string
	}{
		{
			name: "a name and a second reason", content: story(`<div class="newsletter">` + paragraphs("Pitch", 1) + `<input type="email"></div>
				<div class="related"><h2>More stories</h2><a href="/a"><img src="a.png">A story about something else entirely</a></div>
				<div class="share"><span>Share</span> <a href="/f">Mail</a></div>
				<div class="cookie-notice">` + paragraphs("Consent", 1) + `<button>OK</button></div>`),
			kept: []string{"Body 8"}, dropped: []string{"Pitch", "More stories", "Share", "Consent"},
		},
		{
			name: "tabs found by id", content: story(`<div role="tablist"><button role="tab" aria-controls="b">Mac</button><button role="tab" aria-controls="a">Linux</button></div>
				<div id="a" role="tabpanel"><p>apt</p></div><div id="b" role="tabpanel" style="display:none"><p>brew</p></div>`),
			kept: []string{"**Linux**\n\napt\n\n**Mac**\n\nbrew"},
		},
		{
			name: "tabs that are links", content: story(`<ul class="nav nav-tabs"><li><a href="#a">Go</a><li><a href="#b">Rust</a></ul>
				<div class="tab-content"><pre id="a">go get</pre><pre id="b" hidden>cargo add</pre></div>`),
			kept: []string{"**Go**\n\n```\ngo get\n```\n\n**Rust**\n\n```\ncargo add"},
		},
		{
			name: "tabs that are labels", head: ogArticle, content: story(`<div class="tabbed-set"><input type="radio"><input type="radio">
				<div class="tabbed-labels"><label>C</label><label>Zig</label></div>
				<div class="tabbed-content"><div class="tabbed-block"><pre>cc</pre></div><div class="tabbed-block"><pre>zig</pre></div></div></div>`),
			kept: []string{"**C**\n\n```\ncc\n```\n\n**Zig**\n\n```\nzig"},
		},
		{
			name: "tabs whose labels stand between them", head: ogArticle, content: story(`<div class="tab-set"><input type="radio"><label>pip</label><div class="tab-content"><pre>pip add</pre></div>
				<input type="radio"><label>conda</label><div class="tab-content"><pre>conda add</pre></div></div>`),
			kept: []string{"pip\n\n```\npip add\n```\n\nconda\n\n```\nconda add"},
		},
		{
			name: "a row that opens", content: `<h1>API</h1><button aria-expanded="false">GET <a href="/get">/orders</a></button>`,
			kept: []string{"GET", "/orders"},
		},
		{
			name: "an accordion of buttons", head: ogArticle,
			content: story(`<div><button aria-expanded="false" aria-controls="p">Delivery</button></div><div id="p" hidden>Two days.</div>
				<details><summary>Returns</summary>Free</details>`),
			kept: []string{"Delivery", "Two days.", "Returns", "Free"},
		},
		{
			name: "notes in a footer", head: ogArticle,
			content: `<article><h1>Mill</h1><div>` + text + `</div><footer class="footnotes"><ol><li><a href="/book">Parish book</a></ol></footer></article>`,
			kept:    []string{"Parish book"},
		},
		{
			name: "an attribution, a warning and a figure", head: ogArticle,
			content: story(`<blockquote>Grind slowly<footer>The keeper</footer></blockquote><aside class="warning">Hot</aside>
				<figure><img src="a.png"><figcaption>The wheel in winter.</figcaption></figure>`),
			kept: []string{"The keeper", "Hot", "The wheel in winter."},
		},
		{
			name: "a summary and a last section beside the text", head: ogArticle,
			content: `<article><h1>Mill</h1><div class="lead">` + paragraphs("Summary", 1) + `</div><div>` + paragraphs("Body", 20) +
				`</div><section><h2>Method</h2>` + paragraphs("Last", 1) + `</section></article>`,
			kept: []string{"Summary 1", "Body 20", "Last 1"},
		},
		{
			name: "an undeclared story among teasers", content: `<article><h1>Mill</h1>` + text + `</article><div>` + teasers + `</div>`,
			kept: []string{"# Mill", "Body 8"}, dropped: []string{"Teaser"},
		},
		{
			name: "a listing keeps its teasers", content: `<main><h1>News</h1>` + paragraphs("Intro", 5) + teasers + `</main>`,
			kept: []string{"Intro 5", "Teaser 2"},
		},
		{
			name: "a short page beside a long footer", content: `<div role="main"><h1>Index</h1><a href="/a">A</a></div><div class="footer">` + paragraphs("Legal", 6) + `</div>`,
			kept: []string{"# Index"}, dropped: []string{"Legal"},
		},
		{
			name: "a banner with no button", content: `<div class="consent-wall">` + paragraphs("Partner", 9) + `</div><div><h1>Hours</h1><p>Nine to five</p></div>`,
			kept: []string{"Nine to five"}, dropped: []string{"Partner"},
		},
		{
			name: "a page about cookies", content: `<div class="cookie-policy"><h1>Cookies</h1>` + text + `<button>Settings</button></div>`,
			kept: []string{"Body 8"},
		},
		{
			name: "an index under a long introduction", content: `<div><h1>Index</h1><div>` + text + `</div><div><a href="/a">Apples</a> <a href="/b">Barley</a></div></div>`,
			kept: []string{"# Index", "Body 8", "Barley"},
		},
		{
			name: "a headline that the title does not give", head: ogArticle, content: `<h1>Mill to close</h1><div>` + text + `</div>`,
			kept: []string{"# Mill to close", "Body 8"},
		},
		{
			name: "last sections with unlucky names", content: story(`<section class="comments"><h2>Comments</h2><pre># why</pre></section>
				<div class="related"><h2>See also</h2><ul><li><a href="/a">Querns and other hand mills</a></ul></div>`),
			kept: []string{"# why", "See also", "Querns"},
		},
		{
			name: "short parts after a story's body", head: ogArticle, content: `<article><h1>Mill</h1><div>` + text + `</div>
				<div><h2>Notes</h2><ol><li>Parish book, 1840.</ol></div><div><table><tr><th>Grain<th>Sacks<tr><td>Rye<td>2</table></div></article>`,
			kept: []string{"Parish book", "| Rye | 2 |"},
		},
		{
			name: "a banner with no name", content: `<div>` + paragraphs("Cookie", 9) + `<button>Ja</button></div><div><h1>Hours</h1><p>Nine to five</p></div>`,
			kept: []string{"Nine to five"}, dropped: []string{"Cookie"},
		},
		{
			name: "contents in a nav", content: `<main><h1>Guide</h1><nav class="toc"><ul><li><a href="one.html">Chapter one</a><li><a href="two.html">Chapter two</a></ul></nav></main>`,
			kept: []string{"Chapter two"},
		},
		{
			name: "streamed parts take their places", content: `<main><p>First</p><template id="B:0"></template><p>Last</p></main>
				<div hidden id="S:0"><p>Second</p><template id="P:1"></template></div><div hidden id="S:1"><p>Third</p></div>`,
			kept: []string{"First\n\nSecond\n\nThird\n\nLast"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			checkParts(t, convert(t, site(test.head, test.content), document.Options{}).Text, test.kept, append(test.dropped, "About us", "All rights"))
		})
	}
}

func TestTilesUnderASectionOfAManualStay(t *testing.T) {
	const tiles = `<h3 id="providers">Providers</h3><div><a href="/a"><img src="a.svg">Apple</a><a href="/b"><img src="b.svg">Azure</a></div>`
	source := site(ogArticle, `<article><h1>Sign-in</h1>`+paragraphs("Body", 9)+tiles+paragraphs("More", 2)+`</article>`)
	checkParts(t, convert(t, source, document.Options{}).Text, []string{"Azure"}, nil)
}

func TestRepeats(t *testing.T) {
	const line = "Flour is ground to order on every weekday morning"
	copies := func(first, second string) string {
		return "<div " + first + "><p>" + line + "</p></div><div " + second + "><p>" + line + "</p></div>"
	}
	responsive := copies(`class="md:hidden"`, `class="hidden md:block"`)
	for content, want := range map[string]int{
		responsive: 1,
		copies(`class="only-desktop"`, `class="only-mobile"`):    1,
		copies(`class="d-none d-md-block"`, `class="d-md-none"`): 1,
		copies(``, `aria-hidden="true"`):                         1,
		copies(`class="slide"`, `class="slide slide-cloned"`):    1,

		copies(``, ``): 2,
		copies(`class="verse"`, `class="refrain"`):                                                     2,
		copies(`class="hidden md:block"`, `class="hidden md:block"`):                                   2,
		copies(`role="tabpanel"`, `role="tabpanel" hidden`):                                            2,
		`<h2>A</h2><div>` + line + `.</div><h2><button>B</button></h2><div hidden>` + line + `.</div>`: 2,
		`<h2>` + line + `</h2><p>One.</p><h2>` + line + `</h2><p hidden>Two.</p>`:                      2,
		responsive + "<h2>Rye</h2>" + responsive:                                                       2,
		`<table><tr><td>` + line + `<td class="hide-mobile">` + line + `</table>`:                      2,
		`<pre>` + line + `</pre><pre class="mobile">` + line + `</pre>`:                                2,
	} {
		got := convert(t, site("", "<main><h1>Mill</h1>"+content+"</main>"), document.Options{}).Text
		if strings.Count(got, line) != want {
			t.Errorf("want the line %d times from %s, got:\n%s", want, content, got)
		}
	}
}

// shelf is three cards, whose prices run from first dollars up.
func shelf(class string, first int) string {
	var cards strings.Builder
	for price := first; price < first+3; price++ {
		fmt.Fprintf(&cards, `<div><a href="/p%d"><img src="p.jpg"><h3>Kettle number %[1]d</h3></a><span>$%[1]d.00</span></div>`, price)
	}
	return `<div class="` + class + `">` + cards.String() + `</div>`
}

func TestPricesThatBelongToThePageStay(t *testing.T) {
	listing := func(class string) string {
		return site("", `<main><h1>Kettles</h1>`+paragraphs("Body", 9)+shelf("", 10)+shelf(class, 20)+`</main>`)
	}
	const buyBox = `<div><p>$20.00</p><form><button>Add to cart</button></form></div>`
	for name, source := range map[string]string{
		"a promotion":                listing("promo-row"),
		"a carousel with its arrows": listing("carousel dark-nav"),
		"a link in a story of deals": site(ogArticle, `<article><h1>Deals</h1>`+paragraphs("Body", 9)+`<div><a href="/buy">Get the kettle and a spare filter for only $20.00</a></div>`+paragraphs("More", 2)+`</article>`),
		"a product that is declared an article": site(ogArticle,
			`<main class="single-product"><h1>Kettle</h1>`+buyBox+`<div><div>`+paragraphs("Body", 9)+`</div></div></main>`),
	} {
		t.Run(name, func(t *testing.T) {
			got := convert(t, source, document.Options{})
			checkParts(t, got.Text, []string{"$20.00"}, nil)
			if len(got.Notes) > 0 {
				t.Errorf("got the notes %q", got.Notes)
			}
		})
	}
}

func TestAShelfThatIsSetApartStaysOutHoweverItIsShown(t *testing.T) {
	for _, apart := range []string{"related", "recommended", "minicart", "megamenu", "compare", "sponsored"} {
		for _, shown := range []string{"promo", "carousel dark-nav", "slider-pagination"} {
			t.Run(apart+" "+shown, func(t *testing.T) {
				source := site("", `<main><h1>Kettle</h1><div>$349.00</div>`+paragraphs("Body", 9)+shelf(apart+" "+shown, 20)+`</main>`)
				checkParts(t, convert(t, source, document.Options{}).Text, []string{"$349.00"}, []string{"$20.00"})
			})
		}
	}
}

func TestNotes(t *testing.T) {
	story := `<article><h1>Mill</h1>` + paragraphs("Body", 9) + `</article>`
	tests := []struct{ name, source, want string }{
		{"an article", site(ogArticle, story+`<aside>`+paragraphs("Teaser", 20)+`</aside><div class="comments">`+paragraphs("Reply", 2)+`</div>`), ""},
		{"a short page", `<p>OK</p>`, ""},
		{"many comments", site(ogArticle, story+`<div class="comments">`+paragraphs("Reply", 12)+`</div>`), "Comments or reviews (about 1000 characters) were left out. Use full_page"},
		{"fewer comments than text", site(ogArticle, story+`<div class="comments">`+paragraphs("Reply", 5)+`</div>`), "Comments or reviews"},
		{"rows among controls", site("", `<main><h1>Log</h1><pre>a</pre>`+paragraphs("Body", 4)+`<form class="filter"><input>`+
			strings.Repeat(`<div>Entry of 22 December 2026</div>`, 8)+`</form></main>`), "looks like its controls"},
		{"a second text", site(ogArticle, story+`<div>`+paragraphs("Other", 12)+`</div>`), "was left out. Use full_page"},
		{"a description in a dialog", site("", `<main><h1>Kettle</h1>`+paragraphs("Body", 2)+`<div role="dialog">`+paragraphs("Detail", 6)+`</div></main>`), "full_page"},
		{"a shelf beside a listing", site("", `<main><h1>Kettles</h1>`+paragraphs("Body", 9)+shelf("", 10)+shelf("trending", 20)+`</main>`), "Some prices"},
		{"a shelf beside an article", site(ogArticle, story+shelf("trending", 20)), ""},
		{"little but menus", site("", `<nav>`+strings.Repeat(`<a href="/a">Department</a>`, 40)+`</nav><main>Welcome</main>`), "nearly empty. Use full_page"},
		{"a drawing", `<canvas></canvas><script src="game.js"></script>`, "foura_browser"},
		{"nothing", `<title>Blank</title>`, "no text"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := strings.Join(convert(t, test.source, document.Options{}).Notes.Texts(), " ")
			if !strings.Contains(got, test.want) || test.want == "" && got != "" {
				t.Errorf("got the note %q, want %q", got, test.want)
			}
			if notes := convert(t, test.source, document.Options{FullPage: true}).Notes; len(notes) > 0 {
				t.Errorf("the full page has the notes %q", notes)
			}
		})
	}
}

func TestManualsOfOtherGenerators(t *testing.T) {
	tests := map[string]struct{ source, want string }{
		"Javadoc's signature":   {`<h3>of</h3><div class="member-signature"><span>static</span> <a href="#p">Pair</a> of(L left)</div>`, "static Pair of(L left)"},
		"Javadoc's deprecation": {`<div>Deprecated.<div class="deprecation-comment">use <a href="#w">WordUtils</a></div></div>`, "use WordUtils"},
		"Doxygen's code": {
			`<div class="fragment"><div class="line">if (a&lt;b)</div><div class="line">  f(*a);</div><div class="ttc">f<div>Definition: f.h</div></div></div>`,
			"```\nif (a<b)\n  f(*a);\n```",
		},
		"Doxygen's signature": {`<table><tr><td>LLT</td><td>(</td><td>Index size</td><td>)</td></tr></table>`, "LLT ( Index size )"},
		"Doxygen's spacer":    {`<table><tr><td>int<td>rows<tr><td colspan="2">&#160;<tr><td>int<td>cols</table>`, "| --- | --- |\n| int | cols |"},
		"rustdoc's anchor":    {`<section><a href="#ok" class="anchor">§</a> 1.0.0<h3>Ok</h3></section>`, "\n\n1.0.0\n\n### Ok"},
		"a diagram":           {`<svg><text>SELECT</text><g><text>FROM</text><text>FROM</text></g><text>WHERE</text></svg>`, "[Diagram with the labels: SELECT, FROM, WHERE]"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got := convert(t, site("", "<main><h1>Pair</h1>"+paragraphs("Use", 4)+test.source+"</main>"), document.Options{URL: pageURL})
			checkParts(t, got.Text, []string{test.want}, nil)
		})
	}
}

func TestCardsKeepTheirFacts(t *testing.T) {
	var cards strings.Builder
	for i := range 3 {
		fmt.Fprintf(&cards, `<div><a href="/quern/%[1]d"><h3>Quern %[1]d</h3><div class="card-footer">$%[1]d9.00</div></a>
			<img alt="Quern %[1]d, granite hand mill"><div>granite hand mill</div><span class="material-icons">local_offer</span>
			<div><span class="rating__caption-sr">4.%[1]d out of 5 stars</span></div></div>`, i+1)
	}
	got := convert(t, site("", "<main><h1>Querns</h1>"+cards.String()+"</main>"), document.Options{URL: pageURL})
	checkParts(t, got.Text, []string{"$19.00", "$29.00", "$39.00", "4.3 out of 5 stars"}, []string{"Image", "local_offer"})
}

func TestPicturesThatDifferAreAllGiven(t *testing.T) {
	got := convert(t, `<img alt="Sales in 2020"><img alt="Sales in 2021"><img alt="Sales in 202">`, document.Options{})
	checkEqual(t, got.Text, "[Image: Sales in 2020] [Image: Sales in 2021] [Image: Sales in 202]")
}

func TestFieldsThatHoldContent(t *testing.T) {
	const form = `<p>Weight <select><option>1 kg, $9<option>5 kg, $40</select> <select name="quantity"><option>1<option>2</select></p>
		<textarea>first line\nsecond line</textarea><textarea>&lt;p>\nA template</textarea>`
	got := convert(t, strings.ReplaceAll(form, `\n`, "\n"), document.Options{})
	checkEqual(t, got.Text, "Weight [Options: 1 kg, $9; 5 kg, $40]\n\n```\nfirst line\nsecond line\n```")
}

func TestWhatAStoryLeavesOut(t *testing.T) {
	const teaser = `<li><h3><a href="/other">Another story about turnips</a></h3>A short line</li>`
	story := `<article><h1>Mill</h1>` + paragraphs("Point", 6) + `<p>It ends<span class="d-none">\begingroup</span> here, in a sentence that is long enough to be running text.</p>
		<div><div role="dialog" hidden>` + paragraphs("Advertisement", 1) + `</div></div><div><ul>` + teaser + teaser + `</ul></div></article>`
	checkParts(t, convert(t, site(ogArticle, story), document.Options{URL: pageURL}).Text,
		[]string{"Point 6", "It ends here"}, []string{"turnips", "Advertisement"})
}

func TestAFormGivesItsValues(t *testing.T) {
	const form = `<main><h1>Account</h1><form><p><label>Name:</label><input value="Alma *Miller*"><fieldset aria-hidden="true"><legend>Name:</legend></fieldset>
		<p><label>Plan:</label><select><option>Free<option selected>Team</select><p><label>Note:</label><textarea>Pays late</textarea>
		<p><input type="password" value="secret"><input type="hidden" value="secret"><input style="display:none" value="secret"></form></main>`
	source := site("", form)
	checkEqual(t, convert(t, source, document.Options{}).Text,
		"# Account\n\nName: Alma \\*Miller\\*\n\nPlan: [Options: Free; Team (selected)]\n\nNote: Pays late")
	checkParts(t, convert(t, source, document.Options{Format: document.Text}).Text, []string{"Plan: Team\n"}, nil)
}
