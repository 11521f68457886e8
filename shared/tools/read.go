package tools

import (
	"context"
	"math"
	"slices"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/tool"
	"foura-mcp/shared/tool/present"
	"foura-mcp/shared/tool/schema"
	"foura-mcp/shared/toolerr"
)

// Read is foura_read.
var Read = &tool.Tool{
	Name:  "foura_read",
	Title: "Read a web page",
	Description: "Read a web page, PDF, image or text file. Start here. Returns the main content as Markdown. " +
		"It follows redirects, retries, and turns to a proxy or a browser only if the site needs one. " +
		"A long page comes in parts: call again with offloaded_resource_uri as url and next_offset as offset, which fetches nothing.",
	ReadOnly: true,
	Input: schema.ObjectOf(
		schema.Field{Name: "url", Type: schema.Word, Required: true, Doc: "http(s) URL, or a foura-mcp://payload/ URI from any of these tools."},
		schema.Field{Name: "format", Type: schema.Enum(pageFormats...), Doc: "Default markdown. metadata gives title, author, date, canonical URL, Open Graph and JSON-LD."},
		schema.Field{Name: "full_page", Type: schema.Boolean, Doc: "Keep navigation, sidebars and footers too."},
		schema.Field{Name: "selector", Type: selector, Doc: "CSS selector: return only what it matches."},
		schema.Field{Name: "find", Type: phrase, Doc: "Return only the passages that contain this phrase, in any case, with their offsets."},
		keepURLsField,
		schema.Field{Name: "page_range", Type: schema.Word, Doc: "Pages of a PDF, such as 3 or 1,4-6."},
		schema.Field{Name: "max_chars", Type: maxChars, Doc: "Default 20000."},
		schema.Field{Name: "offset", Type: schema.UnpublishedRange(0, math.MaxInt32), Doc: "Character to start from."},
		schema.Field{Name: "headers", Type: headerPairs, Doc: "For a page behind a login. Sent to its origin only."},
		schema.Field{Name: "timeout_ms", Type: schema.Integer(0, 180_000), Doc: "For all steps together. Default 50000."},
	),
	Output: tool.OutputSchema{
		Doc: "Also has via (the steps taken), content_type, next_page, total_pages, and with find, matches (offset and length of each passage).",
		Fields: slices.Concat([]schema.Field{
			{Name: "data", Type: tool.String},
			{Name: "title", Type: tool.String},
			{Name: "url", Type: tool.String, Doc: "After redirects."},
		}, tool.CommonOutput),
	},
	Timeout: read.DefaultTimeout,
	Run:     tool.Typed(runRead),
}

var pageFormats = []string{string(document.Markdown), string(document.Text), string(document.HTML), string(document.Links), string(document.Metadata)}

var keepURLsField = schema.Field{Name: "keep_urls", Type: schema.Enum(string(document.LinkURLs), string(document.AllURLs), string(document.NoURLs)),
	Doc: "Addresses to keep. Default links; all adds images; none is shortest."}

var selector = schema.Normalised(func(path, word string) (string, error) {
	if err := html.CheckSelector(word); err != nil {
		return "", toolerr.Invalid("%s is not a usable CSS selector: %s", path, chars.Clip(err.Error(), 200))
	}
	return word, nil
})

type readArguments struct {
	URL     string        `json:"url"`
	Headers fetch.Headers `json:"headers"`
	read.Options
	excerpt
}

func runRead(ctx context.Context, call *tool.Call, arguments readArguments) (*present.Output, error) {
	page := readerFor(call).Read(ctx, read.Request{
		URL: arguments.URL, Options: arguments.Options, Headers: arguments.Headers, Timeout: call.Timeout, PartsOnly: arguments.isPart(),
	})
	return showPage(ctx, call, page, arguments.excerpt), nil
}
