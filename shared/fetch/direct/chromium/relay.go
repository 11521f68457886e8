package chromium

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
)

const relayHost = "127.0.0.1"

// relay is the HTTP proxy of one browser context. It reports a failure by hanging up, and is
// not an http.Server, so that no page or header of its own can pass for the site's.
type relay struct {
	listener net.Listener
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
	r := &relay{listener: listener}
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
	reader := bufio.NewReader(conn)
	req, err := http.ReadRequest(reader)
	call := r.call.Load()
	if err != nil || call == nil || call.ctx.Err() != nil {
		return
	}
	if req.Method == http.MethodConnect {
		r.tunnel(call, req.Host, conn, reader)
	} else {
		r.forward(call, req, conn)
	}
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
