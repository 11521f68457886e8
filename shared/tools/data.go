package tools

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/read"
	"foura-mcp/shared/read/crawl"
	"foura-mcp/shared/read/jq"
	"foura-mcp/shared/read/paging"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

const (
	mostListPages = 50
	// defaultListChars is the default for joined pages. In ASCII, it is within clients' limit of tokens.
	defaultListChars = 38_000
	// defaultShapeChars is the default for an outline of JSON, whose outer paths are what a caller needs.
	defaultShapeChars = 3000
	jqAdvice          = "jq gives only the parts of this JSON that you need, and format: outline shows its shape."
)

var jqProgram = schema.Normalised(func(_, program string) (string, error) { return program, jq.Check(program) })

var (
	jqField = schema.Field{Name: "jq", Type: jqProgram,
		Doc: "Runs on JSON, YAML, or the array of records of anything else, as jq -rc."}
	maxPagesField = schema.Field{Name: "max_pages", Type: schema.Integer(1, mostListPages),
		Doc: "Follow next_page and join the pages."}
	maxCreditsField = schema.Field{Name: "max_credits", Type: schema.UnpublishedRange(1, 1_000_000),
		Doc: "Default 100."}
)

// checkJQ refuses a format that jq cannot run on. Markdown passes, since models send a default as if it were a choice.
func checkJQ(program string, format document.Format) error {
	usable := []document.Format{"", document.Raw, document.Markdown, document.Records, document.Metadata, formatOutline}
	if program != "" && !slices.Contains(usable, format) {
		return toolerr.Invalid("jq runs on JSON, YAML, records or metadata, and not on format: %s", format).
			Then("Leave format out.")
	}
	return nil
}

// pagingArguments say how far to follow a list.
type pagingArguments struct {
	MaxPages   int     `json:"max_pages"`
	MaxCredits float64 `json:"max_credits"`
}

// readList reads a page and those that follow it.
func readList(ctx context.Context, call *toolkit.Call, asked pageRequest, limits pagingArguments) *present.Output {
	reader := readerFor(call)
	if payload.IsURI(asked.URL) {
		out := showBrowsed(ctx, call, reader.Read(ctx, asked.Request), asked.wanted)
		if asked.wanted.Offset == 0 && out.Fields.Get("next_page") != nil {
			out.AddNote("A stored URI fetches nothing, so max_pages was not applied: pass next_page as url.")
		}
		return out
	}
	pacer := crawl.NewPacer(ctx, crawl.Plan{
		Fetcher: reader.Fetcher, Costs: call.Meter.Costs(), Timeout: call.Timeout,
		MaxCredits: cmp.Or(limits.MaxCredits, defaultCrawlCredits),
	})
	reader.Fetcher = pacer
	list := paging.Read(ctx, paging.Plan{Reader: reader, Pacer: pacer, Request: asked.Request,
		MaxPages: max(1, limits.MaxPages)})
	if asked.wanted.Query == "" && !asked.wanted.outline && list.PagesRead > 1 && isMostlyASCII(list.Text) {
		asked.wanted.MaxChars = cmp.Or(asked.wanted.MaxChars, defaultListChars)
	}
	out := showBrowsed(ctx, call, list.Page, asked.wanted)
	if list.PagesRead > 0 {
		out.Set("pages_read", list.PagesRead)
		out.Set("stopped", list.Stopped)
		out.Facts.Add("pages read: ", strconv.Itoa(list.PagesRead))
		out.Facts.Add("stopped: ", string(list.Stopped))
	}
	return out
}

func isMostlyASCII(text []byte) bool { return len(text) <= chars.Count(text)*11/10 }

// takeFromData gives the shape of JSON or YAML, or the values of JSON that fit a query.
// It reports false if the excerpt or the page is another kind, or if passages of the text would do better.
func (e excerpt) takeFromData(ctx context.Context, page *read.Page, limit int) (selection, bool) {
	if !e.outline && e.Query == "" {
		return selection{}, false
	}
	value, isData := page.JSON()
	if !isData && e.outline && page.IsData() {
		var err error
		value, err = page.Data(ctx)
		isData = err == nil
	}
	if !isData {
		return selection{}, false
	}
	// Going through the values keeps only the best, the shapes and the words that were seen.
	const factor, most = 4, 16 << 20
	if memory.From(page.In(ctx)).Reserve(ctx, min(factor*len(value.Text), most)) != nil {
		return selection{}, false
	}
	taken := selection{kind: outline, total: chars.Count(page.Text)}
	if e.outline {
		lines, isWhole := value.Outline(ctx, min(limit, cmp.Or(e.MaxChars, defaultShapeChars)))
		taken.text = chars.Slice([]byte(strings.Join(lines, "\n")), 0, limit)
		if !isWhole {
			taken.notes = []string{"Deeper paths are left out: raise max_chars, or add a #/json/pointer to the url."}
		}
		return taken, ctx.Err() == nil
	}
	found := value.Best(ctx, passage.NewQuery(e.Query).AddKeywords(e.Keywords), limit)
	taken.kind, taken.text, taken.passages, taken.notes = answer, found.Text, found.Passages, found.Notes
	return taken, len(found.Text) > 0 && ctx.Err() == nil
}
