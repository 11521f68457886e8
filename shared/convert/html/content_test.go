package html

import (
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestMainContent(t *testing.T) {
	const declaresArticle = `<meta property="og:type" content="article">`
	const declaresThread = `<script type="application/ld+json">{"@type":"DiscussionForumPosting"}</script>`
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
