package meter

import (
	"context"
	"errors"
	"sync"
	"time"

	"foura-mcp/shared/store/state"
)

const (
	// flushDelay is how long usage stays in memory, in a process that can write it later.
	flushDelay = time.Second
	// flushTimeout is the longest that a caller without limits waits for the state.
	flushTimeout = time.Second
	// pauseAfterFailure spares those callers a wait on every call during an outage.
	pauseAfterFailure = 15 * time.Second
)

// A backlog gathers the usage of callers who have no limits, so that their calls need not wait for the state.
// It is safe for concurrent use.
type backlog struct {
	config Config
	// flushing is held during a flush, so that close can wait for one.
	flushing sync.Mutex

	mu          sync.Mutex
	changes     map[state.Key]state.Change
	timer       *time.Timer
	pausedUntil time.Time
	closed      bool
}

func newBacklog(config Config) *backlog {
	return &backlog{config: config, changes: map[state.Key]state.Change{}}
}

// add takes over the change. In a process that freezes, it is written before add returns.
func (b *backlog) add(ctx context.Context, change state.Change) {
	b.mu.Lock()
	b.merge(change)
	writeNow := b.config.Freezes && !time.Now().Round(0).Before(b.pausedUntil)
	b.mu.Unlock()
	if writeNow {
		ctx, cancel := lingering(ctx, flushTimeout)
		defer cancel()
		b.flush(ctx)
	}
}

// merge needs b.mu.
func (b *backlog) merge(change state.Change) {
	earlier := b.changes[change.Key]
	for counter, amount := range earlier.Add {
		change.Add[counter] += amount
	}
	change.Set[lastUse] = max(change.Set[lastUse], earlier.Set[lastUse])
	b.changes[change.Key] = change
	if b.timer == nil && !b.config.Freezes && !b.closed {
		b.timer = time.AfterFunc(max(flushDelay, time.Until(b.pausedUntil)), b.flushUnhurried)
	}
}

func (b *backlog) flushUnhurried() {
	b.flushing.Lock()
	defer b.flushing.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	b.flush(ctx)
}

func (b *backlog) flush(ctx context.Context) {
	b.mu.Lock()
	changes := b.changes
	b.changes, b.timer = map[state.Key]state.Change{}, nil
	b.mu.Unlock()

	var writes sync.WaitGroup
	for _, change := range changes {
		writes.Go(func() { b.write(ctx, change) })
	}
	writes.Wait()
}

func (b *backlog) write(ctx context.Context, change state.Change) {
	_, err := b.config.Store.Count(ctx, change)
	if err == nil || errors.Is(err, state.ErrNoFolder) {
		return
	}
	b.config.Log.Warn("usage cannot be recorded", "token", change.Data, "error", err)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pausedUntil = time.Now().Round(0).Add(pauseAfterFailure)
	// A write that timed out may still land, and would then be counted twice.
	if ctx.Err() == nil {
		b.merge(change)
	}
}

func (b *backlog) close() {
	b.mu.Lock()
	b.closed = true
	if b.timer != nil {
		b.timer.Stop()
	}
	b.mu.Unlock()
	b.flushUnhurried()
}

// lingering returns a context for a write that must happen even if the caller has hung up.
// It keeps to ctx's deadline, which on Lambda is the end of the process.
func lingering(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	const leastTimeout = 250 * time.Millisecond
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, max(time.Until(deadline)/2, leastTimeout))
	}
	return context.WithTimeout(context.WithoutCancel(ctx), timeout)
}
