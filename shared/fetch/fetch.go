// Package fetch defines what the FourA client and the built-in engine have in
// common: one request type, which is FourA's, and one reply type.
package fetch

import (
	"context"
	"time"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch/exits"
)

// A Fetcher makes one upstream request, and is safe for concurrent use. A failure that it can name is a
// *toolerr.Error, which may come with a reply. Every other outcome is a reply for toolerr to classify.
// The reply's bytes belong to ctx's memory.Arena.
type Fetcher interface {
	Fetch(ctx context.Context, call *Call) (*Reply, error)
}

// A FetcherFunc is a Fetcher. It serves to put a check or a meter around another.
type FetcherFunc func(ctx context.Context, call *Call) (*Reply, error)

// Fetch implements Fetcher.
func (f FetcherFunc) Fetch(ctx context.Context, call *Call) (*Reply, error) { return f(ctx, call) }

// A Service is one of the ways to fetch that FourA offers, and the built-in engine imitates.
type Service string

// The services.
const (
	Single  Service = "single"
	Proxy   Service = "proxy"
	Browser Service = "browser"
	Auto    Service = "auto"
)

// DefaultTimeout applies when a call gives no timeout_ms.
func (s Service) DefaultTimeout() time.Duration {
	switch s {
	case Proxy:
		return 45 * time.Second
	case Browser:
		return 30 * time.Second
	case Auto:
		return 120 * time.Second
	}
	return 15 * time.Second
}

// BodyField is the name of the body in the service's replies.
func (s Service) BodyField() string {
	if s == Browser {
		return "body"
	}
	return "data"
}

// A Call is one upstream request.
type Call struct {
	Service Service
	Request *Request
	// Wire is Request as the caller wrote it. Nil means encode Request.
	Wire rawjson.Value
	// Key is the FourA API key, and Exits are the built-in engine's proxies. WithAccess fills them in.
	Key   string
	Exits []exits.Exit
	// Sites are the caller's rules, which the context enforces already. The rules' own Fetcher fills them in.
	Sites SiteRules
}

// WithAccess returns a Fetcher that sends each call with this key and these proxies.
func WithAccess(next Fetcher, key string, proxies []exits.Exit) Fetcher {
	return FetcherFunc(func(ctx context.Context, call *Call) (*Reply, error) {
		withAccess := *call
		withAccess.Key, withAccess.Exits = key, proxies
		return next.Fetch(ctx, &withAccess)
	})
}

// Timeout is how long the call may take.
func (c *Call) Timeout() time.Duration {
	return c.Request.TimeoutMS.Or(c.Service.DefaultTimeout())
}

const (
	// FinishingTime is what a call has, once its fetching has timed out, to convert and store what it got.
	FinishingTime = 2 * time.Second
	// finishingShare divides the time of a call that is too short to spare FinishingTime.
	finishingShare = 4
)

// Margin is the time that a backend gets, beyond a timeout, to report that timeout itself.
func Margin(timeout time.Duration) time.Duration { return timeout/50 + time.Second }

// WithMargin ends ctx that much after timeout.
func WithMargin(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, timeout+Margin(timeout))
}

// Within is WithMargin for all of a call's fetching. It also ends before ctx does, which on Lambda may be
// sooner, so that what was fetched can still be converted and stored.
func Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		if left -= min(FinishingTime, left/finishingShare); left < timeout+Margin(timeout) {
			return context.WithTimeout(ctx, left)
		}
	}
	return WithMargin(ctx, timeout)
}
