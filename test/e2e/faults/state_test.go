//go:build linux

package faults

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// test/e2e/teams checks who is refused during an outage of the table. These tests add the built programs, and how long it all takes.

var (
	tableThrottles = mockapi.Reply(400, `{"__type":"ProvisionedThroughputExceededException"}`, "Content-Type", "application/x-amz-json-1.0")
	billed         = mockapi.Reply(http.StatusOK, `{"status":200,"data":"fine"}`, "X-FourA-Credits", "2")
)

const hundredAMonth = "FOURA_MCP_BUDGET=100/month"

func withTable(aws *localaws.AWS) []string {
	return append(aws.Env(), "FOURA_MCP_STATE_TABLE="+aws.NewTable().Name)
}

func TestColdStartWithoutTheTableFailsClosed(t *testing.T) {
	onEachOutage(t, tableThrottles, func(t *testing.T, outage http.HandlerFunc) {
		api, aws := startAPI(t, billed), localaws.Start(t)
		env := launch.Env(t, api, append(withTable(aws), hundredAMonth)...)
		aws.Fail(outage)
		servers := []*launch.Server{launch.Lambda(t, env), launch.Serve(t, env)}
		for _, server := range servers {
			refusal := server.Post(harness.ToolCall(1, "foura_single", page))
			if refusal.Status != http.StatusServiceUnavailable || !strings.Contains(refusal.Body, "state") || len(api.Requests()) > 0 {
				t.Fatalf("want a 503 that names the state, and no fetch: %d %s", refusal.Status, refusal.Body)
			}
		}
		aws.Fail(nil)
		for n, server := range servers {
			launch.Until(t, "the server recovers", func() bool { return server.Request("ping", "{}").Status == http.StatusOK })
			server.Call("foura_single", page).OK("data", "fine", "budget_left", strconv.Itoa(98-2*n))
		}
	})
}

func TestACrawlOutlastsTheTable(t *testing.T) {
	onEachOutage(t, tableThrottles, func(t *testing.T, outage http.HandlerFunc) {
		aws := localaws.Start(t)
		var books atomic.Int64
		api := mockapi.Start(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if isBook := !strings.Contains(r.URL.Path, "."); isBook && books.Add(1) == 2 {
				aws.Fail(func(w http.ResponseWriter, r *http.Request) {
					if localaws.IsForTable(r) {
						outage(w, r)
					} else {
						aws.Emulator.ServeHTTP(w, r)
					}
				})
			}
			library(20<<10)(w, r)
		}))
		function := launch.Lambda(t, launch.Env(t, api, append(append(withTable(aws), withBucket(aws)...), hundredAMonth)...))
		const crawl = `{` + patient + `"url":%q,"query":"shelf","max_pages":10}`

		cut := function.Call("foura_crawl", crawl, launch.Site+"/book/0").OK("stopped", "service_unavailable", "budget_left", "").Says("The shelf holds")
		read := books.Load()
		if cut.Get("pages_read") != strconv.FormatInt(read, 10) || read >= 10 {
			t.Errorf("%d pages were paid for: %s", read, cut.Line())
		}
		aws.Fail(nil)
		// What could not be settled is still charged, once.
		left := function.Call("foura_crawl", crawl, cut.Get("offloaded_resource_uri")).OK("pages_stored", strconv.FormatInt(read+10, 10)).Get("budget_left")
		if sent := len(api.Requests()); left != strconv.Itoa(100-2*sent) {
			t.Errorf("%s credits are left after %d requests", left, sent)
		}
	})
}

