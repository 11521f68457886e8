package extract

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/style"

	"foura-mcp/shared/convert/html/dom"
)

// The fixtures are written with these. {3} stands for three paragraphs of prose, and Marker is what a rule decides on.
const (
	news  = `<meta property="og:type" content="article">`
	forum = `<script type="application/ld+json">{"@type":"DiscussionForumPosting"}</script>`
	shop  = `<script type="application/ld+json">{"@type":"Product","name":"Quern","offers":{"price":"9"}}</script>`
	long  = `Marker stands in a sentence that is long enough to be running text by any measure.`
	link  = `<a href="/a">Marker</a>`
	card  = `<div><a href="/p"><img src="p.jpg">Marker quern of granite</a><span>$19.00</span></div>`
	story = `<article><h1>Mill</h1>{8}`
	page  = `<main><h1>Mill</h1>{8}`
	list  = `<main><h1>Mill</h1><ul><li>Rye, ground on the old stones<li>Oats, rolled or cut by hand<li>Spelt, while the harvest lasts</ul>`
)

// dropFixtures lose their Marker to the rule of that name, and keepFixtures owe theirs to it.
var dropFixtures = map[string]string{
	"landmark":          page + `<nav>` + link + `</nav>`,
	"menu":              `<div><a href="/a">` + long + `</a></div><pre>v2</pre>{5}<main><h1>Mill</h1><p>Open</p><div hidden>{9}</div></main>`,
	"sidebar":           page + `<aside>` + link + `</aside>`,
	"boilerplate-name":  page + `<div class="share">` + link + `</div>`,
	"comments-name":     news + story + `<div class="comments"><p>` + long + `</p></div>`,
	"aside-name":        news + story + `<div class="byline">By Marker</div>`,
	"cookie-request":    page + `<div class="consent"><p>` + long + `</p><button>OK</button></div>`,
	"cookie-wall":       `<div>{9}<p>Marker cookies</p><button>Ja</button></div><div><h1>Hours</h1><p>Nine to five</p></div>`,
	"other-products":    shop + page + `<div>` + card + card + card + `</div>`,
	"outside-main":      `<h2>Marker</h2><main><h1>Mill</h1><pre>grind()</pre></main>`,
	"outside-region":    `<div>Marker</div><div><h1>Mill</h1>{2}<pre>grind()</pre></div>`,
	"outside-article":   news + `<h2>Marker</h2>` + story,
	"beside-article":    news + `<article><h1>Mill</h1>{1}<div>{8}</div><div>` + link + `</div></article>`,
	"picture-box":       news + story + `<div class="caption"><img src="a.png">` + long + `</div>{2}`,
	"stray-links":       news + story + `<div>` + link + `</div>{2}`,
	"closing-teasers":   news + story + `<div><h3><a href="/a">Marker and another story</a></h3>A short line</div>`,
	"thread-furniture":  forum + page + `<div class="signature">` + long + `</div>`,
	"member-statistics": forum + page + `<div class="user-stats">Marker posts</div>`,
	"beside-byline":     forum + page + `<footer><a href="/user/1">Miller</a> ` + link + `</footer>`,
	"beside-count":      list + `<div class="pager"><span>1-25 of 312</span> ` + link + `</div>`,
	"spoken-copy":       page + `<p><span aria-hidden="true">Marker</span><span class="clipped">Marker</span></p>`,
	"button":            page + `<pre>grind()</pre><button>Marker</button>`,
	"second-copy":       page + `<p class="desktop">` + long + `</p><p class="mobile">` + long + `</p>`,
	"tab-name": page + `<div role="tablist"><span>Marker</span><span>Mac</span></div>` +
		`<div role="tabpanel">apt</div><div role="tabpanel">brew</div>`,
}

