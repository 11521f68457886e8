package direct_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/mccutchen/go-httpbin/v2/httpbin"
	"golang.org/x/net/html/charset"

	"foura-mcp/test/harness"
)

type env = map[string]string

func onEngine(options harness.Options) harness.Options {
	given := options.Env
	options.Env = env{"FOURA_MCP_BACKEND": "direct", "FOURA_API_KEY": ""}
	maps.Copy(options.Env, given)
	return options
}

func start(t *testing.T, options harness.Options) *harness.Server {
	return harness.Start(t, onEngine(options))
}

func onFakeClock(t *testing.T, site http.Handler, variables env, test func(*harness.Server)) {
	options := onEngine(harness.Options{Site: site, Env: variables})
	harness.OnFakeClock(t, options, func(_ *testing.T, s *harness.Server) { test(s) })
}

func withSite(t *testing.T, site http.Handler) *harness.Server {
	return start(t, harness.Options{Site: site})
}

func TestCharsets(t *testing.T) {
	late := strings.Repeat("ascii ", 1000) + "naïve 漢字"
	for _, c := range []struct{ encoding, contentType, text string }{
		{"gbk", "text/html; charset=GBK", "<p>你好，世界</p>"},
		{"gbk", "text/plain; charset=gb2312", "你好，世界"},
		{"shift_jis", "text/html", `<meta charset="Shift_JIS"><p>こんにちは</p>`},
		{"windows-1251", "text/html", `<meta http-equiv="Content-Type" content="text/html; charset=windows-1251"><p>Привет</p>`},
		{"windows-1251", `text/plain; charset="Windows-1251"`, "Привет"},
		{"windows-1252", "text/html", "<p>café €</p>"},
		{"utf-16le", "text/plain; charset=utf-16le", "Привет"},
		{"utf-8", "text/html", "<p>" + late + "</p>"},
		{"utf-8", "text/plain", late},
		{"utf-8", "application/json", `{"a":"` + late + `"}`},
	} {
		encoding, _ := charset.Lookup(c.encoding)
		body, err := encoding.NewEncoder().String(c.text)
		if err != nil {
			t.Fatal(err)
		}
		s := withSite(t, harness.Page(200, c.contentType, body))
		s.Call("foura_single", `{"url":%q}`, harness.Site).OK("data", c.text)
		words := strings.TrimSuffix(c.text, "</p>")
		s.Call("foura_read", `{"url":%q}`, harness.Site).OK().Says(words[strings.LastIndex(words, ">")+1:])
	}
}

func compressed(coding string, text []byte) string {
	var out bytes.Buffer
	zstdWriter, _ := zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	w := map[string]io.WriteCloser{"gzip": gzip.NewWriter(&out), "deflate": zlib.NewWriter(&out), "br": brotli.NewWriterLevel(&out, 1), "zstd": zstdWriter}[coding]
	_, _ = w.Write(text)
	w.Close()
	return out.String()
}

func TestCompressedBodiesAreDecodedAndLimitedOnceDecoded(t *testing.T) {
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		fetch := func(body string) *harness.Result {
			return withSite(t, harness.Page(200, "text/plain", body, "Content-Encoding", strings.ToUpper(coding))).Call("foura_single", `{"url":%q}`, harness.Site)
		}
		text := strings.Repeat("squeezed ", 9000)
		whole := compressed(coding, []byte(text))
		fetch(whole).OK("data", text)
		fetch("").OK("data", "")
		fetch(whole[:len(whole)-6]).Fails("upstream_error").Says("not valid " + coding)
		fetch(compressed(coding, make([]byte, 32<<20+1))).Fails("output_validation_failed", "reason", "too_large").Says("32 MiB")
	}
}

func TestBinaryDataStaysBytes(t *testing.T) {
	withSite(t, harness.Page(200, "application/octet-stream", "\x00\xff")).Call("foura_single", `{"url":%q}`, harness.Site).OK("data", `{"type":"Buffer","data":[0,255]}`)
}

func TestEachTimeoutEndsItsOwnPhase(t *testing.T) {
	site := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stalls" {
			fmt.Fprint(w, "the start")
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
	for arguments, phase := range map[string]string{
		`"url":"http://site.test/stalls","timeout_ms":300,"accept_timeout_ms":9000`: "300 ms in all",
		`"url":"http://site.test/silent","accept_timeout_ms":50`:                    "first byte",
		`"url":"http://site.test/stalls","server_response_timeout_ms":50`:           "whole response",
	} {
		onFakeClock(t, site, nil, func(s *harness.Server) {
			s.Call("foura_single", "{"+arguments+"}").
				Fails("upstream_error", "reason", "timeout", "source", "target").Says(phase)
		})
	}

	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	start(t, harness.Options{Env: env{"FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.1"}}).
		Call("foura_single", `{"url":"https://%s/","method":"POST","connect_timeout_ms":50}`, silent.Addr()).Fails("upstream_error", "retryable", "true").Says("while connecting")
}

