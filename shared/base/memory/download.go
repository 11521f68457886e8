package memory

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
)

const (
	// mostSpools is how many downloads may be in temporary files at once, which bounds the disk that they take.
	mostSpools = 32
	// spoolPiece is how much of such a download is in memory.
	spoolPiece = 32 << 10
)

var errNoRoom = errors.New("no memory is free")

// Download is ReadAll for a sender who may be slow. It takes memory only as bytes arrive, and only what is free.
// When none is, the body goes on into a temporary file, and waits for its memory once it is whole.
// So nothing that others need is held while the network is waited for.
func Download(ctx context.Context, r io.Reader, size int64, limit int) ([]byte, error) {
	return download(ctx, r, size, -1, limit)
}

// DownloadReady is Download for a trusted sender who has the whole body in hand, as FourA does. One of a pooled size
// gets all its memory at once if that is free, since growing to it touches more than twice as much.
func DownloadReady(ctx context.Context, r io.Reader, size int64, limit int) ([]byte, error) {
	if size >= 1<<largestClass {
		return Download(ctx, r, size, limit)
	}
	return download(ctx, r, size, int(size), limit)
}

// download takes the size that is declared, and the one that is believed. Each is negative if there is none.
func download(ctx context.Context, r io.Reader, size int64, believed, limit int) ([]byte, error) {
	if size > int64(limit) {
		return nil, ErrTooLarge
	}
	arena := From(ctx)
	start, err := fill(arena, nil, r, limit, func(filled int) (int, error) {
		capacity := nextCapacity(filled, believed, limit)
		if filled <= int(size) {
			capacity = min(capacity, int(size)+1)
		}
		if !arena.reserveIfFree(bufferSize(capacity)) {
			return 0, errNoRoom
		}
		return capacity, nil
	})
	if !errors.Is(err, errNoRoom) {
		return start, err
	}
	return spool(ctx, start, r, limit)
}

// spool finishes a download in a temporary file. It takes over the buffer that has its start.
func spool(ctx context.Context, start []byte, r io.Reader, limit int) ([]byte, error) {
	arena := From(ctx)
	release, err := arena.budget.spools.Take(ctx)
	if err != nil {
		arena.Free(start)
		return nil, whyNotGranted(ctx)
	}
	defer release()
	file, err := TempFile()
	if err != nil {
		return readOn(ctx, start, r, -1, limit)
	}
	defer Discard(file)
	if _, err := file.Write(start); err != nil {
		return readOn(ctx, start, r, -1, limit)
	}
	written := len(start)
	arena.Free(start)

	// unwritten is what a full disk did not take. The rest of the body is then read into memory after all.
	var unwritten []byte
	var readErr error
	for piece := make([]byte, spoolPiece); readErr == nil && len(unwritten) == 0; {
		var n int
		n, readErr = r.Read(piece)
		if written+n > limit {
			return nil, ErrTooLarge
		}
		taken, _ := file.Write(piece[:n])
		written, unwritten = written+taken, piece[taken:n]
	}
	isWhole := readErr == io.EOF
	if isWhole {
		readErr = nil
	}
	size := written + len(unwritten)
	if err := arena.Reserve(ctx, bufferSize(size+1)); err != nil {
		return nil, cmp.Or(readErr, err)
	}
	body := arena.Buffer(size + 1)[:written]
	if _, err := file.ReadAt(body, 0); err != nil {
		arena.Free(body)
		return nil, err
	}
	if body = append(body, unwritten...); isWhole || readErr != nil {
		return body, readErr
	}
	return readOn(ctx, body, r, -1, limit)
}

// TempFile returns a file for bytes that memory has no room for. Discard ends it.
func TempFile() (*os.File, error) {
	file, err := os.CreateTemp("", "foura-mcp-spool-")
	if err == nil {
		_ = os.Remove(file.Name()) // Where an open file can be removed, not even a crash leaves it behind.
	}
	return file, err
}

// Discard closes and removes a TempFile.
func Discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name()) // It is already gone, except on Windows.
}
