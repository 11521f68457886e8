package present

import (
	"context"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/store/payload"
)

const (
	previewChars = 2000
	// A preview takes at most 1/previewShare of the transport, and a backend's other fields 1/passedShare.
	previewShare = 128
	passedShare  = 8
)

// Store keeps the whole body, once, and names it in the result. If it cannot, it returns nil and the result says so.
func (p Presenter) Store(ctx context.Context, out *Output) *payload.Payload {
	if out.stored == nil {
		out.stored = out.tryToStore(func() (*payload.Payload, error) {
			if out.Keep != nil {
				return out.Keep(ctx)
			}
			source := out.Body.Document(out.ContentType)
			return p.Payloads.Put(ctx, payload.About{Body: payload.Content{Type: string(source.Type), Undecoded: source.Undecoded}}, source.Bytes, nil)
		})
	}
	if out.stored != nil {
		out.Fields.SetText("offloaded_resource_uri", out.stored.URI)
	}
	return out.stored
}

func (o *Output) tryToStore(put func() (*payload.Payload, error)) *payload.Payload {
	if o.Notes.Index(note.NotStored) >= 0 {
		return nil // Waiting for the store once is enough.
	}
	stored, err := put()
	if err != nil {
		o.AddNoteOf(note.NotStored, "The whole result could not be stored.")
	}
	return stored
}

// Offload stores the body, and sends a link and a preview in its place. It reports whether that worked.
func (p Presenter) Offload(ctx context.Context, out *Output) bool {
	if p.Store(ctx, out) == nil {
		return false
	}
	if source := out.Body.Document(out.ContentType); out.IsConverted || source.IsText {
		out.preview = chars.Slice(source.Text(), 0, min(previewChars, p.Limit.Bytes/previewShare))
	}
	p.Withhold(ctx, out)
	return true
}

// Withhold takes the body out of the result, and gives a link to it if it can be stored.
func (p Presenter) Withhold(ctx context.Context, out *Output) {
	stored, body := p.Store(ctx, out), out.Body.Document(out.ContentType)
	out.Body, out.GoOn = nil, nil
	if stored == nil {
		return
	}
	out.isLinked = true
	out.Set("size_bytes", stored.Body.Size)
	if _, fits := encodeResource(ctx, body.Bytes, body.Undecoded, p.Limit); !fits {
		link, _ := stored.Link(ctx) // Without one, foura_read still gives any text.
		out.Fields.SetText("download_url", link)
	}
}

// offloadPassed stores a backend's other fields if they alone would crowd the transport, and keeps the small ones.
func (p Presenter) offloadPassed(ctx context.Context, out *Output) {
	room := p.Limit.Bytes / passedShare
	var kept rawjson.Object
	for _, field := range out.Passed {
		if size := len(field.Name) + len(field.Value) + len(`"":,`); size <= room {
			kept, room = append(kept, field), room-size
		}
	}
	if len(kept) == len(out.Passed) {
		return
	}
	out.AddNote("Some fields were too large to send and are left out.")
	stored := out.tryToStore(func() (*payload.Payload, error) {
		return p.Payloads.Put(ctx, payload.About{Body: payload.Content{Type: string(media.JSON)}, Status: out.Status}, out.Passed.Value(), nil)
	})
	if stored != nil {
		out.Fields.SetText("offloaded_fields_uri", stored.URI)
		out.AddNote("All of them are at " + stored.URI + ".")
	}
	out.Passed = kept
}
