package html

import (
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestRedirect(t *testing.T) {
	refresh := func(content string) string { return `<meta http-equiv="Refresh" content="` + content + `">` }
	const target = "https://example.com/dir/target"
	text := paragraphs("Body", 9)
	tests := []struct{ name, source, want string }{
		{"the case", contentCase(t, "refresh"), target},
		{"quoted, with spaces", refresh(` 0 ; URL = 'target' `), target},
		{"without url=", refresh(`0.5,target?a=b`), target + "?a=b"},
		{"under a base", `<base href="/other/">` + refresh(`0;url=a`), "https://example.com/other/a"},
		{"at once from a full page", refresh(`0;url=target`) + text, target},
		{"after a notice", refresh(`10;url=target`) + `<p>We have moved.</p>`, target},
		{"a link shortener", `<noscript>` + refresh(`0;url=https://example.org/a`) + `</noscript><script>go()</script>`, "https://example.org/a"},
		{"a frameset", `<frameset rows="100%,*"><frame src="target"><frame src="about:blank"><noframes>No frames here</noframes></frameset>`, target},
		{"a frame that is the page", `<iframe src="target"></iframe><iframe src="/t" width="0" height="0"></iframe><script>count()</script>`, target},

		{"a reload", refresh(`0`), ""},
		{"a reload by name", refresh(`5;url=page#top`), ""},
		{"a long delay on a full page", refresh(`20;url=target`) + text, ""},
		{"a session's end", refresh(`900;url=/logout`) + `<p>Sign in</p>`, ""},
		{"for readers without scripts", `<noscript>` + refresh(`0;url=https://example.org/`) + `</noscript>` + text, ""},
		{"a request for scripts", `<noscript>` + refresh(`0;url=/enable-js`) + `</noscript><script>go()</script>`, ""},
		{"another scheme", refresh(`0;url=file:///etc/hosts`), ""},
		{"a script", refresh(`0;url=javascript:go()`), ""},
		{"no delay", refresh(`url=target`), ""},
		{"two frames", `<frameset><frame src="menu"><frame src="target"></frameset>`, ""},
		{"a frame under a heading", `<h1>Lesson 4</h1><iframe src="target"></iframe>`, ""},
		{"a frame that a browser has read", `<iframe src="target"></iframe><div data-frame="` + target + `">Hello</div>`, ""},
		{"a tracker in a shell", `<noscript><iframe src="/t"></iframe></noscript><div id="root"></div><script>go()</script>`, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for _, format := range formats {
				got := convert(t, test.source, document.Options{URL: pageURL, Format: format})
				if got.Redirect != test.want || got.Shell && test.want != "" {
					t.Errorf("%s: Redirect is %q and Shell is %v, want %q", format, got.Redirect, got.Shell, test.want)
				}
			}
		})
	}
}

