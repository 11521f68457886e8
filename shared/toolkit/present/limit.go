package present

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

const (
	// framing leaves room for the JSON-RPC message and the HTTP headers around a result.
	framing = 4096
	// mostText caps a result's text, in the UTF-16 units that most clients count.
	mostText = 40_000
	// longestLine is what the status line and the closing remark can take of that.
	longestLine = 10_000
	// The text takes at most 1/textShare of the transport, however its characters are escaped.
	textShare = 16
	// worstCharSize allows for a character that is escaped twice, in both the text and the structured content.
	worstCharSize = 30
	// largestImage is 5 MB as base64. A model's API refuses the whole conversation over a larger one.
	largestImage = 3_750_000
)

func (l Limit) text() int { return min(mostText, l.Bytes/textShare) }

// Chars lowers a number of characters where the transport is too small for it, as in a large batch.
func (l Limit) Chars(wanted int) int { return min(wanted, l.Bytes/worstCharSize) }

// TextRoom is how much of a body, in UTF-16 units, a client that shows only the text is sure to get.
func (l Limit) TextRoom() int { return l.text() - longestLine }

// TakesImage reports whether a picture of that many bytes can be sent to a model.
func (l Limit) TakesImage(size int) bool { return size <= min(largestImage, l.Bytes*2/3) }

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
