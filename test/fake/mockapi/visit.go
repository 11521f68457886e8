package mockapi

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html/charset"
)

const statusRejected = "Status validation failed"

type hop struct {
	status int
	header http.Header
}

func (h hop) fields(withResult bool) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	for name, values := range h.header {
		if fields[strings.ToLower(name)] = encode(values); len(values) == 1 {
			fields[strings.ToLower(name)] = encode(values[0])
		}
	}
	if withResult {
		fields["result"] = fmt.Appendf(nil, `{"version":"HTTP/1.1","code":%d,"reason":%q}`, h.status, http.StatusText(h.status))
	}
	return fields
}

// visited is what the site answered. Its status is 0 if it did not in time.
type visited struct {
	status  int
	hops    []hop
	body    []byte
	cookies []cookie
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (a *API) visit(r *http.Request, c *call, exit string, renders bool) *visited {
	ctx, cancel := context.WithTimeout(r.Context(), time.Duration(cmp.Or(c.Timeout, 15000))*time.Millisecond)
	defer cancel()
	got := new(visited)
	jar, _ := cookiejar.New(nil)
	client := &http.Client{
		Jar: jar,
		Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			inbound := r.Clone(ctx)
			inbound.Host, inbound.Body = r.URL.Host, cmp.Or(r.Body, io.ReadCloser(http.NoBody))
			inbound.Header.Set(ExitHeader, exit)
			inbound.Header.Set(RenderHeader, strconv.FormatBool(renders))
			recorder := httptest.NewRecorder()
			a.site.ServeHTTP(recorder, inbound)
			got.hops = append(got.hops, hop{recorder.Code, recorder.Header()})
			return recorder.Result(), ctx.Err()
		}),
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			if c.FollowRedirects == nil || len(via) > *c.FollowRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
	request, err := c.httpRequest(ctx, jar)
	if err != nil {
		return new(visited)
	}
	response, err := client.Do(request)
	if err != nil {
		return new(visited)
	}
	defer response.Body.Close()
	got.status = response.StatusCode
	got.body, _ = io.ReadAll(response.Body)
	for _, kept := range jar.Cookies(request.URL) {
		got.cookies = append(got.cookies, cookie{kept.Name, kept.Value, request.URL.Hostname()})
	}
	return got
}

func (c *call) httpRequest(ctx context.Context, jar http.CookieJar) (*http.Request, error) {
	var body string
	isJSON := c.Data != nil && json.Unmarshal(c.Data, &body) != nil
	if isJSON {
		body = string(c.Data)
	}
	address := strings.ReplaceAll(c.URL, "{ts}", strconv.FormatInt(time.Now().Unix(), 10))
	request, err := http.NewRequestWithContext(ctx, c.Method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, pair := range c.pairs {
		request.Header.Add(pair[0], pair[1])
	}
	if isJSON && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.UserAgent != "" {
		request.Header.Set("User-Agent", c.UserAgent)
	}
	for _, given := range c.Cookies {
		jar.SetCookies(request.URL, []*http.Cookie{{Name: given.Name, Value: given.Value, Path: "/"}})
	}
	return request, nil
}

func (v *visited) text() string {
	_, name, certain := charset.DetermineEncoding(v.body, v.hops[len(v.hops)-1].header.Get("Content-Type"))
	if encoding, _ := charset.Lookup(name); certain {
		text, _ := encoding.NewDecoder().Bytes(v.body)
		return string(text)
	}
	return string(v.body)
}

func (v *visited) asSingle(c *call) *reply {
	out := &reply{Status: &v.status, Headers: json.RawMessage("[]"), Data: json.RawMessage(`""`)}
	if v.status == 0 {
		out.Error = fmt.Sprintf("Operation timed out after %d milliseconds with 0 bytes received", c.Timeout)
		return out
	}
	var hops []map[string]json.RawMessage
	for _, hop := range v.hops {
		hops = append(hops, hop.fields(true))
	}
	out.Headers, out.TotalTime, out.Error = encode(hops), 0.034, v.rejection(c)
	switch {
	case c.ReturnBuffer:
		numbers := []byte(`{"type":"Buffer","data":[`)
		for i, b := range v.body {
			if i > 0 {
				numbers = append(numbers, ',')
			}
			numbers = strconv.AppendInt(numbers, int64(b), 10)
		}
		out.Data = slices.Concat(numbers, []byte("]}"))
	case c.TryJSONData && json.Valid(v.body):
		out.Data = v.body
	default:
		out.Data = encode(v.text())
	}
	return out
}

// isRefusal reports whether a rotation would go on to another exit.
func (v *visited) isRefusal(c *call) bool {
	wanted := c.Validate != nil && slices.Contains(c.Validate.Status.Accept, v.status)
	return !wanted && (v.status == http.StatusForbidden || v.status == http.StatusTooManyRequests || v.status >= 500)
}

func (v *visited) rejection(c *call) string {
	rules := c.Validate
	if rules == nil {
		return ""
	}
	inBody := func(text string) bool { return strings.Contains(v.text(), text) }
	switch {
	case len(rules.Status.Accept) > 0 && !slices.Contains(rules.Status.Accept, v.status), slices.Contains(rules.Status.Fail, v.status):
		return statusRejected
	case len(rules.Headers.Accept) > 0 && !v.hasHeader(rules.Headers.Accept), v.hasHeader(rules.Headers.Fail):
		return "Header validation failed"
	case len(rules.Data.Accept) > 0 && !slices.ContainsFunc(rules.Data.Accept, inBody), slices.ContainsFunc(rules.Data.Fail, inBody):
		return "Data validation failed"
	}
	return ""
}

func (v *visited) hasHeader(entries map[string]string) bool {
	for _, hop := range v.hops {
		for name, values := range hop.header {
			for wantedName, wantedValue := range entries {
				if strings.Contains(strings.ToLower(name), strings.ToLower(wantedName)) &&
					strings.Contains(strings.ToLower(strings.Join(values, "\n")), strings.ToLower(wantedValue)) {
					return true
				}
			}
		}
	}
	return false
}
