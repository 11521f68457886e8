package present

import (
	"context"
	"encoding/base64"
	"fmt"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/splice"
)

// A Resource is a whole payload.
type Resource struct {
	Type string
	// Content is a JSON string, which holds base64 if IsBlob is set.
	Content splice.Parts
	IsBlob  bool
}

// TooLargeError reports a payload that the transport cannot carry.
type TooLargeError struct {
	Size int
	// Link downloads it. It may be empty.
	Link string
}

func (e *TooLargeError) Error() string {
	message := fmt.Sprintf("The payload's %d bytes do not fit in one reply. Read it in parts with foura_read.", e.Size)
	if e.Link == "" {
		return message
	}
	return message + " It can be downloaded from " + e.Link
}

// Resource returns a payload whole. A missing one is payload.ErrNotFound.
func (p Presenter) Resource(ctx context.Context, uri string) (*Resource, error) {
	stored, err := p.Payloads.Open(ctx, uri)
	if err != nil {
		return nil, err
	}
	if stored.Body.Size <= p.Limit.Bytes {
		// The body and its encoding are held together.
		if err := memory.From(ctx).Reserve(ctx, stored.Body.Size*7/3); err != nil {
			return nil, err
		}
		body, err := stored.ReadBody(ctx)
		if err != nil {
			return nil, err
		}
		// Control characters take six bytes each, and the encoding is copied as it outgrows its buffer.
		if !stored.Body.Undecoded {
			if err := memory.From(ctx).Reserve(ctx, 2*rawjson.EscapedSize(body)); err != nil {
				return nil, err
			}
		}
		if content, fits := encodeResource(ctx, body, stored.Body.Undecoded, p.Limit); fits {
			return &Resource{Type: stored.Body.Type, Content: content(), IsBlob: stored.Body.Undecoded}, nil
		}
	}
	link, _ := stored.Link(ctx) // Without one, foura_read still gives any text.
	return nil, &TooLargeError{Size: stored.Body.Size, Link: link}
}

// encodeResource reports whether a body fits in a reply to resources/read. It encodes it only if it must.
func encodeResource(
	ctx context.Context, body []byte, isBlob bool, limit Limit,
) (content func() splice.Parts, fits bool) {
	const worstGrowth = 7 // A control character, escaped twice.
	var encoded splice.Parts
	content = func() splice.Parts {
		switch {
		case encoded != nil:
		case isBlob:
			encoded = quotedBase64(ctx, body)
		default:
			encoded = splice.Parts{rawjson.AppendQuoted(memory.From(ctx).Buffer(len(body)+len(body)/6+2), body)}
		}
		return encoded
	}
	return content, worstGrowth*len(body)+2*framing <= limit.Bytes || len(body) <= limit.Bytes && limit.fits(content())
}

func quotedBase64(ctx context.Context, data []byte) splice.Parts {
	text := append(memory.From(ctx).Buffer(base64.StdEncoding.EncodedLen(len(data))+2), '"')
	return splice.Parts{append(base64.StdEncoding.AppendEncode(text, data), '"')}
}
