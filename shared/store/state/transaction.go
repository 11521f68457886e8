package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"time"

	"go.etcd.io/bbolt"
)

// A transaction reads and writes the items of a File, which has one bucket for each kind.
type transaction struct {
	*bbolt.Tx
	changed bool
}

// A fileItem is an item as the file holds it.
type fileItem struct {
	Version  int64    `json:"version"`
	Data     string   `json:"data,omitempty"`
	Revision string   `json:"revision,omitempty"`
	Counters Counters `json:"counters,omitempty"`
	Expires  int64    `json:"expires,omitempty"`
}

// decodeFileItem returns ErrNotFound for an item that is missing or has expired.
func decodeFileItem(key Key, text []byte) (Item, error) {
	if text == nil {
		return Item{}, ErrNotFound
	}
	var stored fileItem
	if err := json.Unmarshal(text, &stored); err != nil {
		return Item{}, damaged("a record of kind %s cannot be read: %v", key.Kind, err)
	}
	item := Item{Key: key, Data: stored.Data, Revision: stored.Revision, Counters: stored.Counters, Expires: fromUnix(stored.Expires)}
	if item.expired() {
		return Item{}, ErrNotFound
	}
	return item, checkVersion(stored.Version)
}

func (tx *transaction) get(key Key) (Item, error) {
	bucket := tx.Bucket([]byte(key.Kind))
	if bucket == nil {
		return Item{}, ErrNotFound
	}
	text := bucket.Get([]byte(key.ID))
	if text == nil {
		// A page that continues another has no header, so bbolt would just not find the keys that were wiped there.
		if err := bucket.ForEach(func(id, _ []byte) error { return checkID(key.Kind, id) }); err != nil {
			return Item{}, err
		}
	}
	return decodeFileItem(key, text)
}

func checkID(kind string, id []byte) error {
	if bytes.HasSuffix(id, []byte{0}) {
		return damaged("a record of kind %s has lost its id", kind)
	}
	return nil
}

// getOrEmpty returns an item without a revision or counters in place of ErrNotFound.
func (tx *transaction) getOrEmpty(key Key) (Item, error) {
	item, err := tx.get(key)
	if errors.Is(err, ErrNotFound) {
		return Item{Key: key}, nil
	}
	return item, err
}

func (tx *transaction) list(kind string) ([]Item, error) {
	bucket := tx.Bucket([]byte(kind))
	if bucket == nil {
		return nil, nil
	}
	var items []Item
	err := bucket.ForEach(func(id, text []byte) error {
		item, err := decodeFileItem(Key{kind, string(id)}, text)
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		items = append(items, item)
		return err
	})
	return items, err
}

func (tx *transaction) put(item Item) error {
	text, err := json.Marshal(fileItem{formatVersion, item.Data, item.Revision, item.Counters, toUnix(item.Expires)})
	if err != nil {
		return err
	}
	bucket, err := tx.CreateBucketIfNotExists([]byte(item.Kind))
	if err != nil {
		return err
	}
	tx.changed = true
	return bucket.Put([]byte(item.ID), text)
}

func (tx *transaction) checkRevision(key Key, revision string) error {
	current, err := tx.getOrEmpty(key)
	if err == nil && current.Revision != revision {
		return ErrConflict
	}
	return err
}

func (tx *transaction) replace(item Item, revision string) error {
	if err := tx.checkRevision(item.Key, revision); err != nil {
		return err
	}
	return tx.put(item)
}

func (tx *transaction) delete(key Key, revision string) error {
	if revision == "" {
		return ErrConflict
	}
	if err := tx.checkRevision(key, revision); err != nil {
		return err
	}
	tx.changed = true
	return tx.Bucket([]byte(key.Kind)).Delete([]byte(key.ID))
}

func (tx *transaction) count(changes []Change) (Counters, error) {
	found := make([]Counters, len(changes))
	labels := make([]string, len(changes))
	refused := false
	for i, change := range changes {
		item, err := tx.getOrEmpty(change.Key)
		if err != nil {
			return nil, err
		}
		found[i], labels[i] = Counters{}, cmp.Or(change.Data, item.Data)
		maps.Copy(found[i], item.Counters)
		for _, required := range change.Require {
			refused = refused || !required.Holds(found[i])
		}
	}
	if refused {
		return nil, &RefusedError{Found: found}
	}
	for i, change := range changes {
		counters := found[i]
		maps.Copy(counters, change.Set)
		for name, amount := range change.Add {
			counters[name] += amount
		}
		for _, name := range change.Remove {
			delete(counters, name)
		}
		if err := tx.put(Item{Key: change.Key, Data: labels[i], Counters: counters, Expires: change.Expires}); err != nil {
			return nil, err
		}
	}
	if len(changes) > 1 {
		return nil, nil
	}
	return found[0], nil
}

// sweep deletes expired items, once a day.
func (tx *transaction) sweep() error {
	lastSweep := Key{"housekeeping", "swept"}
	if _, err := tx.get(lastSweep); !errors.Is(err, ErrNotFound) {
		return err
	}
	err := tx.ForEach(func(kind []byte, bucket *bbolt.Bucket) error {
		cursor := bucket.Cursor()
		for id, text := cursor.First(); id != nil; {
			if _, err := decodeFileItem(Key{string(kind), string(id)}, text); !errors.Is(err, ErrNotFound) {
				id, text = cursor.Next()
				continue
			}
			if err := cursor.Delete(); err != nil {
				return err
			}
			// Next would skip an item after a deletion.
			id, text = cursor.Seek(id)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return tx.put(Item{Key: lastSweep, Expires: time.Now().Add(24 * time.Hour)})
}
