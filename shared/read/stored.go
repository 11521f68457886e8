package read

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// viaPayload is the one step of a page that came from the store.
const viaPayload = "payload"

// reopen reads a payload. It converts the source again only if no stored text will do.
func (r Reader) reopen(ctx, patience context.Context, request Request) *Page {
	request.URL, _, _ = strings.Cut(request.URL, "#")
	origin, err := r.Payloads.Open(patience, request.URL)
	if err != nil {
		return &Page{Err: toolerr.Of(StoreError(err, request.URL))}
	}
	content := origin.Origin()
	page := &Page{
		URL: origin.URL, Status: origin.Status, ContentType: cmp.Or(content.ContentType, content.Type),
		Via: []string{viaPayload}, FetchNotes: origin.FetchNotes, payloads: r.Payloads, origin: origin,
	}
	page.View = request.over(*cmp.Or(origin.View, new(payload.View)))

	text := storedText(patience, origin, page.View)
	if text != nil && request.PartsOnly && !text.HasImages {
		page.stored, page.HasText = text, true
		page.Result = document.Result{Type: media.Type(text.Body.Type), Title: text.Title, Notes: text.ViewNotes, NextPage: text.NextPage, TotalPages: text.TotalPages}
		return page
	}

	bytes, err := origin.ReadOrigin(patience)
	if err != nil {
		page.Err = toolerr.Of(StoreError(err, request.URL))
		return page
	}
	page.Source = document.NewSource(bytes, page.ContentType, content.Undecoded)
	page.convert(ctx, patience)
	if page.HasText && page.Unchanged && origin.Source == nil && origin.Index != nil {
		text = origin
	}
	// A text that an earlier release stored may differ from today's, and then its offsets do not hold.
	if text != nil && page.HasText && text.Body.Size == len(page.Text) {
		page.stored = text
	}
	return page
}

// storedText finds the payload that holds this view of origin's source, or returns nil.
func storedText(ctx context.Context, origin *payload.Payload, view payload.View) *payload.Payload {
	isPlain := view == payload.View{Format: string(document.Markdown)}
	mediaType := media.Type(origin.Body.Type)
	passesThrough := isPlain && origin.Source == nil && (mediaType == media.Plain || mediaType == media.Markdown || convert.PassesThrough(mediaType))
	if origin.Index != nil && (passesThrough || origin.View != nil && *origin.View == view) {
		return origin
	}
	text, _ := origin.OpenView(ctx, view) // If it cannot be had, it is made again.
	return text
}

// StoreError gives a failure to read a payload its code and hint. It is nil for nil.
func StoreError(err error, uri string) error {
	switch {
	case errors.Is(err, payload.ErrNotFound):
		return toolerr.New(toolerr.NotFound, toolerr.FromRequest, "%s", payload.NotFoundMessage(uri)).
			Then("Payloads last one hour and belong to the credential that made them: fetch the page again.")
	case errors.Is(err, payload.ErrUnavailable):
		return toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer, "%v", err)
	}
	return err
}
