package pdf

import "context"

const (
	// maxWork bounds the bytes that are decompressed, parsed and drawn, and so the time.
	maxWork = 512 << 20
	// maxMemory bounds what is kept until the end: objects, fonts and the text.
	maxMemory = 96 << 20
	// maxStream bounds one stream after decompression, and one page's content.
	maxStream = 32 << 20
	// maxNesting bounds recursion in values and in the page tree.
	maxNesting = 64

	// itemCost is the price of one value, glyph or table entry, in bytes of work or of memory.
	itemCost = 32

	workBetweenChecks = 1 << 16
)

// budget stops the reading when the context ends or a limit is passed. Its first error stays.
type budget struct {
	ctx          context.Context
	work, memory int
	nextCheck    int
	err          error
}

// spend accounts for work, and reports whether to go on.
func (b *budget) spend(work int) bool {
	if b.work += work; b.work >= b.nextCheck {
		b.nextCheck = b.work + workBetweenChecks
		b.fail(b.ctx.Err())
		if b.work > maxWork {
			b.fail(errTooComplex)
		}
	}
	return b.err == nil
}

// keep accounts for memory, and reports whether to go on.
func (b *budget) keep(size int) bool {
	if b.memory += size; b.memory > maxMemory {
		b.fail(errTooComplex)
	}
	return b.err == nil
}

func (b *budget) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}
