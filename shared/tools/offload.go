package tools

import (
	"context"
	"slices"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/store/payload"
)

const (
	// offloadThreshold is the size in bytes from which offload_large stores a body.
	offloadThreshold = 50_000
	previewChars     = 2000
)

func contentOf(doc *document.Source) payload.Content {
	return payload.Content{Type: string(doc.Type), Undecoded: doc.Undecoded, ContentType: doc.ContentType}
}

// store keeps the rendition with its source, or else the body. If it cannot, the result says so.
func (c *call) store(ctx context.Context) bool {
	about := payload.About{URL: c.finalURL(), Status: c.status, Title: c.title}
	var body, source []byte
	if r := c.rendition; r == nil {
		doc := c.body.Document(c.contentType)
		about.Body, body = contentOf(doc), doc.Bytes
	} else {
		about.Body, about.View, body = payload.Content{Type: string(r.mediaType)}, &r.view, r.text
		if r.source != nil {
			about.Source, source = new(contentOf(r.source)), r.source.Bytes
		}
	}
	c.stored = c.put(ctx, about, body, source)
	return c.stored != nil
}

func (c *call) put(ctx context.Context, about payload.About, body, source []byte) *payload.Payload {
	const failed = "The whole result could not be stored."
	if slices.Contains(c.notes, failed) {
		return nil // Waiting for the store once is enough.
	}
	stored, err := c.config.Payloads.Put(ctx, c.Caller.ID, about, body, source)
	if err != nil {
		c.config.Log.Warn("a payload cannot be stored", "error", err)
		c.addNote(failed)
	}
	return stored
}

// offload stores the body and sends a link in its place. It reports whether that worked.
func (c *call) offload(ctx context.Context) bool {
	if c.stored == nil && !c.store(ctx) {
		return false
	}
	c.replaceBodyWithLink(ctx)
	return true
}

func (c *call) replaceBodyWithLink(ctx context.Context) {
	body := c.body
	if c.body, c.window = nil, nil; c.stored == nil {
		return
	}
	c.own.SetText("offloaded_resource_uri", c.stored.URI)
	c.own.Set("size_bytes", rawjson.Int(c.stored.Body.Size))
	doc := body.Document(c.contentType)
	if doc.IsText && !doc.Type.IsBinary() {
		c.preview = chars.Slice(doc.Text(), 0, min(previewChars, c.Limit.Bytes/128))
	}
	if _, fits := encodeResource(ctx, doc.Bytes, doc.Undecoded, c.Limit); !fits {
		link, _ := c.stored.Link(ctx) // Without one, foura_read still gives any text.
		c.own.SetText("download_url", link)
	}
}

// offloadFields stores a reply's other fields if they alone would crowd the transport, and keeps the small ones.
func (c *call) offloadFields(ctx context.Context) {
	room := c.Limit.Bytes / 8
	var kept rawjson.Object
	for _, field := range c.reply.Fields {
		if size := len(field.Name) + len(field.Value) + 4; size <= room {
			kept, room = append(kept, field), room-size
		}
	}
	if len(kept) == len(c.reply.Fields) {
		return
	}
	c.addNote("Some fields were too large to send and are left out.")
	about := payload.About{Body: payload.Content{Type: string(media.JSON)}, URL: c.finalURL(), Status: c.status}
	if stored := c.put(ctx, about, c.reply.Fields.Value(), nil); stored != nil {
		c.own.SetText("offloaded_fields_uri", stored.URI)
		c.addNote("All of them are at " + stored.URI + ".")
	}
	c.reply.Fields = kept
}