func TestNextPage(t *testing.T) {
	const second = pageURL + "?page=2"
	tests := []struct{ name, url, source, want string }{
		{"the case", pageURL, contentCase(t, "next-page"), second},
		{"declared in the head", pageURL, `<link rel="next" href="/more">`, "https://example.com/more"},
		{"an article's second page", pageURL, ogArticle + `<link rel="next" href="page/2/">`, pageURL + "/2/"},
		{"a manual's next chapter", pageURL, `<link rel="index" href="i.html"><link rel="next" title="Types" href="types.html">`, "https://example.com/dir/types.html"},
		{"by its label", pageURL, `<a href="?page=2">Next page</a>`, second},
		{"by an arrow", pageURL, `<a href="?page=2">Weiter »</a>`, second},
		{"by its number", second, `<div><a href="?page=1">1</a> <b>2</b> <a href="?page=3">3</a> <a href="?page=9">»</a></div>`, pageURL + "?page=3"},
		{"after a highlighted number", pageURL, `<ul><li class="active"><a href="#">1</a><li><a href="?page=2">2</a></ul>`, second},
		{"from the root", "https://example.com/", `<a href="/page/2/">Next »</a>`, "https://example.com/page/2/"},
		{"from a front page with another list's address", "https://example.com/", `<a href="/blog/all/new/page/2/">Older posts</a>`, "https://example.com/blog/all/new/page/2/"},
		{"an offset", pageURL + "?t=7&sid=ab12", `<a href="?t=7&start=15">Next</a>`, pageURL + "?t=7&start=15"},
		{"a large offset", pageURL + "?start=19985", `<a href="?start=20000">Next</a>`, pageURL + "?start=20000"},
		{"a cursor", pageURL + "?after=xa", `<a href="?after=xb">next ›</a>`, pageURL + "?after=xb"},
		{"from an advertisement's address", pageURL + "?utm_source=x&srsltid=AfmB", `<a href="?page=2">Next</a>`, second},
		{"a folder's second page", "https://example.com/news/", `<a href="list_70_2.html">Next</a>`, "https://example.com/news/list_70_2.html"},
		{"a bare double arrow", pageURL, `<a href="?page=2">»</a>`, second},
		{"a double arrow after a single one", second, `<a href="?page=9">»</a> <a href="?page=3">›</a>`, pageURL + "?page=3"},
		{"a picture", pageURL, `<a href="?page=2"><img src="n.gif" alt="Next"></a>`, second},
		{"in Chinese", "https://example.com/a/xw.html", `<a href="/b/list_70_2.html">下一页</a>`, "https://example.com/b/list_70_2.html"},
		{"in Japanese", pageURL, `<a href="?pn=2">次のページ &gt;</a>`, pageURL + "?pn=2"},
		{"among numbers", "https://example.com/shoes", `<p><b>1</b> <a href="/c/88123/2">2</a> <a href="/c/88123/2">Next</a></p>`, "https://example.com/c/88123/2"},
		{"a number in a pager", "https://example.com/shoes", `<p class="pager"><b>1</b> <a href="/c/88123/2">2</a></p>`, "https://example.com/c/88123/2"},

		{"an arrow to the last page", pageURL, `<a href="?page=9">»</a> <a href="?page=9">Letzte »</a>`, ""},
		{"an arrow back to the first page", pageURL + "?page=9", `<a href="?page=1">›</a>`, ""},
		{"another site's next page", pageURL, `<a href="https://example.org/?page=2">Next page</a>`, ""},
		{"the next article in Chinese", "https://example.com/a/1041.html", `<a href="1042.html">下一篇</a>`, ""},
		{"the last page", second, `<div><a href="?page=1">1</a> <b>2</b> <a rel="next" href="#">Next</a></div>`, ""},
		{"the next post", pageURL, ogArticle + `<a rel="next" href="/2024/05/rye">Next</a>`, ""},
		{"the next post of an undeclared blog", pageURL, `<link rel="next" title="On rye" href="/rye">`, ""},
		{"the next post, by its address", pageURL, `<link rel="next" href="/news/the-old-mill-will-close-its-doors-in-march/">`, ""},
		{"the next post after one with code", pageURL, `<link rel="next" title="On rye" href="/rye"><body class="single postid-7"><pre>ls</pre>`, ""},
		{"the next product", "https://example.com/item/1041", `<a href="/item/1042">Next</a>`, ""},
		{"a slide", pageURL, `<a class="next" href="#slide2">›</a>`, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			checkEqual(t, convert(t, test.source, document.Options{URL: test.url}).NextPage, test.want)
		})
	}
}

func TestTheNextRecipeIsNoNextPage(t *testing.T) {
	source := site(`<script type="application/ld+json">{"@type":"Recipe","recipeIngredient":["rye"]}</script>`,
		paragraphs("Step", 6)+`<a rel="next" href="/spelt-loaf">Next</a>`)
	checkEqual(t, convert(t, source, document.Options{URL: pageURL}).NextPage, "")
}