func TestEveryHopIsGuarded(t *testing.T) {
	var reached atomic.Int64
	inside := harness.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	s := withSite(t, httpbin.New().Handler())
	for location, code := range map[string]string{
		inside: "ssrf_blocked", strings.Replace(inside, "127.0.0.1", "0x7f.1", 1): "ssrf_blocked", strings.Replace(inside, "127.0.0.1", "localhost", 1): "ssrf_blocked",
		"http://private.test/": "ssrf_blocked", "file:///etc/passwd": "upstream_client_error", "http://missing.test/": "not_found",
	} {
		for _, tool := range []string{"foura_auto", "foura_read"} {
			s.Call(tool, `{"url":"http://site.test/redirect-to?url=%s"}`, location).Fails(code, "source", "target")
		}
	}
	s.Call("foura_single", `{"url":%q,"proxy":%q}`, harness.Site, inside).Fails("ssrf_blocked")
	if reached.Load() != 0 {
		t.Error("the private server was reached")
	}
}

func TestRedirectsKeepCredentialsAtHomeAndChangeMethodAsBrowsersDo(t *testing.T) {
	s := withSite(t, httpbin.New().Handler())
	redirected := func(to string, status int) *harness.Result {
		return s.Call("foura_single", `{"url":"http://user:pass@site.test/redirect-to?url=%s&status_code=%d","followRedirects":1,"tryJsonData":true,`+
			`"method":"POST","data":{"a":1},"headers":{"X-Api-Key":"s3cret","Cookie":"id=s3cret","Accept":"text/x"}}`, to, status).OK("data.headers.Accept.0", "text/x")
	}
	redirected("/anything", 307).Want("data.method", "POST", "data.json.a", "1", "data.headers.X-Api-Key.0", "s3cret", "data.headers.Authorization.0", "Basic dXNlcjpwYXNz")
	redirected("/anything", 302).Want("data.method", "GET", "data.data", "", "data.headers.Cookie.0", "id=s3cret")
	redirected("http://other.test/anything", 308).Want("data.method", "POST", "data.headers.Authorization", "").Lacks("s3cret")
	redirected("http://site.test:81/anything", 303).Want("data.method", "GET").Lacks("s3cret")
}

func TestURLsAreSentAsABrowserWouldSendThem(t *testing.T) {
	s := withSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Host, r.RequestURI, " ", r.UserAgent()[:10])
	}))
	for address, want := range map[string]string{
		"HTTP://SITE.test":                "site.test/",
		"http://site.test/a b/é?q=a b#x":  "site.test/a%20b/%C3%A9?q=a%20b",
		"http://site.test/100%/a%2Fb?x=%": "site.test/100%25/a%2Fb?x=%",
		"http://bücher.test/a/../b":       "xn--bcher-kva.test/b",
	} {
		s.Call("foura_single", harness.Target("", address)).OK("data", want+" foura-mcp/")
	}
}

func TestWhatTheEngineCannotDoIsRefusedByName(t *testing.T) {
	s := withSite(t, nil)
	for _, name := range []string{"profile", "browser", "os", "version"} {
		for _, tool := range []string{"foura_single", "foura_proxy"} {
			s.Call(tool, harness.Target(tool, harness.Site, `"`+name+`":"x",`)).Fails("bad_request").Says(name + " needs FourA")
		}
	}
	s.Call("foura_proxy", `{"request":{"url":%q},"exitClass":"premium"}`, harness.Site).Fails("bad_request").Says("exitClass")
	s.Call("foura_browser", `{"url":%q,"unblocker":true}`, harness.Site).Fails("bad_request").Says("unblocker")
	s.Call("foura_browser", `{"url":%q,"headers":{"host":"other.test"}}`, harness.Site).Fails("bad_request").Says("Host")
	s.Call("foura_read", `{"url":%q}`, harness.Site+"/"+strings.Repeat("%", 200_000)).Fails("bad_request").Says("limit of 16384")
	s.Call("foura_single", `{"url":%q,"proxy":"4DZ3VE"}`, harness.Site).Fails("bad_request").Says("not the id of")
}

func TestOnlyADeclaredChallengeIsABotCheck(t *testing.T) {
	const mentions = `<title>Captcha guide</title><script src="https://challenges.cloudflare.com/turnstile/api.js"></script><p>How Cloudflare's captcha works, in a few words.</p>`
	read := func(page string) *harness.Result {
		return withSite(t, harness.Page(200, "text/html", page, "Server", "cloudflare", "CF-Ray", "1")).Call("foura_read", `{"url":%q}`, harness.Site)
	}
	read(mentions).OK("via", `["single"]`).Says("almost no text").Lacks("bot check")
	read(mentions+"<p>"+strings.Repeat("It asks the visitor to tick a box. ", 10)).OK("via", `["single"]`, "note", "")
	withSite(t, harness.Page(202, "text/html", "wait", "X-Amzn-Waf-Action", "challenge")).Call("foura_single", `{"url":%q}`, harness.Site).
		OK("defense", `{"solved":false,"vendor":"awswaf"}`).Says("unsolved bot check")
}
