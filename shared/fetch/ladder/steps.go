package ladder

import (
	"net/http"
	"time"

	"foura-mcp/shared/fetch"
)

func (l *ladder) callTo(service fetch.Service, request *fetch.Request) fetch.Call {
	return fetch.Call{Service: service, Request: request, Key: l.Call.Key, Exits: l.Call.Exits}
}

// target is the request that the site gets.
func (l *ladder) target() *fetch.Request {
	r := l.Call.Request
	return &fetch.Request{Method: r.Method, URL: r.URL, Headers: r.Headers, Data: r.Data,
		FollowRedirects: r.FollowRedirects, ReturnBuffer: r.ReturnBuffer, Validate: r.Validate}
}

func (l *ladder) single() fetch.Call { return l.callTo(fetch.Single, l.target()) }

func (l *ladder) proxy() fetch.Call {
	return l.callTo(fetch.Proxy, &fetch.Request{Inner: l.target(), IgnoreProxies: l.Call.Request.IgnoreProxies})
}

// anyExit asks for an exit that reaches the site at all, since a rotation that is refused names none.
func (l *ladder) anyExit() fetch.Call {
	call := l.proxy()
	reached := []int{http.StatusOK, http.StatusAccepted, http.StatusForbidden, http.StatusServiceUnavailable}
	call.Request.Inner.Validate = &fetch.Validate{Status: fetch.Rule[[]int]{Accept: reached}}
	return call
}

func (l *ladder) browser(exit string) fetch.Call {
	r := l.Call.Request
	// The browser endpoint does not expand {ts}.
	address := fetch.ExpandTimestamp(r.URL, time.Now())
	return l.callTo(fetch.Browser, &fetch.Request{URL: address, Headers: r.Headers, Validate: r.Validate, Proxy: exit})
}

// timeFor shares out what is left of the budget, so that one slow attempt leaves room for the next.
func (l *ladder) timeFor(service fetch.Service) time.Duration {
	const longestCall = 120 * time.Second
	left := min(time.Until(l.deadline), longestCall)
	switch service {
	case fetch.Single:
		return min(left, max(fetch.Single.DefaultTimeout(), l.Call.Timeout()/2))
	case fetch.Proxy:
		return min(left, max(fetch.Single.DefaultTimeout(), left/2))
	}
	return left
}
