package tools

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/tool/schema"
	"foura-mcp/shared/toolerr"
)

// defaultChars fits clients' limit of about 25,000 tokens even at one token a character.
const defaultChars = 20_000

// Read is foura_read.
var Read = &Tool{
	Service: fetch.Read,
	Title:   "Read a web page",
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
		schema.Field{Name: "max_chars", Type: maxChars, Doc: "Default 20000."},
		schema.Field{Name: "offset", Type: schema.UnpublishedRange(0, math.MaxInt32), Doc: "Character to start from."},
		schema.Field{Name: "timeout_ms", Type: schema.Integer(0, 180_000), Doc: "For all steps together. Default 50000."},
	),
	Output: Output{
		Doc: "Also has via (the steps taken), content_type, and with find, matches (offset and length of each passage).",
		Fields: slices.Concat([]schema.Field{
			{Name: "data", Type: anyString},
			{Name: "title", Type: anyString},
			{Name: "url", Type: anyString, Doc: "After redirects."},
		}, commonOutput),
	},
	run: (*call).read,
}

var selector = schema.Normalised(func(path, word string) (string, error) {
	if err := html.CheckSelector(word); err != nil {
		return "", toolerr.Invalid("%s is not a usable CSS selector: %s", path, chars.Clip(err.Error(), 200))
	}
	return word, nil
})

func (c *call) read(ctx context.Context) error {
	if payload.IsURI(c.upstream.Request.URL) {
		return c.readStored(ctx)
	}
	fetcher, err := c.route(ctx)
	if err != nil {
		return err
	}
	// Telling whether a page needs a browser takes converting it, so that work is kept.
	view := c.view(payload.View{})
	var converted *fetch.Reply
	var r *rendition
	var conversionErr error
	convertOnce := func(ctx context.Context, reply *fetch.Reply) bool {
		if converted != reply {
			converted = reply
			r, conversionErr = render(ctx, reply.Document(), view, reply.FinalURL(c.upstream.Request.URL))
		}
		return r.isShell
	}
	got := getPage(ctx, ladder.Plan{Backend: fetcher, Call: &c.upstream, NeedsBrowser: convertOnce})
	c.take(got.Reply, got.Err)
	c.describePage(got.Via, got.Credits)
	c.own.SetText("proxy", got.Exit)
	if got.Err != nil {
		c.addNote(got.Note)
		return c.showErrorPage(ctx, view)
	}
	if got.Note != "" {
		c.addNote("The page seems to need JavaScript, so this may not be all of it. " + got.Note)
	}
	c.reply.Fields = nil
	if c.body == nil {
		c.body = fetch.TextBody(nil)
	}
	convertOnce(ctx, got.Reply)
	return c.showDocument(ctx, r, conversionErr)
}

func getPage(ctx context.Context, plan ladder.Plan) ladder.Outcome {
	request := plan.Call.Request
	request.Method, request.FollowRedirects = http.MethodGet, new(10)
	// Bytes, because FourA's decoding would ruin a PDF or an image, and finding out would cost a second fetch.
	request.ReturnBuffer = true
	got := ladder.Run(ctx, plan)
	if got.Err != nil && got.Err.Reason == toolerr.ReasonTooLarge && got.Err.Source == toolerr.FromAPI {
		// FourA spells each byte in up to four, so the page may still fit as text.
		request.ReturnBuffer = false
		spent := got.Credits
		got = ladder.Run(ctx, plan)
		got.Credits += spent
	}
	if got.Err == nil && got.Reply.Status()/100 == 3 && got.Reply.Header("location") != "" {
		loop := toolerr.New(toolerr.UpstreamClientError, toolerr.FromTarget, "Too many redirects: they did not end at a page")
		got.Err = toolerr.Classify(plan.Call, nil, loop.Because(toolerr.ReasonTooManyRedirects))
	}
	return got
}

// view returns the conversion asked for. What the arguments leave open is as it was last time.
func (c *call) view(earlier payload.View) payload.View {
	view := earlier
	fullPage, selector := c.arguments.Get("full_page"), c.arguments.Get("selector")
	if fullPage != nil || selector != nil {
		view.FullPage, view.Selector = string(fullPage) == "true", selector.Text()
	}
	if view != earlier && view.Format == formatRaw {
		view.Format = ""
	}
	view.Format = cmp.Or(c.arguments.Get("format").Text(), view.Format, string(document.Markdown))
	return view
}

func (c *call) describePage(via []fetch.Service, credits float64) {
	if c.status != 0 {
		c.own.Set("status", rawjson.Int(c.status))
	}
	c.own.SetText("url", c.finalURL())
	c.own.SetText("content_type", string(media.Declared(c.contentType)))
	c.own.Set("via", rawjson.Of(via))
	c.setCredits(credits)
}

// showErrorPage gives the start of a refusal's body, which often says what went wrong.
func (c *call) showErrorPage(ctx context.Context, view payload.View) error {
	const errorChars = 4000
	if c.body == nil {
		return nil
	}
	view.Selector = ""
	r, err := render(ctx, c.body.Document(c.contentType), view, c.finalURL())
	if err != nil {
		return c.unconverted(ctx, err)
	}
	return c.showPart(ctx, r, 0, min(errorChars, c.intArgument("max_chars", errorChars)))
}

// showDocument presents the body, given the outcome of converting it.
func (c *call) showDocument(ctx context.Context, r *rendition, conversionErr error) error {
	c.title = r.title
	c.own.Set("title", rawjson.String(r.title))
	if conversionErr == nil {
		return c.showText(ctx, r)
	}
	doc := c.body.Document(c.contentType)
	if !c.showImage(doc) {
		return c.unconverted(ctx, conversionErr)
	}
	if c.image == nil {
		c.addNote("The image is too large to show.")
		return c.unconverted(ctx, nil)
	}
	c.own.Set("total_chars", rawjson.Int(0))
	c.own.Set("size_bytes", rawjson.Int(len(doc.Bytes)))
	c.addNote("The image is in the result's image block.")
	c.body = fetch.TextBody(nil)
	return nil
}

func (c *call) showText(ctx context.Context, r *rendition) error {
	offset, limit := c.intArgument("offset", 0), c.intArgument("max_chars", defaultChars)
	if phrase := c.arguments.Get("find").Text(); phrase != "" {
		return c.showMatches(ctx, r, phrase, offset, limit)
	}
	return c.showPart(ctx, r, offset, limit)
}
