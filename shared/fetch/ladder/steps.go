package ladder

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// target is the request that the site gets.
func (l *ladder) target() *fetch.Request {
	r := l.Request
	return &fetch.Request{Method: r.Method, URL: r.URL, Headers: r.Headers, OriginOnly: r.OriginOnly, Data: r.Data,
		FollowRedirects: r.FollowRedirects, ReturnBuffer: r.ReturnBuffer, Validate: r.Validate,
		Validators: r.Validators, MaxBytes: r.MaxBytes}
}

func (l *ladder) single() fetch.Call { return fetch.Call{Service: fetch.Single, Request: l.target()} }

func (l *ladder) proxy() fetch.Call {
	return fetch.Call{Service: fetch.Proxy, Request: &fetch.Request{Inner: l.target(), IgnoreProxies: l.Request.IgnoreProxies}}
}

// anyExit asks for an exit that reaches the site at all, since a rotation that is refused names none.
func (l *ladder) anyExit() fetch.Call {
	call := l.proxy()
	call.Request.Browse = l.Request.Browse // The exit must be of the backend whose browser will use it.
	reached := []int{http.StatusOK, http.StatusAccepted, http.StatusForbidden, http.StatusServiceUnavailable}
	call.Request.Inner.Validate = &fetch.Validate{Status: fetch.Rule[[]int]{Accept: reached}}
	return call
}

func (l *ladder) browser(exit string) fetch.Call {
	r := l.Request
	// The browser endpoint does not expand {ts}.
	address := fetch.ExpandTimestamp(r.URL, time.Now())
	return fetch.Call{Service: fetch.Browser, Request: &fetch.Request{URL: address, Headers: r.Headers, OriginOnly: r.OriginOnly, Validate: r.Validate,
		WillConvert: r.WillConvert, Browse: r.Browse, Proxy: exit}}
}

// timeFor shares out what is left of the budget, so that one slow attempt leaves room for the next.
func (l *ladder) timeFor(service fetch.Service) time.Duration {
	const longestCall = 120 * time.Second
	left := min(time.Until(l.deadline), longestCall)
	switch service {
	case fetch.Single:
		return min(left, max(fetch.Single.DefaultTimeout(), l.Timeout/2))
	case fetch.Proxy:
		return min(left, max(fetch.Single.DefaultTimeout(), left/2))
	}
	return left
}

// An Attempt is one call's outcome.
type Attempt struct {
	Step
	// Reply may be nil if Err is set.
	Reply   *fetch.Reply
	Err     *toolerr.Error
	isShell bool
}

// isBlocked reports whether the site turned the request away, so that another route may do better.
func (a *Attempt) isBlocked() bool {
	return a.Err != nil && (a.Err.Code == toolerr.Forbidden ||
		a.Err.Reason == toolerr.ReasonBotCheck || a.Err.Reason == toolerr.ReasonExitsRejected)
}

// isAnswer reports whether the target itself replied.
func (a *Attempt) isAnswer() bool {
	return a.Err == nil || a.Err.Source == toolerr.FromTarget && a.Err.Status != 0
}

// improvesOn reports whether a later attempt is the better one to show. A success always is.
// A refusal replaces only another failure, unless the browser was led to a blocked address.
func (a *Attempt) improvesOn(earlier Attempt) bool {
	return a.isAnswer() && (a.Err == nil || earlier.Err != nil || a.Err.Code == toolerr.SSRFBlocked)
}

// isFinal reports whether a browser could not change a proxy's outcome.
func (a *Attempt) isFinal() bool {
	if a.isShell || a.isBlocked() {
		return false
	}
	if a.isAnswer() || a.Err.Code.IsPlanLimit() || a.Err.Reason == toolerr.ReasonUntrustedCertificate {
		return true
	}
	code := a.Err.Code
	return code == toolerr.BadRequest || code == toolerr.AuthFailed || code == toolerr.NotFound || code == toolerr.SSRFBlocked
}

const (
	maxAttempts = 3
	firstWait   = 500 * time.Millisecond
	maxWait     = 30 * time.Second
)

// pause waits before another attempt. It reports false, at once, if that attempt should not be made.
func pause(ctx context.Context, failure *toolerr.Error, attempts int, left time.Duration) bool {
	if !failure.Retryable || !failure.Code.IsTransient() || failure.HoldsForCall() || attempts == maxAttempts {
		return false
	}
	backoff := firstWait << (attempts - 1)
	wait := backoff + rand.N(backoff)
	if seconds := failure.RetryAfter; seconds != nil {
		// Coming back sooner than asked would only be refused again.
		if *seconds > maxWait.Seconds() {
			return false
		}
		wait = time.Duration(*seconds * float64(time.Second))
	}
	if wait+leastUsefulTime > left {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
