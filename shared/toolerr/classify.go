package toolerr

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"regexp"
	"strings"
	"time"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
)

// Classify turns the outcome of a call into its error, or nil for a success.
// An err takes precedence over the reply, which may then be nil.
func Classify(call *fetch.Call, reply *fetch.Reply, err error) *Error {
	var e *Error
	switch {
	case err != nil:
		e = fromError(err)
	case reply.API.Status != 0 && reply.API.Status/100 != 2 || reply.API.Malformed != nil:
		e = fromAPI(reply)
	default:
		e = fromTarget(call, reply)
	}
	if e == nil {
		return nil
	}
	overloadedGateway := e.Code == UpstreamNonJSON && (e.Status == http.StatusTooManyRequests || e.Status >= 500)
	transient := e.Code.IsTransient() && e.Reason != ReasonUntrustedCertificate || overloadedGateway
	e.Retryable = transient && (!e.Sent || call.Request.Idempotent())
	if transient && !e.Retryable {
		e.Hint = "The target may already have acted on this request, so check its state before sending it again."
	}
	if e.Hint == "" {
		e.Hint = usualHint(call, e)
	}
	return e
}

// Of is Classify for a failure outside any one upstream request, in a call that only reads. It is nil for nil.
func Of(err error) *Error {
	if err == nil {
		return nil
	}
	return Classify(&fetch.Call{Request: new(fetch.Request)}, nil, err)
}

func fromError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return new(*known)
	}
	e := New(UpstreamUnknown, FromServer, "%v", err)
	switch {
	case errors.Is(err, memory.ErrExhausted):
		e = New(AtCapacity, FromServer, "Other calls held the server's memory for all of this call's time")
		e.RetryAfter = new(2.0)
	case errors.Is(err, context.DeadlineExceeded):
		e = New(UpstreamError, FromServer, "No answer within the time allowed").Because(ReasonTimeout)
	case errors.Is(err, context.Canceled):
		e = New(UpstreamError, FromServer, "The call was cancelled").Because(ReasonCancelled)
	}
	e.Sent = true
	return e
}

// fromAPI maps FourA's own refusals and faults.
func fromAPI(reply *fetch.Reply) *Error {
	status := reply.API.Status
	e := &Error{Source: FromAPI, Status: status, Message: reply.Failure,
		RetryAfter: cmp.Or(reply.RetryAfter, reply.API.RetryAfter)}
	text := strings.ToLower(e.Message)
	switch {
	case Code(reply.Code).IsPlanLimit():
		e.Code = Code(reply.Code)
	case errors.Is(reply.API.Malformed, rawjson.ErrLimit):
		e.Code, e.Message = OutputValidationFailed, "The FourA API sent "+reply.API.Malformed.Error()
	case reply.API.Malformed != nil:
		e.Code = UpstreamNonJSON
		e.Message = "The FourA API answered " + statusText(status) + " with a body that is not JSON"
	case status == http.StatusBadRequest && strings.Contains(text, "private/reserved"):
		e.Code = SSRFBlocked
	case status == http.StatusBadRequest:
		e.Code = BadRequest
	case status == http.StatusUnauthorized:
		e.Code = AuthFailed
	case status == http.StatusGone:
		e.Code = UpstreamClientError
	case status == http.StatusServiceUnavailable && strings.Contains(text, "disabled"):
		e.Code = ServiceDisabled
	case status == http.StatusServiceUnavailable && reply.API.ReportsLoad:
		e.Code = AtCapacity
	default:
		e.Code = codeFor(status)
	}
	// FourA checks its limits before it fetches anything.
	e.Sent = status/100 != 4 && e.Code != AtCapacity
	e.Message = cmp.Or(e.Message, "The FourA API answered "+statusText(status))
	return e
}

// fromTarget maps what FourA, or the built-in engine, reports about the target.
func fromTarget(call *fetch.Call, reply *fetch.Reply) *Error {
	status, failure := reply.Status, reply.Failure
	if failure == "" {
		switch {
		case reply.Body == nil && reply.NoStatus:
			return &Error{Code: OutputValidationFailed, Source: FromAPI, Status: reply.API.Status, Sent: true,
				Message: "The FourA API answered with JSON that holds no status, body or error"}
		case status/100 == 2, status/100 == 3, call.Request.Accepts(status):
			return nil
		}
	}
	e := &Error{Source: FromTarget, Status: status, Sent: !reply.Unsent, Message: failure,
		RetryAfter: cmp.Or(reply.RetryAfter, ParseRetryAfter(reply.Header("retry-after")))}
	switch code := Code(reply.Code); {
	case code.IsPlanLimit(), code == NoEligibleProxy:
		e.Code, e.Source = code, FromAPI
	case status >= 400:
		e.Code, e.Message = codeFor(status), cmp.Or(failure, "The target answered "+statusText(status))
		if call.Service == fetch.Auto && failure != "" && reply.API.RequestID != "" &&
			(status == 502 || status == 503) {
			e.Source = FromAPI // FourA reports its own failures this way.
		}
	default:
		e.explain(cmp.Or(reply.Cause, guessCause(call, reply)), status)
	}
	return e
}

func codeFor(status int) Code {
	switch {
	case status == http.StatusForbidden:
		return Forbidden
	case status == http.StatusNotFound, status == http.StatusGone:
		return NotFound
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status == http.StatusServiceUnavailable:
		return ServiceUnavailable
	case status/100 == 5:
		return UpstreamError
	case status/100 == 4:
		return UpstreamClientError
	}
	return UpstreamUnknown
}

// ParseRetryAfter returns the seconds to wait, given as a number or as an HTTP date. It returns nil for any other text.
func ParseRetryAfter(text string) *float64 {
	if seconds, ok := rawjson.ParseFloat(text); ok && seconds >= 0 {
		return &seconds
	}
	if date, err := http.ParseTime(text); err == nil {
		return new(max(0, math.Ceil(time.Until(date).Seconds())))
	}
	return nil
}

func statusText(status int) string {
	return strings.TrimSpace("HTTP " + string(rawjson.Int(status)) + " " + http.StatusText(status))
}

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
		e.Hint = "The proxy's certificate is not trusted: use another proxy, or ask the operator; " +
			"retrying will not help."
	}
	if status == 0 {
		e.Message = cmp.Or(e.Message, "The target did not answer")
	}
	e.Message = cmp.Or(e.Message, "The target answered "+statusText(status))
}

// certificateFault matches the words of curl, Node.js and Chromium, but not a host with such a name.
var certificateFault = regexp.MustCompile(
	`(^| )certificate( |:|$)|\berr_cert_|\bcert_has_expired\b|_signed_cert|\berr_tls_cert_`)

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
