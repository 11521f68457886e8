package read

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/parallel"
	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// viaPayload is the one step of a page that came from the store.
const viaPayload = "payload"

// A structure is what is stored beside a converted text, so that searching it needs no conversion.
// Fields are only added.
type structure struct {
	Headings []document.Heading `json:"headings,omitempty"`
	Anchors  []document.Anchor  `json:"anchors,omitempty"`
}

// reopen reads a payload.
func (r Reader) reopen(ctx, fetchCtx context.Context, request Request) *Page {
	request.URL, _, _ = strings.Cut(request.URL, "#")
	origin, err := r.Payloads.Open(fetchCtx, request.URL)
	if err != nil {
		return &Page{Err: toolerr.Of(StoreError(err, request.URL))}
	}
	content := origin.Origin()
	page := &Page{
		URL: origin.URL, Status: origin.Status, ContentType: cmp.Or(content.ContentType, content.Type),
		Via: []string{viaPayload}, FetchNotes: origin.FetchNotes, payloads: r.Payloads, origin: origin,
		linkedNext: origin.NextPage,
	}
	page.View = request.over(*cmp.Or(origin.View, new(payload.View)))
	page.Err = toolerr.Of(StoreError(page.load(ctx, fetchCtx, request.PartsOnly), request.URL))
	return page
}

// load fills in a reopened page's text. It converts the source again only if no stored text will do.
func (p *Page) load(ctx, fetchCtx context.Context, partsOnly bool) error {
	text := storedText(fetchCtx, p.origin, p.View)
	if text != nil && !text.HasImages {
		p.Result = document.Result{
			Type: media.Type(text.Body.Type), Title: text.Title, Notes: note.Plain(text.ViewNotes...),
			NextPage: text.NextPage, TotalPages: text.TotalPages,
			TotalRecords: text.TotalRecords, Selector: text.Selector, IsIncomplete: text.IsIncomplete,
		}
		if partsOnly || text.StructureSize > 0 && p.readWhole(fetchCtx, text) == nil {
			p.stored, p.HasText, p.partsOnly, p.isRefined = text, true, partsOnly, true
			return nil
		}
	}

	if p.Source == nil {
		bytes, err := p.origin.ReadOrigin(fetchCtx)
		if err != nil {
			p.Result = document.Result{}
			return err
		}
		p.Source = document.NewSource(bytes, p.ContentType, p.origin.Origin().Undecoded)
	}
	if err := p.convert(ctx, fetchCtx, false); err != nil {
		return err
	}
	if p.Unchanged && p.origin.Source == nil && p.origin.Index != nil {
		text = p.origin
	}
	// A text that an earlier release stored may differ from today's, and then its offsets do not hold.
	if text != nil && text.Body.Size == len(p.Text) {
		p.stored = text
	}
	return nil
}

// readWhole reads a stored text and its structure at once, to save a round trip.
func (p *Page) readWhole(ctx context.Context, text *payload.Payload) error {
	var reading parallel.Group
	var textErr error
	reading.Go(func() { p.Text, textErr = text.ReadBody(ctx) })
	var found structure
	encoded, err := text.ReadStructure(ctx)
	reading.Wait()
	err = cmp.Or(textErr, err, json.Unmarshal(encoded, &found))
	p.Headings, p.Anchors = found.Headings, found.Anchors
	return err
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

// Crawl returns the stored crawl whose map this page is, or nil.
func (p *Page) Crawl() *payload.Payload {
	if p.origin == nil || p.origin.CrawlArchive == "" {
		return nil
	}
	return p.origin
}
