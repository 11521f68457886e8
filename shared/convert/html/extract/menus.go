package extract

import (
	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// A quarter of a page's elements are in menus. This file finds them first, so that no later step need look inside.

// DropMenus leaves out the lists of links around a main element that has the headline and most of the text.
// It comes before the page is styled. The trace may be nil.
func DropMenus(doc *dom.Page, trace *Trace) {
	const shortestMenu = 40
	main := mainElement(doc.Body)
	if main == nil || !dom.Exceeds(weight(main), most, weight(doc.Body)) || main.Find(dom.Unreadable, dom.IsHeadline) == nil {
		return
	}
	x := extraction{trace: trace}
	for part := main; part != doc.Body; part = part.Parent {
		for sibling := range part.Parent.Children(dom.Unreadable) {
			sibling.Walk(dom.Unreadable, func(n *dom.Node) bool {
				if n == part || n.Linked < shortestMenu {
					return false
				}
				isMenu := n.Prose == 0 && dom.Exceeds(n.Linked, clearlyMost, n.Chars) && !n.Marked(dom.HoldsTeaser)
				return !isMenu || !x.drop(n, menu)
			})
		}
	}
}

// IsMenu reports whether an element is navigation that no rule takes into the main content of a page with other text.
func IsMenu(n *dom.Node) bool {
	if n.Marked(menu.marks) {
		return true
	}
	return (n.Tag == atom.Nav || n.Tag == atom.Footer && n.Linked > n.Chars/2 && n.Chars > longestProfile) && n.Prose == 0 &&
		!n.Marked(dom.HoldsSentence|dom.HoldsReference|dom.HoldsVerbatim) && n.Attr("role") != "tablist" &&
		!dom.IsCalled(n, contentsWords...) && !dom.IsCalled(n, tabStripWords...) && !isNote(n) && !isPager(n) && n.Attr("role") != "doc-toc"
}
