package tools_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/test/harness"
)

// handbook has its links in navigation, which a page's main content leaves out. It counts its requests.
func handbook(requests *atomic.Int64) http.Handler {
	var links strings.Builder
	for i := range 40 {
		fmt.Fprintf(&links, `<li><a href="/docs/bin-%d">Bin %d</a>`, i, i)
	}
	const prose = `<p>The keeper weighs each sack before it goes up to the bins, where it rests until the stones are free for it.</p>`
	page := func(title, content string) http.Handler {
		return harness.Page(http.StatusOK, "text/html", `<title>`+title+`</title><nav><ul>`+links.String()+
			`<li><a href="/docs/hoist">Hoist</a><li><a href="/docs/lost">Hoist drawings</a></ul></nav><main><h1>`+title+`</h1>`+prose+content+`</main>`)
	}
	site := http.NewServeMux()
	site.Handle("/docs/{$}", page("Handbook", ""))
	site.Handle("/docs/hoist/", page("Hoist", `<h2>Load</h2><p>The hoist lifts <a href="/docs/bin-1">two sacks</a> at a time.</p>`))
	for i := range 40 {
		site.Handle(fmt.Sprint("/docs/bin-", i), page(fmt.Sprint("Bin ", i), fmt.Sprintf("<h2>Grain</h2><p>Bin %d holds %d bushels.</p>", i, 100+i)))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		site.ServeHTTP(w, r)
	})
}

func TestCrawlAnswersAndGoesOnFromAnotherInstance(t *testing.T) {
	for _, backend := range []string{"foura", "direct"} {
		t.Run(backend, func(t *testing.T) {
			var requests atomic.Int64
			options := harness.Options{Site: handbook(&requests), Env: map[string]string{"FOURA_MCP_BACKEND": backend, "FOURA_MCP_PAYLOADS_DIR": t.TempDir()}}
			first := harness.Start(t, options).Call("foura_crawl", `{"url":"http://site.test/docs/","query":"How much can the hoist lift?","max_pages":5}`).
				OK("pages_read", "4", "stopped", "max_pages", "failed", `[{"url":"http://site.test/docs/lost","code":"not_found"}]`,
					"passages.0.url", "http://site.test/docs/hoist/", "passages.0.heading", "Hoist > Load").
				Says("The hoist lifts [two sacks](http://site.test/docs/bin-1)", "stopped: max_pages", "/docs/lost (not_found)")
			if want := map[string]int64{"foura": 2 * requests.Load()}[backend]; first.Get("credits") != fmt.Sprint(want) {
				t.Errorf("credits is %s, want %d", first.Get("credits"), want)
			}

			other, uri := harness.Start(t, options), first.Get("offloaded_resource_uri")
			requests.Store(0)
			other.Call("foura_crawl", `{"url":%q,"query":"lifting","max_pages":0,"keep_urls":"none"}`, uri).
				OK("pages_read", "0", "pages_stored", "4", "credits", "0").Says("The hoist lifts two sacks")
			second := other.Call("foura_crawl", `{"url":%q,"query":"bushels in bin 33","max_pages":1}`, uri).OK("pages_stored", "5").Says("133 bushels")
			if requests.Load() != 1 {
				t.Errorf("made %d requests for one new page", requests.Load())
			}
			other.Call("foura_crawl", `{"url":%q,"query":"quantum","max_pages":200}`, second.Get("offloaded_resource_uri")).
				OK("pages_stored", "42", "stopped", "done", "passages", "[]", "failed", "[]").Says("Nothing on the pages read fits", "/docs/bin-7 Bin 7")
			other.As(harness.OtherToken).Call("foura_crawl", `{"url":%q}`, uri).Fails("not_found")
		})
	}
}

func TestALongMapIsReadOnWithFouraRead(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: handbook(new(atomic.Int64))})
	start := s.Call("foura_crawl", `{"url":"http://site.test/docs/","max_chars":300,"max_pages":1}`).OK().Says("For the rest of the list")
	rest := s.Call("foura_read", `{"url":%q,"offset":%s}`, start.Get("offloaded_resource_uri"), start.Get("next_offset")).OK()
	if whole := start.Body() + rest.Body(); strings.Count(whole, "http://site.test/docs/") != 43 || !strings.HasPrefix(whole, "http://site.test/docs/ Handbook\n") {
		t.Errorf("the map is:\n%s", whole)
	}
}

func TestCrawlRefusals(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: handbook(new(atomic.Int64))})
	stored := s.Call("foura_read", `{"url":"http://site.test/docs/","max_chars":10}`).OK().Get("offloaded_resource_uri")
	for arguments, code := range map[string]string{
		`{"url":"http://site.test/docs/","max_pages":0}`:   "bad_request",
		`{"url":"http://site.test/docs/","max_pages":201}`: "bad_request",
		`{"url":"ftp://site.test/"}`:                       "bad_request",
		`{"url":"` + stored + `"}`:                         "bad_request",
		`{"url":"http://private.test/"}`:                   "ssrf_blocked",
		`{"url":"http://missing.test/"}`:                   "not_found",
		`{"url":"http://site.test/nothing"}`:               "not_found",
	} {
		s.Call("foura_crawl", "%s", arguments).Fails(code)
	}
}
