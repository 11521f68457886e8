package direct

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/exits"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/toolerr"
)

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// A route is one way out: direct, or through one proxy. The guard checks every target on it.
type route struct {
	*Engine
	// proxy is nil on the direct route.
	proxy *url.URL
	// isTrusted is set for the operator's own proxies, whose addresses the guard lets pass.
	isTrusted bool
}

func (r route) dialProxy(ctx context.Context, network, address string) (net.Conn, error) {
	if r.isTrusted {
		return r.guard.DialTrusted(ctx, network, address)
	}
	return r.guard.DialContext(ctx, network, address)
}

// through returns the route by one of the operator's proxies, whose address is trusted.
func (e *Engine) through(exit exits.Exit) route { return route{e, exit.URL, true} }

func (e *Engine) routeFor(call *fetch.Call) (route, error) {
	name := call.Request.Proxy
	if name == "" {
		return route{Engine: e}, nil
	}
	if netguard.IsExitID(name) {
		i := slices.IndexFunc(call.Exits, func(exit exits.Exit) bool { return strings.EqualFold(exit.ID, name) })
		if i < 0 {
			return route{}, toolerr.Invalid("proxy is not the id of one of this server's exits").
				Then("Call foura_proxy to get a current exit id.")
		}
		return e.through(call.Exits[i]), nil
	}
	exit, err := exits.Parse(name)
	if err != nil {
		return route{}, toolerr.Invalid("proxy %v", err)
	}
	return route{e, exit.URL, false}, nil
}

// RoundTrip sends one request, and follows no redirect.
func (r route) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := netguard.CheckSite(request.Context(), request.URL.Host); err != nil {
		return nil, err
	}
	// net/http replays a request whose pooled connection turns out to be dead. Only these may be replayed.
	isSafe := request.Method == http.MethodGet || request.Method == http.MethodHead
	if r.proxy == nil && isSafe {
		return r.pool.RoundTrip(request)
	}
	// net/http lets a dial outlive its request, for the next one. This transport has no next one.
	ctx, dial := request.Context(), r.DialContext
	transport := r.newTransport(func(_ context.Context, network, address string) (net.Conn, error) {
		return dial(ctx, network, address)
	})
	transport.DisableKeepAlives = true
	// An HTTP proxy would take a caller's own Host header for the target, which the guard never saw.
	hasOwnHost := request.Host != "" && request.Host != request.URL.Host
	if r.proxy == nil || r.proxy.Scheme == "socks5" || request.URL.Scheme != "http" || hasOwnHost {
		return transport.RoundTrip(request)
	}

	// Proxies seldom open tunnels to port 80, so they get the name and resolve it once more themselves.
	if _, err := r.guard.Lookup(ctx, request.URL.Hostname()); err != nil {
		return nil, err
	}
	transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: r.proxy.Host, User: r.proxy.User})
	dial = func(ctx context.Context, _, _ string) (net.Conn, error) { return r.connectToProxy(ctx) }
	response, err := transport.RoundTrip(request)
	if err == nil && isProxysOwn(response) {
		response.Body.Close()
		return nil, proxyRefusal(response.StatusCode)
	}
	return response, err
}

// isProxysOwn tells a proxy's refusal from the target's, by the marks that common proxies leave.
func isProxysOwn(response *http.Response) bool {
	return response.StatusCode == http.StatusProxyAuthRequired || response.StatusCode >= 400 &&
		(response.Header["X-Squid-Error"] != nil || strings.HasPrefix(response.Header.Get("Server"), "tinyproxy"))
}

// DialContext connects to a target, at the very address that the guard checked.
func (r route) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if err := netguard.CheckSite(ctx, address); err != nil {
		return nil, err
	}
	if r.proxy == nil {
		return r.guard.DialContext(ctx, network, address)
	}
	return r.guard.DialThrough(ctx, address, r.tunnel)
}

// maxRefusals is how many of a page's stopped requests a note names.
const maxRefusals = 3

// A watchedRoute remembers why the guard or the caller's rules stopped a page's requests.
// It is safe for concurrent use.
type watchedRoute struct {
	route route

	mu       sync.Mutex
	refusals []string
}

func (w *watchedRoute) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := w.route.DialContext(ctx, network, address)
	w.record(err)
	return conn, err
}

func (w *watchedRoute) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.route.RoundTrip(request)
	w.record(err)
	return response, err
}

func (w *watchedRoute) record(err error) {
	refusal, ok := errors.AsType[*toolerr.Error](err)
	if !ok || refusal.Code != toolerr.SSRFBlocked {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.refusals) < maxRefusals && !slices.Contains(w.refusals, refusal.Message) {
		w.refusals = append(w.refusals, refusal.Message)
	}
}

func (w *watchedRoute) notes() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.refusals == nil {
		return nil
	}
	return []string{"The page was kept from loading something, and may lack a part: " +
		strings.Join(w.refusals, "; ") + "."}
}
