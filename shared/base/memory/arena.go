package memory

import (
	"context"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"foura-mcp/shared/base/fair"
)

// An Arena is the memory of one request or one page. It is safe for concurrent use.
// A nil Arena has no limit, and just allocates.
type Arena struct {
	budget *Budget
	caller fair.Caller
	parent *Arena
	forks  []*Arena
	lent   []*[]byte
	// held is all that the Arena is charged for. Of that, reserved is not yet in a buffer.
	held, reserved int
}

type arenaKey struct{}

// NewArena gives ctx an Arena in the share of ctx's fair.Caller. Release it once the reply is written.
func (b *Budget) NewArena(ctx context.Context) (context.Context, *Arena) {
	arena := &Arena{budget: b, caller: fair.CallerOf(ctx)}
	return arena.In(ctx), arena
}

// For is fair.WithCaller for a ctx whose Arena was made before its caller was known, and holds nothing yet.
func For(ctx context.Context, caller fair.Caller) context.Context {
	From(ctx).caller = caller
	return fair.WithCaller(ctx, caller)
}

// In returns ctx with this Arena as its own.
func (a *Arena) In(ctx context.Context) context.Context { return context.WithValue(ctx, arenaKey{}, a) }

// From returns ctx's Arena, or nil.
func From(ctx context.Context) *Arena {
	arena, _ := ctx.Value(arenaKey{}).(*Arena)
	return arena
}

// Fork gives ctx an Arena for one of a call's pages. It waits its own turn, and is released with its parent at the latest.
// Release it before waiting for memory anywhere else in the call: it may be the one that is overdrawn.
func Fork(ctx context.Context) (context.Context, *Arena) {
	parent := From(ctx)
	if parent == nil {
		return ctx, nil
	}
	ctx, fork := parent.budget.NewArena(ctx)
	parent.budget.mu.Lock()
	defer parent.budget.mu.Unlock()
	fork.parent, parent.forks = parent, append(parent.forks, fork)
	// The parent is about to wait for its forks, so it must not keep them from their turn.
	if parent.budget.overdrawn == parent {
		parent.budget.endOverdraft()
		parent.budget.serveQueue()
	}
	return ctx, fork
}

// Reserve waits until the Arena has that many bytes in hand, for buffers or for the caller's own allocations.
// Its error is ErrExhausted or context.Canceled. Bytes that are free are granted even if ctx has ended.
func (a *Arena) Reserve(ctx context.Context, bytes int) error {
	if a == nil {
		return nil
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	if bytes <= a.reserved {
		return nil
	}
	return a.budget.reserve(ctx, a, bytes-a.reserved)
}

// reserveIfFree is Reserve for a download. It neither waits nor overdraws.
func (a *Arena) reserveIfFree(bytes int) bool {
	if a == nil {
		return true
	}
	share := forDownloads
	if bytes <= firstRead {
		share = forSmallArenas
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return bytes <= a.reserved || a.budget.grantWithin(a, bytes-a.reserved, share)
}

// Settle ends a reservation. The Arena stays charged for kept bytes, which the caller allocated and still uses.
func (a *Arena) Settle(kept int) {
	if a == nil {
		return
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	unused := a.reserved - kept
	a.reserved = 0
	a.budget.refund(a, unused)
}

// IsOverrun reports whether the Arena's caller alone holds more than the whole Budget, apart from an overdraft.
// Only what is kept without a reservation can bring that about, so work that grows in that way must then stop.
func (a *Arena) IsOverrun() bool {
	if a == nil {
		return false
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	own, _ := a.budget.used.Of(a.caller)
	return own > a.budget.limit
}

// Buffer returns an empty buffer with at least that capacity, valid until Free or Release.
// It never waits, so Reserve must come before a large one.
func (a *Arena) Buffer(capacity int) []byte {
	if a == nil {
		return make([]byte, 0, capacity)
	}
	size := bufferSize(capacity)
	a.spend(size)
	buffer := borrow(size)
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.lent = append(a.lent, buffer)
	return *buffer
}

// spend takes bytes from the reservation, and charges the rest. A large buffer takes a while to make, so this comes first.
func (a *Arena) spend(bytes int) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	covered := min(bytes, a.reserved)
	a.reserved -= covered
	a.budget.charge(a, bytes-covered)
}

// Free gives one buffer back early. It ignores any slice that is not the start of one of this Arena's.
func (a *Arena) Free(buffer []byte) {
	if a == nil || cap(buffer) == 0 {
		return
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	i := slices.IndexFunc(a.lent, func(lent *[]byte) bool { return &(*lent)[:1][0] == &buffer[:1][0] })
	if i < 0 {
		return
	}
	size := cap(*a.lent[i])
	recycle(a.lent[i])
	a.lent = slices.Delete(a.lent, i, i+1)
	a.budget.refund(a, size)
}

// Release gives everything back, with all that the Arena's forks hold. Calling it again does no harm.
func (a *Arena) Release() {
	if a == nil {
		return
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	if a.parent != nil {
		a.parent.forks = slices.DeleteFunc(a.parent.forks, func(fork *Arena) bool { return fork == a })
	}
	a.release()
}

func (a *Arena) release() {
	for _, fork := range a.forks {
		fork.release()
	}
	for _, buffer := range a.lent {
		recycle(buffer)
	}
	a.forks, a.lent, a.reserved = nil, nil, 0
	a.budget.refund(a, a.held)
}

// Pooled buffers come in powers of two, from 4 KiB to 8 MiB. Larger ones are rare, and are left to the collector.
const smallestClass, largestClass = 12, 23

// smallestSpare is the size from which a pool keeps a spare.
const smallestSpare = 1 << 20

// A pool has the free buffers of one size. It is safe for concurrent use.
type pool struct {
	sync.Pool
	// spare is the first large buffer to be lent again. The Pool keeps one for each core, even when calls come one at a time.
	spare atomic.Pointer[weak.Pointer[[]byte]]
}

var pools [largestClass + 1]pool

// bufferSize rounds a capacity up to that of a pooled buffer, if there is one so large.
func bufferSize(capacity int) int {
	if capacity > 1<<largestClass {
		return capacity
	}
	return 1 << max(smallestClass, bits.Len(uint(max(capacity, 1)-1)))
}

func poolFor(size int) *pool {
	if size > 1<<largestClass {
		return nil
	}
	return &pools[bits.TrailingZeros(uint(size))]
}

// borrow returns an empty buffer of a size that bufferSize gave.
func borrow(size int) *[]byte {
	if p := poolFor(size); p != nil {
		if spare := p.spare.Swap(nil); spare != nil {
			if buffer := spare.Value(); buffer != nil {
				return buffer
			}
		}
		if buffer, ok := p.Get().(*[]byte); ok {
			return buffer
		}
	}
	return new(make([]byte, 0, size))
}

func recycle(buffer *[]byte) {
	p := poolFor(cap(*buffer))
	if p == nil || cap(*buffer) >= smallestSpare && p.spare.CompareAndSwap(nil, new(weak.Make(buffer))) {
		return
	}
	p.Put(buffer)
}
