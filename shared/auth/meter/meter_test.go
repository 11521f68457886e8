package meter_test

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/state"
	"foura-mcp/shared/toolerr"
	"foura-mcp/test/fake/localaws"
)

func newMeter(store state.Store, total policy.Budget) *meter.Meter {
	return meter.New(meter.Config{Store: store, Log: slog.New(slog.DiscardHandler), Total: total, Holds: policy.DefaultHolds})
}

func monthly(credits policy.Credits) policy.Budget {
	return policy.Budget{Credits: credits * policy.Credit, Period: policy.Month}
}

func person(id byte, rules policy.Rules) *auth.Principal {
	return &auth.Principal{Name: strconv.Itoa(int(id)), ID: auth.ID{id}, Rules: rules}
}

func costing(credits float64) fetch.FetcherFunc {
	return func(context.Context, *fetch.Call) (*fetch.Reply, error) {
		return &fetch.Reply{API: fetch.APIResponse{Status: http.StatusOK, Credits: credits, HasCredits: true}}, nil
	}
}

// call makes a tool call of one request, and returns its refusal if there was one.
func call(ctx context.Context, m *meter.Meter, caller *auth.Principal, service fetch.Service, api fetch.Fetcher) (*toolerr.Error, meter.Receipt) {
	c := m.Begin(caller)
	_, err := c.Fetcher(api).Fetch(ctx, &fetch.Call{Service: service})
	return toolerr.Of(err), c.Finish(ctx, err != nil)
}

func today(t *testing.T, store state.Store) (sum meter.Day) {
	t.Helper()
	usages, err := meter.ReadMonth(t.Context(), store, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	for _, usage := range usages {
		sum = sum.Plus(usage.On(time.Now()))
	}
	return sum
}

// A tampered store passes each write through count.
type tampered struct {
	state.Store
	count func(write func() (state.Counters, error)) (state.Counters, error)
}

func (s *tampered) Count(ctx context.Context, changes ...state.Change) (state.Counters, error) {
	return s.count(func() (state.Counters, error) { return s.Store.Count(ctx, changes...) })
}

func TestOwnBudgetsAndTheTotalAdmitExactlyWhatFits(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		meters := []*meter.Meter{newMeter(open(), monthly(50)), newMeter(open(), monthly(50))}
		people := []*auth.Principal{person(1, policy.Rules{Budget: monthly(10)}), person(2, policy.Rules{Budget: monthly(30)}), person(3, policy.Rules{Budget: monthly(30)})}
		var admitted [3]atomic.Int64
		var group sync.WaitGroup
		for i := range 90 {
			group.Go(func() {
				refusal, _ := call(t.Context(), meters[i%2], people[i%3], fetch.Single, costing(2))
				if refusal == nil {
					admitted[i%3].Add(1)
				} else if refusal.Code != toolerr.PlanLimitBudget {
					t.Error(refusal)
				}
			})
		}
		group.Wait()
		a, b, c := admitted[0].Load(), admitted[1].Load(), admitted[2].Load()
		if got := today(t, open()); a+b+c != 25 || a > 5 || b > 15 || c > 15 || got != (meter.Day{Calls: 90, Errors: 65, Credits: 50 * policy.Credit}) {
			t.Errorf("admitted %d, %d and %d; the ledger has %+v", a, b, c, got)
		}
	})
}

// Every write is sent twice here, as when the SDK retries one whose answer was lost.
func TestTheLedgerEqualsWhatWasReportedEvenIfWritesRepeat(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		random := rand.New(rand.NewPCG(15, 1))
		store := &tampered{open(), func(write func() (state.Counters, error)) (state.Counters, error) {
			_, _ = write()
			return write()
		}}
		for _, total := range []policy.Budget{{}, monthly(9000)} {
			m, before := newMeter(store, total), today(t, open())
			want := before
			for range 10 {
				c := m.Begin(person(1, policy.Rules{Budget: monthly(9999), Rate: 1000}))
				var requests sync.WaitGroup
				for range 1 + random.IntN(4) {
					cost, service := float64(random.IntN(40))/4, []fetch.Service{fetch.Single, fetch.Browser, fetch.Auto}[random.IntN(3)]
					want.Credits += policy.CreditsOf(cost)
					requests.Go(func() {
						if _, err := c.Fetcher(costing(cost)).Fetch(t.Context(), &fetch.Call{Service: service}); err != nil {
							t.Error(err)
						}
					})
				}
				requests.Wait()
				want.Calls++
				limit := monthly(9999).Credits
				if total.Applies() {
					limit = total.Credits // It includes what was spent before it was set.
				}
				if receipt := c.Finish(t.Context(), false); receipt.Left == nil || *receipt.Left != limit-want.Credits {
					t.Fatalf("%v left, want %v", receipt.Left, limit-want.Credits)
				}
			}
			if got := today(t, open()); got != want {
				t.Errorf("the ledger has %+v, want %+v", got, want)
			}
		}
	})
}

