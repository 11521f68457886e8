package clients

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// pageTools fetch one page, and so pass on whatever the API answers.
var pageTools = append([]string{"foura_read"}, harness.FetchTools...)

// A failure is one way to meet an error code.
type failure struct {
	code string
	// url is set if the call never gets as far as the API.
	url string
	api http.HandlerFunc
	// want alternates paths in the envelope and their values.
	want []string
}

const limitBlock = `"service":"api","current":{"concurrency":5,"rpm":61},"limits":{"maxConcurrency":5,"maxRpm":60}`

// Each wait is longer than a call's budget, so that foura_read reports it instead of sitting it out.
var failures = []failure{
	{code: "ssrf_blocked", url: "http://127.0.0.1/", want: []string{"source", "request"}},
	{code: "bad_request", url: "ftp://" + harness.PublicIP + "/", want: []string{"source", "request"}},
	{code: "auth_failed", api: mockapi.Reply(401, `{"error":"Invalid API key"}`), want: []string{"status", "401", "error", "Invalid API key"}},
	{code: "forbidden", api: mockapi.Reply(200, `{"status":403,"headers":[],"data":"Keep out"}`), want: []string{"status", "403", "source", "target"}},
	{code: "not_found", api: mockapi.Reply(200, `{"status":404,"headers":[],"total_time":null}`), want: []string{"status", "404", "source", "target"}},
	{code: "rate_limited", api: mockapi.Reply(429, `{"error":"Rate limit exceeded","status":429,"retryAfter":25,`+limitBlock+`}`),
		want: []string{"retryAfter", "25", "current.rpm", "61", "limits.maxRpm", "60", "retryable", "true"}},
	{code: "service_disabled", api: mockapi.Reply(503, `{"error":"Service disabled","status":503,"retryAfter":60,`+limitBlock+`}`),
		want: []string{"retryAfter", "60", "retryable", "false"}},
	{code: "at_capacity", api: mockapi.Reply(503, `{"error":"Service at capacity","status":503,"retryAfter":"24",`+limitBlock+`}`),
		want: []string{"retryAfter", "24", "current.concurrency", "5", "retryable", "true"}},
	{code: "service_unavailable", api: mockapi.Reply(503, `{"error":"Backend service unavailable","backend_status":502,"detail":"<h1>Down</h1>"}`, "Retry-After", "23"),
		want: []string{"retryAfter", "23", "status", "503", "retryable", "true"}},
	{code: "upstream_error", api: mockapi.Reply(500, `{"error":{"trace":[1,2]},"retry_after_seconds":22.5}`),
		want: []string{"retryAfter", "22.5", "status", "500", "retryable", "true"}},
	{code: "upstream_client_error", api: mockapi.Reply(413, `{"error":"Too large"}`), want: []string{"status", "413", "source", "api"}},
	{code: "upstream_non_json", api: mockapi.Reply(502, `<html>Bad gateway</html>`), want: []string{"status", "502"}},
	{code: "output_validation_failed", api: mockapi.Reply(200, `[]`), want: []string{"source", "api"}},
	{code: "upstream_unknown", api: mockapi.Reply(300, `{"error":"Choose"}`), want: []string{"status", "300"}},
	{code: "no_eligible_proxy", api: mockapi.Reply(200, `{"error":"No eligible proxy matches the requested exit countries","code":"no_eligible_proxy","details":{"exitCountries":["AQ"]}}`),
		want: []string{"details.exitCountries.0", "AQ"}},
	{code: "plan_limit_credits", api: mockapi.Reply(429, `{"error":"Monthly credits exhausted","reason":"plan_limit_credits","retry_after_seconds":86400}`),
		want: []string{"retryAfter", "86400", "retryable", "false"}},
}

func (f failure) target() string { return cmp.Or(f.url, launch.Site) }

func (f failure) meet(t *testing.T, s *session, tool string) {
	t.Helper()
	s.script(t, f.api)
	s.call(t, tool, harness.Target(tool, f.target(), `"timeout_ms":20000,`)).Fails(f.code, f.want...)
}

func checkToolList(t *testing.T, list json.RawMessage, hasBrowser bool) {
	t.Helper()
	var listed struct {
		Tools []struct {
			Name                      string
			InputSchema, OutputSchema struct{ Properties map[string]json.RawMessage }
		}
	}
	if err := json.Unmarshal(list, &listed); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
		if len(tool.InputSchema.Properties) == 0 || tool.OutputSchema.Properties["code"] == nil {
			t.Errorf("%s lacks a schema", tool.Name)
		}
	}
	unlisted := []string{"foura_interact"}
	if hasBrowser { // That is the built-in engine, with no proxies.
		unlisted = []string{"foura_proxy", "foura_auto"}
	}
	want := slices.DeleteFunc(toolNames(), func(name string) bool { return slices.Contains(unlisted, name) })
	if !slices.Equal(names, want) {
		t.Errorf("the tools are %v, want %v", names, want)
	}
}

// meetOddSuccess gets a page in a reply whose other fields are unknown, or have our names with other types.
func meetOddSuccess(t *testing.T, s *session, tool string) {
	t.Helper()
	const page = "A paid page: \"é\" \u2028 😀 <&>"
	bodyField := "data"
	if tool == "foura_browser" {
		bodyField = "body"
	}
	s.script(t, mockapi.Reply(200, `{"status":200,"headers":"none","total_time":"0.034","defense":null,"cookies":{"a":1},"meta":[],`+
		`"novel":{"list":[null,1.5,"x"]},"note":7,"size_bytes":"big","retryable":"no","next_offset":0.5,"hint":null,`+
		harness.Quote(bodyField)+":"+harness.Quote(page)+"}", "X-FourA-Credits", "2.5"))
	result := s.call(t, tool, harness.Target(tool, launch.Site+"/")).OK("status", "200", "credits", "2.5", bodyField, page).Says(page)
	if tool != "foura_read" { // It returns the page alone.
		result.Want("novel.list.1", "1.5", "total_time", "0.034", "headers", "none", "defense", "null", "request_id", mockapi.RequestID)
	}
}
