//go:build linux

package faults

import (
	"strconv"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

func TestPastTheBoundIsAtCapacity(t *testing.T) {
	const bound = 4
	onEach(t, func(t *testing.T, transport launch.Transport) {
		upstream := newGate()
		server := transport.Start(t, launch.Env(t, startAPI(t, upstream.ServeHTTP), "FOURA_MCP_MAX_CONCURRENCY="+strconv.Itoa(bound)))
		var held []func() []byte
		for id := range bound {
			switch message := patientCall(100+id, launch.Site); {
			case server.Pipe == nil && id < bound-1:
				held = append(held, begin(t.Context(), t, server, message))
			case server.Pipe == nil:
				// The last slot is kept for another token.
				server.Call("foura_single", page).Fails("at_capacity", "current.concurrency", "3").Says("its share")
				held = append(held, begin(t.Context(), t, server, message, "Authorization", "Bearer "+harness.OtherToken))
			default:
				write(t, server, message)
				held = append(held, func() []byte { return read(t, server) })
			}
			receive(t, "the fetch starts", upstream.arrived)
		}

		check := mustNotHang(t)
		for _, tool := range everyFetchTool {
			server.Call(tool, harness.Target(tool, launch.Site)).Fails("at_capacity", "source", "server", "retryable", "true",
				"retryAfter", "1", "current.concurrency", strconv.Itoa(bound), "limits.maxConcurrency", strconv.Itoa(bound))
		}
		if list := server.Request("tools/list", "{}"); list.Result == nil {
			t.Errorf("a busy server must still list its tools: %s", list.Body)
		}
		if check(); len(upstream.arrived) > 0 {
			t.Error("a refused call reached the API")
		}

		close(upstream.opened)
		for _, reply := range held {
			resultIn(t, "foura_single", reply()).OK("data", "fine")
		}
		server.Call("foura_single", page).OK("data", "fine")
	}, "serve", "stdio")
}
