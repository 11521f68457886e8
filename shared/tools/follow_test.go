package tools_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

func refreshTo(address string) http.HandlerFunc {
	return harness.Page(200, "text/html", `<meta http-equiv="refresh" content="0; url=`+address+`"><title>Moved</title>`)
}

// showHeaders says which of the caller's headers a request has.
func showHeaders(w http.ResponseWriter, r *http.Request) {
	harness.Page(200, "text/plain", fmt.Sprintf("%s got [%s] [%s]", r.Host, r.Header.Get("X-Secret"), r.Header.Get("Cookie")))(w, r)
}

func TestHeadersGoOnlyToTheirOrigin(t *testing.T) {
	site := http.NewServeMux()
	site.HandleFunc("/account", showHeaders)
	site.Handle("/near", http.RedirectHandler("/account", http.StatusFound))
	site.Handle("/far", http.RedirectHandler("http://other.test/account", http.StatusFound))
	site.Handle("/refresh-near", refreshTo("/account"))
	site.Handle("/refresh-far", refreshTo("http://other.test/account"))
	site.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	onEachBackend(t, site, func(t *testing.T, s *harness.Server) {
		read := func(path string) *harness.Result {
			return s.Call("foura_read", `{"url":%q,"headers":{"X-Secret":"s3cret","Cookie":"id=7"}}`, harness.Site+path)
		}
		for _, path := range []string{"/account", "/near", "/refresh-near"} {
			read(path).OK("data", "site.test got [s3cret] [id=7]", "url", harness.Site+"/account")
		}
		for _, path := range []string{"/far", "/refresh-far"} {
			read(path).OK("data", "other.test got [] []")
		}
		read("/loop").Fails("upstream_client_error", "reason", "too_many_redirects")
		if strings.Contains(s.Log.String(), "s3cret") {
			t.Errorf("the log has the header: %s", s.Log)
		}
	})
}

func TestFourAsBrowserGetsCookiesButNoOtherHeader(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(mockapi.RenderHeader) == "true" {
			showHeaders(w, r)
			return
		}
		harness.Page(200, "text/html", `<div id="root"></div><script src="/app.js"></script>`)(w, r)
	})})
	s.Call("foura_read", `{"url":%q,"headers":{"Cookie":"id=7; theme=dark"}}`, page).OK("via", `["single","browser"]`).Says("id=7")
	if browser := s.API.Requests()[1].Body; strings.Contains(browser, `"headers"`) {
		t.Errorf("the browser got %s", browser)
	}
	s.Call("foura_read", `{"url":%q,"headers":{"X-Secret":"s3cret"}}`, page).OK("via", `["single"]`).Says("need JavaScript", "X-Secret").Lacks("s3cret")
}

func TestAMetaRefreshIsFollowedWithinTheLimitAndTheGuard(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/target", harness.Page(200, "text/html", article))
	site.Handle("/moved", refreshTo("target"))
	site.Handle("/private", refreshTo("http://private.test/"))
	site.Handle("/ping", refreshTo("pong"))
	site.Handle("/pong", refreshTo("ping"))
	site.HandleFunc("/endless/", func(w http.ResponseWriter, r *http.Request) { refreshTo(r.URL.Path+"x")(w, r) })
	site.Handle("/framed", harness.Page(200, "text/html", `<title>Old site</title><frameset><frame src="target"></frameset>`))
	onEachBackend(t, site, func(t *testing.T, s *harness.Server) {
		read := func(path string) *harness.Result { return s.Call("foura_read", `{"url":%q}`, harness.Site+path) }
		read("/moved").OK("url", harness.Site+"/target", "title", "Tides", "via", `["single"]`).Says("Spring tides")
		read("/framed").OK().Says("Spring tides")
		read("/private").Fails("ssrf_blocked", "source", "target")
		read("/ping").Fails("upstream_client_error", "reason", "too_many_redirects")
		s.API.Requests()
		read("/endless/").Fails("upstream_client_error", "reason", "too_many_redirects")
		if calls := len(s.API.Requests()); calls > 11 {
			t.Errorf("%d calls were paid for", calls)
		}
	})
}

func TestAnEarlierStepsPageIsShownAndStoredWhenTheLastStepNeverAnswers(t *testing.T) {
	shell := `<title>App</title><div id="root">Loading…</div><script src="/app.js"></script>`
	for status, body := range map[int]string{200: shell, 403: "<p>Members only, sorry</p>"} {
		harness.OnFakeClock(t, harness.Options{}, func(_ *testing.T, s *harness.Server) {
			s.API.Script(func(w http.ResponseWriter, r *http.Request) {
				if !strings.Contains(r.URL.Path, "single") {
					<-r.Context().Done()
					return
				}
				mockapi.Reply(200, fmt.Sprintf(`{"status":%d,"headers":[{"content-type":"text/html"}],"data":%s}`, status, harness.Quote(body)))(w, r)
			})
			got := s.Call("foura_read", `{"url":%q,"full_page":true,"format":"html","max_chars":5,"timeout_ms":1000}`, page).Want("data", body[:5]).Says("step failed")
			s.Call("foura_read", `{"url":%q}`, got.Get("offloaded_resource_uri")).OK("data", body).Says("step failed")
		})
	}
}

func TestReadingAStoredPageInEveryFormatAndManyPartsStoresItsSourceOnce(t *testing.T) {
	dir := t.TempDir()
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", manual), Env: map[string]string{"FOURA_MCP_PAYLOADS_DIR": dir}})
	const formats = 3
	for _, first := range []string{"foura_read", "foura_single"} {
		before, _ := os.ReadDir(dir)
		uri := s.Call(first, `{"url":%q,"max_chars":10}`, page).Get("offloaded_resource_uri")
		for _, format := range [formats]string{"text", "html", "markdown"} {
			for offset := range 10 {
				s.Call("foura_read", `{"url":%q,"format":%q,"offset":%d,"max_chars":100}`, uri, format, 100*offset).OK()
			}
		}
		// Each format has a text, its structure and a description, and the page has one source.
		if after, _ := os.ReadDir(dir); len(after)-len(before) > 3*formats+2 {
			t.Errorf("after %s there are %d more files", first, len(after)-len(before))
		}
	}
}
