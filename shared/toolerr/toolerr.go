// Package toolerr is the error contract: the codes, the envelope, and the one
// function that maps a backend's reply to them.
package toolerr

import (
	"fmt"
	"strings"
	"time"

	"foura-mcp/shared/base/rawjson"
)

// Code is the stable name of a failure.
type Code string

// The codes. The API's plan_limit_* family passes through as well.
const (
	SSRFBlocked            Code = "ssrf_blocked"
	BadRequest             Code = "bad_request"
	AuthFailed             Code = "auth_failed"
	Forbidden              Code = "forbidden"
	NotFound               Code = "not_found"
	RateLimited            Code = "rate_limited"
	ServiceDisabled        Code = "service_disabled"
	AtCapacity             Code = "at_capacity"
	ServiceUnavailable     Code = "service_unavailable"
	UpstreamError          Code = "upstream_error"
	UpstreamClientError    Code = "upstream_client_error"
	UpstreamNonJSON        Code = "upstream_non_json"
	OutputValidationFailed Code = "output_validation_failed"
	UpstreamUnknown        Code = "upstream_unknown"
	NoEligibleProxy        Code = "no_eligible_proxy"
	PlanLimitBudget        Code = "plan_limit_budget"
)

// IsPlanLimit reports whether the code is a refusal by the FourA plan or by a budget of ours.
func (c Code) IsPlanLimit() bool {
	return strings.HasPrefix(string(c), "plan_limit_") &&
		strings.Trim(string(c), "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

// IsTransient reports whether waiting may clear the failure.
func (c Code) IsTransient() bool {
	return c == RateLimited || c == AtCapacity || c == ServiceUnavailable || c == UpstreamError
}

// Source says who failed.
type Source string

// The sources.
const (
	FromRequest Source = "request"
	FromAPI     Source = "api"
	FromTarget  Source = "target"
	FromServer  Source = "server"
)

// Reasons refine a code.
const (
	ReasonCheckFailed          = "check_failed"
	ReasonBotCheck             = "bot_check"
	ReasonExitsRejected        = "exits_rejected"
	ReasonTimeout              = "timeout"
	ReasonCancelled            = "cancelled"
	ReasonTooLarge             = "too_large"
	ReasonTooManyRedirects     = "too_many_redirects"
	ReasonNoSuchHost           = "no_such_host"
	ReasonUntrustedCertificate = "untrusted_certificate"
	ReasonNoMatch              = "no_match"
	ReasonUnsupportedContent   = "unsupported_content"
	ReasonUnreadableContent    = "unreadable_content"
	ReasonSiteRule             = "site_rule"
	ReasonReadOnly             = "read_only"
	ReasonTokenRate            = "token_rate"
	ReasonTokenBudget          = "token_budget"
	ReasonTotalBudget          = "total_budget"
	ReasonStateUnavailable     = "state_unavailable"
)

// Error is a failed tool call.
type Error struct {
	Code    Code
	Source  Source
	Message string
	Reason  string
	// Hint is the next step. Empty means the usual one for the code.
	Hint string
	// Status is the HTTP status behind the failure, or 0.
	Status int
	// RetryAfter is the wait in seconds that was asked for, or nil.
	RetryAfter *float64
	// ResetsAt is when a spent budget starts again, or zero.
	ResetsAt time.Time
	// Sent is set when the target may have seen the request.
	Sent bool
	// Retryable is decided by Classify.
	Retryable bool
}

// New returns an Error with a formatted message.
func New(code Code, source Source, format string, args ...any) *Error {
	return &Error{Code: code, Source: source, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a bad argument.
func Invalid(format string, args ...any) *Error { return New(BadRequest, FromRequest, format, args...) }

// Bug returns the error for a panic of ours.
func Bug() *Error { return New(OutputValidationFailed, FromServer, "The server hit a bug of its own") }

// HoldsForCall reports whether one of the server's own limits has answered for the rest of this tool call,
// so that waiting within the call cannot help.
func (e *Error) HoldsForCall() bool {
	return e.Reason == ReasonTokenRate || e.Reason == ReasonStateUnavailable
}

// Because sets the reason.
func (e *Error) Because(reason string) *Error {
	e.Reason = reason
	return e
}

// Then sets the hint.
func (e *Error) Then(hint string) *Error {
	e.Hint = hint
	return e
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// AddTo writes the envelope over a reply's fields.
func (e *Error) AddTo(fields *rawjson.Object, service string) {
	fields.SetText("service", service)
	fields.SetText("code", string(e.Code))
	fields.SetText("error", e.Message)
	if e.Status != 0 {
		fields.Set("status", rawjson.Int(e.Status))
	}
	if e.RetryAfter != nil {
		fields.Set("retryAfter", rawjson.Float(*e.RetryAfter))
	}
	if !e.ResetsAt.IsZero() {
		fields.SetText("resets_at", e.ResetsAt.Format(time.RFC3339))
	}
	fields.SetText("source", string(e.Source))
	fields.Set("retryable", rawjson.Bool(e.Retryable))
	fields.SetText("reason", e.Reason)
	fields.SetText("hint", e.Hint)
}
