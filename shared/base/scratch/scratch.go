// Package scratch lends page-sized buffers for the length of one request, so that
// large replies cost neither an allocation nor a collection each.
package scratch

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"
)

// ErrTooLarge reports input past the limit given to ReadAll.
var ErrTooLarge = errors.New("over the size limit")

// Buffers come in powers of two. Larger ones are rare, and are left to the collector.
const smallestClass, largestClass = 12, 23

var pools [largestClass + 1]sync.Pool

// Arena tracks the buffers lent to one request. A nil Arena just allocates.
type Arena struct {
	mu   sync.Mutex
	lent []*[]byte
	// turn, if set, is held from the first outsize buffer until Release.
	turn    *sync.Mutex
	hasTurn bool
}

type arenaKey struct{}

// With gives ctx a new Arena, which the caller releases once the reply is written.
func With(ctx context.Context) (context.Context, *Arena) {
	arena := new(Arena)
	return context.WithValue(ctx, arenaKey{}, arena), arena
}

// WithTurns is With for the calls of a batch. Those that share turn hold outsize
// buffers one at a time, so a batch needs little more memory than its largest call.
func WithTurns(ctx context.Context, turn *sync.Mutex) (context.Context, *Arena) {
	ctx, arena := With(ctx)
	arena.turn = turn
	return ctx, arena
}

// Provisional lets what is borrowed under ctx from now on be given back early.
// Nothing else may borrow from the same Arena meanwhile.
func Provisional(ctx context.Context) (giveBack func()) {
	a := From(ctx)
	if a == nil {
		return func() {}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	kept := len(a.lent)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.giveBack(kept)
	}
}

// From returns ctx's Arena, or nil.
func From(ctx context.Context) *Arena {
	arena, _ := ctx.Value(arenaKey{}).(*Arena)
	return arena
}

// Buffer returns an empty buffer with at least that capacity, valid until Release.
func (a *Arena) Buffer(capacity int) []byte {
	class := max(classOf(capacity), smallestClass)
	if a == nil {
		return make([]byte, 0, capacity)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if class > largestClass {
		if a.turn != nil && !a.hasTurn {
			a.turn.Lock()
			a.hasTurn = true
		}
		return make([]byte, 0, capacity)
	}
	buffer, ok := pools[class].Get().(*[]byte)
	if !ok {
		buffer = new(make([]byte, 0, 1<<class))
	}
	a.lent = append(a.lent, buffer)
	return *buffer
}

// Release takes every buffer back.
func (a *Arena) Release() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.giveBack(0)
	if a.hasTurn {
		a.hasTurn = false
		a.turn.Unlock()
	}
}

func (a *Arena) giveBack(kept int) {
	for _, buffer := range a.lent[kept:] {
		pools[classOf(cap(*buffer))].Put(buffer)
	}
	a.lent = a.lent[:kept]
}

func classOf(capacity int) int { return bits.Len(uint(max(capacity, 1) - 1)) }

// ReadAll reads at most limit bytes. size is the expected length, or negative if unknown.
func (a *Arena) ReadAll(r io.Reader, size int64, limit int) ([]byte, error) {
	if size > int64(limit) {
		return nil, ErrTooLarge
	}
	if size < 0 {
		size = int64(min(limit, 1<<16-1))
	}
	// The spare byte lets the last read see the end without growing the buffer.
	buffer := a.Buffer(int(size) + 1)
	for {
		n, err := r.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		switch {
		case len(buffer) > limit:
			return nil, ErrTooLarge
		case err == io.EOF:
			return buffer, nil
		case err != nil:
			return nil, err
		case len(buffer) == cap(buffer):
			grown := 4 * len(buffer)
			if grown >= limit {
				grown = limit + 1
			}
			buffer = append(a.Buffer(grown), buffer...)
		}
	}
}
