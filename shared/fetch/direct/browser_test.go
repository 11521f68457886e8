package direct_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/test/fake/proxies"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const shell = `<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script>`

// guarded is a script-rendered page that refuses everyone who does not come from 127.0.0.2.
var guarded = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	switch {
	case sourceOf(r) != "127.0.0.2":
		harness.Page(403, "text/html", "<h1>Denied</h1>")(w, r)
	case r.URL.Path == "/app.js":
		harness.Page(200, "text/javascript", `root.innerHTML = "<h1>Made by " + "a script</h1><p>Cookies: " + document.cookie; document.cookie = "seen=1"`)(w, r)
	default:
		harness.Page(200, "text/html", shell)(w, r)
	}
})

func TestAScriptRenderedPageBehindA403(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "chromium")
	site, from := harness.Serve(t, guarded), proxies.Options{From: "127.0.0.2"}
	for _, proxy := range []string{proxies.HTTP(t, from), proxies.SOCKS(t, from)} {
		s := withProxies(t, nil, proxy)
		s.Call("foura_read", `{"url":%q}`, site).OK("via", `["single","proxy","browser"]`, "title", "App").Says("# Made by a script").Lacks(proxies.Password)

		s.Call("foura_browser", `{"url":%q}`, site).Fails("forbidden").Says("foura_proxy")
		exit := s.Call("foura_proxy", `{"request":{"url":%q}}`, site).OK("data", shell).Get("proxy")
		for _, name := range []string{exit, proxy} {
			s.Call("foura_browser", `{"url":%q,"proxy":%q}`, site, name).OK().Says("Made by a script", "Cookies: <").Lacks(proxies.Password)
		}

		auto := s.Call("foura_auto", `{"url":%q}`, site).OK("meta.rung", "browser", "session.proxy", exit).Says("Made by a script")
		s.Call("foura_browser", `{"url":%q,"proxy":%q,"userAgent":%q,"cookies":%s}`, site, exit, auto.Get("session.userAgent"), auto.Get("session.cookies")).OK().Says("Cookies: seen=1")
		s.App.Close()
	}
}

func TestAPageCannotReachAnAddressOutsideTheAllowedNetworks(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "chromium")
	listener, err := net.Listen("tcp", "127.0.0.3:0")
	if err != nil {
		t.Skipf("this system has no second loopback address: %v", err)
	}
	defer listener.Close()
	var connections atomic.Int64
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			connections.Add(1)
			conn.Close()
		}
	}()
	inside := listener.Addr().String()
	// A short page with a worker or a socket is waited for until it has more text.
	const shortPage = `<p>The rest of the page</p><script>const fill = () => document.body.append("More words. ".repeat(30))</script>`
	ways := map[string]string{
		"frame":     `<iframe src="http://INSIDE/"></iframe>`,
		"script":    `<script src="https://INSIDE/"></script>`,
		"fetch":     `<script>fetch("http://INSIDE/")</script>`,
		"worker":    `<script>new Worker(URL.createObjectURL(new Blob(['fetch("http://INSIDE/").catch(() => postMessage(0))']))).onmessage = fill</script>`,
		"websocket": `<script>new WebSocket("ws://INSIDE/").onclose = fill</script>`,
		"image":     `<img src="/redirect">`,
		// Other failures must not crowd out the refusal.
		"late": `<script>(async () => { for (let i = 0; i < 8; i++) await fetch("http://missing.test/").catch(() => {}); fetch("http://INSIDE/") })()</script>`,
	}
	site := http.NewServeMux()
	site.Handle("/redirect", http.RedirectHandler("http://"+inside, http.StatusFound))
	for name, markup := range ways {
		site.Handle("/"+name, harness.Page(200, "text/html", shortPage+strings.ReplaceAll(markup, "INSIDE", inside)))
	}
	address := harness.Serve(t, site)

	s := withProxies(t, nil)
	s.Call("foura_browser", `{"url":"%s/redirect"}`, address).Fails("ssrf_blocked", "source", "target")
	for name := range ways {
		s.Call("foura_browser", `{"url":"%s/%s"}`, address, name).OK().Says("The rest of the page", "kept from loading something", "127.0.0.3")
	}
	if n := connections.Load(); n != 0 {
		t.Fatalf("the address got %d connections", n)
	}
	open := start(t, harness.Options{Env: env{"FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.0/8"}})
	for name := range ways {
		if open.Call("foura_browser", `{"url":"%s/%s"}`, address, name).OK(); connections.Swap(0) == 0 {
			t.Errorf("the %s does not connect even when allowed, so it proves nothing", name)
		}
	}
}

func TestWithoutChromium(t *testing.T) {
	s := start(t, harness.Options{Site: harness.Page(200, "text/html", shell), Env: env{"FOURA_MCP_CHROMIUM": fmt.Sprint(t.TempDir(), "/absent")}})
	s.Call("foura_browser", `{"url":%q}`, harness.Site).Fails("service_disabled").Says("FOURA_MCP_CHROMIUM")
	s.Call("foura_read", `{"url":%q}`, harness.Site).OK("via", `["single"]`, "title", "App").Says("need JavaScript", "FOURA_MCP_CHROMIUM")
}
