package clients

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

var passingCodes = []string{"rate_limited", "at_capacity", "service_unavailable", "upstream_error"}

// An agent knows the documented retry strategy, and reads nothing of an error but code and retryAfter.
type agent struct {
	*session
	// waited stands in for the clock, for the agent and for the API's outages.
	waited atomic.Int64
	calls  []string
}

func (a *agent) retry(t *testing.T, tool, arguments string) *harness.Result {
	for attempt := 1; ; attempt++ {
		a.calls = append(a.calls, strings.TrimPrefix(tool, "foura_"))
		result := a.call(t, tool, arguments)
		if !result.IsError || !slices.Contains(passingCodes, result.Get("code")) || attempt == 3 {
			return result
		}
		wait := time.Second<<(attempt-1) + rand.N(time.Second)
		if seconds, err := strconv.ParseFloat(result.Get("retryAfter"), 64); err == nil {
			wait = time.Duration(seconds * float64(time.Second))
		}
		a.waited.Add(int64(min(wait, 30*time.Second)))
	}
}

func (a *agent) fetch(t *testing.T, tool, url string) *harness.Result {
	result := a.retry(t, tool, harness.Target(tool, url))
	if result.Get("code") != "forbidden" {
		return result
	}
	if result = a.retry(t, "foura_proxy", harness.Target("foura_proxy", url)); result.IsError || tool != "foura_browser" {
		return result
	}
	return a.retry(t, tool, harness.Target(tool, url, `"proxy":`+harness.Quote(result.Get("proxy"))+","))
}

// outage fails until the agent has waited that long.
func (a *agent) outage(length time.Duration, fault http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if a.waited.Load() < int64(length) {
			fault(w, r)
		} else {
			mockapi.Reply(200, `{"status":200,"data":"welcome"}`)(w, r)
		}
	}
}

func (a *agent) wantCalls(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(a.calls, want) {
		t.Errorf("the agent called %v, want %v", a.calls, want)
	}
	if n := len(a.api.Requests()); n > len(want) {
		t.Errorf("%d calls became %d requests to the API", len(want), n)
	}
}

func followStrategy(t *testing.T, s *session) {
	recovers := func(name string, fault http.HandlerFunc, length time.Duration, calls int) {
		t.Run("recovers from "+name, func(t *testing.T) {
			a := &agent{session: s}
			s.script(t, a.outage(length, fault))
			a.fetch(t, "foura_single", launch.Site).OK("data", "welcome")
			a.wantCalls(t, slices.Repeat([]string{"single"}, calls)...)
		})
	}
	recovers("a broken connection", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 3*time.Second, 3)
	recovers("a silent target", mockapi.Reply(200, `{"status":0,"error":"Operation timed out after 15000 milliseconds"}`), 3*time.Second, 3)
	recovers("the target's own limit", mockapi.Reply(200, `{"status":429,"headers":[{"retry-after":"20"}]}`), 20*time.Second, 2)
	for _, f := range failures {
		want := []string{"single"}
		if slices.Contains(passingCodes, f.code) {
			// Backoff alone would give up long before this outage ends.
			recovers(f.code, f.api, 20*time.Second, 2)
			want = slices.Repeat(want, 3)
		} else if f.code == "forbidden" {
			want = append(want, "proxy")
		}
		t.Run("stops at lasting "+f.code, func(t *testing.T) {
			a := &agent{session: s}
			s.script(t, f.api)
			a.fetch(t, "foura_single", f.target()).Fails(f.code)
			a.wantCalls(t, want...)
		})
	}
	for _, route := range [][]string{{"single", "proxy"}, {"browser", "proxy", "browser"}} {
		t.Run("gets past forbidden on "+route[0], func(t *testing.T) {
			a := &agent{session: s}
			s.script(t, nil)
			a.fetch(t, "foura_"+route[0], launch.Site+"/guarded").OK().Says("welcome")
			a.wantCalls(t, route...)
		})
	}
}
