// Package chars measures and cuts valid UTF-8 by character, that is, by code point.
package chars

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// starts counts the characters that begin in eight bytes: every byte but 10xxxxxx.
func starts(text []byte) int {
	word := binary.LittleEndian.Uint64(text)
	return 8 - bits.OnesCount64(word&^(word<<1)&0x8080808080808080)
}

// Skip returns the length in bytes of the first n characters, and how many of them there are.
func Skip(text []byte, n int) (size, count int) {
	for size+8 <= len(text) && n-count >= 8 {
		size, count = size+8, count+starts(text[size:])
	}
	for ; size < len(text); size++ {
		if utf8.RuneStart(text[size]) {
			if count == n {
				break
			}
			count++
		}
	}
	return size, count
}

// Count returns the number of characters.
func Count(text []byte) int {
	_, count := Skip(text, len(text))
	return count
}

// Slice returns at most limit characters, from offset on.
func Slice(text []byte, offset, limit int) []byte {
	start, _ := Skip(text, offset)
	size, _ := Skip(text[start:], limit)
	return text[start : start+size]
}

// Clip shortens text to at most limit characters and an ellipsis.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	count := 0
	for i := range text {
		if count++; count > limit {
			return text[:i] + "…"
		}
	}
	return text
}
