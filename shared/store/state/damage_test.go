package state_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/shared/store/state"
	"foura-mcp/test/fake/localaws"
)

// filled makes a state with small buckets, branches, and pages that go on over several. It returns the keys.
func filled(t *testing.T, store state.Store) (keys []state.Key) {
	for i := range 24 {
		key := state.Key{Kind: []string{"small", "wide", "wide", "long"}[i%4], ID: fmt.Sprint("id", i)}
		size := map[string]int{"small": 10, "wide": 1500, "long": 5000}[key.Kind]
		must(t, store.Put(t.Context(), state.Item{Key: key, Data: strings.Repeat("x", size), Revision: "1"}, ""))
		keys = append(keys, key)
	}
	return keys
}

func TestDamageAtAnyPageIsHarmlessOrAnErrorThatNamesTheFile(t *testing.T) {
	dir := t.TempDir()
	path, running := filepath.Join(dir, "state.db"), &state.File{Dir: dir}
	keys := filled(t, running)
	whole, err := os.ReadFile(path)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var reads []func(state.Store) (any, error)
	for _, key := range keys {
		reads = append(reads, func(store state.Store) (any, error) { return store.Get(ctx, key) })
	}
	for _, kind := range []string{"small", "wide", "long"} {
		reads = append(reads, func(store state.Store) (any, error) { return store.List(ctx, kind) })
	}
	var want []any
	for _, read := range reads {
		got, err := read(running)
		must(t, err)
		want = append(want, got)
	}

	namesIt := func(err error) bool {
		return errors.Is(err, state.ErrDamaged) && strings.Contains(err.Error(), path) &&
			strings.Contains(err.Error(), "backup")
	}
	for at, size := 0, os.Getpagesize(); at < len(whole); at += size {
		zeroed := slices.Clone(whole)
		clear(zeroed[at : at+size])
		for damage, file := range map[string][]byte{"zeroed": zeroed, "cut": whole[:at], "cut within": whole[:at+100]} {
			must(t, os.WriteFile(path, file, 0o600))
			store := &state.File{Dir: dir}
			for i, read := range reads {
				if got, err := read(store); !namesIt(err) && (err != nil || !reflect.DeepEqual(got, want[i])) {
					t.Fatalf("%s at byte %d, read %d gave %.100v and %v", damage, at, i, got, err)
				}
			}
			if err := store.Put(ctx, state.Item{Key: keys[1], Revision: "2"}, "1"); err != nil && !namesIt(err) {
				t.Fatalf("%s at byte %d, a write gave %v", damage, at, err)
			}
			must(t, os.WriteFile(path, whole, 0o600))
			if _, err := running.Get(ctx, keys[0]); err != nil {
				t.Fatalf("%s at byte %d and then restored: %v", damage, at, err)
			}
		}
	}
}

func TestALostFileIsNeverANewState(t *testing.T) {
	dir := t.TempDir()
	running, item := &state.File{Dir: dir}, state.Item{Key: state.Key{Kind: "note", ID: "a"}, Revision: "1"}
	must(t, running.Put(t.Context(), item, ""))
	wantDamaged := func(what string, store state.Store) {
		t.Helper()
		_, err := store.List(t.Context(), "note")
		if putErr := store.Put(t.Context(), item, ""); !errors.Is(err, state.ErrDamaged) || !errors.Is(putErr,
			state.ErrDamaged) {
			t.Errorf("%s: a read gave %v, and a write %v", what, err, putErr)
		}
	}
	must(t, os.Remove(filepath.Join(dir, "state.db")))
	wantDamaged("a running server", running)
	wantDamaged("a new process", &state.File{Dir: dir})

	must(t, os.RemoveAll(dir))
	wantDamaged("a server whose folder is gone", running)
	must(t, (&state.File{Dir: dir}).Put(t.Context(), item, ""))
	wantDamaged("a server whose folder has another state", running)
}

func TestAThrottledTransactionIsTriedAgain(t *testing.T) {
	for _, reason := range []string{"ThrottlingError", "ProvisionedThroughputExceeded", "TransactionConflict"} {
		aws := localaws.Start(t)
		table := aws.NewTable()
		var attempts atomic.Int32
		aws.Fail(func(w http.ResponseWriter, r *http.Request) {
			if attempts.Add(1) > 2 {
				aws.Emulator.ServeHTTP(w, r)
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w,
				`{"__type":"TransactionCanceledException","CancellationReasons":[{"Code":"None"},{"Code":%q}]}`, reason)
		})
		add := func(id string) state.Change {
			return state.Change{Key: state.Key{Kind: "usage", ID: id}, Add: state.Counters{"used": 1}}
		}
		_, err := table.Count(t.Context(), add("a"), add("b"))
		if item, _ := table.Get(t.Context(), add("b").Key); err != nil || item.Counters["used"] != 1 {
			t.Errorf("after %s: %v, %v", reason, item.Counters, err)
		}
	}
}
