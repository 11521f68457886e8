package direct_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/test/fake/proxies"
	"foura-mcp/test/harness"
)

// deadProxy refuses every connection.
const deadProxy = "http://user:" + proxies.Password + "@127.0.0.1:1"

func withProxies(t *testing.T, roots *x509.CertPool, list ...string) *harness.Server {
	return start(t, harness.Options{Roots: roots, Env: env{"FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.1", "FOURA_MCP_PROXIES": strings.Join(list, ",")}})
}

func sourceOf(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

var whoAsks = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, sourceOf(r), r.Header.Get("Proxy-Authorization"))
})

// behindTLS turns an HTTP proxy into an HTTPS one.
func behindTLS(t *testing.T, proxy string, config *tls.Config) string {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	address, _ := url.Parse(proxy)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if upstream, err := net.Dial("tcp", address.Host); err == nil {
				go func() { _, _ = io.Copy(upstream, client); upstream.Close() }()
				go func() { _, _ = io.Copy(client, upstream); client.Close() }()
			}
		}
	}()
	return "https://" + address.User.String() + "@" + listener.Addr().String()
}

func TestEachKindOfProxyCarriesHTTPAndHTTPS(t *testing.T) {
	secure := httptest.NewTLSServer(whoAsks)
	defer secure.Close()
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	plain, from := harness.Serve(t, whoAsks), proxies.Options{From: "127.0.0.2"}
	tiny := proxies.HTTP(t, from)
	for _, proxy := range []string{tiny, behindTLS(t, tiny, secure.TLS), proxies.SOCKS(t, from)} {
		s := withProxies(t, roots, proxy)
		for _, site := range []string{plain, secure.URL} {
			exit := s.Call("foura_proxy", `{"request":{"url":%q}}`, site).OK("data", from.From).Lacks(proxies.Password).Get("proxy")
			for _, name := range []string{exit, strings.ToLower(exit), proxy} {
				withProxies(t, roots, deadProxy, proxy).Call("foura_single", `{"url":%q,"proxy":%q}`, site, name).OK("data", from.From)
			}
			s.Call("foura_single", `{"url":%q,"proxy":%q}`, site, strings.Replace(proxy, proxies.Password, "wrong-s3cret", 1)).
				Fails("upstream_error").Says("the proxy failed").Lacks("s3cret")
		}
		s.Call("foura_proxy", `{"request":{"url":"http://127.0.0.3/"}}`).Fails("ssrf_blocked")
		redirects := harness.Serve(t, http.RedirectHandler("http://127.0.0.3/", http.StatusFound))
		s.Call("foura_proxy", `{"request":{"url":%q,"followRedirects":1}}`, redirects).Fails("ssrf_blocked", "source", "target")
	}
	withProxies(t, nil).Call("foura_single", `{"url":%q}`, secure.URL).Fails("upstream_error").Says("certificate")
}

func TestAHostHeaderCannotSendAProxyElsewhere(t *testing.T) {
	site := harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "asked for ", r.Host) }))
	elsewhere := strings.TrimPrefix(harness.Serve(t, harness.Page(200, "text/plain", "elsewhere")), "http://")
	withProxies(t, nil, proxies.HTTP(t, proxies.Options{})).
		Call("foura_proxy", `{"request":{"url":%q,"headers":{"Host":%q}}}`, site, elsewhere).OK("data", "asked for "+elsewhere)
}

func TestTheOperatorsProxyIsTrustedButACallersIsNot(t *testing.T) {
	proxy := harness.Serve(t, harness.Page(200, "text/plain", "from the proxy"))
	s := start(t, harness.Options{Env: env{"FOURA_MCP_PROXIES": proxy}})
	s.Call("foura_proxy", `{"request":{"url":%q}}`, harness.Site).OK("data", "from the proxy")
	s.Call("foura_single", `{"url":%q,"proxy":%q}`, harness.Site, proxy).Fails("ssrf_blocked")
}

func TestExitsThatJustFailedGoLast(t *testing.T) {
	site := harness.Serve(t, whoAsks)
	s := withProxies(t, nil, deadProxy, proxies.SOCKS(t, proxies.Options{}))
	s.Call("foura_proxy", `{"request":{"url":%q},"maxTries":1}`, site).Fails("upstream_error", "attemptReport.noResponse", "1").Lacks(proxies.Password, "127.0.0.1:1")
	for range 4 {
		s.Call("foura_proxy", `{"request":{"url":%q},"maxTries":1}`, site).OK()
	}
}

func TestIgnoreProxiesTakesURLsAndCountriesAreStrict(t *testing.T) {
	s := withProxies(t, nil, deadProxy)
	for _, options := range []string{`"ignoreProxies":["` + deadProxy + `"]`, `"ignoreProxies":["http://127.0.0.1:1/"]`, `"exitCountries":["DE"]`} {
		s.Call("foura_proxy", `{"request":{"url":%q},%s}`, harness.Site, options).Fails("no_eligible_proxy")
	}
}

func TestTheWholeRotationHasATimeout(t *testing.T) {
	silentProxy := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	three := env{"FOURA_MCP_PROXIES": "http://a.test:3128,http://b.test:3128,http://c.test:3128"}
	onFakeClock(t, silentProxy, three, func(s *harness.Server) {
		s.Call("foura_proxy", `{"request":{"url":%q},"timeout_ms":200}`, harness.Site).
			Fails("upstream_error", "reason", "timeout", "attemptReport.total", "1")
	})
}

func TestAPostThatMayHaveArrivedIsNeverSentAgain(t *testing.T) {
	var arrivals atomic.Int64
	site := harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if arrivals.Add(1); r.URL.Path == "/reset" {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	proxy := proxies.SOCKS(t, proxies.Options{})
	for _, tool := range []string{"foura_single", "foura_proxy", "foura_auto"} {
		for path, code := range map[string]string{"/reset": "upstream_error", "/busy": "service_unavailable"} {
			// The dead exit comes first, and is passed over because nothing was sent.
			withProxies(t, nil, deadProxy, proxy, proxy).Call(tool, harness.Target(tool, site+path, `"method":"POST",`)).Fails(code, "retryable", "false")
			if n := arrivals.Swap(0); n != 1 {
				t.Errorf("%s %s: the target saw %d requests", tool, path, n)
			}
		}
	}
}

func TestWithNoProxiesNothingGoesOutInTheirPlace(t *testing.T) {
	var arrivals atomic.Int64
	s := withSite(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { arrivals.Add(1) }))
	s.Call("foura_proxy", `{"request":{"url":%q}}`, harness.Site).Fails("service_disabled").Says("FOURA_MCP_PROXIES")
	s.Call("foura_auto", `{"url":%q,"forceProxy":true}`, harness.Site).Fails("service_disabled").Says("FOURA_MCP_PROXIES")
	if s.Call("foura_auto", `{"url":%q}`, harness.Site).OK("meta.rung", "probe", "session.proxy", ""); arrivals.Load() != 1 {
		t.Errorf("the target saw %d requests", arrivals.Load())
	}
}
