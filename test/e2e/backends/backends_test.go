// Package backends_test shows that a client cannot tell the built-in engine from (a mock of) FourA.
package backends_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mccutchen/go-httpbin/v2/httpbin"

	"foura-mcp/test/fake/proxies"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// A fixture is a server on one backend, and the address of go-httpbin behind it.
type fixture struct {
	*harness.Client
	site string
}

func onBoth(t *testing.T, needsProxies bool, test func(t *testing.T, f fixture)) {
	site := httpbin.New().Handler()
	t.Run("foura", func(t *testing.T) {
		test(t, fixture{harness.Start(t, harness.Options{Site: site}).Client, harness.Site})
	})
	t.Run("direct", func(t *testing.T) {
		env := map[string]string{"FOURA_MCP_BACKEND": "direct", "FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.1"}
		if needsProxies {
			env["FOURA_MCP_PROXIES"] = proxies.HTTP(t, proxies.Options{}) + "#DE," + proxies.SOCKS(t, proxies.Options{}) + "#US"
		}
		test(t, fixture{harness.Start(t, harness.Options{Env: env}).Client, harness.Serve(t, site)})
	})
}

func (f fixture) fetch(tool, path string, more ...string) *harness.Result {
	return f.Call(tool, harness.Target(tool, f.site+path, more...))
}

func (f fixture) single(path string, more ...string) *harness.Result {
	return f.fetch("foura_single", path, more...)
}

const parsed = `"tryJsonData":true,`

func TestRequests(t *testing.T) {
	onBoth(t, false, func(t *testing.T, f fixture) {
		f.single("/anything?a=1", parsed, `"method":"PATCH","headers":{"X-One":"1"},"data":{"n":[7]},`).
			OK("status", "200", "data.method", "PATCH", "data.headers.X-One.0", "1", "data.json.n.0", "7", "data.args.a.0", "1", "headers.0.result.code", "200")
		f.single("/anything", parsed, `"method":"PROPFIND","headers":[["Content-Type","text/plain"]],"data":"é\n",`).OK("data.method", "PROPFIND", "data.data", "é\n")
		stamp, _ := strconv.ParseInt(f.single("/get?t={ts}", parsed).OK().Get("data.args.t.0"), 10, 64)
		if time.Since(time.Unix(stamp, 0)).Abs() > time.Minute {
			t.Errorf("{ts} became %d", stamp)
		}
	})
}

func TestBodies(t *testing.T) {
	onBoth(t, false, func(_ *testing.T, f fixture) {
		f.single("/base64/eyJhIjoxfQ==").OK("data", `{"a":1}`, "data.a", "")
		f.single("/base64/eyJhIjoxfQ==", parsed).OK("data.a", "1")
		f.single("/base64/bm90Cmpzb24=", parsed).OK("data", "not\njson")
		f.single("/base64/aGk=", `"returnBuffer":true,`).OK("data", `{"type":"Buffer","data":[104,105]}`)
		f.single("/response-headers?X-Twice=1&X-Twice=2").OK("headers.0.x-twice", `["1","2"]`)
	})
}

func TestRedirects(t *testing.T) {
	onBoth(t, false, func(_ *testing.T, f fixture) {
		f.single("/redirect/2").OK("status", "302", "headers.1", "").Says("redirects to /relative-redirect/1")
		f.single("/redirect/2", `"followRedirects":2,`).OK("status", "200", "headers.0.result.code", "302", "headers.2.result.code", "200")
		f.single("/cookies/set?jar=full", parsed, `"followRedirects":1,`).OK().Says(`"jar"`, `"full"`)
		f.single("/cookies").OK().Lacks("full")
		f.fetch("foura_read", "/redirect/3").OK("url", f.site+"/get")
		f.fetch("foura_read", "/redirect/30").Fails("upstream_client_error", "reason", "too_many_redirects")
	})
}

func TestFailures(t *testing.T) {
	onBoth(t, false, func(_ *testing.T, f fixture) {
		for status, code := range map[int]string{400: "upstream_client_error", 401: "upstream_client_error", 403: "forbidden", 404: "not_found",
			410: "not_found", 429: "rate_limited", 500: "upstream_error", 503: "service_unavailable"} {
			f.single(fmt.Sprint("/status/", status)).Fails(code, "status", strconv.Itoa(status), "source", "target")
		}
		f.single("/delay/5", `"timeout_ms":100,`).Fails("upstream_error", "reason", "timeout", "status", "0", "retryable", "true")
		f.Call("foura_single", `{"url":"http://missing.test/"}`).Fails("not_found")
		f.Call("foura_single", `{"url":"http://private.test/"}`).Fails("ssrf_blocked")
		f.single("/get", `"profile":"netscape",`).Fails("bad_request")
	})
}

