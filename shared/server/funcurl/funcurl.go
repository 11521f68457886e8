// Package funcurl serves an http.Handler to a Lambda Function URL. Whatever the
// event or the handler does, the outcome is an HTTP reply and never an invoke error.
package funcurl

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/core"
	"github.com/segmentio/encoding/json"

	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/toolerr"
)

// MaxReplyBytes is the most that Lambda takes from a function. One byte more kills the process.
const MaxReplyBytes = 6_291_556

// replyMemory only pools the encoded replies. Lambda sends one event at a time, so nothing waits for it.
var replyMemory = memory.NewBudget(MaxReplyBytes)

// Handler is a lambda.Handler.
type Handler struct {
	HTTP http.Handler
	Log  *calllog.Log
}

// Invoke answers one event. The reply is valid until ctx ends, which the runtime does after sending it.
func (h Handler) Invoke(ctx context.Context, event []byte) ([]byte, error) {
	_, arena := replyMemory.NewArena(ctx)
	w := &writer{arena: arena, header: http.Header{}}
	h.serve(ctx, w, event)
	reply := w.finish()
	if len(reply) > MaxReplyBytes {
		h.Log.Refusal(ctx, http.StatusInternalServerError, "reply size")
		w.replace(http.StatusInternalServerError,
			fmt.Sprintf("The reply is over Lambda's limit of %d bytes", MaxReplyBytes))
		reply = w.finish()
	}
	if ctx.Err() == nil {
		context.AfterFunc(ctx, w.arena.Release)
	}
	return reply, nil
}

func (h Handler) serve(ctx context.Context, w *writer, event []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			h.Log.Panic(ctx, cause)
			w.replace(http.StatusInternalServerError, toolerr.Bug().Message)
		}
	}()
	request, ok := decode(event)
	if !ok {
		h.Log.Refusal(ctx, http.StatusBadRequest, "event")
		w.replace(http.StatusBadRequest, "This is not a Lambda Function URL event; the events folder has examples")
		return
	}
	// Stop early enough to send an answer before Lambda stops the process.
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(2*time.Second, time.Until(deadline)/4)))
		defer cancel()
	}
	h.HTTP.ServeHTTP(w, request.WithContext(ctx))
}

// decode turns an event into a request. The adapter is kept away from what it mishandles:
// it splits headers at commas, fails on bad base64, and logs a bad path with its query.
func decode(text []byte) (*http.Request, bool) {
	var event events.APIGatewayV2HTTPRequest
	if _, err := rawjson.Validate(text); err != nil || json.Unmarshal(text, &event) != nil {
		return nil, false
	}
	method := event.RequestContext.HTTP.Method
	if method == "" || strings.Trim(strings.ToUpper(method), "ABCDEFGHIJKLMNOPQRSTUVWXYZ-") != "" {
		return nil, false
	}
	plain := events.APIGatewayV2HTTPRequest{RawPath: (&url.URL{Path: event.RawPath}).EscapedPath(), Body: event.Body}
	plain.RequestContext.DomainName = "function"
	plain.RequestContext.HTTP.Method, plain.RequestContext.HTTP.SourceIP = method, event.RequestContext.HTTP.SourceIP
	request, err := new(core.RequestAccessorV2).EventToRequest(plain)
	if err != nil {
		return nil, false
	}
	for name, value := range event.Headers {
		request.Header.Add(name, strings.TrimSpace(value))
	}
	// A Function URL takes the cookies out of their header.
	if len(event.Cookies) > 0 {
		request.Header.Set("Cookie", strings.Join(event.Cookies, "; "))
	}
	request.Host = cmp.Or(event.RequestContext.DomainName, request.Header.Get("Host"))
	request.URL.RawQuery = event.RawQueryString
	if event.IsBase64Encoded {
		request.Body, request.ContentLength = io.NopCloser(base64.NewDecoder(base64.StdEncoding, request.Body)), -1
	}
	return request, true
}
