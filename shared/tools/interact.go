package tools

import (
	"cmp"
	"context"
	"slices"
	"time"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

const mostSteps = 20

// NewInteract returns foura_interact.
func NewInteract() *toolkit.Tool {
	return &toolkit.Tool{
		Name:  "foura_interact",
		Title: "Use a page in a browser",
		Description: "Take steps in a browser: log in, fill in forms, upload. " +
			"Returns the page, its controls and a session. Its options are as in foura_read. " +
			"Pass session to go on in that page, with no url.",
		Input: schema.ObjectOf(
			schema.Field{Name: "url", Type: schema.Word},
			schema.Field{Name: "session", Type: sessionID},
			schema.Field{Name: "steps", Type: steps},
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
			schema.Field{Name: "timeout_ms", Type: milliseconds},
		),
		Output: toolkit.OutputSchema{
			Doc:    "Has session, steps, controls and cookies. The rest is as in foura_read.",
			Fields: []schema.Field{{Name: "data", Type: toolkit.String}, {Name: "code", Type: toolkit.String}},
		},
		Timeout: read.DefaultTimeout,
		Run:     toolkit.Typed(new(interactor).run),
	}
}

var steps = schema.ListOf(schema.ObjectOf(
	schema.Field{Name: "action", Required: true, Type: schema.Enum(
		string(fetch.Click), string(fetch.Type), string(fetch.Select), string(fetch.Press), string(fetch.Scroll), string(fetch.Wait),
		string(fetch.Hover), string(fetch.DoubleClick), string(fetch.Drag), string(fetch.Back), string(fetch.Upload))},
	schema.Field{Name: "target", Type: target, Doc: "A ref (e12), words, label or CSS selector."},
	schema.Field{Name: "near", Type: phrase, Doc: "Words in its row or card."},
	schema.Field{Name: "value", Type: schema.Verbatim,
		Doc: "type: text. select: option. press: key. scroll: bottom, top, up, down. wait: ms. " +
			"click: accept, to confirm. drag: where to. upload: stored URI or data:text/plain;name=a.txt,Hi"},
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
	Session string        `json:"session"`
	Steps   []fetch.Step  `json:"steps"`
	Cookies rawjson.Value `json:"cookies"`
	shapeArguments
}

// An interactor runs foura_interact for one server. It is safe for concurrent use.
type interactor struct{ turns turns }

// run makes exactly one request, since a second would repeat whatever the steps did.
func (i *interactor) run(ctx context.Context, call *toolkit.Call, arguments interactArguments) (*present.Output, error) {
	if err := arguments.resolve(); err != nil {
		return nil, err
	}
	if arguments.URL == "" && arguments.Session == "" {
		return nil, toolerr.Invalid("url is required, or session to go on in an earlier call's page")
	}
	deadline := time.Now().Add(call.Timeout)
	fetchCtx, cancel := fetch.Within(ctx, call.Timeout)
	defer cancel()
	if err := attachFiles(fetchCtx, call, arguments.Steps); err != nil {
		return nil, err
	}
	session := &fetch.Session{ID: cmp.Or(arguments.Session, newSessionID()), Owner: ownerOf(call), Stay: arguments.URL == ""}
	endTurn, err := i.turns.take(fetchCtx, session)
	if err != nil {
		return nil, err
	}
	defer endTurn()
	var record sessionRecord
	if arguments.Session != "" {
		if record, err = loadSession(fetchCtx, call, session.ID); err != nil {
			return nil, err
		}
	}
	session.Saved = record.Page

	upstream := &fetch.Call{Service: fetch.Browser, Request: &fetch.Request{
		URL: cmp.Or(arguments.URL, record.Page.URL), Cookies: arguments.Cookies, Session: session, WillConvert: true,
		TimeoutMS: fetch.MillisOf(time.Until(deadline)),
		Browse: &fetch.Browse{
			Steps: arguments.Steps, Screenshot: arguments.screenshot, Interactive: true, ControlsIn: arguments.Selector,
		},
	}}
	reply, err := call.Fetcher.Fetch(fetchCtx, upstream)
	out := &present.Output{Err: toolerr.Classify(upstream, reply, err)}
	if reply != nil && reply.Body != nil {
		out, record.Seen = interaction{call, arguments, upstream, reply, out.Err}.show(ctx, fetchCtx, record.Seen)
	}
	id := arguments.Session
	if reply != nil && reply.Browsed.Saved != nil {
		record.Page = *reply.Browsed.Saved
		switch {
		case storeSession(ctx, call, session.ID, record) == nil:
			id = session.ID
		case id == "":
			out.AddNote("The payload store failed, so there is no session: to go on, pass url and cookies.")
		default:
			out.AddNote("The payload store failed, so the session may fall back to where it was before this call.")
		}
	}
	out.Fields.SetText("session", id)
	out.Facts.Add("session: ", id)
	return out, nil
}

// An interaction is a call that got a page.
type interaction struct {
	call *toolkit.Call
	interactArguments
	upstream *fetch.Call
	reply    *fetch.Reply
	failure  *toolerr.Error
}

// show gives the page, or what changed since the caller last saw it. It also returns what the caller has now seen.
func (i interaction) show(ctx, fetchCtx context.Context, earlier sight) (out *present.Output, seen sight) {
	if i.failure != nil {
		// They were meant for the page that the steps did not reach.
		i.Selector, i.Query, i.Find, i.JQ = "", "", "", ""
	}
	page := readerFor(i.call).Convert(ctx, fetchCtx, i.reply, i.upstream.Request.URL, i.Options)
	page.Via = []string{string(fetch.Browser)}
	page.MarkRendered()
	page.Refine(ctx)
	page.Err = cmp.Or(i.failure, page.Err)

	// A picture or a few passages leave the caller's last whole text as the one to compare with.
	isText := i.isPart() && i.screenshot == nil && i.JQ == ""
	if seen = earlier; isText {
		seen = sightOf(ctx, page)
	} else if !i.reply.Browsed.Resumed {
		seen = sight{}
	}
	changes, isLittle := "", false
	if isText && i.reply.Browsed.Resumed && len(i.Steps) > 0 {
		changes, isLittle = seen.changesSince(earlier, len(page.Text))
		isLittle = isLittle && chars.Count([]byte(changes)) <= i.limit()/2
	}

	controls := i.narrowed(i.reply.Browsed.Controls)
	switch {
	case isLittle && i.failure == nil:
		controls = slices.DeleteFunc(slices.Clone(controls), func(c fetch.Control) bool { return !c.IsChanged })
	case isText:
		controls = shownLinksLast(controls, chars.Slice(page.Text, 0, min(i.limit(), defaultChars)))
	}
	listed, size := listControls(controls, i.Query != "" || i.Find != "" || i.Selector != "", i.limit())
	if isLittle {
		out = showChanges(page, changes)
	} else {
		i.MaxChars = max(1, i.limit()-size)
		out = showBrowsed(ctx, i.call, page, i.excerpt)
	}
	i.describe(out, page, listed)
	return out, seen
}

// describe adds what a model needs to plan its next call, after a failure too.
func (i interaction) describe(out *present.Output, page *read.Page, controls []string) {
	switch {
	case i.failure != nil:
		out.Err = i.failure
	case out.Err != nil:
		// The page could not be shown, but the steps were taken all the same.
		out.Err.Sent = !i.reply.Unsent
		out.Err = toolerr.Classify(i.upstream, nil, out.Err)
	}
	if page.BotCheck || i.reply.Challenged {
		out.AddNote("This seems to be a bot check, and not the page.")
	}
	out.Set("steps", append([]string{}, i.reply.Browsed.Done...))
	out.Set("controls", controls)
	// A caller who goes on by session has no use for them at each step.
	if i.Session == "" || len(i.Steps) == 0 {
		out.Fields.Set("cookies", i.reply.Cookies)
		describeSession(out, i.reply, "")
	}
}
