package chromium

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"foura-mcp/shared/fetch"
)

// witness is a set of listeners that note whatever reaches them.
type witness struct {
	web, secure *httptest.Server
	udp         net.PacketConn

	mu   sync.Mutex
	seen map[string]bool
}

func newWitness(t *testing.T) *witness {
	w := &witness{seen: map[string]bool{}}
	start := func(how func(*httptest.Server)) *httptest.Server {
		server := newServer(t, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if w.note(r.URL.Path[1:]); r.URL.Path == "/popup" {
				html(`<script>close()</script>`)(out, r) // The visit would stay with it otherwise.
			}
		}))
		server.Config.ConnState = func(net.Conn, http.ConnState) { w.note("tcp") }
		how(server)
		return server
	}
	w.web, w.secure = start(overHTTP), start(overHTTPS)

	var err error
	if w.udp, err = net.ListenPacket("udp", "127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.udp.Close() })
	go func() {
		for packet := make([]byte, 2048); ; {
			if _, _, err := w.udp.ReadFrom(packet); err != nil {
				return
			}
			// The first bit is set in QUIC's opening packets and never in STUN's.
			w.note([]string{"stun", "quic"}[packet[0]>>7])
		}
	}()
	return w
}

func (w *witness) note(what string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen[what] = true
}

func (w *witness) saw() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.seen))
}

// reachOut renders testdata/escape.html, which tries every way to the witness. The page is
// kept open until done says so.
func reachOut(t *testing.T, b *Browser, route *testRoute, w *witness, done func() bool) *Page {
	source, err := os.ReadFile("testdata/escape.html")
	if err != nil {
		t.Fatal(err)
	}
	addresses := strings.NewReplacer(
		"WEB", w.web.Listener.Addr().String(), "SECURE", w.secure.Listener.Addr().String(), "DATAGRAM", w.udp.LocalAddr().String())
	server := route.serve(t, overHTTP, site{
		"/":         html(addresses.Replace(string(source))),
		"/redirect": redirect(w.web.URL + "/redirect"),
		"/worker.js": reply(200, addresses.Replace(`fetch("http://WEB/" + location.search.slice(1), {mode: "no-cors"})`),
			"Content-Type", "text/javascript"),
		"/done": func(_ http.ResponseWriter, r *http.Request) {
			for !done() && r.Context().Err() == nil {
				pause()
			}
		},
	})
	page, err := hasty.render(t, b, Request{Route: route, Order: Order{URL: server.URL, Browse: fetch.Browse{WaitFor: "finished"}}})
	if err != nil {
		t.Fatalf("%v; the page got through by %v, and was refused %v", err, w.saw(), route.refusals())
	}
	return page
}

