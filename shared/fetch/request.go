package fetch

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"foura-mcp/shared/base/rawjson"
)

// Millis is a duration in milliseconds. Zero means the default.
type Millis int

// MillisOf converts a duration, to one millisecond at least.
func MillisOf(d time.Duration) Millis { return Millis(max(1, d.Milliseconds())) }

// Or returns the duration, or fallback for zero.
func (m Millis) Or(fallback time.Duration) time.Duration {
	if m == 0 {
		return fallback
	}
	return time.Duration(m) * time.Millisecond
}

// Request holds the arguments of every endpoint.
type Request struct {
	Method                  string        `json:"method,omitempty"`
	URL                     string        `json:"url,omitempty"`
	Headers                 Headers       `json:"headers,omitempty"`
	Data                    rawjson.Value `json:"data,omitempty"`
	Proxy                   string        `json:"proxy,omitempty"`
	Unblocker               *bool         `json:"unblocker,omitempty"`
	Profile                 string        `json:"profile,omitempty"`
	Browser                 string        `json:"browser,omitempty"`
	OS                      string        `json:"os,omitempty"`
	Version                 string        `json:"version,omitempty"`
	TimeoutMS               Millis        `json:"timeout_ms,omitempty"`
	ConnectTimeoutMS        Millis        `json:"connect_timeout_ms,omitempty"`
	AcceptTimeoutMS         Millis        `json:"accept_timeout_ms,omitempty"`
	ServerResponseTimeoutMS Millis        `json:"server_response_timeout_ms,omitempty"`
	DNSCacheTimeoutSec      *int          `json:"dns_cache_timeout_sec,omitempty"`
	FollowRedirects         *int          `json:"followRedirects,omitempty"`
	TryJSONData             bool          `json:"tryJsonData,omitempty"`
	ReturnBuffer            bool          `json:"returnBuffer,omitempty"`
	Validate                *Validate     `json:"validate,omitempty"`

	// OriginOnly keeps Headers from every origin but the URL's. A backend that cannot do so
	// on a redirect returns the redirect instead of following it.
	OriginOnly bool `json:"-"`
	// Validators and MaxBytes, which replaces the limit on a body, are for the built-in engine without its browser.
	Validators *Validators `json:"-"`
	MaxBytes   int         `json:"-"`

	// Session lends its cookies to the request, and its page to a Browse. Only the built-in engine knows it.
	Session *Session `json:"-"`

	// Proxy.
	Inner         *Request `json:"request,omitempty"`
	MaxTries      int      `json:"maxTries,omitempty"`
	IgnoreProxies []string `json:"ignoreProxies,omitempty"`
	ExitCountries []string `json:"exitCountries,omitempty"`
	ExitClass     string   `json:"exitClass,omitempty"`

	// Browser.
	Cookies     rawjson.Value `json:"cookies,omitempty"`
	UserAgent   string        `json:"userAgent,omitempty"`
	CheckStatus int           `json:"checkStatus,omitempty"`
	CheckText   string        `json:"checkText,omitempty"`
	// WillConvert says that the body is not passed on as it is, so the built-in browser may add to it.
	WillConvert bool `json:"-"`
	// Browse is nil for a plain render. FourA has nothing like it.
	Browse *Browse `json:"-"`

	// Auto.
	ReturnSession *bool `json:"returnSession,omitempty"`
	ForceProxy    *bool `json:"forceProxy,omitempty"`
}

// Validators identify a copy of a page, so that its site can answer 304 if that still holds.
type Validators struct {
	// URL is the page's address after redirects. No other is sent them.
	URL                string
	ETag, LastModified string
}

// Target returns the part that describes the request to the target site.
func (r *Request) Target() *Request {
	if r.Inner != nil {
		return r.Inner
	}
	return r
}

// Idempotent reports whether the target may safely see the request twice (RFC 9110, 9.2.2).
func (r *Request) Idempotent() bool {
	if r.HasSteps() {
		return false
	}
	switch r.Target().Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, http.MethodPut, http.MethodDelete:
		return true
	}
	return false
}

// Accepts reports whether the caller asked for this status by name.
func (r *Request) Accepts(status int) bool {
	rules := r.Target().Validate
	return status != 0 && r.CheckStatus == status || rules != nil && slices.Contains(rules.Status.Accept, status)
}

// HasChecks reports whether the caller set conditions on the response.
func (r *Request) HasChecks() bool {
	return r.Target().Validate != nil || r.CheckStatus != 0 || r.CheckText != ""
}

// ExpandTimestamp replaces {ts} in a URL with the Unix time.
func ExpandTimestamp(address string, now time.Time) string {
	return strings.ReplaceAll(address, "{ts}", strconv.FormatInt(now.Unix(), 10))
}

// Validate holds conditions on a response.
type Validate struct {
	Status  Rule[[]int]             `json:"status"`
	Headers Rule[map[string]string] `json:"headers"`
	Data    Rule[[]string]          `json:"data"`
}

// A Rule needs any one entry of Accept, if it has some, and none of Fail.
type Rule[T any] struct {
	Accept T `json:"accept,omitempty"`
	Fail   T `json:"fail,omitempty"`
}

// Headers are name and value pairs.
type Headers [][2]string

// UnmarshalJSON reads pairs, or the object that the browser endpoint takes.
func (h *Headers) UnmarshalJSON(text []byte) error {
	for _, member := range rawjson.Value(text).Members() {
		*h = append(*h, [2]string{member.Name, member.Value.Text()})
	}
	for _, element := range rawjson.Value(text).Elements() {
		if pair := element.Elements(); len(pair) == 2 {
			*h = append(*h, [2]string{pair[0].Text(), pair[1].Text()})
		}
	}
	return nil
}

// Joined returns one pair for each name, with the values of a repeated header joined as HTTP does.
func (h Headers) Joined() Headers {
	var joined Headers
	values := map[string][]string{}
	for _, header := range h {
		name := strings.ToLower(header[0])
		if values[name] == nil {
			joined = append(joined, header)
		}
		values[name] = append(values[name], header[1])
	}
	for i, header := range joined {
		name, separator := strings.ToLower(header[0]), ", "
		if name == "cookie" {
			separator = "; "
		}
		joined[i][1] = strings.Join(values[name], separator)
	}
	return joined
}
