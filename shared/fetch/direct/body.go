package direct

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

func errTooLarge(limit int) error {
	return toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget,
		"The page is over the limit of %d MiB", limit>>20).Because(toolerr.ReasonTooLarge)
}

// readBody reads a response and undoes its Content-Encoding. Of HTML that outlasts the clock, it keeps
// what has arrived, as a browser would show that. ctx lasts a little longer than the clock, for decoding.
func (r *response) readBody(ctx context.Context, clock *clock, answer *http.Response, limit int) (err error) {
	if answer.Request.Method == http.MethodHead || answer.StatusCode == http.StatusSwitchingProtocols {
		return nil
	}
	r.body, err = memory.Download(clock.ctx, answer.Body, answer.ContentLength, limit)
	r.unfinished = err != nil && len(r.body) > 0 && clock.expiry() != nil &&
		media.Declared(answer.Header.Get("Content-Type")).IsHTML()
	if r.unfinished {
		err = nil
	}
	codings := strings.Split(strings.ToLower(strings.Join(answer.Header["Content-Encoding"], ",")), ",")
	const mostCodings = 3
	if len(codings) > mostCodings {
		return errors.New("the body is compressed too many times over")
	}
	for _, coding := range slices.Backward(codings) {
		if err == nil && len(r.body) > 0 {
			r.body, err = decompress(ctx, strings.TrimSpace(coding), r.body, r.unfinished, limit)
		}
	}
	if errors.Is(err, memory.ErrTooLarge) {
		return errTooLarge(limit)
	}
	if r.unfinished {
		r.body = withoutHalfRune(r.body)
	}
	return err
}

// withoutHalfRune drops a last character that was cut in two, which would make UTF-8 look like another charset.
func withoutHalfRune(text []byte) []byte {
	for cut := 0; cut < utf8.UTFMax && cut < len(text); cut++ {
		if utf8.Valid(text[:len(text)-cut]) {
			return text[:len(text)-cut]
		}
	}
	return text
}

func decompress(ctx context.Context, coding string, body []byte, unfinished bool, limit int) (plain []byte, err error) {
	var decoded io.Reader
	switch compressed := bytes.NewReader(body); coding {
	case "gzip", "x-gzip":
		decoded, err = gzip.NewReader(compressed)
	case "deflate":
		decoded, err = zlib.NewReader(compressed)
	case "br":
		decoded = brotli.NewReader(compressed)
	case "zstd":
		// With no concurrency it starts no goroutine, and so needs no closing.
		decoded, err = zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderMaxWindow(MaxPageBytes))
	default:
		return body, nil // Servers put all sorts of things there, such as "identity" or a charset.
	}
	if err == nil {
		const usualRatio = 6
		defer memory.From(ctx).Free(body)
		plain, err = memory.ReadAll(ctx, decoded, int64(min(usualRatio*len(body), MaxPageBytes/8)), limit)
	}
	if unfinished && errors.Is(err, io.ErrUnexpectedEOF) && len(plain) > 0 {
		return plain, nil
	}
	if err != nil && !errors.Is(err, memory.ErrTooLarge) && !errors.Is(err, memory.ErrExhausted) {
		return nil, fmt.Errorf("the body is not valid %s", coding)
	}
	return plain, err
}

// asText returns the body as UTF-8, or nil if it is binary.
func (r *response) asText() []byte {
	if r.text == nil {
		contentType := r.header.Get("Content-Type")
		if _, isText := media.Of(contentType, r.body); isText {
			r.text = media.Decode(contentType, r.body)
		}
	}
	return r.text
}

// bodyOf gives the body in the form asked for. Binary data stays bytes, since text would lose it.
func bodyOf(answer *response, request *fetch.Request) *fetch.Body {
	if request.ReturnBuffer || len(answer.body) > 0 && answer.asText() == nil {
		return fetch.BytesBody(answer.body)
	}
	if request.TryJSONData {
		// Validate works in place, and the text must survive if it fails.
		if value, err := rawjson.Validate(bytes.Clone(media.WithoutBOM(answer.text))); err == nil {
			return fetch.JSONBody(nil, value)
		}
	}
	return fetch.TextBody(answer.text)
}
