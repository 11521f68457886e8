// Package state keeps what every instance of a server must agree on: people, grants and usage.
// A Store holds records and counters, and knows nothing of their meaning.
package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"
)

// formatVersion is stored with every item. Raise it when an older release would misread what is written.
const formatVersion = 1

var (
	// ErrNotFound means that there is no such item, or that it has expired.
	ErrNotFound = errors.New("no such record")
	// ErrConflict means that someone else created, changed or deleted the record first.
	ErrConflict = errors.New("the record was changed by someone else")
)

// A Store is safe for concurrent use, also by several processes. Reads see every finished write.
// After an error that this package does not name, a write may or may not have happened.
type Store interface {
	// Get returns an item, or ErrNotFound.
	Get(ctx context.Context, key Key) (Item, error)
	// List returns the items of a kind, ordered by ID.
	List(ctx context.Context, kind string) ([]Item, error)
	// Put stores an item in place of the given revision, or where there is none if that is empty.
	// Otherwise it returns ErrConflict.
	Put(ctx context.Context, item Item, replaces string) error
	// Delete removes the given revision of an item, or returns ErrConflict.
	Delete(ctx context.Context, key Key, revision string) error
	// Count makes all the changes, or none and returns a *RefusedError. After a single change,
	// it returns that item's counters.
	Count(ctx context.Context, changes ...Change) (Counters, error)
	// String says where the state is, for the operator.
	String() string
}

// A Key names an item. Neither part may be empty or end in a zero byte.
type Key struct{ Kind, ID string }

// An Item is a record, which has Data and a Revision, or a set of Counters.
type Item struct {
	Key
	Data string
	// Revision is different after each write.
	Revision string
	Counters Counters
	// Expires is kept to the second. Zero means never.
	Expires time.Time
}

// Counters are named by lower-case letters, digits and underscores. A missing one counts as zero.
// The names kind, id, version, expires, revision and data are taken.
type Counters map[string]int64

// A Change updates the counters of one item, and creates the item if need be.
// It may name a counter in only one of Add, Set and Remove.
type Change struct {
	Key
	Require  []Range
	Add, Set Counters
	Remove   []string
	// Data labels the item, unless it is empty.
	Data    string
	Expires time.Time
}

// A Range is the values that a counter may have before a change, both ends included.
type Range struct {
	Counter  string
	Min, Max int64
}

// Holds reports whether the counter is in the range.
func (r Range) Holds(counters Counters) bool {
	return r.Min <= counters[r.Counter] && counters[r.Counter] <= r.Max
}

// A RefusedError means that a counter was outside its Range.
type RefusedError struct {
	// Found has the counters of each change, in order. It may be nil for a change that was not at fault.
	Found []Counters
}

func (*RefusedError) Error() string { return "a counter is outside its range" }

func (i Item) expired() bool { return !i.Expires.IsZero() && !time.Now().Before(i.Expires) }

func checkVersion(version int64) error {
	if version > formatVersion {
		return fmt.Errorf("a record has format %d, from a newer release of foura-mcp: upgrade this one", version)
	}
	return nil
}

// toUnix and fromUnix keep the zero time as 0.
func toUnix(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

func fromUnix(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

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
