package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// tidy opens what the content hides, if that is prose or code, and drops its buttons and hidden labels.
func (x *extraction) tidy() {
	const longestButton, leastProse = 25, 0.7
	dom.Measure(x.root, x.omit)
	x.root.Walk(x.omit&^dom.Hidden, func(n *dom.Node) bool {
		switch {
		case n.Marked(dom.Hidden):
			isText := dom.Exceeds(n.Prose, leastProse, n.Chars) || n.Is(dom.Block) && n.Marked(dom.HoldsVerbatim)
			if n.Tag == atom.Noscript || !isText || isLandmark(n) || isStatusMessage(n) || !x.keep(n, hiddenProse) {
				return false
			}
		case n.Chars > 0 && dom.HasHidingClass(dom.ClassOf(n)) && (isStatusMessage(n) || isBareLabel(n, x.omit)):
			x.drop(n, hiddenLabel)
			return false
		case n.Tag == atom.Button:
			// A row of empty buttons would each search the rest of the row for a panel.
			isTitle := n.Marked(dom.HoldsHeading) || n.Parent.Is(dom.Heading) || n.Chars > 0 && opensPanel(n)
			if n.Chars < longestButton && !isTitle && countPrices(n, x.omit) == 0 {
				x.drop(n, button)
			}
			return false
		}
		return !isSetPiece(n)
	})
}

// isStatusMessage reports whether a hidden element waits for a script to show it when something
// happens. Until then it is not true, as "This topic has been deleted" is not.
func isStatusMessage(n *dom.Node) bool {
	const longestMessage = 300
	return n.Chars <= longestMessage && !n.Marked(dom.HoldsVerbatim) && (n.Attr("role") == "alert" || dom.IsCalled(n, statusWords...))
}

// isBareLabel reports whether an element is a few words, with no link, heading or price among them.
func isBareLabel(n *dom.Node, omit dom.Mark) bool {
	// Some sites call "hidden" the words in a line that are meant for screen readers.
	isSpoken := !n.Is(dom.Block) && !strings.Contains(dom.ClassOf(n), "d-none")
	return !isSpoken && n.Chars < dom.ShortestProse && n.Linked == 0 && !n.Marked(dom.Facts) && !n.Is(dom.TableCell) && countPrices(n, omit) == 0
}
