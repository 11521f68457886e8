// Package soak makes many mixed calls at once, and checks that nothing grows and nothing crosses callers.
package soak

import (
	"math/rand/v2"
	"net/http"
	"os"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/shared/fetch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/mocksearch"
)

const (
	connections = 64
	// heapSlackKiB is about 20 bytes for each call of a full run.
	heapSlackKiB = 2 << 10
)

func TestSoak(t *testing.T) {
	calls, rounds := 2000, 2
	isFull := os.Getenv("FOURA_MCP_SOAK") == "1"
	if isFull {
		calls, rounds = 100_000, 10
	}
	api, search := mockapi.Start(t, newSite()), mocksearch.SearXNG(t)
	search.Script(serveHits)
	targets, made := startServers(t, api, search), &totals{errands: make([]atomic.Int64, len(errands))}
	callers := make([]*caller, connections)
	for n := range callers {
		callers[n] = &caller{target: targets[n%len(targets)], number: n, totals: made, random: rand.New(rand.NewPCG(uint64(n), 1)),
			transport: &http.Transport{MaxConnsPerHost: 1, ResponseHeaderTimeout: 3 * time.Minute}}
		callers[n].issueLimitedToken(t)
	}

	time.Sleep(fetch.IdleTimeout) // Issuing the tokens left connections to the table, which must not count as idle use.
	idle := measure()
	var warm usage
	var busy time.Duration
	for round := 1; round <= rounds && !t.Failed(); round++ {
		start := time.Now()
		var running sync.WaitGroup
		for _, c := range callers {
			running.Go(func() { c.work(t, int64(calls*round/rounds)) })
		}
		running.Wait()
		busy += time.Since(start)
		// The mocks' own records would grow.
		api.Requests()
		search.Queries()

		now := settle(t, idle)
		t.Logf("after %d calls: %v", made.calls.Load(), now)
		if round == 1 {
			warm = now
		} else if now.heapKiB > warm.heapKiB+heapSlackKiB {
			t.Errorf("the live heap grew from %d to %d KiB", warm.heapKiB, now.heapKiB)
		}
	}
	for i, errand := range errands {
		runs := made.errands[i].Load()
		if t.Logf("%s: %d times", errand.name, runs); runs == 0 {
			t.Errorf("%s was never picked", errand.name)
		}
	}
	// Both give up after a time, so a short run on a loaded machine may see neither.
	cached, filtered := made.cached.Load(), made.filtered.Load()
	if t.Logf("%d copies used, %d runs of jq", cached, filtered); isFull && min(cached, filtered) == 0 {
		t.Error("the cache or jq never worked")
	}
	t.Logf("before any call: %v", idle)
	t.Logf("%d calls and %d MiB of replies in %v; peak resident memory, with callers and mocks: %s",
		made.calls.Load(), made.bytes.Load()>>20, busy.Round(time.Millisecond), peakResident())
}

// work runs errands until all callers together have made that many calls.
func (c *caller) work(t *testing.T, until int64) {
	defer c.transport.CloseIdleConnections()
	var deck []int
	for i, errand := range errands {
		for range errand.weight {
			deck = append(deck, i)
		}
	}
	for c.totals.calls.Load() < until && !t.Failed() {
		picked := deck[c.random.IntN(len(deck))]
		errand := errands[picked]
		c.totals.errands[picked].Add(1)
		c.nextPage()
		if err := errand.run(c); err != nil {
			t.Errorf("%s, for %s at %s: %v", errand.name, c.page.mark, c.site, err)
		}
	}
}

// settle waits for pooled connections to expire, after which no goroutine or descriptor may be left over.
func settle(t *testing.T, idle usage) usage {
	for deadline := time.Now().Add(fetch.IdleTimeout + time.Minute); ; time.Sleep(250 * time.Millisecond) {
		now := measure()
		if now.goroutines <= idle.goroutines && now.descriptors <= idle.descriptors {
			return now
		}
		if time.Now().After(deadline) {
			t.Errorf("the process holds %v, where it began with %v", now, idle)
			_ = pprof.Lookup("goroutine").WriteTo(t.Output(), 1)
			return now
		}
	}
}
