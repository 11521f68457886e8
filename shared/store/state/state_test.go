package state_test

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"foura-mcp/shared/store/state"
	"foura-mcp/test/fake/localaws"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRecords(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		ctx, notes := t.Context(), state.Records[string]{Store: open(), Kind: "note"}
		if _, err := notes.Get(ctx, "a"); !errors.Is(err, state.ErrNotFound) {
			t.Fatalf("an empty store: %v", err)
		}
		must(t, notes.Put(ctx, state.Record[string]{ID: "b", Value: "#n000 = :v000 \"é\""}))
		must(t, notes.Put(ctx, state.Record[string]{ID: "a", Value: "first", Expires: time.Now().Add(time.Hour)}))
		must(t, notes.Put(ctx, state.Record[string]{ID: "old", Value: "expired", Expires: time.Now().Add(-time.Second)}))
		must(t, state.Records[string]{Store: open(), Kind: "other"}.Put(ctx, state.Record[string]{ID: "a"}))
		for _, id := range []string{"a", "b"} {
			if err := notes.Put(ctx, state.Record[string]{ID: id}); !errors.Is(err, state.ErrConflict) {
				t.Errorf("creating %s twice: %v", id, err)
			}
		}
		read, err := notes.Get(ctx, "a")
		must(t, err)
		read.Value = "second"
		must(t, notes.Put(ctx, read))
		if err := notes.Put(ctx, read); !errors.Is(err, state.ErrConflict) {
			t.Errorf("writing over a newer revision: %v", err)
		}
		all, err := notes.List(ctx)
		if err != nil || len(all) != 2 || all[0].Value != "second" || all[0].Expires.IsZero() || all[1].Value != "#n000 = :v000 \"é\"" {
			t.Errorf("%+v, %v", all, err)
		}
		if _, err := notes.Take(ctx, "old"); !errors.Is(err, state.ErrNotFound) {
			t.Errorf("taking an expired record: %v", err)
		}
		must(t, notes.Put(ctx, state.Record[string]{ID: "old", Value: "new"}))
	})
}

func TestRacesLoseNothing(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		const racers = 12
		ctx, numbers := t.Context(), state.Records[int]{Store: open(), Kind: "number"}
		must(t, numbers.Put(ctx, state.Record[int]{ID: "code"}))
		var taken atomic.Int32
		var group sync.WaitGroup
		for range racers {
			group.Go(func() {
				mine := state.Records[int]{Store: open(), Kind: "number"}
				if _, err := mine.Take(ctx, "code"); err == nil {
					taken.Add(1)
				}
				if _, err := mine.Update(ctx, "sum", func(r *state.Record[int]) error { r.Value++; return nil }); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if sum, err := numbers.Get(ctx, "sum"); err != nil || sum.Value != racers || taken.Load() != 1 {
			t.Errorf("the sum is %d and the code was taken %d times: %v", sum.Value, taken.Load(), err)
		}
	})
}

func TestCounters(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		ctx, store := t.Context(), open()
		spend := func(id string, amount, limit int64) state.Change {
			return state.Change{Key: state.Key{Kind: "usage", ID: id}, Add: state.Counters{"used": amount},
				Require: []state.Range{{Counter: "used", Max: limit - amount}, {Counter: "absent"}}, Expires: time.Now().Add(time.Hour)}
		}
		if _, err := store.Count(ctx, spend("a", 6, 5)); !errors.As(err, new(*state.RefusedError)) {
			t.Errorf("more than the whole limit: %v", err)
		}
		first := spend("a", 2, 5)
		first.Set = state.Counters{"mark": 7}
		if got, err := store.Count(ctx, first); err != nil || !maps.Equal(got, state.Counters{"used": 2, "mark": 7}) {
			t.Errorf("%v, %v", got, err)
		}
		_, err := store.Count(ctx, spend("a", 3, 5), spend("b", 3, 5))
		must(t, err)
		_, err = store.Count(ctx, spend("b", 1, 5), spend("a", 1, 5))
		if refusal, ok := errors.AsType[*state.RefusedError](err); !ok || refusal.Found[1]["used"] != 5 {
			t.Errorf("past the limit: %v", err)
		}
		refund := state.Change{Key: first.Key, Require: []state.Range{{Counter: "mark", Min: 7, Max: 7}}, Add: state.Counters{"used": -1}, Remove: []string{"mark"}}
		_, err = store.Count(ctx, refund)
		must(t, err)
		if _, err := store.Count(ctx, refund); !errors.As(err, new(*state.RefusedError)) {
			t.Errorf("a second refund: %v", err)
		}
		items, err := store.List(ctx, "usage")
		if err != nil || len(items) != 2 || !maps.Equal(items[0].Counters, state.Counters{"used": 4}) || items[1].Counters["used"] != 3 {
			t.Errorf("%+v, %v", items, err)
		}
	})
}

func TestReadingCreatesNoFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	items, err := (&state.File{Dir: dir}).List(t.Context(), "note")
	if _, statErr := os.Stat(dir); err != nil || items != nil || statErr == nil {
		t.Errorf("%v, %v, and the folder: %v", items, err, statErr)
	}
}

func TestAFileThatCannotBeUsedSaysWhy(t *testing.T) {
	put := func(ctx context.Context, dir string) error {
		return state.Records[int]{Store: &state.File{Dir: dir}, Kind: "number"}.Put(ctx, state.Record[int]{ID: "a"})
	}
	if err := put(t.Context(), ""); !errors.Is(err, state.ErrNoFolder) {
		t.Errorf("no folder: %v", err)
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "state.db"), []byte(strings.Repeat("junk", 5000)), 0o600))
	if err := put(t.Context(), dir); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("a damaged file: %v", err)
	}
}

func TestAWriteThatGaveUpOnALockedFileIsNotMadeLater(t *testing.T) {
	dir := t.TempDir()
	numbers := state.Records[int]{Store: &state.File{Dir: dir}, Kind: "number"}
	lock := flock.New(filepath.Join(dir, "state.lock"))
	must(t, lock.Lock())
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := numbers.Put(ctx, state.Record[int]{ID: "late"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a locked file: %v", err)
	}
	must(t, lock.Close())
	// This queues behind the first, so nothing is still at work in the folder when the test ends.
	must(t, numbers.Put(t.Context(), state.Record[int]{ID: "next"}))
	if _, err := numbers.Get(t.Context(), "late"); !errors.Is(err, state.ErrNotFound) {
		t.Errorf("the write that gave up: %v", err)
	}
}
