package meter

import (
	"context"
	"errors"
	"sync"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/base/refresh"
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
	entries     map[entryKey]entry
	timer       *time.Timer
	pausedUntil time.Time
	closed      bool
}

// An entry is what one person did on one day, and has not been written yet.
type entry struct {
	id   auth.ID
	name string
	// last is when the latest of the calls began.
	last time.Time
	Day
}

type entryKey struct {
	id  auth.ID
	day int64
}

func (e entry) key() entryKey { return entryKey{e.id, policy.Day.End(e.last).Unix()} }

func (e entry) change() state.Change {
	change := spending(usageKey(e.id, e.last), e.last, e.Credits)
	change.Data, change.Set[lastUse] = e.name, e.last.Unix()
	change.Add[onDay(callsOnDay, e.last)], change.Add[onDay(errorsOnDay, e.last)] = e.Calls, e.Errors
	if e.Searches > 0 {
		change.Add[onDay(searchesOnDay, e.last)] = e.Searches
	}
	return change
}

func newBacklog(config Config) *backlog {
	return &backlog{config: config, entries: map[entryKey]entry{}}
}

// add records a call. In a process that freezes, it is written before add returns.
func (b *backlog) add(ctx context.Context, call entry) {
	b.mu.Lock()
	b.merge(call)
	writeNow := b.config.Freezes && !refresh.WallClock().Before(b.pausedUntil)
	b.mu.Unlock()
	if writeNow {
		ctx, cancel := detached(ctx, flushTimeout)
		defer cancel()
		b.flush(ctx)
	}
}

// merge needs b.mu.
func (b *backlog) merge(e entry) {
	key := e.key()
	earlier := b.entries[key]
	e.Day = e.Plus(earlier.Day)
	if earlier.last.After(e.last) {
		e.last = earlier.last
	}
	b.entries[key] = e
	if b.timer == nil && !b.config.Freezes && !b.closed {
		b.timer = time.AfterFunc(max(flushDelay, time.Until(b.pausedUntil)), b.flushAll)
	}
}

// flushAll is for when no caller waits, so it allows the state more time.
func (b *backlog) flushAll() {
	b.flushing.Lock()
	defer b.flushing.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	b.flush(ctx)
}

func (b *backlog) flush(ctx context.Context) {
	b.mu.Lock()
	entries := b.entries
	b.entries, b.timer = map[entryKey]entry{}, nil
	b.mu.Unlock()

	var writes sync.WaitGroup
	for _, e := range entries {
		writes.Go(func() { b.write(ctx, e) })
	}
	writes.Wait()
}

func (b *backlog) write(ctx context.Context, e entry) {
	_, err := b.config.Store.Count(ctx, e.change())
	if err == nil || errors.Is(err, state.ErrNoFolder) {
		return
	}
	b.config.Log.Warn("usage cannot be recorded", "token", e.name, "error", err)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pausedUntil = refresh.WallClock().Add(pauseAfterFailure)
	// A write that timed out may still land, and would then be counted twice.
	if ctx.Err() == nil {
		b.merge(e)
	}
}

func (b *backlog) close() {
	b.mu.Lock()
	b.closed = true
	if b.timer != nil {
		b.timer.Stop()
	}
	b.mu.Unlock()
	b.flushAll()
}
