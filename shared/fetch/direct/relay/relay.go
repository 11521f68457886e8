// Package relay is the proxy on loopback that hands a browser's traffic to a Route.
package relay

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"sync"
)

const (
	Host = "127.0.0.1" // where every relay listens
	User = "browser"   // the name that goes with a relay's password
	// maxRequestHead has room for Chromium's longest URL, and for its headers.
	maxRequestHead  = 4 << 20
	maxRecentErrors = 1024
	challenge       = "HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"relay\"\r\n" +
		"Connection: close\r\nContent-Length: 0\r\n\r\n"
)

// Route carries one call's traffic. It is used from many goroutines.
type Route interface {
	// DialContext opens the tunnels for https, ws and wss.
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
	// RoundTripper sends plain http requests. It must follow no redirects and decode nothing.
	http.RoundTripper
}

// A Relay is the HTTP proxy of one browser context. It reports a failure by hanging up, and is
// not an http.Server, so that no page or header of its own can pass for the site's.
//
// Every user of the machine can reach its port, so it asks for a password. Chromium learns that
// over its private pipe on the first request, and remembers it for the whole context.
// A Relay is safe for concurrent use.
type Relay struct {
	Password string
	Close    context.CancelFunc

	listener net.Listener

	mu       sync.Mutex
	session  *session
	paused   chan struct{}    // nil unless it is paused; closed when that ends
	failures map[string]error // the Route's, by routeKey
}

type session struct {
	ctx   context.Context
	route Route
}

// Listen starts a relay that refuses everything until Open is called.
func Listen(ctx context.Context) (*Relay, error) {
	listener, err := net.Listen("tcp", Host+":0")
	if err != nil {
		return nil, fmt.Errorf("starting the browser's relay: %w", err)
	}
	r := &Relay{listener: listener, Password: rand.Text()}
	ctx, r.Close = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		defer r.Close()
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(ctx, conn)
		}
	}()
	return r, nil
}

// Address is the host and port to give the browser.
func (r *Relay) Address() string { return r.listener.Addr().String() }

// Open sends traffic to route, with ctx's values, until Pause or Close.
func (r *Relay) Open(ctx context.Context, route Route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session = &session{context.WithoutCancel(ctx), route}
	if r.paused != nil {
		close(r.paused)
		r.paused = nil
	}
}

// Pause holds back all that the browser sends until the next Open. Connections stay open, and answers still come in.
func (r *Relay) Pause() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paused == nil {
		r.paused = make(chan struct{})
	}
}

// await waits out a pause. It returns nil before the first Open, and once ctx has ended.
func (r *Relay) await(ctx context.Context) *session {
	for ctx.Err() == nil {
		r.mu.Lock()
		s, paused := r.session, r.paused
		r.mu.Unlock()
		if paused == nil {
			return s
		}
		select {
		case <-paused:
		case <-ctx.Done():
		}
	}
	return nil
}

// heldReader gives nothing while its relay is paused.
type heldReader struct {
	io.Reader
	await func() *session
}

func (h heldReader) Read(p []byte) (int, error) {
	n, err := h.Reader.Read(p)
	if n > 0 && h.await() == nil {
		return 0, net.ErrClosed
	}
	return n, err
}

// serve handles one request only, because Chromium repeats a request that fails on a reused connection.
func (r *Relay) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	limited := &io.LimitedReader{R: conn, N: maxRequestHead}
	reader := bufio.NewReader(limited)
	req, err := http.ReadRequest(reader)
	if err != nil {
		return
	}
	if !r.isAuthorized(req) {
		_, _ = io.WriteString(conn, challenge)
		return
	}
	opened := r.await(ctx)
	if opened == nil {
		return
	}
	routed, cancel := context.WithCancel(opened.ctx)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	s := &session{routed, opened.route}
	limited.N = math.MaxInt64
	req.Header.Del("Proxy-Authorization")
	if req.Method == http.MethodConnect {
		r.tunnel(s, req.Host, conn, heldReader{reader, func() *session { return r.await(routed) }})
	} else {
		r.forward(s, req, conn)
	}
}

func (r *Relay) isAuthorized(req *http.Request) bool {
	wanted := "Basic " + base64.StdEncoding.EncodeToString([]byte(User+":"+r.Password))
	return subtle.ConstantTimeCompare([]byte(req.Header.Get("Proxy-Authorization")), []byte(wanted)) == 1
}

func (r *Relay) tunnel(s *session, address string, conn net.Conn, fromBrowser io.Reader) {
	site, err := s.route.DialContext(s.ctx, "tcp", address)
	r.record(address, err)
	if err != nil {
		return
	}
	defer site.Close()
	if _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(site, fromBrowser)
		site.Close()
	}()
	_, _ = io.Copy(conn, site)
}

func (r *Relay) forward(s *session, req *http.Request, conn net.Conn) {
	req = req.WithContext(s.ctx)
	req.RequestURI = ""
	RemoveHopHeaders(req.Header)
	key := routeKey(req.URL)
	resp, err := s.route.RoundTrip(req)
	r.record(key, err)
	if err != nil {
		return
	}
	defer resp.Body.Close()

	RemoveHopHeaders(resp.Header)
	resp.Header.Del("Proxy-Authenticate") // Chromium would take it for the relay's.
	out := http.Response{
		ProtoMajor: 1, ProtoMinor: 1, Close: true, Request: req,
		StatusCode: resp.StatusCode, Header: resp.Header, ContentLength: resp.ContentLength,
		Body: watchedBody{resp.Body, func(err error) { r.record(key, err) }},
	}
	if out.ContentLength < 0 {
		// Without chunks, a body that was cut short would look complete.
		out.TransferEncoding = []string{"chunked"}
	}
	_ = out.Write(conn)
}

// watchedBody reports the errors of the Route's side of a copy.
type watchedBody struct {
	io.ReadCloser
	failed func(error)
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && err != io.EOF {
		b.failed(err)
	}
	return n, err
}

// RemoveHopHeaders deletes the headers that concern one connection, which a proxy does not pass on.
func RemoveHopHeaders(header http.Header) {
	for _, name := range []string{
		"Connection", "Keep-Alive", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
	} {
		header.Del(name)
	}
}

// routeKey names a request as the relay sees it: the whole URL for http, the address for a tunnel.
func routeKey(u *url.URL) string {
	if u.Scheme == "http" {
		return "http://" + u.Host + u.RequestURI()
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443"))
}

// record notes the outcome of a request; a nil err is a success.
func (r *Relay) record(key string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		delete(r.failures, key)
		return
	}
	if r.failures == nil || len(r.failures) >= maxRecentErrors {
		r.failures = map[string]error{}
	}
	r.failures[key] = err
}

// CauseOf returns the Route's error for the last request to rawURL, if it had one.
func (r *Relay) CauseOf(rawURL string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if u, err := url.Parse(rawURL); err == nil {
		return r.failures[routeKey(u)]
	}
	return nil
}
