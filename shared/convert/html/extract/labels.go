package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// This file tells the buttons and the labels for screen readers that say something from those that only act.

// longestButton bounds the words of a command.
const longestButton = 25

// dropButtons drops the buttons that are not a title, a price or a value.
func (x *extraction) dropButtons() {
	x.measure(x.root, x.omit)
	x.root.Walk(x.omit, func(n *dom.Node) bool {
		if n.Tag != atom.Button && (n.Tag != atom.A || n.Attr("role") != "button" || n.Has("href")) {
			return !isSetPiece(n)
		}
		// A row of empty buttons would each search the rest of the row for a panel.
		isTitle := n.Marked(dom.HoldsHeading) || n.Parent.Is(dom.Heading) && !dom.IsCalled(n, "copy") ||
			n.Chars > 0 && opensPanel(n) || n.Linked > 0 && n.Has("aria-expanded")
		isShort := n.Chars < longestButton || n.Chars < mostLabels && strings.Contains(dom.ClassOf(n), "icon-only")
		if isShort && !isTitle && countPrices(n, x.omit) == 0 && !x.keep(n, valueButton.when(x.omit&aside == 0 && isValue(n))) {
			x.drop(n, button)
		}
		return false
	})
}

// isValue tells a button that says something from one that only acts: the choice in force, a state, a badge, a figure
// or the name of its row.
func isValue(button *dom.Node) bool {
	if button.Chars == 0 || button.Chars >= longestButton {
		return false
	}
	text := strings.TrimSpace(button.RawText(unseen))
	if strings.Trim(text, "0123456789") == "" || dom.HasWord(text, stepWords...) {
		return false
	}
	row := dom.Enclosing(button, isListRow)
	isText := func(n *dom.Node) bool { return n.IsText && n.Chars > 0 }
	if button.Has("disabled") { // Among others, it would read as a choice that is open.
		return isInCard(button) && !hasSibling(button, func(n *dom.Node) bool { return n != button && n.Marked(dom.HoldsButton) })
	}
	return hasDigit(button) || button.Attr("aria-pressed") == "true" || button.Attr("role") == "combobox" ||
		row != nil && (dom.IsCalled(button, badgeWords...) || row.Chars > button.Chars && row.Chars < longestTeaser && !button.Has("aria-expanded") &&
			button.Holds(row.Find(unseen, isText)))
}

// isIconLabel reports whether a few words for screen readers say what a sign beside them shows, as "Not included" does.
// The labels of controls only repeat or extend their names.
func isIconLabel(n *dom.Node) bool {
	const longestLabel = 40
	if n.Chars > longestLabel || n.Linked > 0 || !dom.NamesSpoken(dom.ClassOf(n)) || dom.Enclosing(n, isClickable) != nil {
		return false
	}
	isSign := func(part *dom.Node) bool {
		for ; part != nil && part.Chars == 0 && !isClickable(part); part = dom.FirstElement(part) {
			if part.Tag == atom.Svg || part.Tag == atom.I || part.Tag == atom.Span && dom.IsCalled(part, "icon") ||
				part.Tag == atom.Img && part.Attr("alt") == "" && n.Parent.Chars == n.Chars {
				return true
			}
		}
		return false
	}
	isCell := n.Parent.Chars == n.Chars && (n.Parent.Tag == atom.Td || n.Parent.Tag == atom.Dd)
	return (isCell || hasSibling(n, isSign)) && !dom.HasWord(n.RawText(unseen), "loading", "image", "photo")
}

func isClickable(n *dom.Node) bool {
	return n.Tag == atom.A || n.Tag == atom.Label || n.Tag == atom.Summary || isControl(n)
}
