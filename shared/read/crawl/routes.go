package crawl

import (
	"hash/maphash"
	"net/url"
	"strings"

	"foura-mcp/shared/base/weburl"
)

// routeOf returns the fragment that names a page of a script application, as it is written, or "".
// The route to an application's root, and a place within a page, are not a part of it.
func routeOf(address *url.URL) string {
	if address.Fragment == "" {
		return ""
	}
	route, _, _ := strings.Cut(strings.TrimPrefix(weburl.HashRoute("#"+address.EscapedFragment()), "#"), "%23")
	// Docsify writes a heading's anchor in this way. A number is more likely to be a record's.
	if before, id, _ := strings.Cut(route, "?id="); !strings.Contains(id, "&") && strings.Trim(id, "0123456789") != "" {
		route = before
	}
	if strings.Trim(route, "/!") == "" {
		return ""
	}
	return route
}

// setRoute makes a result of routeOf an address's fragment.
func setRoute(address *url.URL, route string) {
	address.RawFragment = route
	address.Fragment, _ = url.PathUnescape(route) // It comes from EscapedFragment.
}

// An application is one document with its routes.
type application struct {
	firstText uint64
	// sameTexts counts the routes that gave that text, and differs is set once one gave another.
	sameTexts int
	differs   bool
}

func (a *application) addRoute(text []byte) {
	hash := maphash.Bytes(hashSeed, text)
	if a.sameTexts == 0 {
		a.firstText = hash
	}
	a.sameTexts, a.differs = a.sameTexts+1, a.differs || hash != a.firstText
}

// isOnePage reports whether the routes have turned out to be places on one page, such as #/definitions/kiln.
func (a *application) isOnePage() bool { return a.sameTexts >= mostStalePages && !a.differs }
