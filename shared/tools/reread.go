package tools

import (
	"cmp"
	"context"
	"errors"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// readStored reads a payload, converting it again only if another view of it is wanted.
func (c *call) readStored(ctx context.Context) error {
	stored, err := c.config.Payloads.Open(ctx, c.Caller.ID, c.upstream.Request.URL)
	if err != nil {
		return c.storeError(err)
	}
	source := *cmp.Or(stored.Source, &stored.Body)
	c.url, c.status, c.contentType = stored.URL, stored.Status, cmp.Or(source.ContentType, source.Type)
	c.describePage([]fetch.Service{"payload"}, 0)

	earlier := *cmp.Or(stored.View, &payload.View{})
	view := c.view(earlier)
	passesThrough := stored.Source == nil && !media.Type(source.Type).IsHTML() && !media.Type(source.Type).IsBinary()
	if stored.Index != nil && (view == earlier || passesThrough) {
		return c.showStoredText(ctx, stored, view)
	}

	bytes, err := stored.ReadSource(ctx)
	if err != nil {
		return c.storeError(err)
	}
	if c.body, c.size = fetch.TextBody(bytes), len(bytes); source.Undecoded {
		c.body = fetch.BytesBody(bytes)
	}
	r, err := render(ctx, c.body.Document(c.contentType), view, c.url)
	if err != nil {
		c.stored = stored
	}
	return c.showDocument(ctx, r, err)
}

func (c *call) showStoredText(ctx context.Context, stored *payload.Payload, view payload.View) error {
	c.stored, c.title = stored, stored.Title
	c.own.Set("title", rawjson.String(stored.Title))
	if c.arguments.Get("find") != nil {
		text, err := stored.ReadBody(ctx)
		if err != nil {
			return c.storeError(err)
		}
		c.size = len(text)
		return c.showText(ctx, &rendition{view: view, text: text})
	}
	offset := c.intArgument("offset", 0)
	part, err := stored.ReadChars(ctx, offset, c.charsThatFit(c.intArgument("max_chars", defaultChars)))
	if err != nil {
		return c.storeError(err)
	}
	c.size = len(part)
	return c.showWindow(ctx, part, &window{start: offset, end: offset + chars.Count(part), total: stored.Index.Chars})
}

func (c *call) storeError(err error) error {
	if errors.Is(err, payload.ErrNotFound) {
		return toolerr.New(toolerr.NotFound, toolerr.FromRequest, "%s", PayloadNotFound(c.upstream.Request.URL)).
			Then("Payloads last one hour and belong to the credential that made them: fetch the page again.")
	}
	return toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer, "%v", c.unreadableStore(err))
}
