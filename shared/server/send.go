package server

import (
	"io"
	"net/http"
	"strconv"
	"sync"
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
