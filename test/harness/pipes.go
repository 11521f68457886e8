package harness

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
)

// Pipes are an HTTP server's connections in memory. The fake clock of testing/synctest can advance while they
// are idle, which it cannot with sockets.
type Pipes struct {
	conns  chan net.Conn
	closed chan struct{}
	close  func()
}

// ServePipes runs a handler until the test ends.
func ServePipes(t testing.TB, handler http.Handler) *Pipes {
	p := &Pipes{conns: make(chan net.Conn), closed: make(chan struct{})}
	p.close = sync.OnceFunc(func() { close(p.closed) })
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(p) }()
	t.Cleanup(func() {
		p.close()
		server.Close()
	})
	return p
}

// Dial connects to the server, whatever the address.
func (p *Pipes) Dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.conns <- far:
		return near, nil
	case <-p.closed:
		return nil, &net.OpError{Op: "dial", Err: net.ErrClosed}
	}
}

// Accept implements net.Listener.
func (p *Pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// Close implements net.Listener.
func (p *Pipes) Close() error {
	p.close()
	return nil
}

// Addr implements net.Listener.
func (p *Pipes) Addr() net.Addr { return &net.TCPAddr{} }
