package html

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
)

// linked writes a link's label with its address, or only its words if the address would tell the reader nothing.
func (r *renderer) linked(n *node, label func()) {
	href, isLink := n.lookup("href")
	keepsAddresses := r.markdown && r.keepURLs != document.NoURLs
	address := ""
	if isLink && (keepsAddresses || strings.Contains(href, "#")) {
		address = resolve(r.base, href)
	}
	isInPage := r.isInPage(address)
	switch {
	case isPermalink(n) && (isInPage || r.inHeading || href == "#"):
		r.anchorsBelow(n)
	case isInPage && r.isFootnoteMark(n):
		r.bracketed(n)
	case address == "" || !keepsAddresses || r.keepURLs != document.AllURLs && (isInPage || r.wasJustGiven(address)):
		label()
	default:
		before := len(r.out)
		r.wrapped(span{opening: "[", closing: "]", address: address}, label)
		if len(r.out) > before {
			if len(r.linkOffsets) == mostRecentLinks {
				clear(r.linkOffsets)
			}
			r.linkOffsets[address] = before
		}
	}
}

// An address is not written again within linkReach bytes: a card links its picture, its title and its button to one place.
const (
	linkReach       = 3000
	mostRecentLinks = 4096
)

// wasJustGiven is false in a table, whose rows must read alone.
func (r *renderer) wasJustGiven(address string) bool {
	offset, found := r.linkOffsets[address]
	return found && len(r.out)-offset < linkReach && !r.inCell
}

// isInPage reports whether an address leads to a place on this page. Fragments such as "#/shop" are the routes of an app.
func (r *renderer) isInPage(address string) bool {
	target, fragment, found := strings.Cut(address, "#")
	return found && (target == r.pageAddress || target == "") && !strings.HasPrefix(fragment, "/") && !strings.HasPrefix(fragment, "!")
}

// isPermalink reports whether a link is only the sign beside a heading, or the way back from a footnote.
func isPermalink(n *node) bool {
	const longestLabel = 40
	if n.chars > longestLabel || !strings.Contains(n.attr("href"), "#") {
		return false
	}
	text := strings.TrimFunc(n.rawText(unreadable), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.In(c, unicode.Co, unicode.Cf, unicode.Variation_Selector)
	})
	switch strings.ToLower(text) {
	case "":
		return n.find(0, tagged(atom.Img)) == nil || n.parent.is(heading) && n.parent.chars > 0
	case "¶", "🔗", "⚓", "↩", "↵", "◆", "link to this heading", "link to this section":
		return true
	case "#", "§", "∞", "permalink", "anchor":
		// These can be words too, as they are in a sentence or alone in a cell.
		holder := enclosing(n, ofKind(block))
		return isCalled(n, "anchor", "permalink", "headerlink") || holder != nil && holder.chars > n.chars && n.find(0, tagged(atom.Code)) == nil &&
			(nextWithText(n) == nil || holder.is(heading) && n == firstElement(holder) && (holder.first == n || holder.first.isBlank()))
	}
	return false
}

// isFootnoteMark reports whether a link within the page is raised text, or a number that touches the word before it.
func (r *renderer) isFootnoteMark(n *node) bool {
	if n.chars > longestScript {
		return false
	}
	text, only := oneLine(n.rawText(r.omit)), onlyChild(n)
	isRaised := only != nil && only.tag == atom.Sup && needsScriptSign(text, "^")
	return isRaised || isDigits(text) && r.touchesWord() && !strings.ContainsRune("[(", rune(r.out[len(r.out)-1]))
}
