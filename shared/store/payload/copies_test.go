package payload

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestACopyIsItsOwnersAlone(t *testing.T) {
	for name, store := range stores(t) {
		place := store.Copy([]byte("key"))
		if err := place.Put(t.Context(), []byte("a page")); err != nil {
			t.Fatal(name, err)
		}
		for limit, want := range map[int]string{3: "a p", 1000: "a page"} {
			if got, err := place.Get(t.Context(), limit); string(got) != want {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
		store.Owner[0]++
		if _, err := store.Copy([]byte("key")).Get(t.Context(), 1000); !errors.Is(err, ErrNotFound) {
			t.Errorf("%s: another owner got %v", name, err)
		}
	}
}

func TestCopiesNeverPushOutAPayload(t *testing.T) {
	const size = 10_000
	store := storeOn(&Disk{Dir: t.TempDir(), MaxBytes: 40 * size})
	kept := []*Payload{put(t, store, strings.Repeat("a", size))}
	for i := range 40 {
		if err := store.Copy(fmt.Append(nil, i)).Put(t.Context(), make([]byte, size)); err != nil {
			t.Fatal(err)
		}
		if i%10 == 0 {
			kept = append(kept, put(t, store, strings.Repeat("b", size)))
		}
	}
	if store.Copy(nil).Put(t.Context(), make([]byte, 15*size)) == nil {
		t.Error("a copy took the payloads' room")
	}
	for _, p := range kept {
		if _, err := p.ReadBody(t.Context()); err != nil {
			t.Error(err)
		}
	}
}
