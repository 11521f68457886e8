package direct_test

import (
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/proxies"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// selfSigned makes a certificate for one address.
func selfSigned(t *testing.T, ip string, expires time.Time) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: expires, IPAddresses: []net.IP{net.ParseIP(ip)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

var untrusted = []string{"reason", "untrusted_certificate", "retryable", "false"}

func TestAnUntrustedCertificateIsNotRetried(t *testing.T) {
	testenv.Program(t, "chromium")
	tomorrow, yesterday := time.Now().Add(24*time.Hour), time.Now().Add(-24*time.Hour)
	kinds := map[string]tls.Certificate{
		"unknown authority": selfSigned(t, "127.0.0.1", tomorrow),
		"expired":           selfSigned(t, "127.0.0.1", yesterday),
		"wrong name":        selfSigned(t, "127.0.0.9", tomorrow),
	}
	roots := x509.NewCertPool()
	roots.AddCert(kinds["expired"].Leaf)
	roots.AddCert(kinds["wrong name"].Leaf)
	tunnel := proxies.HTTP(t, proxies.Options{})
	plain, proxied := withProxies(t, roots), withProxies(t, roots, tunnel, proxies.SOCKS(t, proxies.Options{}))

	for kind, certificate := range kinds {
		var handshakes atomic.Int32
		site := httptest.NewUnstartedServer(whoAsks)
		site.Config.ErrorLog = log.New(io.Discard, "", 0)
		site.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			handshakes.Add(1)
			return nil, nil
		}}
		site.StartTLS()
		defer site.Close()

		for server, tools := range map[*harness.Server][]string{plain: {"foura_read", "foura_single", "foura_auto"}, proxied: {"foura_proxy", "foura_auto"}} {
			for _, tool := range tools {
				server.Call(tool, "%s", harness.Target(tool, site.URL)).Fails("upstream_error", untrusted...).Says("certificate")
				if n := handshakes.Swap(0); n != 1 {
					t.Errorf("%s, %s: %d handshakes", kind, tool, n)
				}
			}
		}
		plain.Call("foura_browser", `{"url":%q}`, site.URL).Fails("upstream_error", untrusted...).Says("ERR_CERT_")

		badProxy := behindTLS(t, tunnel, &tls.Config{Certificates: []tls.Certificate{certificate}})
		target := harness.Serve(t, whoAsks)
		plain.Call("foura_single", `{"url":%q,"proxy":%q}`, target, badProxy).Fails("upstream_error", untrusted...).Says("proxy's certificate")
		withProxies(t, roots, badProxy).Call("foura_proxy", `{"request":{"url":%q}}`, target).Fails("upstream_error", untrusted...)
		withProxies(t, roots, badProxy, tunnel).Call("foura_proxy", `{"request":{"url":%q}}`, target).OK()
	}
}

func TestFourAsWordsForAnUntrustedCertificate(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	answer := func(text string) { s.API.Script(mockapi.Reply(200, `{"status":0,"error":`+harness.Quote(text)+`}`)) }
	texts := []string{
		"SSL certificate problem: unable to get local issuer certificate",
		"curl: (60) SSL certificate problem: certificate has expired",
		"SSL: no alternative certificate subject name matches target host name 'challenge.test'",
		"SSL peer certificate or SSH remote key was not OK",
		"net::ERR_CERT_COMMON_NAME_INVALID at https://site.test/",
	}
	for _, text := range texts {
		answer(text)
		s.Call("foura_read", `{"url":%q}`, harness.Site).Fails("upstream_error", untrusted...)
	}
	if n := len(s.API.Requests()); n != len(texts) {
		t.Errorf("%d reads made %d requests", len(texts), n)
	}
	answer("Failed to connect to certificate.test port 443")
	s.Call("foura_single", `{"url":%q}`, harness.Site).Fails("upstream_error", "retryable", "true")
}

func TestHTMLThatNeverEndsGivesWhatHasArrived(t *testing.T) {
	type flusher interface {
		io.Writer
		Flush() error
	}
	site := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		coding := r.FormValue("coding")
		w.Header().Set("Content-Type", r.FormValue("type"))
		w.Header().Set("Content-Encoding", coding)
		// It stops in the middle of a character.
		text := "<title>Mill</title><p>" + strings.Repeat("Mühle ", 100) + "\xc3"
		fast, _ := zstd.NewWriter(w)
		if encoder, ok := map[string]flusher{"gzip": gzip.NewWriter(w), "br": brotli.NewWriter(w), "zstd": fast}[coding]; ok {
			_, _ = io.WriteString(encoder, text)
			_ = encoder.Flush()
		} else {
			_, _ = io.WriteString(w, text)
		}
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	onFakeClock(t, site, nil, func(s *harness.Server) {
		for _, coding := range []string{"identity", "gzip", "br", "zstd"} {
			for _, tool := range []string{"foura_read", "foura_single"} {
				s.Call(tool, `{"url":"%s/?type=text/html&coding=%s","timeout_ms":700}`, harness.Site, coding).
					OK().Says("Mühle Mühle", "never finished arriving")
			}
		}
		s.Call("foura_single", `{"url":"%s/?type=application/json","timeout_ms":300}`, harness.Site).
			Fails("upstream_error", "reason", "timeout")
	})
}
