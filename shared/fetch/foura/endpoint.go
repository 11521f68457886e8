package foura

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"foura-mcp/shared/base/version"
	"foura-mcp/shared/fetch"
)

// paths are spelt as the original package spells them, since that is known to work.
var paths = map[fetch.Service]string{fetch.Single: "/single/", fetch.Proxy: "/proxy/", fetch.Browser: "/browser/", fetch.Auto: "/auto"}

var gzipOnly, jsonType = []string{"gzip"}, []string{"application/json"}

// An endpoint is what all requests to one service share. It is never modified.
type endpoint struct {
	url       *url.URL
	userAgent []string
	// err is why there is no url.
	err error
}

func endpointsAt(base string) map[fetch.Service]endpoint {
	endpoints := map[fetch.Service]endpoint{}
	for service, path := range paths {
		address, err := url.Parse(strings.TrimRight(base, "/") + path)
		endpoints[service] = endpoint{address, []string{version.Name + "/" + version.Number + " (" + string(service) + ")"}, err}
	}
	return endpoints
}

func (e endpoint) request(ctx context.Context, call *fetch.Call) (*http.Request, error) {
	body, err := encode(call)
	if err := cmp.Or(e.err, err); err != nil {
		return nil, err
	}
	// It has no GetBody, with which HTTP/2 would repeat a request that the API reset after acting on it.
	request := http.Request{Method: http.MethodPost, URL: e.url, Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body))}
	request.Header = http.Header{
		"Accept-Encoding": gzipOnly, // If the transport added it, it would copy the whole request.
		"Content-Type":    jsonType,
		"X-Api-Key":       {call.Key},
		"User-Agent":      e.userAgent,
	}
	return request.WithContext(ctx), nil
}
