package original_test

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

const (
	single, proxy, browser, auto = "foura_single", "foura_proxy", "foura_browser", "foura_auto"

	hops = `[{"result":{"version":"HTTP/2","code":200,"reason":""},"content-type":"text/html; charset=utf-8","set-cookie":["a=1","b=2"]}]`
	// redirected has another media type on its first hop.
	redirected = `[{"result":{"version":"HTTP/1.1","code":301,"reason":"Moved"},"content-type":"text/plain","location":"/next"},{"content-type":"text/html"}]`
	cookie     = `{"name":"id","value":"7","domain":"shop.test","path":"/","expires":-1,"size":3,"httpOnly":true,"secure":false,"session":true,"sameSite":"Lax"}`
	text       = `"<p>Gr\u00fc\u00dfe, 世界 \ud83d\ude00 \"quoted\" \\ \/ \u2028\n</p>"`
)

// A scenario is one reply of the API, to each of some tools.
type scenario struct {
	name  string
	tools []string
	// more are arguments, each ending in a comma.
	more    string
	status  int
	body    string
	headers []string
	// intended are the differences on every tool.
	intended []difference
}

func only(tools ...string) []string { return tools }

// run also checks that the original ended as meant, so that two wrong answers cannot agree.
func (p *pair) run(t *testing.T, theirsFails bool, scenarios []scenario) {
	for _, s := range scenarios {
		if s.tools == nil {
			s.tools = harness.FetchTools
		}
		for _, tool := range s.tools {
			t.Run(s.name+"/"+tool, func(t *testing.T) {
				reply := mockapi.Reply(cmp.Or(s.status, 200), s.body, slices.Concat([]string{"X-FourA-Credits", "2.5"}, s.headers)...)
				theirs := p.compare(t, tool, arguments(tool, s.more), reply, s.intended...)
				if theirs[sent] == absent || theirs["isError"] != strconv.FormatBool(theirsFails) {
					t.Errorf("the original gave %.500v", theirs)
				}
			})
		}
	}
}

func arguments(tool, more string) string {
	request := harness.Target(tool, target, more)
	if tool == single || tool == proxy {
		request = harness.Target(tool, target, more, `"method":"GET",`)
	}
	return request
}

// fullReplies have every field that each endpoint is known to return on success.
func fullReplies(body string) map[string]string {
	fetched := `{"status":200,"headers":` + hops + `,"data":` + body
	timed := fetched + `,"total_time":0.034,"defense":{"solved":true,"vendor":"cloudflare","present":["cloudflare"]}`
	return map[string]string{
		single:  timed + `}`,
		proxy:   timed + `,"proxy":"4DZ3VE","total":1.5,"exitCountry":"DE","exitClass":"premium","profile":"firefox"}`,
		browser: `{"status":200,"headers":{"content-type":"text/html","vary":["a","b"]},"body":` + body + `,"cookies":[` + cookie + `],"userAgent":"Agent/1"}`,
		auto: fetched + `,"meta":{"rung":"browser","solved":true,"attempts":3,"credits":14},` +
			`"session":{"proxy":"4DZ3VE","cookies":[` + cookie + `],"userAgent":"Agent/1"}}`,
	}
}

func checkSuccesses(t *testing.T, p *pair) {
	fetchers := only(single, proxy, auto)
	scenarios := []scenario{
		{name: "redirect", tools: fetchers, body: `{"status":302,"headers":[{"result":{"code":302},"location":"/next"}],"data":""}`},
		{name: "several hops", tools: fetchers, body: `{"status":200,"headers":` + redirected + `,"data":"ok"}`},
		{name: "no content", body: `{"status":204}`},
		{name: "headers as an object", tools: fetchers, body: `{"status":200,"headers":{"a":"b"},"data":"ok"}`},
		{name: "headers as a string", tools: fetchers, body: `{"status":200,"headers":"a: b","data":"ok"}`},
		{name: "time as a string", tools: only(single, proxy), body: `{"status":200,"data":"ok","total_time":"0.034"}`},
		{name: "no time", tools: only(single, proxy), body: `{"status":200,"data":"ok","total_time":null}`},
		{name: "bot check unsolved", tools: only(single, proxy), body: `{"status":200,"data":"Wait","defense":{"solved":false}}`},
		{name: "bytes", tools: only(single, proxy), more: `"returnBuffer":true,`, body: `{"status":200,"data":{"type":"Buffer","data":[0,159,255,10]}}`},
		{name: "parsed list", tools: only(single, proxy), more: `"tryJsonData":true,`, body: `{"status":200,"data":[1,"two",null]}`},
		{name: "parsed null", tools: only(single, proxy), more: `"tryJsonData":true,`, body: `{"status":200,"data":null}`},
		{name: "empty error", tools: fetchers, body: `{"status":200,"data":"ok","error":""}`},
		{name: "unknown field", body: `{"status":200,"novel":{"a":[1]}}`},
		{name: "accepted 404", tools: fetchers, more: `"validate":{"status":{"accept":[404]}},`, body: `{"status":404,"data":"Gone"}`},
		{name: "expected 404", tools: only(browser), more: `"checkStatus":404,`, body: `{"status":404,"body":"Gone"}`},
		{name: "large integer", tools: only(single), body: `{"status":200,"data":{"id":9007199254740993}}`,
			intended: []difference{{largeInteger, "data.id", "9007199254740992", "9007199254740993"}}},
		{name: "target's 403", tools: fetchers, body: `{"status":403,"headers":` + hops + `,"data":"Denied"}`,
			intended: []difference{nowFails(targetRefusal), code(targetRefusal, absent, "forbidden")}},
		{name: "target's 500", tools: only(browser), body: `{"status":500,"body":"Oops"}`,
			intended: []difference{nowFails(targetRefusal), code(targetRefusal, absent, "upstream_error")}},
		{name: "empty object", body: `{}`, intended: []difference{nowFails(notAReply), code(notAReply, absent, "output_validation_failed")}},
	}
	for tool, body := range fullReplies(text) {
		scenarios = append(scenarios, scenario{name: "every field", tools: only(tool), body: body, headers: []string{"X-FourA-Exit-Class", "premium"}})
	}
	for tool, body := range fullReplies(`{"items":[{"n":1.5}],"next":null}`) {
		scenarios = append(scenarios, scenario{name: "parsed JSON", tools: only(tool), body: body})
	}
	p.run(t, false, scenarios)
}

