package payload

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"foura-mcp/shared/base/refresh"
)

const (
	defaultMaxBytes = 1 << 30
	sweepInterval   = time.Minute
	// blockSize is what even the smallest file takes up.
	blockSize = 4096
)

// blobName keeps the sweep away from other files in a folder that the user chose. Its group is the owner's tag.
// The digits at the end are those of a file that is still being written.
var blobName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([0-9a-f]{16}-)?[0-9a-f]{64}\.(?:json|body|source|structure)(?:\.\d+)?$`)
})

// makeRoom counts a new blob of one owner's. It drops that owner's oldest blobs if it must, and never another's.
func (d *Disk) makeRoom(tag string, size int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.sweptAt) > sweepInterval {
		d.sweep(tag, d.limit())
	}
	share := d.shareOf(tag)
	if size > share {
		return fmt.Errorf("%d bytes would not fit in this caller's share of the payloads folder, which is %d", size, share)
	}
	if d.used[tag]+size > share {
		// Freeing a quarter at once keeps a full folder from being listed on every write.
		d.sweep(tag, share*3/4-size)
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
func (d *Disk) sweep(tag string, keep int64) {
	entries, _ := os.ReadDir(d.Dir) // A missing folder is empty, and Put reports any other fault.
	d.used, d.sweptAt = map[string]int64{}, refresh.WallClock()
	remove := func(blob fs.FileInfo) {
		_ = os.Remove(filepath.Join(d.Dir, blob.Name())) // Another process may have been first.
	}
	var own []fs.FileInfo
	for _, entry := range entries {
		match := blobName().FindStringSubmatch(entry.Name())
		blob, err := entry.Info()
		switch {
		case match == nil || err != nil:
		case time.Since(blob.ModTime()) >= Lifetime:
			remove(blob)
		default:
			d.used[match[1]] += blob.Size() + blockSize
			if match[1] == tag {
				own = append(own, blob)
			}
		}
	}
	slices.SortFunc(own, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, blob := range own {
		if d.used[tag] <= keep {
			break
		}
		remove(blob)
		d.used[tag] -= blob.Size() + blockSize
	}
}
