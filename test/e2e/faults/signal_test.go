//go:build linux

package faults

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

func signal(t *testing.T, server *launch.Server, signal os.Signal) {
	t.Helper()
	if err := server.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func wantExit(t *testing.T, server *launch.Server, want int) {
	t.Helper()
	if status := receive(t, "the server exits", server.Exited); status != want {
		t.Errorf("the exit status is %d, want %d", status, want)
	}
}

// draining returns a server that got SIGTERM in the middle of a call, and takes no more.
func draining(t *testing.T) (server *launch.Server, upstream *gate, reply func() []byte) {
	upstream = newGate()
	server = launch.Serve(t, launch.Env(t, startAPI(t, upstream.ServeHTTP)))
	reply = begin(t.Context(), t, server, patientCall(1, launch.Site))
	receive(t, "the fetch starts", upstream.arrived)
	signal(t, server, syscall.SIGTERM)
	launch.Until(t, "new calls are refused", func() bool {
		_, _, err := server.Send(t.Context(), strings.NewReader(harness.Message(1, "ping", "{}")))
		return err != nil
	})
	return server, upstream, reply
}

func TestSIGTERMLetsCallsFinish(t *testing.T) {
	t.Parallel()
	server, upstream, reply := draining(t)
	defer mustNotHang(t)()
	close(upstream.opened)
	resultIn(t, "foura_single", reply()).OK("data", "fine")
	wantExit(t, server, 0)
}

func TestSIGTERMEndsALongCallWithAnEnvelope(t *testing.T) {
	t.Parallel()
	server, upstream, reply := draining(t)
	resultIn(t, "foura_single", reply()).Fails("upstream_error", "reason", "cancelled", "retryable", "true")
	receive(t, "the fetch is cancelled", upstream.abandoned)
	wantExit(t, server, 0)
}

func TestSecondSIGTERMStopsAtOnce(t *testing.T) {
	t.Parallel()
	server, _, _ := draining(t)
	defer mustNotHang(t)()
	signal(t, server, syscall.SIGTERM)
	const killedBySignal = -1
	wantExit(t, server, killedBySignal)
}

func TestSIGTERMOnStdio(t *testing.T) {
	t.Parallel()
	server, upstream := stdioInACall(t)
	defer mustNotHang(t)()
	signal(t, server, syscall.SIGTERM)
	resultIn(t, "foura_single", read(t, server)).Fails("upstream_error", "reason", "cancelled")
	receive(t, "the fetch is cancelled", upstream.abandoned)
	wantExit(t, server, 0)
}
