package state

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"go.etcd.io/bbolt"
)

// ErrDamaged means that the state is lost in whole or in part. Unlike an outage, it does not pass by itself,
// and what was read before it may lack a revocation.
var ErrDamaged = errors.New("it is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// identity names the item that tells one file, and its backups, from another. Those of release 0.2.0 have none.
var identity = Key{"housekeeping", "identity"}

// create makes an empty state under another name first, so that a full disk or a crash leaves none or all of it.
func create(path string) error {
	draft := path + ".new"
	if err := os.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	defer os.Remove(draft)
	db, err := bbolt.Open(draft, 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		return (&transaction{Tx: tx}).put(Item{Key: identity, Data: rand.Text()})
	})
	if err := cmp.Or(err, db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // Not every system can.
		_ = folder.Close()
	}
	return nil
}

// update runs work in a transaction on an existing file, and rolls back unless work commits.
// bbolt trusts its file: a bad page makes it panic, and one that is gone from under the mapping is a fault.
func update(path string, work func(*bbolt.Tx) error) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := checkHeader(file); err != nil {
		return err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if problem := recover(); problem != nil {
			unlock(file)
			err = damaged("%v", problem)
		}
	}()
	db, err := bbolt.Open(path, 0, &bbolt.Options{
		// Only a program that ignores state.lock can be holding bbolt's own.
		Timeout:  time.Second,
		OpenFile: func(string, int, os.FileMode) (*os.File, error) { return file, nil },
	})
	if err != nil {
		return err
	}
	tx, err := db.Begin(true)
	if err != nil {
		return errors.Join(err, db.Close())
	}
	// If Rollback panics, Close would wait for it for ever.
	defer func() {
		_ = tx.Rollback() // It fails only after a commit.
		_ = db.Close()
	}()
	return work(tx)
}

// A pageHeader starts each page of a bbolt file, in the machine's byte order.
type pageHeader struct {
	ID           uint64
	Flags, Count uint16
	Overflow     uint32
}

// A metaPage is one of the first two pages, which commits write in turn.
type metaPage struct {
	Header                          pageHeader
	Magic, Version, PageSize, Flags uint32
	Root, Sequence, Freelist        uint64
	Pages, Commit, Checksum         uint64
}

// checkHeader finds the damage that bbolt would not survive opening, or would hide. Given an empty file it starts
// a new state, and given a bad meta page it goes back to the commit before, which may undo a revocation.
func checkHeader(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return damaged("the file is empty")
	}
	latest, err := readMeta(file, 0)
	if err != nil {
		return err
	}
	second, err := readMeta(file, int64(latest.PageSize))
	if err != nil {
		return err
	}
	if second.Commit > latest.Commit {
		latest = second
	}
	pageSize := int64(latest.PageSize)
	if size := int64(latest.Pages) * pageSize; info.Size() < size {
		return damaged("the file has %d of its %d bytes", info.Size(), size)
	}
	const freelistFlag = 0x10
	var freelist pageHeader
	if _, err := readAt(file, int64(latest.Freelist)*pageSize, &freelist); err != nil {
		return err
	}
	if freelist.ID != latest.Freelist || freelist.Flags != freelistFlag {
		return damaged("page %d is not the list of free pages", latest.Freelist)
	}
	return nil
}

func readMeta(file *os.File, offset int64) (meta metaPage, err error) {
	raw, err := readAt(file, offset, &meta)
	if err != nil {
		return meta, err
	}
	sum := fnv.New64a()
	sum.Write(raw[binary.Size(meta.Header) : len(raw)-binary.Size(meta.Checksum)])
	if sum.Sum64() != meta.Checksum {
		return meta, damaged("the header at byte %d fails its checksum", offset)
	}
	return meta, nil
}

// readAt fills in a struct, and returns the bytes that it was read from.
func readAt(file *os.File, offset int64, into any) ([]byte, error) {
	raw := make([]byte, binary.Size(into))
	if _, err := file.ReadAt(raw, offset); errors.Is(err, io.EOF) {
		return nil, damaged("the file is cut short")
	} else if err != nil {
		return nil, err
	}
	return raw, binary.Read(bytes.NewReader(raw), binary.NativeEndian, into)
}
