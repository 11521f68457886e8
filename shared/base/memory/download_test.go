package memory

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"foura-mcp/shared/base/fair"
)

func TestDownloadGivesEveryLengthWithAndWithoutADisk(t *testing.T) {
	for _, folder := range []string{t.TempDir(), filepath.Join(t.TempDir(), "missing")} {
		t.Setenv("TMPDIR", folder)
		source := rand.NewChaCha8([32]byte{})
		random := rand.New(source)
		for range 60 {
			text := make([]byte, random.IntN(mib)>>random.IntN(12))
			_, _ = source.Read(text)
			size := []int64{-1, 0, int64(len(text)), int64(len(text) / 3)}[random.IntN(4)]
			budget := NewBudget(4 * mib >> random.IntN(12))
			ctx, arena := budget.NewArena(t.Context())
			got, err := Download(ctx, bytes.NewReader(text), size, len(text))
			if err != nil || !bytes.Equal(got, text) || budget.Held() != cap(got) {
				t.Fatalf("%d bytes, announced as %d: got %d, %v, with %d held", len(text), size, len(got), err,
					budget.Held())
			}
			arena.Release()
			if _, err := Download(ctx, bytes.NewReader(append(text, 0)), size, len(text)); !errors.Is(err,
				ErrTooLarge) {
				t.Fatalf("one byte over %d gave %v", len(text), err)
			}
			got, err = Download(ctx, io.MultiReader(bytes.NewReader(text), iotest.ErrReader(io.ErrClosedPipe)), size,
				mib)
			if !errors.Is(err, io.ErrClosedPipe) || !bytes.Equal(got, text) {
				t.Fatalf("of %d bytes before a failure, got %d and %v", len(text), len(got), err)
			}
			arena.Release()
		}
	}
}

// A pause is a reader that ends after a while.
type pause time.Duration

func (p pause) Read([]byte) (int, error) {
	time.Sleep(time.Duration(p))
	return 0, io.EOF
}

func TestSlowDownloadsHoldNothingThatAnotherCallerNeeds(t *testing.T) {
	const limit, size = 2 * mib, mib / 2
	file := make([]byte, size)
	for _, arrived := range []int{0, 100, size / 4, size - 1} {
		synctest.Test(t, func(t *testing.T) {
			budget := NewBudget(limit)
			download := func(caller byte, r io.Reader) {
				ctx, arena := budget.NewArena(fair.WithCaller(t.Context(), fair.Caller{caller}))
				defer arena.Release()
				got, err := Download(ctx, r, size, size)
				if err := errors.Join(err, arena.Reserve(ctx, 2*limit)); err != nil || len(got) != size {
					t.Errorf("got %d bytes and %v", len(got), err)
				}
			}
			var greedy sync.WaitGroup
			for range 60 {
				greedy.Go(func() {
					download(1, io.MultiReader(bytes.NewReader(file[:arrived]), pause(time.Minute),
						bytes.NewReader(file[arrived:])))
				})
			}
			synctest.Wait()
			start := time.Now()
			if download(2, bytes.NewReader(file)); time.Since(start) > 0 {
				t.Errorf("beside downloads that stall after %d bytes, another waited %v", arrived, time.Since(start))
			}
			greedy.Wait()
			if peak := budget.Peak(); budget.Held() != 0 || peak > 3*limit+2*size {
				t.Errorf("%d bytes were held at once, and %d for good", peak, budget.Held())
			}
		})
	}
}

func TestCallersTakeTurnsAtTheOverdraft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(128 * mib)
		work := func(ctx context.Context, bytes int) (waited time.Duration) {
			start := time.Now()
			ctx, arena := budget.NewArena(ctx)
			defer arena.Release()
			if err := arena.Reserve(ctx, bytes); err != nil {
				t.Error(err)
			}
			defer time.Sleep(time.Second)
			return time.Since(start)
		}
		var greedy sync.WaitGroup
		defer greedy.Wait()
		for i := range 100 {
			greedy.Go(func() { work(fair.WithCaller(t.Context(), fair.Caller{1}), 200*mib>>(i%8)) })
		}
		synctest.Wait()
		other := fair.WithCaller(t.Context(), fair.Caller{2})
		if small, large := work(other, 10*mib), work(other, 200*mib); small > 0 || large > time.Second {
			t.Errorf("another caller waited %v for a little, and %v for much", small, large)
		}
	})
}

// A sizes is a reader that notes how much room each read offers.
type sizes struct {
	io.Reader
	offered []int
}

func (s *sizes) Read(p []byte) (int, error) {
	s.offered = append(s.offered, len(p))
	return s.Reader.Read(p)
}

func TestAReadyDownloadGrowsOnce(t *testing.T) {
	text := bytes.Repeat([]byte("barley "), 5*mib/7)
	for _, limit := range []int{64 * mib, mib} {
		budget := NewBudget(limit)
		ctx, arena := budget.NewArena(t.Context())
		body := &sizes{Reader: bytes.NewReader(text)}
		got, err := DownloadReady(ctx, body, int64(len(text)), 64*mib)
		if err != nil || !bytes.Equal(got, text) || budget.Held() != cap(got) {
			t.Fatalf("with %d free: got %d bytes and %v, with %d held", limit, len(got), err, budget.Held())
		}
		if isAtOnce := body.offered[1] >= len(text)-firstRead; isAtOnce != (limit > len(text)) {
			t.Errorf("with %d free, the second read had room for %d", limit, body.offered[1])
		}
		arena.Release()
	}
}
