package direct

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/fetch"
)

// hopsOf is never nil, since a request that got no response has an empty list of them.
func hopsOf(responses []*response) []fetch.Hop {
	hops := make([]fetch.Hop, len(responses))
	for i, r := range responses {
		hops[i] = fetch.Hop{Headers: headersOf(r.header), Line: &fetch.StatusLine{
			Version: strings.Replace(r.proto, "HTTP/2.0", "HTTP/2", 1), Code: r.status,
			Reason: strings.TrimSpace(strings.TrimPrefix(r.statusLine, strconv.Itoa(r.status))),
		}}
	}
	return hops
}

// headersOf gives them in order, under their lower-case names.
func headersOf(header http.Header) (headers []fetch.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		var values []string
		for _, value := range header[name] {
			values = append(values, strings.ToValidUTF8(value, "\uFFFD"))
		}
		headers = append(headers, fetch.Header{Name: strings.ToLower(name), Values: values})
	}
	return headers
}
