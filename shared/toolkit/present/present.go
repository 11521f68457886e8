package present

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/payload"
)

// A Presenter makes results for one caller on one transport.
type Presenter struct {
	Limit    Limit
	Payloads payload.Store
	// Offer is what notes, hints and remarks may name.
	Offer offer.Set
	// Service is the tool's name in an error's envelope.
	Service string
}

// A Result is a finished call. Its bytes belong to the request's memory.Arena.
type Result struct {
	IsError bool
	// Text is a JSON string, and Structured a JSON object.
	Text, Structured splice.Parts
	Images           []Image
	// Link is set if the body was stored instead of sent.
	Link *Link
	// Notes are those that Text and Structured give.
	Notes note.List
}

// An Image is a picture, with its bytes as a JSON string of base64.
type Image struct {
	Type string
	Data splice.Parts
}

// A Link names a stored body.
type Link struct {
	URI, Name, Type string
	Size            int64
}

// Present makes the result, giving up as little as it must to fit the transport.
func (p Presenter) Present(ctx context.Context, out *Output) *Result {
	if result := p.ifItFits(ctx, out); result != nil {
		return result
	}
	p.offloadPassed(ctx, out)
	if result := p.ifItFits(ctx, out); result != nil {
		return result
	}
	// Beside pictures, a short text is not what takes the room.
	if out.Body != nil && (out.Images == nil || out.Body.MinJSONSize() > p.Limit.Bytes/passedShare) &&
		!p.Offload(ctx, out) {
		if result := p.truncated(ctx, out); result != nil {
			return result
		}
	}
	for len(out.Images) > 0 {
		if result := p.ifItFits(ctx, out); result != nil {
			return result
		}
		out.Images = out.Images[:len(out.Images)-1]
		out.AddNote("Not every image fits in this reply, so the last ones are left out.")
	}
	return p.result(ctx, out)
}

func (p Presenter) ifItFits(ctx context.Context, out *Output) *Result {
	if out.Body != nil && out.Body.MinJSONSize() > p.Limit.Bytes {
		return nil
	}
	result := p.result(ctx, out)
	texts := []splice.Parts{result.Text, result.Structured}
	for _, image := range result.Images {
		texts = append(texts, image.Data)
	}
	if !p.Limit.fits(texts...) {
		return nil
	}
	return result
}

// truncated is the last resort for a body that can be neither sent nor stored.
func (p Presenter) truncated(ctx context.Context, out *Output) *Result {
	source := out.Body.Document(out.ContentType)
	out.Set("size_bytes", len(source.Bytes))
	out.Set("truncated", true)
	out.AddNote("It is too large to send, so the body is cut short or left out.")
	if source.IsText {
		text := source.Text()
		for end := min(len(text), p.Limit.Bytes) * 3 / 4; end > 0; end = end * 3 / 4 {
			for end > 0 && !utf8.RuneStart(text[end]) {
				end--
			}
			out.Body = fetch.TextBody(text[:end])
			if result := p.ifItFits(ctx, out); result != nil {
				return result
			}
		}
	}
	out.Body = nil
	return nil
}

func (p Presenter) result(ctx context.Context, out *Output) *Result {
	p.tailor(out)
	result := &Result{IsError: out.Err != nil, Text: p.text(ctx, out), Structured: p.structured(ctx, out).Parts()}
	result.Notes = out.Notes
	for _, image := range out.Images {
		result.Images = append(result.Images, Image{Type: string(image.Type), Data: quotedBase64(ctx, image.Bytes)})
	}
	if out.isLinked {
		body := out.stored.Body
		result.Link = &Link{URI: out.stored.URI, Name: "response-body", Type: body.Type, Size: int64(body.Size)}
		if out.IsRendered && media.Type(body.Type).IsHTML() {
			result.Link.Name = "rendered-page.html"
		}
	}
	return result
}

// tailor keeps the Output's advice to what the caller is offered.
func (p Presenter) tailor(out *Output) {
	notes := out.Notes
	out.Notes = nil
	for _, n := range notes {
		out.AddNoteOf(n.Kind, p.Offer.Tailor(n.Text))
	}
	out.Err = out.Err.For(p.Offer)
}

// structured returns the Output as structured content.
func (p Presenter) structured(ctx context.Context, out *Output) rawjson.Object {
	fields := append(make(rawjson.Object, 0, len(out.Passed)+len(out.Fields)+2), out.Passed...)
	if out.Status != 0 && fields.Get("status") == nil {
		fields = slices.Insert(fields, 0, rawjson.Member{Name: "status", Value: rawjson.Int(out.Status)})
	}
	for _, field := range out.Fields {
		fields.Set(field.Name, field.Value)
	}
	fields.SetText("note", chars.Clip(out.note(), LongestMessage))
	if out.Err != nil {
		err := *out.Err
		err.Message = chars.Clip(err.Message, LongestMessage)
		err.AddTo(&fields, p.Service)
	}
	// The body comes last, so that a client that cuts a long result keeps everything else.
	fields.SetText("preview", string(out.preview))
	if out.Body != nil {
		fields.Set(cmp.Or(out.BodyName, "data"), out.Body.JSON(memory.From(ctx)))
	}
	return fields
}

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
				size += bytes.Count(part, []byte{'"'}) + bytes.Count(part, []byte{'\\'}) +
					bytes.Count(part, []byte{'\t'})
			}
		}
	}
	return size <= l.Bytes
}
