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
	isAttribution := n.parent != nil && (n.parent.tag == atom.Blockquote || n.parent.tag == atom.Figure)
	return n.tag == atom.Nav || n.tag == atom.Footer && !isAttribution || n.tag == atom.Dialog
}

func isMain(n *node) bool {
	return n.tag == atom.Main || n.attr("role") == "main"
}

func isArticle(n *node) bool {
	return n.tag == atom.Article || n.attr("role") == "article" || n.attr("itemprop") == "articleBody"
}

// isNote tells footnotes and warnings from the sidebars and footers whose tags they borrow.
func isNote(n *node) bool {
	if !n.is(block) {
		return false
	}
	switch n.attr("role") {
	case "note", "doc-footnote", "doc-endnotes", "doc-endnote", "doc-bibliography":
		return true
	}
	if n.tag == atom.Aside && isCalled(n, "note", "notes", "warning", "caution", "tip", "admonition", "callout") {
		return true
	}
	return isCalled(n, "footnote", "footnotes", "endnote", "endnotes", "references", "bibliography")
}

// isConsent reports whether an element is a request to accept cookies.
func isConsent(n *node) bool {
	return n.marked(holdsButton|holdsField) && !n.marked(holdsVerbatim) && n.is(block) && n.tag != atom.Body && !isMain(n) && namesConsent(n)
}

func namesConsent(n *node) bool {
	return isCalled(n, "cookie", "cookies", "consent", "gdpr")
}

// namesOnlyTopic reports whether an element's name says what it is about, and not that it stands around the content.
func namesOnlyTopic(n *node) bool {
	return n.tag != atom.Aside && !n.has("role") && !isCalled(n, "bar", "footer", "sidebar", "menu", "modal") &&
		isCalled(n, "actions", "announcement", "compare", "controls", "extras", "feedback", "filter", "filters", "promo")
}

// namesOnlyDisplay reports whether all that is against an element is how a shop shows it: as a promotion,
// or as a carousel with arrows, such as "dark-nav". Any other word, such as "related" or "minicart", still counts.
func namesOnlyDisplay(n *node) bool {
	isCarousel := isCalled(n, "carousel", "slider")
	for word := range nameWords(classOf(n) + " " + n.attr("id")) {
		isArrows := isCarousel && hasWord(word, "nav", "navigation", "pager", "pagination")
		if wordPurpose(word) == boilerplate && word != "promo" && !isArrows {
			return false
		}
	}
	return n.tag != atom.Aside && !n.has("role")
}

// classPurposes remembers what each class attribute says, since a page repeats a few of them. Nil remembers nothing.
type classPurposes map[string]mark

func (known classPurposes) of(classes string) mark {
	const mostKnown = 2000
	purpose, isKnown := known[classes]
	if isKnown {
		return purpose
	}
	for name := range strings.FieldsSeq(classes) {
		purpose |= namePurpose(name)
	}
	if known != nil && len(known) < mostKnown {
		known[classes] = purpose
	}
	return purpose
}

// purposeOf guesses what an element is for from its tag, its role and the names it was given.
func purposeOf(n *node, classes classPurposes) mark {
	purpose := apparentPurpose(n, classes)
	if purpose == 0 || isNote(n) {
		return 0
	}
	return purpose
}

func apparentPurpose(n *node, classes classPurposes) mark {
	var purpose mark
	switch {
	case isMain(n):
		return 0
	case isLandmark(n):
		if n.attr("role") == "banner" { // Pages misuse it for any wide picture with words.
			return boilerplate | suspect
		}
		return boilerplate
	case n.tag == atom.Aside, n.attr("role") == "complementary":
		return boilerplate | suspect
	case n.tag == atom.Figcaption, n.tag == atom.Header, n.tag == atom.Button, n.tag == atom.Form, n.tag == atom.Label:
		purpose = aside
	}
	purpose |= classes.of(classOf(n))
	if byID := namePurpose(n.attr("id")); byID != 0 && !isNamedForTitle(n) {
		purpose |= byID
	}
	if purpose != 0 {
		purpose |= suspect
	}
	return purpose
}

// isNamedForTitle reports whether an element is of a kind whose id is made from its words.
func isNamedForTitle(n *node) bool {
	return n.tag == atom.Section || n.tag == atom.A && n.parent.tag == atom.Li ||
		hasWord(classOf(n), "section", "sect", "refsect", "refentry", "chapter")
}

// namePurpose reads one class or id.
func namePurpose(name string) mark {
	const longestName = 60
	if len(name) > longestName || strings.Contains(name, ":") || strings.Contains(name, "[") { // Utility classes describe looks.
		return 0
	}
	var purpose mark
	isFirst := true
	for word := range nameWords(name) {
		switch word {
		case "has", "no", "with", "without", "is", "not": // "has-sidebar" is not the sidebar.
			return purpose
		case "tag", "category": // Blogs put a post's topics among its classes.
			if isFirst {
				return 0
			}
		case "embed", "price", "rating", "availability", "deprecation": // A "deprecation-comment" is no reader's.
			return 0
		default:
			purpose |= wordPurpose(word)
		}
		isFirst = false
	}
	return purpose
}

func wordPurpose(word string) mark {
	switch word {
	case "actions", "ad", "ads", "advert", "advertisement", "announcement", "badges", "breadcrumb",
		"breadcrumbs", "compare", "consent", "controls", "cookie", "cookies", "copyright", "drawer",
		"dropdown", "extras", "facet", "facets", "feedback", "filter", "filters", "footer", "gdpr", "login",
		"masthead", "megamenu", "menu", "minicart", "modal", "nav", "navbar", "navfooter", "navheader", "navigation", "newsletter",
		"offcanvas", "pager", "pagination", "popular", "popup", "promo", "reactions", "recent", "recently",
		"recommendations", "recommended", "related", "relatedposts", "share", "sharing", "sidebar", "signup",
		"similar", "skip", "social", "sort", "sponsored", "sr", "submenu", "subscribe", "swatch",
		"swatches", "toc", "toolbar", "tooltip", "topbar", "trending", "upsell", "userinfo", "usertitle",
		"visually", "wishlist":
		return boilerplate
	case "comment", "commentlist", "comments", "disqus", "respond", "reviews":
		return discussion
	case "author", "bio", "btn", "button", "byline", "caption", "credit", "cta", "date", "dateline",
		"gallery", "meta", "print", "slideshow", "tags", "timestamp":
		return aside
	}
	return 0
}
