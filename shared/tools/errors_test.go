package tools_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

const page = harness.Site + "/page"

// forEachTool runs a test on each of the four tools that map straight to an endpoint.
func forEachTool(t *testing.T, s *harness.Server, test func(t *testing.T, c *harness.Client, tool string)) {
	t.Helper()
	for _, tool := range harness.FetchTools {
		t.Run(tool, func(t *testing.T) { test(t, s.For(t), tool) })
	}
}

// withBody names the body as the tool's endpoint does.
func withBody(tool, reply string) string {
	if tool == "foura_browser" {
		return strings.Replace(reply, `"data":`, `"body":`, 1)
	}
	return reply
}

func TestEachReplyOfTheAPIHasItsCode(t *testing.T) {
	const limits = `"current":{"concurrency":5,"rpm":9},"limits":{"maxConcurrency":5,"maxRpm":60}`
	s := harness.Start(t, harness.Options{})
	for _, c := range []struct {
		status     int
		body, code string
		want       []string
		headers    []string
	}{
		{400, `{"error":"Invalid request body format"}`, "bad_request", []string{"status", "400", "source", "api", "retryable", "false", "error", "Invalid request body format"}, nil},
		{400, `{"error":"Target 10.0.0.1 resolves to a private/reserved IP"}`, "ssrf_blocked", nil, nil},
		{401, `{"error":"Invalid API key"}`, "auth_failed", []string{"status", "401", "request_id", mockapi.RequestID}, nil},
		{403, `{"error":"No"}`, "forbidden", []string{"source", "api"}, nil},
		{404, `{}`, "not_found", []string{"status", "404"}, nil},
		{413, `{"error":"Too large"}`, "upstream_client_error", nil, nil},
		{429, `{"error":"Rate limit exceeded","status":429,"service":"api","retryAfter":5,"retry_after_seconds":6,` + limits + `}`, "rate_limited",
			[]string{"retryAfter", "5", "retryable", "true", "current.rpm", "9", "limits.maxRpm", "60"}, []string{"Retry-After", "7"}},
		{429, `{"error":"Slow down"}`, "rate_limited", []string{"retryAfter", "7"}, []string{"Retry-After", "7"}},
		{429, `{"error":"Slow down","retryAfter":"soon"}`, "rate_limited", []string{"retryAfter", "0"}, []string{"Retry-After", "Wed, 21 Oct 2015 07:28:00 GMT"}},
		{429, `{"error":"Monthly credits exhausted","reason":"plan_limit_credits","retry_after_seconds":86400,"resets_at":"2027-01-01"}`, "plan_limit_credits",
			[]string{"retryAfter", "86400", "retryable", "false", "resets_at", "2027-01-01", "reason", "plan_limit_credits"}, []string{"Retry-After", "7"}},
		{403, `{"error":"Not in your plan"}`, "plan_limit_premium", nil, []string{"X-FourA-Limit", "plan_limit_premium"}},
		{503, `{"error":"Service disabled","retryAfter":60,` + limits + `}`, "service_disabled", []string{"retryable", "false", "retryAfter", "60"}, nil},
		{503, `{"error":"Service at capacity","retryAfter":2,` + limits + `}`, "at_capacity", []string{"retryable", "true", "current.concurrency", "5"}, nil},
		{503, `{"error":"Backend service unavailable","backend_status":502,"detail":"<html>"}`, "service_unavailable", []string{"status", "503", "backend_status", "502"}, nil},
		{500, `{"error":{"message":"Boom"}}`, "upstream_error", []string{"error", "Boom", "retryable", "true"}, nil},
		{502, `<html>Bad gateway</html>`, "upstream_non_json", []string{"status", "502", "retryAfter", "3"}, []string{"Retry-After", "3"}},
		{200, ``, "upstream_non_json", []string{"status", "200", "retryable", "false"}, nil},
		{200, `{"status":200,"data":"cut`, "upstream_non_json", nil, nil},
		{200, `[]`, "output_validation_failed", nil, nil},
		{200, `{}`, "output_validation_failed", nil, nil},
		{200, `null`, "output_validation_failed", nil, nil},
		{200, `{"status":200,"data":` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `}`, "output_validation_failed", nil, nil},
		{200, ``, "output_validation_failed", []string{"reason", "too_large"}, []string{"Content-Length", strconv.Itoa(64<<20 + 1)}},
		{200, `{"status":200`, "upstream_error", []string{"source", "api"}, []string{"Content-Length", "100"}},
		{302, `{}`, "upstream_unknown", nil, []string{"Location", "/api/elsewhere"}},

		{200, `{"status":403,"headers":[{"server":"edge"}],"data":"Denied"}`, "forbidden", []string{"source", "target", "status", "403", "headers.0.server", "edge", "credits", "2"}, []string{"X-FourA-Credits", "2"}},
		{200, `{"status":404,"data":""}`, "not_found", []string{"source", "target"}, nil},
		{200, `{"status":410,"data":""}`, "not_found", nil, nil},
		{200, `{"status":429,"headers":[{"Retry-After":"12"}],"data":""}`, "rate_limited", []string{"retryAfter", "12"}, nil},
		{200, `{"status":503,"data":""}`, "service_unavailable", []string{"source", "target"}, nil},
		{200, `{"status":500,"data":""}`, "upstream_error", nil, nil},
		{200, `{"status":400,"data":""}`, "upstream_client_error", nil, nil},
		{200, `{"status":401,"data":""}`, "upstream_client_error", []string{"source", "target"}, nil},
		{200, `{"status":0,"headers":[],"data":"","error":"Operation timed out after 15000 milliseconds with 0 bytes received"}`, "upstream_error", []string{"reason", "timeout"}, nil},
		{200, `{"status":0,"data":""}`, "upstream_error", nil, nil},
		{200, `{"error":"Timeout after 60s: the cloudflare challenge did not complete"}`, "upstream_error", []string{"status", "", "reason", "bot_check"}, nil},
		{200, `{"status":0,"total_time":null,"error":"Couldn't resolve host name"}`, "not_found", nil, nil},
		{200, `{"status":0,"error":"no profile matches browser=Tor os=iOS version=*"}`, "bad_request", nil, nil},
		{200, `{"status":0,"error":"browser profile selection requires unblocker:true"}`, "bad_request", nil, nil},
		{200, `{"status":302,"error":"Maximum (5) redirects followed"}`, "upstream_client_error", []string{"reason", "too_many_redirects"}, nil},
		{200, `{"error":"Download maxTry limit reached","attemptReport":{"total":5,"defense":5}}`, "upstream_error", []string{"attemptReport.total", "5"}, nil},
		{200, `{"error":"No eligible proxy","code":"no_eligible_proxy","details":{"exitCountries":["AQ"]}}`, "no_eligible_proxy", []string{"details.exitCountries.0", "AQ"}, nil},
		{200, `{"status":200,"error":"Something new","code":"brand_new","data":""}`, "upstream_unknown", nil, nil},
	} {
		t.Run(fmt.Sprintf("%d %.40s", c.status, c.body), func(t *testing.T) {
			forEachTool(t, s, func(t *testing.T, client *harness.Client, tool string) {
				s.API.Script(mockapi.Reply(c.status, withBody(tool, c.body), c.headers...))
				result := client.Call(tool, harness.Target(tool, page)).Fails(c.code, c.want...)
				if strings.Contains(c.body, "Denied") && result.Says("Denied").Body() != "Denied" {
					t.Errorf("the target's body is lost")
				}
				if wait := result.Get("retryAfter"); wait != "" {
					result.Says("retry after " + wait)
				}
				if calls := s.API.Requests(); len(calls) != 1 {
					t.Errorf("the API got %d calls", len(calls))
				}
			})
		})
	}
}

