package chromium

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/chromedp/cdproto/fetch"
)

const (
	relayHost = "127.0.0.1"
	relayUser = "browser"
	// maxRequestHead has room for Chromium's longest URL, and for its headers.
	maxRequestHead = 4 << 20
	challenge      = "HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"relay\"\r\n" +
		"Connection: close\r\nContent-Length: 0\r\n\r\n"
)

// relay is the HTTP proxy of one browser context. It reports a failure by hanging up, and is
// not an http.Server, so that no page or header of its own can pass for the site's.
//
// Every user of the machine can reach its port, so it asks for a password. Chromium learns that
// over its private pipe on the first request, and remembers it for the whole context.
type relay struct {
	listener net.Listener
	password string
	close    context.CancelFunc
	call     atomic.Pointer[relayCall]
	failures routeFailures
}

type relayCall struct {
	ctx   context.Context
	route Route
}

// listen starts a relay that refuses everything until open is called.
func listen(ctx context.Context) (*relay, error) {
	listener, err := net.Listen("tcp", relayHost+":0")
	if err != nil {
		return nil, fmt.Errorf("starting the browser's relay: %w", err)
	}
	r := &relay{listener: listener, password: rand.Text()}
	ctx, r.close = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		defer r.close()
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

func (r *relay) address() string { return r.listener.Addr().String() }

// open sends traffic to route until ctx ends.
func (r *relay) open(ctx context.Context, route Route) {
	r.call.Store(&relayCall{ctx, route})
}

// serve handles one request only, because Chromium repeats a request that fails on a reused connection.
func (r *relay) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	limited := &io.LimitedReader{R: conn, N: maxRequestHead}
	reader := bufio.NewReader(limited)
	req, err := http.ReadRequest(reader)
	call := r.call.Load()
	if err != nil || call == nil || call.ctx.Err() != nil {
		return
	}
	if !r.isAuthorized(req) {
		_, _ = io.WriteString(conn, challenge)
		return
	}
	limited.N = math.MaxInt64
	req.Header.Del("Proxy-Authorization")
	if req.Method == http.MethodConnect {
		r.tunnel(call, req.Host, conn, reader)
	} else {
		r.forward(call, req, conn)
	}
}

func (r *relay) isAuthorized(req *http.Request) bool {
	wanted := "Basic " + base64.StdEncoding.EncodeToString([]byte(relayUser+":"+r.password))
	return subtle.ConstantTimeCompare([]byte(req.Header.Get("Proxy-Authorization")), []byte(wanted)) == 1
}

// answerChallenge gives the password to the relay alone. A site that asks for one gets none, and its 401 page is shown.
func (r *relay) answerChallenge(event *fetch.EventAuthRequired) fetch.ContinueWithAuthParams {
	answer := fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseCancelAuth}
	if event.AuthChallenge.Source == fetch.AuthChallengeSourceProxy {
		answer = fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseProvideCredentials, Username: relayUser, Password: r.password}
	}
	return fetch.ContinueWithAuthParams{RequestID: event.RequestID, AuthChallengeResponse: &answer}
}

func (r *relay) tunnel(call *relayCall, address string, conn net.Conn, fromBrowser io.Reader) {
	site, err := call.route.DialContext(call.ctx, "tcp", address)
	r.failures.record(address, err)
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

func (r *relay) forward(call *relayCall, req *http.Request, conn net.Conn) {
	req = req.WithContext(call.ctx)
	req.RequestURI = ""
	removeHopHeaders(req.Header)
	key := routeKey(req.URL)
	resp, err := call.route.RoundTrip(req)
	r.failures.record(key, err)
	if err != nil {
		return
	}
	defer resp.Body.Close()

	removeHopHeaders(resp.Header)
	resp.Header.Del("Proxy-Authenticate") // Chromium would take it for the relay's.
	out := http.Response{
		ProtoMajor: 1, ProtoMinor: 1, Close: true, Request: req,
		StatusCode: resp.StatusCode, Header: resp.Header, ContentLength: resp.ContentLength,
		Body: watchedBody{resp.Body, func(err error) { r.failures.record(key, err) }},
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
