// Package direct is the built-in engine: a backend that needs no FourA account.
package direct

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"strings"
	"time"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct/chromium"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/toolerr"
)

// MaxPageBytes is the largest page that is read, after decompression.
const MaxPageBytes = 32 << 20

// Config sets up an Engine.
type Config struct {
	Guard *netguard.Guard
	// Chromium is the browser's path. Zero means search for one.
	Chromium string
	// Roots are the trusted certificate authorities. Zero means the system's. Chromium has its own.
	Roots *x509.CertPool
	// Browser renders the pages. Nil means a Chromium on this machine.
	Browser Browser
	// IsBrowserFunction says that this process is the Lambda function that renders for another.
	IsBrowserFunction bool
}

// An Engine fetches pages itself.
type Engine struct {
	guard *netguard.Guard
	roots *x509.CertPool
	// pool keeps direct connections between calls.
	pool    *http.Transport
	browser Browser
	health  health
}

// New returns an Engine. It starts nothing until it is needed.
func New(config Config) *Engine {
	e := &Engine{guard: config.Guard, roots: config.Roots}
	e.pool = e.newTransport(e.guard.DialContext)
	if e.browser = config.Browser; e.browser == nil {
		e.browser = localBrowser{e, chromium.New(chromium.Config{
			Path: config.Chromium, MaxBytes: MaxPageBytes,
			NoSandbox: config.IsBrowserFunction, Freezes: config.IsBrowserFunction,
		})}
	}
	return e
}

func (e *Engine) newTransport(dial dialFunc) *http.Transport {
	transport := fetch.NewTransport()
	transport.DialContext, transport.TLSClientConfig = dial, &tls.Config{RootCAs: e.roots}
	transport.TLSHandshakeTimeout = 2 * time.Minute // The largest connect_timeout_ms.
	return transport
}

// Close stops the browser and drops idle connections.
func (e *Engine) Close() {
	e.browser.Close()
	e.pool.CloseIdleConnections()
}

// Fetch implements fetch.Fetcher.
func (e *Engine) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	if err := refuseUnsupported(call); err != nil {
		return nil, err
	}
	if call.Service == fetch.Auto {
		return e.auto(ctx, call)
	}
	reply, err := e.fetch(ctx, call)
	if reply != nil && call.Service != fetch.Browser {
		reply.Cookies, reply.UserAgent = nil, "" // As from FourA, only a browser and auto give a session.
	}
	return reply, err
}

// fetch runs any service but auto.
func (e *Engine) fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	if call.Service == fetch.Proxy {
		return e.rotate(ctx, call)
	}
	route, err := e.routeFor(call)
	if err != nil {
		return nil, err
	}
	if call.Service == fetch.Browser {
		return e.render(ctx, call, route)
	}
	reply, _, err := e.send(ctx, call.Request, route)
	return reply, err
}

func refuseUnsupported(call *fetch.Call) error {
	target := call.Request.Target()
	var names []string
	refuse := func(name string, given bool) {
		if given {
			names = append(names, name)
		}
	}
	refuse("profile", target.Profile != "")
	refuse("browser", target.Browser != "")
	refuse("os", target.OS != "")
	refuse("version", target.Version != "")
	refuse("exitClass: premium", call.Request.ExitClass == "premium")
	refuse("unblocker: true", call.Service == fetch.Browser && target.Unblocker != nil && *target.Unblocker)
	if names == nil {
		return nil
	}
	return toolerr.Invalid("%s needs FourA: the built-in engine imitates no browser, "+
		"solves no bot check and has no premium exits", strings.Join(names, ", ")).
		Then("Leave that out, or ask the operator to use FOURA_MCP_BACKEND=foura.")
}