var keepFixtures = map[string]string{
	"waiting-page":           `<script></script><p>Wait</p><div hidden><h1>Marker opening hours</h1></div>`,
	"scriptless-page":        `<p>Mill</p><noscript>{6}<p>Marker</p></noscript>`,
	"named-panel":            page + `<div class="faq" hidden>Marker</div>`,
	"controlled-panel":       page + `<button aria-expanded="false">Delivery</button><div hidden>Marker days.</div>`,
	"show-more":              page + `<div><p>It starts <span hidden>Marker</span></p><button>Show more</button></div>`,
	"one-of-a-set":           page + `<script></script><div class="step"><h2>One</h2></div><div class="step" hidden><h2>Marker</h2></div>`,
	"too-large":              `<p>Mill</p><nav>{6}<p>Marker</p></nav>`,
	"code-or-definition":     page + `<div class="sharing"><pre>Marker()</pre></div>`,
	"panel-title":            news + story + `<button>Marker, and can I bring my own grain?</button>{2}`,
	"terms-or-table":         page + `<table class="compare"><tr><th>Marker<tr><td>1</table>`,
	"introduced-links":       page + `<h2>Downloads</h2><div class="related">` + link + `</div>`,
	"sentences":              page + `<div class="related">` + long + `</div>`,
	"plain-text":             page + `<div class="related"><h2>Marker</h2><img src="a.png"></div>`,
	"section":                page + `<div class="related"><h2>See</h2><a href="/a">Marker and other querns</a></div>`,
	"contents-list":          page + `<nav class="toc">` + link + `</nav>`,
	"listed-rows":            page + `<div class="pager-body"><ul><li>` + link + ` <a href="/u">Miller of Holt parish</a> 10:41, 22 December 2026</ul></div>`,
	"named-in-headline":      `<main><h1>Recent changes</h1><pre>all</pre><p>Of the last week, by all who work at the mill</p><div class="recent">` + link + `</div>`,
	"picture-tiles":          page + `<div><div class="picture-navigation"><h2>Grains</h2><a href="/a"><img src="a.png">Marker and spelt</a></div></div>`,
	"own-promotion":          page + `<div class="promo"><h2><a href="/a">A course</a></h2><p>` + long + `</p></div>`,
	"bill-of-fare":           `<h1>Inn</h1><div>{4}</div><div class="lunch-menu"><h2>Soup</h2><p>` + long + `</p></div>`,
	"quoted-page":            forum + page + `<div><p>See</p><aside>` + link + `</aside></div>`,
	"product-sheet":          shop + page + `<div role="dialog">{4}<p>Marker</p></div>`,
	"introduction":           `<h1>Mill</h1><p>` + long + `</p><main>{8}<pre>grind()</pre></main>`,
	"opening":                news + `<header><h1>Mill</h1><div><img src="a.png"><p>` + long + ` ` + long + ` ` + long + `</p></div></header><div>{18}</div>`,
	"not-comments":           news + story + `<p class="comment">` + long + `</p>{2}`,
	"most-of-the-prose":      `<h1>Mill</h1><div class="menu">{2}</div><div class="menu">{2}</div><div class="menu">` + long + `</div>`,
	"first-price":            page + `<aside><span>$24</span> Marker</aside>`,
	"card-price":             page + `<b>$1</b><div><img src="p.jpg">Quern<div class="card-promo">Marker $19</div></div>`,
	"promoted-shelf":         page + `<b>$1</b><div class="promo">` + card + card + card + `</div>`,
	"comments-are-the-point": page + `<div class="comments"><p>` + long + `</p></div>`,
	"nothing-else":           `<nav>` + link + `</nav>`,
	"shop-around-text":       news + `<main><h1>Mill</h1><div>` + card + card + card + `</div><div>{9}</div></main>`,
	"manual-around-text":     `<main><h1>Mill</h1><div><div><div>{9}<code>grind</code></div><i>a</i></div><i>b</i></div>` + link,
	"not-news":               story + `<div class="byline">By Marker</div>`,
	"continuation":           news + `<article><h1>Mill</h1><p>` + long + `</p><div>{18}</div></article>`,
	"byline":                 forum + page + `<footer><a href="/user/1">Marker</a></footer>`,
	"icon-label":             list + `<ul><li><svg></svg><span class="sr-only">Marker</span> Sieves</ul>`,
	"marked-card":            list + `<div><div class="plan"><h2>Free</h2></div><div class="plan popular"><h2>Marker</h2><button>Buy</button></div></div>`,
	"ranked-rows":            list + `<div class="recent"><ul><li>` + link + ` failed three minutes ago</ul></div>`,
	"fact-sheet":             list + `<aside><b>Licence</b> Marker <a href="/l">text</a></aside>`,
	"status-label":           list + `<div class="badges">Marker</div>`,
	"plain-words":            list + `<div class="announcement">Marker</div>`,
	"value-button":           list + `<button aria-pressed="true">Marker</button>`,
	"shown-message":          list + `<div><input class="is-invalid"><div class="invalid-feedback">Marker</div></div>`,
	"closing-line":           list + `<div><h2>Quern</h2><footer>Marker</footer></div>`,
	"figure":                 list + `<div class="share">Marker 41%</div>`,
	"result-count":           list + `<div class="toolbar"><span>Marker 1-25 of 312</span><input></div>`,
	"missing-headline":       news + `<title>News</title><h1>Marker</h1><div>{8}</div>`,
	"large-aside":            news + story + `<form>{2}<p>` + long + `</p>{2}<input></form>`,
	"holds-article":          news + `<div><h1>Mill</h1><div>{2}</div><form>{6}<p>Marker</p></form></div><div><div>{3}</div><ul><li>{2}</ul></div>`,
	"tab-panel": page + `<div role="tablist"><a href="#a">Go</a><a href="#b">Zig</a></div>` +
		`<div id="a">go</div><div id="b" hidden>Marker</div>`,
}

