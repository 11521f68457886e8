package tools

import (
	"slices"
	"strings"

	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolkit/present"
)

var (
	// listHeaderNames say where a list goes on, how long it is, and when to ask again.
	listHeaderNames = []string{
		"x-total-count", "x-total", "x-total-pages", "x-wp-total", "x-wp-totalpages", "x-next-page",
		"content-range", "retry-after", "x-ratelimit-remaining", "x-ratelimit-reset", "ratelimit",
		"ratelimit-remaining", "ratelimit-reset", "www-authenticate", "allow",
	}
	// apiHeaderNames are needed for the next request to an API. On a web page they are noise.
	apiHeaderNames = []string{"link", "etag", "last-modified", "content-disposition", "set-cookie"}
)

// describeHeaders puts the headers that a caller acts on in the status line, for clients that show only the text.
func describeHeaders(out *present.Output, reply *fetch.Reply) {
	const mostShown = 10
	isPage := reply.Status == 200 && media.Declared(reply.Header("content-type")).IsHTML()
	var shown present.Facts
	for _, header := range reply.Final().Headers {
		name, value := strings.ToLower(header.Name), strings.Join(header.Values, ", ")
		switch {
		case name == "link" && (!isPage || strings.Contains(value, "next")),
			name == "location" && reply.Status/100 != 3:
			shown.AddLong(name+": ", value)
		case slices.Contains(listHeaderNames, name), !isPage && slices.Contains(apiHeaderNames, name):
			shown.Add(name+": ", value)
		}
	}
	out.Facts = append(out.Facts, shown[:min(len(shown), mostShown)]...)
}
