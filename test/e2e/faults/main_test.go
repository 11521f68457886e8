//go:build linux

// Package faults breaks what the built server depends on, and takes it to its limits.
// How long things take is checked on a fake clock, by the tests named TestTiming, which `make race` runs too.
// The other tests use real processes and sockets, and their time bounds only catch a hang.
package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

func TestMain(m *testing.M) {
	// Most of these tests sit out a timeout, or wait in heavy, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "20")
	m.Run()
}

// hangLimit is more than a loaded machine adds to a step with no wait in it, and less than every default timeout.
const hangLimit = 12 * time.Second

// patient is the argument of a call that must not time out before the test does.
const patient = `"timeout_ms":120000,`

var (
	page        = harness.Target("foura_single", launch.Site)
	patientPage = harness.Target("foura_single", launch.Site, patient)
	healthy     = textReply("fine")
	longPage    = strings.Repeat("A long page. ", 5000)
	offloadPage = harness.Target("foura_single", launch.Site, `"offload_large":true,`)
)

// textReply has the API answer with a page.
func textReply(text string) http.HandlerFunc {
	return mockapi.Reply(http.StatusOK, `{"status":200,"data":`+harness.Quote(text)+`}`)
}

func startAPI(t *testing.T, script http.HandlerFunc) *mockapi.API {
	api := mockapi.Start(t, nil)
	api.Script(script)
	return api
}

// onEach runs a test once for each transport that is named, or for all of them.
func onEach(t *testing.T, test func(t *testing.T, transport launch.Transport), names ...string) {
	t.Parallel()
	for _, transport := range launch.Transports {
		if len(names) == 0 || slices.Contains(names, transport.Name) {
			t.Run(transport.Name, func(t *testing.T) {
				t.Parallel()
				test(t, transport)
			})
		}
	}
}

var heavyTests = make(chan struct{}, 3)

// heavy is for a parallel test that moves many megabytes. Few run at once, so that they neither fill the
// machine's memory nor starve the tests that watch the clock.
func heavy(t *testing.T) {
	heavyTests <- struct{}{}
	t.Cleanup(func() { <-heavyTests })
}

// withBucket returns the variables of a server that stores payloads in a new bucket.
func withBucket(aws *localaws.AWS) []string {
	return append(aws.Env(), "FOURA_MCP_PAYLOADS_BUCKET="+aws.NewBucket())
}

// directEngine are the variables of a server that fetches from loopback by itself.
var directEngine = []string{"FOURA_MCP_BACKEND=direct", "FOURA_MCP_ALLOWED_NETWORKS=127.0.0.1/32"}

// mustNotHang fails the test if what follows it, up to the returned function, sits out a timeout.
func mustNotHang(t *testing.T) (check func()) {
	start := time.Now()
	return func() {
		t.Helper()
		if took := time.Since(start); took > hangLimit {
			t.Errorf("took %v, with nothing to wait for", took)
		}
	}
}

func receive[T any](t *testing.T, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(launch.Patience):
		t.Fatalf("gave up waiting until %s", what)
	}
	return value
}

// begin sends a message now, and returns a function that waits for the reply.
func begin(ctx context.Context, t *testing.T, s *launch.Server, message string, headers ...string) (reply func() []byte) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		_, text, err = s.Send(ctx, strings.NewReader(message), headers...)
		done <- err
	}()
	return func() []byte {
		t.Helper()
		if err := receive(t, "the call ends", done); err != nil {
			t.Fatal(err)
		}
		return text
	}
}

func resultIn(t *testing.T, tool string, reply []byte) *harness.Result {
	t.Helper()
	return harness.CheckResult(t, tool, []byte(harness.Lookup(reply, "result")))
}

// hang never answers.
func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // Until then, net/http would not notice the caller leave.
	<-r.Context().Done()
}

// onTheWire writes text in place of an HTTP response, and then ends the connection.
func onTheWire(text string, end func(net.Conn)) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, text)
			end(conn)
		}
	}
}

func closeCleanly(conn net.Conn) { conn.Close() }

func reset(conn net.Conn) {
	_ = conn.(*net.TCPConn).SetLinger(0)
	conn.Close()
}

// A gate holds requests back until it is opened.
type gate struct {
	arrived, abandoned, opened chan struct{}
}

func newGate() *gate {
	return &gate{arrived: make(chan struct{}, 100), abandoned: make(chan struct{}, 100), opened: make(chan struct{})}
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.arrived <- struct{}{}
	select {
	case <-g.opened:
		healthy(w, r)
	case <-r.Context().Done():
		g.abandoned <- struct{}{}
	}
}

func patientCall(id int, url string) string {
	return harness.ToolCall(id, "foura_single", harness.Target("foura_single", url, patient))
}

// answersIn splits the reply to a batch.
func answersIn(t *testing.T, reply []byte) (answers []json.RawMessage) {
	t.Helper()
	if !bytes.HasPrefix(reply, []byte("[")) {
		return []json.RawMessage{reply}
	}
	if err := json.Unmarshal(reply, &answers); err != nil || len(answers) == 0 {
		t.Fatalf("no answers in %.300s", reply)
	}
	return answers
}
