package meter

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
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
	ledger *ledger
	// flushing is held during a flush, so that close can wait for one.
	flushing sync.Mutex

	mu      sync.Mutex
	entries map[entryKey]entry
	// unconfirmed entries were sent, and may or may not have landed. They are sent again as they are.
	unconfirmed []entry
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
	// mark is set once the entry has been sent.
	mark string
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

func newBacklog(config Config, l *ledger) *backlog {
	return &backlog{config: config, ledger: l, entries: map[entryKey]entry{}}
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
	b.schedule()
}

// schedule needs b.mu.
func (b *backlog) schedule() {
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
	queues := map[entryKey][]entry{}
	for _, e := range slices.AppendSeq(b.unconfirmed, maps.Values(b.entries)) {
		queues[e.key()] = append(queues[e.key()], e)
	}
	b.entries, b.unconfirmed, b.timer = map[entryKey]entry{}, nil, nil
	b.mu.Unlock()

	var writes sync.WaitGroup
	for _, queue := range queues {
		writes.Go(func() { b.write(ctx, queue) })
	}
	writes.Wait()
}

// write sends one person's entries in order. It stops at a failure, so that an outage leaves only one unconfirmed.
func (b *backlog) write(ctx context.Context, queue []entry) {
	for i := range queue {
		e := &queue[i]
		e.mark = cmp.Or(e.mark, newMark(writeMark, time.Now()))
		_, err := b.ledger.countOnce(ctx, e.change(), e.mark)
		if err != nil && !errors.Is(err, state.ErrNoFolder) {
			b.config.Log.Warn("usage cannot be recorded", "token", e.name, "error", err)
			b.putBack(queue[i:])
			return
		}
	}
}

func (b *backlog) putBack(entries []entry) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pausedUntil = refresh.WallClock().Add(pauseAfterFailure)
	for _, e := range entries {
		if e.mark == "" {
			b.merge(e)
		} else {
			b.unconfirmed = append(b.unconfirmed, e)
		}
	}
	b.schedule()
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
