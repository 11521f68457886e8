package ladder

import (
	"net/http"
	"time"

	"foura-mcp/shared/fetch"
)

// target is the request that the site gets.
func (l *ladder) target() *fetch.Request {
	r := l.Request
	return &fetch.Request{Method: r.Method, URL: r.URL, Headers: r.Headers, OriginOnly: r.OriginOnly, Data: r.Data,
		FollowRedirects: r.FollowRedirects, ReturnBuffer: r.ReturnBuffer, Validate: r.Validate}
}

func (l *ladder) single() fetch.Call { return fetch.Call{Service: fetch.Single, Request: l.target()} }

func (l *ladder) proxy() fetch.Call {
	return fetch.Call{Service: fetch.Proxy, Request: &fetch.Request{Inner: l.target(), IgnoreProxies: l.Request.IgnoreProxies}}
}

// anyExit asks for an exit that reaches the site at all, since a rotation that is refused names none.
func (l *ladder) anyExit() fetch.Call {
	call := l.proxy()
	reached := []int{http.StatusOK, http.StatusAccepted, http.StatusForbidden, http.StatusServiceUnavailable}
	call.Request.Inner.Validate = &fetch.Validate{Status: fetch.Rule[[]int]{Accept: reached}}
	return call
}

func (l *ladder) browser(exit string) fetch.Call {
	r := l.Request
	// The browser endpoint does not expand {ts}.
	address := fetch.ExpandTimestamp(r.URL, time.Now())
	return fetch.Call{Service: fetch.Browser, Request: &fetch.Request{URL: address, Headers: r.Headers, OriginOnly: r.OriginOnly, Validate: r.Validate,
		Browse: r.Browse, Proxy: exit}}
}

// timeFor shares out what is left of the budget, so that one slow attempt leaves room for the next.
func (l *ladder) timeFor(service fetch.Service) time.Duration {
	const longestCall = 120 * time.Second
	left := min(time.Until(l.deadline), longestCall)
	switch service {
	case fetch.Single:
		return min(left, max(fetch.Single.DefaultTimeout(), l.Timeout/2))
	case fetch.Proxy:
		return min(left, max(fetch.Single.DefaultTimeout(), left/2))
	}
	return left
}
