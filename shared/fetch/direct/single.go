package direct

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// send makes one request on one route, with its redirects, and judges the response.
func (e *Engine) send(ctx context.Context, request *fetch.Request, route route, withSession bool) (*fetch.Reply, verdict, error) {
	start := time.Now()
	clock := startClock(ctx, request)
	defer clock.stop()
	visit, err := newVisit(request)
	if err != nil {
		return nil, noResponse, err
	}
	final, err := follow(clock, visit, request, route)

	reply := fetch.NewReply()
	reply.URL, reply.Unsent = visit.url.String(), !clock.mayHaveSent()
	status, judged, failure := 0, noResponse, ""
	switch known, isKnown := errors.AsType[*toolerr.Error](err); {
	case isKnown:
		return nil, noResponse, onTheWay(known, reply)
	case errors.Is(err, memory.ErrExhausted):
		return nil, noResponse, err
	case ctx.Err() != nil && clock.expiry() == nil:
		return nil, noResponse, ctx.Err()
	case err != nil:
		failure, reply.Body = describe(err, clock), fetch.TextBody(nil)
	default:
		status, reply.Body = final.status, bodyOf(final, request)
		reply.Body.MadeFrom(final.body)
		judged, failure = judge(request, visit.hops)
		if final.isRedirect() && hopLimit(request) > 0 {
			judged, failure = otherFailure, fmt.Sprintf("Too many redirects: the limit is %d", hopLimit(request))
		}
	}

	reply.Fields = rawjson.Object{
		{Name: "status", Value: rawjson.Int(status)},
		{Name: "headers", Value: visit.hopsJSON()},
		{Name: "total_time", Value: secondsSince(start)},
	}
	if err == nil {
		reply.Fields.Set("defense", defenseJSON(final))
	}
	reply.Fields.SetText("error", failure)
	if withSession {
		reply.Fields.Set("cookies", rawjson.Of(visit.cookies()))
		reply.Fields.SetText("userAgent", visit.header.Get("User-Agent"))
	}
	return reply, judged, nil
}

func secondsSince(start time.Time) rawjson.Value {
	return rawjson.Float(float64(time.Since(start).Microseconds()) / 1e6)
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
}

func follow(clock *clock, visit *visit, request *fetch.Request, route route) (*response, error) {
	for {
		answer, err := route.RoundTrip(visit.request(clock.ctx))
		if err != nil {
			return nil, err
		}
		hop := &response{proto: answer.Proto, statusLine: answer.Status, status: answer.StatusCode, header: answer.Header}
		visit.record(hop)
		isLast := len(visit.hops) > hopLimit(request) || !hop.isRedirect()
		if isLast {
			hop.body, err = readBody(clock.ctx, answer)
		} else {
			err = visit.redirect(hop)
		}
		if answer.Body.Close(); isLast || err != nil {
			return hop, err
		}
	}
}

// onTheWay blames the target for a refusal that came after it was reached, as on a redirect.
func onTheWay(refusal *toolerr.Error, reply *fetch.Reply) error {
	if reply.Unsent {
		return refusal
	}
	blamed := *refusal
	blamed.Sent = true
	if blamed.Source == toolerr.FromRequest {
		blamed.Source, blamed.Message = toolerr.FromTarget, "A redirect cannot be followed: "+blamed.Message
	}
	return &blamed
}

func describe(err error, clock *clock) string {
	if expiry := clock.expiry(); expiry != nil {
		return expiry.Error()
	}
	return "The request failed: " + fetch.RootCause(err).Error()
}
