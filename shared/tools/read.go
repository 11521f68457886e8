package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	css "foura-mcp/shared/convert/html/selector"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

// Read is foura_read.
var Read = &toolkit.Tool{
	Name:  "foura_read",
	Title: "Read a web page",
	Description: "Read web pages, PDFs, office files, feeds and images as Markdown. Start here when you have a URL. " +
		"With a question, pass query. For a list or an API, use jq and max_pages. " +
		"It retries, and uses a proxy or a browser if the site needs one. " +
		"A long page comes in parts: call again with offloaded_resource_uri as url and next_offset as offset, " +
		"which fetches nothing.",
	ReadOnly: true,
	Input: schema.ObjectOf(
		schema.Field{Name: "url", Type: schema.Word,
			Doc: "http(s) URL, or a foura-mcp://payload/ URI. A #fragment or #/json/pointer gives that part."},
		schema.Field{Name: "urls", Type: schema.ListOf(schema.Word),
			Doc: "Up to 20, in place of url. They share max_chars."},
		schema.Field{Name: "query", Type: phrase, Doc: "A question: return the best passages."},
		keywordsField,
		schema.Field{Name: "find", Type: phrase, Doc: "Return every passage with this exact phrase."},
		schema.Field{Name: "format", Type: readFormat,
			Doc: "Default markdown. records has the rows of a list or table; " +
				"metadata has author, date and JSON-LD; outline has headings, or JSON's shape; " +
				"explain lists what was left out. " +
				"screenshot renders, like " + offer.Rendering + ", and pictures the viewport, full_page or selector." +
				offer.Else + "screenshot gives the pictures in a PDF's page_range."},
		schema.Field{Name: "wait_for", Type: target, Needs: offer.OwnBrowser,
			Doc: "Render in a browser until these words or this CSS selector appear."},
		schema.Field{Name: "full_page", Type: schema.Boolean, Doc: "Keep menus and footers too."},
		schema.Field{Name: "selector", Type: selector, Doc: "CSS: return only what it matches."},
		jqField, maxPagesField, maxCreditsField,
		fieldsField,
		keepURLsField,
		schema.Field{Name: "page_range", Type: pageRange, Doc: "Pages of a PDF, such as 3 or 1,4-6."},
		schema.Field{Name: "max_chars", Type: maxChars, Doc: "Default 20000, or 6000 with query."},
		schema.Field{Name: "offset", Type: schema.UnpublishedRange(0, math.MaxInt32), Doc: "Character to start from."},
		schema.Field{Name: "headers", Type: headerPairs, Doc: "For a login. Sent to its origin only."},
		sessionField,
		schema.Field{Name: "timeout_ms", Type: readTimeout, Doc: "Default 50000."},
		maxAgeField,
	),
	Output: toolkit.OutputSchema{
		Doc: "Also has via, content_type, next_page, pages_read, stopped, total_pages, passages or matches, " +
			"and with urls, results.",
		Fields: brief(slices.Concat([]schema.Field{
			{Name: "data", Type: toolkit.String},
			{Name: "title", Type: toolkit.String},
			{Name: "url", Type: toolkit.String},
		}, toolkit.CommonOutput), "data", "next_offset", "offloaded_resource_uri", "note", "code", "error", "hint"),
	},
	Timeout: read.DefaultTimeout,
	Run:     toolkit.Typed(runRead),
}

var pageFormats = []string{string(document.Markdown), string(document.Text), string(document.HTML),
	string(document.Links), string(document.Metadata)}

var readFormat = schema.Enum(slices.Concat(pageFormats, []string{
	string(document.Records), formatOutline, formatScreenshot, string(document.Explain),
})...)

var keywordsField = schema.Field{Name: "keywords", Type: keywords,
	Doc: "Always give with query: words, synonyms and option names that the answer probably uses. Guess freely."}

// keywords is a phrase. Models often send a list all the same.
var keywords = schema.Type{Schema: phrase.Schema, Read: func(path string, value rawjson.Value) (rawjson.Value, error) {
	var list []string
	if json.Unmarshal(value, &list) == nil {
		value = rawjson.String(strings.Join(list, ", "))
	}
	return phrase.Read(path, value)
}}

var keepURLsField = schema.Field{Name: "keep_urls",
	Type: schema.Enum(string(document.LinkURLs), string(document.AllURLs), string(document.NoURLs)),
	Doc:  "Addresses to keep. Default links; all adds images; none is shortest."}

// maxAgeField is read by the toolkit, for the call's Cache.
var maxAgeField = schema.Field{Name: "max_age", Type: schema.UnpublishedRange(0, 3600),
	Doc: "Seconds, to 3600: a copy this young is free."}

var selector = schema.Normalised(func(path, word string) (string, error) {
	if err := css.Check(word); err != nil {
		return "", toolerr.Invalid("%s is not a usable CSS selector: %s", path, chars.Clip(err.Error(), 200))
	}
	return word, nil
})

