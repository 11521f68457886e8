package teams

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const secret = "The secret page"

// redirecting goes where its query says, by HTTP or by a page. Any host with "blocked" in its name has the secret.
var redirecting = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	switch query := r.URL.Query(); {
	case query.Has("to"):
		http.Redirect(w, r, query.Get("to"), http.StatusFound)
	case query.Has("html"):
		harness.Page(http.StatusOK, "text/html", "<!doctype html>"+query.Get("html"))(w, r)
	case strings.Contains(r.Host, "blocked"):
		harness.Page(http.StatusOK, "text/html", "<title>"+secret+"</title><p>"+secret, "Set-Cookie", "secret=page")(w, r)
	default:
		articlePage(w, r)
	}
})

// watched counts the requests that reach a blocked host.
func watched() (http.Handler, *atomic.Int64) {
	reached := new(atomic.Int64)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Host, "blocked") {
			reached.Add(1)
		}
		redirecting(w, r)
	}), reached
}

var blocking = policy.Limits{Sites: policy.Sites{Block: []string{"blocked.test"}}}

func wantSiteRule(result *harness.Result) {
	result.Fails("ssrf_blocked", "reason", "site_rule", "retryable", "false").Lacks(secret, "secret=")
}

func TestNoToolStartsAtABlockedSite(t *testing.T) {
	site, reached := watched()
	s := start(t, site, variables{"FOURA_MCP_ALLOWED_SITES": "https://*.Test./", "FOURA_MCP_PASSTHROUGH": "true"})
	ana := s.member("ana", blocking)
	for _, tool := range append([]string{"foura_read", "foura_crawl"}, harness.FetchTools...) {
		for _, address := range []string{"http://blocked.test", "HTTPS://www.BLOCKED.test.:8443/", "http://site.test@blocked.test", "http://ｂlocked.test", "http://example.com"} {
			wantSiteRule(ana.Call(tool, harness.Target(tool, address)))
		}
	}
	wantSiteRule(ana.Call("foura_single", `{"url":%q,"headers":{"host":"blocked.test"}}`, harness.Site))
	wantSiteRule(ana.Call("foura_single", `{"url":%q,"proxy":"http://user:pass@blocked.test:3128"}`, harness.Site).Lacks("pass@"))
	wantSiteRule(s.As("a-key-of-their-own").Call("foura_read", `{"url":"http://example.com"}`))
	if sent := len(s.API.Requests()); sent != 0 || reached.Load() != 0 {
		t.Errorf("%d requests reached the API", sent)
	}
	ana.Call("foura_read", `{"url":"http://notblocked.test"}`).OK()
	s.Call("foura_read", `{"url":"http://blocked.test"}`).OK()
}

func TestTheServersSitesCanComeFromSSM(t *testing.T) {
	aws := localaws.Start(t)
	aws.Set("blocked-sites", "Blocked.test\r\nother.test")
	s := harness.Start(t, harness.Options{Site: redirecting, AWS: aws.Clients(), Env: variables{"FOURA_MCP_SSM_PREFIX": aws.Prefix}})
	wantSiteRule(s.Call("foura_read", `{"url":"http://blocked.test"}`))
}

const (
	toBlocked      = harness.Site + "/?to=http://blocked.test/"
	throughBlocked = toBlocked + "%3Fto=" + harness.Site
	refresh        = harness.Site + "/?html=<meta http-equiv=refresh content=0%3Burl=http://blocked.test/>"
)

func TestAPageThatFourAWasRedirectedToIsWithheldAndCharged(t *testing.T) {
	s := start(t, redirecting, variables{"FOURA_MCP_BUDGET": "1000/day"})
	ana := s.member("ana", blocking)
	ana.Call("foura_read", `{"url":%q}`, toBlocked).Want("credits", "2", "budget_left", "998", "source", "target").Says("withheld")
	for _, address := range []string{toBlocked, throughBlocked} {
		for tool, more := range map[string]string{"foura_read": "", "foura_browser": "", "foura_auto": "",
			"foura_single": `"followRedirects":5,`, "foura_proxy": `"followRedirects":5,`} {
			wantSiteRule(ana.Call(tool, harness.Target(tool, address, more)))
		}
	}
	ana.Call("foura_single", `{"url":%q}`, toBlocked).OK("status", "302")
	ana.Call("foura_read", `{"url":%q}`, harness.Site+"/?to=http://other.test/").OK()
	// FourA's browser lists no redirects, so a request for the headers follows it.
	ana.Call("foura_browser", readSite).OK("credits", "7")
	s.Call("foura_browser", readSite).OK("credits", "5")
}