func TestAHoldWhoseAnswerIsLostIsGivenBack(t *testing.T) {
	file := &state.File{Dir: t.TempDir()}
	var writes atomic.Int32
	store := &tampered{file, func(write func() (state.Counters, error)) (state.Counters, error) {
		counters, err := write()
		if writes.Add(1) == 1 {
			return nil, context.DeadlineExceeded
		}
		return counters, err
	}}
	refusal, _ := call(t.Context(), newMeter(store, policy.Budget{}), person(1, policy.Rules{Budget: monthly(10)}), fetch.Browser, costing(5))
	if got := today(t, file); refusal == nil || refusal.Reason != toolerr.ReasonStateUnavailable || got != (meter.Day{Calls: 1, Errors: 1}) {
		t.Errorf("%v, and the ledger has %+v", refusal, got)
	}
}

func TestARequestWithNoReportedCost(t *testing.T) {
	answering := func(status int) fetch.FetcherFunc {
		return func(context.Context, *fetch.Call) (*fetch.Reply, error) {
			return &fetch.Reply{API: fetch.APIResponse{Status: status}}, nil
		}
	}
	failing := func(err error) fetch.FetcherFunc {
		return func(context.Context, *fetch.Call) (*fetch.Reply, error) { return nil, err }
	}
	for name, c := range map[string]struct {
		api  fetch.Fetcher
		want policy.Credits
	}{
		"turned away":     {answering(429), 0},
		"gateway timeout": {answering(504), 10},
		"no header":       {answering(200), 10},
		"never sent":      {failing(toolerr.New(toolerr.ServiceUnavailable, toolerr.FromAPI, "unreachable")), 0},
		"cancelled":       {failing(context.Canceled), 10},
	} {
		store := &state.File{Dir: t.TempDir()}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, _ = call(ctx, newMeter(store, policy.Budget{}), person(1, policy.Rules{Budget: monthly(99)}), fetch.Browser, c.api)
		if got := today(t, store); got.Credits != c.want*policy.Credit || got.Calls != 1 {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestBudgetsStartAgainByUTC(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // The clock starts at 2000-01-01 00:00 UTC.
		m := newMeter(&state.File{Dir: t.TempDir()}, monthly(9))
		caller := person(1, policy.Rules{Budget: policy.Budget{Credits: 3 * policy.Credit, Period: policy.Day}})
		for _, step := range []struct {
			after  time.Duration
			cost   float64
			reason string
			resets string
		}{
			{0, 6, "", ""}, // A request may cost more than its hold.
			{24*time.Hour - time.Second, 2, toolerr.ReasonTokenBudget, "2000-01-02"},
			{time.Second, 2, "", ""},
			{24 * time.Hour, 2, toolerr.ReasonTotalBudget, "2000-02-01"},
			{29 * 24 * time.Hour, 2, "", ""},
		} {
			time.Sleep(step.after)
			refusal, receipt := call(t.Context(), m, caller, fetch.Single, costing(step.cost))
			if (refusal == nil) != (step.reason == "") || *receipt.Left < 0 ||
				refusal != nil && (refusal.Reason != step.reason || refusal.ResetsAt.Format(time.DateOnly) != step.resets || refusal.Retryable) {
				t.Errorf("at %v: %+v", time.Now().UTC(), refusal)
			}
		}
	})
}

func TestTheRateCountsToolCallsAndLeavesNoLitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &state.File{Dir: t.TempDir()}
		m, caller := newMeter(store, policy.Budget{}), person(1, policy.Rules{Rate: 2})
		time.Sleep(45 * time.Second)
		for range 70 {
			crashed := m.Begin(caller)
			for range 3 {
				if _, err := crashed.Fetcher(costing(2)).Fetch(t.Context(), &fetch.Call{Service: fetch.Single}); err != nil {
					t.Fatal(err)
				}
			}
			if receipt := m.Begin(caller).Finish(t.Context(), false); receipt.Refusal != nil {
				t.Fatal(receipt.Refusal)
			}
			refusal, receipt := call(t.Context(), m, caller, fetch.Single, costing(2))
			stored := m.Begin(caller).Finish(t.Context(), false)
			if refusal == nil || *refusal.RetryAfter != 15 || !refusal.Retryable || receipt.Refusal == nil || stored.Refusal == nil {
				t.Fatalf("%+v, %+v, %+v", refusal, receipt, stored)
			}
			time.Sleep(10 * time.Minute)
		}
		items, err := store.List(t.Context(), "usage 2000-01")
		if err != nil || len(items[0].Counters) > 16 || today(t, store) != (meter.Day{Calls: 210, Errors: 140,
			Credits: 140 * policy.Credit}) {
			t.Errorf("%+v, %v", items, err)
		}
	})
}

