package teams

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
)

const readSite = `{"url":"` + harness.Site + `"}`

func TestASpentBudgetRefusesButStoredPagesCanBeRead(t *testing.T) {
	s := start(t, harness.Page(http.StatusOK, "text/plain", strings.Repeat("tide ", 100)), nil)
	ana := s.member("ana", budget(5))
	stored := ana.Call("foura_read", `{"url":%q,"max_chars":50}`, harness.Site).OK("budget_left", "3").Says("budget left 3 credits").Get("offloaded_resource_uri")
	ana.Call("foura_auto", readSite).Fails("plan_limit_budget", "budget_left", "3").Says("has 3 left", "must reserve 160", "A plain fetch")
	ana.Call("foura_single", readSite).OK("budget_left", "1")
	ana.Call("foura_read", readSite).Fails("plan_limit_budget", "retryable", "false", "reason", "token_budget",
		"resets_at", policy.Month.End(time.Now()).Format(time.RFC3339))
	ana.Call("foura_read", `{"url":%q,"offset":50}`, stored).OK("budget_left", "1").Says("tide")
	if sent := len(s.API.Requests()); sent != 2 {
		t.Errorf("%d requests reached the API", sent)
	}
	if s.Call("foura_read", readSite).OK().Has("budget_left") {
		t.Error("a token without a budget is told what is left")
	}
}

func TestDefaultsHoldForEveryTokenThatHasNoneOfItsOwn(t *testing.T) {
	s := start(t, articlePage, variables{"FOURA_MCP_BUDGET": "2/day", "FOURA_MCP_PASSTHROUGH": "true", "FOURA_MCP_HOLDS": "proxy:1"})
	for _, client := range []*harness.Client{s.Client, s.As(mockapi.Key), s.member("ana", policy.Limits{})} {
		client.Call("foura_proxy", harness.Target("foura_proxy", harness.Site)).OK("budget_left", "0")
		client.Call("foura_single", readSite).Fails("plan_limit_budget")
	}
	s.member("bo", policy.Limits{Budget: policy.UnlimitedBudget}).Call("foura_browser", readSite).OK("budget_left", "")
	s.As("a-key-of-their-own").Call("foura_browser", readSite).Fails("auth_failed", "budget_left", "")

	api := mockapi.Start(t, articlePage)
	desktop := launch.Stdio(t, launch.Env(t, api, "FOURA_MCP_BUDGET=3/day", "FOURA_MCP_STATE_DIR="+t.TempDir()))
	desktop.Call("foura_single", `{"url":%q}`, launch.Site).OK("budget_left", "1")
	desktop.Call("foura_single", `{"url":%q}`, launch.Site).Fails("plan_limit_budget")
}

func TestEachStepOfTheLadderIsMetered(t *testing.T) {
	onlyThroughAnExit := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(mockapi.ExitHeader) == "" {
			w.WriteHeader(http.StatusForbidden)
		}
		articlePage(w, r)
	})
	s := start(t, onlyThroughAnExit, nil)
	ana := s.member("ana", budget(9))
	ana.Call("foura_read", readSite).OK("credits", "6", "budget_left", "3")
	ana.Call("foura_read", readSite).Fails("forbidden", "budget_left", "1").Says("plan_limit_budget")
}

// wiki is a site whose every page links to five more.
var wiki = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.URL.Path, ".") {
		http.NotFound(w, r)
		return
	}
	page := "<!doctype html><title>Tides at " + r.URL.Path + "</title><main><p>The moon pulls the sea at " + r.Host + r.URL.Path + " twice a day.</p>"
	harness.Page(http.StatusOK, "text/html", page)(w, r)
	for i := range 5 {
		fmt.Fprintf(w, `<p><a href="%s/%d">More on tides</a>`, strings.TrimSuffix(r.URL.Path, "/"), i)
	}
})

func TestACrawlThatRunsOutReturnsWhatItHas(t *testing.T) {
	s := start(t, wiki, nil)
	result := s.member("ana", budget(20)).Call("foura_crawl", `{"url":%q,"query":"moon"}`, harness.Site).OK("stopped", "plan_limit_budget", "budget_left", "0").Says("The moon pulls")
	if sent := len(s.API.Requests()); sent != 10 || result.Get("credits") != "20" {
		t.Errorf("%d requests for %s credits", sent, result.Get("credits"))
	}
}

