package fetch

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
)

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
