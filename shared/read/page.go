package read

import (
	"cmp"
	"context"
	"slices"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// A Page is the outcome of reading one URL. Its bytes are valid until Close, or else until the reply is written.
// It is not safe for concurrent use.
type Page struct {
	// Err is why the page could not be fetched or converted. The other fields hold what is known even so.
	Err *toolerr.Error
	// Refusal is the backend's reply to a fetch that failed, if it gave one.
	Refusal *fetch.Reply

	// URL is the address after redirects. It has a fragment only if that is a hash route.
	URL         string
	Status      int
	ContentType string
	// Via names the steps that were taken, and Step is the one that got the page.
	Via       []string
	Step      ladder.Step
	Credits   float64
	RequestID string
	// Age is set if the body is a copy from the cache, and is in seconds.
	Age *int
	// FetchNotes say what the fetch fell short of. Result has the conversion's.
	FetchNotes []string
	// Screenshots are the JPEG images that Request.Browse asked for.
	Screenshots [][]byte

	// Source is the body as it was fetched. It is nil if there was none, or if a stored text spared reading it.
	Source *document.Source
	// View is how the source was converted.
	View payload.View
	// HasText reports that the conversion worked. With Request.PartsOnly, the text may be reachable only by Part.
	HasText bool
	document.Result
	// Input is the page that jq or a pointer was applied to, whether that worked or not. It shares this Page's memory.
	Input *Page

	arena    *memory.Arena
	payloads payload.Store
	// origin is the payload that the source came from, and stored is the one that holds this very text.
	origin, stored *payload.Payload
	// partsOnly is set if the text was left in the store.
	partsOnly bool
	// isRefined is set once the View's pointer and jq have been applied, and isJoined for the Page of a Join.
	isRefined, isJoined bool
	// linkedNext is the next page by the Link header, and cursor is what Cursor returns.
	linkedNext, cursor string
}

// structureFactor is the memory that searching and ranking a text take, in multiples of its size.
const structureFactor = 8

// Close gives the page's memory back. A call that reads many pages closes each as soon as it has what it needs.
func (p *Page) Close() { p.arena.Release() }

// In returns ctx with the page's memory.Arena, for further work on the page. One that was not read by Read keeps ctx's.
func (p *Page) In(ctx context.Context) context.Context {
	return cmp.Or(p.arena, memory.From(ctx)).In(ctx)
}

// AllNotes returns what the fetch and the conversion fell short of.
func (p *Page) AllNotes() []string { return slices.Concat(p.FetchNotes, p.Notes.Texts()) }

// convert fills in the text. It waits for memory until fetchCtx ends.
func (p *Page) convert(ctx, fetchCtx context.Context, withLinks bool) (err error) {
	format := p.formatToConvert()
	p.Result, err = convert.InTurn(ctx, fetchCtx, p.Source, document.Options{
		Format: format, FullPage: p.View.FullPage, Selector: p.View.Selector,
		Fields: p.View.Fields, WithoutHidden: p.View.WithoutHidden,
		KeepURLs: document.KeepURLs(p.View.KeepURLs), PageRange: p.View.PageRange, URL: p.URL, WithLinks: withLinks,
	})
	p.HasText = err == nil
	p.findNextPage()
	return err
}

// MarkRendered withdraws the advice to use a browser, from a page that came from one.
func (p *Page) MarkRendered() {
	if i := p.Notes.Index(note.ScriptsNotRun); i >= 0 {
		p.Notes[i] = note.Note{Text: "The page has almost no text, even after its scripts ran."}
	}
}

// sourceType is that of the body as it was fetched, or empty if there was none.
func (p *Page) sourceType() media.Type {
	switch {
	case p.Source != nil:
		return p.Source.Type
	case p.origin != nil:
		return media.Type(p.origin.Origin().Type)
	}
	return ""
}

// IsMainContent reports whether the text is that of a web page without its navigation, sidebars and footers.
func (p *Page) IsMainContent() bool {
	return !p.View.FullPage && p.View.Selector == "" && p.View.JQ == "" && p.sourceType().IsHTML()
}

// IsAsFetched reports whether the text has the very lines of the body, as a source file's does.
func (p *Page) IsAsFetched() bool {
	return p.Type == p.sourceType() && !p.Type.IsHTML() && p.View.JQ == "" && p.View.Pointer == ""
}

// FullPage returns all that is visible on a web page whose main content this is, or else nil.
// It shares this Page's memory.
func (p *Page) FullPage(ctx context.Context) *Page {
	if !p.IsMainContent() {
		return nil
	}
	whole := *p
	whole.View.FullPage, whole.View.WithoutHidden, whole.stored = true, true, nil
	var err error
	if p.origin != nil {
		err = whole.load(p.In(ctx), p.In(ctx), false)
	} else {
		err = whole.convert(p.In(ctx), ctx, false)
	}
	if err != nil {
		return nil
	}
	return &whole
}

// Part returns at most limit characters of the text from offset on, and how many the whole text has.
func (p *Page) Part(ctx context.Context, offset, limit int) (part []byte, total int, err error) {
	if !p.partsOnly {
		return chars.Slice(p.Text, offset, limit), chars.Count(p.Text), nil
	}
	part, err = p.stored.ReadChars(p.In(ctx), offset, limit)
	return part, p.stored.Index.Chars, StoreError(err, p.stored.URI)
}

// Structure works out the text's sections and passages, once there is memory for that. It needs the whole text.
// Work on the Document stops when ctx ends, so check its Err afterwards.
func (p *Page) Structure(ctx context.Context) (*passage.Document, error) {
	if err := memory.From(p.In(ctx)).Reserve(ctx, structureFactor*len(p.Text)); err != nil {
		return nil, err
	}
	structure := passage.Parse(ctx, p.Result)
	return structure, structure.Err()
}

// Store keeps the text with its source, or the source alone if it gave no text. Nothing is stored twice.
func (p *Page) Store(ctx context.Context) (*payload.Payload, error) {
	if p.stored != nil {
		return p.stored, nil
	}
	if p.Input != nil && !p.HasText {
		return p.Input.Store(ctx)
	}
	about := payload.About{URL: p.URL, Status: p.Status, Title: p.Title, FetchNotes: p.FetchNotes}
	about.NextPage = cmp.Or(p.NextPage, p.linkedNext)
	source := payload.Content{Type: string(p.Source.Type), Undecoded: p.Source.Undecoded, ContentType: p.Source.ContentType}
	if p.HasText {
		about.Body, about.View = payload.Content{Type: string(p.Type)}, &p.View
		about.ViewNotes = p.Notes.Texts()
		about.TotalPages, about.HasImages = p.TotalPages, len(p.Images) > 0
		about.TotalRecords, about.Selector, about.IsIncomplete = p.TotalRecords, p.Selector, p.IsIncomplete
	}
	if p.HasText && !p.Unchanged {
		about.Structure = rawjson.Of(structure{p.Headings, p.Anchors})
	}
	var err error
	switch {
	case p.origin != nil && !p.HasText:
		p.stored = p.origin
	case p.origin != nil:
		p.stored, err = p.origin.PutView(ctx, about, p.Text)
	case !p.HasText:
		about.Body = source
		p.stored, err = p.payloads.Put(ctx, about, p.Source.Bytes, nil)
	case p.Unchanged:
		p.stored, err = p.payloads.Put(ctx, about, p.Text, nil)
	default:
		about.Source = &source
		p.stored, err = p.payloads.Put(ctx, about, p.Text, p.Source.Bytes)
	}
	return p.stored, err
}
