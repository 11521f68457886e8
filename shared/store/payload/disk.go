package payload

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/base/memory"
)

// Disk keeps blobs in a folder that only this user can read, and that may be deleted at any time.
// It is safe for concurrent use, by several processes too.
type Disk struct {
	Dir string
	// MaxBytes caps the folder. Zero means 1 GiB.
	MaxBytes int64

	mu sync.Mutex
	// used has the bytes on disk by owner's tag, as of the last sweep and this process's writes since.
	used    map[string]int64
	sweptAt time.Time
}

// tagOf starts the names of an owner's files. It is a hash, since the owner's id is the hash of a credential.
func tagOf(owner Owner) string {
	const tagBytes = 8
	hash := sha256.Sum256(owner[:])
	return hex.EncodeToString(hash[:tagBytes]) + "-"
}

// Put implements Blobs. A reader never sees half of a blob, even one that is being replaced.
func (d *Disk) Put(_ context.Context, owner Owner, name string, data []byte) error {
	tag := tagOf(owner)
	if err := d.makeRoom(tag, int64(len(data))+blockSize); err != nil {
		return err
	}
	if err := os.MkdirAll(d.Dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(d.Dir, tag+name+".*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), filepath.Join(d.Dir, tag+name))
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// pathOf finds a blob. Those that 0.1.0 wrote have no tag.
func (d *Disk) pathOf(owner Owner, name string) string {
	path := filepath.Join(d.Dir, tagOf(owner)+name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return filepath.Join(d.Dir, name)
	}
	return path
}

// Get implements Blobs.
func (d *Disk) Get(ctx context.Context, owner Owner, name string, offset, length int) ([]byte, error) {
	file, err := os.Open(d.pathOf(owner, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	var part io.Reader = file
	if length >= 0 {
		part = io.NewSectionReader(file, int64(offset), int64(length))
	}
	return memory.ReadAll(ctx, part, int64(length), math.MaxInt32)
}

// Delete implements Blobs.
func (d *Disk) Delete(_ context.Context, owner Owner, name string) error {
	return os.Remove(d.pathOf(owner, name))
}

// Link implements Blobs with the file's own URL, which serves a client on the same machine.
func (d *Disk) Link(_ context.Context, owner Owner, name string, _ time.Duration) (string, error) {
	path, err := filepath.Abs(d.pathOf(owner, name))
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String(), err
}
