// Package harness starts the real server on loopback, on a pretend internet.
package harness

import (
	"bytes"
	"context"
	"crypto/x509"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"foura-mcp/shared/app"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/test/fake/mockapi"
)

const (
	// Token and OtherToken are client tokens, named "tester" and "other".
	Token      = "test-token-0123456789"
	OtherToken = "other-token-0123456789"
	// Site is an address that reaches Options.Site, on either backend.
	Site = "http://site.test"
	// PublicIP passes the address guard. Nothing is ever sent to it.
	PublicIP = "93.184.215.14"
)

// Options set up a Server.
type Options struct {
	// Env adds to, and overrides, variables that point the server at a mock FourA API.
	Env map[string]string
	// Site plays every public host.
	Site http.Handler
	// Limit is the largest reply. Zero means the default.
	Limit present.Limit
	// AWS is needed only if Env names an SSM prefix or a bucket.
	AWS *awsclient.Clients
	// Freezes makes the server keep nothing for later, as on Lambda.
	Freezes bool
	// Roots are the certificate authorities that the built-in engine trusts.
	Roots *x509.CertPool
}

// A Server is a running server and the things around it.
type Server struct {
	*Client
	App *app.App
	API *mockapi.API
	Log *Buffer
}

// Start runs a server until the test ends.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s := newServer(t, options, mockapi.Start(t, options.Site), Network(t, options.Site))
	server := httptest.NewServer(s.App)
	t.Cleanup(server.Close)
	s.Client = NewClient(t, server.URL+"/mcp")
	return s
}

// OnFakeClock runs a test in a bubble of testing/synctest, with the server, the API and the site all in memory.
// A timeout then runs out at once, and only when nothing else is left to do, however slow the machine is.
func OnFakeClock(t *testing.T, options Options, test func(t *testing.T, s *Server)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		const apiAddress = "127.0.0.1:2"
		api := mockapi.New("http://"+apiAddress, options.Site)
		toAPI, toSite := ServePipes(t, api), ServePipes(t, options.Site)
		dial := func(ctx context.Context, network, address string) (net.Conn, error) {
			if address == apiAddress {
				return toAPI.Dial(ctx, network, address)
			}
			return toSite.Dial(ctx, network, address)
		}
		s := newServer(t, options, api, netguard.Config{Resolve: resolve, Dial: dial})
		s.Client = NewClient(t, "http://localhost/mcp")
		s.HTTP = &http.Transport{DialContext: ServePipes(t, s.App).Dial}
		test(t, s)
	})
}

func newServer(t testing.TB, options Options, api *mockapi.API, network netguard.Config) *Server {
	t.Helper()
	s := &Server{API: api, Log: new(Buffer)}
	env := map[string]string{"FOURA_API_BASE": api.Base, "FOURA_API_KEY": mockapi.Key,
		"FOURA_MCP_TOKENS": "tester:" + Token + ",other:" + OtherToken, "FOURA_MCP_PAYLOADS_DIR": t.TempDir()}
	maps.Copy(env, options.Env)
	var err error
	s.App, err = app.New(app.Config{Getenv: func(name string) string { return env[name] }, Log: calllog.NewText(s.Log),
		Freezes: options.Freezes, Limit: options.Limit, AWS: options.AWS, Roots: options.Roots, Network: network})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.App.Close)
	return s
}

// Serve runs a site on loopback until the test ends, and returns its URL.
func Serve(t testing.TB, site http.Handler) string {
	server := httptest.NewServer(site)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// Network resolves names without DNS, and dials nothing but loopback.
// Names under .test are public and lead to site, but for private.test, mixed.test, flaky.test and missing.test.
func Network(t testing.TB, site http.Handler) netguard.Config {
	return NetworkTo(t, strings.TrimPrefix(Serve(t, site), "http://"))
}

// NetworkTo is Network for a site that is already listening at a loopback address.
func NetworkTo(t testing.TB, target string) netguard.Config {
	return netguard.Config{
		Resolve: resolve,
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			switch to, err := netip.ParseAddrPort(address); {
			case err == nil && to.Addr() == public:
				address = target
			case err != nil || !to.Addr().IsLoopback():
				t.Errorf("the server tried to dial %s", address)
				return nil, fmt.Errorf("%s is outside the test", address)
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
}

var public, private = netip.MustParseAddr(PublicIP), netip.MustParseAddr("10.0.0.7")

func resolve(_ context.Context, host string) ([]netip.Addr, error) {
	switch {
	case host == "private.test":
		return []netip.Addr{private}, nil
	case host == "mixed.test":
		return []netip.Addr{public, private}, nil
	case host == "flaky.test":
		return nil, &net.DNSError{Err: "server misbehaving", IsTemporary: true}
	case host != "missing.test" && (strings.HasSuffix(host, ".test") || host == "example.com"):
		return []netip.Addr{public}, nil
	}
	return nil, &net.DNSError{Err: "no such host", IsNotFound: true}
}

// A Buffer collects output from many goroutines.
type Buffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Page serves one fixed response. Headers alternate names and values.
func Page(status int, contentType, body string, headers ...string) http.HandlerFunc {
	return mockapi.Reply(status, body, append(headers, "Content-Type", contentType)...)
}
