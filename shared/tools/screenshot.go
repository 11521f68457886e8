package tools

import (
	"context"
	"fmt"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
)

const formatScreenshot = "screenshot"

// resolveScreenshot moves the arguments that describe a picture out of those that shape the text.
func (s *shapeArguments) resolveScreenshot() error {
	if s.Format != formatScreenshot {
		return nil
	}
	if s.Query != "" || s.Find != "" || s.Offset != 0 {
		return toolerr.Invalid("format: screenshot gives a picture, so it takes no query, find or offset")
	}
	// The pictures of a PDF's pages need no browser.
	if s.PageRange != "" {
		s.Options = read.Options{Format: document.Pictures, PageRange: s.PageRange}
		return nil
	}
	s.screenshot = &fetch.Screenshot{FullPage: s.FullPage != nil && *s.FullPage, Selector: s.Selector}
	s.Options = read.Options{}
	return nil
}

// browse is what a read needs of the built-in browser, or nil.
func (a readArguments) browse() *fetch.Browse {
	if a.WaitFor == "" && a.screenshot == nil {
		return nil
	}
	return &fetch.Browse{WaitFor: a.WaitFor, Screenshot: a.screenshot}
}

// showBrowsed is showPage for a page that may have screenshots. They stand in for its text, unless something failed.
func showBrowsed(ctx context.Context, call *toolkit.Call, page *read.Page, wanted excerpt) *present.Output {
	if len(page.Screenshots) == 0 {
		return showPage(ctx, call, page, wanted)
	}
	var out *present.Output
	if page.Err != nil {
		out = showPage(ctx, call, page, wanted)
	} else {
		page.Notes = nil // They are about the text.
		out = describePage(page)
		out.Body = fetch.TextBody(nil)
		out.Set("total_chars", 0)
	}
	for _, picture := range page.Screenshots {
		out.Images = append(out.Images, document.Image{Type: media.Type("image/jpeg"), Bytes: picture})
	}
	if count := len(page.Screenshots); count > 1 {
		out.AddNoteOf(note.ImageBlock,
			fmt.Sprintf("The screenshot is in the result's %d image blocks, from the top down.", count))
	} else {
		out.AddNoteOf(note.ImageBlock, "The screenshot is in the result's image block.")
	}
	return out
}