// A process that is stopped in the middle of a write, as by Ctrl-Z, keeps the file's lock.
func TestALockedStateFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	limited, err := auth.People{Store: &state.File{Dir: dir}}.Add(t.Context(),
		auth.Person{Name: "ana", Limits: policy.Limits{Budget: policy.Budget{Credits: 100 * policy.Credit, Period: policy.Month}}})
	if err != nil {
		t.Fatal(err)
	}
	server := launch.Serve(t, launch.Env(t, startAPI(t, billed), "FOURA_MCP_STATE_DIR="+dir))
	server.As(limited).Call("foura_single", page).OK("budget_left", "98")

	lock := flock.New(filepath.Join(dir, "state.lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	server.As(limited).Call("foura_single", page).Fails("service_unavailable", "reason", "state_unavailable").Lacks(dir)
	server.Call("foura_single", page).OK("data", "fine")
	lock.Close()
	server.As(limited).Call("foura_single", page).OK("budget_left", "96")
}

// simulateWithTable is simulate with the emulator's table behind the aws peer. The test is given the handler that leads to it.
func simulateWithTable(t *testing.T, variables []string, test func(s *simulation, works http.HandlerFunc, table state.Table)) {
	for _, transport := range everyTransport {
		aws := localaws.Start(t)
		address, err := url.Parse(aws.URL)
		if err != nil {
			t.Fatal(err)
		}
		name := aws.NewTable().Name
		simulate(t, []string{transport}, append(variables, "FOURA_MCP_STATE_TABLE="+name), func(s *simulation) {
			emulator := httputil.NewSingleHostReverseProxy(address)
			emulator.Transport = &http.Transport{DisableKeepAlives: true} // An open socket would stop the clock.
			s.aws.script(emulator.ServeHTTP)
			s.upstream.script(billed)
			s.Call("foura_single", page).OK()
			test(s, emulator.ServeHTTP, state.Table{Name: name, Client: clientsOf(startPeer(s.t, emulator.ServeHTTP)).DynamoDB})
		})
	}
}

func delayed(delay time.Duration, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(delay)
		handler(w, r)
	}
}

const (
	// reserveTimeout is how long a limited call waits for its hold, and recordTimeout how long any call waits to be counted.
	reserveTimeout, recordTimeout = 5 * time.Second, time.Second
	tableLatency                  = 400 * time.Millisecond
)

func TestTimingOfTheTableForALimitedToken(t *testing.T) {
	simulateWithTable(t, []string{hundredAMonth}, func(s *simulation, works http.HandlerFunc, _ state.Table) {
		s.aws.script(delayed(tableLatency, works))
		s.takesExactly(2*tableLatency, "a slow table", func() { s.Call("foura_single", page).OK("budget_left", "96") })

		for _, outage := range outages(tableThrottles, reserveTimeout+recordTimeout) {
			s.aws.script(outage.handler)
			// foura_read retries this code when it comes from FourA, but must not wait for the table again.
			s.takes(outage.least, max(outage.most, 2*awsRetries), "refusing with the table "+outage.name, func() {
				s.Call("foura_read", page).Fails("service_unavailable", "reason", "state_unavailable")
			})
		}
		s.aws.script(works)
		s.takesExactly(0, "the next call", func() { s.Call("foura_single", page).OK("budget_left", "94") })

		if s.transport == "lambda" {
			s.functionTimeout = reserveTimeout
			s.aws.script(hang)
			s.Call("foura_single", page).Fails("service_unavailable")
		}
	})
}

func TestTimingOfTheTableForATokenWithoutLimits(t *testing.T) {
	simulateWithTable(t, nil, func(s *simulation, works http.HandlerFunc, table state.Table) {
		calls := int64(1)
		call := func() {
			calls++
			s.Call("foura_single", page).OK("data", "fine")
		}
		// Only on Lambda is usage written during the call.
		onLambda := func(wait time.Duration) time.Duration {
			if s.transport != "lambda" {
				return 0
			}
			return wait
		}
		s.aws.script(delayed(tableLatency, works))
		s.takesExactly(onLambda(tableLatency), "a slow table", call)

		for _, outage := range outages(tableThrottles, recordTimeout) {
			s.aws.script(outage.handler)
			s.takes(onLambda(outage.least), onLambda(outage.most), "the call that finds the table "+outage.name, call)
			time.Sleep(7 * time.Second) // A write in the background has then given up.
			s.takesExactly(0, "the next call", call)

			s.aws.script(works)
			time.Sleep(25 * time.Second)
			call()
			time.Sleep(2 * time.Second)
			usages, err := meter.ReadMonth(s.t.Context(), table, time.Now())
			if err != nil || len(usages) != 1 || usages[0].On(time.Now()).Calls != calls {
				s.t.Errorf("with the table back from %s, want %d calls in %+v, %v", outage.name, calls, usages, err)
			}
		}
	})
}
