// Package memory bounds the bytes that calls hold at once, and lends them page-sized buffers.
//
// The process has one Budget. Each request, and each page that a call reads, has an Arena that draws on it.
// A call learns what it needs step by step, so calls that each hold a part could wait for one another
// for ever. To prevent that, one Arena at a time may overdraw the Budget. The peak is therefore the
// Budget's limit plus what the largest call needs.
package memory

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// ErrExhausted reports that a call's time ran out while it waited for memory.
var ErrExhausted = errors.New("no memory became free in time")

const (
	// An Arena is small while it holds at most 1/smallShare of the limit. Small ones do not queue behind large ones.
	smallShare = 32
	// Large Arenas leave 1/spareShare of the limit to the small ones.
	spareShare = 8
)

// A Budget is a number of bytes to share. It is safe for concurrent use.
type Budget struct {
	limit int

	// mu also guards the fields of every Arena of this Budget.
	mu sync.Mutex
	// used leaves out what the overdrawn Arena holds.
	used      int
	overdrawn *Arena
	queue     []*claim
}

// A claim is a request for bytes that has to wait.
type claim struct {
	arena   *Arena
	bytes   int
	granted chan struct{}
}

// NewBudget returns a Budget of limit bytes.
func NewBudget(limit int) *Budget { return &Budget{limit: limit} }

// Held returns the bytes that all Arenas hold now.
func (b *Budget) Held() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.overdrawn != nil {
		return b.used + b.overdrawn.held
	}
	return b.used
}

// reserve waits until the Arena has been given that many more bytes, or ctx ends. It is called with mu held.
func (b *Budget) reserve(ctx context.Context, arena *Arena, bytes int) error {
	if b.grant(arena, bytes, len(b.queue) == 0) {
		return nil
	}
	waiting := &claim{arena: arena, bytes: bytes, granted: make(chan struct{})}
	b.queue = append(b.queue, waiting)
	b.mu.Unlock()
	select {
	case <-waiting.granted:
	case <-ctx.Done():
	}
	b.mu.Lock()

	place := slices.Index(b.queue, waiting)
	if place < 0 {
		return nil
	}
	b.queue = slices.Delete(b.queue, place, place+1)
	b.serveQueue()
	if errors.Is(context.Cause(ctx), context.Canceled) {
		return context.Canceled
	}
	return ErrExhausted
}

// grant gives the Arena more bytes if it may have them now. Large claims are served in order.
func (b *Budget) grant(arena *Arena, bytes int, isFirst bool) bool {
	isSmall := arena.held+bytes <= b.limit/smallShare
	switch {
	case b.overdrawn == arena:
	case isSmall && b.used+bytes <= b.limit:
	case isFirst && b.used+bytes <= b.largeLimit():
	case isFirst && b.overdrawn == nil:
		b.overdrawn = arena
		b.used -= arena.held
	default:
		return false
	}
	b.charge(arena, bytes)
	arena.reserved += bytes
	return true
}

func (b *Budget) largeLimit() int { return b.limit - b.limit/spareShare }

func (b *Budget) charge(arena *Arena, bytes int) {
	arena.held += bytes
	if b.overdrawn != arena {
		b.used += bytes
	}
}

// refund takes bytes back from an Arena, and passes them on to those that wait.
func (b *Budget) refund(arena *Arena, bytes int) {
	b.charge(arena, -bytes)
	if b.overdrawn == arena && (arena.held == 0 || b.used+arena.held <= b.largeLimit()) {
		b.endOverdraft()
	}
	b.serveQueue()
}

func (b *Budget) endOverdraft() {
	b.used += b.overdrawn.held
	b.overdrawn = nil
}

func (b *Budget) serveQueue() {
	isFirst := true
	b.queue = slices.DeleteFunc(b.queue, func(waiting *claim) bool {
		if !b.grant(waiting.arena, waiting.bytes, isFirst) {
			isFirst = false
			return false
		}
		close(waiting.granted)
		return true
	})
}

// defaultSize is the most that the process takes unless it is told to. More would only let more pages wait for the CPU.
const defaultSize = 768 << 20

// A Size is the memory, in bytes, that the process should stay within.
type Size int

// Available is the container's memory, or else the machine's, up to 768 MiB.
func Available() Size {
	has, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return defaultSize
	}
	return Size(min(has, defaultSize))
}

// Budget is what calls may hold together. The rest is for the one overdrawn call, garbage, and the program itself.
func (s Size) Budget() *Budget { return NewBudget(int(s / 4)) }

// GCPercent has the collector run half as often as Go's default, which a heap with a limit can afford.
// The usual heap is so small that it would otherwise run every few calls.
const GCPercent = 200

// LimitHeap has the collector keep garbage within the Size. GOMEMLIMIT and GOGC win over it. It affects the whole process.
func (s Size) LimitHeap() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(s) * 6 / 10)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(GCPercent)
	}
}
