package dom

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"foura-mcp/shared/base/chars"

	fastutf8 "github.com/segmentio/asm/utf8"
	"golang.org/x/net/html"
)

// reserved are the characters that no text of the page may hold, since they mean something here.
const reserved = "\x00" + string(Doubtful) + string(LineSeparator) + string(CellSeparator)

// cleanSource gives a page as valid UTF-8, with "\n" for each line end and no reserved character.
// It copies only a page that needs a change.
func cleanSource(source []byte) []byte {
	source = bytes.TrimPrefix(source, []byte("\uFEFF"))
	if bytes.IndexByte(source, '\r') >= 0 {
		source = withPlainLineEnds(source)
	}
	for _, c := range []byte(reserved) {
		if bytes.IndexByte(source, c) >= 0 {
			source = slices.DeleteFunc(bytes.Clone(source), func(c byte) bool { return c < ' ' && strings.IndexByte(reserved, c) >= 0 })
		}
	}
	if !fastutf8.Valid(source) {
		return bytes.ToValidUTF8(source, []byte("\uFFFD"))
	}
	return source
}

func withPlainLineEnds(source []byte) []byte {
	plain := make([]byte, 0, len(source))
	for {
		line, rest, found := bytes.Cut(source, []byte("\r"))
		plain = append(plain, line...)
		if !found {
			return plain
		}
		plain, source = append(plain, '\n'), bytes.TrimPrefix(rest, []byte("\n"))
	}
}

// appendUnescaped appends text with its character references decoded.
func appendUnescaped(to, text []byte, inAttribute bool) []byte {
	for {
		start := bytes.IndexByte(text, '&')
		if start < 0 {
			return append(to, text...)
		}
		end := start + referenceLength(text[start:])
		reference := text[start:end]
		to, text = append(to, text[:start]...), text[end:]
		isNamed := len(reference) > 1 && reference[1] != '#'
		// In "?a=1&copy=2", the name is that of a parameter.
		isParameter := inAttribute && isNamed && bytes.HasPrefix(text, []byte("=")) &&
			reference[len(reference)-1] != ';'
		if isParameter || len(reference) == 1 {
			to = append(to, reference...)
		} else {
			to = append(to, decodeReference(reference, inAttribute && isNamed)...)
		}
	}
}

// referenceLength measures an ampersand, the name or number after it, and a semicolon if there is one.
func referenceLength(text []byte) int {
	const longest = 64
	end := 1
	for end < min(len(text), longest) && (isLetter(text[end]) || IsDigit(text[end]) || end == 1 && text[end] == '#') {
		end++
	}
	if end < len(text) && text[end] == ';' {
		end++
	}
	return end
}

// decodeReference reads "&notit;" as "¬it;", as a browser does, unless only a whole name counts.
func decodeReference(reference []byte, wholeName bool) string {
	switch string(reference) {
	case "&amp;":
		return "&"
	case "&quot;":
		return `"`
	case "&lt;":
		return "<"
	case "&gt;":
		return ">"
	case "&nbsp;":
		return "\u00A0"
	case "&#39;":
		return "'"
	}
	decoded := html.UnescapeString(string(reference))
	if wholeName && utf8.RuneCountInString(decoded) > 1 && decoded[len(decoded)-1] == reference[len(reference)-1] {
		return string(reference)
	}
	return strings.TrimLeft(decoded, reserved)
}

// OneLine collapses each run of white space into one space, and takes out what is invisible.
func OneLine(s string) string {
	if s = strings.TrimSpace(s); isOneLine(s) {
		return s
	}
	var line strings.Builder
	line.Grow(len(s))
	for word := range strings.FieldsSeq(chars.VisibleString(s)) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

// isOneLine is a quick test for trimmed ASCII text that OneLine would leave as it is.
func isOneLine(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' || s[i] == ' ' && s[i-1] == ' ' {
			return false
		}
	}
	return true
}

func IsDigit(c byte) bool {
	return '0' <= c && c <= '9'
}

// EndsSentence reports whether text ends with a full stop or the like, in any script.
func EndsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(text))
	return strings.ContainsRune(".!?。！？؟।", last)
}

func visibleLength(text string) int32 {
	// This has no branch, which would be mispredicted at every space.
	var length int32
	for i := range len(text) {
		length += (int32(text[i]) + 0xFF - ' ') >> 8
	}
	return length
}
