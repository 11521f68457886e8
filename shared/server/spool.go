package server

import (
	"io"
	"os"
	"sync"
	"sync/atomic"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/splice"
)

// mostSpooled caps the temporary files of slow replies together. Past it, replies stay in memory, within the budget.
const mostSpooled = 4 << 30

var spooled atomic.Int64

// unsent is the rest of a reply, in memory or in a file. It is safe for concurrent use.
type unsent struct {
	mu    sync.Mutex
	left  int
	parts splice.Parts
	arena *memory.Arena
	file  *os.File
	// fileSize is what the file counts toward mostSpooled.
	fileSize int64
}

// next moves the next bytes into piece, and returns how many there were.
func (u *unsent) next(piece []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	piece = piece[:min(len(piece), u.left)]
	u.left -= len(piece)
	if u.file != nil {
		return io.ReadFull(u.file, piece)
	}
	for n := 0; n < len(piece); {
		copied := copy(piece[n:], u.parts[0])
		n += copied
		u.parts[0] = u.parts[0][copied:]
		if len(u.parts[0]) == 0 {
			u.parts[0], u.parts = nil, u.parts[1:]
		}
	}
	if u.left == 0 {
		u.releaseMemory()
	}
	return len(piece), nil
}

// releaseMemory also drops the references to buffers, which would keep them from the collector.
func (u *unsent) releaseMemory() {
	clear(u.parts)
	u.parts = nil
	u.arena.Release()
}

// spool moves the rest to a file. If it cannot, the rest stays where it is.
func (u *unsent) spool() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.left == 0 || spooled.Load()+int64(u.left) > mostSpooled {
		return
	}
	file, err := os.CreateTemp("", "foura-mcp-reply-")
	if err != nil {
		return
	}
	_ = os.Remove(file.Name()) // Where an open file can be removed, not even a crash leaves it behind.
	_, err = u.parts.WriteTo(file)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		discard(file)
		return
	}
	u.file, u.fileSize = file, int64(u.left)
	spooled.Add(u.fileSize)
	u.releaseMemory()
}

func (u *unsent) close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.left = 0
	if u.file != nil {
		discard(u.file)
		spooled.Add(-u.fileSize)
	}
}

func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name()) // It is already gone, except on Windows.
}
