package original_test

import (
	"fmt"
	"testing"
)

func checkRefusals(t *testing.T, p *pair) {
	limited := func(message string, status int) string {
		return fmt.Sprintf(`{"error":%q,"status":%d,"service":"api","retryAfter":5,`+
			`"current":{"concurrency":5,"rpm":61},"limits":{"maxConcurrency":5,"maxRpm":60}}`, message, status)
	}
	scenarios := []scenario{
		{name: "bad body", status: 400, body: `{"error":"Invalid request body format"}`},
		{name: "private target", status: 400, body: `{"error":"Target 10.0.0.7 resolves to a private/reserved IP"}`,
			intended: []difference{code(privateTarget, "bad_request", "ssrf_blocked")}},
		{name: "no key", status: 401, body: `{"error":"Missing API key. Include X-API-Key header."}`},
		{name: "wrong key", status: 401, body: `{"error":"Invalid API key"}`},
		{name: "403", status: 403, body: `{"error":"Forbidden"}`},
		{name: "404", status: 404, body: `{"error":"Not found"}`},
		{name: "413", status: 413, body: `{"error":"Too large"}`},
		{name: "rate limit", status: 429, body: limited("Rate limit exceeded", 429)},
		{name: "500", status: 500, body: `{"error":"Internal error"}`},
		{name: "502 in HTML", status: 502, body: `<h1>Bad Gateway</h1>`, intended: []difference{reworded}},
		{name: "504 with no body", status: 504, intended: []difference{reworded}},
		{name: "200 in HTML", body: `<h1>Maintenance</h1>`, intended: []difference{reworded}},
		{name: "at capacity", status: 503, body: limited("Service at capacity", 503)},
		{name: "disabled", status: 503, body: `{"error":"Service disabled","status":503,"retryAfter":60}`},
		{name: "disabled with limits", status: 503, body: limited("Service disabled", 503),
			intended: []difference{code(disabledService, "at_capacity", "service_disabled")}},
		{name: "backend down", status: 503, body: `{"error":"Backend service unavailable","backend_status":502,"detail":"<h1>502</h1>"}`},
		{name: "plan limit in the header alone", status: 429, body: `{"error":"Over the limit"}`, headers: []string{"X-FourA-Limit", "plan_limit_rate"}},
	}
	for _, limit := range []string{"premium", "feature"} {
		scenarios = append(scenarios, scenario{name: "plan " + limit, status: 403, headers: []string{"X-FourA-Limit", "plan_limit_" + limit},
			body: `{"error":"Not in your plan","reason":"plan_limit_` + limit + `","documentation":"https://docs.test/prices"}`})
	}
	for _, limit := range []string{"credits", "bandwidth", "rate", "concurrency", "browser_daily"} {
		scenarios = append(scenarios, scenario{name: "plan " + limit, status: 429, headers: []string{"X-FourA-Limit", "plan_limit_" + limit, "Retry-After", "3600"},
			body: `{"error":"Used up","reason":"plan_limit_` + limit + `","retry_after_seconds":3600,"resets_at":"2027-02-01T00:00:00Z"}`})
	}
	p.run(t, true, scenarios)
}

func checkErrorsInsideA200(t *testing.T, p *pair) {
	silent := func(message, time string) string {
		return fmt.Sprintf(`{"error":%q,"status":0,"headers":[],"data":"","total_time":%s}`, message, time)
	}
	const check = `"validate":{"data":{"accept":["Price"]}},`
	unstated := difference{noStatus, "status", "0", absent}
	badProfile := []difference{code(noProfile, "upstream_unknown", "bad_request")}
	rejected := []difference{code(failedCheck, "upstream_unknown", "forbidden")}
	scenarios := []scenario{
		{name: "timeout", tools: only(single), body: silent("Operation timed out after 15000 milliseconds with 0 bytes received", "0"),
			intended: []difference{code(noAnswer, "upstream_unknown", "upstream_error")}},
		{name: "no such host", tools: only(single), body: silent("Couldn't resolve host name", "null"),
			intended: []difference{code(noSuchHost, "upstream_unknown", "not_found")}},
		{name: "no such profile", tools: only(single), intended: badProfile,
			body: `{"error":"no profile matches browser=Tor os=iOS version=*; available for that browser: tor145","status":0,"total_time":0}`},
		{name: "profile without unblocker", tools: only(single), intended: badProfile,
			body: `{"error":"browser profile selection requires unblocker:true","status":0,"total_time":0}`},
		{name: "validate", tools: only(single, auto), more: check, intended: rejected,
			body: `{"error":"Validation failed","status":200,"headers":` + hops + `,"data":"Wait"}`},
		{name: "out of tries", tools: only(proxy), intended: []difference{unstated},
			body: `{"error":"Download maxTry limit reached","total":4.5,"request":{"method":"GET","url":"` + target + `","headers":[["Accept","*/*"]],"timeout_ms":15000},` +
				`"attemptReport":{"total":5,"noResponse":1,"defense":2,"contentRejected":1,"statusRejected":1,"other":0,` +
				`"vendors":["akamai"],"profilesTried":["default","firefox"],"summary":"5 attempt(s): none accepted"}}`},
		{name: "no exit in the country", tools: only(proxy), intended: []difference{unstated},
			body: `{"error":"No eligible proxy matches the requested exit countries","code":"no_eligible_proxy","details":{"exitCountries":["AQ"]},"total":0.001}`},
		{name: "navigation timeout", tools: only(browser), body: `{"error":"Navigation timeout of 30000 ms exceeded","status":0}`},
		{name: "challenge", tools: only(browser), intended: []difference{unstated},
			body: `{"error":"Timeout after 60s: the cloudflare challenge did not complete from this exit (4 checkbox presses)"}`},
		{name: "checkText", tools: only(browser), more: `"checkText":"Price",`, intended: rejected,
			body: `{"error":"Text not found","status":200,"headers":{"a":"b"},"body":"<p>Wait</p>","cookies":[` + cookie + `],"userAgent":"Agent/1"}`},
		{name: "checkStatus", tools: only(browser), more: `"checkStatus":200,`, body: `{"error":"Unexpected status","status":403}`},
		{name: "odd field", tools: only(single), body: `{"status":200,"data":"ok","total_time":{"seconds":1}}`,
			intended: []difference{nowSucceeds(oddField), code(oddField, "output_validation_failed", absent),
				{oddField, "error", prose, absent}, {oddField, "service", prose, absent}}},
	}
	for _, status := range []int{0, 403, 502, 503} {
		scenarios = append(scenarios, scenario{name: fmt.Sprint("every step failed with ", status), tools: only(auto),
			body: fmt.Sprintf(`{"error":"No step worked","status":%d,"data":"","attempts":7,"meta":{"rung":"fail","solved":false,"attempts":7,"credits":21}}`, status)})
	}
	for status, intended := range map[int][]difference{
		400: {code(targetStatusCode, "bad_request", "upstream_client_error")},
		401: {code(targetStatusCode, "auth_failed", "upstream_client_error")},
		410: {code(targetStatusCode, "upstream_client_error", "not_found")},
		403: nil, 404: nil, 418: nil, 429: nil, 500: nil, 503: nil,
	} {
		scenarios = append(scenarios, scenario{name: fmt.Sprint("target's ", status), intended: intended,
			body: fmt.Sprintf(`{"error":"Status rejected","status":%d}`, status)})
	}
	p.run(t, true, scenarios)
}
