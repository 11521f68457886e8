package toolkit

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolkit/present"
)

// longestMethod is ample for every registered method.
const longestMethod = 20

// A tally is a Fetcher that adds up a call's upstream requests for its log line. It is safe for concurrent use.
type tally struct {
	next fetch.Fetcher

	mu sync.Mutex
	// method and host are the first request's. finalHost and requestID are the last reply's.
	method, host, finalHost, requestID string
	bytes                              int
	credits                            float64
}

func (t *tally) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	reply, err := t.next.Fetch(ctx, call)
	target := call.Request.Target()
	host := hostOf(target.URL)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.host == "" {
		t.method, t.host = chars.Clip(cmp.Or(target.Method, http.MethodGet), longestMethod), host
	}
	if reply == nil {
		return reply, err
	}
	switch {
	case reply.URL != "":
		t.finalHost = hostOf(reply.URL)
	case reply.Redirects() > 0:
		t.finalHost = hostOf(reply.FinalURL(target.URL))
	case reply.Status != 0:
		t.finalHost = host
	}
	t.credits, t.requestID = t.credits+reply.API.Credits, reply.API.RequestID
	if reply.Body != nil {
		t.bytes += reply.Body.Size()
	}
	return reply, err
}

// hostOf returns the only part of a URL that may be logged.
func hostOf(address string) string {
	const longestHost = 253
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(chars.Clip(parsed.Hostname(), longestHost))
}

func (t *tally) logLine(token string, tool *Tool, out *present.Output, took time.Duration) calllog.Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := calllog.Call{
		Token: token, Tool: tool.Name, Method: t.method, Host: t.host, FinalHost: t.finalHost, Err: out.Err, Status: out.ShownStatus(),
		Duration: took, Bytes: t.bytes, Credits: t.credits, RequestID: t.requestID,
	}
	// A stored page is not fetched, so what was sent counts.
	if t.host == "" && out.Body != nil {
		line.Bytes = out.Body.Size()
	}
	return line
}
