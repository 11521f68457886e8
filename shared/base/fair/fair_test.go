package fair

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func takeAll(ctx context.Context, slots *Slots) (releases []func()) {
	for release, ok := slots.TryTake(ctx); ok; release, ok = slots.TryTake(ctx) {
		releases = append(releases, release)
	}
	return releases
}

func TestEachGreedyCallerLeavesRoomForTheNext(t *testing.T) {
	for size, want := range map[int][]int{1: {1, 0}, 2: {2, 0}, 5: {4, 1, 0}, 128: {112, 14, 2, 0}} {
		slots := NewSlots(size)
		for i, share := range want {
			if got := len(takeAll(WithCaller(t.Context(), Caller{1, byte(i)}), slots)); got != share {
				t.Errorf("of %d slots, caller %d got %d, and not %d", size, i, got, share)
			}
		}
		if got := len(takeAll(t.Context(), NewSlots(size))); got != size {
			t.Errorf("the local user got %d of %d slots", got, size)
		}
	}
}

func TestCallersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots := NewSlots(1)
		var order []byte
		for _, name := range []byte("aaaabbc") {
			go func() {
				release, _ := slots.Take(WithCaller(t.Context(), Caller{name}))
				order = append(order, name)
				time.Sleep(time.Second)
				release()
			}()
			synctest.Wait()
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := slots.Take(impatient); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a caller whose time ran out got %v", err)
		}
		time.Sleep(time.Minute)
		if own, others := slots.Taken(t.Context()); !slices.Equal(order, []byte("abcabaa")) || own+others != 0 {
			t.Errorf("the turns were %s, and %d slots are still taken", order, own+others)
		}
	})
}
