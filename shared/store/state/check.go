package state

import (
	"context"
	"crypto/rand"
	"time"
)

// Check uses a store in each way that a server does, on items that soon expire.
func Check(ctx context.Context, store Store) error {
	const kind = "check"
	expires := time.Now().Add(time.Minute)
	records, id := Records[bool]{Store: store, Kind: kind}, rand.Text()
	if err := records.Put(ctx, Record[bool]{ID: id, Expires: expires}); err != nil {
		return err
	}
	if _, err := records.Take(ctx, id); err != nil {
		return err
	}
	if _, err := store.Count(ctx, Change{Key: Key{kind, "count"}, Set: Counters{"checked": 1}, Expires: expires}); err != nil {
		return err
	}
	_, err := store.List(ctx, kind)
	return err
}
