package payload

import (
	"cmp"
	"context"
	"crypto/sha256"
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

	"foura-mcp/shared/base/scratch"
)

const (
	defaultMaxBytes = 1 << 30
	sweepInterval   = time.Minute
	// blockSize is what even the smallest file takes up.
	blockSize = 4096
)

// Disk keeps blobs in a folder that only this user can read, and that may be deleted at any time.
type Disk struct {
	Dir string
	// MaxBytes caps the folder: past it, the oldest blobs go. Zero means 1 GiB.
	MaxBytes int64

	mu      sync.Mutex
	used    int64
	sweptAt time.Time
}

// Put implements Blobs.
func (d *Disk) Put(_ context.Context, name string, data []byte) error {
	if err := d.makeRoom(int64(len(data)) + blockSize); err != nil {
		return err
	}
	path := filepath.Join(d.Dir, name)
	err := os.WriteFile(path, data, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(d.Dir, 0o700); err == nil {
			err = os.WriteFile(path, data, 0o600)
		}
	}
	if err != nil {
		_ = os.Remove(path) // It may not have been made.
	}
	return err
}

// Get implements Blobs.
func (d *Disk) Get(ctx context.Context, name string, offset, length int) ([]byte, error) {
	file, err := os.Open(filepath.Join(d.Dir, name))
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
	return scratch.From(ctx).ReadAll(part, int64(length), math.MaxInt32)
}

// Link implements Blobs with the file's own URL, which serves a client on the same machine.
func (d *Disk) Link(_ context.Context, name string, _ time.Duration) (string, error) {
	path, err := filepath.Abs(filepath.Join(d.Dir, name))
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String(), err
}

func (d *Disk) makeRoom(size int64) error {
	limit := cmp.Or(d.MaxBytes, defaultMaxBytes)
	if size > limit {
		return fmt.Errorf("%d bytes would not fit in the payloads folder's cap of %d", size, limit)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.used+size > limit {
		// Freeing a quarter at once keeps a full folder from being listed on every write.
		d.sweep(limit*3/4 - size)
	} else if time.Since(d.sweptAt) > sweepInterval {
		d.sweep(limit - size)
	}
	d.used += size
	return nil
}

// sweep deletes expired blobs, and then the oldest until the rest take up no more than keep.
func (d *Disk) sweep(keep int64) {
	entries, _ := os.ReadDir(d.Dir) // A missing folder is empty, and Put reports any other fault.
	var blobs []fs.FileInfo
	d.used, d.sweptAt = 0, time.Now().Round(0)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isBlobName(entry.Name()) {
			blobs = append(blobs, info)
			d.used += info.Size() + blockSize
		}
	}
	slices.SortFunc(blobs, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, blob := range blobs {
		if d.used <= keep && time.Since(blob.ModTime()) < Lifetime {
			break
		}
		_ = os.Remove(filepath.Join(d.Dir, blob.Name())) // Another process may have been first.
		d.used -= blob.Size() + blockSize
	}
}

// isBlobName keeps the sweep away from other files in a folder that the user chose.
func isBlobName(name string) bool {
	suffix := strings.TrimLeft(name, "0123456789abcdef")
	return len(name)-len(suffix) == 2*sha256.Size && (suffix == aboutSuffix || suffix == bodySuffix || suffix == sourceSuffix)
}
