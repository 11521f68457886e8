package payload

import (
	"context"
	"errors"

	"foura-mcp/shared/base/chars"
)

// An Index finds characters in a stored text, so that paging through it reads each part about once.
type Index struct {
	Chars int `json:"chars"`
	// Offsets[i] is the byte at which character i*Stride starts. The last one is the text's size.
	Stride  int   `json:"stride"`
	Offsets []int `json:"offsets"`
}

func newIndex(text []byte) *Index {
	index := &Index{Stride: 1 << 14, Offsets: []int{0}}
	for at := 0; at < len(text); {
		size, count := chars.Skip(text[at:], index.Stride)
		at += size
		index.Chars += count
		index.Offsets = append(index.Offsets, at)
	}
	return index
}

// ReadChars returns at most limit characters of a text body, from offset on.
func (p *Payload) ReadChars(ctx context.Context, offset, limit int) ([]byte, error) {
	if p.Index == nil || p.Index.Stride < 1 || len(p.Index.Offsets) == 0 {
		return nil, errors.New("the payload is not text")
	}
	stride, offsets := p.Index.Stride, p.Index.Offsets
	first := min(offset/stride, len(offsets)-1)
	last := min((offset+limit)/stride+1, len(offsets)-1)
	text, err := p.get(ctx, p.key+bodySuffix, offsets[first], offsets[last]-offsets[first])
	return chars.Slice(text, offset-first*stride, limit), err
}
