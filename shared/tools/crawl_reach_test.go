package tools_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const rakuQuestion = `{"url":"http://site.test/","query":"How hot is the raku firing?"}`

// folder serves a folder of testdata as a site's root, with {origin} filled in.
func folder(name string) http.Handler {
	files := http.FileServer(http.Dir("testdata/" + name))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text, err := os.ReadFile("testdata/" + name + r.URL.Path); err == nil && strings.HasSuffix(r.URL.Path, ".xml") {
			fmt.Fprint(w, strings.ReplaceAll(string(text), "{origin}", harness.Site))
			return
		}
		files.ServeHTTP(w, r)
	})
}

func onEngine(t *testing.T, site http.Handler, env ...string) *harness.Server {
	variables := map[string]string{"FOURA_MCP_BACKEND": "direct"}
	for i := 0; i < len(env); i += 2 {
		variables[env[i]] = env[i+1]
	}
	return harness.Start(t, harness.Options{Site: site, Env: variables})
}

func TestACrawlFollowsHashRoutes(t *testing.T) {
	testenv.Program(t, "chromium")
	s := onEngine(t, folder("hash-routes"))
	first := s.Call("foura_crawl", rakuQuestion).
		OK("passages.0.url", "http://site.test/#/raku", "pages_read", "3", "stopped", "done").Says("980 degrees")
	s.Call("foura_crawl", `{"url":%q,"query":"greenware"}`, first.Get("offloaded_resource_uri")).
		OK("passages.0.url", "http://site.test/#/bisque", "pages_read", "0")
	s.Call("foura_read", `{"url":"http://site.test/#/bisque","max_age":600}`).OK("via", `["cache"]`).Says("bone dry").Lacks("980")
}

func TestACrawlWithoutABrowserSaysWhatItMisses(t *testing.T) {
	noBrowser := []string{"FOURA_MCP_CHROMIUM", t.TempDir() + "/absent"}
	onEngine(t, folder("hash-routes"), noBrowser...).Call("foura_crawl", rakuQuestion).OK().Says("need JavaScript", "has no browser")
	links := harness.Page(200, "text/html", `<nav><a href="#/raku">Raku</a> <a href="#!/bisque">Bisque</a></nav>`+manual)
	onEngine(t, links, noBrowser...).Call("foura_crawl", `{"url":"http://site.test/"}`).
		OK("stopped", "skipped", "pages_unread", "2", "failed", "[]").Says("which need a browser", "http://site.test/#/raku Raku")
}

func TestACrawlReadsARelativeSitemap(t *testing.T) {
	onEngine(t, folder("relative-sitemap")).Call("foura_crawl", rakuQuestion).
		OK("passages.0.url", "http://site.test/deep/raku.html").Says("980 degrees")
}

func TestASitemapMayBeLargerThanAPageButPassesNoRule(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/", folder("relative-sitemap"))
	site.Handle("/robots.txt", harness.Page(200, "text/plain",
		"Sitemap: http://cdn.test/big.txt\nSitemap: http://private.test/a.xml\nSitemap: http://blocked.test/b.xml"))
	site.Handle("/big.txt", harness.Page(200, "text/plain", strings.Repeat(strings.Repeat(" ", 1023)+"\n", 42<<10)+
		"http://site.test/deep/raku.html"))
	onEngine(t, site, "FOURA_MCP_BLOCKED_SITES", "blocked.test").Call("foura_crawl", rakuQuestion).OK().
		Says("980 degrees", "http://private.test/a.xml (ssrf_blocked)", "http://blocked.test/b.xml (site_rule)")
}

