package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/toolkit"
)

// skimmedBytes is all that is kept of a body that is going to be refused.
const skimmedBytes = 4096

var tooLarge = fmt.Sprintf("The request is over the limit of %d bytes (256 KiB)", MaxRequestBytes)

// serveMCP answers POST /mcp for a known principal.
func (s *Server) serveMCP(ctx context.Context, r *request) reply {
	text, err := memory.ReadAll(ctx, r.Body, r.ContentLength, MaxRequestBytes)
	body := parseBody(text, err)
	if refusal, isRefused := s.checkMessage(ctx, r, validID(body.members), errors.Is(err, memory.ErrTooLarge)); isRefused {
		return refusal
	}
	session := toolkit.Session{Principal: r.principal, Settings: r.settings, Limit: s.config.Limit}
	return s.answer(ctx, &exchange{session: session, declared: protocolOf(r.Request), header: r.Header}, body)
}

// checkMessage refuses a request for its size or its protocol version.
func (s *Server) checkMessage(ctx context.Context, r *request, id rawjson.Value, isTooLarge bool) (_ reply, isRefused bool) {
	switch version := protocolOf(r.Request); {
	case isTooLarge:
		s.config.Log.Refusal(ctx, http.StatusRequestEntityTooLarge, "size")
		return version.failure(http.StatusRequestEntityTooLarge, nil, codeRefused, tooLarge, nil), true
	case !version.isSupported():
		s.config.Log.Refusal(ctx, http.StatusBadRequest, "protocol version")
		return version.unsupported(id), true
	}
	return reply{}, false
}

// skimBody reads a body and keeps next to none of it. The id is nil unless the body is short and has one.
func skimBody(r *http.Request) (id rawjson.Value, isTooLarge bool) {
	if r.ContentLength > MaxRequestBytes {
		return nil, true
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, skimmedBytes))
	rest, _ := io.CopyN(io.Discard, r.Body, MaxRequestBytes+1-int64(len(start))) // A body that breaks off is refused all the same.
	return validID(parseBody(start, err).members), len(start)+int(rest) > MaxRequestBytes
}
