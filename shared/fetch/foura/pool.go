package foura

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync"
	"time"
)

// A pool is an HTTP/1.1 transport to one host that works on the caller's goroutine.
// An http.Transport hands each request to two others, which costs a small call a sixth of its CPU time.
type pool struct {
	// settings gives the dialer, the TLS configuration and the limits.
	settings *http.Transport

	mu sync.Mutex
	// idle has the most recently used last.
	idle    []*conn
	sweeper *time.Timer
}

type conn struct {
	// tcp is closed directly, since closing TLS can block.
	tcp       net.Conn
	allowance io.LimitedReader
	in        *bufio.Reader
	out       *bufio.Writer
	idleSince time.Time
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func newPool(settings *http.Transport) *pool {
	p := &pool{settings: settings}
	p.sweeper = time.AfterFunc(settings.IdleConnTimeout, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.closeOldest(len(p.idle))
	})
	return p
}

func (p *pool) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	c, err := p.connect(ctx, request.URL)
	if err != nil {
		return nil, err
	}
	if trace := httptrace.ContextClientTrace(ctx); trace != nil && trace.GotConn != nil {
		trace.GotConn(httptrace.GotConnInfo{Conn: c.tcp})
	}
	stop := context.AfterFunc(ctx, func() { c.tcp.Close() })
	// A server may refuse a request before it has read it all, so its answer counts for more than a failed write.
	writeErr := cmp.Or(request.Write(c.out), c.out.Flush())
	c.allowance.N = p.settings.MaxResponseHeaderBytes
	response, err := http.ReadResponse(c.in, request)
	for err == nil && response.StatusCode < http.StatusOK {
		response, err = http.ReadResponse(c.in, request)
	}
	if err != nil {
		stop()
		c.tcp.Close()
		return nil, cmp.Or(writeErr, err)
	}
	c.allowance.N = math.MaxInt64
	response.Body = &body{from: response.Body, release: func(isRead bool) {
		if stop() && isRead && writeErr == nil && !response.Close && c.in.Buffered() == 0 {
			p.keep(c)
		} else {
			c.tcp.Close()
		}
	}}
	return response, nil
}

func (p *pool) connect(ctx context.Context, to *url.URL) (*conn, error) {
	for c := p.take(); c != nil; c = p.take() {
		if isSilent(c.tcp) {
			return c, nil
		}
		c.tcp.Close()
	}
	tcp, err := p.settings.DialContext(ctx, "tcp", net.JoinHostPort(to.Hostname(), cmp.Or(to.Port(), defaultPorts[to.Scheme])))
	if err != nil {
		return nil, err
	}
	stream := tcp
	if to.Scheme == "https" {
		config := p.settings.TLSClientConfig.Clone()
		config.ServerName = to.Hostname()
		secure := tls.Client(tcp, config)
		ctx, cancel := context.WithTimeout(ctx, p.settings.TLSHandshakeTimeout)
		defer cancel()
		if err := secure.HandshakeContext(ctx); err != nil {
			tcp.Close()
			return nil, err
		}
		stream = secure
	}
	c := &conn{tcp: tcp, allowance: io.LimitedReader{R: stream}, out: bufio.NewWriter(stream)}
	c.in = bufio.NewReader(&c.allowance)
	return c, nil
}

// take returns the freshest idle connection, or nil.
func (p *pool) take() *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	stale := 0
	for stale < len(p.idle) && time.Since(p.idle[stale].idleSince) >= p.settings.IdleConnTimeout {
		stale++
	}
	if p.closeOldest(stale); len(p.idle) == 0 {
		return nil
	}
	c := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return c
}

func (p *pool) keep(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.idleSince = time.Now().Round(0) // Wall-clock time, which goes on while Lambda is frozen.
	p.idle = append(p.idle, c)
	p.closeOldest(max(0, len(p.idle)-p.settings.MaxIdleConnsPerHost))
	p.sweeper.Reset(p.settings.IdleConnTimeout)
}

func (p *pool) closeOldest(n int) {
	for _, c := range p.idle[:n] {
		c.tcp.Close()
	}
	p.idle = slices.Delete(p.idle, 0, n)
}

// A body gives up its connection when closed. net/http's would first read all that remains.
type body struct {
	from    io.Reader
	isRead  bool
	release func(isRead bool)
}

func (b *body) Read(buffer []byte) (int, error) {
	n, err := b.from.Read(buffer)
	b.isRead = err == io.EOF
	return n, err
}

func (b *body) Close() error {
	if b.release != nil {
		b.release(b.isRead)
		b.release = nil
	}
	return nil
}