func TestAllTrafficGoesThroughTheRoute(t *testing.T) {
	t.Parallel()
	ways := []string{
		"beacon", "css", "dedicated", "events", "fetch", "form", "frame", "https", "image", "localhost", "media", "object", "prefetch",
		"preload", "redirect", "script", "service", "shared", "speculation", "style", "tcp", "ws", "wss", "xhr",
	}
	localhost := func(w *witness) string {
		return strings.Replace(w.web.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	}

	t.Run("a route that allows", func(t *testing.T) {
		t.Parallel()
		w, route := newWitness(t), newRoute(t)
		route.allow(w.web.Listener.Addr().String(), w.web)
		route.allow(localhost(w), w.web)
		route.allow(w.secure.Listener.Addr().String(), w.secure)
		reachOut(t, sharedBrowser(t), route, w, func() bool { return len(w.saw()) >= len(ways) })
		if !slices.Equal(w.saw(), ways) {
			t.Errorf("the page got through by\n%v, want\n%v", w.saw(), ways)
		}
	})

	t.Run("a route that refuses", func(t *testing.T) {
		t.Parallel()
		w, route := newWitness(t), newRoute(t)
		// What passes the route by gets two more seconds to arrive.
		asked := sync.OnceValue(time.Now)
		page := reachOut(t, sharedBrowser(t), route, w, func() bool { return len(route.refusals()) >= len(ways)-1 && time.Since(asked()) > 2*time.Second })
		wantText(t, page, "<p>tried</p>")
		if len(w.saw()) > 0 {
			t.Errorf("the page got through by %v", w.saw())
		}
	})

	// No Route carries UDP, so its control is a Chromium without that guard.
	t.Run("an unguarded browser", func(t *testing.T) {
		t.Parallel()
		w, route := newWitness(t), newRoute(t)
		route.allow(w.web.Listener.Addr().String(), w.web)
		b := ownBrowser(t, Config{},
			chromedp.Flag("webrtc-ip-handling-policy", "default"),
			chromedp.Flag("force-webrtc-ip-handling-policy", "default"), chromedp.Flag("allow-loopback-in-peer-connection", true),
		)
		reachOut(t, b, route, w, func() bool { return slices.Contains(w.saw(), "stun") })
	})
}

// navigateInDefaultContext loads a URL where Chromium's own services run, and returns the network error.
func navigateInDefaultContext(t *testing.T, b *Browser, url string) string {
	p, err := b.runningProcess()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := chromedp.NewContext(p.Context)
	t.Cleanup(cancel)
	result, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	return result.ErrorText
}

func TestTheDefaultContextHasNoNetwork(t *testing.T) {
	t.Parallel()
	w := newWitness(t)
	if failure := navigateInDefaultContext(t, sharedBrowser(t), w.web.URL); failure == "" || len(w.saw()) > 0 {
		t.Errorf("error %q, the listener saw %v", failure, w.saw())
	}
}

func TestWithoutItsProxyChromiumStillResolvesNoName(t *testing.T) {
	t.Parallel()
	w, b := newWitness(t), ownBrowser(t, Config{}, chromedp.Flag("proxy-server", "direct://"))
	byName := strings.Replace(w.web.URL, "127.0.0.1", "localhost", 1)
	if failure := navigateInDefaultContext(t, b, byName); failure != "net::ERR_NAME_NOT_RESOLVED" || len(w.saw()) > 0 {
		t.Errorf("error %q, the listener saw %v", failure, w.saw())
	}

	// The controls: an address gets through, and so does the QUIC that a relay stops.
	quic := request(t, html(fmt.Sprintf(`<script>new WebTransport("https://%s/")</script>`, w.udp.LocalAddr())))
	if failure := navigateInDefaultContext(t, b, quic.URL); failure != "" {
		t.Fatal(failure)
	}
	eventually(t, "QUIC arrives", func() bool { return slices.Contains(w.saw(), "quic") })
}

func TestChromiumAsksTheRouteForNothingOfItsOwn(t *testing.T) {
	t.Parallel()
	route := newRoute(t)
	form := html(`<html lang=de><form method=post><input name=email autocomplete=email><input name=name><input name=address>
		<input type=password name=password><button>Anmelden</button></form><script>setInterval(() => {}, 100)</script>`)
	route.allow("shop.example.com:80", route.serve(t, overHTTP, form))
	// The interval keeps the page open for as long as a restless one.
	page := defaultLimits.mustRender(t, sharedBrowser(t), Request{Route: route, Order: Order{URL: "http://shop.example.com/"}})
	if page.URL != "http://shop.example.com/" || len(route.refusals()) > 0 {
		t.Errorf("URL %s; also asked for %v", page.URL, route.refusals())
	}
}

func TestTheRoutesErrorFailsTheDocument(t *testing.T) {
	t.Parallel()
	w := newWitness(t)
	for scheme, refused := range map[string]string{"http": w.web.URL + "/a|b?c=d e#f", "https": w.secure.URL} {
		for name, handler := range map[string]http.HandlerFunc{
			"first request": nil,
			"redirect":      redirect(refused),
			"script":        html(fmt.Sprintf(`<script>onload = () => { location = %q }</script>`, refused)),
			"meta":          html(fmt.Sprintf(`<meta http-equiv=refresh content="0; url=%s">`, refused)),
		} {
			t.Run(scheme+" "+name, func(t *testing.T) {
				t.Parallel()
				req := request(t, handler)
				if handler == nil {
					req.URL = refused
				}
				page, err := render(t, sharedBrowser(t), req)
				if _, ok := errors.AsType[*refusedError](err); !ok || page != nil {
					t.Errorf("got %v, %v", page, err)
				}
			})
		}
	}
}

func TestCertificateErrorsStayErrors(t *testing.T) {
	t.Parallel()
	route := newRoute(t)
	_, err := render(t, ownBrowser(t, Config{}), Request{Route: route, Order: Order{URL: route.serve(t, overHTTPS, html("secret")).URL}})
	if err == nil || !strings.Contains(err.Error(), "ERR_CERT_AUTHORITY_INVALID") {
		t.Errorf("got %v", err)
	}
}

func TestLocalFilesAreOutOfReach(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "local.js")
	if err := os.WriteFile(path, []byte(`document.write("leak" + "ed")`), 0o600); err != nil {
		t.Fatal(err)
	}
	b, file := sharedBrowser(t), "file://"+filepath.ToSlash(path)
	for _, req := range []Request{
		{Order: Order{URL: file}, Route: newRoute(t)},
		{Order: Order{URL: "chrome://version"}, Route: newRoute(t)},
		request(t, redirect(file)),
		request(t, redirect("chrome://version")),
	} {
		if page, err := render(t, b, req); err == nil || errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s gave %v, %v", req.URL, page, err)
		}
	}
	req := request(t, html(fmt.Sprintf(`<script src=%q></script><script>onload = () => { location = %[1]q }</script>`, file)))
	if page := mustRender(t, b, req); page.URL != req.URL || strings.Contains(string(page.Body), "leaked") {
		t.Errorf("%s: %s", page.URL, page.Body)
	}
}
