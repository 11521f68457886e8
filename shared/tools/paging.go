package tools

import (
	"cmp"
	"context"
	"fmt"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/tool"
	"foura-mcp/shared/tool/present"
	"foura-mcp/shared/toolerr"
)

// defaultChars fits clients' limit of about 25,000 tokens even at one token a character.
const defaultChars = 20_000

func (e excerpt) limit() int { return cmp.Or(e.MaxChars, defaultChars) }

// A window is the stretch of a text that a result covers, in characters.
type window struct {
	start, end, total int
	// isSearch is set if the result holds only the matches in that stretch.
	isSearch bool
}

func showExcerpt(ctx context.Context, call *tool.Call, out *present.Output, page *read.Page, wanted excerpt) error {
	if wanted.Find != "" {
		return showMatches(ctx, call, out, page, wanted.Find, wanted.Offset, wanted.limit())
	}
	return showPart(ctx, call, out, page, wanted.Offset, wanted.limit())
}

// showPart presents at most limit characters of a page's text.
func showPart(ctx context.Context, call *tool.Call, out *present.Output, page *read.Page, offset, limit int) error {
	part, total, err := page.Part(ctx, offset, call.Limit.Chars(limit))
	if err != nil {
		return err
	}
	return showWindow(ctx, call, out, page, part, window{start: offset, end: offset + chars.Count(part), total: total})
}

// showWindow presents part of a text, and stores the whole if the caller may come back for more.
func showWindow(ctx context.Context, call *tool.Call, out *present.Output, page *read.Page, part []byte, w window) error {
	out.Body, out.IsConverted, out.Keep = fetch.TextBody(part), true, page.Store
	out.Fields.Set("total_chars", rawjson.Int(w.total))
	if w.end < w.total {
		out.Fields.Set("next_offset", rawjson.Int(w.end))
	}
	// Clients that show only the text get less of a long part than the others.
	_, textHasAll := out.Body.JSON(memory.From(ctx)).EscapedPrefix(call.Limit.TextRoom())
	hasMore := w.end != w.total || w.isSearch && w.total > 0 || !textHasAll && len(part) > 0
	// A note often names another way to read the page, which should not cost another fetch.
	hasOtherViews := len(page.Notes) > 0 || page.View.PageRange != ""
	uri := ""
	if hasMore || hasOtherViews {
		if stored := call.Store(ctx, out); stored != nil {
			uri = stored.URI
		}
	}
	if w.start > w.total {
		out.Body = nil
		return toolerr.Invalid("offset %d is past the end: the text has %d characters", w.start, w.total)
	}
	canRepeat := call.Service == "read"
	out.GoOn = func(shown int, isAll bool) string { return w.howToGoOn(uri, canRepeat, shown, isAll) }
	return nil
}

// howToGoOn tells the reader of the first shown characters of the window how to get the rest.
// The text is stored at uri, if that is not empty. Otherwise canRepeat says whether the same call takes an offset.
func (w window) howToGoOn(uri string, canRepeat bool, shown int, isAll bool) string {
	next := w.end
	if !isAll {
		next = w.start + shown
	}
	source := "the same url"
	if uri != "" {
		source = fmt.Sprintf("url %q", uri)
	}
	switch {
	case w.isSearch && !isAll:
		return fmt.Sprintf("Cut here. To see every match, call foura_read with %s, the same find and no max_chars.", source)
	case w.isSearch && next < w.total:
		return fmt.Sprintf("For more matches, call foura_read with %s, the same find and offset %d.", source, next)
	case w.isSearch && w.total > 0:
		return fmt.Sprintf("To read from an offset or search again, call foura_read with %s.", source)
	case next < w.total && uri == "" && !canRepeat:
		return fmt.Sprintf("Cut after %d of %d characters. For more, raise max_chars or call foura_read.", next, w.total)
	case next < w.total:
		return fmt.Sprintf("Cut after %d of %d characters. For the rest, call foura_read with %s and offset %d.", next, w.total, source, next)
	case uri != "":
		return fmt.Sprintf("To read it another way without fetching it again, call foura_read with %s.", source)
	}
	return ""
}
