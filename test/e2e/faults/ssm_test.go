//go:build linux

package faults

import (
	"context"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// onEachOutage runs a test once for each way that an AWS service fails.
func onEachOutage(t *testing.T, throttle http.HandlerFunc, test func(t *testing.T, outage http.HandlerFunc)) {
	t.Parallel()
	for name, outage := range map[string]http.HandlerFunc{"down": onTheWire("", reset), "hanging": hang, "throttling": throttle} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, outage)
		})
	}
}

var (
	ssmThrottles = mockapi.Reply(400, `{"__type":"ThrottlingException","message":"Rate exceeded"}`, "Content-Type", "application/x-amz-json-1.1")
	keyRefused   = mockapi.Reply(401, `{"error":"Invalid API key"}`)
)

// withSSM returns the variables of a server whose key and tokens are in SSM alone.
func withSSM(t *testing.T, api *mockapi.API, aws *localaws.AWS) []string {
	aws.Set("api-key", mockapi.Key)
	aws.Set("client-tokens", "tester:"+harness.Token+",other:"+harness.OtherToken)
	return launch.Env(t, api, append(aws.Env(), "FOURA_API_KEY=", "FOURA_MCP_TOKENS=", "FOURA_MCP_SSM_PREFIX="+aws.Prefix)...)
}

func TestColdStartWithoutSSMFailsClosed(t *testing.T) {
	onEachOutage(t, ssmThrottles, func(t *testing.T, outage http.HandlerFunc) {
		api, aws := startAPI(t, healthy), localaws.Start(t)
		env := withSSM(t, api, aws)
		aws.Fail(outage)
		function := launch.Lambda(t, env)

		refusal := function.Post(harness.ToolCall(1, "foura_single", page))
		if refusal.Status != http.StatusServiceUnavailable || !strings.Contains(refusal.Body, aws.Prefix) || len(api.Requests()) > 0 {
			t.Fatalf("want a 503 that names the parameters, and no fetch: %d %s", refusal.Status, refusal.Body)
		}

		ctx, cancel := context.WithTimeout(t.Context(), launch.Patience)
		defer cancel()
		serve := exec.CommandContext(ctx, testenv.Command(t), "serve", "--port", "0")
		serve.Env = env
		if output, _ := serve.CombinedOutput(); serve.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), aws.Prefix) {
			t.Errorf("serve must not start: %v: %s", serve.ProcessState, output)
		}

		aws.Fail(nil)
		launch.Until(t, "the function recovers", func() bool { return function.Request("ping", "{}").Status == http.StatusOK })
		function.Call("foura_single", page).OK("data", "fine")
	})
}

func TestWarmFunctionOutlastsSSM(t *testing.T) {
	onEachOutage(t, ssmThrottles, func(t *testing.T, outage http.HandlerFunc) {
		api, aws := startAPI(t, keyRefused), localaws.Start(t)
		function := launch.Lambda(t, withSSM(t, api, aws))
		// A refused key brings the next read forward, which saves waiting a minute for it.
		function.Call("foura_single", page).Fails("auth_failed")
		aws.Fail(outage)
		api.Script(healthy)
		launch.Until(t, "a read of SSM fails", func() bool {
			function.Call("foura_single", page).OK("data", "fine")
			return function.Logged("keeping the last good")
		})
		if refusal := function.As("a-stranger-0123456789").Request("ping", "{}"); refusal.Status != http.StatusUnauthorized {
			t.Errorf("a stranger got %d", refusal.Status)
		}
	})
}

func TestKeyRotatedUnderLoad(t *testing.T) {
	const newKey, callers = "pk_live_rotated_0123456789", 8
	onEach(t, func(t *testing.T, transport launch.Transport) {
		var rotated atomic.Bool
		api, aws := startAPI(t, func(w http.ResponseWriter, r *http.Request) {
			if (r.Header.Get("X-Api-Key") == newKey) == rotated.Load() {
				healthy(w, r)
			} else {
				keyRefused(w, r)
			}
		}), localaws.Start(t)
		start := time.Now()
		server := transport.Start(t, withSSM(t, api, aws))

		var served, refused, servedAgain atomic.Int64
		load, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		for range callers {
			running.Go(func() {
				for wasRefused := false; load.Err() == nil; time.Sleep(100 * time.Millisecond) {
					mustWork := servedAgain.Load() > 0
					_, reply, err := server.Send(t.Context(), strings.NewReader(harness.ToolCall(1, "foura_single", page)))
					switch fields := []byte(harness.Lookup(reply, "result.structuredContent")); {
					case harness.Lookup(fields, "data") == "fine" && wasRefused:
						servedAgain.Add(1)
					case harness.Lookup(fields, "data") == "fine":
						served.Add(1)
					case harness.Lookup(fields, "code") == "auth_failed" && !mustWork:
						wasRefused = true
						refused.Add(1)
					default:
						t.Errorf("after %d calls with the new key: %v %s", servedAgain.Load(), err, reply)
						return
					}
				}
			})
		}
		launch.Until(t, "the load is on", func() bool { return served.Load() > 5*callers })
		// FourA drops the old key before the operator has stored the new one.
		rotated.Store(true)
		launch.Until(t, "the old key is refused", func() bool { return refused.Load() > 0 })
		aws.Set("client-tokens", "tester:"+harness.Token)
		aws.Set("api-key", newKey)
		launch.Until(t, "the new key is in use", func() bool { return servedAgain.Load() > 5*callers })

		for name, revoked := range map[string]string{"token": harness.OtherToken, "key": mockapi.Key} {
			if status := server.As(revoked).Request("ping", "{}").Status; status != http.StatusUnauthorized {
				t.Errorf("the revoked %s got %d", name, status)
			}
		}
		if reads, most := aws.SSMReads.Load(), 1+int64(time.Since(start)/(5*time.Second)); reads > most {
			t.Errorf("%d refusals caused %d reads of SSM, want %d at most", refused.Load(), reads, most)
		}
		if server.Logged(newKey) || server.Logged(mockapi.Key) || server.Logged(harness.Token) {
			t.Error("a secret is in the log")
		}
	}, "serve", "lambda")
}
