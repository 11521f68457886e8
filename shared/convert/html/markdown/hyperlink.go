package markdown

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

// linked writes a link's label with its address, or only its words if the address would tell the reader nothing.
func (r *renderer) linked(n *dom.Node, label func()) {
	href, isLink := n.Lookup("href")
	keepsAddresses := r.markdown && r.keepURLs != document.NoURLs
	address := ""
	if isLink && (keepsAddresses || strings.Contains(href, "#")) {
		address = dom.Resolve(r.base, href)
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
func isPermalink(n *dom.Node) bool {
	const longestLabel = 40
	if n.Chars > longestLabel || !strings.Contains(n.Attr("href"), "#") {
		return false
	}
	text := strings.TrimFunc(n.RawText(dom.Unreadable), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.In(c, unicode.Co, unicode.Cf, unicode.Variation_Selector)
	})
	switch strings.ToLower(text) {
	case "":
		return n.Find(0, dom.Tagged(atom.Img)) == nil || n.Parent.Is(dom.Heading) && n.Parent.Chars > 0
	case "¶", "🔗", "⚓", "↩", "↵", "◆", "link to this heading", "link to this section":
		return true
	case "#", "§", "∞", "permalink", "anchor":
		// These can be words too, as they are in a sentence or alone in a cell.
		holder := dom.Enclosing(n, dom.OfKind(dom.Block))
		return dom.IsCalled(n, "anchor", "permalink", "headerlink") || holder != nil && holder.Chars > n.Chars && n.Find(0, dom.Tagged(atom.Code)) == nil &&
			(nextWithText(n) == nil || holder.Is(dom.Heading) && n == dom.FirstElement(holder) && (holder.First == n || holder.First.IsBlank()))
	}
	return false
}

// isFootnoteMark reports whether a link within the page is raised text, or a number that touches the word before it.
func (r *renderer) isFootnoteMark(n *dom.Node) bool {
	if n.Chars > longestScript {
		return false
	}
	text, only := dom.OneLine(n.RawText(r.omit)), dom.OnlyChild(n)
	isRaised := only != nil && only.Tag == atom.Sup && needsScriptSign(text, "^")
	return isRaised || isDigits(text) && r.touchesWord() && !strings.ContainsRune("[(", rune(r.out[len(r.out)-1]))
}
