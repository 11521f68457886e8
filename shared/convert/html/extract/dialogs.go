package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/style"
)

// isOpenDialog reports whether an element is a dialog that is known to be on screen. Without a browser the page
// must say so, since a style sheet that was not fetched hides most of them.
func (x *extraction) isOpenDialog(n *dom.Node) bool {
	if n.Tag == atom.Dialog {
		return n.Has("open")
	}
	role := n.Attr("role")
	isDialog, isShown := role == "dialog" || role == "alertdialog", false
	for class := range dom.Classes(dom.ClassOf(n)) {
		isDialog, isShown = isDialog || class == "modal", isShown || style.IsShownState(class)
	}
	return isDialog && (isShown || style.IsDrawn(x.doc))
}

// dialogNote says that the content lacks a dialog, which is the first thing that a reader sees. One about cookies needs no note.
func (x *extraction) dialogNote(content dom.Scope) string {
	var judged *dom.Node
	for _, n := range x.dialogs {
		if judged != nil && judged.Holds(n) {
			continue
		}
		judged = n
		isLost := !slices.ContainsFunc(content.Roots, func(root *dom.Node) bool { return root.Holds(n) || n.Holds(root) })
		isSeen := true
		for part := n; part != x.body; part = part.Parent {
			isLost = isLost || part.Marked(x.omit) && !part.Holds(x.root)
			isSeen = isSeen && !part.Marked(unseen)
		}
		if !isLost || !isSeen || isConsent(n) {
			continue
		}
		if text := n.RawText(unseen); strings.TrimSpace(text) != "" && !speaksOfCookies(text) {
			return "The page shows a dialog, which was left out. Use full_page to read it."
		}
	}
	return ""
}
