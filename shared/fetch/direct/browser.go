package direct

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct/chromium"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/toolerr"
)

// HasBrowser reports whether a Chromium is installed.
func (e *Engine) HasBrowser() bool { return e.browser.IsInstalled() }

func (e *Engine) render(parent context.Context, call *fetch.Call, route route) (*fetch.Reply, error) {
	ctx, cancel := context.WithTimeout(parent, call.Timeout())
	defer cancel()
	wanted, err := pageRequest(call.Request)
	if err != nil {
		return nil, err
	}
	watched := &watchedRoute{route: route}
	wanted.Route = watched
	wanted.IsBotCheck = func(page []byte) bool {
		ctx, arena := memory.Fork(ctx)
		defer arena.Release()
		return inspect(ctx, fetch.TextBody(page).Document("text/html")) == ladder.BotCheck
	}
	page, err := e.browser.Render(ctx, wanted)
	if page == nil {
		return renderFailure(parent, call, err)
	}

	reply := replyOf(page, call.Request)
	reply.Notes = slices.Concat(page.Notes, watched.notes())
	stopped, ok := errors.AsType[*chromium.StepError](err)
	switch {
	case !ok:
		return reply, nil
	case page.Status >= http.StatusBadRequest:
		// The site's refusal is the reason, and may be worth another route.
		reply.Notes = append(reply.Notes, stopped.Error()+".")
		return reply, nil
	}
	return reply, stepFailure(stopped, page)
}

func pageRequest(request *fetch.Request) (wanted chromium.Request, err error) {
	for _, header := range request.Headers {
		if name := http.CanonicalHeaderKey(header[0]); name == "Host" || strings.HasPrefix(name, "Proxy-") {
			return wanted, toolerr.Invalid("headers has %s, which a browser lets nobody set", name)
		}
	}
	wanted = chromium.Request{URL: request.URL, Headers: request.Headers, UserAgent: request.UserAgent}
	if request.Browse != nil {
		wanted.Browse = *request.Browse
	}
	wanted.MarkLooks = request.WillConvert
	if err := chromium.CheckSteps(wanted.Steps); err != nil {
		return wanted, toolerr.Invalid("%v", err)
	}
	if request.Cookies != nil {
		err = json.Unmarshal(request.Cookies, &wanted.Cookies)
	}
	return wanted, err
}

func replyOf(page *chromium.Page, request *fetch.Request) *fetch.Reply {
	answer := &response{status: page.Status, header: page.Header, body: page.Body}
	if page.Rendered {
		answer.text = page.Body
	}
	reply := &fetch.Reply{
		Status: page.Status, Hops: []fetch.Hop{{Headers: headersOf(page.Header)}}, URL: page.URL,
		Body: bodyOf(answer, request), Browsed: page.Browsed, Unsent: request.HasSteps() && !page.Acted,
		Cookies: rawjson.Of(append([]chromium.Cookie{}, page.Cookies...)), UserAgent: page.UserAgent,
	}
	reply.Vendor, reply.Challenged = botCheck(page.Header)
	_, failed := judge(request, []*response{answer})
	failed.addTo(reply)
	return reply
}

func stepFailure(stopped *chromium.StepError, page *chromium.Page) *toolerr.Error {
	failed := toolerr.New(toolerr.NotFound, toolerr.FromTarget, "%v", stopped).Because(toolerr.ReasonNoMatch).
		Then("The page is shown as it stood: name something that is on it.")
	if stopped.OutOfTime {
		failed = toolerr.New(toolerr.UpstreamError, toolerr.FromTarget, "%v", stopped).Because(toolerr.ReasonTimeout)
	} else if page.Acted && len(page.Done) > 0 {
		failed.Hint = "The earlier steps were carried out, and the page is shown as it stood. Repeat them only if that is harmless."
	}
	failed.Status, failed.Sent = page.Status, page.Acted
	return failed
}

func renderFailure(ctx context.Context, call *fetch.Call, err error) (*fetch.Reply, error) {
	failed := failure{causeOf(err), "The page did not load: " + fetch.RootCause(err).Error()}
	switch refusal, isRefusal := errors.AsType[*toolerr.Error](err); {
	case isRefusal:
		return nil, blameTarget(refusal) // The first address was checked before the call.
	case errors.Is(err, chromium.ErrNotInstalled):
		return nil, toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer, "The built-in engine has no browser").Then(noBrowserHint(call.Request))
	case errors.Is(err, chromium.ErrBadCookie):
		return nil, toolerr.Invalid("cookies has one that the browser refuses")
	case errors.Is(err, chromium.ErrTooLarge):
		return nil, errTooLarge(MaxPageBytes)
	case errors.Is(err, chromium.ErrOutOfMemory):
		return nil, toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget, "The page used over %d MiB of memory, and was closed", chromium.DefaultMaxMemory>>20).
			Because(toolerr.ReasonTooLarge).Then("Fetch it without a browser, with foura_single.")
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, chromium.ErrBusy):
		busy := toolerr.New(toolerr.AtCapacity, toolerr.FromServer, "Every browser page stayed in use")
		busy.RetryAfter = new(2.0)
		return nil, busy
	case errors.Is(err, chromium.ErrCertificate):
		failed.cause = fetch.UntrustedSite
	case errors.Is(err, chromium.ErrTooManyRedirects):
		failed = failure{fetch.TooManyRedirects, "Too many redirects"}
	case errors.Is(err, context.DeadlineExceeded):
		failed = failure{fetch.TimedOut, fmt.Sprintf("The page timed out after %d ms", call.Timeout().Milliseconds())}
	}
	_, acted := errors.AsType[chromium.ActedError](err)
	reply := &fetch.Reply{Unsent: call.Request.HasSteps() && !acted}
	failed.addTo(reply)
	return reply, nil
}

func noBrowserHint(request *fetch.Request) string {
	const install = "The operator can install Chromium or name it in FOURA_MCP_CHROMIUM"
	if request.Browse != nil {
		return install + "; Lambda has none."
	}
	return install + "; on Lambda, a browser needs FOURA_MCP_BACKEND=foura."
}
