package chromium

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/http/httpguts"

	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/fetch/cookie"
	"foura-mcp/shared/fetch/direct/relay"
)

// originOf reads the start of a URL as Chromium does, however long the rest is.
// It returns nil for all but http and https.
func originOf(rawURL string) *url.URL {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	u, err := weburl.Parse(nil, scheme+"://"+rest)
	if err != nil {
		return nil
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host}
}

// staysOn reports whether headers that were given for origin may go to rawURL.
func staysOn(origin *url.URL, rawURL string) bool {
	other := originOf(rawURL)
	return other != nil && weburl.StaysOnOrigin(origin, other)
}

// withCallers puts the caller's headers over a request's. Cookies are joined, and one that the site has set since wins.
func withCallers(header, callers http.Header) http.Header {
	cookies := cookie.Parse(header["Cookie"]...).Over(cookie.Parse(callers["Cookie"]...))
	maps.Copy(header, callers)
	if callers["Cookie"] != nil {
		header.Set("Cookie", cookies.String())
	}
	return header
}

// callerHeaders checks the caller's headers and drops those that Chromium lets nobody set.
func callerHeaders(pairs [][2]string) (http.Header, error) {
	header := http.Header{}
	for _, pair := range pairs {
		if !httpguts.ValidHeaderFieldName(pair[0]) || !httpguts.ValidHeaderFieldValue(pair[1]) {
			return nil, fmt.Errorf("invalid header %q", pair[0])
		}
		header.Add(pair[0], pair[1])
	}
	relay.RemoveHopHeaders(header)
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return name == "Host" || name == "Content-Length" || name == "Set-Cookie" || name == "Cookie2" ||
			strings.HasPrefix(name, "Proxy-")
	})
	return header, nil
}

func headerFromObject(object network.Headers) http.Header {
	header := http.Header{}
	for name, value := range object {
		header.Set(name, fmt.Sprint(value))
	}
	return header
}

func headerFromEntries(entries []*fetch.HeaderEntry) http.Header {
	header := http.Header{}
	for _, entry := range entries {
		header.Add(entry.Name, entry.Value)
	}
	relay.RemoveHopHeaders(header)
	return header
}

// headerEntries joins repeated headers, of which Chromium would keep only the last.
func headerEntries(header http.Header) []*fetch.HeaderEntry {
	var entries []*fetch.HeaderEntry
	for name, values := range header {
		entries = append(entries, &fetch.HeaderEntry{Name: name, Value: strings.Join(values, ", ")})
	}
	return entries
}