func TestRetryAfterAsADate(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	s.API.Script(mockapi.Reply(429, `{}`, "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)))
	if wait, _ := strconv.Atoi(s.Call("foura_single", `{"url":%q}`, page).Get("retryAfter")); wait < 3500 || wait > 3600 {
		t.Errorf("retryAfter is %d", wait)
	}
}

func TestRefusalsOfOurOwnReachNoAPI(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	for _, tool := range append(harness.FetchTools, "foura_read") {
		for address, code := range map[string]string{
			"http://0x7f.1/": "ssrf_blocked", "http://private.test/": "ssrf_blocked", "http://mixed.test/": "ssrf_blocked",
			"ftp://site.test/": "bad_request", `http://site.test\@other.test/`: "bad_request",
			"http://missing.test/": "not_found", "http://flaky.test/": "service_unavailable",
		} {
			s.Call(tool, harness.Target(tool, address)).Fails(code, "status", "")
		}
	}
	for _, tool := range []string{"foura_single", "foura_browser"} {
		s.Call(tool, `{"url":%q,"proxy":"socks5://u:p@private.test:1080"}`, page).Fails("ssrf_blocked")
	}
	if calls := s.API.Requests(); len(calls) != 0 {
		t.Errorf("the API got %v", calls)
	}
}

func TestAllowedNetworksDoNotApplyToFourA(t *testing.T) {
	s := harness.Start(t, harness.Options{Env: map[string]string{"FOURA_MCP_ALLOWED_NETWORKS": "10.0.0.0/8"}})
	s.Call("foura_single", `{"url":"http://private.test/"}`).Fails("ssrf_blocked")
}

func TestNoKeyAndNoAPI(t *testing.T) {
	for code, env := range map[string]map[string]string{"auth_failed": {"FOURA_API_KEY": ""}, "service_unavailable": {"FOURA_API_BASE": "http://127.0.0.1:1"}} {
		forEachTool(t, harness.Start(t, harness.Options{Env: env}), func(_ *testing.T, c *harness.Client, tool string) {
			c.Call(tool, harness.Target(tool, page)).Fails(code)
		})
	}
}

func TestChecksDecideBetweenSuccessAndFailure(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	forEachTool(t, s, func(_ *testing.T, c *harness.Client, tool string) {
		accept404, wantText := `"validate":{"status":{"accept":[404]}},`, `"validate":{"data":{"accept":["price"]}},`
		if tool == "foura_browser" {
			accept404, wantText = `"checkStatus":404,`, `"checkText":"price",`
		}
		s.API.Script(mockapi.Reply(200, withBody(tool, `{"status":404,"data":"gone"}`)))
		c.Call(tool, harness.Target(tool, page, accept404)).OK("status", "404").Says("HTTP 404")
		s.API.Script(mockapi.Reply(200, withBody(tool, `{"status":200,"data":"captcha","error":"Validation failed"}`)))
		c.Call(tool, harness.Target(tool, page, wantText)).Fails("forbidden", "reason", "check_failed", "status", "200").Says("captcha")
		s.API.Script(mockapi.Reply(200, withBody(tool, `{"status":301,"headers":[{"location":"/new"}],"data":""}`)))
		c.Call(tool, harness.Target(tool, page)).OK("status", "301").Says("redirects to /new")
	})
}

func TestAPostIsRetryableOnlyIfTheTargetCannotHaveSeenIt(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	for _, tool := range []string{"foura_single", "foura_proxy", "foura_auto"} {
		for reply, want := range map[int]string{429: "true", 500: "false", 200: "false"} {
			s.API.Script(mockapi.Reply(reply, `{"status":0,"error":"no"}`))
			s.Call(tool, harness.Target(tool, page, `"method":"post",`)).Want("retryable", want)
		}
	}
}

func TestACallEndsAtItsOwnDeadlineAndCancelsTheAPIRequest(t *testing.T) {
	harness.OnFakeClock(t, harness.Options{}, func(_ *testing.T, s *harness.Server) {
		cancelled := make(chan struct{})
		s.API.Script(func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
			close(cancelled)
		})
		s.Call("foura_single", `{"url":%q,"timeout_ms":1}`, page).
			Fails("upstream_error", "reason", "timeout", "source", "server")
		<-cancelled
	})
}

// Whatever the API says, the caller gets a result that fits the schema and the contract.
func FuzzAPIReply(f *testing.F) {
	for _, seed := range []string{`{"status":"200","data":{"type":"Buffer","data":[1,256]},"headers":"x"}`, `{"status":1e999,"error":[],"cookies":[1]}`,
		`{"status":200,"data":"\ud800","code":7,"note":null,"session":{"cookies":{}},"headers":[{"content-type":["text/html"]}]}`, `{"status":-1,"data":null}`} {
		f.Add(uint8(0), seed)
		f.Add(uint8(9), seed)
	}
	s := harness.Start(f, harness.Options{})
	f.Fuzz(func(t *testing.T, choice uint8, reply string) {
		tool := harness.FetchTools[choice%4]
		arguments := harness.Target(tool, page)
		if choice&8 != 0 {
			arguments = `{"format":"markdown","max_chars":9,` + arguments[1:]
		}
		s.API.Script(mockapi.Reply([]int{200, 200, 429, 503}[choice>>6], reply))
		if result := s.For(t).Call(tool, arguments); result.Get("source") == "server" {
			t.Fatal(result.Line(), s.Log)
		}
		s.API.Requests()
	})
}
