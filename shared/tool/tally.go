package tool

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/tool/present"
)

// A tally is a Fetcher that adds up a call's upstream requests for its log line. It is safe for concurrent use.
type tally struct {
	next fetch.Fetcher

	mu sync.Mutex
	// host is the first request's, and requestID the last reply's.
	host, requestID string
	bytes           int
	credits         float64
}

func (t *tally) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	reply, err := t.next.Fetch(ctx, call)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.host == "" {
		t.host = hostOf(call.Request.Target().URL)
	}
	if reply == nil {
		return reply, err
	}
	credits, _ := reply.Credits()
	t.credits, t.requestID = t.credits+credits, reply.RequestID()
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

func (t *tally) logLine(session Session, tool *Tool, out *present.Output, took time.Duration) *calllog.Call {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := &calllog.Call{
		Token: session.Principal.Name, Tool: tool.Name, Host: t.host, Err: out.Err, Status: out.ShownStatus(),
		Duration: took, Bytes: t.bytes, Credits: t.credits, RequestID: t.requestID,
	}
	// A stored page is not fetched, so what was sent counts.
	if t.host == "" && out.Body != nil {
		line.Bytes = out.Body.Size()
	}
	return line
}
