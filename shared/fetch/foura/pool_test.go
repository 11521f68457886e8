//go:build unix

package foura

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A peer is a server that counts its connections, and a pool that trusts it.
type peer struct {
	*httptest.Server
	pool   *pool
	opened atomic.Int32
	closed chan struct{}
}

func onEachScheme(t *testing.T, handler http.HandlerFunc, test func(*testing.T, *peer)) {
	for scheme, start := range map[string]func(*httptest.Server){"http": (*httptest.Server).Start, "https": (*httptest.Server).StartTLS} {
		t.Run(scheme, func(t *testing.T) {
			p := &peer{Server: httptest.NewUnstartedServer(handler), closed: make(chan struct{}, 100)}
			p.Config.ConnState = func(_ net.Conn, state http.ConnState) {
				switch state {
				case http.StateNew:
					p.opened.Add(1)
				case http.StateClosed:
					p.closed <- struct{}{}
				}
			}
			start(p.Server)
			defer p.Close()
			p.pool = newTransport(p.URL).(*pool)
			if p.TLS != nil {
				p.pool.settings.TLSClientConfig.RootCAs = p.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
			}
			test(t, p)
		})
	}
}

// post returns the first kilobyte of the reply's body.
func (p *peer) post(ctx context.Context, path, text string) (string, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, p.URL+path, strings.NewReader(text))
	response, err := p.pool.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	got, err := io.ReadAll(io.LimitReader(response.Body, 1000))
	return string(got), err
}

func (p *peer) wantEcho(t *testing.T, path string, connections int32) {
	t.Helper()
	if got, err := p.post(t.Context(), path, "hello"); got != "hello" || err != nil || p.opened.Load() != connections {
		t.Fatalf("%s: got %q and %v, with %d connections opened, want %d", path, got, err, p.opened.Load(), connections)
	}
}

func (p *peer) wantClosed(t *testing.T) {
	t.Helper()
	select {
	case <-p.closed:
	case <-time.After(time.Minute):
		t.Fatal("the connection was left open")
	}
}

func echo(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body)
	switch r.URL.Path {
	case "/chunked":
		w.(http.Flusher).Flush()
	case "/hints":
		w.WriteHeader(http.StatusEarlyHints)
	case "/close":
		w.Header().Set("Connection", "close")
	case "/headers":
		w.Header().Set("X-Long", strings.Repeat("x", 1<<20))
	case "/endless":
		for r.Context().Err() == nil {
			_, _ = w.Write(make([]byte, 4096))
		}
	case "/stall":
		w.(http.Flusher).Flush()
		fallthrough
	case "/silence":
		<-r.Context().Done()
	}
	_, _ = w.Write(text)
}

func TestPoolReusesOnlyCleanConnections(t *testing.T) {
	onEachScheme(t, echo, func(t *testing.T, p *peer) {
		for _, path := range []string{"/", "/chunked", "/hints", "/close"} {
			p.wantEcho(t, path, 1)
		}
		p.wantClosed(t)
		p.wantEcho(t, "/", 2)

		if _, err := p.post(t.Context(), "/endless", ""); err != nil {
			t.Fatal(err)
		}
		p.wantClosed(t)
		p.wantEcho(t, "/", 3)

		if _, err := p.post(t.Context(), "/headers", ""); err == nil {
			t.Error("a megabyte of headers was accepted")
		}
		p.wantEcho(t, "/", 4)
	})
}

func TestPoolNoticesThatThePeerHungUp(t *testing.T) {
	onEachScheme(t, echo, func(t *testing.T, p *peer) {
		p.wantEcho(t, "/", 1)
		p.CloseClientConnections()
		p.wantClosed(t)
		p.wantEcho(t, "/", 2)
	})
}

func TestPoolDropsIdleConnections(t *testing.T) {
	onEachScheme(t, echo, func(t *testing.T, p *peer) {
		p.wantEcho(t, "/", 1)
		p.pool.idle[0].idleSince = p.pool.idle[0].idleSince.Add(-time.Minute) // As after a freeze, when no timer has fired.
		p.pool.settings.IdleConnTimeout = 10 * time.Millisecond
		p.wantEcho(t, "/", 2)
		p.wantClosed(t)
		p.wantClosed(t)
	})
}

func TestPoolHangsUpWhenTheCallEnds(t *testing.T) {
	onEachScheme(t, echo, func(t *testing.T, p *peer) {
		for i, path := range []string{"/silence", "/stall"} {
			p.wantEcho(t, "/", int32(i+1))
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			if _, err := p.post(ctx, path, "late"); err == nil {
				t.Errorf("%s was answered", path)
			}
			p.wantClosed(t)
		}
	})
}

func TestPoolChecksCertificatesAndResumesSessions(t *testing.T) {
	onEachScheme(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close")
		if r.TLS != nil && r.TLS.DidResume {
			_, _ = io.WriteString(w, "resumed")
		}
	}, func(t *testing.T, p *peer) {
		_, _ = p.post(t.Context(), "/", "")
		if got, err := p.post(t.Context(), "/", ""); err != nil || (got == "resumed") != (p.TLS != nil) {
			t.Errorf("got %q and %v", got, err)
		}
		p.pool.settings.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		_, err := p.post(t.Context(), "/", "")
		if _, isUntrusted := errors.AsType[x509.UnknownAuthorityError](err); isUntrusted != (p.TLS != nil) {
			t.Errorf("with no authority trusted, got %v", err)
		}
	})
}
