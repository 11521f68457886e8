//go:build linux

package faults

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"foura-mcp/shared/fetch"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/harness"
)

// A relay forwards connections, and can drop those it has.
type relay struct {
	URL   string
	mu    sync.Mutex
	conns []*forgettable
}

// A forgettable connection, once forgotten, answers its next byte with a reset.
type forgettable struct {
	net.Conn
	forgotten atomic.Bool
}

func (c *forgettable) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.forgotten.Load() {
		reset(c.Conn)
		return 0, net.ErrClosed
	}
	return n, err
}

func startRelay(t *testing.T, url string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	r := &relay{URL: "http://" + listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			near := &forgettable{Conn: conn}
			r.mu.Lock()
			r.conns = append(r.conns, near)
			r.mu.Unlock()
			go forward(near, hostOf(url))
		}
	}()
	return r
}

func forward(near net.Conn, address string) {
	defer near.Close()
	far, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer far.Close()
	go func() { _, _ = io.Copy(near, far) }()
	_, _ = io.Copy(far, near)
}

// drop ends the connections. It is silent where the goodbye is lost, as it is on a frozen Lambda.
func (r *relay) drop(t *testing.T, silently bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.conns) == 0 {
		t.Fatal("there is no connection to drop")
	}
	for _, conn := range r.conns {
		if conn.forgotten.Store(true); !silently {
			conn.Close()
		}
	}
}

// callAfterFreeze stops the server while its peers drop their connections. A call is waiting when it thaws.
func callAfterFreeze(t *testing.T, server *launch.Server, length time.Duration, drop func(), tool, arguments string) *harness.Result {
	t.Helper()
	signal(t, server, syscall.SIGSTOP)
	defer signal(t, server, syscall.SIGCONT)
	launch.Until(t, "the process stops", func() bool { return processStatus(server.Process, "State") == "T" })
	drop()
	reply := begin(t.Context(), t, server, harness.ToolCall(1, tool, arguments))
	time.Sleep(length)
	signal(t, server, syscall.SIGCONT)
	defer mustNotHang(t)()
	return resultIn(t, tool, reply())
}

func TestFreeze(t *testing.T) {
	t.Parallel()
	const short, long = 200 * time.Millisecond, fetch.IdleTimeout + time.Second
	for name, silently := range map[string]bool{"peers close": false, "peers forget": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api, aws := startAPI(t, textReply(longPage)), localaws.Start(t)
			toAPI, toS3 := startRelay(t, api.Base), startRelay(t, aws.URL)
			function := launch.Lambda(t, launch.Env(t, api, append(withBucket(aws), "FOURA_API_BASE="+toAPI.URL+"/api", "AWS_ENDPOINT_URL="+toS3.URL)...))
			drop := func() {
				toAPI.drop(t, silently)
				toS3.drop(t, silently)
			}
			stored := []string{"data", "", "note", ""}
			function.Call("foura_single", offloadPage).OK(stored...)
			callAfterFreeze(t, function, long, drop, "foura_single", offloadPage).OK(stored...)

			// A connection this young is used again. The API's POST cannot be replayed, so only foura_read must get through.
			callAfterFreeze(t, function, short, drop, "foura_read", harness.Target("foura_read", launch.Site)).OK("note", "")
			if result := callAfterFreeze(t, function, short, drop, "foura_single", offloadPage); result.IsError {
				result.Fails("upstream_error", "retryable", "true")
			}
			function.Call("foura_single", offloadPage).OK(stored...)
		})
		t.Run(name+", built-in engine", func(t *testing.T) {
			t.Parallel()
			site := startRelay(t, harness.Serve(t, harness.Page(200, "text/plain", "fine")))
			function := launch.Lambda(t, launch.Env(t, startAPI(t, nil), directEngine...))
			get, post := harness.Target("foura_single", site.URL), harness.Target("foura_single", site.URL, `"method":"POST","data":"x",`)
			drop := func() { site.drop(t, silently) }
			function.Call("foura_single", get).OK("data", "fine")
			callAfterFreeze(t, function, short, drop, "foura_single", get).OK("data", "fine")
			callAfterFreeze(t, function, long, drop, "foura_single", post).OK("data", "fine")
		})
	}
}