func TestACallerWithoutLimitsNeverWaitsForTheFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := &state.File{Dir: t.TempDir()}
		var writes atomic.Int32
		var broken atomic.Bool
		m := newMeter(&tampered{file, func(write func() (state.Counters, error)) (state.Counters, error) {
			writes.Add(1)
			if broken.Load() {
				return nil, errors.New("disk full")
			}
			return write()
		}}, policy.Budget{})
		stranger := person(2, policy.Rules{})
		stranger.OwnKey = "theirs"
		for range 500 {
			_, _ = call(t.Context(), m, person(1, policy.Rules{}), fetch.Single, costing(2))
			_, _ = call(t.Context(), m, stranger, fetch.Single, costing(2))
		}
		during := writes.Load()
		time.Sleep(2 * time.Second)
		if got := today(t, file); during != 0 || writes.Load() != 1 || got != (meter.Day{Calls: 500, Credits: 1000 * policy.Credit}) {
			t.Errorf("%d writes during the calls and %d in all; the ledger has %+v", during, writes.Load(), got)
		}

		broken.Store(true)
		_, _ = call(t.Context(), m, person(1, policy.Rules{}), fetch.Single, costing(2))
		time.Sleep(2 * time.Second)
		broken.Store(false)
		_, _ = call(t.Context(), m, person(1, policy.Rules{}), fetch.Single, costing(2))
		m.Close()
		if got := today(t, file); got.Calls != 502 {
			t.Errorf("after an outage and Close, the ledger has %+v", got)
		}
	})
}

// BenchmarkCall compares what the meter adds to a call with and without a budget, on a file.
func BenchmarkCall(b *testing.B) {
	for name, rules := range map[string]policy.Rules{"unlimited": {}, "budget": {Budget: monthly(1e9)}} {
		b.Run(name, func(b *testing.B) {
			m, caller, api := newMeter(&state.File{Dir: b.TempDir()}, policy.Budget{}), person(1, rules), costing(2)
			defer m.Close()
			for b.Loop() {
				_, _ = call(b.Context(), m, caller, fetch.Single, api)
			}
		})
	}
}

func TestTheTotalCountsWhatWasSpentWhileItWasOffOrDifferent(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		caller := person(1, policy.Rules{Rate: 100})
		for _, total := range []policy.Budget{monthly(9), monthly(50), {}, {Credits: 50 * policy.Credit, Period: policy.Day}} {
			if refusal, _ := call(t.Context(), newMeter(open(), total), caller, fetch.Single, costing(2)); refusal != nil {
				t.Fatal(refusal)
			}
		}
		refusal, receipt := call(t.Context(), newMeter(open(), monthly(9)), caller, fetch.Single, costing(2))
		if refusal == nil || refusal.Reason != toolerr.ReasonTotalBudget || *receipt.Left != policy.Credit {
			t.Errorf("with 8 of 9 credits spent: %v, and %v left", refusal, receipt.Left)
		}
	})
}

func TestAnInstanceWithTheOldTotalStillCountsTowardsTheNewOne(t *testing.T) {
	store, caller := &state.File{Dir: t.TempDir()}, person(1, policy.Rules{})
	before, after := newMeter(store, monthly(100)), newMeter(store, monthly(5))
	_, _ = call(t.Context(), after, caller, fetch.Single, costing(2))
	_, _ = call(t.Context(), before, caller, fetch.Single, costing(2))
	if refusal, _ := call(t.Context(), after, caller, fetch.Single, costing(2)); refusal == nil {
		t.Error("6 credits were admitted under a total of 5")
	}
}

func TestARefusedRequestDoesNotExemptItsCallFromTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, caller := newMeter(&state.File{Dir: t.TempDir()}, policy.Budget{}), person(1, policy.Rules{Budget: monthly(9), Rate: 1})
		_, _ = call(t.Context(), m, caller, fetch.Single, costing(2))
		// Waiting a minute would not help this call, so it hears of the budget.
		if refusal, receipt := call(t.Context(), m, caller, fetch.Browser, costing(5)); refusal.Code != toolerr.PlanLimitBudget || receipt.Refusal != nil {
			t.Errorf("%v, then %v", refusal, receipt.Refusal)
		}
		api := m.Begin(caller).Fetcher(costing(2))
		_, _ = api.Fetch(t.Context(), &fetch.Call{Service: fetch.Browser})
		if _, err := api.Fetch(t.Context(), &fetch.Call{Service: fetch.Single}); err == nil || toolerr.Of(err).Code != toolerr.RateLimited {
			t.Errorf("a second call in one minute gave %v", err)
		}
	})
}

func TestABudgetsRefusalSaysWhatCouldStillWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		holds := policy.Holds{"single": 5 * policy.Credit, "browser": 10 * policy.Credit, "auto": 160 * policy.Credit}
		m := meter.New(meter.Config{Store: &state.File{Dir: t.TempDir()}, Log: slog.New(slog.DiscardHandler), Holds: holds})
		caller := person(1, policy.Rules{Budget: monthly(13)})
		wantHint := func(service fetch.Service, phrase string) {
			t.Helper()
			if refusal, _ := call(t.Context(), m, caller, service, costing(2)); refusal == nil || !strings.Contains(refusal.Hint, phrase) {
				t.Errorf("%s: want %q in %+v", service, phrase, refusal)
			}
		}
		wantHint(fetch.Auto, "reserves only 5")
		_, _ = m.Begin(caller).Fetcher(costing(10)).Fetch(t.Context(), &fetch.Call{Service: fetch.Browser})
		wantHint(fetch.Single, "still running have reserved 10")
		time.Sleep(10 * time.Minute) // That call crashed.
		wantHint(fetch.Single, "Do not retry before it resets")
	})
}
