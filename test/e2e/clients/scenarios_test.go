package clients

import (
	"bytes"
	"image"
	"net/http"
	"strings"
	"testing"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// A scenario is one tool call, and what the client must make of its result.
type scenario struct {
	name, tool string
	// arguments have SITE in place of the site's address.
	arguments string
	// before runs first. What it scripts lasts until the scenario ends.
	before func(*testing.T, *session)
	// repeats is how many more times the call is made while it succeeds.
	repeats int

	// code is empty for a success.
	code string
	// want alternates paths in the result and their values.
	want []string
	says string
	// images is the number of image blocks.
	images int
}

func (c scenario) play(t *testing.T, s *session) {
	t.Run(c.name, func(t *testing.T) {
		if c.before != nil {
			c.before(t, s)
		}
		arguments := strings.ReplaceAll(c.arguments, "SITE", s.site)
		result := s.call(t, c.tool, arguments)
		for i := 0; i < c.repeats && !result.IsError; i++ {
			result = s.call(t, c.tool, arguments)
		}
		if c.code == "" {
			result.OK(c.want...).Says(c.says)
		} else {
			result.Fails(c.code, c.want...).Says(c.says)
		}
		images := 0
		for _, block := range result.Content {
			if _, format, err := image.Decode(bytes.NewReader(block.Data)); err == nil && block.Type == "image" && block.MIMEType == "image/"+format {
				images++
			}
		}
		if images != c.images {
			t.Errorf("%d blocks hold an image, want %d", images, c.images)
		}
	})
}

// A setup is one way to configure the server, and the scenarios that need it.
type setup struct {
	name       string
	transports []launch.Transport
	prepare    func(*testing.T, *session, *endpoint)
	scenarios  []scenario
}

func (kind *setup) play(t *testing.T, s *session) {
	for _, c := range kind.scenarios {
		c.play(t, s)
	}
}

// specialSetups are all but plain.
var specialSetups = []*setup{withLimits, withRate, withBrowser}

func providerAnswers(handler http.HandlerFunc) func(*testing.T, *session) {
	return func(t *testing.T, s *session) {
		s.search.Script(handler)
		t.Cleanup(func() { s.search.Script(nil) })
	}
}

const (
	answer = "127 kilograms"
	search = `{"query":"weight of a sack"}`
)

// plain is a server on FourA with a search provider.
var plain = &setup{scenarios: []scenario{
	{name: "query", tool: "foura_read", arguments: `{"url":"SITE/mill/manual","query":"weight of a sack"}`, says: answer},
	{name: "section", tool: "foura_read", arguments: `{"url":"SITE/mill/manual#sacks"}`, says: answer},
	{name: "jq", tool: "foura_read", arguments: `{"url":"SITE/mill/manual","format":"metadata","jq":".title"}`, want: []string{"data", "Manual"}},
	{name: "outline", tool: "foura_read", arguments: `{"url":"SITE/mill/manual","format":"outline"}`, says: "Sacks"},
	{name: "urls", tool: "foura_read", arguments: `{"urls":["SITE/mill/manual","SITE/mill/gone","http://127.0.0.1/"]}`,
		want: []string{"results.0.title", "Manual", "results.1.code", "not_found", "results.2.code", "ssrf_blocked"}, says: answer},
	{name: "scanned PDF", tool: "foura_read", arguments: `{"url":"SITE/scan.pdf"}`, want: []string{"total_pages", "2"}, images: 2},
	{name: "damaged PDF", tool: "foura_read", arguments: `{"url":"SITE/damaged.pdf"}`, code: "upstream_unknown", want: []string{"reason", "unreadable_content"}},
	{name: "docx", tool: "foura_read", arguments: `{"url":"SITE/letter.docx"}`, says: "Dear miller"},
	{name: "pptx", tool: "foura_read", arguments: `{"url":"SITE/talk.pptx"}`, want: []string{"total_pages", "1"}, says: "Grind finer"},
	{name: "xlsx", tool: "foura_read", arguments: `{"url":"SITE/prices.xlsx"}`, says: "Oats | 9"},
	{name: "screenshot with no browser", tool: "foura_read", arguments: `{"url":"SITE","format":"screenshot"}`, code: "service_disabled"},
	{name: "steps with no browser", tool: "foura_interact", arguments: `{"url":"SITE"}`, code: "service_disabled"},

	{name: "crawl", tool: "foura_crawl", arguments: `{"url":"SITE/mill/","query":"weight of a sack"}`,
		want: []string{"pages_read", "2", "passages.0.url", launch.Site + "/mill/manual", "failed.0.code", "not_found"}, says: answer},
	{name: "site map", tool: "foura_crawl", arguments: `{"url":"SITE/mill/"}`, says: launch.Site + "/mill/manual"},
	{name: "crawl of no page", tool: "foura_crawl", arguments: `{"url":"SITE/nowhere/"}`, code: "not_found"},

	{name: "search", tool: "foura_search", arguments: search, want: []string{"results.0.date", "2026-05-01", "results.1.snippet", "It was here"}},
	{name: "search and read", tool: "foura_search", arguments: `{"query":"weight of a sack","read":2}`,
		want: []string{"results.1.code", "not_found", "credits", "4"}, says: answer},
	{name: "search that finds nothing", tool: "foura_search", arguments: search, before: providerAnswers(mocksearch.SearXNGAnswer(nil)), want: []string{"results", "[]"}},
	{name: "search too often", tool: "foura_search", arguments: search, before: providerAnswers(mockapi.Reply(429, "", "Retry-After", "9")),
		code: "rate_limited", want: []string{"retryAfter", "9", "status", "429"}},
}}

// holding has the client use a token with these limits, which is kept in a table.
func holding(limits policy.Limits) func(*testing.T, *session, *endpoint) {
	return func(t *testing.T, s *session, to *endpoint) {
		table := s.aws.NewTable()
		token, err := auth.People{Store: table}.Add(t.Context(), auth.Person{Name: "ana", Limits: limits})
		if err != nil {
			t.Fatal(err)
		}
		to.Token, to.Env = token, append(to.Env, "FOURA_MCP_STATE_TABLE="+table.Name)
	}
}

// The budget has room for no request, so no scenario depends on another, or on the day.
var withLimits = &setup{name: "with limits", transports: []launch.Transport{launch.OnServe, launch.OnLambda},
	prepare: holding(policy.Limits{Budget: policy.Budget{Credits: policy.Credit, Period: policy.Day}, ReadOnly: true,
		Sites: policy.Sites{Block: []string{"198.51.100.7"}}}),
	scenarios: []scenario{
		{name: "what is left", tool: "foura_search", arguments: search, want: []string{"budget_left", "1"}},
		{name: "budget", tool: "foura_read", arguments: `{"url":"SITE"}`, code: "plan_limit_budget",
			want: []string{"reason", "token_budget", "budget_left", "1", "retryable", "false"}},
		{name: "budget in a crawl", tool: "foura_crawl", arguments: `{"url":"SITE"}`, code: "plan_limit_budget"},
		{name: "site rule", tool: "foura_browser", arguments: `{"url":"http://198.51.100.7/"}`, code: "ssrf_blocked", want: []string{"reason", "site_rule"}},
		{name: "read-only", tool: "foura_single", arguments: `{"url":"SITE","method":"POST"}`, code: "bad_request", want: []string{"reason", "read_only"}},
		{name: "no state", tool: "foura_read", arguments: `{"url":"SITE"}`, code: "service_unavailable", want: []string{"reason", "state_unavailable"},
			before: func(t *testing.T, s *session) {
				s.aws.Fail(mockapi.Reply(400, `{"__type":"AccessDeniedException"}`))
				t.Cleanup(func() { s.aws.Fail(nil) })
			}},
	}}

var withRate = &setup{name: "with a rate", transports: []launch.Transport{launch.OnLambda, launch.OnServe},
	prepare: holding(policy.Limits{Rate: 1}),
	scenarios: []scenario{
		// The second call may fall in the next minute.
		{name: "rate", tool: "foura_search", arguments: search, repeats: 2, code: "rate_limited", want: []string{"reason", "token_rate", "retryable", "true"}},
	}}

var withBrowser = &setup{name: "with a browser", transports: []launch.Transport{launch.OnServe, launch.OnStdio},
	prepare: func(t *testing.T, s *session, to *endpoint) {
		s.site = harness.Serve(t, site)
		to.Env = append(to.Env, "FOURA_MCP_BACKEND=direct", "FOURA_MCP_ALLOWED_NETWORKS=127.0.0.1/32", "FOURA_MCP_CHROMIUM="+testenv.Browser(t))
	},
	scenarios: []scenario{
		{name: "screenshot", tool: "foura_read", arguments: `{"url":"SITE/order","format":"screenshot"}`, want: []string{"title", "Order"}, images: 1},
		{name: "steps", tool: "foura_interact",
			arguments: `{"url":"SITE/order","steps":[{"action":"type","target":"Grain","value":"rye"},{"action":"click","target":"Send"}]}`,
			want:      []string{"cookies.0.value", "rye", "steps.1", `click button "Send"`, "controls.0", `e1 button "Send"`}, says: "Ordered rye"},
		{name: "a step that fails, with a picture", tool: "foura_interact",
			arguments: `{"url":"SITE/order","steps":[{"action":"click","target":"Cancel"}],"format":"screenshot"}`, code: "not_found", says: "Step 1", images: 1},
	}}
