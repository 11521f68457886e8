package tools

import (
	"context"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/payload"
)

// formatRaw leaves a body as it is.
const formatRaw = "raw"

var pageFormats = []string{string(document.Markdown), string(document.Text), string(document.HTML), string(document.Links), string(document.Metadata)}

// A rendition is a document as text to read.
type rendition struct {
	view      payload.View
	text      []byte
	mediaType media.Type
	title     string
	isShell   bool
	// source is what the text was converted from, or nil if it passed through unchanged.
	source *document.Source
}

func render(ctx context.Context, doc *document.Source, view payload.View, address string) (*rendition, error) {
	result, err := convert.Convert(ctx, doc, document.Options{Format: document.Format(view.Format), FullPage: view.FullPage, Selector: view.Selector, URL: address})
	r := &rendition{view: view, text: result.Text, mediaType: result.Type, title: result.Title, isShell: result.Shell}
	if !result.Unchanged && result.Type != "" {
		r.source = doc
	}
	return r, err
}

// reshape applies format and max_chars to the body of one of the four fetch tools.
func (c *call) reshape(ctx context.Context) error {
	view := payload.View{Format: c.arguments.Get("format").Text()}
	if view.Format == "" {
		view.Format = formatRaw
	}
	limit := c.intArgument("max_chars", 0)
	if c.body == nil || view.Format == formatRaw && limit == 0 && !c.body.IsBuffer() {
		return nil
	}
	doc := c.body.Document(c.contentType)
	if isImage := c.showImage(doc); isImage || view.Format == formatRaw && c.body.IsBuffer() {
		if limit != 0 && len(doc.Bytes) > limit {
			c.offload(ctx) // Bytes cannot be cut by character.
		}
		return nil
	}
	r, err := render(ctx, doc, view, c.finalURL())
	if err != nil {
		return c.unconverted(ctx, err)
	}
	c.title = r.title
	c.own.SetText("title", r.title)
	switch {
	case limit != 0 && (r.source != nil || chars.Count(r.text) > limit):
		return c.showPart(ctx, r, 0, limit)
	case r.source != nil || view.Format != formatRaw && c.body.IsBuffer():
		c.rendition, c.body = r, fetch.TextBody(r.text)
	}
	return nil
}

// unconverted keeps a body that gave no text, so that it need not be fetched again. An earlier failure stands.
func (c *call) unconverted(ctx context.Context, err error) error {
	if c.stored == nil {
		c.store(ctx)
	}
	c.replaceBodyWithLink(ctx)
	c.preview = nil
	if c.err == nil {
		return err
	}
	return c.err
}

func (c *call) intArgument(name string, fallback int) int {
	if n, ok := c.arguments.Get(name).Float(); ok {
		return int(n)
	}
	return fallback
}
