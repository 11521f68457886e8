package html

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// revealContent shows what a server rendered into hidden containers for a script to move in place,
// and the panels that a reader opens with a click.
func revealContent(body *node) {
	all := body.tally
	measure(body, unreadable|hidden)
	isBare := body.prose == 0 && !exceeds(body.unlinked(), 0.5, all.unlinked())
	measure(body, unreadable)
	body.walk(unreadable, func(n *node) bool {
		switch {
		case !n.marked(hidden):
		case n.tag == atom.Noscript:
			if exceeds(n.prose, 0.8, all.prose) && !isNotice(n) {
				n.marks &^= hidden
			}
		case isBare, exceeds(n.prose, 0.5, all.prose):
			n.marks &^= hidden
		}
		return true
	})
	openPanels(body)
	measure(body, unreadable|hidden)
}

func openPanel(n *node) {
	n.marks = n.marks&^hidden | disclosure
}

// openPanels shows the panels of tabs and accordions, and puts each tab's name above its panel.
func openPanels(body *node) {
	byID := map[string]*node{}
	var strips, openers []*node
	body.walk(unreadable, func(n *node) bool {
		if n.isText || n.chars == 0 || n.tag == atom.Nav && n.attr("role") != "tablist" && !isCalled(n, "tabs") {
			return false
		}
		if id := n.attr("id"); id != "" && n.is(block) {
			byID[id] = n
		}
		switch {
		case isTabStrip(n):
			strips = append(strips, n)
			return false
		case n.has("aria-expanded"), n.is(heading), n.tag == atom.Dt:
			openers = append(openers, n)
		case n.marked(hidden) && !isMostlyLinks(n) && (n.attr("role") == "tabpanel" || isPanel(n)):
			openPanel(n)
		}
		return !isCode(n)
	})
	for _, opener := range openers {
		panel := cmp.Or(byID[opener.attr("aria-controls")], nextReadable(opener))
		isCollapsible := panel != nil && (panel.marked(hidden|disclosure) || opener.has("aria-expanded"))
		if isCollapsible && panel.tag != atom.Noscript && !isMostlyLinks(panel) && !panel.marked(holdsField) && panel.marked(holdsSentence|holdsVerbatim|holdsReference) {
			openPanel(panel)
			opener.marks |= disclosure
		}
	}
	for _, strip := range strips {
		nameTabs(strip, byID)
	}
}

// isPanel reports whether an element's name says that a click opens it.
func isPanel(n *node) bool {
	return !n.marked(holdsField) && isCalled(n, "tab", "tabcontent", "tabpanel", "pane", "accordion", "collapse", "collapsible", "answer", "faq", "spoiler", "footnote", "footnotes")
}

// opensPanel reports whether a button or a label is the title of a tab, or of a part of an accordion.
func opensPanel(button *node) bool {
	next := nextReadable(button)
	return button.marked(disclosure) || button.tag == atom.Label && next != nil && isPanel(next) ||
		button.parent.tag == atom.Dt || button.parent.tag == atom.Summary || button.attr("role") == "tab" ||
		strings.HasSuffix(strings.TrimSpace(button.rawText(unreadable)), "?") ||
		next != nil && next.marked(holdsSentence) && (button.has("aria-expanded") || next.marked(disclosure|hidden))
}

const (
	longestTabName = 80
	mostTabs       = 50
)

// isTabStrip reports whether an element holds the names of tabs and none of their panels.
func isTabStrip(n *node) bool {
	if n.chars > mostTabs*longestTabName || n.marked(holdsVerbatim|holdsSentence|holdsReference) {
		return false
	}
	// The search for "ab" is quick, and spares most classes from being split into words.
	class := classOf(n)
	if n.attr("role") != "tablist" && (!strings.Contains(class, "ab") || !hasWord(class, "tab", "tabs", "tabbed", "tablist")) {
		return false
	}
	tabs := partsOf(n)
	return len(tabs) > 1 && !slices.ContainsFunc(tabs, func(tab *node) bool {
		return tab.chars > longestTabName || tab.attr("role") == "tabpanel" || tab.attr("role") == "tablist" || tab.marked(hidden) || tab.is(list)
	})
}

// partsOf lists the children that have text, looking through wrappers. It gives none if there are more than mostTabs.
func partsOf(n *node) []*node {
	parts := siblingsWithText(n.first)
	if len(parts) == 1 && !parts[0].isText {
		return partsOf(parts[0])
	}
	return parts
}

func siblingsWithText(first *node) []*node {
	var parts []*node
	for n := first; n != nil; n = n.next {
		if n.chars > 0 && !n.marked(unreadable) {
			if len(parts) == mostTabs {
				return nil
			}
			parts = append(parts, n)
		}
	}
	return parts
}

// nameTabs moves each name from a strip to its panel, which it finds by id or else by order.
func nameTabs(strip *node, byID map[string]*node) {
	tabs := partsOf(strip)
	inOrder := panelsAfter(strip, len(tabs))
	holdsStrip := lineage(strip)
	for i, tab := range tabs {
		var panel *node
		tab.walk(unreadable, func(n *node) bool {
			if !leavesPage(n) {
				panel = cmp.Or(panel, byID[n.attr("aria-controls")], byID[strings.TrimPrefix(n.attr("href"), "#")])
			}
			return true
		})
		if panel == nil && inOrder != nil {
			panel = inOrder[i]
		}
		if panel == nil || holdsStrip[panel] || panel.is(heading) {
			continue
		}
		delete(byID, panel.attr("id"))
		openPanel(panel)
		tab.marks |= boilerplate | dispensable
		name := oneLine(tab.rawText(unreadable | hidden))
		if first := panel.find(unreadable, func(n *node) bool { return n.isText && n.chars > 0 }); first == nil || oneLine(first.data) != name {
			panel.prependLabel(name)
		}
	}
}

// prependLabel puts a name in bold above an element's contents.
func (n *node) prependLabel(name string) {
	if isCode(n) || n.tag == atom.Table || n.is(list) {
		// These take no paragraph.
		n.wrapInContainer()
	}
	n.prependChild(newElement(atom.P, newElement(atom.Strong, newText(name))))
}

// panelsAfter returns the count panels that follow a strip of tabs, side by side or in one container, or nil.
func panelsAfter(strip *node, count int) []*node {
	for nextReadable(strip) == nil && strip.parent.chars == strip.chars && strip.parent.tag != atom.Body {
		strip = strip.parent
	}
	next := nextReadable(strip)
	if next == nil {
		return nil
	}
	looksLikePanel := func(n *node) bool {
		return n.attr("role") == "tabpanel" || n.marked(hidden|disclosure|holdsVerbatim) || isCalled(n, "tab", "tabbed", "tabcontent", "tabpanel", "pane", "panel")
	}
	var following []*node
	for n := next; n != nil && len(following) <= count && looksLikePanel(n); n = nextReadable(n) {
		following = append(following, n)
	}
	if len(following) == count {
		return following
	}
	if inner := partsOf(next); len(inner) == count && !slices.ContainsFunc(inner, func(n *node) bool { return !looksLikePanel(n) }) {
		return inner
	}
	return nil
}
