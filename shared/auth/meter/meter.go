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
	"slices"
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
	// mostRemoved is about how many counters one write removes. DynamoDB limits the length of an update.
	mostRemoved = 100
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
	// BuysRenders is set if the built-in engine renders with the browser function, which has a price.
	BuysRenders bool
	// Freezes means that the process may stop between calls, so nothing can be left for later.
	Freezes bool
}

// A Meter is safe for concurrent use. Any number of them, in any processes, may share a Store.
type Meter struct {
	config  Config
	backlog *backlog
	*ledger

	// opening guards openedTotal. It is a channel so that a wait for it can end.
	opening     chan struct{}
	openedTotal state.Key
}

// New reads and writes nothing yet.
func New(config Config) *Meter {
	l := &ledger{store: config.Store, stale: map[state.Key][]string{}}
	return &Meter{config: config, ledger: l, backlog: newBacklog(config, l), opening: make(chan struct{}, 1)}
}

// Close writes the usage that is still in memory.
func (m *Meter) Close() { m.backlog.close() }

// A ledger writes to the Store, and tidies the items on the way. It is safe for concurrent use.
type ledger struct {
	store state.Store

	mu sync.Mutex
	// stale are counters that the next write to their item removes.
	stale map[state.Key][]string
}

func (l *ledger) count(ctx context.Context, changes ...state.Change) (state.Counters, error) {
	l.mu.Lock()
	stale := l.stale[changes[0].Key]
	for i, change := range changes {
		// A change may name a counter only once.
		remove := slices.DeleteFunc(slices.Concat(change.Remove, l.stale[change.Key]), func(name string) bool {
			return change.Set[name] != 0
		})
		slices.Sort(remove)
		changes[i].Remove = slices.Compact(remove)
		delete(l.stale, change.Key)
	}
	l.mu.Unlock()
	counters, err := l.store.Count(ctx, changes...)
	if err != nil {
		l.removeLater(changes[0].Key, stale...)
	}
	l.removeLater(changes[0].Key, staleCounters(counters, time.Now())...)
	return counters, err
}

// countOnce is count for a change that nothing else would keep from being counted twice, when its reply is lost
// and the SDK or the backlog repeats it. Each attempt at one change must have the same writeMark.
func (l *ledger) countOnce(ctx context.Context, change state.Change, mark string) (state.Counters, error) {
	change.Set[mark], change.Require = 1, append(change.Require, state.Range{Counter: mark})
	counters, err := l.count(ctx, change)
	if refused, wasRefused := errors.AsType[*state.RefusedError](err); wasRefused && refused.Found[0][mark] != 0 {
		counters, err = refused.Found[0], nil
	}
	if err == nil {
		l.removeLater(change.Key, mark)
	}
	return counters, err
}

func (l *ledger) removeLater(key state.Key, counters ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(counters) > 0 && len(l.stale[key]) < mostRemoved {
		l.stale[key] = append(l.stale[key], counters...)
	}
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
