package state

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Records are the items of one kind, each a T stored as JSON. They are safe for concurrent use.
type Records[T any] struct {
	Store Store
	Kind  string
}

// A Record is a value as it was read, or as it is to be written.
type Record[T any] struct {
	ID    string
	Value T
	// Expires is when the record stops existing. Zero means never.
	Expires time.Time
	// revision is empty unless the record was read.
	revision string
}

// Exists reports whether the record came from the store.
func (r *Record[T]) Exists() bool { return r.revision != "" }

// Get returns a record, or ErrNotFound.
func (r Records[T]) Get(ctx context.Context, id string) (Record[T], error) {
	item, err := r.Store.Get(ctx, Key{r.Kind, id})
	if err != nil {
		return Record[T]{ID: id}, err
	}
	return r.decode(item)
}

// List returns every record, ordered by ID.
func (r Records[T]) List(ctx context.Context) ([]Record[T], error) {
	items, err := r.Store.List(ctx, r.Kind)
	if err != nil {
		return nil, err
	}
	records := make([]Record[T], len(items))
	for i, item := range items {
		records[i], err = r.decode(item)
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

// Put creates a new record, or replaces one that was read. It returns ErrConflict if
// the new one exists, or if the one that was read has changed since.
func (r Records[T]) Put(ctx context.Context, record Record[T]) error {
	data, err := json.Marshal(record.Value)
	if err != nil {
		return err
	}
	item := Item{Key: Key{r.Kind, record.ID}, Data: string(data), Revision: rand.Text(), Expires: record.Expires}
	return r.Store.Put(ctx, item, record.revision)
}

// Update reads a record, lets change edit it, and stores it. If someone else wrote in between, it starts
// again, so no change is lost. A record that does not exist is given with a zero Value.
// An error from change stops the update and is returned.
func (r Records[T]) Update(ctx context.Context, id string, change func(*Record[T]) error) (T, error) {
	for {
		record, err := r.Get(ctx, id)
		if err == nil || errors.Is(err, ErrNotFound) {
			err = change(&record)
		}
		if err != nil {
			return record.Value, err
		}
		err = r.Put(ctx, record)
		if !errors.Is(err, ErrConflict) {
			return record.Value, err
		}
	}
}

// Take deletes a record and returns it. Of several callers, one gets it and the others get ErrNotFound.
func (r Records[T]) Take(ctx context.Context, id string) (Record[T], error) {
	for {
		record, err := r.Get(ctx, id)
		if err == nil {
			err = r.Store.Delete(ctx, Key{r.Kind, id}, record.revision)
		}
		if !errors.Is(err, ErrConflict) {
			return record, err
		}
	}
}

func (r Records[T]) decode(item Item) (Record[T], error) {
	record := Record[T]{ID: item.ID, Expires: item.Expires, revision: item.Revision}
	if err := json.Unmarshal([]byte(item.Data), &record.Value); err != nil {
		return record, fmt.Errorf("a record of kind %s in %s is damaged: %w", r.Kind, r.Store, err)
	}
	return record, nil
}

// TakeAll deletes the records whose values match, and returns how many it deleted.
func (r Records[T]) TakeAll(ctx context.Context, matches func(T) bool) (taken int, _ error) {
	records, err := r.List(ctx)
	if err != nil {
		return 0, err
	}
	for _, record := range records {
		if !matches(record.Value) {
			continue
		}
		switch _, err := r.Take(ctx, record.ID); {
		case err == nil:
			taken++
		case !errors.Is(err, ErrNotFound):
			return taken, err
		}
	}
	return taken, nil
}
