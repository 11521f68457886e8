package object

import (
	"cmp"
	"context"
	"errors"

	"foura-mcp/shared/base/memory"
)

const (
	// MaxStream bounds one stream after decompression, and one page's content.
	MaxStream = 32 << 20
	// MaxNesting bounds recursion in values and in trees of objects.
	MaxNesting = 64
	// ItemCost is the price of one value, glyph or table entry, in bytes of work or of memory.
	ItemCost = 32

	workBetweenChecks = 1 << 16
)

// ErrTooComplex means that a limit of work or memory was passed.
var ErrTooComplex = errors.New("the PDF is too large or complex to read")

// MemoryLimit is the most that the reading of a file of this size may hold at one time.
func MemoryLimit(fileSize int) int {
	const least, perByte, most = 32 << 20, 64, 128 << 20
	return min(least+perByte*fileSize, most)
}

// StartingMemory is what a conversion reserves before it opens a file. Its Budget reserves more as the work grows.
const StartingMemory = 2 << 20

// memoryPerWork is the most memory that a unit of work leaves behind, in reading and in rendering the text.
const memoryPerWork = 16

// workLimit bounds the bytes that are decompressed, parsed and drawn, and so the time.
func workLimit(fileSize int) int {
	const least, perByte, most = 192 << 20, 512, 1 << 30
	return least + min(fileSize, (most-least)/perByte)*perByte
}

func newBudget(ctx context.Context, fileSize int) Budget {
	limit := MemoryLimit(fileSize)
	// The collector lets the heap grow to twice what is in use.
	return Budget{ctx: ctx, maxWork: workLimit(fileSize), memoryLeft: limit, mostReserved: 2 * limit}
}

// A Budget stops the reading when the context ends or a limit is passed. Its first error stays.
type Budget struct {
	ctx                 context.Context
	work, nextCheck     int
	maxWork, memoryLeft int
	// held is what Reserve took. reserved is what ctx's memory.Arena has granted, and never passes mostReserved.
	held, reserved, mostReserved int
	err                          error
}

// Spend accounts for work, and reports whether to go on.
func (b *Budget) Spend(work int) bool {
	b.work += work
	if b.work >= b.nextCheck {
		b.check()
	}
	return b.err == nil
}

func (b *Budget) check() {
	b.nextCheck = b.work + workBetweenChecks
	b.Fail(b.ctx.Err())
	if b.work > b.maxWork {
		b.Fail(ErrTooComplex)
	}
	b.Expect(0)
}

// Expect waits for the memory of the work so far and of that many bytes that are about to be made.
// It reports whether to go on.
func (b *Budget) Expect(size int) bool {
	const copies = 4
	needed := min(memoryPerWork*b.nextCheck+2*b.held+copies*size, b.mostReserved)
	if needed > max(b.reserved, StartingMemory) && b.err == nil {
		b.reserved = min(needed+needed/4, b.mostReserved)
		b.Fail(memory.From(b.ctx).Reserve(b.ctx, b.reserved))
	}
	return b.err == nil
}

// Reserve accounts for memory, and reports whether to go on.
func (b *Budget) Reserve(size int) bool {
	b.memoryLeft, b.held = b.memoryLeft-size, b.held+size
	if b.memoryLeft < 0 {
		b.Fail(ErrTooComplex)
	}
	return b.Expect(0)
}

// HasRoom reports whether that much memory could be reserved, for what the reading can do without.
func (b *Budget) HasRoom(size int) bool { return b.err == nil && size <= b.memoryLeft }

// Release gives back memory that Reserve took.
func (b *Budget) Release(size int) { b.memoryLeft, b.held = b.memoryLeft+size, b.held-size }

// Fail stops the reading, unless err is nil.
func (b *Budget) Fail(err error) { b.err = cmp.Or(b.err, err) }

// Err returns the reason why the reading stopped.
func (b *Budget) Err() error { return b.err }
