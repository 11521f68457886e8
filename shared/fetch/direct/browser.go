package direct

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct/chromium"
	"foura-mcp/shared/toolerr"
)

// A Browser renders pages, in this process or another. It is safe for concurrent use.
// It converts, stores and meters nothing, and all that goes in and out of it survives encoding as JSON.
type Browser interface {
	// Visit makes the request once. It returns an error only if it has no result at all, as when ctx ends.
	Visit(ctx context.Context, request *BrowserRequest) (*BrowserResult, error)
	IsInstalled() bool
	Close()
}

// A BrowserRequest is all that a Browser needs for one call.
type BrowserRequest struct {
	chromium.Order
	Timeout time.Duration
	// Sites are the caller's rules. The address guard is the Browser's own.
	Sites fetch.SiteRules
	// Exit is the URL of the proxy to leave by, if any. TrustsExit is set if it is the operator's.
	Exit       string
	TrustsExit bool
}

// A BrowserResult has a Page, a Refusal or a Failure.
type BrowserResult struct {
	// Page is as it stood at the end, and Stopped is the step that failed on it, if one did.
	Page    *chromium.Page
	Stopped *chromium.StepError
	// Refusal is a failure that has its code already. Failure and Cause describe a page that did not load.
	Refusal *toolerr.Error
	Failure string
	Cause   fetch.Cause
	// Acted is set if a step gave input to a page that was then lost. Saved is what is left of its session.
	Acted bool
	Saved *fetch.SavedPage
}

// Browser returns the one that the engine renders with.
func (e *Engine) Browser() Browser { return e.browser }

// HasBrowser reports whether a Chromium is installed.
func (e *Engine) HasBrowser() bool { return e.browser.IsInstalled() }

func (e *Engine) render(ctx context.Context, call *fetch.Call, route route) (*fetch.Reply, error) {
	order, err := orderOf(call.Request)
	if err != nil {
		return nil, err
	}
	request := &BrowserRequest{Order: order, Timeout: call.Timeout(), Sites: call.Sites, TrustsExit: route.isTrusted}
	if route.proxy != nil {
		request.Exit = route.proxy.String()
	}
	result, err := e.browser.Visit(ctx, request)
	switch {
	case err != nil:
		return nil, err
	case result.Page == nil:
		return result.failed(call.Request)
	}
	reply := replyOf(result.Page, call.Request)
	switch {
	case result.Stopped == nil:
		return reply, nil
	case result.Page.Status >= http.StatusBadRequest:
		// The site's refusal is the reason, and may be worth another route.
		reply.Notes = append(reply.Notes, result.Stopped.Error()+".")
		return reply, nil
	}
	return reply, stepFailure(result.Stopped, result.Page)
}

func (r *BrowserResult) failed(request *fetch.Request) (*fetch.Reply, error) {
	reply := &fetch.Reply{Unsent: request.HasSteps() && !r.Acted, Browsed: fetch.Browsed{Saved: r.Saved}}
	switch {
	case r.Refusal == nil:
		failure{r.Cause, r.Failure}.addTo(reply)
		return reply, nil
	case r.Saved == nil:
		return nil, r.Refusal
	}
	return reply, r.Refusal
}

func orderOf(request *fetch.Request) (order chromium.Order, err error) {
	for _, header := range request.Headers {
		if name := http.CanonicalHeaderKey(header[0]); name == "Host" || strings.HasPrefix(name, "Proxy-") {
			return order, toolerr.Invalid("headers has %s, which a browser lets nobody set", name)
		}
	}
	order = chromium.Order{
		URL: request.URL, Headers: request.Headers, UserAgent: request.UserAgent, Session: request.Session,
	}
	if request.Browse != nil {
		order.Browse = *request.Browse
	}
	order.MarkLooks = request.WillConvert
	if err := chromium.CheckSteps(order.Steps); err != nil {
		return order, toolerr.Invalid("%v", err)
	}
	if request.Cookies != nil {
		err = json.Unmarshal(request.Cookies, &order.Cookies)
	}
	return order, err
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
		Notes: page.Notes,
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
		failed.Hint = "The earlier steps were carried out, and the page is shown as it stood: " +
			"pass session and the remaining steps."
	}
	failed.Status, failed.Sent = page.Status, page.Acted
	return failed
}
