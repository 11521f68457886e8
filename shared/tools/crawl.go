package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/read/crawl"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

const (
	defaultCrawlPages   = 20
	mostCrawlPages      = 200
	defaultCrawlCredits = 100
	// failuresInLine is how many failed pages the status line names.
	failuresInLine = 5
)

// Crawl is foura_crawl.
var Crawl = &toolkit.Tool{
	Name:  "foura_crawl",
	Title: "Search or map a site",
	Description: "Answer a question from a site, by following its links: returns the best passages and their URLs. " +
		"Without query, lists its pages. Obeys robots.txt. For one page, use foura_read.",
	ReadOnly: true,
	Input: schema.ObjectOf(
		schema.Field{Name: "url", Type: schema.Word, Required: true,
			Doc: "Start page, or a crawl's offloaded_resource_uri."},
		schema.Field{Name: "query", Type: phrase, Doc: "The question, in the site's language."},
		keywordsField,
		schema.Field{Name: "max_pages", Type: schema.Integer(0, mostCrawlPages), Doc: "Default 20."},
		schema.Field{Name: "max_chars", Type: maxChars, Doc: "Default 6000 with query, else 20000."},
		maxCreditsField,
		schema.Field{Name: "include", Type: schema.ListOf(phrase),
			Doc: "Path prefixes, such as /docs/. * is any text."},
		schema.Field{Name: "exclude", Type: schema.ListOf(phrase)},
		bare(keepURLsField),
		schema.Field{Name: "headers", Type: briefHeaders},
		bare(maxAgeField),
		bare(sessionField),
		schema.Field{Name: "timeout_ms", Type: readTimeout},
	),
	Output: toolkit.OutputSchema{
		Doc: "Also has passages, failed, pages_stored, pages_unread and age.",
		Fields: brief([]schema.Field{
			{Name: "data", Type: toolkit.String},
			{Name: "pages_read", Type: toolkit.Integer},
			{Name: "stopped", Type: toolkit.String},
			{Name: "credits", Type: toolkit.Number},
			{Name: "offloaded_resource_uri", Type: toolkit.String},
			{Name: "note", Type: toolkit.String},
			{Name: "code", Type: toolkit.String},
			{Name: "error", Type: toolkit.String},
		}, "data", "pages_read", "stopped", "code"),
	},
	Timeout: read.DefaultTimeout,
	Run:     toolkit.Typed(runCrawl),
}

// briefHeaders takes pairs too, but publishes only the object, since every conversation pays for tools/list.
var briefHeaders = schema.Literal(headersObjectSchema, headerPairs.Read)

type crawlArguments struct {
	URL        string            `json:"url"`
	Query      string            `json:"query"`
	Keywords   string            `json:"keywords"`
	MaxPages   *int              `json:"max_pages"`
	MaxChars   int               `json:"max_chars"`
	MaxCredits float64           `json:"max_credits"`
	KeepURLs   document.KeepURLs `json:"keep_urls"`
	Headers    fetch.Headers     `json:"headers"`
	Session    string            `json:"session"`
	crawl.Filter
}

func runCrawl(ctx context.Context, call *toolkit.Call, arguments crawlArguments) (*present.Output, error) {
	const mostPatterns = 50
	if len(arguments.Include)+len(arguments.Exclude) > mostPatterns {
		return nil, toolerr.Invalid("include and exclude have more than the limit of %d patterns", mostPatterns)
	}
	arguments.Query = cmp.Or(arguments.Query, arguments.Keywords)
	call, err := inSession(ctx, call, arguments.Session)
	if err != nil {
		return nil, err
	}
	limit := defaultAnswerChars
	if arguments.Query == "" {
		limit = defaultChars
	}
	result, err := crawl.Run(ctx, crawl.Plan{
		Fetcher: call.Fetcher, Costs: call.Meter.Costs(), Allows: call.Principal.Rules.AllowsURL,
		Payloads: call.Payloads, URL: arguments.URL, Query: arguments.Query, Keywords: arguments.Keywords,
		Filter: arguments.Filter, KeepURLs: arguments.KeepURLs,
		Cache: call.Cache, Headers: arguments.Headers, HasSession: arguments.Session != "",
		MaxPages:   *cmp.Or(arguments.MaxPages, new(defaultCrawlPages)),
		MaxChars:   call.Limit.Chars(cmp.Or(arguments.MaxChars, limit)),
		MaxCredits: cmp.Or(arguments.MaxCredits, defaultCrawlCredits),
		Timeout:    call.Timeout,
	})
	if err != nil {
		out := &present.Output{Err: toolerr.Of(err)}
		showCredits(out, result.Credits)
		return out, nil
	}
	out := &present.Output{Body: fetch.TextBody(result.Text), IsConverted: true, Keep: result.Store}
	out.SetFields(result)
	if result.Passages != nil {
		out.Set("passages", result.Passages)
	}
	describeCrawl(out, result)
	out.AddNote(result.Notes...)
	uri := ""
	if stored := call.Store(ctx, out); stored != nil {
		uri = stored.URI
	}
	if result.NextOffset > 0 && uri != "" {
		out.AddNote(fmt.Sprintf("The list is cut. "+
			"For the rest of the list, call foura_read with the stored URI and offset %d, or with find.", result.NextOffset))
	}
	out.GoOn = func(_ int, isAll bool) string { return howToCrawlOn(uri, isAll) }
	return out, nil
}

func describeCrawl(out *present.Output, result crawl.Result) {
	out.Facts.Add("pages read: ", fmt.Sprint(result.PagesRead))
	if result.PagesStored > result.PagesRead {
		out.Facts.Add("reused: ", fmt.Sprint(result.PagesStored-result.PagesRead))
	}
	if result.PagesCached > 0 {
		out.Facts.Add("pages cached: ", fmt.Sprint(result.PagesCached))
	}
	out.Facts.Add("known but unread: ", fmt.Sprint(result.PagesUnread))
	out.Facts.Add("stopped: ", string(result.Stopped))
	var failures []string
	for _, failure := range result.Failed[:min(len(result.Failed), failuresInLine)] {
		failures = append(failures, fmt.Sprintf("%s (%s)", failure.URL, failure.Code))
	}
	if more := len(result.Failed) - len(failures); more > 0 {
		failures = append(failures, fmt.Sprintf("and %d more", more))
	}
	out.Facts.AddLong("failed: ", strings.Join(failures, ", "))
	showCredits(out, result.Credits)
}

func howToCrawlOn(uri string, isAll bool) string {
	remark := ""
	if !isAll {
		remark = "Cut here, since this client shows no more. "
	}
	if uri != "" {
		remark += fmt.Sprintf("To crawl further or ask something else, call foura_crawl with url %q; "+
			"max_pages 0 fetches nothing. "+
			"foura_read with that url and find lists every match in these pages.", uri)
	}
	return strings.TrimSpace(remark)
}

// takeCrawlMatches searches the pages of a stored crawl, and its map.
func takeCrawlMatches(
	ctx context.Context, page *read.Page, siteMap *passage.Document, e excerpt, limit int,
) (selection, error) {
	found, total, err := crawl.Find(page.In(ctx), page.Crawl(), siteMap, e.Find, e.Offset, limit)
	taken := selection{kind: matchList, text: found.Text, matches: found.Matches,
		start: e.Offset, end: found.Next, total: total}
	if len(found.Matches) == 0 {
		taken.notes = []string{"The phrase is not in the main content of the pages that the crawl read, " +
			"nor in its map."}
	}
	return taken, err
}
