package foura

import (
	"strings"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/cookie"
	"foura-mcp/shared/toolerr"
)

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
			return nil, toolerr.New(toolerr.ServiceDisabled, toolerr.FromRequest, "FourA's browser could send the %s header to other sites", header[0]).
				Then("Pass only a Cookie header, or call foura_browser if the headers are no secret.")
		}
		cookies = append(cookies, cookie.Parse(header[1])...)
	}
	return rawjson.Of(cookies), nil
}
