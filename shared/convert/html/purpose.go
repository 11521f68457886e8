package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// isLandmark reports whether an element says outright that it is not the content.
func isLandmark(n *node) bool {
	switch n.attr("role") {
	case "navigation", "banner", "contentinfo", "dialog", "alertdialog", "search", "menu", "menubar",
		"toolbar", "tooltip":
		return true
	}
	return n.tag == atom.Nav || n.tag == atom.Footer || n.tag == atom.Dialog
}

func isMain(n *node) bool {
	return n.tag == atom.Main || n.attr("role") == "main"
}

// isNote tells the footnotes and warnings of documentation from a sidebar.
func isNote(n *node) bool {
	names := classOf(n) + n.attr("role")
	return strings.Contains(names, "note") || strings.Contains(names, "warning") || strings.Contains(names, "caution")
}

// purposeOf guesses what an element is for from its tag, its role and the names it was given.
func purposeOf(n *node) mark {
	var purpose mark
	switch {
	case isMain(n), n.tag == atom.Aside && isNote(n):
		return 0
	case isLandmark(n), n.tag == atom.Aside, n.attr("role") == "complementary":
		return chrome
	case n.tag == atom.Figcaption, n.tag == atom.Header, n.tag == atom.Button, n.tag == atom.Form, n.tag == atom.Label:
		purpose = aside
	}
	for name := range strings.FieldsSeq(classOf(n)) {
		purpose |= namePurpose(name)
	}
	// The id of a section or a heading is usually made from its title.
	if n.tag != atom.Section && !n.is(heading) {
		purpose |= namePurpose(n.attr("id"))
	}
	return purpose
}

// namePurpose reads one class or id, such as "site-footer" or "shareButtons".
func namePurpose(name string) mark {
	var lower [60]byte
	if len(name) > len(lower) || strings.ContainsAny(name, ":[") { // Utility classes describe looks.
		return 0
	}
	var purpose mark
	for start, end := 0, 0; start < len(name); start = end {
		end = wordEnd(name, start)
		for i := start; i < end; i++ {
			lower[i] = name[i] | ('a' - 'A')
		}
		switch word := lower[start:end]; string(word) {
		case "has", "no", "with", "without", "is", "not": // "has-sidebar" is not the sidebar.
			return purpose
		case "tag", "category": // Blogs put a post's topics among its classes.
			if start == 0 {
				return 0
			}
		case "embed", "price":
			return 0
		default:
			purpose |= wordPurpose(word)
		}
	}
	return purpose
}

// wordEnd lets a digit begin a word, so that none is found in a generated name such as "x9ad".
func wordEnd(name string, start int) int {
	isUpper := func(i int) bool { return 'A' <= name[i] && name[i] <= 'Z' }
	isLower := func(i int) bool { return 'a' <= name[i] && name[i] <= 'z' }
	end := start + 1
	if !isUpper(start) && !isLower(start) && !isDigit(name[start]) {
		return end
	}
	for end < len(name) && (isLower(end) || isUpper(end) && isUpper(end-1)) {
		end++
	}
	return end
}

func wordPurpose(word []byte) mark {
	switch string(word) {
	case "actions", "ad", "ads", "advert", "advertisement", "announcement", "badges", "breadcrumb",
		"breadcrumbs", "compare", "consent", "controls", "cookie", "cookies", "copyright", "drawer",
		"dropdown", "extras", "facet", "facets", "feedback", "filter", "filters", "footer", "gdpr", "login",
		"masthead", "megamenu", "menu", "minicart", "modal", "nav", "navbar", "navigation", "newsletter",
		"offcanvas", "pager", "pagination", "popular", "popup", "promo", "reactions", "recent", "recently",
		"recommendations", "recommended", "related", "share", "sharing", "sidebar", "signature", "signup",
		"similar", "skip", "social", "sort", "sponsored", "sr", "submenu", "subscribe", "swatch",
		"swatches", "toc", "toolbar", "tooltip", "topbar", "trending", "upsell", "userinfo", "usertitle",
		"visually", "wishlist":
		return chrome
	case "comment", "commentlist", "comments", "disqus", "respond", "reviews":
		return discussion
	case "author", "bio", "btn", "button", "byline", "caption", "credit", "cta", "date", "dateline",
		"gallery", "meta", "print", "slideshow", "tags", "timestamp":
		return aside
	}
	return 0
}
