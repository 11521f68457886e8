package scratch

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/iotest"
)

func TestReadAllKeepsEveryByteAndTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	source := make([]byte, 400_000)
	for i := range source {
		source[i] = byte(random.Uint32())
	}
	for range 200 {
		_, arena := With(t.Context())
		data := source[:random.IntN(len(source))>>random.IntN(16)]
		limit := max(0, len(data)+random.IntN(3)-1)
		size := []int64{-1, int64(len(data)), int64(len(data) / 3)}[random.IntN(3)]
		got, err := arena.ReadAll(iotest.HalfReader(bytes.NewReader(data)), size, limit)
		if len(data) > limit && !errors.Is(err, ErrTooLarge) || len(data) <= limit && (err != nil || !bytes.Equal(got, data)) {
			t.Fatalf("%d bytes, announced as %d, limit %d: got %d, %v", len(data), size, limit, len(got), err)
		}
		arena.Release()
	}
}

func TestBuffersOnLoanDoNotOverlap(t *testing.T) {
	ctx, arena := With(t.Context())
	defer arena.Release()
	kept := append(arena.Buffer(10), "kept"...)
	giveBack := Provisional(ctx)
	arena.Buffer(10)
	giveBack()
	for range 10 {
		_ = append(arena.Buffer(10), "lost"...)
	}
	if string(kept) != "kept" {
		t.Errorf("got %q", kept)
	}
}

func TestOutsizeBuffersTakeTurns(t *testing.T) {
	var turn sync.Mutex
	_, arena := WithTurns(t.Context(), &turn)
	isFree := func() bool {
		free := turn.TryLock()
		if free {
			turn.Unlock()
		}
		return free
	}
	arena.Buffer(1 << largestClass)
	before := isFree()
	arena.Buffer(1<<largestClass + 1)
	arena.Buffer(1<<largestClass + 1)
	during := isFree()
	if arena.Release(); !before || during || !isFree() {
		t.Errorf("free before: %v, during: %v, after: %v", before, during, isFree())
	}
}
