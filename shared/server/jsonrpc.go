package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/scratch"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/tools"
)

// JSON-RPC error codes.
const (
	codeParse              = -32700
	codeInvalidRequest     = -32600
	codeMethodNotFound     = -32601
	codeInvalidParams      = -32602
	codeInternal           = -32603
	codeRefused            = -32000
	codeUnauthorized       = -32001
	codeUnsupportedVersion = -32022
)

const (
	maxBatch = 100
	// An id comes back in the reply, whose size is counted without it.
	longestID = 1024
	// LongestExchange covers the longest tool call, and is all that a batch gets.
	LongestExchange = 190 * time.Second
)

// respond frames a result or an error.
func respond(status int, id rawjson.Value, kind string, value splice.Parts) reply {
	if id == nil {
		id = rawjson.Value("null")
	}
	return reply{status, splice.Onto([]byte(`{"jsonrpc":"2.0"}`), splice.Member{Name: "id", Value: splice.Parts{id}}, splice.Member{Name: kind, Value: value})}
}

func errorObject(code int, message string, data rawjson.Object) rawjson.Value {
	details := rawjson.Object{{Name: "code", Value: rawjson.Int(code)}, {Name: "message", Value: rawjson.String(message)}}
	if data != nil {
		details.Set("data", data.Value())
	}
	return details.Value()
}

func failure(status int, id rawjson.Value, code int, message string, data rawjson.Object) reply {
	return respond(status, id, "error", splice.Parts{errorObject(code, message, data)})
}

// ErrorBody is a refusal in the form of the server's own, for the layers in front of it.
func ErrorBody(message string) []byte {
	return slices.Concat(failure(0, nil, codeRefused, message, nil).body...)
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
	session tools.Session
	// protocol is the version that the transport names, if any.
	protocol string
	header   http.Header
}

// statusFor is the HTTP status of a method's error. Only the stateless era tells them apart.
func (x *exchange) statusFor(code int) int {
	switch {
	case x.protocol != statelessEra || code == codeInternal:
		return http.StatusOK
	case code == codeMethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

func invalidRequest(id rawjson.Value, why string) reply {
	return failure(http.StatusBadRequest, id, codeInvalidRequest, "Invalid request: "+why, nil)
}

func (s *Server) answer(ctx context.Context, x *exchange, b body) reply {
	switch {
	case b.err != nil:
		return failure(http.StatusBadRequest, nil, codeParse, "Parse error: the body is "+b.err.Error(), nil)
	case b.value.Kind() == rawjson.KindArray:
		return s.answerBatch(ctx, x, b.value.Elements())
	}
	return s.answerMessage(ctx, x, b.members)
}

func (s *Server) answerMessage(ctx context.Context, x *exchange, message rawjson.Object) (out reply) {
	id, name, params := validID(message), message.Get("method").Text(), message.Get("params")
	_, isKnown := methods[name]
	defer func() {
		if cause := recover(); cause != nil {
			out = s.bug(ctx, cause, id)
		}
	}()
	switch {
	case message.Get("jsonrpc").Text() != "2.0":
		return invalidRequest(id, `a message must be an object with "jsonrpc": "2.0"`)
	case message.Get("method") == nil && (message.Get("result") != nil || message.Get("error") != nil):
		return reply{status: http.StatusAccepted} // We ask clients nothing, so no answer is awaited.
	case name == "":
		return invalidRequest(id, "method must be a string")
	case message.Get("id") == nil:
		return reply{status: http.StatusAccepted} // No notification means anything to a stateless server.
	case id == nil:
		return invalidRequest(nil, fmt.Sprintf("id must be a string or a number, of at most %d bytes", longestID))
	case !isKnown:
		return failure(x.statusFor(codeMethodNotFound), id, codeMethodNotFound, "Method not found: "+chars.Clip(name, 64), nil)
	case params.Kind() != rawjson.KindObject && params.Kind() != rawjson.KindNull:
		return failure(x.statusFor(codeInvalidParams), id, codeInvalidParams, "params must be an object", nil)
	}
	return s.dispatch(ctx, x, id, name, params.Members())
}

func (s *Server) answerBatch(ctx context.Context, x *exchange, messages []rawjson.Value) reply {
	switch {
	case x.protocol > lastWithBatch:
		return invalidRequest(nil, "protocol versions after "+lastWithBatch+" have no batches")
	case len(messages) == 0 || len(messages) > maxBatch:
		return invalidRequest(nil, fmt.Sprintf("a batch holds 1 to %d messages", maxBatch))
	}
	ctx, cancel := context.WithTimeout(ctx, LongestExchange)
	defer cancel()
	share := *x
	share.session.Limit.Bytes /= len(messages)

	answers := make([]splice.Parts, len(messages))
	var turn sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(8)
	for i, message := range messages {
		workers.Go(func() error {
			ctx, arena := scratch.WithTurns(ctx, &turn)
			defer arena.Release()
			if answer := s.answerMessage(ctx, &share, message.Members()).body; answer != nil {
				answers[i] = splice.Parts{slices.Concat(answer...)} // A copy outlives the arena.
			}
			return nil
		})
	}
	_ = workers.Wait() // No worker fails.

	if !slices.ContainsFunc(answers, func(answer splice.Parts) bool { return answer != nil }) {
		return reply{status: http.StatusAccepted}
	}
	return reply{http.StatusOK, splice.Array(answers...)}
}
