package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"foura-mcp/shared/base/fair"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/toolerr"
)

// returnTime is kept back from a call's last moment, for the answer to be packed and sent.
const returnTime = time.Second

// Config sets up a Browser.
type Config struct {
	// Function is the name of the browser function.
	Function string
	// NewRequest returns a signed POST to a path of Lambda's API.
	NewRequest func(ctx context.Context, path string, body []byte) (*http.Request, error)
}

// A Browser is a direct.Browser that invokes the function once for each visit. It never repeats an invocation,
// which may have taken a step. It is safe for concurrent use.
type Browser struct {
	config    Config
	transport *http.Transport
}

// New returns a Browser. It touches no network.
func New(config Config) *Browser { return &Browser{config, fetch.NewTransport()} }

// IsInstalled implements direct.Browser.
func (b *Browser) IsInstalled() bool { return true }

// Close implements direct.Browser.
func (b *Browser) Close() { b.transport.CloseIdleConnections() }

// A Buyer pays for one invocation before it is made. refund is called if the function did not run.
type Buyer func(ctx context.Context) (refund func(), err error)

type buyerKey struct{}

// WithBuyer names who pays for the visits under ctx. Without one they are free.
func WithBuyer(ctx context.Context, buy Buyer) context.Context {
	return context.WithValue(ctx, buyerKey{}, buy)
}

// Visit implements direct.Browser.
func (b *Browser) Visit(ctx context.Context, request *direct.BrowserRequest) (*direct.BrowserResult, error) {
	ctx, cancel := fetch.WithMargin(ctx, request.Timeout)
	defer cancel()
	payload, err := eventOf(ctx, request)
	if err != nil {
		return nil, err
	}
	refund := func() {}
	if buy, ok := ctx.Value(buyerKey{}).(Buyer); ok {
		if refund, err = buy(ctx); err != nil {
			return nil, err
		}
	}
	reply, err := b.invoke(ctx, payload)
	if failure, ok := errors.AsType[*toolerr.Error](err); ok && !failure.Sent {
		refund()
	}
	if err != nil {
		return nil, err
	}
	defer memory.From(ctx).Free(reply)
	return readAnswer(ctx, reply, request)
}

// eventOf needs a ctx with a deadline.
func eventOf(ctx context.Context, request *direct.BrowserRequest) ([]byte, error) {
	end, _ := ctx.Deadline()
	left, caller := time.Until(end), fair.CallerOf(ctx)
	payload, err := json.Marshal(event{
		Version: wireVersion, Request: request,
		Caller:   fmt.Sprintf("%.16x", sha256.Sum256(append([]byte("browser function"), caller[:]...))),
		Deadline: time.Now().Add(min(request.Timeout, left-min(returnTime, left/2))),
	})
	if len(payload) > maxPayload {
		return nil, toolerr.Invalid("The files and the session come to %d bytes, and the browser function takes %d",
			len(payload), maxPayload).Because(toolerr.ReasonTooLarge).Then("Upload less than 4 MiB in one call.")
	}
	return payload, err
}

// invoke returns the function's payload. A *toolerr.Error that is not Sent means that the function did not run.
func (b *Browser) invoke(ctx context.Context, payload []byte) ([]byte, error) {
	var isConnected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { isConnected.Store(true) }}
	path := "/2015-03-31/functions/" + url.PathEscape(b.config.Function) + "/invocations"
	request, err := b.config.NewRequest(ctx, path, payload)
	if err != nil {
		return nil, ours(toolerr.ServiceDisabled, "cannot be invoked: %v", err).Then(hintSetUp)
	}
	response, err := b.transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if err != nil && !isConnected.Load() {
		return nil, ours(toolerr.ServiceUnavailable, "cannot be reached: %v", fetch.RootCause(err))
	}
	var reply []byte
	if err == nil {
		defer response.Body.Close()
		reply, err = memory.ReadAll(ctx, response.Body, response.ContentLength, maxPayload)
	}
	switch {
	case errors.Is(err, memory.ErrTooLarge):
		return nil, errReplyTooLarge(true)
	case errors.Is(err, memory.ErrExhausted), errors.Is(err, context.Canceled):
		return nil, err
	case errors.Is(err, context.DeadlineExceeded):
		return nil, errTimedOut()
	case err != nil:
		return nil, mayHaveRun(ours(toolerr.UpstreamError, "was cut off: %v", fetch.RootCause(err)))
	case response.StatusCode != http.StatusOK:
		return nil, refusalOf(response)
	// AWS's emulator sets no header, and reports a timeout in plain text.
	case response.Header.Get("X-Amz-Function-Error") != "", !bytes.HasPrefix(reply, []byte(`{"version":`)):
		return nil, crashOf(reply)
	}
	return reply, nil
}

const hintSetUp = "Ask the operator to run `make deploy Browser=true` again, and then `foura-mcp doctor`."

// ours returns a failure of the function itself. The format goes on from "The browser function".
func ours(code toolerr.Code, format string, args ...any) *toolerr.Error {
	return toolerr.New(code, toolerr.FromServer, "The browser function "+format, args...)
}

func mayHaveRun(failure *toolerr.Error) *toolerr.Error {
	failure.Sent = true
	return failure
}

func errTimedOut() *toolerr.Error {
	return mayHaveRun(ours(toolerr.UpstreamError, "did not answer in time").Because(toolerr.ReasonTimeout)).
		Then("It may have been starting: try again, with a higher timeout_ms.")
}

// refusalOf maps the errors of Lambda's API. It leaves out their messages, which name the account and the role.
func refusalOf(response *http.Response) *toolerr.Error {
	kind, _, _ := strings.Cut(response.Header.Get("X-Amzn-Errortype"), ":")
	said := cmp.Or(kind, response.Status)
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests:
		busy := ours(toolerr.AtCapacity, "is throttled")
		busy.RetryAfter = cmp.Or(toolerr.ParseRetryAfter(response.Header.Get("Retry-After")), new(2.0))
		return busy
	// Lambda puts an image's function to sleep after some weeks without calls, and the first call wakes it.
	case status == http.StatusConflict, kind == "ResourceNotReadyException":
		waking := ours(toolerr.ServiceUnavailable, "is being prepared by Lambda (%s)", said)
		waking.RetryAfter = new(30.0)
		return waking.Then("It was just deployed, or had no calls for weeks: wait retryAfter seconds, and try again.")
	case status < http.StatusInternalServerError:
		return ours(toolerr.ServiceDisabled, "cannot be invoked (%s)", said).Then(hintSetUp)
	}
	return mayHaveRun(ours(toolerr.UpstreamError, "failed (%s)", said))
}

// crashOf maps Lambda's report on a function that gave no answer.
func crashOf(report []byte) *toolerr.Error {
	switch {
	case bytes.Contains(report, []byte("Function.ResponseSizeTooLarge")):
		return errReplyTooLarge(true)
	case bytes.Contains(report, []byte("Task timed out")):
		return errTimedOut()
	}
	return mayHaveRun(ours(toolerr.UpstreamError, "crashed")).
		Then("Try once more. If it crashes again, the page may need too much memory: fetch it without a browser.")
}
