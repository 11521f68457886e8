package teams

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// A pair is two real processes that share a state and an API.
type pair struct {
	api   *mockapi.API
	store state.Store
	start func() *launch.Server
}

// onEachPair gives a test a way to start processes, with a token that has a budget.
func onEachPair(t *testing.T, test func(t *testing.T, p pair)) {
	for _, c := range []struct {
		name             string
		launch           func(testing.TB, []string) *launch.Server
		onTable, byTotal bool
	}{
		{"serve on a file", launch.Serve, false, false},
		{"serve on a table, by the total", launch.Serve, true, true},
		{"lambda", launch.Lambda, true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, api := t.TempDir(), mockapi.Start(t, articlePage)
			p, env := pair{api: api, store: &state.File{Dir: dir}}, launch.Env(t, api, "FOURA_MCP_STATE_DIR="+dir)
			if c.onTable {
				aws := localaws.Start(t)
				table := aws.NewTable()
				p.store, env = table, append(append(env, aws.Env()...), "FOURA_MCP_STATE_TABLE="+table.Name)
			}
			person := auth.Person{Name: "ana", Limits: budget(credits)}
			if c.byTotal {
				person.Limits, env = policy.Limits{}, append(env, fmt.Sprintf("FOURA_MCP_TOTAL_BUDGET=%d/day", credits))
			}
			token := addToken(t, p.store, person)
			p.start = func() *launch.Server {
				server := c.launch(t, env)
				server.Token = token
				return server
			}
			test(t, p)
		})
	}
}

var single = harness.ToolCall(1, "foura_single", harness.Target("foura_single", launch.Site))

const (
	// The budget has room for paidCalls of raceCalls, at 2 credits each.
	raceCalls, paidCalls = 60, 20
	credits              = 2 * paidCalls
	// racers calls are in flight at once, and compete for the last credits. With many more, the emulated
	// table on a busy machine falls so far behind that the server rightly takes it for an outage.
	racers = 24
)

// race sends its calls, spread over the servers, and returns how many were admitted.
// Unless all were prompt, a write may have timed out: the budget must still hold, but need not be used up exactly.
func race(t *testing.T, servers ...*launch.Server) (admitted int, wasPrompt bool) {
	const stateTimeout = 5 * time.Second
	var paid, slow atomic.Int64
	var calls sync.WaitGroup
	inFlight := make(chan struct{}, racers)
	for i := range raceCalls {
		inFlight <- struct{}{}
		calls.Go(func() {
			defer func() { <-inFlight }()
			start := time.Now()
			_, reply, err := servers[i%len(servers)].Send(t.Context(), strings.NewReader(single))
			if time.Since(start) >= stateTimeout {
				slow.Add(1)
			}
			switch content := json.RawMessage(harness.Lookup(reply, "result.structuredContent")); {
			case harness.Lookup(content, "credits") == "2":
				paid.Add(1)
			case harness.Lookup(content, "code") == "plan_limit_budget":
			case harness.Lookup(content, "reason") != "state_unavailable" || slow.Load() == 0:
				t.Errorf("%v, %.300s", err, reply)
			}
		})
	}
	calls.Wait()
	if slow.Load() > 0 {
		t.Logf("%d calls were so slow that the server may have given up on the state", slow.Load())
	}
	return int(paid.Load()), slow.Load() == 0
}

func TestRacingCallsAreAdmittedExactly(t *testing.T) {
	onEachPair(t, func(t *testing.T, p pair) {
		admitted, wasPrompt := race(t, p.start(), p.start())
		sent, used := len(p.api.Requests()), usedToday(t, p.store)
		exact := meter.Day{Calls: raceCalls, Errors: raceCalls - paidCalls, Credits: credits * policy.Credit}
		if sent != admitted || sent > paidCalls || wasPrompt && (sent != paidCalls || used != exact) {
			t.Errorf("%d admitted, %d sent to the API, and the ledger has %+v", admitted, sent, used)
		}
	})
}

func TestTotalsAgreeAfterAProcessIsKilledMidCall(t *testing.T) {
	onEachPair(t, func(t *testing.T, p pair) {
		doomed, survivor := p.start(), p.start()
		arrived, ended := make(chan struct{}), make(chan struct{})
		p.api.Script(func(_ http.ResponseWriter, r *http.Request) {
			close(arrived)
			<-r.Context().Done()
		})
		go func() {
			defer close(ended)
			_, _, _ = doomed.Send(t.Context(), strings.NewReader(single)) // It gets no answer.
		}()
		<-arrived
		if err := doomed.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		<-ended
		p.api.Script(nil)

		// The API got the killed call and may have billed it, so its hold stands.
		admitted, wasPrompt := race(t, survivor, p.start())
		sent, used := len(p.api.Requests()), usedToday(t, p.store)
		isExact := sent == paidCalls && used.Credits == credits*policy.Credit
		if sent != admitted+1 || sent > paidCalls || wasPrompt && !isExact {
			t.Errorf("%d admitted, %d sent to the API, and the ledger has %+v", admitted, sent, used)
		}
		if wasPrompt {
			survivor.Call("foura_single", harness.Target("foura_single", launch.Site)).
				Fails("plan_limit_budget", "budget_left", "0")
		}
	})
}
