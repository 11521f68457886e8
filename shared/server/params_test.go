package server_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/harness"
)

func TestTheLastOfARepeatedParameterCountsAndNoneIsABug(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	for method, member := range map[string]string{
		"tools/call":     `"name":"foura_read"`,
		"prompts/get":    `"name":"extract_article"`,
		"resources/read": `"uri":"foura-mcp://payload/00000000-0000-4000-8000-000000000000"`,
	} {
		name, _, _ := strings.Cut(member, ":")
		for _, other := range []string{`null`, `7`, `""`, `{}`, `"other"`} {
			for _, params := range []string{member + "," + name + ":" + other, strings.ToUpper(name) + member[len(name):] + "," + name + ":" + other} {
				if got := s.Request(method, "{"+params+"}"); got.Status != http.StatusOK || got.Error == nil {
					t.Errorf("%s {%s} gave %d %.200s", method, params, got.Status, got.Body)
				}
			}
		}
	}
	if got := s.Request("tools/call", `{"name":null,"name":"foura_read"}`); got.Result == nil || strings.Contains(s.Log.String(), "panic") {
		t.Errorf("got %s, and the log has %s", got.Body, s.Log)
	}
}

func TestACallWaitsForMemoryUntilItsOwnDeadline(t *testing.T) {
	text := strings.Repeat("<p>A long page.</p>", 100_000)
	page := harness.Page(200, "text/html", text)
	for _, backend := range []string{"foura", "direct"} {
		env := map[string]string{"FOURA_MCP_BACKEND": backend, "FOURA_MCP_MEMORY_MB": "128"}
		harness.OnFakeClock(t, harness.Options{Site: page, Env: env}, func(t *testing.T, s *harness.Server) {
			s.API.Script(harness.Page(200, "application/json", `{"status":200,"data":"`+text+`"}`))
			// One call fills the budget, and another overdraws it.
			var releases []func()
			for _, bytes := range []int{24 << 20, 1 << 30} {
				ctx, arena := s.App.Budget.NewArena(t.Context())
				_ = arena.Reserve(ctx, bytes)
				releases = append(releases, arena.Release)
			}
			call := harness.ToolCall(1, "foura_read", harness.Target("foura_read", harness.Site, `"timeout_ms":1000,`))
			batch := []byte(s.Post("[" + call + "," + call + "]").Body)
			for _, i := range []string{"0", "1"} {
				harness.CheckResult(t, "foura_read", []byte(harness.Lookup(batch, i+".result"))).Fails("at_capacity", "source", "server", "retryable", "true")
			}
			time.AfterFunc(100*time.Millisecond, releases[1])
			s.Call("foura_read", harness.Target("foura_read", harness.Site)).OK()
			releases[0]()
		})
	}
}
