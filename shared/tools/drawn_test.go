package tools_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/harness"
)

// The rules are in a file of their own, so only the browser can know them.
func TestTheBrowserSaysHowAPageWasDrawn(t *testing.T) {
	t.Parallel()
	hiding := []string{
		"display:none", "visibility:hidden", "font-size:0", "height:0;overflow:hidden", "position:absolute;clip:rect(0,0,0,0)",
		"position:absolute;left:-9999px", "position:absolute;top:-9999px", "text-indent:-9999px", "margin-left:-9999px;width:500px",
		"opacity:0", "color:#fff", "color:transparent", "transform:scale(0)",
	}
	showing := []string{
		"opacity:0;transition:opacity 1s", "color:#fff;background:#000", "margin-top:4000px", "margin-left:-20px",
	}
	var rules, body strings.Builder
	for word, styles := range map[string][]string{"Secret": hiding, "Shown": showing} {
		for i, style := range styles {
			fmt.Fprintf(&rules, ".%s%d{%s}", word, i, style)
			fmt.Fprintf(&body, `<p class="%s%d">%[1]s %d is a sentence that is long enough to be taken for running text.</p>`, word, i)
		}
	}
	site := http.NewServeMux()
	site.Handle("/all.css", harness.Page(200, "text/css", rules.String()+`.row{display:flex}.code{white-space:pre}.hidden{display:block}
		.hero{position:relative;color:#fff}.back{position:absolute;inset:0;z-index:-1;background:#000}.spoken{position:absolute;left:-9999px}`))
	site.Handle("/", harness.Page(200, "text/html", `<!doctype html><link rel="stylesheet" href="/all.css"><main><h1>Mill</h1>`+body.String()+
		`<div class="row"><span>Cone 6</span><span>2</span></div><div class="code">if a:`+"\n"+`  b</div><p class="hidden">Not by its name</p>
		<div class="hero"><div class="back"></div><p>Over a picture</p></div><p>Rated <span class="spoken">4 of 5</span></p>
		<p data-drawn="none">Not by its own word</p>
		<div style="overflow:hidden"><p style="position:absolute;top:0">Out of a flat box</p></div></main>`))
	s := withBrowser(t, site, nil)

	read := s.Call("foura_read", `{"url":"%s/","wait_for":"h1"}`, harness.Site).OK().Lacks("Secret").
		Says("hidden from readers", "Shown 0", "Shown 1", "Shown 2", "Shown 3", "Cone 6 · 2", "Not by its name", "Over a picture",
			"Rated 4 of 5", "Not by its own word", "Out of a flat box")
	if !strings.Contains(read.Body(), "```\nif a:\n  b\n```") {
		t.Errorf("no block of code in %s", read.Body())
	}
	stored := read.Get("offloaded_resource_uri")
	if got := s.Call("foura_read", `{"url":%q,"full_page":true}`, stored).Body(); strings.Count(got, "[hidden: Secret") != len(hiding) {
		t.Errorf("the full page is %s", got)
	}
	s.Call("foura_read", `{"url":%q,"full_page":true,"format":"html"}`, stored).OK().Lacks("data-drawn")
	s.Call("foura_browser", `{"url":"%s/"}`, harness.Site).OK().Says(`<p class="Secret0">Secret 0`)
	s.Call("foura_browser", `{"url":"%s/","format":"markdown"}`, harness.Site).OK().Lacks("Secret")
}
