package tools_test

import (
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
)

var hits = []mocksearch.Page{
	{Title: "Mill manual", URL: harness.Site + "/manual", Snippet: "All about the mill"},
	{Title: "Gone", URL: harness.Site + "/gone", Snippet: "It was here"},
	{Title: "Router", URL: "http://private.test/", Snippet: "Not for us"},
	{Title: "Unread", URL: harness.Site + "/unread", Snippet: "Fourth of four"},
}

func TestSearchListsResultsAndQuotesTheTopOnes(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/manual", harness.Page(200, "text/html", manual))
	for name, start := range mocksearch.Providers {
		t.Run(name, func(t *testing.T) {
			s := harness.Start(t, harness.Options{Site: site, Env: start(t, hits...).Env()})
			s.Call("foura_search", `{"query":"weight of a sack","count":2}`).
				OK("results.0.url", hits[0].URL, "results.1.snippet", "It was here", "results.2", "", "results.0.data", "").Says("[1] "+hits[0].URL, "All about the mill")
			if calls := s.API.Requests(); len(calls) > 0 {
				t.Errorf("a plain search cost %d fetches", len(calls))
			}
			credits := map[string]string{"searxng": "4", "brave": "5"}[name]
			got := s.Call("foura_search", `{"query":"weight of a sack","read":3}`).
				OK("results.1.code", "not_found", "results.2.code", "ssrf_blocked", "results.3.title", "Unread", "credits", credits).
				Says("127 kilograms", "2 of 3 pages", "Fourth of four")
			s.Call("foura_read", `{"url":%q,"query":"wheel turns"}`, got.Get("results.0.offloaded_resource_uri")).OK().Says("eleven")
			fetched := len(s.API.Requests())
			s.Call("foura_search", `{"query":"wheel","read":1,"max_age":600}`).OK().Says("eleven", "cached, age ")
			if len(s.API.Requests()) > fetched {
				t.Error("a search fetched a page that it had a copy of")
			}
			if log := s.Log.String(); strings.Contains(log, "sack") || !strings.Contains(s.Request("tools/list", "{}").Body, `"foura_search"`) {
				t.Errorf("the tool is not listed, or the log has the query: %s", log)
			}
		})
	}
}

func TestSearchFailuresHaveOurCodes(t *testing.T) {
	searxng, brave := mocksearch.SearXNG(t), mocksearch.Brave(t)
	for _, c := range []struct {
		provider *mocksearch.Mock
		answer   http.HandlerFunc
		code     string
	}{{searxng, mocksearch.SearXNGRateLimited, "rate_limited"}, {brave, mocksearch.BraveBadKey, "auth_failed"}, {brave, mocksearch.BraveRateLimited, "rate_limited"}} {
		c.provider.Script(c.answer)
		harness.Start(t, harness.Options{Env: c.provider.Env()}).Call("foura_search", `{"query":"mill"}`).Fails(c.code).Lacks(mocksearch.BraveKey, mocksearch.Password)
	}
}

func TestSearchNeedsAProviderAndOneOfTheServersOwnTokens(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	s.Call("foura_search", `{"query":"mill"}`).Fails("service_disabled").Says("FOURA_MCP_SEARCH")
	if strings.Contains(s.Request("tools/list", "{}").Body, `"name":"foura_search"`) {
		t.Error("the tool is listed without a provider")
	}
	brave := mocksearch.Brave(t, hits...)
	env := brave.Env()
	env["FOURA_MCP_PASSTHROUGH"] = "true"
	harness.Start(t, harness.Options{Env: env}).As("pk_live_somebody_elses").Call("foura_search", `{"query":"mill"}`).Fails("service_disabled")
	if len(brave.Queries()) > 0 {
		t.Error("a stranger searched on the operator's key")
	}
}

func TestSearchLeavesOutTheSitesThatTheCallerMayNotVisit(t *testing.T) {
	env := mocksearch.SearXNG(t, hits...).Env()
	env["FOURA_MCP_BLOCKED_SITES"] = "site.test"
	s := harness.Start(t, harness.Options{Env: env})
	s.Call("foura_search", `{"query":"mill"}`).OK("results.0.title", "Router", "results.1", "").Says("3 results are left out").Lacks("site.test")
}
