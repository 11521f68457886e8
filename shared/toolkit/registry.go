package toolkit

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/fair"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/config"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read/cache"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

// Config sets up a Registry.
type Config struct {
	// Tools are in the order that clients show them.
	Tools []*Tool
	// Enabled are the only tools that clients may see and call.
	Enabled offer.Set
	// OfferFor says what can work for a caller. An enabled tool that cannot is not listed,
	// but can still be called, so that its handler can say what it needs.
	OfferFor func(caller *auth.Principal, settings *config.Settings) offer.Set
	// Instructions tell a model how the tools fit together.
	Instructions string
	// FetcherFor makes the caller's one way out, for the one call that is being metered.
	FetcherFor func(caller *auth.Principal, settings *config.Settings, metered *meter.Call) fetch.Fetcher
	Meter      *meter.Meter
	Payloads   payload.Blobs
	Log        *calllog.Log
	// Access names the backend and the networks that it may reach.
	Access string
	// Slots are for the calls that run at once.
	Slots *fair.Slots
}

// A Registry holds a server's tools and runs them. It is safe for concurrent use.
type Registry struct{ Config }

// Find returns the tool of that name, or nil.
func (r *Registry) Find(name string) *Tool {
	i := slices.IndexFunc(r.Tools, func(tool *Tool) bool { return tool.Name == name })
	if i < 0 {
		return nil
	}
	return r.Tools[i]
}

// Offer returns the tools that a session is told of, and the features that they have.
func (r *Registry) Offer(session Session) offer.Set {
	offered := r.OfferFor(&session.Principal, session.Settings) & (r.Enabled | ^offer.Tools)
	// Programs for the original may check their calls against FourA's schemas. Brief ones lean on these two tools.
	if offered.Has(offer.FourA) || !offered.Has(offer.Read|offer.Single) {
		offered |= offer.Whole
	}
	return offered
}

// Presenter returns the one for a session, which reaches only that caller's payloads.
func (r *Registry) Presenter(session Session) present.Presenter {
	payloads := payload.Store{Blobs: r.Payloads, Owner: session.Principal.ID, Log: r.Log.Logger}
	return present.Presenter{Limit: session.Limit, Payloads: payloads, Offer: r.Offer(session)}
}

// Call runs a tool. Every failure is a Result too.
func (r *Registry) Call(
	ctx context.Context, session Session, tool *Tool, arguments rawjson.Value,
) (result *present.Result) {
	start := time.Now()
	call := &Call{Principal: session.Principal, Settings: session.Settings, Presenter: r.Presenter(session)}
	call.Service = tool.service()
	if call.Principal.IsLocal() {
		call.Principal.Rules = policy.Limits{}.Over(call.Settings.Defaults)
	}
	call.Meter = r.Meter.Begin(&call.Principal)
	fetched := &tally{next: r.FetcherFor(&call.Principal, call.Settings, call.Meter)}
	call.Fetcher = fetched
	var out *present.Output
	var receipt meter.Receipt
	defer func() {
		if cause := recover(); cause != nil {
			r.Log.Panic(ctx, cause)
			out = &present.Output{Err: toolerr.Of(toolerr.Bug())}
			call.Meter.Finish(ctx, true)
			result = call.Present(ctx, out)
		}
		line := fetched.logLine(call.Principal.Name, tool, out, time.Since(start))
		line.TotalBudgetUsed, line.Credits = receipt.TotalUsed, line.Credits+call.Meter.Bought().Float()
		r.Log.Call(ctx, &line)
	}()
	release, hasSlot := r.Slots.TryTake(ctx)
	if hasSlot {
		defer release()
	}

	err := call.readArguments(tool, arguments)
	callCtx, cancel := context.WithTimeout(ctx, call.Timeout+fetch.Margin(call.Timeout)+fetch.FinishingTime)
	defer cancel()
	call.Cache = r.cacheFor(callCtx, call)
	defer call.Cache.Wait()
	switch {
	case err != nil:
	case !hasSlot:
		out = r.atCapacity(ctx)
	default:
		out, err = tool.Run(callCtx, call)
	}
	if err != nil {
		out = &present.Output{Err: toolerr.Of(err)}
	}
	receipt = call.Meter.Finish(ctx, out.Err != nil)
	out = withReceipt(out, receipt)
	tool.Output.conform(out.Passed)
	return call.Present(callCtx, out)
}

