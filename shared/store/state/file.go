package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"go.etcd.io/bbolt"
)

// ErrNoFolder is the answer to a write when a File has no folder.
var ErrNoFolder = errors.New("there is no home folder to keep it in: set FOURA_MCP_STATE_DIR or FOURA_MCP_STATE_TABLE")

// A File is a Store in a bbolt file. The file is open only during a transaction, so that processes
// can share it. Nothing is created before the first write, and a file that was there once is never made anew.
type File struct {
	// Dir is the file's folder. If it is empty, the state is empty and cannot be written.
	Dir string

	mu      sync.Mutex
	queue   []*operation
	running bool
	// seen is the identity of the file that this process has used, or nil if it has used none.
	seen atomic.Pointer[string]
}

// An operation waits for its turn at the file. Those that wait together share one commit.
type operation struct {
	ctx context.Context
	// apply must change nothing if it fails, because others share the transaction.
	apply func(*transaction) error
	err   error
	done  chan struct{}
}

// IsFile reports whether a store is on this machine, where using it costs nothing.
func IsFile(store Store) bool {
	_, isFile := store.(*File)
	return isFile
}

func (f *File) path() string { return filepath.Join(f.Dir, "state.db") }

// markerPath is an empty file that tells a state that was lost from one that was never made.
func (f *File) markerPath() string { return filepath.Join(f.Dir, "state.made") }

func (f *File) String() string {
	if f.Dir == "" {
		return "the local state"
	}
	return f.path()
}

// Get implements Store.
func (f *File) Get(ctx context.Context, key Key) (Item, error) {
	if f.isEmpty() {
		return Item{}, ErrNotFound
	}
	return transact(ctx, f, func(tx *transaction) (Item, error) { return tx.get(key) })
}

// List implements Store.
func (f *File) List(ctx context.Context, kind string) ([]Item, error) {
	if f.isEmpty() {
		return nil, nil
	}
	return transact(ctx, f, func(tx *transaction) ([]Item, error) { return tx.list(kind) })
}

// Put implements Store.
func (f *File) Put(ctx context.Context, item Item, replaces string) error {
	_, err := transact(ctx, f, func(tx *transaction) (struct{}, error) { return struct{}{}, tx.replace(item, replaces) })
	return err
}

// Delete implements Store.
func (f *File) Delete(ctx context.Context, key Key, revision string) error {
	_, err := transact(ctx, f, func(tx *transaction) (struct{}, error) { return struct{}{}, tx.delete(key, revision) })
	return err
}

// Count implements Store.
func (f *File) Count(ctx context.Context, changes ...Change) (Counters, error) {
	return transact(ctx, f, func(tx *transaction) (Counters, error) { return tx.count(changes) })
}

// isEmpty reports whether there has never been a file.
func (f *File) isEmpty() bool {
	return f.Dir == "" || f.seen.Load() == nil && isMissing(f.path()) && isMissing(f.markerPath())
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// transact queues apply and waits for it. Another goroutine does the work, because a wait for a file lock cannot be cancelled.
func transact[T any](ctx context.Context, f *File, apply func(*transaction) (T, error)) (T, error) {
	var result, none T
	op := &operation{ctx: ctx, done: make(chan struct{}), apply: func(tx *transaction) (err error) {
		result, err = apply(tx)
		return err
	}}
	f.mu.Lock()
	f.queue = append(slices.DeleteFunc(f.queue, (*operation).abandoned), op)
	if !f.running {
		f.running = true
		go f.drain()
	}
	f.mu.Unlock()
	select {
	case <-op.done:
		return result, op.err
	case <-ctx.Done():
		return none, fmt.Errorf("%s is busy: %w", f, ctx.Err())
	}
}

func (op *operation) abandoned() bool { return op.ctx.Err() != nil }

func (f *File) drain() {
	for {
		f.mu.Lock()
		batch := f.queue
		f.queue, f.running = nil, len(batch) > 0
		f.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		err := f.commit(batch)
		for _, op := range batch {
			if err != nil || errors.Is(op.err, ErrDamaged) {
				op.err = f.failed(cmp.Or(err, op.err))
			}
			close(op.done)
		}
	}
}

func (f *File) failed(err error) error {
	if !errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%s cannot be used: %w", f, err)
	}
	return fmt.Errorf("%s cannot be used: %w. Restore it from a backup. Or, to start again without its tokens, "+
		"revocations and usage, stop the server and delete both it and %s", f, err, f.markerPath())
}

func (f *File) commit(batch []*operation) error {
	if f.Dir == "" {
		return ErrNoFolder
	}
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return err
	}
	// bbolt's own lock polls, which can starve a process for seconds. This one queues.
	lock := flock.New(filepath.Join(f.Dir, "state.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if f.isEmpty() {
		if err := create(f.path()); err != nil {
			return err
		}
	}
	err := update(f.path(), func(tx *bbolt.Tx) error { return f.apply(&transaction{Tx: tx}, batch) })
	if errors.Is(err, fs.ErrNotExist) {
		return damaged("the file is gone")
	}
	return err
}

// recognise checks that the file is the one that this process has used before, or a backup of it.
func (f *File) recognise(tx *transaction) error {
	item, err := tx.getOrEmpty(identity)
	switch seen := f.seen.Load(); {
	case err != nil:
		return err
	case seen == nil:
		f.seen.Store(&item.Data)
	case *seen != item.Data:
		return damaged("another state has taken its place")
	}
	if isMissing(f.markerPath()) {
		_ = os.WriteFile(f.markerPath(), nil, 0o600) // On a full disk, the state can still be read.
	}
	return nil
}

func (f *File) apply(tx *transaction, batch []*operation) error {
	if err := f.recognise(tx); err != nil {
		return err
	}
	for _, op := range batch {
		op.err = op.ctx.Err()
		if op.err == nil {
			op.err = op.apply(tx)
		}
	}
	if !tx.changed {
		return nil
	}
	if err := tx.sweep(); err != nil {
		return err
	}
	return tx.Commit()
}
