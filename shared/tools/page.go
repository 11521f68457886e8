package tools

import (
	"context"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
)

// errorChars is how much of a refusal's text is shown.
const errorChars = 4000

func readerFor(call *toolkit.Call) read.Reader {
	return read.Reader{Fetcher: call.Fetcher, Payloads: call.Payloads, Cache: call.Cache}
}

// showPage makes the Output for a page, whatever came of reading it.
func showPage(ctx context.Context, call *toolkit.Call, page *read.Page, wanted excerpt) *present.Output {
	if page.HasText && page.Refusal == nil {
		return showExcerpt(ctx, call, page, wanted)
	}
	out := describePage(page)
	switch {
	case page.HasText:
		_ = showStart(ctx, call, out, page, min(errorChars, wanted.limit())) // The refusal is the failure to report.
	case page.Source == nil:
	case page.Refusal == nil && showImage(call, out, page.Source):
		out.Err = nil
		describeImage(ctx, call, out, page)
	default:
		withholdSource(ctx, call, out, page)
	}
	return out
}

// showExcerpt makes the Output for the wanted part of a page's text.
func showExcerpt(ctx context.Context, call *toolkit.Call, page *read.Page, wanted excerpt) *present.Output {
	taken, used, err := wanted.take(ctx, page, call.Limit.Chars(wanted.limit()))
	out := describePage(used)
	if wanted.Offset == 0 {
		out.Images = used.Images
	}
	if err == nil {
		err = showSelection(ctx, call, out, used, taken)
	}
	out.Err = toolerr.Of(err)
	return out
}

// describePage starts an Output with where a page came from, and what it is.
func describePage(page *read.Page) *present.Output {
	out := &present.Output{Err: page.Err, Status: page.Status, ContentType: page.ContentType, Keep: page.Store}
	if page.Refusal != nil {
		passReply(out, page.Refusal)
	} else {
		out.Fields.SetText("request_id", page.RequestID)
	}
	out.AddNote(page.FetchNotes...)
	if page.Via == nil {
		return out
	}
	out.Fields.SetText("url", page.URL)
	out.Fields.SetText("content_type", string(media.Declared(page.ContentType)))
	if page.Refusal == nil && (page.Source != nil || page.HasText) {
		out.Set("title", "")
		describeDocument(out, page)
	}
	out.Set("via", page.Via)
	out.Fields.SetIf(page.Age != nil, "age", page.Age)
	out.Fields.SetText("proxy", page.Step.Exit)
	showCredits(out, page.Credits)
	return out
}

// describeDocument adds what converting a page found out.
func describeDocument(out *present.Output, page *read.Page) {
	out.Fields.SetText("title", page.Title)
	out.Fields.SetIf(page.TotalPages > 0, "total_pages", page.TotalPages)
	describeRecords(out, page)
	out.Fields.SetText("next_page", page.NextPage)
	out.AddNote(page.Notes.Texts()...)
	if page.IsPartOfList() {
		out.AddNote("This is one page of a longer list. foura_read with max_pages reads on.")
	}
}

func showCredits(out *present.Output, credits float64) {
	out.Fields.Set("credits", rawjson.Float(credits))
}

// showImage reports whether a source is a picture, and adds it to the Output if a model can take it.
func showImage(call *toolkit.Call, out *present.Output, source *document.Source) bool {
	if !source.Undecoded || source.IsText || !source.Type.IsViewableImage() {
		return false
	}
	if call.Limit.TakesImage(len(source.Bytes)) {
		out.Images = []document.Image{{Type: source.Type, Bytes: source.Bytes}}
	}
	return true
}

// describeImage says what became of a page that is a picture.
func describeImage(ctx context.Context, call *toolkit.Call, out *present.Output, page *read.Page) {
	if out.Images == nil {
		out.AddNote("The image is too large to show.")
		withholdSource(ctx, call, out, page)
		return
	}
	out.Set("total_chars", 0)
	out.Set("size_bytes", len(page.Source.Bytes))
	out.AddNoteOf(note.ImageBlock, "The image is in the result's image block.")
	out.Body = fetch.TextBody(nil)
}

// withholdSource stores a body that gave no text, so that it need not be fetched again.
func withholdSource(ctx context.Context, call *toolkit.Call, out *present.Output, page *read.Page) {
	out.Body = fetch.TextBody(page.Source.Bytes)
	if page.Source.Undecoded {
		out.Body = fetch.BytesBody(page.Source.Bytes)
	}
	call.Withhold(ctx, out)
}
