// Package remote puts the built-in engine's browser in a Lambda function of its own.
// Browser is the server's side, and Handler the function's.
package remote

import (
	"encoding/base64"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"foura-mcp/shared/fetch/direct"
)

const (
	// wireVersion changes whenever one side could misread the other's messages.
	wireVersion = 1
	// maxPayload is what Lambda allows a request, and a reply.
	maxPayload = 6 << 20
	// maxResultBytes bounds a result without its body and screenshots, which is mostly a session's storage.
	maxResultBytes = 16 << 20
)

// An event is what the function is invoked with.
type event struct {
	Version int `json:"version"`
	// Caller is the same for all of one caller's requests, and says nothing else of them.
	Caller string `json:"caller"`
	// Deadline is when the page must be done. A cold start has used some of the request's Timeout by then.
	Deadline time.Time              `json:"deadline"`
	Request  *direct.BrowserRequest `json:"request"`
}

// An answer is what the function returns.
type answer struct {
	Version int `json:"version"`
	// Result is a direct.BrowserResult as JSON. The page's bytes travel apart, since base64 compresses badly.
	Result      packed   `json:"result"`
	Body        packed   `json:"body"`
	Screenshots [][]byte `json:"screenshots,omitempty"`
}

// packed is bytes compressed with Zstandard, and their length before that.
type packed struct {
	Size int    `json:"size"`
	Zstd []byte `json:"zstd,omitempty"`
}

// Neither constructor fails with these options, and both results are safe for concurrent use.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(direct.MaxPageBytes))
		return d
	})
)

func pack(data []byte) packed { return packed{len(data), encoder().EncodeAll(data, nil)} }

// fits reports whether the answer, as JSON, is within Lambda's limit.
func (a *answer) fits() bool {
	const punctuation = 4 << 10
	size := punctuation
	for _, part := range append([][]byte{a.Result.Zstd, a.Body.Zstd}, a.Screenshots...) {
		size += base64.StdEncoding.EncodedLen(len(part))
	}
	return size <= maxPayload && a.Result.Size <= maxResultBytes
}
