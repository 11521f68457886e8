package server

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/splice"
)

func TestAStalledReaderHoldsNoMemoryAndStillGetsItsWholeReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random, budget := rand.NewChaCha8([32]byte{}), memory.NewBudget(1<<30)
		for range 30 {
			_, arena := budget.NewArena(t.Context())
			var parts splice.Parts
			for range 1 + random.Uint64()%5 {
				size := int(random.Uint64()%(3*pieceSize)) >> (random.Uint64() % 12)
				part := arena.Buffer(size)[:size]
				_, _ = random.Read(part)
				parts = append(parts, part)
			}
			want := bytes.Join(parts, nil)
			client, connection := io.Pipe()
			go func() { connection.CloseWithError(send(connection, parts, arena)) }()

			start := make([]byte, random.Uint64()%uint64(len(want)+1))
			_, _ = io.ReadFull(client, start)
			time.Sleep(time.Second)
			held := budget.Held()
			rest, err := io.ReadAll(client)
			if held != 0 && len(want) > 0 || err != nil || !bytes.Equal(append(start, rest...), want) {
				t.Fatalf("after %d of %d bytes, %d were held; then came %d and %v", len(start), len(want), held, len(rest), err)
			}
			arena.Release()
		}
		synctest.Wait()
		if spooled.Load() != 0 {
			t.Errorf("%d bytes are still in files", spooled.Load())
		}
	})
}
