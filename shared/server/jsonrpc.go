package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/toolkit"
)

const (
	maxBatch = 100
	// largestBatchReply bounds the answers that wait in memory for the last of their batch.
	largestBatchReply = 32 << 20
	longestName       = 64
	// An id comes back in the reply, whose size is counted without it.
	longestID = 1024
	// LongestExchange covers the longest tool call, and is all that a batch gets.
	LongestExchange = 190 * time.Second
)

// respond frames a result or an error: a compact object, and members to add to it. A nil id is left out.
func respond(status int, id rawjson.Value, kind string, object rawjson.Value, more ...splice.Member) reply {
	idMember := ""
	if id != nil {
		idMember = `"id":` + string(id) + ","
	}
	start := []byte(`{"jsonrpc":"2.0",` + idMember + `"` + kind + `":` + string(object))
	return reply{status, append(splice.Onto(start, more...), []byte("}"))}
}

func errorObject(code int, message string, data rawjson.Object) rawjson.Value {
	details := rawjson.Object{{Name: "code", Value: rawjson.Int(code)}, {Name: "message", Value: rawjson.String(message)}}
	if data != nil {
		details.Set("data", data.Value())
	}
	return details.Value()
}

// ErrorBody is a refusal in the form of the server's own, for the layers in front of it.
func ErrorBody(message string) []byte {
	return slices.Concat(lastWithBatch.failure(0, nil, codeRefused, message, nil).body...)
}

// A body is a request's JSON, or why it is none.
type body struct {
	value   rawjson.Value
	members rawjson.Object
	err     error
}

func parseBody(text []byte, readErr error) (b body) {
	if readErr != nil {
		return body{err: errors.New("cut short or badly encoded")}
	}
	b.value, b.members, b.err = rawjson.Parse(text)
	return b
}

func validID(message rawjson.Object) rawjson.Value {
	if id := message.Get("id"); (id.Kind() == rawjson.KindString || id.Kind() == rawjson.KindNumber) && len(id) <= longestID {
		return id
	}
	return nil
}

// An exchange is the context of one request.
type exchange struct {
	session toolkit.Session
	// declared is the version that the request itself names, and negotiated the one that a stdio client agreed on earlier.
	declared, negotiated protocol
	header               http.Header
}

// protocol is the version whose schema the reply must fit.
func (x *exchange) protocol() protocol { return cmp.Or(x.declared, x.negotiated) }

// methodError answers a well-formed request that cannot be carried out.
func (x *exchange) methodError(id rawjson.Value, code int, message string, data rawjson.Object) reply {
	return x.protocol().failure(x.declared.statusFor(code), id, code, message, data)
}

func (s *Server) answer(ctx context.Context, x *exchange, b body) reply {
	switch {
	case b.err != nil:
		return x.protocol().failure(http.StatusBadRequest, nil, codeParse, "Parse error: the body is "+b.err.Error(), nil)
	case b.value.Kind() == rawjson.KindArray:
		return s.answerBatch(ctx, x, b.value.Elements())
	}
	return s.answerMessage(ctx, x, b.members)
}

func (s *Server) answerMessage(ctx context.Context, x *exchange, message rawjson.Object) reply {
	id, name, params := validID(message), message.Get("method").Text(), message.Get("params")
	_, isKnown := methods[name]
	switch {
	case message.Get("jsonrpc").Text() != "2.0":
		return x.protocol().invalidRequest(id, `a message must be an object with "jsonrpc": "2.0"`)
	case message.Get("method") == nil && (message.Get("result") != nil || message.Get("error") != nil):
		return reply{status: http.StatusAccepted} // We ask clients nothing, so no answer is awaited.
	case name == "":
		return x.protocol().invalidRequest(id, "method must be a string")
	case message.Get("id") == nil:
		return reply{status: http.StatusAccepted} // No notification means anything to a stateless server.
	case id == nil:
		return x.protocol().invalidRequest(nil, fmt.Sprintf("id must be a string or a number, of at most %d bytes", longestID))
	case !isKnown:
		return x.methodError(id, codeMethodNotFound, "Method not found: "+chars.Clip(name, longestName), nil)
	case params.Kind() != rawjson.KindObject && params.Kind() != rawjson.KindNull:
		return x.methodError(id, codeInvalidParams, "params must be an object", nil)
	}
	return s.recovering(ctx, x.protocol(), id, func() reply { return s.dispatch(ctx, x, id, name, params.Members()) })
}

// answerBatch runs the messages at once, as if each were a request. They wait only for memory.
func (s *Server) answerBatch(ctx context.Context, x *exchange, messages []rawjson.Value) reply {
	switch {
	case x.declared > lastWithBatch:
		return x.protocol().invalidRequest(nil, "protocol versions after "+string(lastWithBatch)+" have no batches")
	case len(messages) == 0 || len(messages) > maxBatch:
		return x.protocol().invalidRequest(nil, fmt.Sprintf("a batch holds 1 to %d messages", maxBatch))
	}
	ctx, cancel := context.WithTimeout(ctx, LongestExchange)
	defer cancel()
	share := *x
	share.session.Limit.Bytes = min(x.session.Limit.Bytes, largestBatchReply) / len(messages)

	answers := make([]splice.Parts, len(messages))
	batchArena := memory.From(ctx)
	var calls sync.WaitGroup
	for i, message := range messages {
		calls.Go(func() {
			ctx, arena := memory.Fork(ctx)
			defer arena.Release()
			if answer := s.answerMessage(ctx, &share, message.Members()).body; answer != nil {
				answers[i] = splice.Parts{answer.AppendTo(batchArena.Buffer(answer.Len()))}
			}
		})
	}
	calls.Wait()

	if !slices.ContainsFunc(answers, func(answer splice.Parts) bool { return answer != nil }) {
		return reply{status: http.StatusAccepted}
	}
	return reply{http.StatusOK, splice.Array(answers...)}
}
