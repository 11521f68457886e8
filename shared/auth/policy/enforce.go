package policy

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/netguard"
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

// A siteGuard keeps one tool call to the caller's sites. It is safe for concurrent use.
type siteGuard struct {
	rules *Rules
	next  fetch.Fetcher
	// followed holds each URL whose redirects this call has already seen to their end.
	followed sync.Map
}

func (g *siteGuard) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	start := fetch.ExpandTimestamp(call.Request.Target().URL, time.Now())
	if err := g.checkRequest(start, call.Request); err != nil {
		return nil, err
	}
	// The built-in engine asks before each redirect, frame and subrequest.
	ruled := *call
	ruled.Sites = fetch.SiteRules{Server: fetch.SiteList(g.rules.ServerSites), Own: fetch.SiteList(g.rules.OwnSites)}
	reply, err := g.next.Fetch(netguard.WithSiteRule(ctx, g.checkHost), &ruled)
	if reply == nil || reply.URL != "" {
		return reply, err
	}
	// FourA has followed the redirects on its side, so all that is left is to withhold the page.
	refusal := g.checkHops(start, call, reply)
	if refusal == nil && reply.Body != nil && hidesRedirects(call, reply) {
		refusal = g.probe(ctx, start, call, reply)
	}
	if refusal != nil {
		reply.API.Fields = nil // They have the site's headers and cookies.
		return &fetch.Reply{API: reply.API}, refusal
	}
	return reply, err
}

// WithSiteRules has the built-in engine keep to rules that came as data.
func WithSiteRules(ctx context.Context, sites fetch.SiteRules) context.Context {
	guard := siteGuard{rules: &Rules{ServerSites: Sites(sites.Server), OwnSites: Sites(sites.Own)}}
	return netguard.WithSiteRule(ctx, guard.checkHost)
}

func (g *siteGuard) checkRequest(start string, request *fetch.Request) error {
	address, err := weburl.Parse(nil, start)
	if err != nil {
		return toolerr.Invalid("url %v", err)
	}
	hosts := []string{address.Host}
	// Sites that share an address are told apart by this header.
	for _, header := range request.Target().Headers {
		if strings.EqualFold(header[0], "Host") {
			hosts = append(hosts, strings.TrimSpace(header[1]))
		}
	}
	// The caller's own proxy is a host that sees the request and writes the answer.
	if request.Proxy != "" && !netguard.IsExitID(request.Proxy) {
		authority := request.Proxy
		if _, rest, hasScheme := strings.Cut(authority, "://"); hasScheme {
			authority = rest
		}
		hosts = append(hosts, authority)
	}
	for _, host := range hosts {
		if err := g.checkHost(host); err != nil {
			return err
		}
	}
	return nil
}

// checkHost takes the authority of a URL.
func (g *siteGuard) checkHost(authority string) error {
	if g.rules.AllowsURL("http://" + authority) {
		return nil
	}
	return g.refuse("http://" + authority)
}

// refuse names the sites that the token may use, if it has a short list of its own, so that a model need not guess.
// The server's lists are not shown, since they apply to passthrough callers too, who can be anyone.
func (g *siteGuard) refuse(address string) *toolerr.Error {
	const longestHost, mostNamed = 253, 20
	site := "that address"
	if parsed, err := weburl.Parse(nil, address); err == nil {
		site = chars.Clip(siteOf(parsed), longestHost)
	}
	refusal := toolerr.New(toolerr.SSRFBlocked, toolerr.FromRequest, "This token's site rules do not allow %s", site).Because(toolerr.ReasonSiteRule)
	if own := g.rules.OwnSites; len(own.Allow) > 0 && len(own.Allow) <= mostNamed {
		return refusal.Then("With every tool, this token is kept to " + strings.Join(own.Allow, ", ") + ". Ask the server's operator if you need more.")
	}
	return refusal
}

func (g *siteGuard) checkHops(start string, call *fetch.Call, reply *fetch.Reply) error {
	for address := range reply.RedirectedTo(start) {
		if g.rules.AllowsURL(address) {
			continue
		}
		refusal := g.refuse(address)
		refusal.Source, refusal.Sent = toolerr.FromTarget, true
		refusal.Message = "The page is withheld, because a redirect was followed: " + refusal.Message
		return refusal
	}
	endedAtPage := reply.Status != 0 && reply.Status/100 != 3
	if endedAtPage && !hidesRedirects(call, reply) {
		g.followed.Store(call.Request.Target().URL, true)
	}
	return nil
}

// hidesRedirects reports whether FourA's browser may have made the reply. It does not say where it was led.
func hidesRedirects(call *fetch.Call, reply *fetch.Reply) bool {
	return call.Service == fetch.Browser || call.Service == fetch.Auto && reply.Rung != "probe" && reply.Rung != "proxy"
}

// probe finds the HTTP redirects that FourA's browser hid, by a request for the headers alone. It adds its cost to the page's.
func (g *siteGuard) probe(ctx context.Context, start string, call *fetch.Call, page *fetch.Reply) error {
	const mostRedirects = 20
	request := call.Request
	if _, seen := g.followed.Load(request.URL); seen {
		return nil
	}
	probe := &fetch.Call{Service: fetch.Single,
		Request: &fetch.Request{Method: http.MethodHead, URL: request.URL, Headers: request.Headers, Proxy: request.Proxy, FollowRedirects: new(mostRedirects)}}
	reply, err := g.next.Fetch(ctx, probe)
	failure := toolerr.Classify(probe, reply, err)
	if reply != nil {
		page.API.Credits, page.API.HasCredits = page.API.Credits+reply.API.Credits, true
	}
	// The site may refuse the probe. Its redirects up to there are all that can be learnt.
	if failure != nil && (err != nil || failure.Source != toolerr.FromTarget) {
		failure.Sent, failure.Message = true, "The page is withheld, because its redirects cannot be checked against this token's site rules: "+failure.Message
		return failure
	}
	return g.checkHops(start, probe, reply)
}
