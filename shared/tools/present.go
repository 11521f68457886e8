package tools

import (
	"context"
	"slices"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/scratch"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
)

// A Result is a finished call. Some clients show a model only Text, and others only Structured.
type Result struct {
	IsError bool
	// Text is a JSON string, and Structured a JSON object.
	Text, Structured splice.Parts
	// Image is a JSON string of base64, if the body is a picture.
	Image     splice.Parts
	ImageType string
	// Link is set if the body was stored instead of sent.
	Link *Link
}

// A Link names a stored body.
type Link struct {
	URI, Name, Type string
	Size            int64
}

// largestImage is 5 MB as base64. A model's API refuses the whole conversation over a larger one.
const largestImage = 3_750_000

// showImage reports whether doc is a picture, and adds it to the result if a model can take it.
func (c *call) showImage(doc *document.Source) bool {
	if !doc.Undecoded || doc.IsText || !doc.Type.IsViewableImage() {
		return false
	}
	if len(doc.Bytes) <= min(largestImage, c.Limit.Bytes*2/3) {
		c.image = doc
	}
	return true
}

// present makes the result, giving up as little as it must to fit the transport.
func (c *call) present(ctx context.Context) *Result {
	if c.body != nil && c.err == nil && c.window == nil && string(c.arguments.Get("offload_large")) == "true" &&
		len(c.body.Bytes()) >= offloadThreshold {
		c.offload(ctx)
	}
	if result := c.resultIfItFits(ctx); result != nil {
		return result
	}
	c.offloadFields(ctx)
	result := c.resultIfItFits(ctx)
	if result == nil && c.body != nil && !c.offload(ctx) {
		result = c.truncated(ctx)
	}
	if result == nil {
		result = c.resultIfItFits(ctx)
	}
	if result == nil {
		c.image = nil
		result = c.result(ctx)
	}
	return result
}

func (c *call) resultIfItFits(ctx context.Context) *Result {
	if c.body != nil && c.body.MinJSONSize() > c.Limit.Bytes {
		return nil
	}
	if result := c.result(ctx); c.Limit.fits(result.Text, result.Structured, result.Image) {
		return result
	}
	return nil
}

// truncated is the last resort for a body that can be neither sent nor stored.
func (c *call) truncated(ctx context.Context) *Result {
	doc := c.body.Document(c.contentType)
	c.own.Set("size_bytes", rawjson.Int(len(doc.Bytes)))
	c.own.Set("truncated", rawjson.Bool(true))
	c.addNote("It is too large to send, so the body is cut short or left out.")
	if doc.IsText {
		text := doc.Text()
		for n := min(len(text), c.Limit.Bytes) * 3 / 4; n > 0; n = n * 3 / 4 {
			c.body = fetch.TextBody(text[:runeStart(text, n)])
			if result := c.resultIfItFits(ctx); result != nil {
				return result
			}
		}
	}
	c.body = nil
	return nil
}

func (c *call) result(ctx context.Context) *Result {
	result := &Result{IsError: c.err != nil, Text: c.text(ctx), Structured: c.structured(ctx).Parts()}
	if c.image != nil {
		result.Image, result.ImageType = quotedBase64(ctx, c.image.Bytes), string(c.image.Type)
	}
	if c.stored != nil && c.body == nil {
		result.Link = &Link{URI: c.stored.URI, Name: "response-body", Type: c.stored.Body.Type, Size: int64(c.stored.Body.Size)}
		if c.tool.Service == fetch.Browser && media.Type(c.stored.Body.Type).IsHTML() {
			result.Link.Name = "rendered-page.html"
		}
	}
	return result
}

func (c *call) structured(ctx context.Context) rawjson.Object {
	fields := append(make(rawjson.Object, 0, len(c.reply.Fields)+len(c.own)+2), c.reply.Fields...)
	c.tool.Output.conform(fields)
	if c.status != 0 && fields.Get("status") == nil {
		fields = slices.Insert(fields, 0, rawjson.Member{Name: "status", Value: rawjson.Int(c.status)})
	}
	for _, field := range c.own {
		fields.Set(field.Name, field.Value)
	}
	fields.SetText("note", chars.Clip(c.note(), longestMessage))
	if c.err != nil {
		err := *c.err
		err.Message = chars.Clip(err.Message, longestMessage)
		err.AddTo(&fields, c.tool.Service)
	}
	// The body comes last, so that a client that cuts a long result keeps everything else.
	fields.SetText("preview", string(c.preview))
	if c.body != nil {
		fields.Set(c.tool.Service.BodyField(), c.body.JSON(scratch.From(ctx)))
	}
	return fields
}
