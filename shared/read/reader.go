// Package read turns one URL into one Page: it fetches by the ladder, follows the page to the real one, and converts it.
package read

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/read/cache"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// DefaultTimeout is below the minute after which many clients give up.
const DefaultTimeout = 50 * time.Second

// A Reader reads pages for one caller. It is safe for concurrent use.
type Reader struct {
	Fetcher  fetch.Fetcher
	Payloads payload.Store
	// Cache must be nil if the Fetcher adds anything of its own to requests, such as a session.
	Cache *cache.Cache
}

// A Request says what to read.
type Request struct {
	// URL is an http(s) address or a payload's URI.
	URL string
	Options
	// Headers go to the URL's origin only.
	Headers fetch.Headers
	// Timeout is for all steps together, and for waiting for memory. Zero means DefaultTimeout.
	Timeout time.Duration
	// Start is the ladder's step to begin with. Zero means the cheapest.
	Start ladder.Step
	// MayFollow, if set, is asked about each redirect but those that a browser follows by itself.
	// If it declines, the Page has that address as its Redirect.
	MayFollow func(next *url.URL) bool
	// Browse, if set, sends the read straight to the built-in browser.
	Browse *fetch.Browse
	// PartsOnly promises that only Page.Part will be used, so that a stored text need not be read whole.
	PartsOnly bool
	// DefersJQ leaves running jq to Page.Refine, so that pages can be joined first.
	DefersJQ bool
}

// Read gets a page. A failure is in the Page too. The Page has a memory.Arena of its own, forked from ctx's.
func (r Reader) Read(ctx context.Context, request Request) *Page {
	ctx, arena := memory.Fork(ctx)
	request.Timeout = cmp.Or(request.Timeout, DefaultTimeout)
	// Only fetching and waiting are held to the timeout, so that what has arrived is still converted.
	fetchCtx, cancel := fetch.Within(ctx, request.Timeout)
	defer cancel()

	var page *Page
	switch {
	case !payload.IsURI(request.URL):
		page = r.fetch(ctx, fetchCtx, request)
	case request.Browse != nil:
		page = &Page{Err: toolerr.Of(toolerr.Invalid("A stored page cannot be rendered, so wait_for and format: screenshot need its http(s) URL"))}
	default:
		page = r.reopen(ctx, fetchCtx, request)
	}
	page.arena = arena
	if request.DefersJQ {
		page.refine(ctx, "")
	} else {
		page.Refine(ctx)
	}
	return page
}

// Describe makes a Page, as yet without text, of a reply that was fetched in some other way from address.
// Its memory is the reply's.
func (r Reader) Describe(reply *fetch.Reply, address string) *Page {
	page := &Page{
		URL: reply.FinalURL(address), Status: reply.Status, ContentType: reply.Header("content-type"),
		RequestID: reply.API.RequestID, FetchNotes: reply.Notes, Screenshots: reply.Browsed.Screenshots, payloads: r.Payloads,
	}
	page.Source = reply.Body.Document(page.ContentType)
	page.linkedNext = otherAddress(page.URL, linkedNext(reply.Final()))
	return page
}

// Convert is Describe with the text. It waits for memory until fetchCtx ends.
func (r Reader) Convert(ctx, fetchCtx context.Context, reply *fetch.Reply, address string, options Options) *Page {
	page := r.Describe(reply, address)
	page.View = options.over(payload.View{})
	withLinks := page.Source.Type.IsHTML() && len(page.Source.Bytes) < options.LinksBelow
	page.Err = toolerr.Of(page.convert(ctx, fetchCtx, withLinks))
	return page
}

// Options are the caller's choices for converting a page, named as the tools' arguments are.
// What they leave open is the default, or for a stored page what it was last time.
type Options struct {
	Format    document.Format   `json:"format"`
	FullPage  *bool             `json:"full_page"`
	Selector  string            `json:"selector"`
	Fields    string            `json:"fields"`
	KeepURLs  document.KeepURLs `json:"keep_urls"`
	PageRange string            `json:"page_range"`
	JQ        string            `json:"jq"`
	// Pointer is the URL's fragment, if that starts with a slash.
	Pointer string `json:"-"`
	// Restarts is set if the caller names a format, and is not reading on. A stored text's jq then no longer applies.
	Restarts bool `json:"-"`
	// LinksBelow is no argument. A web page of fewer bytes than this comes with its Links.
	LinksBelow int `json:"-"`
}

// over returns the view that the options make of an earlier one, which may be zero.
func (o Options) over(earlier payload.View) payload.View {
	view := earlier
	if o.FullPage != nil || o.Selector != "" {
		view.FullPage, view.Selector, view.WithoutHidden = o.FullPage != nil && *o.FullPage, o.Selector, false
	}
	view.PageRange = cmp.Or(o.PageRange, view.PageRange)
	view.KeepURLs = cmp.Or(string(o.KeepURLs), view.KeepURLs)
	if view.KeepURLs == string(document.LinkURLs) {
		view.KeepURLs = ""
	}
	// Fields belong to the selector that they came with.
	if o.Fields != "" {
		view.Fields, o.Format = o.Fields, document.Records
	} else if o.Selector != "" {
		view.Fields = ""
	}
	// Anything new starts from the source, and not from what an earlier program or pointer gave.
	dropsJQ := o.JQ == "" && earlier.JQ != "" && (o.Restarts || o.Pointer != "")
	if view != earlier || dropsJQ || cmp.Or(o.JQ, earlier.JQ) != earlier.JQ || cmp.Or(o.Pointer, earlier.Pointer) != earlier.Pointer {
		view.JQ, view.Pointer = o.JQ, o.Pointer
	}
	// A raw body has no parts to choose from, so choosing one asks for a conversion.
	if view != earlier && view.Format == string(document.Raw) {
		view.Format = ""
	}
	view.Format = cmp.Or(string(o.Format), view.Format, string(document.Markdown))
	if view.Format != string(document.Records) {
		view.Fields = ""
	}
	return view
}

// SectionFragment returns the fragment of an address, without its "#", if it names a place in the page.
func SectionFragment(address string) string {
	_, fragment, _ := strings.Cut(address, "#")
	// What follows ":~:" asks a browser to highlight some words.
	fragment, _, _ = strings.Cut(fragment, ":~:")
	if weburl.HashRoute(address) != "" || strings.EqualFold(fragment, "top") {
		return ""
	}
	return fragment
}

// Pointer returns the fragment of an address, without its "#", if it may be a JSON pointer.
func Pointer(address string) string {
	if _, fragment, _ := strings.Cut(address, "#"); strings.HasPrefix(fragment, "/") {
		return fragment
	}
	return ""
}

// SameOrigin reports whether headers that were given for one address may go to another.
func SameOrigin(given, other string) bool {
	from, fromErr := weburl.Parse(nil, given)
	to, toErr := weburl.Parse(nil, other)
	return fromErr == nil && toErr == nil && weburl.StaysOnOrigin(from, to)
}