func TestAPrivateWikiIsCrawledWithHeaders(t *testing.T) {
	const signedIn = `"headers":{"Authorization":"Bearer open-sesame"}`
	for _, backend := range []string{"foura", "direct"} {
		pages, dir := http.NewServeMux(), t.TempDir()
		pages.Handle("/", handbook(new(atomic.Int64)))
		pages.Handle("site.test/robots.txt", http.RedirectHandler("http://cdn.test/robots.txt", http.StatusFound))
		pages.Handle("cdn.test/robots.txt", harness.Page(200, "text/plain", "Sitemap: http://cdn.test/map.xml\nUser-agent: *\nDisallow: /docs/lost"))
		pages.Handle("site.test/moved", http.RedirectHandler("http://other.test/docs/", http.StatusFound))
		s := onEngine(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch hasKey := r.Header.Get("Authorization") != ""; {
			case hasKey && r.Host != "site.test":
				t.Errorf("%s: %s got the headers", backend, r.Host)
			case !hasKey && r.Host == "site.test":
				w.WriteHeader(http.StatusUnauthorized)
			default:
				pages.ServeHTTP(w, r)
			}
		}), "FOURA_MCP_BACKEND", backend, "FOURA_MCP_PAYLOADS_DIR", dir)

		uri := s.Call("foura_crawl", `{"url":"http://site.test/docs/","query":"hoist","max_pages":3,%s}`, signedIn).
			OK("failed", "[]").Says("two sacks", "robots.txt disallows them: 1").Get("offloaded_resource_uri")
		s.Call("foura_crawl", `{"url":%q,"query":"bin 33"}`, uri).Fails("bad_request").Says("Give the same headers again")
		s.Call("foura_crawl", `{"url":%q,"query":"hoist","max_pages":0}`, uri).OK().Says("two sacks")
		s.Call("foura_crawl", `{"url":%q,"query":"bin 33","max_pages":1,%s}`, uri, signedIn).OK().Says("133 bushels")
		s.Call("foura_crawl", `{"url":"http://site.test/docs/","max_age":600}`).Fails("upstream_client_error")

		moved := s.Call("foura_crawl", `{"url":"http://site.test/moved","max_pages":2,%s}`, signedIn).OK().Says("headers were not sent")
		s.Call("foura_crawl", `{"url":%q,"query":"bin 33","max_pages":1,%s}`, moved.Get("offloaded_resource_uri"), signedIn).
			OK().Says("133 bushels")
		nothingStoredHas(t, dir, "open-sesame")
	}
}

func TestFindSearchesACrawlsPagesAndMap(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: handbook(new(atomic.Int64))})
	uri := s.Call("foura_crawl", `{"url":"http://site.test/docs/","query":"bushels","max_pages":200}`).OK().Get("offloaded_resource_uri")
	s.Call("foura_read", `{"url":%q,"find":"133 BUSHELS"}`, uri).
		OK("matches.0.url", "http://site.test/docs/bin-33", "matches.1", "", "next_offset", "").Says("[http://site.test/docs/bin-33]")
	s.Call("foura_read", `{"url":%q,"find":"/docs/bin-39"}`, uri).OK().Says("[the site's map]", "Bin 39")
	s.Call("foura_read", `{"url":%q,"find":"quantum"}`, uri).OK("matches", "[]").Says("not in the main content")
	for _, maxChars := range []int{100, 333} {
		all := ""
		for offset := "0"; offset != ""; {
			part := s.Call("foura_read", `{"url":%q,"find":"bushels","max_chars":%d,"offset":%s}`, uri, maxChars, offset).OK()
			if all, offset = all+part.Body(), part.Get("next_offset"); len(part.Body()) > maxChars || len(all) > 10_000 {
				t.Fatalf("got %q", all)
			}
		}
		if strings.Count(all, "bushels.") != 40 {
			t.Errorf("the parts are:\n%s", all)
		}
	}
}

func TestASecondCrawlWithMaxAgeIsNearlyFree(t *testing.T) {
	for _, backend := range []string{"foura", "direct"} {
		var requests atomic.Int64
		s := onEngine(t, handbook(&requests), "FOURA_MCP_BACKEND", backend)
		const question = `{"url":"http://site.test/docs/","query":"How much can the hoist lift?"%s}`
		first, firstRequests := s.Call("foura_crawl", question, "").OK("age", ""), requests.Swap(0)
		second := s.Call("foura_crawl", question, `,"max_age":600`).OK("data", first.Body()).Says("pages cached: ", "age ")
		if 4*requests.Load() > firstRequests || backend == "foura" && second.Get("credits") != fmt.Sprint(2*requests.Load()) {
			t.Errorf("%s: %d requests after %d: %s", backend, requests.Load(), firstRequests, second.Line())
		}
		s.Call("foura_read", `{"url":"http://site.test/docs/hoist/","max_age":600}`).OK("via", `["cache"]`)
		s.Call("foura_crawl", question, "").OK("age", "", "pages_cached", "")
	}
}
