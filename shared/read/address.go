package read

import (
	"strings"

	"foura-mcp/shared/base/weburl"
)

// SectionFragment returns the fragment of an address, without its "#", if it names a place in the page.
func SectionFragment(address string) string {
	_, fragment, _ := strings.Cut(address, "#")
	// What follows ":~:" asks a browser to highlight some words.
	fragment, _, _ = strings.Cut(fragment, ":~:")
	if weburl.HashRoute(address) != "" || strings.EqualFold(fragment, "top") {
		return ""
	}
	return fragment
}

// SameOrigin reports whether headers that were given for one address may go to another.
func SameOrigin(given, other string) bool {
	from, fromErr := weburl.Parse(nil, given)
	to, toErr := weburl.Parse(nil, other)
	return fromErr == nil && toErr == nil && weburl.StaysOnOrigin(from, to)
}
