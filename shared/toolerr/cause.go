package toolerr

import (
	"cmp"
	"regexp"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/fetch"
)

// meanings gives each cause its code and reason.
var meanings = map[fetch.Cause]struct {
	code   Code
	reason string
}{
	fetch.NoAnswer:          {UpstreamError, ""},
	fetch.TimedOut:          {UpstreamError, ReasonTimeout},
	fetch.NoSuchHost:        {NotFound, ReasonNoSuchHost},
	fetch.UntrustedSite:     {UpstreamError, ReasonUntrustedCertificate},
	fetch.UntrustedProxy:    {UpstreamError, ReasonUntrustedCertificate},
	fetch.TooManyRedirects:  {UpstreamClientError, ReasonTooManyRedirects},
	fetch.CheckFailed:       {Forbidden, ReasonCheckFailed},
	fetch.ExitsRejected:     {UpstreamError, ReasonExitsRejected},
	fetch.UnsolvedBotCheck:  {UpstreamError, ReasonBotCheck},
	fetch.ImpossibleProfile: {BadRequest, ""},
}

// explain fills in a failure that the target's status does not account for.
func (e *Error) explain(cause fetch.Cause, status int) {
	e.Code, e.Reason = cmp.Or(meanings[cause].code, UpstreamUnknown), meanings[cause].reason
	switch cause {
	case fetch.ImpossibleProfile:
		e.Source = FromRequest
	case fetch.UntrustedProxy:
		e.Hint = "The proxy's certificate is not trusted: use another proxy, or ask the operator; retrying will not help."
	}
	if status == 0 {
		e.Message = cmp.Or(e.Message, "The target did not answer")
	}
	e.Message = cmp.Or(e.Message, "The target answered "+statusText(status))
}

// certificateFault matches the words of curl, Node.js and Chromium, but not a host with such a name.
var certificateFault = regexp.MustCompile(`(^| )certificate( |:|$)|\berr_cert_|\bcert_has_expired\b|_signed_cert|\berr_tls_cert_`)

// guessCause reads FourA's sentence, which is all that it gives. It returns zero if that says nothing known.
func guessCause(call *fetch.Call, reply *fetch.Reply) fetch.Cause {
	const longestSentence = 2000 // Searching a huge error would take seconds.
	status, text := reply.Status, strings.ToLower(chars.Clip(reply.Failure, longestSentence))
	has := func(part string) bool { return strings.Contains(text, part) }
	timedOut := has("timed out") || has("timeout")
	switch {
	case status/100 != 2 && has("redirect") && (has("many") || has("maximum")):
		return fetch.TooManyRedirects
	case status != 0 && (strings.HasPrefix(text, "operation timed out") || timedOut && !call.Request.HasChecks()):
		return fetch.TimedOut
	case status >= 200 && call.Request.HasChecks():
		return fetch.CheckFailed
	case status != 0:
		return 0
	case strings.HasPrefix(text, "no profile matches"), has("profile selection requires"):
		return fetch.ImpossibleProfile
	case has("resolve host"), has("err_name_not_resolved"):
		return fetch.NoSuchHost
	case reply.Report.WasRejected():
		return fetch.ExitsRejected
	case certificateFault.MatchString(text):
		return fetch.UntrustedSite
	case has("challenge"):
		return fetch.UnsolvedBotCheck
	case timedOut:
		return fetch.TimedOut
	}
	return fetch.NoAnswer
}