func TestValidate(t *testing.T) {
	onBoth(t, false, func(_ *testing.T, f fixture) {
		for rules, passes := range map[string]bool{
			`{"status":{"accept":[200,404],"fail":[500]}}`: true, `{"status":{"accept":[201]}}`: false, `{"status":{"fail":[200]}}`: false,
			`{"headers":{"accept":{"nothing":"","CONTENT-":"HTML"}}}`: true, `{"headers":{"accept":{"content-type":"json"}}}`: false, `{"headers":{"fail":{"type":""}}}`: false,
			`{"data":{"accept":["nothing","Moby"]}}`: true, `{"data":{"accept":["MOBY"]}}`: false, `{"status":{"accept":[200]},"data":{"fail":["Moby"]}}`: false,
		} {
			if result := f.single("/html", `"validate":`+rules+","); passes {
				result.OK()
			} else {
				result.Fails("forbidden", "reason", "check_failed").Says("Moby")
			}
		}
		f.single("/status/404", `"validate":{"status":{"accept":[404]}},`).OK("status", "404")
	})
}

func TestProxy(t *testing.T) {
	onBoth(t, true, func(t *testing.T, f fixture) {
		rotate := func(path, options string, more ...string) *harness.Result {
			return f.Call("foura_proxy", "{"+options+harness.Target("foura_proxy", f.site+path, more...)[1:])
		}
		german := rotate("/html", `"exitCountries":["de"],`).OK("exitCountry", "DE").Says("Moby").Get("proxy")
		if other := rotate("/html", `"ignoreProxies":["`+german+`"],`).OK("exitCountry", ""); other.Get("proxy") == german || !other.Has("total") {
			t.Errorf("got %s", other.StructuredContent)
		}
		f.single("/html", `"proxy":"`+german+`",`).OK().Says("Moby")
		rotate("/html", `"exitCountries":["FR"],`).Fails("no_eligible_proxy")
		rotate("/status/404", "").Fails("not_found", "status", "404")
		rotate("/status/403", "").Fails("upstream_error", "attemptReport.total", "2", "attemptReport.statusRejected", "2", "reason", "exits_rejected", "status", "")
		rotate("/html", `"maxTries":1,`, `"validate":{"data":{"accept":["nothing"]}},`).Fails("upstream_error", "attemptReport.total", "1", "attemptReport.contentRejected", "1")
		rotate("/delay/5", "", `"timeout_ms":100,`).Fails("upstream_error", "attemptReport.noResponse", "2")
	})
}

func TestBrowser(t *testing.T) {
	onBoth(t, true, func(t *testing.T, f fixture) {
		if strings.HasSuffix(t.Name(), "direct") {
			testenv.Program(t, "chromium")
		}
		browse := func(path string, more ...string) *harness.Result { return f.fetch("foura_browser", path, more...) }
		browse("/html", `"checkText":"Moby","checkStatus":200,`).OK("headers.content-type", "text/html; charset=utf-8", "data", "").Says("Moby")
		browse("/html", `"checkText":"nothing",`).Fails("forbidden", "reason", "check_failed").Says("Moby")
		browse("/status/404").Fails("not_found")
		browse("/status/404", `"checkStatus":404,`).OK()
		browse("/headers", `"userAgent":"Tester/1","headers":{"X-One":"first"},"cookies":[{"name":"in","value":"given"}],`).
			OK("userAgent", "Tester/1").Says("Tester/1", "first", "in=given")
		browse("/cookies/set?out=set").OK("cookies.0.name", "out", "cookies.0.value", "set")
		browse("/delay/9", `"timeout_ms":1500,`).Fails("upstream_error", "reason", "timeout")
	})
}

func TestAuto(t *testing.T) {
	onBoth(t, true, func(t *testing.T, f fixture) {
		got := f.fetch("foura_auto", "/cookies/set?visit=1").OK("meta.rung", "proxy", "meta.attempts", "1", "session.cookies.0.name", "visit", "total_time", "")
		if !got.Has("headers") || got.Get("session.userAgent") == "" {
			t.Errorf("got %s", got.StructuredContent)
		}
		f.single("/html", `"proxy":"`+got.Get("session.proxy")+`",`).OK()
		f.fetch("foura_auto", "/html", `"forceProxy":false,"returnSession":false,`).OK("meta.rung", "probe", "session", "")
		f.fetch("foura_auto", "/redirect/1", `"followRedirects":0,`).OK("status", strconv.Itoa(http.StatusFound))
		f.fetch("foura_auto", "/status/403", `"method":"POST",`).Fails("forbidden", "meta.rung", "fail")
	})
}
