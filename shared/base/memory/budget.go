// Package memory bounds the bytes that calls hold at once, and lends them page-sized buffers.
//
// The process has one Budget. Each request, and each page that a call reads, has an Arena that draws on it.
// A call learns what it needs step by step, so calls that each hold a part could wait for one another
// for ever. To prevent that, one Arena at a time may overdraw the Budget. The peak is therefore the
// Budget's limit plus what the largest call needs. Callers share the limit by the rule of package fair,
// and take turns at the overdraft, which a Download never asks for while it waits for the network.
package memory

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"foura-mcp/shared/base/fair"
)

// ErrExhausted reports that a call's time ran out while it waited for memory.
var ErrExhausted = errors.New("no memory became free in time")

// An Arena is small while it holds at most 1/smallShare of the limit.
const smallShare = 32

// These are the eighths, of what other callers leave, up to which a caller is given memory for each purpose.
// Each leaves room for the next, so that not even one caller's small calls queue behind their large ones.
const (
	forDownloads   = 4
	forLargeArenas = 6
	forSmallArenas = 7
)

// A Budget is a number of bytes to share. It is safe for concurrent use.
type Budget struct {
	limit  int
	spools *fair.Slots

	// mu also guards the fields of every Arena of this Budget.
	mu sync.Mutex
	// used leaves out what the overdrawn Arena holds.
	used      fair.Tally
	overdrawn *Arena
	queue     []*claim
	peak      int
}

// A claim is a request for bytes that has to wait.
type claim struct {
	arena   *Arena
	bytes   int
	granted chan struct{}
}

// NewBudget returns a Budget of limit bytes.
func NewBudget(limit int) *Budget { return &Budget{limit: limit, spools: fair.NewSlots(mostSpools)} }

// Held returns the bytes that all Arenas hold now.
func (b *Budget) Held() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.held()
}

// Peak returns the most that was held since Peak was last called.
func (b *Budget) Peak() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	peak := b.peak
	b.peak = b.held()
	return peak
}

func (b *Budget) held() int {
	if b.overdrawn != nil {
		return b.used.Total() + b.overdrawn.held
	}
	return b.used.Total()
}

// reserve waits until the Arena has been given that many more bytes, or ctx ends. It is called with mu held.
func (b *Budget) reserve(ctx context.Context, arena *Arena, bytes int) error {
	if b.grant(arena, bytes) {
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
	return whyNotGranted(ctx)
}

func whyNotGranted(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), context.Canceled) {
		return context.Canceled
	}
	return ErrExhausted
}

// hasRoom reports whether a caller may have more bytes within some eighths of what the others leave.
func (b *Budget) hasRoom(caller fair.Caller, bytes, eighths int) bool {
	own, others := b.used.Of(caller)
	return own+bytes <= (b.limit-others)/8*eighths
}

// grant gives the Arena more bytes if it may have them now, by an overdraft if need be.
func (b *Budget) grant(arena *Arena, bytes int) bool {
	share := forLargeArenas
	if arena.held+bytes <= b.limit/smallShare {
		share = forSmallArenas
	}
	if b.grantWithin(arena, bytes, share) {
		return true
	}
	if b.overdrawn != nil {
		return false
	}
	b.overdrawn = arena
	b.used.Add(arena.caller, -arena.held)
	return b.grantWithin(arena, bytes, share)
}

// grantWithin is grant without a new overdraft.
func (b *Budget) grantWithin(arena *Arena, bytes, eighths int) bool {
	if b.overdrawn != arena && !b.hasRoom(arena.caller, bytes, eighths) {
		return false
	}
	b.charge(arena, bytes)
	arena.reserved += bytes
	return true
}

func (b *Budget) charge(arena *Arena, bytes int) {
	arena.held += bytes
	if b.overdrawn != arena {
		b.used.Add(arena.caller, bytes)
	}
	b.peak = max(b.peak, b.held())
}

// refund takes bytes back from an Arena, and passes them on to those that wait.
func (b *Budget) refund(arena *Arena, bytes int) {
	b.charge(arena, -bytes)
	if b.overdrawn == arena && (arena.held == 0 || b.hasRoom(arena.caller, arena.held, forLargeArenas)) {
		b.endOverdraft()
	}
	b.serveQueue()
}

func (b *Budget) endOverdraft() {
	caller := b.overdrawn.caller
	b.used.Add(caller, b.overdrawn.held)
	b.overdrawn = nil
	fair.SendToBack(b.queue, func(waiting *claim) bool { return waiting.arena.caller == caller })
}

// serveQueue grants each claim that fits. The first that does not gets the overdraft, so none waits for ever.
func (b *Budget) serveQueue() {
	b.queue = slices.DeleteFunc(b.queue, func(waiting *claim) bool {
		isGranted := b.grant(waiting.arena, waiting.bytes)
		if isGranted {
			close(waiting.granted)
		}
		return isGranted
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
