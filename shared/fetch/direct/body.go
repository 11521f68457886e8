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

func errTooLarge() error {
	return toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget, "The page is over the limit of %d MiB", MaxPageBytes>>20).
		Because(toolerr.ReasonTooLarge)
}

// readBody reads a response and undoes its Content-Encoding.
func readBody(ctx context.Context, answer *http.Response) ([]byte, error) {
	if answer.Request.Method == http.MethodHead || answer.StatusCode == http.StatusSwitchingProtocols {
		return nil, nil
	}
	body, err := memory.ReadAll(ctx, answer.Body, answer.ContentLength, MaxPageBytes)
	codings := strings.Split(strings.ToLower(strings.Join(answer.Header["Content-Encoding"], ",")), ",")
	const mostCodings = 3
	if len(codings) > mostCodings {
		return nil, errors.New("the body is compressed too many times over")
	}
	for _, coding := range slices.Backward(codings) {
		if err == nil && len(body) > 0 {
			body, err = decompress(ctx, strings.TrimSpace(coding), body)
		}
	}
	if errors.Is(err, memory.ErrTooLarge) {
		return nil, errTooLarge()
	}
	return body, err
}

func decompress(ctx context.Context, coding string, body []byte) (_ []byte, err error) {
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
		decoded, err = zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxPageBytes))
	default:
		return body, nil // Servers put all sorts of things there, such as "identity" or a charset.
	}
	if err == nil {
		const usualRatio = 6
		defer memory.From(ctx).Free(body)
		body, err = memory.ReadAll(ctx, decoded, int64(min(usualRatio*len(body), MaxPageBytes/8)), MaxPageBytes)
	}
	if err != nil && !errors.Is(err, memory.ErrTooLarge) && !errors.Is(err, memory.ErrExhausted) {
		return nil, fmt.Errorf("the body is not valid %s", coding)
	}
	return body, err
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
