package memory

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

const mib = 1 << 20

func TestReadAllGivesEveryLengthAndHoldsOneBuffer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	budget := NewBudget(64 * mib)
	for range 60 {
		text := bytes.Repeat([]byte{byte(random.Uint32())}, random.IntN(10*mib)>>random.IntN(22))
		size := []int64{-1, 0, int64(len(text)), int64(len(text) / 3)}[random.IntN(4)]
		ctx, arena := budget.NewArena(t.Context())
		got, err := ReadAll(ctx, bytes.NewReader(text), size, len(text))
		if err != nil || !bytes.Equal(got, text) || budget.Held() != cap(got) {
			t.Fatalf("%d bytes, announced as %d: got %d, %v, with %d held", len(text), size, len(got), err, budget.Held())
		}
		if _, err := ReadAll(ctx, bytes.NewReader(append(text, 0)), size, len(text)); !errors.Is(err, ErrTooLarge) {
			t.Fatalf("one byte over %d gave %v", len(text), err)
		}
		arena.Release()
	}
}

func TestReadAllKeepsWhatArrivedAndDistrustsALargeLength(t *testing.T) {
	budget := NewBudget(64 * mib)
	ctx, _ := budget.NewArena(t.Context())
	got, err := ReadAll(ctx, io.MultiReader(strings.NewReader("start"), iotest.ErrReader(io.ErrUnexpectedEOF)), 30*mib, 32*mib)
	if string(got) != "start" || !errors.Is(err, io.ErrUnexpectedEOF) || budget.Held() > firstRead {
		t.Errorf("got %q, %v, with %d held", got, err, budget.Held())
	}
}

func TestCallsThatGrowAllFinishWithinTheLimitAndOneCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit, largestStep, steps = 100 * mib, 60 * mib, 3
		budget := NewBudget(limit)
		var calls sync.WaitGroup
		for seed := range uint64(200) {
			calls.Go(func() {
				random := rand.New(rand.NewPCG(seed, 2))
				ctx, request := budget.NewArena(t.Context())
				defer request.Release()
				ctx, page := Fork(ctx)
				for range steps {
					need := random.IntN(largestStep) >> random.IntN(8)
					if err := page.Reserve(ctx, need); err != nil {
						t.Error(err)
					}
					if held := budget.Held(); held > limit+steps*largestStep {
						t.Errorf("%d MiB are held", held/mib)
					}
					time.Sleep(time.Duration(random.IntN(1000)))
					page.Settle(need / 2)
				}
			})
		}
		calls.Wait()
		if budget.Held() != 0 || budget.overdrawn != nil {
			t.Errorf("%d bytes were never given back", budget.Held())
		}
	})
}

func TestALargeCallWaitsUntilItsDeadlineAndASmallOneDoesNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(128 * mib)
		reserve := func(bytes int) (*Arena, time.Duration, error) {
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
			defer cancel()
			start := time.Now()
			ctx, arena := budget.NewArena(ctx)
			err := arena.Reserve(ctx, bytes)
			return arena, time.Since(start), err
		}
		first, _, _ := reserve(90 * mib)
		_, _, _ = reserve(500 * mib)

		var waiter sync.WaitGroup
		waiter.Go(func() {
			if _, waited, err := reserve(50 * mib); !errors.Is(err, ErrExhausted) || waited != 3*time.Second {
				t.Errorf("a large call got %v after %v", err, waited)
			}
		})
		synctest.Wait()
		if _, waited, err := reserve(mib); err != nil || waited != 0 {
			t.Errorf("a small call got %v after %v", err, waited)
		}
		waiter.Wait()

		time.AfterFunc(time.Second, first.Release)
		if _, waited, err := reserve(50 * mib); err != nil || waited != time.Second {
			t.Errorf("with memory freed after a second, a call got %v after %v", err, waited)
		}
	})
}
