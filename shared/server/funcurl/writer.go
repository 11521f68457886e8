package funcurl

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/server"
)

// A writer makes a Function URL's reply. It encodes JSON as it is written, so a large body is copied once.
// Any other body need not be UTF-8, and goes as base64.
type writer struct {
	arena  *memory.Arena
	header http.Header
	reply  []byte
	isJSON bool
	// other is a body that is not JSON.
	other []byte
}

func (w *writer) Header() http.Header { return w.header }

func (w *writer) WriteHeader(status int) {
	if w.reply != nil {
		return
	}
	size, _ := strconv.Atoi(w.header.Get("Content-Length"))
	w.header.Del("Content-Length") // Lambda sets its own.
	headers := make(map[string]string, len(w.header))
	for name, values := range w.header {
		headers[name] = strings.Join(values, ", ")
	}
	const roomForHeaders = 1024
	w.reply = append(w.arena.Buffer(min(size, MaxReplyBytes)*5/4+roomForHeaders), `{"statusCode":`...)
	w.reply = strconv.AppendInt(w.reply, int64(status), 10)
	// Cookies cannot be joined, so they have a list of their own.
	if cookies := w.header["Set-Cookie"]; cookies != nil {
		delete(headers, "Set-Cookie")
		w.reply = append(append(w.reply, `,"cookies":`...), rawjson.Of(cookies)...)
	}
	w.reply = append(append(append(w.reply, `,"headers":`...), rawjson.Of(headers)...), `,"body":"`...)
	w.isJSON = media.Declared(w.header.Get("Content-Type")) == media.JSON
}

func (w *writer) Write(text []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	switch kept := text[:min(len(text), MaxReplyBytes)]; {
	case len(w.reply)+len(w.other) > MaxReplyBytes:
	case w.isJSON:
		w.reply = rawjson.AppendEscaped(w.reply, kept)
	default:
		w.other = append(w.other, kept...)
	}
	return len(text), nil
}

// replace discards what was written in favour of an error. CORS headers stay.
func (w *writer) replace(status int, message string) {
	w.reply, w.other = nil, nil
	w.header.Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(server.ErrorBody(message))
}

func (w *writer) finish() []byte {
	w.WriteHeader(http.StatusOK)
	reply := append(base64.StdEncoding.AppendEncode(w.reply, w.other), `","isBase64Encoded":`...)
	return append(strconv.AppendBool(reply, len(w.other) > 0), '}')
}
