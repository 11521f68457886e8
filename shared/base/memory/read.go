package memory

import (
	"context"
	"errors"
	"io"
)

// ErrTooLarge reports input past the limit given to ReadAll or Download.
var ErrTooLarge = errors.New("over the size limit")

const (
	// firstRead is all that a large body is given until it has begun to arrive.
	firstRead = 64 << 10
	// trustedSize is the largest expected length that gets its whole buffer at once.
	trustedSize = 1 << 20
	// A buffer of unknown length grows fourfold up to this size, and twofold after it.
	fastGrowthEnd = 4 << 20
)

// ReadAll reads at most limit bytes into a buffer of ctx's Arena, waiting for memory as it needs more.
// size is the expected length, or negative if it is unknown. When r fails, the result is what had arrived.
// A body that comes from a caller or a target takes Download instead.
func ReadAll(ctx context.Context, r io.Reader, size int64, limit int) ([]byte, error) {
	if size > int64(limit) {
		return nil, ErrTooLarge
	}
	return readOn(ctx, nil, r, int(size), limit)
}

// readOn is ReadAll after the start that is in a buffer of the Arena's.
func readOn(ctx context.Context, start []byte, r io.Reader, size, limit int) ([]byte, error) {
	arena := From(ctx)
	var refusal error
	buffer, err := fill(arena, start, r, limit, func(filled int) (int, error) {
		capacity := nextCapacity(filled, size, limit)
		refusal = arena.Reserve(ctx, bufferSize(capacity))
		return capacity, refusal
	})
	if refusal != nil {
		arena.Free(buffer)
		return nil, refusal
	}
	return buffer, err
}

// fill appends all of r to a buffer. Whenever that is full, grow reserves a larger one and returns its capacity.
func fill(arena *Arena, buffer []byte, r io.Reader, limit int, grow func(filled int) (int, error)) ([]byte, error) {
	for {
		if len(buffer) == cap(buffer) {
			capacity, err := grow(len(buffer))
			if err != nil {
				return buffer, err
			}
			outgrown := buffer
			buffer = append(arena.Buffer(capacity), outgrown...)
			arena.Free(outgrown)
		}
		n, err := r.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		switch {
		case len(buffer) > limit:
			arena.Free(buffer)
			return nil, ErrTooLarge
		case err == io.EOF:
			return buffer, nil
		case err != nil:
			return buffer, err
		}
	}
}

// nextCapacity sizes the buffer that follows a full one. A spare byte lets the last read see the end.
func nextCapacity(filled, expected, limit int) int {
	switch {
	case filled == 0 && (expected < 0 || expected > trustedSize):
		return firstRead
	case filled <= expected:
		return expected + 1
	case filled < fastGrowthEnd:
		return min(4*filled, limit+1)
	case 2*filled < limit:
		return 2 * filled
	}
	return limit + 1
}
