package direct

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// send makes one request on one route, with its redirects, and judges the response.
func (e *Engine) send(ctx context.Context, request *fetch.Request, route route) (*fetch.Reply, verdict, error) {
	start := time.Now()
	clock := startClock(ctx, request)
	defer clock.stop()
	visit, err := newVisit(request)
	if err != nil {
		return nil, noResponse, err
	}
	final, err := follow(ctx, clock, visit, request, route)

	reply := &fetch.Reply{
		Hops: hopsOf(visit.hops), URL: visit.url.String(), Unsent: !clock.mayHaveSent(),
		Cookies: rawjson.Of(visit.cookies()), UserAgent: visit.header.Get("User-Agent"),
	}
	judged := noResponse
	var failed failure
	switch known, isKnown := errors.AsType[*toolerr.Error](err); {
	case isKnown && reply.Unsent:
		return nil, noResponse, known
	case isKnown:
		return nil, noResponse, blameTarget(known)
	case errors.Is(err, memory.ErrExhausted):
		return nil, noResponse, err
	case ctx.Err() != nil && clock.expiry() == nil:
		return nil, noResponse, ctx.Err()
	case err != nil:
		failed, reply.Body = failureOf(err, clock), fetch.TextBody(nil)
	default:
		reply.Status, reply.Body = final.status, bodyOf(final, request)
		reply.Vendor, reply.Challenged = botCheck(final.header)
		reply.Body.MadeFrom(final.body)
		judged, failed = judge(request, visit.hops)
		if final.isRedirect() && hopLimit(request) > 0 {
			judged, failed = otherFailure, failure{fetch.TooManyRedirects,
				fmt.Sprintf("Too many redirects: the limit is %d", hopLimit(request))}
		}
		if final.unfinished {
			reply.Notes = []string{fetch.NoteUnfinished}
		}
	}
	failed.addTo(reply)
	reply.Seconds = secondsSince(start)
	return reply, judged, nil
}

func secondsSince(start time.Time) *float64 {
	return new(float64(time.Since(start).Microseconds()) / 1e6)
}

func hopLimit(request *fetch.Request) int {
	if request.FollowRedirects == nil {
		return 0
	}
	return *request.FollowRedirects
}

// A response is one answer of the target's. Only the last has a body.
type response struct {
	proto, statusLine string

	status int
	header http.Header
	body   []byte
	// text is the body as UTF-8, or nil if it is not text or was not needed as such.
	text []byte
	// unfinished is set if body is only what had arrived when the time ran out.
	unfinished bool
}

// follow sends the request and each redirect that is allowed, and reads the last response.
func follow(ctx context.Context, clock *clock, visit *visit, request *fetch.Request, route route) (*response, error) {
	for {
		answer, err := route.RoundTrip(visit.request(clock.ctx))
		if err != nil {
			return nil, err
		}
		hop := &response{proto: answer.Proto, statusLine: answer.Status, status: answer.StatusCode,
			header: answer.Header}
		visit.record(hop)
		isLast := len(visit.hops) > hopLimit(request) || !hop.isRedirect()
		if isLast {
			err = hop.readBody(ctx, clock, answer, cmp.Or(request.MaxBytes, MaxPageBytes))
		} else {
			err = visit.redirect(hop)
		}
		if answer.Body.Close(); isLast || err != nil {
			return hop, err
		}
	}
}

// failureOf describes a request that got no whole response.
func failureOf(err error, clock *clock) failure {
	if expiry := clock.expiry(); expiry != nil {
		return failure{fetch.TimedOut, expiry.Error()}
	}
	return failure{causeOf(err), "The request failed: " + fetch.RootCause(err).Error()}
}

// hopsOf is never nil, since a request that got no response has an empty list of them.
func hopsOf(responses []*response) []fetch.Hop {
	hops := make([]fetch.Hop, len(responses))
	for i, r := range responses {
		hops[i] = fetch.Hop{Headers: headersOf(r.header), Line: &fetch.StatusLine{
			Version: strings.Replace(r.proto, "HTTP/2.0", "HTTP/2", 1), Code: r.status,
			Reason: strings.TrimSpace(strings.TrimPrefix(r.statusLine, strconv.Itoa(r.status))),
		}}
	}
	return hops
}

// headersOf gives them in order, under their lower-case names.
func headersOf(header http.Header) (headers []fetch.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		var values []string
		for _, value := range header[name] {
			values = append(values, strings.ToValidUTF8(value, "\uFFFD"))
		}
		headers = append(headers, fetch.Header{Name: strings.ToLower(name), Values: values})
	}
	return headers
}

// A failure is why a reply is no success: a cause for the classifier, and a sentence for the caller.
// The zero value is none.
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
