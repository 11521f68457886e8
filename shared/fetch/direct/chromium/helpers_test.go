package chromium

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"flag"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"foura-mcp/shared/fetch"
	"foura-mcp/test/testenv"
)

var shared struct {
	sync.Mutex
	browser *Browser
}

// renderVariable holds a URL. It turns this program into one that only renders it, for a test to kill.
const renderVariable = "CHROMIUM_TEST_RENDER"

const testsAtOnce = 5

func TestMain(m *testing.M) {
	if url := os.Getenv(renderVariable); url != "" {
		address := strings.Trim(strings.TrimPrefix(url, "http://"), "/")
		_, err := New(Config{}).Render(context.Background(), Request{Route: routeTo(map[string]string{address: address}), Order: Order{URL: url}})
		log.Fatalf("the call ended: %v", err)
	}
	// Most tests wait on a page for part of their time, so more run at once than there are cores.
	if err := flag.Set("test.parallel", strconv.Itoa(testsAtOnce)); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	if shared.browser != nil {
		shared.browser.Close()
	}
	os.Exit(code)
}

// sharedBrowser saves most tests the start of a Chromium. It trusts httptest's certificate.
func sharedBrowser(t testing.TB) *Browser {
	t.Helper()
	path := testenv.Browser(t)
	shared.Lock()
	defer shared.Unlock()
	if shared.browser == nil {
		server := httptest.NewTLSServer(nil)
		defer server.Close()
		key := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
		shared.browser = New(Config{Path: path, MaxBytes: 4 << 20, MaxPages: 2 * testsAtOnce})
		shared.browser.options = append(shared.browser.options,
			chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:])))
	}
	return shared.browser
}

func ownBrowser(t testing.TB, cfg Config, options ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	cfg.Path = testenv.Browser(t)
	b := New(cfg)
	b.options = append(b.options, options...)
	t.Cleanup(b.Close)
	return b
}

type refusedError struct{ address string }

func (e *refusedError) Error() string { return "refused " + e.address }

// testRoute reaches the listeners that it was told of, and refuses all else.
type testRoute struct {
	transport *http.Transport

	mu      sync.Mutex
	allowed map[string]string // the address asked for, and the listener that it leads to
	refused []string
}

func routeTo(allowed map[string]string) *testRoute {
	r := &testRoute{allowed: allowed}
	r.transport = &http.Transport{DialContext: r.DialContext, DisableCompression: true}
	return r
}

func newRoute(t testing.TB) *testRoute {
	r := routeTo(map[string]string{})
	t.Cleanup(r.transport.CloseIdleConnections)
	return r
}

func (r *testRoute) allow(address string, server *httptest.Server) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allowed[address] = server.Listener.Addr().String()
}

func (r *testRoute) refusals() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.refused)
}

func (r *testRoute) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	listener, ok := r.allowed[address]
	if !ok {
		r.refused = append(r.refused, address)
		return nil, &refusedError{address}
	}
	return new(net.Dialer).DialContext(ctx, network, listener)
}

func (r *testRoute) RoundTrip(req *http.Request) (*http.Response, error) {
	return r.transport.RoundTrip(req)
}

// serve starts a site that the route allows.
func (r *testRoute) serve(t testing.TB, start func(*httptest.Server), handler http.Handler) *httptest.Server {
	server := newServer(t, handler)
	start(server)
	r.allow(server.Listener.Addr().String(), server)
	return server
}

var (
	overHTTP  = (*httptest.Server).Start
	overHTTPS = (*httptest.Server).StartTLS
	schemes   = map[string]func(*httptest.Server){"http": overHTTP, "https": overHTTPS}
)

func newServer(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

// site maps paths to their handlers.
type site map[string]http.HandlerFunc

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler, ok := s[r.URL.Path]; ok {
		handler(w, r)
		return
	}
	http.NotFound(w, r)
}

// reply answers with a status, a body, and headers given as name, value, name, value.
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = nil
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Add(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func html(body string) http.HandlerFunc {
	return reply(http.StatusOK, "<!DOCTYPE html>"+body, "Content-Type", "text/html; charset=utf-8")
}

func redirect(to string) http.HandlerFunc { return reply(http.StatusFound, "", "Location", to) }

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// request starts a site over http and asks for its root.
func request(t testing.TB, handler http.Handler) Request {
	route := newRoute(t)
	return Request{Route: route, Order: Order{URL: route.serve(t, overHTTP, handler).URL + "/"}}
}

const smallPage = `<title>Small</title><p id=out></p><script>out.textContent = "drawn " + 6*7</script>`

const patience = time.Minute

// These limits keep a busy machine from deciding a test. Where a page must be waited for, no limit ends the wait,
// and where it must be given up on, that happens soon.
var (
	patient = limits{neverIdle: patience, unfinished: patience, placeholder: patience, stalled: patience, target: patience, rest: patience, frame: patience}
	hasty   = limits{neverIdle: moment, unfinished: moment, placeholder: moment, stalled: moment, target: moment, rest: patience, frame: moment}
	// pastRestless is for what must be waited for even after the wait for a restless page would have ended.
	pastRestless = limits{neverIdle: moment, unfinished: patience, placeholder: patience, stalled: patience, target: patience, rest: patience, frame: patience}
)

const moment = 200 * time.Millisecond

func (l limits) render(t testing.TB, b *Browser, req Request) (*Page, error) {
	// With no deadline to cut a wait short, only the waiting rule can end it.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	defer time.AfterFunc(patience, cancel).Stop()
	return b.render(ctx, req, l)
}

func (l limits) mustRender(t testing.TB, b *Browser, req Request) *Page {
	t.Helper()
	page, err := l.render(t, b, req)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// usedTabs holds the sessions whose tabs no test is using. One costs a third of what a new tab does.
var usedTabs = make(chan *fetch.Session, testsAtOnce)

// renderInUsedTab is render for a page that needs no tab of its own: it has no headers, cookies or storage.
func (l limits) renderInUsedTab(t testing.TB, req Request) (*Page, error) {
	select {
	case req.Session = <-usedTabs:
	default:
		req.Session = &fetch.Session{ID: rand.Text(), Owner: rand.Text()}
	}
	page, err := l.render(t, sharedBrowser(t), req)
	if page != nil {
		req.Session.Saved.PageID = page.Saved.PageID
		usedTabs <- req.Session
	}
	return page, err
}

func (l limits) mustRenderInUsedTab(t testing.TB, req Request) *Page {
	t.Helper()
	page, err := l.renderInUsedTab(t, req)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

var render, mustRender = patient.render, patient.mustRender

func wantText(t testing.TB, page *Page, text string) {
	t.Helper()
	if !strings.Contains(string(page.Body), text) {
		t.Errorf("the page lacks %q: %.600s", text, page.Body)
	}
}

func wantNote(t testing.TB, page *Page, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(page.Notes, " "), text) {
		t.Errorf("the notes lack %q: %q", text, page.Notes)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); pause() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func receive[T any](t testing.TB, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("gave up waiting until %s", what)
	}
	return value
}

func pause() { time.Sleep(20 * time.Millisecond) }
