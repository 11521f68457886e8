package tools

import (
	"bytes"

	"foura-mcp/shared/base/splice"
)

// A Limit is the most that a transport can carry in one reply.
type Limit struct {
	Bytes int
	// Quoted is set if the reply travels inside a JSON string, as on Lambda, and so is escaped once more.
	Quoted bool
}

// framing leaves room for the JSON-RPC message and the HTTP headers around a result.
const framing = 4096

// fits reports whether a result made of these JSON texts can be sent.
func (l Limit) fits(texts ...splice.Parts) bool {
	size := framing
	for _, text := range texts {
		size += text.Len()
	}
	if l.Quoted && size <= l.Bytes && 2*size > l.Bytes {
		for _, text := range texts {
			for _, part := range text {
				size += bytes.Count(part, []byte{'"'}) + bytes.Count(part, []byte{'\\'}) + bytes.Count(part, []byte{'\t'})
			}
		}
	}
	return size <= l.Bytes
}