// cacheFor returns a call's Cache. A copy that was fetched under other rules is not in it.
func (r *Registry) cacheFor(ctx context.Context, call *Call) *cache.Cache {
	rules := &call.Principal.Rules
	access := []any{r.Access, rules.ServerSites, rules.OwnSites, rules.ReadOnly}
	config := cache.Config{Store: call.Payloads, Access: access}
	if seconds, isGiven := call.Arguments.Get("max_age").Float(); isGiven {
		config.MaxAge = new(time.Duration(seconds) * time.Second)
	}
	return cache.New(ctx, config)
}

// withReceipt returns the output with what the meter has to say.
func withReceipt(out *present.Output, receipt meter.Receipt) *present.Output {
	if receipt.Refusal != nil {
		out = &present.Output{Err: toolerr.Of(receipt.Refusal)}
	}
	if receipt.Left != nil {
		out.Fields.Set("budget_left", rawjson.Float(receipt.Left.Float()))
	}
	return out
}

func (c *Call) readArguments(tool *Tool, given rawjson.Value) (err error) {
	if schema.IsBlank(given) {
		given = rawjson.Value("{}")
	}
	c.Arguments, err = tool.Input.Read("", given)
	milliseconds, _ := c.Arguments.Get("timeout_ms").Float()
	c.Timeout = fetch.Millis(milliseconds).Or(tool.Timeout)
	return err
}

func (r *Registry) atCapacity(ctx context.Context) *present.Output {
	limit := r.Slots.Size()
	own, others := r.Slots.Taken(ctx)
	err := toolerr.New(toolerr.AtCapacity, toolerr.FromServer,
		"The server is already running its limit of %d calls", limit)
	if own+others < limit {
		err.Message = fmt.Sprintf("This token is already running %d calls, which is its share of the server's %d",
			own, limit)
	}
	err.RetryAfter = new(1.0)
	out := &present.Output{Err: toolerr.Of(err)}
	out.Set("current", map[string]int{"concurrency": own + others})
	out.Set("limits", map[string]int{"maxConcurrency": limit})
	return out
}

// longestMethod is ample for every registered method.
const longestMethod = 20

// A tally is a Fetcher that adds up a call's upstream requests for its log line. It is safe for concurrent use.
type tally struct {
	next fetch.Fetcher

	mu sync.Mutex
	// method and host are the first request's. finalHost and requestID are the last reply's.
	method, host, finalHost, requestID string
	bytes                              int
	credits                            float64
}

func (t *tally) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	reply, err := t.next.Fetch(ctx, call)
	target := call.Request.Target()
	host := hostOf(target.URL)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.host == "" {
		t.method, t.host = chars.Clip(cmp.Or(target.Method, http.MethodGet), longestMethod), host
	}
	if reply == nil {
		return reply, err
	}
	switch {
	case reply.URL != "":
		t.finalHost = hostOf(reply.URL)
	case reply.Redirects() > 0:
		t.finalHost = hostOf(reply.FinalURL(target.URL))
	case reply.Status != 0:
		t.finalHost = host
	}
	t.credits, t.requestID = t.credits+reply.API.Credits, reply.API.RequestID
	if reply.Body != nil {
		t.bytes += reply.Body.Size()
	}
	return reply, err
}

// hostOf returns the only part of a URL that may be logged.
func hostOf(address string) string {
	const longestHost = 253
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(chars.Clip(parsed.Hostname(), longestHost))
}

func (t *tally) logLine(token string, tool *Tool, out *present.Output, took time.Duration) calllog.Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := calllog.Call{
		Token: token, Tool: tool.Name, Method: t.method, Host: t.host, FinalHost: t.finalHost,
		Err: out.Err, Status: out.ShownStatus(), Duration: took,
		Bytes: t.bytes, Credits: t.credits, RequestID: t.requestID,
	}
	// A stored page is not fetched, so what was sent counts.
	if t.host == "" && out.Body != nil {
		line.Bytes = out.Body.Size()
	}
	return line
}
