// Package meter counts each caller's calls and credits, and refuses what a budget or a rate has no room for.
//
// Before an upstream request, a call that has limits is charged a hold, in one conditional write.
// Its next write, for another request or at its end, corrects the charge to what FourA reported.
// So a call with n requests writes n+1 times, and a crash leaves the hold charged.
package meter

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
)

const (
	// writeTimeout bounds each write of a call that has limits.
	writeTimeout = 5 * time.Second
	// mostAttempts bounds the repeats of a write that was refused for a reason that has since passed.
	mostAttempts = 10
)

var errUnsettled = errors.New("the ledger keeps refusing a change, although every limit has room for it")

// Config sets up a Meter.
type Config struct {
	Store state.Store
	Log   *slog.Logger
	// Total is the budget of everyone together.
	Total policy.Budget
	// Holds are charged before each request. Nil means that requests are free.
	Holds policy.Holds
	// Freezes means that the process may stop between calls, so nothing can be left for later.
	Freezes bool
}

// A Meter is safe for concurrent use. Any number of them, in any processes, may share a Store.
type Meter struct {
	config  Config
	backlog *backlog

	// opening guards openedTotal. It is a channel so that a wait for it can end.
	opening     chan struct{}
	openedTotal state.Key

	mu sync.Mutex
	// stale are counters that the next write to their item removes.
	stale map[state.Key][]string
}

// New reads and writes nothing yet.
func New(config Config) *Meter {
	return &Meter{config: config, backlog: newBacklog(config), opening: make(chan struct{}, 1), stale: map[state.Key][]string{}}
}

// Close writes the usage that is still in memory.
func (m *Meter) Close() { m.backlog.close() }

// count makes changes, and tidies their items on the way.
func (m *Meter) count(ctx context.Context, changes ...state.Change) (state.Counters, error) {
	m.mu.Lock()
	for i, change := range changes {
		changes[i].Remove = append(changes[i].Remove, m.stale[change.Key]...)
		delete(m.stale, change.Key)
	}
	m.mu.Unlock()
	counters, err := m.config.Store.Count(ctx, changes...)
	if stale := staleCounters(counters, time.Now()); len(stale) > 0 {
		m.mu.Lock()
		m.stale[changes[0].Key] = stale
		m.mu.Unlock()
	}
	return counters, err
}

// detached returns a context for a write that must happen even if the caller has hung up.
// It keeps to ctx's deadline, which on Lambda is the end of the process.
func detached(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	const leastTimeout = 250 * time.Millisecond
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, max(time.Until(deadline)/2, leastTimeout))
	}
	return context.WithTimeout(context.WithoutCancel(ctx), timeout)
}
