package rawjson

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// HTML in JSON has an escape every few dozen bytes, so a scanner that branches on
// them spends its time on mispredictions. These loops use tables instead.

// The states of the string scanner. Each is the bit offset, within a byte's row of
// transitions, of the state that follows, so one step is one shift.
const (
	plain uint64 = 6 * iota
	escaped
	hex4
	hex3
	hex2
	hex1
	closed
	invalid
	stateMask = 63
)

var transitions = func() (rows machine) {
	for c := range rows {
		when := func(chars string, then, otherwise uint64) uint64 {
			if strings.IndexByte(chars, byte(c)) >= 0 {
				return then
			}
			return otherwise
		}
		const hex = "0123456789abcdefABCDEF"
		fromPlain := when(`"`, closed, when(`\`, escaped, plain))
		if c < ' ' {
			fromPlain = invalid
		}
		rows[c] = fromPlain<<plain |
			when(`"\/bfnrt`, plain, when("u", hex4, invalid))<<escaped |
			when(hex, hex3, invalid)<<hex4 | when(hex, hex2, invalid)<<hex3 |
			when(hex, hex1, invalid)<<hex2 | when(hex, plain, invalid)<<hex1 |
			closed<<closed | invalid<<invalid
	}
	return rows
}()

// A machine has a row of transitions for each byte.
type machine [256]uint64

// run takes eight bytes at a time, and stops before those that lead to the state stop or a later one.
func (rows *machine) run(state, stop uint64, text []byte) (_ uint64, rest []byte) {
	for len(text) >= 8 {
		next := rows[text[0]] >> (state & stateMask)
		next = rows[text[1]] >> (next & stateMask)
		next = rows[text[2]] >> (next & stateMask)
		next = rows[text[3]] >> (next & stateMask)
		next = rows[text[4]] >> (next & stateMask)
		next = rows[text[5]] >> (next & stateMask)
		next = rows[text[6]] >> (next & stateMask)
		next = rows[text[7]] >> (next & stateMask)
		if next&stateMask >= stop {
			break
		}
		state, text = next, text[8:]
	}
	return state, text
}

// stringEnd returns the index after the string whose opening quote is at start.
func stringEnd(text []byte, start int) int {
	state, rest := transitions.run(plain, closed, text[start+1:])
	for i, c := range rest {
		state = transitions[c] >> (state & stateMask)
		switch state & stateMask {
		case closed:
			return len(text) - len(rest) + i + 1
		case invalid:
			return failed
		}
	}
	return failed
}

// spellings holds each byte's form inside a JSON string, with its length in the top byte.
var spellings = func() (table [256]uint64) {
	for c := range table {
		spelling := []byte{byte(c)}
		if i := strings.IndexByte("\"\\\n\r\t", byte(c)); i >= 0 {
			spelling = []byte{'\\', `"\nrt`[i]}
		} else if c < ' ' {
			spelling = fmt.Appendf(nil, `\u%04x`, c)
		}
		word := [8]byte{7: byte(len(spelling))}
		copy(word[:], spelling)
		table[c] = binary.LittleEndian.Uint64(word[:])
	}
	return table
}()

const ones, highBits = 0x0101010101010101, 0x8080808080808080

// needEscapes has a bit for each of eight bytes that is a quote, a backslash or a control character.
func needEscapes(word uint64) uint64 {
	low := word &^ highBits
	ordinary := (low+0x60*ones)&((low^'"'*ones)+0x7f*ones)&((low^'\\'*ones)+0x7f*ones) | word
	return (^ordinary & highBits) * 0x0002040810204081 >> 56
}

// EscapedSize is how many bytes AppendEscaped adds for a text.
func EscapedSize(text []byte) (size int) {
	for _, c := range text {
		size += int(spellings[c] >> 56)
	}
	return size
}

// AppendEscaped appends valid UTF-8 text as the inside of a JSON string.
func AppendEscaped(dst, text []byte) []byte {
	// Each run between escapes is copied as a whole block, and the excess overwritten by what follows.
	const block, worstCase = 64, 7 * 64
	dst = slices.Grow(dst, len(text)+len(text)/16+1)
	for ; len(text) >= 2*block; text = text[block:] {
		dst = slices.Grow(dst, worstCase+block)
		in, out := (*[2 * block]byte)(text), (*[worstCase + block]byte)(dst[len(dst):cap(dst)])
		var escapes uint64
		for i := 0; i < block; i += 8 {
			escapes |= needEscapes(binary.LittleEndian.Uint64(in[i:])) << i
		}
		read, written := 0, 0
		for ; escapes != 0; escapes &= escapes - 1 {
			at := bits.TrailingZeros64(escapes)
			*(*[block]byte)(out[written:]) = *(*[block]byte)(in[read:])
			written += at - read
			binary.LittleEndian.PutUint64(out[written:], spellings[in[at]])
			read, written = at+1, written+int(spellings[in[at]]>>56)
		}
		*(*[block]byte)(out[written:]) = *(*[block]byte)(in[read:])
		dst = dst[:len(dst)+written+block-read]
	}
	for _, c := range text {
		if spelling := spellings[c]; spelling>>56 == 1 {
			dst = append(dst, c)
		} else {
			dst = binary.LittleEndian.AppendUint64(dst, spelling)[:len(dst)+int(spelling>>56)]
		}
	}
	return dst
}

// AppendQuoted appends valid UTF-8 text as a JSON string.
func AppendQuoted(dst, text []byte) Value {
	return append(AppendEscaped(append(dst, '"'), text), '"')
}

// AppendText appends a string's text. Half a surrogate pair becomes U+FFFD.
func (v Value) AppendText(dst []byte) []byte {
	for rest := v[1 : len(v)-1]; ; {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			return append(dst, rest...)
		}
		dst, rest = append(dst, rest[:i]...), rest[i:]
		if rest[1] != 'u' {
			dst, rest = append(dst, unescaped[rest[1]]), rest[2:]
			continue
		}
		size, units := characterSize(rest)
		r := codeUnit(rest)
		if units == 2 {
			r = utf16.DecodeRune(r, codeUnit(rest[6:]))
		}
		dst, rest = utf8.AppendRune(dst, r), rest[size:]
	}
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// codeUnit reads the escape \uXXXX.
func codeUnit(escape []byte) (r rune) {
	for _, digit := range escape[2:6] {
		r = r<<4 | rune(digit&0xf+9*(digit>>6))
	}
	return r
}

// EscapedPrefix returns the longest start of a string's inside, still escaped, that is
// at most maxUnits UTF-16 units long and splits no character, and whether that is all.
func (v Value) EscapedPrefix(maxUnits int) (prefix []byte, whole bool) {
	inside := v[1 : len(v)-1]
	if len(inside) <= maxUnits {
		return inside, true
	}
	i := 0
	for i < len(inside) {
		if maxUnits > 8 && i+8 < len(inside) {
			n := plainASCII(binary.LittleEndian.Uint64(inside[i:]))
			if n == 8 {
				i, maxUnits = i+8, maxUnits-8
				continue
			}
			i, maxUnits = i+n, maxUnits-n
		}
		size, units := characterSize(inside[i:])
		if units > maxUnits {
			break
		}
		i, maxUnits = i+size, maxUnits-units
	}
	return inside[:i], i == len(inside)
}

// plainASCII counts, of eight bytes, those before the first backslash or high bit.
func plainASCII(word uint64) int {
	return bits.TrailingZeros64((word|((word^(ones*'\\'))-ones))&highBits) / 8
}

// characterSize measures the first character of escaped text in bytes and UTF-16 units.
func characterSize(inside []byte) (size, units int) {
	switch {
	case inside[0] != '\\':
		_, size = utf8.DecodeRune(inside)
		return size, 1 + size/4
	case inside[1] != 'u':
		return 2, 1
	case isSurrogate(inside, "89abAB") && isSurrogate(inside[6:], "cdefCDEF"):
		return 12, 2
	}
	return 6, 1
}

func isSurrogate(inside []byte, secondDigits string) bool {
	return bytes.HasPrefix(inside, []byte(`\u`)) && inside[2]|0x20 == 'd' && strings.IndexByte(secondDigits, inside[3]) >= 0
}