func TestTheEngineNeverReachesABlockedSite(t *testing.T) {
	site, reached := watched()
	s := start(t, site, variables{"FOURA_MCP_BACKEND": "direct"})
	// This leaves a pooled connection, which is not dialled again.
	s.Call("foura_read", `{"url":"http://blocked.test/"}`).OK()
	ana := s.member("ana", blocking)
	for _, address := range []string{toBlocked, throughBlocked, strings.ReplaceAll(refresh, " ", "+")} {
		wantSiteRule(ana.Call("foura_read", `{"url":%q}`, address))
	}
	wantSiteRule(ana.Call("foura_single", `{"url":%q,"method":"POST","followRedirects":1}`, toBlocked))
	if reached.Load() != 1 {
		t.Errorf("the blocked site got %d requests", reached.Load())
	}
}

func TestTheBrowserNeverReachesABlockedSite(t *testing.T) {
	testenv.Program(t, "chromium")
	site, reached := watched()
	s := start(t, site, variables{"FOURA_MCP_BACKEND": "direct"})
	limits := blocking
	limits.ReadOnly = true
	ana := s.member("ana", limits)
	embedding := harness.Site + "/?html=<p>Outside</p><iframe+src=//blocked.test/></iframe><script+src=https://tls.blocked.test/></script><img+src=/?to=//blocked.test/>"
	ana.Call("foura_browser", `{"url":%q}`, embedding).OK().Says("Outside", "site rules").Lacks(secret)
	wantSiteRule(ana.Call("foura_browser", `{"url":%q}`, toBlocked))
	wantSiteRule(ana.Call("foura_browser", `{"url":%q}`, harness.Site+"/?to=https://blocked.test/"))
	ana.Call("foura_browser", `{"url":%q}`, harness.Site+"/?html=<script>location='//blocked.test/'</script>").Lacks(secret).Says("site rules")
	click := `{"url":"` + harness.Site + `/?html=<a+href=//blocked.test/>Go</a>","steps":[{"action":"click","target":"Go"}]}`
	ana.Call("foura_interact", click).Fails("bad_request", "reason", "read_only")
	session := ana.Call("foura_interact", `{"url":%q}`, harness.Site+"/?html=<button>Go</button>").OK().Get("session")
	ana.Call("foura_interact", `{"session":%q,"steps":[{"action":"click","target":"Go"}]}`, session).
		Fails("bad_request", "reason", "read_only")
	s.member("bo", blocking).Call("foura_interact", click).Lacks(secret).Says("site rules")
	if reached.Load() != 0 {
		t.Errorf("the blocked site got %d requests", reached.Load())
	}
	s.Call("foura_browser", `{"url":%q}`, toBlocked).OK().Says(secret)
}

func TestCrawlsAndSearchesLeaveOutBlockedSites(t *testing.T) {
	provider := mocksearch.SearXNG(t, mocksearch.Page{Title: "Open", URL: harness.Site + "/a"}, mocksearch.Page{Title: secret, URL: "http://blocked.test/"})
	site, reached := watched()
	env := provider.Env()
	env["FOURA_MCP_BACKEND"] = "direct"
	s := start(t, site, env)
	ana := s.member("ana", blocking)
	s.Call("foura_search", `{"query":"tides"}`).OK().Says(secret)
	ana.Call("foura_search", `{"query":"tides"}`).OK().Says("Open", "left out").Lacks(secret, "blocked.test")
	wantSiteRule(ana.Call("foura_crawl", `{"url":%q,"query":"secret"}`, toBlocked))
	linking := harness.Site + "/?html=<p>Nothing+is+secret+here.+<a+href=//blocked.test/>One</a>+<a+href=/a?to=//blocked.test/>Two</a>"
	ana.Call("foura_crawl", `{"url":%q}`, linking).OK().Lacks(secret)
	if reached.Load() != 0 {
		t.Errorf("the blocked site got %d requests", reached.Load())
	}
	s.Call("foura_crawl", `{"url":%q,"query":"secret"}`, toBlocked).OK().Says(secret)
}
