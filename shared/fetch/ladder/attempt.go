package ladder

import (
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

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