func checkOffloading(t *testing.T, p *pair) {
	offload := func(t *testing.T, tool, reply string, wantStored bool, intended ...difference) {
		withOption := `{"offload_large":true,` + arguments(tool, "")[1:]
		theirs := p.compare(t, tool, withOption, mockapi.Reply(200, reply), intended...)
		if isStored := theirs["stored.text"] != absent; isStored != wantStored {
			t.Errorf("the original gave %.500v", theirs)
		}
	}
	// The threshold is 50,000 bytes, not characters.
	atThreshold := strings.Repeat("é", 25_000)
	for name, c := range map[string]struct {
		body   string
		stored bool
	}{
		"just under": {quoted(atThreshold[2:] + "e"), false},
		"at":         {quoted(atThreshold), true},
		"escapes":    {quoted(strings.Repeat(strings.Trim(text, `"`), 2000)), true},
	} {
		for tool, reply := range fullReplies(c.body) {
			t.Run(name+"/"+tool, func(t *testing.T) { offload(t, tool, reply, c.stored) })
		}
	}
	retyped := func(theirs, ours string) []difference {
		return []difference{{storedType, "link.mimeType", quoted(theirs), quoted(ours)}, {storedType, "stored.mimeType", quoted(theirs), quoted(ours)}}
	}
	t.Run("no media type", func(t *testing.T) {
		offload(t, single, `{"status":200,"data":`+quoted(atThreshold)+`}`, true)
		offload(t, browser, `{"status":200,"body":`+quoted("<!doctype html><p>"+atThreshold)+`}`, true)
	})
	parsed := `{"text":` + quoted(atThreshold) + `}`
	t.Run("parsed JSON", func(t *testing.T) {
		offload(t, single, `{"status":200,"headers":[{"content-type":"application/json"}],"data":`+parsed+`}`, true)
		offload(t, single, `{"status":200,"data":`+parsed+`}`, true, retyped("text/plain", "application/json")...)
	})
	t.Run("rendered but not HTML", func(t *testing.T) {
		renamed := difference{storedType, "link.name", `"rendered-page.html"`, `"response-body"`}
		offload(t, browser, `{"status":200,"body":`+parsed+`}`, true, append(retyped("text/html", "application/json"), renamed)...)
	})
	t.Run("redirected", func(t *testing.T) {
		offload(t, single, `{"status":200,"headers":`+redirected+`,"data":`+quoted(atThreshold)+`}`, true, retyped("text/plain", "text/html")...)
	})
	t.Run("bytes", func(t *testing.T) {
		reply := `{"status":200,"headers":[{"content-type":"application/zip"}],"data":{"type":"Buffer","data":[` + strings.Repeat("255,", 59_999) + `0]}}`
		p.compare(t, single, arguments(single, `"offload_large":true,"returnBuffer":true,`), mockapi.Reply(200, reply),
			difference{storedBytes, "size_bytes", prose, "60000"}, difference{storedBytes, "stored.text", prose, absent},
			difference{storedBytes, "stored.blob", absent, prose})
	})
	t.Run("error", func(t *testing.T) {
		offload(t, single, `{"status":403,"error":"Rejected","data":`+quoted(atThreshold)+`}`, false)
	})
}
