package direct

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/cookie"
	"foura-mcp/shared/toolerr"
)

const userAgent = version.Name + "/" + version.Number

// A visit is one request on its way through redirects, with a cookie jar of its own.
type visit struct {
	method string
	url    *url.URL
	header http.Header
	body   []byte
	jar    *cookiejar.Jar
	hops   []*response
	// validators are nil unless the caller has a copy.
	validators *fetch.Validators
}

func newVisit(request *fetch.Request) (*visit, error) {
	address, err := weburl.Parse(nil, fetch.ExpandTimestamp(request.URL, time.Now()))
	if err != nil {
		return nil, toolerr.Invalid("url %v", err)
	}
	v := &visit{method: request.Method, url: address, header: http.Header{}, validators: request.Validators}
	for _, pair := range request.Headers {
		v.header.Add(pair[0], pair[1])
	}
	fillIn := func(name, value string) {
		if v.header[name] == nil {
			v.header[name] = []string{value}
		}
	}
	fillIn("User-Agent", userAgent)
	if request.Unblocker == nil || *request.Unblocker {
		fillIn("Accept", "*/*")
		fillIn("Accept-Language", "en, *;q=0.5")
		if v.header["Range"] == nil { // A range of a compressed body cannot be decoded.
			fillIn("Accept-Encoding", "gzip, br, zstd")
		}
	}
	if v.body = []byte(request.Data.Scalar()); request.Data != nil && request.Data.Kind() != rawjson.KindString {
		fillIn("Content-Type", "application/json")
	} else if len(v.body) > 0 {
		fillIn("Content-Type", "application/x-www-form-urlencoded") // As curl does.
	}
	if request.Session != nil {
		v.jar = jarOf(request.Session.Saved.Cookies)
	}
	if address.User != nil {
		fillIn("Authorization", basicAuth(address.User))
	}
	return v, nil
}

func (v *visit) request(ctx context.Context) *http.Request {
	request := &http.Request{Method: v.method, URL: v.url, Host: v.header.Get("Host"), Header: v.header}
	if v.jar != nil {
		request.Header = v.header.Clone()
		request.Header.Del("Cookie")
		if cookies := v.cookies(); len(cookies) > 0 {
			request.Header.Set("Cookie", cookies.String())
		}
	}
	if v.isAtCopy() {
		request.Header = request.Header.Clone()
		if v.validators.ETag != "" {
			request.Header.Set("If-None-Match", v.validators.ETag)
		} else {
			request.Header.Set("If-Modified-Since", v.validators.LastModified)
		}
	}
	if len(v.body) > 0 {
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(v.body)), int64(len(v.body))
	}
	return request.WithContext(ctx)
}

// isAtCopy reports whether the current URL is the one that the caller has a copy of.
func (v *visit) isAtCopy() bool {
	address := *v.url
	address.User = nil
	return v.validators != nil && v.validators.URL == address.String()
}

// cookies are those that a request to the current URL carries: the site's, and then the caller's of other names.
func (v *visit) cookies() cookie.List {
	var fromSite []string
	if v.jar != nil {
		for _, c := range v.jar.Cookies(v.url) {
			// c.String would drop the quotes and backslashes that browsers keep.
			if c.Quoted {
				c.Value = `"` + c.Value + `"`
			}
			fromSite = append(fromSite, c.Name+"="+c.Value)
		}
	}
	cookies := cookie.Parse(fromSite...).Over(cookie.Parse(v.header["Cookie"]...))
	for i := range cookies {
		cookies[i].Domain = v.url.Hostname()
	}
	return cookies
}

func (v *visit) record(answer *response) {
	v.hops = append(v.hops, answer)
	if answer.header["Set-Cookie"] == nil {
		return
	}
	if v.jar == nil {
		v.jar = jarOf(nil)
	}
	v.jar.SetCookies(v.url, (&http.Response{Header: answer.header}).Cookies())
}

// jarOf returns a jar that holds a browser's cookies.
func jarOf(cookies []fetch.Cookie) *cookiejar.Jar {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It cannot fail.
	for _, c := range cookies {
		kept := &http.Cookie{Name: c.Name, Value: c.Value, Path: c.Path, Secure: c.Secure}
		host, hasSubdomains := strings.CutPrefix(c.Domain, ".")
		if hasSubdomains {
			kept.Domain = host
		}
		if c.Expires > 0 {
			kept.Expires = time.Unix(int64(c.Expires), 0)
		}
		jar.SetCookies(&url.URL{Scheme: "https", Host: host}, []*http.Cookie{kept})
	}
	return jar
}

func (r *response) isRedirect() bool { return weburl.IsRedirect(r.status, r.header) }

// harmlessHeaders may follow a redirect to another site. Any other could be a credential.
var harmlessHeaders = []string{
	"Accept", "Accept-Encoding", "Accept-Language", "Cache-Control", "Content-Type", "Range", "User-Agent",
}

// redirect moves on as a browser would: https://fetch.spec.whatwg.org/#http-redirect-fetch
func (v *visit) redirect(answer *response) error {
	next, err := weburl.Parse(v.url, answer.header.Get("Location"))
	if err != nil {
		return toolerr.New(toolerr.UpstreamClientError, toolerr.FromTarget,
			"The target redirects to a URL that %v", err)
	}
	if !weburl.StaysOnOrigin(v.url, next) {
		v.header = v.header.Clone()
		maps.DeleteFunc(v.header, func(name string, _ []string) bool { return !slices.Contains(harmlessHeaders, name) })
	}
	if answer.status == http.StatusSeeOther && v.method != http.MethodHead ||
		answer.status < http.StatusSeeOther && v.method == http.MethodPost {
		v.method, v.body, v.header = http.MethodGet, nil, v.header.Clone()
		v.header.Del("Content-Type")
	}
	v.url = next
	return nil
}
