package read

import (
	"cmp"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/store/payload"
)

// Options are the caller's choices for converting a page, named as the tools' arguments are.
// What they leave open is the default, or for a stored page what it was last time.
type Options struct {
	Format    document.Format   `json:"format"`
	FullPage  *bool             `json:"full_page"`
	Selector  string            `json:"selector"`
	KeepURLs  document.KeepURLs `json:"keep_urls"`
	PageRange string            `json:"page_range"`
	// LinksBelow is no argument. A web page of fewer bytes than this comes with its Links.
	LinksBelow int `json:"-"`
}

// over returns the view that the options make of an earlier one, which may be zero.
func (o Options) over(earlier payload.View) payload.View {
	view := earlier
	if o.FullPage != nil || o.Selector != "" {
		view.FullPage, view.Selector = o.FullPage != nil && *o.FullPage, o.Selector
	}
	view.PageRange = cmp.Or(o.PageRange, view.PageRange)
	view.KeepURLs = cmp.Or(string(o.KeepURLs), view.KeepURLs)
	if view.KeepURLs == string(document.LinkURLs) {
		view.KeepURLs = ""
	}
	// A raw body has no parts to choose from, so choosing one asks for a conversion.
	if view != earlier && view.Format == string(document.Raw) {
		view.Format = ""
	}
	view.Format = cmp.Or(string(o.Format), view.Format, string(document.Markdown))
	return view
}
