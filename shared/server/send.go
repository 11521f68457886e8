package server

import (
	"io"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/splice"
)

const (
	// pieceSize is how much of a reply is written at a time, and all the memory that a stalled reader holds.
	pieceSize = 256 << 10
	// spoolAfter is how long a client may take over a reply before the rest of it moves to a temporary file.
	spoolAfter = 250 * time.Millisecond
	// longestStall is how long a client may take over one piece.
	longestStall = 30 * time.Second
)

var pieces = sync.Pool{New: func() any { return new([pieceSize]byte) }}

// sendHTTP writes a reply, and releases its Arena as early as it can.
func sendHTTP(w http.ResponseWriter, out reply, arena *memory.Arena) {
	header := w.Header()
	header["Cache-Control"] = []string{"no-store"}
	if out.body == nil {
		w.WriteHeader(out.status)
		return
	}
	size := out.body.Len()
	header["Content-Length"] = []string{strconv.Itoa(size)}
	if header["Content-Type"] == nil {
		header["Content-Type"] = []string{"application/json"}
	}
	w.WriteHeader(out.status)
	if size <= pieceSize {
		_ = send(w, out.body, arena) // A client that hung up needs no more.
		return
	}
	_ = send(deadlineWriter{w}, out.body, arena)
}

// A deadlineWriter gives a client any time for a reply, as long as it keeps reading.
type deadlineWriter struct{ http.ResponseWriter }

func (w deadlineWriter) Write(piece []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(longestStall)) // Lambda's writer never stalls.
	return w.ResponseWriter.Write(piece)
}

// send writes a text whose bytes belong to an Arena, and uses up its list of parts.
// It writes copies, so that a slow reader never holds the Arena.
func send(w io.Writer, text splice.Parts, arena *memory.Arena) error {
	rest := &unsent{parts: text, left: text.Len(), arena: arena}
	defer rest.close()
	if rest.left > pieceSize {
		defer time.AfterFunc(spoolAfter, rest.spool).Stop()
	}
	piece := pieces.Get().(*[pieceSize]byte)
	defer pieces.Put(piece)
	for {
		n, err := rest.next(piece[:])
		if n == 0 || err != nil {
			return err
		}
		if _, err := w.Write(piece[:n]); err != nil {
			return err
		}
	}
}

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
	file, err := memory.TempFile()
	if err != nil {
		return
	}
	_, err = u.parts.WriteTo(file)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		memory.Discard(file)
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
		memory.Discard(u.file)
		spooled.Add(-u.fileSize)
	}
}
