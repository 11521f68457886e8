package memory

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"weak"
)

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
