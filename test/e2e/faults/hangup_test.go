//go:build linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

// awaitFreeSlot checks that a server limited to one call is not still busy with an abandoned one.
func awaitFreeSlot(t *testing.T, server *launch.Server, url string) {
	t.Helper()
	defer mustNotHang(t)()
	launch.Until(t, "a call is served", func() bool { return !server.Call("foura_single", harness.Target("foura_single", url)).IsError })
}

func TestHangingUpCancelsTheFetch(t *testing.T) {
	t.Parallel()
	const stateless = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}},`
	for _, backend := range []string{"foura", "direct"} {
		for _, kind := range []string{"handshake era", "stateless era", "batch", "read"} {
			t.Run(backend+"/"+kind, func(t *testing.T) {
				upstream := newGate()
				env, url := launch.Env(t, startAPI(t, upstream.ServeHTTP), "FOURA_MCP_MAX_CONCURRENCY=1"), launch.Site
				if backend == "direct" {
					env, url = append(env, directEngine...), harness.Serve(t, upstream)
				}
				server := launch.Serve(t, env)
				message, headers := patientCall(1, url), []string(nil)
				switch kind {
				case "stateless era":
					message = strings.Replace(message, `"name"`, stateless+`"name"`, 1)
					headers = []string{"MCP-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "foura_single"}
				case "batch":
					message = "[" + message + "]"
				case "read":
					message = strings.Replace(message, "foura_single", "foura_read", 1)
				}

				ctx, hangUp := context.WithCancel(t.Context())
				defer hangUp()
				begin(ctx, t, server, message, headers...)
				receive(t, "the fetch starts", upstream.arrived)
				check := mustNotHang(t)
				hangUp()
				receive(t, "the fetch is cancelled", upstream.abandoned)
				launch.Until(t, "the call is logged", func() bool { return server.Logged("msg=call") })
				if check(); len(upstream.arrived) > 0 {
					t.Error("the cancelled call was tried again")
				}
				close(upstream.opened)
				awaitFreeSlot(t, server, url)
			})
		}
	}
}

func TestHalfHeartedClientsHoldNothing(t *testing.T) {
	t.Parallel()
	api := startAPI(t, textReply(strings.Repeat("x", 16<<20))) // More than the sockets' buffers take.
	server := launch.Serve(t, launch.Env(t, api, "FOURA_MCP_MAX_CONCURRENCY=1"))
	message := patientCall(1, launch.Site)
	request := fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: localhost\r\nX-API-Key: %s\r\nContent-Length: %d\r\n\r\n%s", harness.Token, len(message), message)
	var conns []net.Conn
	for _, text := range []string{request[:20], request[:len(request)-9], request} {
		conn, err := net.Dial("tcp", hostOf(server.URL))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if _, err := io.WriteString(conn, text); err != nil {
			t.Fatal(err)
		}
		conns = append(conns, conn)
	}
	launch.Until(t, "the reply is ready", func() bool { return server.Logged("msg=call") })
	api.Script(healthy)
	awaitFreeSlot(t, server, launch.Site)
	for _, conn := range conns {
		reset(conn)
	}
	server.Call("foura_single", page).OK("data", "fine")
	if server.Logged("panic") {
		t.Error("the server panicked")
	}
}

func write(t *testing.T, server *launch.Server, message string) {
	t.Helper()
	if err := server.Pipe.WriteLine(strings.NewReader(message)); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, server *launch.Server) []byte {
	t.Helper()
	line, err := server.Pipe.ReadLine()
	if err != nil {
		t.Fatal(err)
	}
	return line
}

// stdioInACall returns a server whose call number 7 is waiting at the gate.
func stdioInACall(t *testing.T) (*launch.Server, *gate) {
	upstream := newGate()
	server := launch.Stdio(t, launch.Env(t, startAPI(t, upstream.ServeHTTP)))
	write(t, server, patientCall(7, launch.Site))
	receive(t, "the fetch starts", upstream.arrived)
	return server, upstream
}

func TestStdioCancellation(t *testing.T) {
	t.Parallel()
	server, upstream := stdioInACall(t)
	defer mustNotHang(t)()
	write(t, server, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
	receive(t, "the fetch is cancelled", upstream.abandoned)
	server.Pipe.In.Close()
	if line, err := server.Pipe.ReadLine(); !errors.Is(err, io.EOF) {
		t.Errorf("a cancelled call must get no reply: %v %s", err, line)
	}
	wantExit(t, server, 0)
}

func TestStdioAnswersAfterItsInputEnds(t *testing.T) {
	t.Parallel()
	server, upstream := stdioInACall(t)
	server.Pipe.In.Close()
	close(upstream.opened)
	resultIn(t, "foura_single", read(t, server)).OK("data", "fine")
	wantExit(t, server, 0)
}

func TestStdioClientVanishes(t *testing.T) {
	t.Parallel()
	server, upstream := stdioInACall(t)
	defer mustNotHang(t)()
	server.Pipe.Out.Close()
	server.Pipe.In.Close()
	receive(t, "the fetch is cancelled", upstream.abandoned)
	receive(t, "the server exits", server.Exited)
}
