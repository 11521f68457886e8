package tools

import (
	"context"
	"errors"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// formatRaw leaves a body as it is.
const formatRaw = "raw"

// largestHTML keeps a conversion, which takes several times its input, within a Lambda's memory.
const largestHTML = 32 << 20

var pageFormats = []string{string(html.Markdown), string(html.Text), string(html.HTML), string(html.Links), string(html.Metadata)}

// A rendition is a document as text to read.
type rendition struct {
	view      payload.View
	text      []byte
	mediaType media.Type
	title     string
	isShell   bool
	// source is what the text was converted from, or nil if it passed through unchanged.
	source *fetch.Document
}

// convert renders a document. Title and isShell are set even when a selector matches nothing.
func convert(ctx context.Context, doc fetch.Document, view payload.View, address string) (*rendition, error) {
	r := &rendition{view: view, mediaType: doc.Type}
	options := html.Options{Format: html.Format(view.Format), FullPage: view.FullPage, Selector: view.Selector, URL: address}
	var result html.Result
	var err error
	switch {
	case view.Format == formatRaw && doc.IsText:
		r.text = doc.Text()
		return r, nil
	case doc.Type.IsBinary() && !doc.Undecoded && len(doc.Bytes) > 0:
		return r, unsupported("The %s body was fetched as text, which damages it", doc.Type).
			Then("Call foura_read with the original URL, or fetch it again with returnBuffer.")
	case doc.Type == media.PDF && len(doc.Bytes) > 0:
		result, err = html.FromPDF(ctx, doc.Bytes, options)
	case !doc.IsText && len(doc.Bytes) > 0:
		return r, unsupported("The body is binary data of type %s, which has no text", doc.Type).
			Then("If you need the bytes, read offloaded_resource_uri as a resource.")
	case doc.Type.IsHTML() && len(doc.Text()) > largestHTML:
		return r, toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget, "The page is over the limit of %d MiB for conversion", largestHTML>>20).
			Because(toolerr.ReasonTooLarge).Then("Its source is at offloaded_resource_uri, to be read as a resource or downloaded.")
	case doc.Type.IsHTML():
		result, err = html.FromHTML(ctx, media.WithoutBOM(doc.Text()), options)
	default:
		r.text = doc.Text()
		return r, nil
	}
	r.text, r.title, r.isShell, r.source = []byte(result.Text), chars.Clip(result.Title, 500), result.Shell, &doc
	r.mediaType = renditionType(options.Format, doc.Type)
	return r, conversionError(err)
}

func renditionType(format html.Format, source media.Type) media.Type {
	switch {
	case format == html.Metadata:
		return media.JSON
	case format == html.Text || source == media.PDF:
		return media.Plain
	case format == html.HTML:
		return media.HTML
	}
	return "text/markdown"
}

func unsupported(format string, args ...any) *toolerr.Error {
	return toolerr.New(toolerr.UpstreamUnknown, toolerr.FromTarget, format, args...).Because(toolerr.ReasonUnsupportedContent)
}

func conversionError(err error) error {
	switch {
	case errors.Is(err, html.ErrNoMatch):
		return toolerr.New(toolerr.NotFound, toolerr.FromRequest, "The selector matches nothing on this page").Because(toolerr.ReasonNoMatch).
			Then("Call foura_read with offloaded_resource_uri as url, and another selector or full_page.")
	case errors.Is(err, html.ErrUnreadable):
		return toolerr.New(toolerr.UpstreamUnknown, toolerr.FromTarget, "%v", err).Because(toolerr.ReasonUnreadableContent).
			Then("Look for another version of the document; the bytes are at offloaded_resource_uri.")
	}
	return err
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
	r, err := convert(ctx, doc, view, c.finalURL())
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
