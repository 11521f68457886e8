package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/toolerr"
)

const hintColdStart = "The browser was starting, which took some of the time: try again, with a higher timeout_ms."

// A Handler is the browser function. Lambda gives it one event at a time, and it is not safe for concurrent use.
type Handler struct {
	// NewBrowser returns one that keeps its files in Dir.
	NewBrowser func() direct.Browser
	// Dir is emptied whenever the caller changes.
	Dir string

	browser direct.Browser
	caller  string
}

// Invoke implements lambda.Handler. Lambda logs its errors, so they quote nothing of the event.
func (h *Handler) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	var e event
	if err := json.Unmarshal(payload, &e); e.Version != wireVersion {
		return json.Marshal(answer{Version: wireVersion})
	} else if err != nil || e.Request == nil {
		return nil, errors.New("the event is not a request for the browser")
	}
	result, err := h.visit(ctx, &e)
	if err != nil {
		return nil, err
	}
	return json.Marshal(answerWithinLimit(result))
}

// Close stops the browser.
func (h *Handler) Close() {
	if h.browser != nil {
		h.browser.Close()
		h.browser = nil
	}
}

func (h *Handler) visit(ctx context.Context, e *event) (*direct.BrowserResult, error) {
	isCold := h.browser == nil || h.caller != e.Caller
	if isCold {
		h.Close()
		// The folder may also hold what an earlier process left when it crashed.
		if err := errors.Join(os.RemoveAll(h.Dir), os.Mkdir(h.Dir, 0o700)); err != nil {
			return nil, fmt.Errorf("emptying the browser's folder: %w", err)
		}
		h.browser, h.caller = h.NewBrowser(), e.Caller
	}
	// Nobody waits for a late request, so its steps must not be taken.
	if e.Request.Timeout = min(e.Request.Timeout, time.Until(e.Deadline)); e.Request.Timeout <= 0 {
		late := toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer, "The browser did not start in time")
		return &direct.BrowserResult{Refusal: late.Then(hintColdStart)}, nil
	}
	result, err := h.browser.Visit(ctx, e.Request)
	if err == nil && isCold && result.Cause == fetch.TimedOut && result.Refusal == nil {
		result.Refusal = toolerr.New(toolerr.UpstreamError, toolerr.FromTarget, "%s", result.Failure).
			Because(toolerr.ReasonTimeout).Then(hintColdStart)
		result.Refusal.Sent = result.Acted
	}
	return result, err
}

// answerWithinLimit gives up the page if it must, and the session only if that is not enough.
func answerWithinLimit(result *direct.BrowserResult) *answer {
	if whole := answerOf(*result); whole.fits() {
		return whole
	}
	left := direct.BrowserResult{Acted: result.Acted, Saved: result.Saved}
	if page := result.Page; page != nil {
		left.Acted, left.Saved = page.Acted, page.Saved
	}
	left.Refusal = errReplyTooLarge(left.Acted)
	if withSession := answerOf(left); withSession.fits() {
		return withSession
	}
	left.Saved = nil
	return answerOf(left)
}

func answerOf(result direct.BrowserResult) *answer {
	a := &answer{Version: wireVersion}
	if result.Page != nil {
		page := *result.Page
		a.Body, a.Screenshots = pack(page.Body), page.Screenshots
		page.Body, page.Screenshots, result.Page = nil, nil, &page
	}
	a.Result = pack(rawjson.Of(result))
	return a
}

func errReplyTooLarge(mayHaveActed bool) *toolerr.Error {
	failure := toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget,
		"Even compressed, the page is over the %d MiB that the browser function can return", maxPayload>>20).
		Because(toolerr.ReasonTooLarge).Then("Fetch it without a browser, or take a screenshot of less of it.")
	if failure.Sent = mayHaveActed; mayHaveActed {
		failure.Hint = "The steps may have been carried out, so do not repeat them: go on to a smaller page."
	}
	return failure
}
