package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// A queuedListener accepts the connections that are sent to it.
type queuedListener chan net.Conn

func (l queuedListener) Accept() (net.Conn, error) {
	conn, open := <-l
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l queuedListener) Close() error {
	close(l)
	return nil
}

func (l queuedListener) Addr() net.Addr { return &net.TCPAddr{} }

func TestDrainTime(t *testing.T) {
	// pollInterval is how seldom net/http looks for the end of the last call.
	const pollInterval = 550 * time.Millisecond
	for _, c := range []struct {
		name        string
		length, due time.Duration
		cancellable bool
	}{
		{"a short call finishes", 3 * time.Second, 3 * time.Second, true},
		{"a long call is cancelled", time.Minute, 25 * time.Second, true},
		{"a stuck call is cut off", time.Minute, 27 * time.Second, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			calls, cancelCalls := context.WithCancel(t.Context())
			defer cancelCalls()
			ended := t.Context().Done()
			if c.cancellable {
				ended = calls.Done()
			}
			server := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
				select {
				case <-time.After(c.length):
				case <-ended:
				}
			})}
			listener := make(queuedListener)
			go func() { _ = server.Serve(listener) }()
			near, far := net.Pipe()
			listener <- far
			_, _ = io.WriteString(near, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
			go func() { _, _ = io.Copy(io.Discard, near) }()
			synctest.Wait()

			start := time.Now()
			err := drain(server, cancelCalls)
			if took := time.Since(start); err != nil || took < c.due || took > c.due+pollInterval {
				t.Errorf("%s: got %v after %v, want %v", c.name, err, took, c.due)
			}
		})
	}
}
