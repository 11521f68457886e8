package payload

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/base/lazy"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/refresh"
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
	if err := d.makeRoom(tag, int64(len(data))+blockSize, isCopy(name)); err != nil {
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

const (
	defaultMaxBytes = 1 << 30
	sweepInterval   = time.Minute
	// blockSize is what even the smallest file takes up.
	blockSize = 4096
)

// blobName keeps the sweep away from other files in a folder that the user chose. Its group is the owner's tag.
// The digits at the end are those of a file that is still being written.
var blobName = lazy.Regexp(`^([0-9a-f]{16}-)?[0-9a-f]{64}\.(?:json|body|source|structure|copy)(?:\.\d+)?$`)

func isCopy(name string) bool { return strings.HasSuffix(name, copySuffix) }

// makeRoom counts a new blob of one owner's. It drops that owner's oldest blobs if it must, and never another's.
// Payloads were promised for an hour, so copies go first, and no payload goes for a copy.
func (d *Disk) makeRoom(tag string, size int64, forCopy bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.sweptAt) > sweepInterval {
		d.sweep(tag, d.limit(), forCopy)
	}
	share := d.shareOf(tag)
	if size <= share && d.used[tag]+size > share {
		// Freeing a quarter at once keeps a full folder from being listed on every write.
		d.sweep(tag, share*3/4-size, forCopy)
	}
	if size > share || forCopy && d.used[tag]+size > share {
		return fmt.Errorf("%d bytes would not fit in this caller's share of the payloads folder, which is %d", size, share)
	}
	d.used[tag] += size
	return nil
}

func (d *Disk) limit() int64 { return cmp.Or(d.MaxBytes, defaultMaxBytes) }

// shareOf is half of the room that the other owners leave, so there is always some for a newcomer.
func (d *Disk) shareOf(tag string) int64 {
	room := d.limit()
	for other, used := range d.used {
		if other != tag {
			room -= used
		}
	}
	return room / 2
}

// sweep deletes all expired blobs, and one owner's oldest until the rest of that owner's take up no more than keep.
func (d *Disk) sweep(tag string, keep int64, onlyCopies bool) {
	entries, _ := os.ReadDir(d.Dir) // A missing folder is empty, and Put reports any other fault.
	d.used, d.sweptAt = map[string]int64{}, refresh.WallClock()
	remove := func(blob fs.FileInfo) {
		_ = os.Remove(filepath.Join(d.Dir, blob.Name())) // Another process may have been first.
	}
	var copies, payloads []fs.FileInfo
	for _, entry := range entries {
		match := blobName().FindStringSubmatch(entry.Name())
		blob, err := entry.Info()
		switch {
		case match == nil || err != nil:
		case time.Since(blob.ModTime()) >= Lifetime:
			remove(blob)
		default:
			d.used[match[1]] += blob.Size() + blockSize
			if match[1] == tag && isCopy(blob.Name()) {
				copies = append(copies, blob)
			} else if match[1] == tag && !onlyCopies {
				payloads = append(payloads, blob)
			}
		}
	}
	byAge := func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) }
	slices.SortFunc(copies, byAge)
	slices.SortFunc(payloads, byAge)
	for _, blob := range append(copies, payloads...) {
		if d.used[tag] <= keep {
			break
		}
		remove(blob)
		d.used[tag] -= blob.Size() + blockSize
	}
}
