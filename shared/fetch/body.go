package fetch

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"strconv"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
)

// A Body is a page, held as JSON, as bytes or as both. Each form is made only
// when asked for, since most calls pass the first one straight on.
type Body struct {
	value rawjson.Value
	bytes []byte
	// undecoded bytes are the target's own, and travel as a Buffer. Others are UTF-8.
	undecoded bool
	// source is kept so that the text is decoded once.
	source *document.Source
	// arena lends the room for bytes, if they are made from value.
	arena *memory.Arena
	// origin is the Arena's buffer that the body was read into, if that is known.
	origin []byte
}

// JSONBody holds a string or a parsed JSON value.
func JSONBody(arena *memory.Arena, value rawjson.Value) *Body {
	return &Body{value: value, arena: arena}
}

// TextBody holds valid UTF-8.
func TextBody(text []byte) *Body { return &Body{bytes: text} }

// BytesBody holds the target's bytes as they came.
func BytesBody(raw []byte) *Body { return &Body{bytes: raw, undecoded: true} }

// BufferBody holds the answer to returnBuffer. A value that is no Buffer is kept as it is.
func BufferBody(arena *memory.Arena, value rawjson.Value) *Body {
	raw, ok := decodeBuffer(arena, value)
	if !ok {
		return JSONBody(arena, value)
	}
	return &Body{value: value, bytes: raw, undecoded: true}
}

// MadeFrom names the Arena's buffer that the body was read into, so that Free can give it back.
func (b *Body) MadeFrom(buffer []byte) { b.origin = buffer }

// Free gives back the memory of a body that will not be used again.
func (b *Body) Free(arena *memory.Arena) { arena.Free(b.origin) }

// IsString reports whether the body's JSON form is a string.
func (b *Body) IsString() bool {
	return !b.undecoded && (b.value == nil || b.value.Kind() == rawjson.KindString)
}

// IsBuffer reports whether the body is the target's own bytes.
func (b *Body) IsBuffer() bool { return b.undecoded }

// Size is the content's length in bytes, with its escapes if it is held only as JSON.
func (b *Body) Size() int {
	switch {
	case b.bytes != nil || b.value == nil || b.undecoded:
		return len(b.bytes)
	case b.IsString():
		return len(b.value) - len(`""`)
	}
	return len(b.value)
}

// MinJSONSize is a lower bound on the JSON form's length that does not need that form.
func (b *Body) MinJSONSize() int {
	if b.value == nil && b.undecoded {
		return 2 * len(b.bytes)
	}
	return max(len(b.value), len(b.bytes))
}

// EncodingMemory is the most that making the JSON form will borrow from an Arena.
func (b *Body) EncodingMemory() int {
	switch {
	case b.value != nil:
		return 0
	case b.undecoded:
		return bufferGrowth * len(b.bytes)
	}
	return len(b.bytes) + len(b.bytes)/6
}

// JSON returns the body as it stands in a reply.
func (b *Body) JSON(arena *memory.Arena) rawjson.Value {
	switch {
	case b.value != nil:
	case b.undecoded:
		b.value = encodeBuffer(arena, b.bytes)
	default:
		b.value = rawjson.AppendQuoted(arena.Buffer(len(b.bytes)+len(b.bytes)/6+2), b.bytes)
	}
	return b.value
}

// Bytes returns the content: a Buffer's bytes, a string's text, or compact JSON.
func (b *Body) Bytes() []byte {
	switch {
	case b == nil:
		return nil
	case b.bytes != nil || b.value == nil || b.undecoded:
	case b.IsString():
		b.bytes = b.value.AppendText(b.arena.Buffer(len(b.value)))
	default:
		var compact bytes.Buffer
		_ = json.Compact(&compact, b.value) // A Value is valid, so this cannot fail.
		b.bytes = compact.Bytes()
	}
	return b.bytes
}

// Document identifies the content, given the target's Content-Type. A nil Body gives an empty source.
func (b *Body) Document(contentType string) *document.Source {
	if b == nil {
		return document.NewSource(nil, contentType, false)
	}
	if b.source == nil || b.source.ContentType != contentType {
		b.source = document.NewSource(b.Bytes(), contentType, b.undecoded)
		if !b.undecoded && !b.IsString() {
			b.source.Type = media.JSON
		}
	}
	return b.source
}

// FourA sends bytes as Node.js writes a Buffer: {"type":"Buffer","data":[60,112,62]}.
// The numbers' lengths are unpredictable, so neither direction branches on them.
const bufferStart, bufferEnd = `{"type":"Buffer","data":[`, `]}`

// bufferGrowth is the longest spelling of one byte: three digits and a comma.
const bufferGrowth = 4

// decodeBuffer returns a Buffer's bytes, or false for any other value.
func decodeBuffer(arena *memory.Arena, value rawjson.Value) ([]byte, bool) {
	if numbers, isCompact := bytes.CutPrefix(value, []byte(bufferStart)); isCompact {
		if raw, ok := decodeNumbers(arena, bytes.TrimSuffix(numbers, []byte(bufferEnd))); ok {
			return raw, true
		}
	}
	members := value.Members()
	data := members.Get("data")
	if members.Get("type").Text() != "Buffer" || data.Kind() != rawjson.KindArray {
		return nil, false
	}
	return decodeNumbers(arena, bytes.ReplaceAll(bytes.ReplaceAll(data[1:len(data)-1], []byte(" "), nil), []byte("\t"), nil))
}

func decodeNumbers(arena *memory.Arena, numbers []byte) ([]byte, bool) {
	if len(numbers) == 0 {
		return []byte{}, true
	}
	count := bytes.Count(numbers, []byte(",")) + 1
	raw := arena.Buffer(count)[:count]
	var i, n, allBits uint64
	for _, c := range numbers {
		raw[i] = byte(n)
		isComma := (uint64(c^',') - 1) >> 63
		n = (n*10 + uint64(digitValues[c])) & (isComma - 1)
		i, allBits = i+isComma, allBits|n
	}
	raw[i] = byte(n)
	return raw, allBits < 256
}

// digitValues makes anything but a digit too large for a byte.
var digitValues = func() (table [256]uint16) {
	for c := range table {
		if table[c] = 256; c >= '0' && c <= '9' {
			table[c] = uint16(c - '0')
		}
	}
	return table
}()

// spellings holds each byte's digits and a comma, with their length in the top byte.
var spellings = func() (table [256]uint64) {
	for c := range table {
		var word [8]byte
		word[7] = byte(len(append(strconv.AppendInt(word[:0], int64(c), 10), ',')))
		table[c] = binary.LittleEndian.Uint64(word[:])
	}
	return table
}()

func encodeBuffer(arena *memory.Arena, raw []byte) rawjson.Value {
	size := len(bufferStart) + bufferGrowth*len(raw) + len(bufferEnd)
	text := arena.Buffer(size)[:size]
	n := copy(text, bufferStart)
	for _, c := range raw {
		binary.LittleEndian.PutUint32(text[n:], uint32(spellings[c]))
		n += int(spellings[c] >> 56)
	}
	return append(bytes.TrimSuffix(text[:n], []byte(",")), bufferEnd...)
}
