//go:build linux

package faults

import (
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

type brokenAPI struct {
	name, code string
	api        http.HandlerFunc
}

// brokenAPIs are answers that hold no reply. Reset ends a connection abruptly, which only a socket can do.
func brokenAPIs(reset func(net.Conn)) []brokenAPI {
	const head, start = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n", `{"status":200,"data":"half a pa`
	return []brokenAPI{
		{"reset at once", "upstream_error", onTheWire("", reset)},
		{"closed at once", "upstream_error", onTheWire("", closeCleanly)},
		{"reset in the headers", "upstream_error", onTheWire(head, reset)},
		{"reset in the body", "upstream_error", onTheWire(head+"Content-Length: 900\r\n\r\n"+start, reset)},
		{"closed in the body", "upstream_error", onTheWire(head+"Content-Length: 900\r\n\r\n"+start, closeCleanly)},
		{"closed in a chunk", "upstream_error", onTheWire(head+"Transfer-Encoding: chunked\r\n\r\nff\r\n"+start, closeCleanly)},
		{"bad chunk size", "upstream_error", onTheWire(head+"Transfer-Encoding: chunked\r\n\r\nzz\r\n"+start, closeCleanly)},
		{"not HTTP", "upstream_error", onTheWire("\x16\x03\x01\xff\xfe\x00 garbage\r\n\r\n", closeCleanly)},
		{"a megabyte that is not HTTP", "upstream_error", onTheWire(strings.Repeat("\xff\"", 1<<19), closeCleanly)},
		{"a megabyte of headers", "upstream_error", onTheWire(head+strings.Repeat("X-Filler: 12345\r\n", 1<<16), closeCleanly)},
		{"half the JSON", "upstream_non_json", mockapi.Reply(200, start)},
		{"no body", "upstream_non_json", mockapi.Reply(200, "")},
		{"binary", "upstream_non_json", mockapi.Reply(200, "\x1f\x8b\x08\x00\xff\xfe")},
		{"half a gzip stream", "upstream_error", mockapi.Reply(200, "\x1f\x8b\x08\x00\xff\xfe", "Content-Encoding", "gzip")},
		{"two values", "upstream_non_json", mockapi.Reply(200, `{"status":200,"data":"a"}{"status":200}`)},
		{"a line break in a string", "upstream_non_json", mockapi.Reply(200, start+"\nge\"}")},
		{"a redirect", "upstream_non_json", mockapi.Reply(307, "", "Location", "/api/single/")},
		{"null", "output_validation_failed", mockapi.Reply(200, "null")},
		{"an empty object", "output_validation_failed", mockapi.Reply(200, "{}")},
	}
}

func TestBrokenAPI(t *testing.T) {
	onEach(t, func(t *testing.T, transport launch.Transport) {
		api := startAPI(t, nil)
		server := transport.Start(t, launch.Env(t, api))
		for _, fault := range brokenAPIs(reset) {
			t.Run(fault.name, func(t *testing.T) {
				client := server.For(t)
				api.Script(fault.api)
				api.Requests()
				for _, tool := range harness.FetchTools {
					check := mustNotHang(t)
					result := client.Call(tool, harness.Target(tool, launch.Site)).Fails(fault.code, "source", "api", "data", "", "body", "")
					if check(); fault.code == "upstream_error" {
						result.Want("retryable", "true")
					}
				}
				client.Call("foura_single", harness.Target("foura_single", launch.Site, `"method":"POST",`)).Fails(fault.code, "retryable", "false")
				if got, want := len(api.Requests()), len(harness.FetchTools)+1; got != want {
					t.Errorf("%d calls became %d requests, and each may be billed", want, got)
				}
				api.Script(healthy)
				client.Call("foura_single", page).OK("data", "fine")
			})
		}
	})
}

func TestAPIBehindAProxy(t *testing.T) {
	onEach(t, func(t *testing.T, transport launch.Transport) {
		api := startAPI(t, healthy)
		// A name under .onion is never looked up (RFC 7686), and the mock takes a proxy's requests as its own.
		env := launch.Env(t, api, "FOURA_API_BASE=http://api.onion/api", "HTTP_PROXY="+strings.TrimSuffix(api.Base, "/api"))
		transport.Start(t, env).Call("foura_single", page).OK("data", "fine")
	})
}

func TestUntidyReplyStillGivesThePage(t *testing.T) {
	onEach(t, func(t *testing.T, transport launch.Transport) {
		api := startAPI(t, mockapi.Reply(200, "{\r\n\t\"status\": 200,\n\"extra\": [\n1\n],\n\"data\": \"caf\xe9 \\ud800 end\"\n}\n",
			"X-Foura-Request-Id", "id-\xff\"", "X-FourA-Credits", "NaN"))
		client := transport.Start(t, launch.Env(t, api))
		client.Call("foura_single", page).OK("data", "caf\uFFFD \uFFFD end", "extra.0", "1", "credits", "")
	})
}

// deadAddress refuses connections. Nothing listens on the near end of a connection, and no other test can take that port.
func deadAddress(t *testing.T) string {
	conn, err := net.Dial("tcp", hostOf(harness.Serve(t, healthy)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return "http://" + conn.LocalAddr().String()
}

func TestAPIDown(t *testing.T) {
	onEach(t, func(t *testing.T, transport launch.Transport) {
		client := transport.Start(t, launch.Env(t, startAPI(t, healthy), "FOURA_API_BASE="+deadAddress(t)+"/api"))
		for _, tool := range everyFetchTool {
			client.Call(tool, harness.Target(tool, launch.Site)).Fails("service_unavailable", "source", "api", "retryable", "true")
		}
		// It cannot have reached the target.
		client.Call("foura_single", harness.Target("foura_single", launch.Site, `"method":"POST",`)).Fails("service_unavailable", "retryable", "true")
	})
}

func hostOf(url string) string { return strings.Split(url, "/")[2] }

// trickle answers a byte at a time, for ever.
func trickle(w http.ResponseWriter, r *http.Request) {
	for text := `{"status":200,"data":"`; r.Context().Err() == nil; text = "x" {
		_, _ = io.WriteString(w, text)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-time.After(50 * time.Millisecond):
		case <-r.Context().Done():
		}
	}
}

func TestTimeoutClosesTheSocket(t *testing.T) {
	onEach(t, func(t *testing.T, transport launch.Transport) {
		api := startAPI(t, nil)
		client := transport.Start(t, launch.Env(t, api))
		for _, slow := range []http.HandlerFunc{hang, trickle} {
			ended := make(chan struct{}, 1)
			api.Script(func(w http.ResponseWriter, r *http.Request) {
				slow(w, r)
				ended <- struct{}{}
			})
			// The request has to reach the API in this time, on a busy machine too.
			client.Call("foura_single", argumentsWithTimeout("foura_single", 8*time.Second)).
				Fails("upstream_error", "reason", "timeout", "retryable", "true")
			receive(t, "the request to the API is dropped", ended)
		}
	})
}

// AWS's emulator ends an invocation at its deadline, so any answer came before it.
func TestLambdaDeadlineBeatsTimeout(t *testing.T) {
	t.Parallel()
	api := startAPI(t, hang)
	function := launch.Lambda(t, launch.Env(t, api, "AWS_LAMBDA_FUNCTION_TIMEOUT=8"))
	// More calls than run at once, so some start after the deadline.
	for _, answer := range answersIn(t, begin(t.Context(), t, function, patientBatch(20))()) {
		resultIn(t, "foura_single", answer).Fails("upstream_error", "reason", "timeout")
	}
	api.Script(healthy)
	function.Call("foura_single", page).OK("data", "fine")
}
