package tools

import (
	"context"
	"fmt"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/scratch"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// A window is the stretch of a text that a result covers, in characters.
type window struct {
	start, end, total int
	// isSearch is set if the result holds only the matches in that stretch.
	isSearch bool
}

// charsThatFit lowers limit where the transport is too small for it, as in a large batch.
func (c *call) charsThatFit(limit int) int { return min(limit, c.Limit.Bytes/30) }

// showPart presents at most limit characters of a rendition.
func (c *call) showPart(ctx context.Context, r *rendition, offset, limit int) error {
	c.rendition = r
	part := chars.Slice(r.text, offset, c.charsThatFit(limit))
	return c.showWindow(ctx, part, &window{start: offset, end: offset + chars.Count(part), total: chars.Count(r.text)})
}

// showWindow presents part of a text, and stores the whole if the caller may come back for more.
func (c *call) showWindow(ctx context.Context, part []byte, w *window) error {
	c.body, c.window = fetch.TextBody(part), w
	c.own.Set("total_chars", rawjson.Int(w.total))
	if w.end < w.total {
		c.own.Set("next_offset", rawjson.Int(w.end))
	}
	// Clients that show only the text get less of a long part than the others.
	_, allShown := c.body.JSON(scratch.From(ctx)).EscapedPrefix(c.contentLimit() - longestLine)
	if w.end != w.total || w.isSearch && w.total > 0 || !allShown && len(part) > 0 {
		if c.stored != nil || c.store(ctx) {
			c.own.SetText("offloaded_resource_uri", c.stored.URI)
		}
	}
	if w.start > w.total {
		c.body, c.window = nil, nil
		return toolerr.Invalid("offset %d is past the end: the text has %d characters", w.start, w.total)
	}
	return nil
}

// howToGoOn tells the reader of the first shown characters of the window how to get the rest.
func (c *call) howToGoOn(shown int, allShown bool) string {
	w := c.window
	next := w.end
	if !allShown {
		next = w.start + shown
	}
	source := "the same url"
	if c.stored != nil {
		source = fmt.Sprintf("url %q", c.stored.URI)
	}
	switch {
	case w.isSearch && !allShown:
		return fmt.Sprintf("Cut here. To see every match, call foura_read with %s, the same find and no max_chars.", source)
	case w.isSearch && next < w.total:
		return fmt.Sprintf("For more matches, call foura_read with %s, the same find and offset %d.", source, next)
	case w.isSearch && w.total > 0:
		return fmt.Sprintf("To read from an offset or search again, call foura_read with %s.", source)
	case next < w.total && c.stored == nil && c.tool.Service != fetch.Read:
		return fmt.Sprintf("Cut after %d of %d characters. For more, raise max_chars or call foura_read.", next, w.total)
	case next < w.total:
		return fmt.Sprintf("Cut after %d of %d characters. For the rest, call foura_read with %s and offset %d.", next, w.total, source, next)
	}
	return ""
}
