// Package media tells what kind of content a body is, and turns text into UTF-8.
package media

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/segmentio/asm/utf8"
	"golang.org/x/net/html/charset"
)

// Type is a media type in lower case, without parameters.
type Type string

// The types that get their own treatment.
const (
	HTML   Type = "text/html"
	Plain  Type = "text/plain"
	JSON   Type = "application/json"
	PDF    Type = "application/pdf"
	Binary Type = "application/octet-stream"
)

// Declared returns the type that a Content-Type header names.
func Declared(contentType string) Type {
	name, _, _ := strings.Cut(contentType, ";")
	return Type(strings.ToLower(strings.TrimSpace(name)))
}

// Of returns a body's type, and whether the body is text. Servers often label
// files vaguely or wrongly, so the first bytes count too.
func Of(contentType string, body []byte) (_ Type, isText bool) {
	declared, sniffed := Declared(contentType), Declared(http.DetectContentType(body))
	looksLikeText := strings.HasPrefix(string(sniffed), "text/")
	switch {
	case declared == "" || strings.HasSuffix(string(declared), "/octet-stream") || sniffed == PDF || sniffed.IsViewableImage():
		return sniffed, looksLikeText
	case declared.isText():
		return declared, looksLikeText || utf8.Valid(body) || strings.Contains(strings.ToLower(contentType), "charset=")
	}
	return declared, looksLikeText && utf8.Valid(body) && !declared.IsBinary()
}

func (t Type) isText() bool {
	name := string(t)
	return strings.HasPrefix(name, "text/") || strings.HasSuffix(name, "json") ||
		strings.HasSuffix(name, "xml") || strings.HasSuffix(name, "script")
}

// IsBinary reports whether the type is one that text decoding would damage.
func (t Type) IsBinary() bool {
	family, _, _ := strings.Cut(string(t), "/")
	return t == PDF || !t.isText() && (family == "image" || family == "audio" || family == "video" || family == "font")
}

// IsHTML reports whether the type is a web page.
func (t Type) IsHTML() bool { return t == HTML || t == "application/xhtml+xml" }

// IsViewableImage reports whether models accept the type. Others fail the model's whole request.
func (t Type) IsViewableImage() bool {
	return t == "image/png" || t == "image/jpeg" || t == "image/gif" || t == "image/webp"
}

// Decode returns a text body as valid UTF-8, without copying one that already is.
func Decode(contentType string, body []byte) []byte {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	// The library guesses windows-1252 after 1,024 bytes of ASCII.
	if (name == "utf-8" || name == "windows-1252" && !certain) && utf8.Valid(body) {
		return body
	}
	if name == "utf-8" {
		return bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	text, _ := encoding.NewDecoder().Bytes(body) // Decoders replace what they cannot read.
	return text
}

// WithoutBOM drops a byte order mark, which a parser would take for content.
func WithoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\uFEFF")) }
