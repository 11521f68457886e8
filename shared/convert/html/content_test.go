package html

import (
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestMainContent(t *testing.T) {
	const declaresArticle = `<meta property="og:type" content="article">`
	const declaresThread = `<script type="application/ld+json">{"@type":"DiscussionForumPosting"}</script>`
	const standfirst = "The highest tide in forty years is due on Sunday night, and the council has asked all who live on the quay " +
		"to leave their homes by noon. It will be the third flood warning of this winter."
	comments := `<div class="comments">` + paragraphs("Reply", 2) + `</div>`
	tests := []struct {
		name, head, content, url string
		kept, dropped            []string
	}{
		{
			name: "an article loses what surrounds it", head: declaresArticle,
			content: `<div class="cookieBanner">We use cookies</div><article><h1>Tides</h1><div class="byline">By Ann</div>` +
				paragraphs("Tide", 8) + `<ul class="related"><li><a href="/x">Another story</a></ul><div class="share-bar">Share this</div></article>` +
				`<aside>` + paragraphs("Teaser", 1) + `</aside>` + comments,
			kept:    []string{"# Tides", "Tide 1", "Tide 8"},
			dropped: []string{"cookies", "By Ann", "Another story", "Share this", "Teaser", "Reply"},
		},
		{
			name: "an article in several parts stays whole", head: declaresArticle,
			content: `<div class="part">` + paragraphs("Start", 12) + `</div><img src="a.png"><div class="part">` + paragraphs("End", 3) + `</div>`,
			kept:    []string{"Start 1", "End 3"},
		},
		{
			name: "an article keeps its standfirst, and nothing else from around it", head: declaresArticle,
			content: `<header><a href="/s">Science</a><h1>Tides</h1><span>` + standfirst + `</span><div class="byline">By the desk</div>` +
				`<figure><img src="a.png"><div>The harbour at low water, as it was seen from the pier on a morning in May.</div></figure>` +
				`<form><p>Get our newsletter every morning, with all the news that matters to you today.</p><input></form></header>` +
				`<div><div><div>` + paragraphs("Tide", 20) + `</div><b>Print</b></div></div><div>More from us</div>`,
			kept:    []string{standfirst + "\n\nTide 1", "Tide 20"},
			dropped: []string{"Science", "By the desk", "harbour", "newsletter", "Print", "More from us"},
		},
		{
			name: "an article keeps its first paragraphs, though a picture is among them", head: declaresArticle,
			content: `<h1>Tides</h1><div><img src="a.png">` + paragraphs("Start", 3) + `</div><div>` + paragraphs("Tide", 20) + `</div>`,
			kept:    []string{"Start 1", "Start 3", "Tide 20"},
		},
		{
			name: "an article gives neither a subtitle nor its first lines twice", head: declaresArticle,
			content: `<header><h1>Tides</h1><p>What the new tables mean for those who sail from the town's harbour.</p><p>Again ` + standfirst +
				`</p></header><div><p>Again ` + standfirst + `</p>` + paragraphs("Tide", 20) + `</div>`,
			kept:    []string{"Again", "Tide 20"},
			dropped: []string{"new tables", "winter.\n\nAgain"},
		},
		{
			name: "a short post is not replaced by its sidebar", head: declaresArticle,
			content: `<article><h1>Pleiades</h1>` + paragraphs("Photo", 2) + `<ul><li>Lens: 200 mm<li>Exposure: 3 hours</ul></article>` +
				`<aside>` + paragraphs("About", 14) + `</aside>`,
			kept:    []string{"Photo 2", "Exposure"},
			dropped: []string{"About 1"},
		},
		{
			name: "an article whose sections are articles stays whole", head: declaresArticle,
			content: `<article><div><article><h2>Site</h2>` + paragraphs("First", 10) + `</article><article><h2>Cost</h2>` +
				paragraphs("Second", 8) + `</article></div></article>`,
			kept: []string{"First 1", "Second 8"},
		},
		{
			name:    "an article that waits for its script is shown",
			head:    declaresArticle + `<script src="a.js"></script><style>.text{visibility:hidden}</style>`,
			content: `<div class="text">` + paragraphs("Tide", 12) + `</div><div>` + paragraphs("Join", 1) + `</div>`,
			kept:    []string{"Tide 1", "Tide 12"},
		},
		{
			name: "a recipe keeps its ingredients",
			head: declaresArticle + `<script type="application/ld+json">{"@type":"Recipe","recipeIngredient":["rye"]}</script>`,
			content: `<main><h1>Bread</h1><section class="print-links"><ul><li>500 g rye<li>10 g salt</ul></section><article>` +
				paragraphs("Step", 12) + `</article>` + comments + `</main>`,
			kept:    []string{"500 g rye", "Step 12"},
			dropped: []string{"Reply"},
		},
		{
			name: "an accordion made of dropdowns keeps its questions and answers",
			content: `<main><h1>Help</h1><pre>v2</pre>` + paragraphs("Intro", 4) + `<div class="w-dropdown"><div class="w-dropdown-toggle">Payment</div>` +
				`<nav class="w-dropdown-list">` + paragraphs("Answer", 1) + `</nav></div></main>`,
			kept: []string{"Payment", "Answer 1"},
		},
		{
			name: "a blog's archive keeps its posts, though it says that it is an article", head: declaresArticle,
			content: `<body class="archive category"><div><h1>Bread</h1><div>` + paragraphs("Intro", 8) + `</div><div>` +
				`<article><h2><a href="/1">Rye for beginners</a></h2></article><article><h2><a href="/2">Spelt</a></h2></article></div></div>`,
			kept: []string{"Intro 1", "Rye for beginners", "Spelt"},
		},
		{
			name: "an article keeps a short last section and a short last line", head: declaresArticle,
			content: `<h1>Tides</h1><div><div>` + paragraphs("Tide", 14) + `</div><div><h2>What the police ask of those who saw it</h2>` +
				paragraphs("Witness", 1) + `</div><p>The pier is <a href="/p">shut</a> till May.</p></div>`,
			kept: []string{"Tide 14", "Witness 1", "till May"},
		},
		{
			name: "an article keeps a standfirst that is set as a heading", head: declaresArticle,
			content: `<header><h1>Tides</h1><h2>` + strings.TrimSuffix(standfirst, ".") + `</h2></header><div>` + paragraphs("Tide", 20) + `</div>`,
			kept:    []string{"highest tide", "Tide 20"},
		},
		{
			name:    "an event keeps its facts, though they are called meta",
			content: `<div><div>` + paragraphs("Fair", 14) + `</div><div id="event-meta"><dl><dt>Place<dd>The old mill</dl></div></div>`,
			kept:    []string{"Fair 14", "The old mill"},
		},
		{
			name: "a declared thread keeps its replies", head: declaresArticle + declaresThread,
			content: `<div>` + paragraphs("Question", 9) + `</div>` + comments,
			kept:    []string{"Question 1", "Reply 2"},
		},
		{
			name: "a forum's address keeps its replies", head: declaresArticle, url: "https://example.com/forum/12",
			content: `<div>` + paragraphs("Question", 9) + `</div>` + comments,
			kept:    []string{"Question 1", "Reply 2"},
		},
		{
			name:    "an undeclared page keeps its comments",
			content: `<div>` + paragraphs("Question", 12) + `</div>` + comments,
			kept:    []string{"Question 1", "Reply 2"},
		},
		{
			name:    "a long first post does not hide the next",
			content: `<div class="post odd">` + paragraphs("Question", 12) + `</div><div class="post even">` + paragraphs("Answer", 3) + `</div>`,
			kept:    []string{"Question 1", "Answer 3"},
		},
		{
			name: "a product keeps its name and price", head: declaresArticle + `<script type="application/ld+json">{"@type":"Product"}</script>`,
			content: `<h1>Kettle</h1><aside><span>$24.99</span><button>Add to cart</button></aside><div>` + paragraphs("Feature", 12) + `</div>`,
			kept:    []string{"Kettle", "$24.99", "Feature 12"},
			dropped: []string{"Add to cart"},
		},
		{
			name: "a landing page keeps its substance",
			content: `<section><h1>Ship faster</h1><p>Deploy in seconds</p></section>
				<section><div><h3>Previews</h3><p>One for each push</p></div><div><h3>Rollbacks</h3><p>In one click</p></div></section>
				<section class="story">` + paragraphs("Story", 3) + `</section><section><h2>Plans</h2><div>Team</div><div>€20 a month</div></section>`,
			kept: []string{"Ship faster", "Deploy in seconds", "Previews", "In one click", "Story 3", "€20 a month"},
		},
		{
			name:    "a listing keeps its links",
			content: `<main><h1>Jobs</h1><ul>` + strings.Repeat(`<li><a href="/job">Welder in Leeds</a>`, 20) + `</ul></main>`,
			kept:    []string{"Jobs", "[Welder in Leeds]"},
		},
		{
			name:    "content in a hidden container beside a notice",
			content: `<div>Loading…</div><div hidden id="S:0"><h1>Report</h1>` + paragraphs("Finding", 5) + `</div>`,
			kept:    []string{"Finding 1", "Finding 5"},
		},
		{
			name: "short content in several hidden containers",
			content: `<div>Loading…</div><div hidden><h1>Opening hours</h1></div><div hidden><p>Monday, nine to five</p></div>
				<div style="display: none"><p>Closed on Sundays</p></div>`,
			kept: []string{"Opening hours", "Monday, nine to five", "Closed on Sundays"},
		},
		{
			name:    "hidden labels stay hidden",
			content: `<div>` + paragraphs("Fact", 5) + `<p hidden>Thanks for voting</p></div>`,
			kept:    []string{"Fact 5"}, dropped: []string{"Thanks for voting"},
		},
		{
			name:    "collapsed answers are opened",
			content: `<h1>Help</h1>` + paragraphs("Intro", 2) + `<h2><button>Why?</button></h2><div hidden>` + paragraphs("Because", 1) + `</div>`,
			kept:    []string{"Why?", "Because 1"},
		},
		{
			name:    "content that exists only for readers without scripts",
			content: `<div id="app"></div><noscript>` + paragraphs("Post", 6) + `</noscript>`,
			kept:    []string{"Post 6"},
		},
		{
			name:    "a wrapper's name does not take the page",
			content: `<div class="sidebar-layout"><div class="has-sidebar">` + paragraphs("Body", 6) + `</div></div>`,
			kept:    []string{"Body 6"},
		},
		{
			name:    "many names together do not take the page",
			content: `<h1>Guide</h1>` + strings.Repeat(`<div class="promo-row">`+paragraphs("Advice", 2)+`</div>`, 4),
			kept:    []string{"Advice 2"},
		},
		{
			name: "names do not take words from sentences, cells or notes",
			content: `<div>` + paragraphs("Body", 6) + `<p>The treaty was signed on <span class="date">4 May</span> after long talks between the two delegations.</p>
				<table><tr><th>Who<th>When<tr><td class="author">Ann<td class="date">June</table><aside class="footnote">See the annex</aside></div>`,
			kept: []string{"signed on 4 May after", "| Ann | June |", "See the annex"},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := convert(t, site(test.head, test.content), document.Options{URL: test.url})
			checkParts(t, got.Text, test.kept, append(test.dropped, "About us", "All rights reserved"))
		})
	}
}

func TestArticleOfCodeKeepsEveryBlock(t *testing.T) {
	block := "<pre><code class=\"language-go\">func f() {\n\t<span class=\"comment\">// why</span>\n\treturn\n}</code></pre>"
	source := site("", `<article><h1>Go</h1><p>First.</p>`+strings.Repeat(block, 10)+`<p>Last.</p></article>`)
	want := "# Go\n\nFirst.\n\n" + strings.Repeat("```go\nfunc f() {\n\t// why\n\treturn\n}\n```\n\n", 10) + "Last."
	checkEqual(t, convert(t, source, document.Options{}).Text, want)
}

func TestPageOfOnlyNavigationIsNotEmpty(t *testing.T) {
	checkEqual(t, convert(t, `<nav><a href="/a">Archive</a></nav>`, document.Options{Format: document.Text}).Text, "Archive")
}
