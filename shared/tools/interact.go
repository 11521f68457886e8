package tools

import (
	"context"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/config"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

const mostSteps = 20

// NewInteract returns foura_interact, which is listed only if the server has a browser of its own.
func NewInteract(hasBrowser bool) *toolkit.Tool {
	return &toolkit.Tool{
		Name:  "foura_interact",
		Title: "Use a page in a browser",
		Description: "Open a URL in a browser and take steps: log in, fill in a form, press Load more, scroll. " +
			"Returns the final page, shaped as by foura_read, with its cookies and controls. " +
			"Nothing is kept between calls: to go on, pass its url and cookies, or give foura_read those as a Cookie header.",
		Input: schema.ObjectOf(
			schema.Field{Name: "url", Type: schema.Word, Required: true},
			schema.Field{Name: "steps", Type: steps, Doc: "Up to 20. Each waits for its target, then for the page to settle."},
			schema.Field{Name: "cookies", Type: wholeCookies},
			schema.Field{Name: "format", Type: readFormat},
			schema.Field{Name: "query", Type: phrase},
			schema.Field{Name: "keywords", Type: keywords},
			schema.Field{Name: "find", Type: phrase},
			schema.Field{Name: "full_page", Type: schema.Boolean},
			schema.Field{Name: "selector", Type: selector},
			schema.Field{Name: jqField.Name, Type: jqField.Type},
			schema.Field{Name: "keep_urls", Type: keepURLsField.Type},
			schema.Field{Name: "max_chars", Type: maxChars},
			schema.Field{Name: "timeout_ms", Type: milliseconds, Doc: "Default 50000."},
		),
		Output: toolkit.OutputSchema{
			Doc:    "Has foura_read's fields, and steps (those done), controls and cookies.",
			Fields: []schema.Field{{Name: "data", Type: toolkit.String}, {Name: "code", Type: toolkit.String}},
		},
		Timeout: read.DefaultTimeout,
		Listed:  func(*config.Settings) bool { return hasBrowser },
		Run:     toolkit.Typed(runInteract),
	}
}

var steps = schema.ListOf(schema.ObjectOf(
	schema.Field{Name: "action", Required: true,
		Type: schema.Enum(string(fetch.Click), string(fetch.Type), string(fetch.Select), string(fetch.Press), string(fetch.Scroll), string(fetch.Wait))},
	schema.Field{Name: "target", Type: target, Doc: "Visible words, label or placeholder, or a CSS selector."},
	schema.Field{Name: "value", Type: schema.Verbatim,
		Doc: "type: text. select: option. press: key, as Enter. scroll: bottom (default), top, up, down. wait: ms. click: accept, to confirm its dialog."},
)).Then(func(path string, list rawjson.Value) (rawjson.Value, error) {
	if count := len(list.Elements()); count > mostSteps {
		return nil, toolerr.Invalid("%s has %d entries, and the limit is %d", path, count, mostSteps)
	}
	return list, nil
})

// target is not a phrase, because the spaces inside a selector's quotes count.
var target = schema.Word.Then(func(path string, value rawjson.Value) (rawjson.Value, error) {
	_, err := phrase.Read(path, value)
	return value, err
})

type interactArguments struct {
	URL     string        `json:"url"`
	Steps   []fetch.Step  `json:"steps"`
	Cookies rawjson.Value `json:"cookies"`
	shapeArguments
}

// runInteract makes exactly one request, since a second would repeat whatever the steps did.
func runInteract(ctx context.Context, call *toolkit.Call, arguments interactArguments) (*present.Output, error) {
	if err := arguments.resolve(); err != nil {
		return nil, err
	}
	upstream := &fetch.Call{Service: fetch.Browser, Request: &fetch.Request{
		URL: arguments.URL, Cookies: arguments.Cookies, TimeoutMS: fetch.MillisOf(call.Timeout),
		Browse: &fetch.Browse{Steps: arguments.Steps, Screenshot: arguments.screenshot, Interactive: true},
	}}
	fetchCtx, cancel := fetch.Within(ctx, call.Timeout)
	defer cancel()
	reply, err := call.Fetcher.Fetch(fetchCtx, upstream)
	failure := toolerr.Classify(upstream, reply, err)
	if reply == nil || reply.Body == nil {
		return &present.Output{Err: failure}, nil
	}

	if failure != nil {
		// They were meant for the page that the steps did not reach.
		arguments.Selector, arguments.Query, arguments.Find, arguments.JQ = "", "", "", ""
	}
	page := readerFor(call).Convert(ctx, fetchCtx, reply, arguments.URL, arguments.Options)
	page.Via = []string{string(fetch.Browser)}
	page.MarkRendered()
	page.Refine(ctx)
	if failure != nil {
		page.Err = failure
	}
	out := showBrowsed(ctx, call, page, arguments.excerpt)
	switch {
	case failure != nil:
		out.Err = failure
	case out.Err != nil:
		// The page could not be shown, but the steps were taken all the same.
		out.Err.Sent = !reply.Unsent
		out.Err = toolerr.Classify(upstream, nil, out.Err)
	}
	if page.BotCheck || reply.Challenged {
		out.AddNote("This seems to be a bot check, and not the page.")
	}
	// A model needs these to plan its next call, after a failure too.
	out.Set("steps", append([]string{}, reply.Browsed.Done...))
	out.Set("controls", append([]string{}, reply.Browsed.Controls...))
	out.Fields.Set("cookies", reply.Cookies)
	describeSession(out, reply, "")
	return out, nil
}
