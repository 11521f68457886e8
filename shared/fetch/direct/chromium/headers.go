package chromium

import (
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/http/httpguts"

	"foura-mcp/shared/base/weburl"
)

// originOf reads a URL as Chromium does. It returns "" for all but http and https.
func originOf(rawURL string) string {
	scheme, rest, _ := strings.Cut(rawURL, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	u, err := weburl.Parse(nil, scheme+"://"+rest)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

func removeHopHeaders(header http.Header) {
	for _, name := range []string{"Connection", "Keep-Alive", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade"} {
		header.Del(name)
	}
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
	removeHopHeaders(header)
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return name == "Host" || name == "Content-Length" || name == "Set-Cookie" || name == "Cookie2" || strings.HasPrefix(name, "Proxy-")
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
	removeHopHeaders(header)
	return header
}

// headerEntries joins repeated headers, of which Chromium would keep only the last.
func headerEntries(header http.Header) []*fetch.HeaderEntry {
	var entries []*fetch.HeaderEntry
	for name, values := range header {
		separator := ", "
		if name == "Cookie" {
			separator = "; "
		}
		entries = append(entries, &fetch.HeaderEntry{Name: name, Value: strings.Join(values, separator)})
	}
	return entries
}
