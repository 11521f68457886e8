// Package foura is the client of the FourA scraping API.
package foura

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/cookie"
	"foura-mcp/shared/toolerr"
)

// DefaultBase is the address of the real API.
const DefaultBase = "https://api.foura.ai/api"

// MaxReplyBytes is the largest reply that is read, after decompression.
const MaxReplyBytes = 64 << 20

// paths are spelt as the original package spells them, since that is known to work.
var paths = map[fetch.Service]string{
	fetch.Single: "/single/", fetch.Proxy: "/proxy/", fetch.Browser: "/browser/", fetch.Auto: "/auto",
}

// A Client sends each call once: FourA has no idempotency keys, and a repeat may be billed.
type Client struct {
	base       string
	transport  http.RoundTripper
	onRejected func(key string)
}

// Config sets up a Client.
type Config struct {
	// Base is the API's address. Zero means DefaultBase.
	Base string
	// OnRejected is told of each key that the API turns down. It must not be nil.
	OnRejected func(key string)
	// Dial connects to the API. Zero means TCP.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Roots are the trusted certificate authorities. Zero means the system's.
	Roots *x509.CertPool
}

// New returns a Client, which is safe for concurrent use.
func New(config Config) *Client {
	transport := fetch.NewTransport()
	transport.Proxy = http.ProxyFromEnvironment
	transport.TLSHandshakeTimeout = 10 * time.Second
	// Calls are often further apart than a connection is kept.
	transport.TLSClientConfig = &tls.Config{RootCAs: config.Roots, ClientSessionCache: tls.NewLRUClientSessionCache(1)}
	if config.Dial != nil {
		transport.DialContext = config.Dial
	}
	return &Client{
		base:       strings.TrimRight(cmp.Or(config.Base, DefaultBase), "/"),
		transport:  gzhttp.Transport(transport, gzhttp.TransportCustomEval(isGzip)),
		onRejected: config.OnRejected,
	}
}

func isGzip(header http.Header) bool {
	return strings.EqualFold(header.Get("Content-Encoding"), "gzip")
}

// Fetch implements fetch.Fetcher.
func (c *Client) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	if call.Key == "" {
		return nil, toolerr.New(toolerr.AuthFailed, toolerr.FromServer, "No FourA API key is configured").
			Then("The operator must set FOURA_API_KEY or run `foura-mcp key set`, or choose FOURA_MCP_BACKEND=direct.")
	}
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	request, err := c.newRequest(httptrace.WithClientTrace(ctx, trace), call)
	if err != nil {
		return nil, err
	}
	// The bare transport follows no redirect, which would carry the key elsewhere.
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, transportError(ctx, err, connected.Load())
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized {
		c.onRejected(call.Key)
	}

	reply := ReplyOf(response.StatusCode, response.Header)
	text, err := memory.DownloadReady(ctx, response.Body, response.ContentLength, MaxReplyBytes)
	switch {
	case errors.Is(err, memory.ErrTooLarge):
		return reply, toolerr.New(toolerr.OutputValidationFailed, toolerr.FromAPI,
			"The FourA API's reply is over the limit of %d MiB", MaxReplyBytes>>20).Because(toolerr.ReasonTooLarge)
	case errors.Is(err, memory.ErrExhausted):
		return reply, err
	case err != nil:
		return reply, transportError(ctx, err, true)
	}
	ReadJSON(memory.From(ctx), reply, text, call)
	return reply, nil
}

func (c *Client) newRequest(ctx context.Context, call *fetch.Call) (*http.Request, error) {
	body, err := encode(call)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+paths[call.Service], bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// With a way to read the body again, HTTP/2 would repeat a request that the API reset after acting on it.
	request.GetBody = nil
	request.Header.Set("Accept-Encoding", "gzip")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Api-Key", call.Key)
	request.Header.Set("User-Agent", version.Name+"/"+version.Number+" ("+string(call.Service)+")")
	return request, nil
}

func transportError(ctx context.Context, err error, connected bool) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !connected:
		return toolerr.New(toolerr.ServiceUnavailable, toolerr.FromAPI,
			"The FourA API cannot be reached: %v", fetch.RootCause(err))
	}
	lost := toolerr.New(toolerr.UpstreamError, toolerr.FromAPI,
		"The connection to the FourA API broke: %v", fetch.RootCause(err))
	lost.Sent = true
	return lost
}

// RefuseBrowse turns away what FourA's browser cannot do.
// It belongs outside every Fetcher that looks up, sends or spends anything.
func RefuseBrowse(next fetch.Fetcher) fetch.Fetcher {
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		if call.Request.Browse != nil || call.Request.Session != nil {
			return nil, toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer,
				"Screenshots, wait_for, steps and sessions need the server's own browser, "+
					"and this call goes through FourA").
				Then("Do without them, or ask the operator for a token and a browser: " +
					"Browser=true on Lambda, or FOURA_MCP_OWN_BROWSER=true.")
		}
		return next.Fetch(ctx, call)
	})
}

// encode returns the request's body.
func encode(call *fetch.Call) (rawjson.Value, error) {
	if call.Wire != nil {
		return call.Wire, nil
	}
	request, target := *call.Request, *call.Request.Target()
	if !target.OriginOnly || len(target.Headers) == 0 {
		return rawjson.Of(&request), nil
	}

	// FourA does not say where it sends headers after a redirect, or which of a page's requests get them.
	if call.Service == fetch.Browser {
		cookies, err := asCookies(target.Headers)
		request.Headers, request.Cookies = nil, cookies
		return rawjson.Of(&request), err
	}
	target.FollowRedirects = nil
	if request.Inner == nil {
		return rawjson.Of(&target), nil
	}
	request.Inner = &target
	return rawjson.Of(&request), nil
}

// asCookies turns Cookie headers into cookies, which a browser keeps to the URL's host. It refuses any other header.
func asCookies(headers fetch.Headers) (rawjson.Value, error) {
	var cookies cookie.List
	for _, header := range headers {
		if !strings.EqualFold(header[0], "Cookie") {
			return nil, toolerr.New(toolerr.ServiceDisabled, toolerr.FromRequest,
				"FourA's browser could send the %s header to other sites", header[0]).
				Then("Pass only a Cookie header, or use " + offer.Rendering + ", which keeps headers to their origin." +
					offer.Else + "Pass only a Cookie header, or call foura_browser if the headers are no secret." +
					offer.Else + "Pass only a Cookie header.")
		}
		cookies = append(cookies, cookie.Parse(header[1])...)
	}
	return rawjson.Of(cookies), nil
}
