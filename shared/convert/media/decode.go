package media

import (
	"bytes"
	"strings"

	"github.com/segmentio/asm/utf8"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// Decode returns a text body as valid UTF-8, without copying one that already is.
func Decode(contentType string, body []byte) []byte {
	text, _ := DecodeOrGuess(contentType, body)
	return text
}

// DecodeOrGuess is Decode. It also reports whether it took windows-1252 for want of a declared charset.
func DecodeOrGuess(contentType string, body []byte) (_ []byte, isGuess bool) {
	decoder, name, isGuess := charsetOf(contentType, body)
	switch {
	case decoder == nil:
		return body, false
	case isGuess:
		if late, lateName := lateCharset(body); late != nil {
			decoder, name, isGuess = late, lateName, false
		}
	}
	if name == "utf-8" {
		return bytes.ToValidUTF8(body, []byte("\uFFFD")), false
	}
	text, _ := decoder.NewDecoder().Bytes(body) // Decoders replace what they cannot read.
	return text, isGuess
}

// IsDecoded reports whether Decode would return the body itself.
func IsDecoded(contentType string, body []byte) bool {
	decoder, _, _ := charsetOf(contentType, body)
	return decoder == nil
}

// charsetOf gives no decoder for a body that needs none.
func charsetOf(contentType string, body []byte) (decoder encoding.Encoding, name string, isGuess bool) {
	if wide := wideCharset(body); wide != "" {
		contentType = "text/plain; charset=" + wide
	}
	decoder, name, certain := charset.DetermineEncoding(body, contentType)
	isUTF8 := utf8.Valid(body)
	// A page's own word counts only if its server is silent. Other XML knows better than its server.
	if !certain || !Declared(contentType).IsHTML() {
		own, ownName := declaredCharset(body)
		switch {
		case own == nil:
		case isUTF8 && ownName != "iso-2022-jp":
			return nil, "", false
		case ownName != "utf-8" && !strings.HasPrefix(ownName, "utf-16"):
			decoder, name, certain = own, ownName, true
		}
	}
	// The library guesses windows-1252 after 1,024 bytes of ASCII.
	isGuess = name == "windows-1252" && !certain
	if isUTF8 && (name == "utf-8" || isGuess) {
		return nil, "", false
	}
	return decoder, name, isGuess
}

// wideCharset names the kind of UTF-16 that a byte order mark shows, or else the first tag of XML.
func wideCharset(body []byte) string {
	switch start := string(body[:min(len(body), 4)]); {
	case strings.HasPrefix(start, "\xFF\xFE"), len(start) == 4 && start[:2] == "<\x00" && start[3] == 0:
		return "utf-16le"
	case strings.HasPrefix(start, "\xFE\xFF"), strings.HasPrefix(start, "\x00<\x00"):
		return "utf-16be"
	}
	return ""
}

// declaredCharset returns the charset that an XML declaration names or implies, or nil.
func declaredCharset(body []byte) (encoding.Encoding, string) {
	declaration, _ := cutDeclaration(body)
	if declaration == nil {
		return nil, ""
	}
	_, value, found := strings.Cut(string(declaration), "encoding")
	if !found {
		return charset.Lookup("utf-8")
	}
	value = strings.TrimLeft(value, "= \t\r\n\"'")
	return charset.Lookup(value[:max(strings.IndexAny(value, `"'`), 0)])
}

// lateCharset finds a meta element beyond the 1,024 bytes that the library looks at, as browsers do, or gives nil.
func lateCharset(body []byte) (encoding.Encoding, string) {
	tokens := html.NewTokenizer(bytes.NewReader(body))
	const longestToken = 1 << 20
	tokens.SetMaxBuf(longestToken)
	for tokens.Next() != html.ErrorToken {
		tag := tokens.Raw()
		if len(tag) > len("<meta") && bytes.EqualFold(tag[:len("<meta")], []byte("<meta")) && bytes.Contains(bytes.ToLower(tag), []byte("charset")) {
			decoder, name, _ := charset.DetermineEncoding(tag, "")
			return decoder, name
		}
	}
	return nil, ""
}

// WithoutBOM drops a byte order mark, which a parser would take for content.
func WithoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\uFEFF")) }

// WithoutDeclaration drops an XML declaration, which is wrong about the charset once the text is decoded.
func WithoutDeclaration(text []byte) []byte {
	_, rest := cutDeclaration(WithoutBOM(text))
	return rest
}

func cutDeclaration(text []byte) (declaration, rest []byte) {
	end := bytes.Index(head(text), []byte("?>"))
	if end < 0 || !bytes.HasPrefix(bytes.TrimSpace(text[:end]), []byte("<?xml ")) {
		return nil, text
	}
	return text[:end], text[end+len("?>"):]
}
