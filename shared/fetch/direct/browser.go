package direct

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct/chromium"
	"foura-mcp/shared/toolerr"
)

func (e *Engine) render(parent context.Context, call *fetch.Call, route route) (*fetch.Reply, error) {
	request := call.Request
	for _, header := range request.Headers {
		if name := http.CanonicalHeaderKey(header[0]); name == "Host" || strings.HasPrefix(name, "Proxy-") {
			return nil, toolerr.Invalid("headers has %s, which a browser lets nobody set", name)
		}
	}
	watched := &watchedRoute{route: route}
	wanted := chromium.Request{URL: request.URL, Headers: request.Headers, UserAgent: request.UserAgent, Route: watched}
	if request.Cookies != nil {
		if err := json.Unmarshal(request.Cookies, &wanted.Cookies); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(parent, call.Timeout())
	defer cancel()
	page, err := e.browser.Render(ctx, wanted)
	if err != nil {
		return renderFailure(parent, call, err)
	}

	answer := &response{status: page.Status, header: page.Header, body: page.Body}
	if page.Rendered {
		answer.text = page.Body
	}
	reply := fetch.NewReply()
	reply.URL, reply.Body = page.URL, bodyOf(answer, request)
	reply.Fields = rawjson.Object{
		{Name: "status", Value: rawjson.Int(page.Status)},
		{Name: "headers", Value: headersJSON(page.Header).Value()},
		{Name: "cookies", Value: rawjson.Of(append([]chromium.Cookie{}, page.Cookies...))},
		{Name: "userAgent", Value: rawjson.String(page.UserAgent)},
	}
	reply.Fields.Set("defense", defenseJSON(answer))
	_, failure := judge(request, []*response{answer})
	reply.Fields.SetText("error", failure)

	if refusal := watched.refusal.Load(); refusal != nil {
		blocked := toolerr.New(toolerr.SSRFBlocked, toolerr.FromTarget, "The page was kept from loading something: %s", refusal.Message)
		blocked.Status = page.Status
		return reply, blocked.Then("The rest of the page is in the body, and may be all that you need.")
	}
	return reply, nil
}

// A watchedRoute remembers the first of a page's requests that the guard refused.
type watchedRoute struct {
	route   route
	refusal atomic.Pointer[toolerr.Error]
}

func (w *watchedRoute) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := w.route.DialContext(ctx, network, address)
	return conn, w.note(err)
}

func (w *watchedRoute) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.route.RoundTrip(request)
	return response, w.note(err)
}

func (w *watchedRoute) note(err error) error {
	if refusal, ok := errors.AsType[*toolerr.Error](err); ok && refusal.Code == toolerr.SSRFBlocked {
		w.refusal.CompareAndSwap(nil, refusal)
	}
	return err
}

func renderFailure(ctx context.Context, call *fetch.Call, err error) (*fetch.Reply, error) {
	failure := "The page did not load: " + fetch.RootCause(err).Error()
	reply := fetch.NewReply()
	switch refusal, isRefusal := errors.AsType[*toolerr.Error](err); {
	case isRefusal:
		return nil, onTheWay(refusal, reply) // The first address was checked before the call.
	case errors.Is(err, chromium.ErrNotInstalled):
		return nil, toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer, "The built-in engine has no browser").
			Then("The operator can install Chromium or name it in FOURA_MCP_CHROMIUM; on Lambda, a browser needs FOURA_MCP_BACKEND=foura.")
	case errors.Is(err, chromium.ErrBadCookie):
		return nil, toolerr.Invalid("cookies has one that the browser refuses")
	case errors.Is(err, chromium.ErrTooLarge):
		return nil, errTooLarge()
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, chromium.ErrBusy):
		busy := toolerr.New(toolerr.AtCapacity, toolerr.FromServer, "Every browser page stayed in use")
		busy.RetryAfter = new(2.0)
		return nil, busy
	case errors.Is(err, chromium.ErrTooManyRedirects):
		failure = "Too many redirects"
	case errors.Is(err, context.DeadlineExceeded):
		failure = fmt.Sprintf("The page timed out after %d ms", call.Timeout().Milliseconds())
	}
	reply.Fields.Set("status", rawjson.Int(0))
	reply.Fields.SetText("error", failure)
	return reply, nil
}
