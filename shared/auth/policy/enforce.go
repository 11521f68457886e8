package policy

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// Enforce returns next, for one tool call, with the site rules and the read-only rule applied to each request.
func (r *Rules) Enforce(next fetch.Fetcher) fetch.Fetcher {
	if r.HasSiteRules() {
		next = &siteGuard{rules: r, next: next}
	}
	if !r.ReadOnly {
		return next
	}
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		if write := writeIn(call); write != "" {
			return nil, toolerr.Invalid("This token is read-only, so it cannot send %s", write).Because(toolerr.ReasonReadOnly).
				Then("Use GET or HEAD with no body and no steps, or ask the server's operator for another token.")
		}
		return next.Fetch(ctx, call)
	})
}

// methodOverrides are the headers by which many servers take a GET for another method.
var methodOverrides = []string{"x-http-method-override", "x-http-method", "x-method-override"}

// writeIn names what in a call could change something at the target, if anything.
func writeIn(call *fetch.Call) string {
	target := call.Request.Target()
	overrides := func(header [2]string) bool { return slices.Contains(methodOverrides, strings.ToLower(header[0])) }
	switch {
	case target.Method != "" && target.Method != http.MethodGet && target.Method != http.MethodHead:
		return "a " + target.Method + " request"
	case call.Request.HasSteps():
		return "clicks or keys to a page"
	case target.Data != nil:
		return "a request body"
	case slices.ContainsFunc(target.Headers, overrides):
		return "a header that overrides the method"
	}
	return ""
}