var proseCount = regexp.MustCompile(`\{\d+\}`)

func extractFixture(t *testing.T, fixture string, trace *Trace) (*dom.Page, dom.Scope) {
	t.Helper()
	number := 0
	source := proseCount.ReplaceAllStringFunc(fixture, func(braces string) (prose string) {
		count, _ := strconv.Atoi(strings.Trim(braces, "{}"))
		for range count {
			number++
			prose += fmt.Sprintf("<p>Point %d is explained here in a sentence that is long enough to count as text.</p>", number)
		}
		return prose
	})
	doc, err := dom.Parse(t.Context(), []byte(source), false)
	if err != nil {
		t.Fatal(err)
	}
	dom.Survey(doc)
	DropMenus(doc, trace)
	style.Apply(t.Context(), doc, IsMenu)
	part, _ := Content(doc, GenreOf(doc, nil), document.Options{}, trace)
	return doc, part
}

func TestEveryRuleHasAFixtureThatNeedsIt(t *testing.T) {
	markers := func(fixture string, trace *Trace) (count int) {
		_, part := extractFixture(t, fixture, trace)
		for _, root := range part.Roots {
			count += strings.Count(root.RawText(part.Omit), "Marker")
		}
		return count
	}
	for _, r := range allRules {
		fixture := dropFixtures[r.name] + keepFixtures[r.name]
		with, without := markers(fixture, nil), markers(fixture, &Trace{Without: r.name})
		if with == without || with < without != (dropFixtures[r.name] != "") {
			t.Errorf("%s: %d markers with the rule, and %d without, in %q", r.name, with, without, fixture)
		}
	}
	if len(dropFixtures)+len(keepFixtures) != len(allRules) {
		t.Error("a fixture has no rule, or a rule has no fixture")
	}
}

func TestExplainNamesTheRuleOfEveryDrop(t *testing.T) {
	for name, fixture := range dropFixtures {
		var trace Trace
		got := string(trace.Explain(extractFixture(t, fixture, &trace)))
		if !regexp.MustCompile(`(?m)^` + name + `\t\S+\t.*(Marker|Point 1 )`).MatchString(got) {
			t.Errorf("%s is not named in:\n%s", name, got)
		}
	}
}
