// Package splice puts a reply together from pieces, so that a page of several
// megabytes goes from the backend's buffer to the socket without being copied.
package splice

import (
	"bytes"
	"io"
)

// Parts is a text in pieces, to be written in order.
type Parts [][]byte

// Len is the length of the whole text.
func (p Parts) Len() int {
	n := 0
	for _, part := range p {
		n += len(part)
	}
	return n
}

// AppendTo appends the whole text to a buffer.
func (p Parts) AppendTo(buffer []byte) []byte {
	for _, part := range p {
		buffer = append(buffer, part...)
	}
	return buffer
}

// WriteTo writes the text piece by piece.
func (p Parts) WriteTo(w io.Writer) (int64, error) {
	var total int64
	for _, part := range p {
		n, err := w.Write(part)
		if total += int64(n); err != nil {
			return total, err
		}
	}
	return total, nil
}

// A Member is a complete JSON value, under a name that needs no escaping. One with no value is left out.
type Member struct {
	Name  string
	Value Parts
}

var comma, openArray, closeArray, closeObject = []byte(","), []byte("["), []byte("]"), []byte("}")

// Onto adds members to the compact JSON object that a text ends in, which has none of their names. The text is not modified.
func Onto(text []byte, members ...Member) Parts {
	size := 2
	for _, member := range members {
		size += 1 + len(member.Value)
	}
	parts := append(make(Parts, 0, size), text[:len(text)-1])
	for _, member := range members {
		if member.Value == nil {
			continue
		}
		name := []byte(`,"` + member.Name + `":`)
		if len(parts) == 1 && bytes.HasSuffix(text, []byte("{}")) {
			name = name[1:]
		}
		parts = append(append(parts, name), member.Value...)
	}
	return append(parts, closeObject)
}

// Array makes a JSON array of complete values. Nil ones are left out.
func Array(elements ...Parts) Parts {
	size := 2
	for _, element := range elements {
		size += 1 + len(element)
	}
	parts := append(make(Parts, 0, size), openArray)
	for _, element := range elements {
		if element != nil && len(parts) > 1 {
			parts = append(parts, comma)
		}
		parts = append(parts, element...)
	}
	return append(parts, closeArray)
}