const (
	formatOutline = "outline"
	mostURLs      = 20
	longestPhrase = 500
)

var readTimeout = schema.Integer(0, 180_000).Briefly(anyInteger)

var phrase = schema.Normalised(func(path, word string) (string, error) {
	if utf8.RuneCountInString(word) > longestPhrase {
		return "", toolerr.Invalid("%s is longer than the limit of %d characters", path, longestPhrase)
	}
	return strings.Join(strings.Fields(word), " "), nil
})

// pageRange is checked before the document is paid for. Whether it has those pages shows afterwards.
var pageRange = schema.Normalised(func(_, word string) (string, error) {
	if _, err := document.ParsePageRange(word, math.MaxInt32); err != nil {
		return "", toolerr.Invalid("%v", err)
	}
	return word, nil
})

// shapeArguments are the ways to shape a page's text, for the tools that return one.
type shapeArguments struct {
	read.Options
	excerpt
	screenshot *fetch.Screenshot
}

// resolve turns format: outline into an excerpt of the Markdown, and refuses what does not go together.
func (s *shapeArguments) resolve() error {
	if s.Query == "" && s.Find == "" && s.Format != formatOutline {
		s.Query = s.Keywords
	}
	if err := checkJQ(s.JQ, s.Format); err != nil {
		return err
	}
	s.Restarts = s.Format != "" && s.Offset == 0
	if s.Format == formatOutline {
		s.Format, s.outline = document.Markdown, true
	}
	if s.Fields != "" && !slices.Contains([]document.Format{"", document.Markdown, document.Records}, s.Format) {
		return toolerr.Invalid("fields names the parts of records, so it goes only with format: records")
	}
	if err := s.resolveScreenshot(); err != nil {
		return err
	}
	return s.check()
}

type readArguments struct {
	URL     string        `json:"url"`
	URLs    []string      `json:"urls"`
	Headers fetch.Headers `json:"headers"`
	WaitFor string        `json:"wait_for"`
	Session string        `json:"session"`
	shapeArguments
	pagingArguments
}

func (a readArguments) requestFor(address string, timeout time.Duration) pageRequest {
	wanted := a.excerpt
	wanted.fragment, a.Pointer = read.SectionFragment(address), read.Pointer(address)
	return pageRequest{read.Request{URL: address, Options: a.Options, Headers: a.Headers, Timeout: timeout,
		PartsOnly: wanted.isPart(), Browse: a.browse()}, wanted}
}

func runRead(ctx context.Context, call *toolkit.Call, arguments readArguments) (*present.Output, error) {
	isList := arguments.MaxPages > 1 || arguments.MaxCredits > 0
	call, err := inSession(ctx, call, arguments.Session)
	switch err = cmp.Or(arguments.resolve(), err); {
	case err != nil:
		return nil, err
	case arguments.URL == "" && len(arguments.URLs) == 0:
		return nil, toolerr.Invalid("url is required, or urls for several pages")
	case isList && (len(arguments.URLs) > 0 || arguments.screenshot != nil):
		return nil, toolerr.Invalid("max_pages and max_credits are for the text of one url, " +
			"and not for urls or a screenshot")
	case len(arguments.URLs) > 0:
		return readMany(ctx, call, arguments)
	}
	asked := arguments.requestFor(arguments.URL, call.Timeout)
	if isList {
		return readList(ctx, call, asked, arguments.pagingArguments), nil
	}
	return showBrowsed(ctx, call, readerFor(call).Read(ctx, asked.Request), asked.wanted), nil
}

func readMany(ctx context.Context, call *toolkit.Call, arguments readArguments) (*present.Output, error) {
	isElsewhere := func(address string) bool { return !read.SameOrigin(arguments.URLs[0], address) }
	switch {
	case arguments.URL != "":
		return nil, toolerr.Invalid("Give url or urls, but not both")
	case arguments.screenshot != nil:
		return nil, toolerr.Invalid("format: screenshot takes one url, and not urls")
	case len(arguments.URLs) > mostURLs:
		return nil, toolerr.Invalid("urls has %d addresses, and the limit is %d", len(arguments.URLs), mostURLs)
	case len(arguments.Headers) > 0 && slices.ContainsFunc(arguments.URLs[1:], isElsewhere):
		return nil, toolerr.Invalid("headers go to one origin only, but urls has several").
			Then("Make a call for each origin.")
	}
	var requests []pageRequest
	for _, address := range arguments.URLs {
		requests = append(requests, arguments.requestFor(address, call.Timeout))
	}
	entries := readAll(ctx, call, requests, call.Limit.Chars(arguments.limit()))

	out := new(present.Output)
	failures := showResults(call, out, entries, func(entries []entry) (results []result) {
		for _, e := range entries {
			results = append(results, e.result(call.Offer))
		}
		return results
	})
	// With no page at all, the call must not look like a success.
	if failures == len(entries) {
		out.Err = entries[0].err
	}
	return out, nil
}