func TestTheRateRefusesEveryToolAtOnce(t *testing.T) {
	provider := mocksearch.SearXNG(t)
	env, store := provider.Env(), &state.File{Dir: t.TempDir()}
	env["FOURA_MCP_STATE_DIR"] = store.Dir
	// On a real clock, the minute could end between two calls.
	harness.OnFakeClock(t, harness.Options{Site: wiki, Env: env}, func(t *testing.T, s *harness.Server) {
		ana := s.As(addToken(t, store, auth.Person{Name: "ana", Limits: policy.Limits{Rate: 1}}))
		ana.Call("foura_crawl", `{"url":%q,"query":"moon","max_pages":3}`, harness.Site).OK("pages_read", "3")
		s.API.Requests()
		for _, c := range [][2]string{{"foura_read", readSite}, {"foura_crawl", readSite}, {"foura_single", readSite}, {"foura_search", `{"query":"moon"}`},
			{"foura_read", `{"urls":["http://a.test","http://b.test"]}`}, {"foura_read", `{}`}} {
			wait, _ := strconv.Atoi(ana.Call(c[0], c[1]).Fails("rate_limited", "reason", "token_rate", "retryable", "true").Get("retryAfter"))
			if wait < 1 || wait > 60 {
				t.Errorf("%s: retry after %d s", c[0], wait)
			}
		}
		if sent := len(s.API.Requests()) + len(provider.Queries()); sent != 0 || ana.Request("tools/list", "{}").Status != http.StatusOK {
			t.Errorf("%d requests went out", sent)
		}
	})
}

func TestAReadOnlyTokenChangesNothing(t *testing.T) {
	s := start(t, articlePage, nil)
	ana := s.member("ana", policy.Limits{ReadOnly: true})
	for _, tool := range []string{"foura_single", "foura_proxy", "foura_auto"} {
		for _, more := range []string{`"method":"post",`, `"method":"DELETE",`, `"method":"OPTIONS",`, `"data":"a=1",`, `"headers":{"X-HTTP-Method-Override":"PUT"},`} {
			ana.Call(tool, harness.Target(tool, harness.Site, more)).Fails("bad_request", "reason", "read_only")
		}
	}
	if sent := len(s.API.Requests()); sent != 0 {
		t.Errorf("%d requests reached the API", sent)
	}
	ana.Call("foura_single", `{"url":%q,"method":"head"}`, harness.Site).OK()
	ana.Call("foura_browser", readSite).OK()
	ana.Call("foura_read", readSite).OK()
}

func TestLogsNameTheMethodTheFinalHostAndAnEndedToken(t *testing.T) {
	s := start(t, redirecting, nil)
	gone := addToken(t, s.store, auth.Person{Name: "gone", Expires: time.Now().Add(-time.Second)})
	if reply := s.As(gone).Request("ping", "{}"); reply.Status != http.StatusUnauthorized || !strings.Contains(reply.Error.Message, "expired") {
		t.Errorf("%d %s", reply.Status, reply.Body)
	}
	s.Call("foura_single", `{"url":"http://a.test/?to=http://b.test/private","method":"PUT","followRedirects":1}`).OK()
	for _, want := range []string{"cause=expired token=gone", "host=a.test", "method=PUT final_host=b.test"} {
		if log := s.Log.String(); !strings.Contains(log, want) || strings.Contains(log, gone) || strings.Contains(log, "private") {
			t.Errorf("want %q and no secret in:\n%s", want, log)
		}
	}
}

func TestLambdaReportsHowMuchOfTheTotalIsSpent(t *testing.T) {
	aws, api := localaws.Start(t), mockapi.Start(t, articlePage)
	function := launch.Lambda(t, append(launch.Env(t, api, "FOURA_MCP_TOTAL_BUDGET=5/month", "FOURA_MCP_STATE_TABLE="+aws.NewTable().Name), aws.Env()...))
	function.Call("foura_single", `{"url":%q}`, launch.Site).OK("budget_left", "3")
	function.As(harness.OtherToken).Call("foura_single", `{"url":%q}`, launch.Site).OK("budget_left", "1")
	function.Call("foura_single", `{"url":%q}`, launch.Site).Fails("plan_limit_budget", "reason", "total_budget")
	launch.Until(t, "the metric is logged", func() bool {
		return function.Logged(`"total_budget_used":80,`) && function.Logged(`{"Name":"total_budget_used","Unit":"Percent"}`)
	})
}
