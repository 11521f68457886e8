package direct

import (
	"crypto/tls"
	"errors"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// A failure is why a reply is no success: a cause for the classifier, and a sentence for the caller. The zero value is none.
type failure struct {
	cause   fetch.Cause
	message string
}

func (f failure) addTo(reply *fetch.Reply) { reply.Cause, reply.Failure = f.cause, f.message }

// causeOf sorts the errors of a route.
func causeOf(err error) fetch.Cause {
	if errors.Is(err, errUntrustedProxy) {
		return fetch.UntrustedProxy
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fetch.UntrustedSite
	}
	if timeout, ok := fetch.RootCause(err).(interface{ Timeout() bool }); ok && timeout.Timeout() {
		return fetch.TimedOut
	}
	return fetch.NoAnswer
}

// blameTarget is for a refusal that came after it was reached, as on a redirect.
func blameTarget(refusal *toolerr.Error) error {
	blamed := *refusal
	blamed.Sent = true
	if blamed.Source == toolerr.FromRequest {
		blamed.Source, blamed.Message = toolerr.FromTarget, "A redirect cannot be followed: "+blamed.Message
	}
	return &blamed
}
