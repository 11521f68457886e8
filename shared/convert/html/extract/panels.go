package extract

import (
	"cmp"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

func (x *extraction) openPanel(n *dom.Node, why *rule) {
	if x.reveal(n, why) {
		n.Marks |= disclosure
	}
}

// reveal shows a hidden element. If it would then show nothing, its parts come into view with it.
func (x *extraction) reveal(n *dom.Node, why *rule) bool {
	wasHidden := n.Marked(dom.Hidden)
	if !x.keep(n, why) {
		return false
	}
	if only := dom.OnlyChild(n); only != nil && only.HiddenBy() == dom.ByDisplay {
		x.keep(only, why)
	}
	if !wasHidden || n.Find(unseen, func(part *dom.Node) bool { return part.IsText && part.Chars > 0 }) != nil {
		return true
	}
	n.Walk(dom.Unreadable, func(part *dom.Node) bool {
		if by := part.HiddenBy(); part.Marked(dom.Hidden) && (by == dom.ByVisibility || by == dom.BySize || by == dom.ByOpacity) {
			return !isPopup(part) && x.keep(part, why)
		}
		return !part.Marked(dom.Hidden)
	})
	return true
}

func precedesHidden(n *dom.Node) bool {
	next := dom.NextReadable(n)
	return next != nil && next.Marked(dom.Hidden) && n.Tag != atom.P
}

// openPanels shows the panels of tabs and accordions and the rest of a cut text, and puts each tab's name above its panel.
func (x *extraction) openPanels() {
	x.measure(x.body, dom.Unreadable)
	byID := map[string]*dom.Node{}
	var strips, openers []*dom.Node
	hasScripts := hasProgram(x.doc)
	x.body.Walk(dom.Unreadable|dispensable, func(n *dom.Node) bool {
		isMenu := n.Tag == atom.Nav && n.Attr("role") != "tablist" && !dom.IsCalled(n, "tabs") && !isDropdownText(n)
		if n.IsText || n.Chars == 0 && (n.Tag != atom.Button || !x.doc.HasHidden) || isMenu {
			return false
		}
		if id := n.Attr("id"); id != "" && (n.Is(dom.Block) || n.Marked(dom.Hidden)) {
			byID[id] = n
		}
		switch {
		case isTabStrip(n), x.doc.HasHidden && hasScripts && n.Is(dom.Block) && !n.Marked(dom.Hidden) && isUnnamedStrip(n):
			strips = append(strips, n)
			return false
		case n.Marked(dom.Hidden):
			x.openByItsLooks(n, hasScripts)
		case n.Has("aria-expanded"), x.doc.HasHidden && (n.Chars <= longestTitle && (isControl(n) || asksForMore(n)) || n.Is(dom.Block) && precedesHidden(n)):
			openers = append(openers, n)
		}
		return !dom.IsCode(n) && (!n.Marked(dom.Hidden) || !isMostlyLinks(n) && !isPopup(n))
	})
	for _, opener := range openers {
		if panel := panelOf(opener, byID, hasScripts); panel != nil && isForReading(panel) {
			x.openPanel(panel, controlledPanel)
			if opener.Has("aria-expanded") || !isControl(opener) {
				opener.Marks |= disclosure
			}
		}
		if x.doc.HasHidden && (showsMore(opener) && isControl(opener) || asksForMore(opener)) {
			x.openRest(opener)
		}
	}
	for _, strip := range strips {
		x.nameTabs(strip, byID)
	}
	x.measure(x.body, unseen)
}

// openByItsLooks shows a hidden element that needs no control to be known for a panel.
func (x *extraction) openByItsLooks(n *dom.Node, hasScripts bool) {
	switch {
	case isStreamed(n), !isMenuLike(n) && (n.Attr("role") == "tabpanel" || (isPanel(n) || isFolded(n)) && !isPopup(n)):
		x.openPanel(n, namedPanel)
	case hasScripts && waitsItsTurn(n) && !isPopup(n):
		x.reveal(n, oneOfASet)
	case n.Unlinked() >= dom.ShortestProse && !n.Marked(dom.HoldsField) && n.Find(dom.Unreadable, showsLess) != nil:
		x.reveal(n, showMore)
	}
}

// isStreamed knows a late part of a React page whose place was not found.
func isStreamed(n *dom.Node) bool { return n.Has("hidden") && strings.HasPrefix(n.Attr("id"), "S:") }

// isMenuLike tells bare links from the cards of a listing, which are links too.
func isMenuLike(n *dom.Node) bool {
	return isMostlyLinks(n) && !n.Marked(dom.HoldsTeaser|dom.HoldsSentence) && (!n.Marked(dom.HoldsPicture) || countPrices(n, dom.Unreadable) == 0)
}

// isPanel reports whether an element's name says that a click opens it.
func isPanel(n *dom.Node) bool {
	return !n.Marked(dom.HoldsField) && (dom.IsCalled(n, panelWords...) || n.Prose > 0 && dom.IsCalled(n, "expandable", "toggle"))
}

// isFolded reports whether an element is a row or a part of something that is said to be collapsed, or one of its slides.
func isFolded(n *dom.Node) bool {
	whole := n.Parent
	if whole.Is(dom.TableRowGroup) {
		whole = whole.Parent
	}
	return !n.IsText && n.HiddenBy() == dom.ByDisplay && !n.Marked(dom.HoldsField) && whole.Tag != atom.Body &&
		dom.IsCalled(whole, "collapsed", "slides")
}

// opensPanel reports whether a button or a label is the title of a tab, or of a part of an accordion.
func opensPanel(button *dom.Node) bool {
	next := dom.NextReadable(button)
	return button.Marked(disclosure) || button.Tag == atom.Label && next != nil && isPanel(next) ||
		button.Parent.Tag == atom.Dt || button.Parent.Tag == atom.Summary || button.Attr("role") == "tab" ||
		strings.HasSuffix(strings.TrimSpace(button.RawText(dom.Unreadable)), "?") ||
		next != nil && next.Marked(dom.HoldsSentence) && (button.Has("aria-expanded") || next.Marked(disclosure|dom.Hidden))
}

const (
	longestTabName = 80
	mostTabs       = 50
)

// isTabStrip reports whether an element holds the names of tabs and none of their panels.
func isTabStrip(n *dom.Node) bool {
	if n.Chars > mostTabs*longestTabName || n.Marked(dom.HoldsVerbatim|dom.HoldsSentence|dom.HoldsReference) {
		return false
	}
	// The search for "ab" is quick, and spares most classes from being split into words.
	class := dom.ClassOf(n)
	if n.Attr("role") != "tablist" && (!strings.Contains(class, "ab") || !dom.HasWord(class, tabStripWords...)) {
		return false
	}
	tabs := partsOf(n)
	return len(tabs) > 1 && !slices.ContainsFunc(tabs, func(tab *dom.Node) bool {
		return tab.Chars > longestTabName || tab.Attr("role") == "tabpanel" || tab.Attr("role") == "tablist" || tab.Marked(dom.Hidden) || tab.Is(dom.List)
	})
}

// partsOf lists the children that have text, looking through wrappers. It gives none if there are more than mostTabs.
func partsOf(n *dom.Node) []*dom.Node {
	parts := siblingsWithText(n.First)
	if len(parts) == 1 && !parts[0].IsText {
		return partsOf(parts[0])
	}
	return parts
}

func siblingsWithText(first *dom.Node) []*dom.Node {
	var parts []*dom.Node
	for n, count := first, 0; n != nil; n, count = n.Next, count+1 {
		if count == 4*mostTabs {
			return nil
		}
		if n.Chars > 0 && !n.Marked(dom.Unreadable) {
			if len(parts) == mostTabs {
				return nil
			}
			parts = append(parts, n)
		}
	}
	return parts
}

// nameTabs moves each name from a strip to its panel, which it finds by id or else by order.
func (x *extraction) nameTabs(strip *dom.Node, byID map[string]*dom.Node) {
	tabs := partsOf(strip)
	inOrder := panelsAfter(strip, len(tabs))
	holdsStrip := dom.Lineage(strip)
	for i, tab := range tabs {
		var panel *dom.Node
		tab.Walk(dom.Unreadable, func(n *dom.Node) bool {
			if !dom.LeavesPage(n) {
				panel = cmp.Or(panel, byID[n.Attr("aria-controls")], byID[strings.TrimPrefix(n.Attr("href"), "#")])
			}
			return true
		})
		if panel == nil && inOrder != nil {
			panel = inOrder[i]
		}
		if panel == nil || holdsStrip[panel] || panel.Is(dom.Heading) {
			continue
		}
		delete(byID, panel.Attr("id"))
		x.openPanel(panel, tabPanel)
		if x.isWhole {
			continue
		}
		x.drop(tab, tabName)
		name := dom.OneLine(tab.RawText(unseen))
		if first := panel.Find(dom.Unreadable, func(n *dom.Node) bool { return n.IsText && n.Chars > 0 }); first == nil || dom.OneLine(first.Data) != name {
			panel.PrependLabel(name)
		}
	}
}

// panelsAfter returns the count panels that follow a strip of tabs, side by side or in one container, or nil.
func panelsAfter(strip *dom.Node, count int) []*dom.Node {
	for dom.NextReadable(strip) == nil && strip.Parent.Chars == strip.Chars && strip.Parent.Tag != atom.Body {
		strip = strip.Parent
	}
	next := dom.NextReadable(strip)
	if next == nil {
		return nil
	}
	looksLikePanel := func(n *dom.Node) bool {
		return n.Attr("role") == "tabpanel" || !isPopup(n) &&
			(n.Marked(dom.Hidden|disclosure|dom.HoldsVerbatim) || dom.IsCalled(n, tabPanelWords...) || precedesHidden(n))
	}
	var following []*dom.Node
	for n := next; n != nil && len(following) <= count && looksLikePanel(n); n = dom.NextReadable(n) {
		following = append(following, n)
	}
	if len(following) == count {
		return following
	}
	if inner := partsOf(next); len(inner) == count && !slices.ContainsFunc(inner, func(n *dom.Node) bool { return !looksLikePanel(n) }) {
		return inner
	}
	return nil
}
