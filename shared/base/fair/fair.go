// Package fair shares what a process has between its callers. One rule holds throughout: a caller may take most,
// but never all, of what the others leave. So one who is alone gets nearly everything, and the next still finds room.
package fair

import (
	"context"
	"slices"
)

// A Caller is a principal's id. The zero Caller is the user who started the process, and has nobody to leave room for.
type Caller [32]byte

type callerKey struct{}

// WithCaller says on whose behalf the work under ctx is done.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns what WithCaller set, or the zero Caller.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// A Tally counts what each caller holds. The zero value is ready to use. It is not safe for concurrent use.
type Tally struct {
	total int
	held  map[Caller]int
}

// Add changes what a caller holds by an amount, which may be negative.
func (t *Tally) Add(caller Caller, amount int) {
	if t.held == nil {
		t.held = map[Caller]int{}
	}
	t.total += amount
	if t.held[caller] += amount; t.held[caller] == 0 {
		delete(t.held, caller)
	}
}

// Total returns what all callers hold.
func (t *Tally) Total() int { return t.total }

// Of returns what a caller holds, and what all the others do.
func (t *Tally) Of(caller Caller) (own, others int) {
	own = t.held[caller]
	return own, t.total - own
}

// SendToBack moves the entries of a caller who has had a turn behind those of everyone else, so that callers take
// turns.
func SendToBack[T any](queue []T, isTheirs func(T) bool) {
	theirs := slices.DeleteFunc(slices.Clone(queue), func(entry T) bool { return !isTheirs(entry) })
	others := slices.DeleteFunc(queue, isTheirs)
	copy(queue[len(others):], theirs)
}
