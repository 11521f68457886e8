package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// This file knows accordions and tabs by their shape, where generated classes and the roles say nothing.
// A message that waits for its moment has such a shape too, so each asks for prose and for no button to confirm with.

func isPlainPanel(n *dom.Node) bool {
	return n.HiddenBy() <= dom.BySize && !n.Marked(dom.HoldsField) && !isForOneScreen(n) &&
		(!n.Marked(dom.HoldsButton) || n.Prose >= shortestArticle)
}

// isTitleOf reports whether two elements are one item of an accordion: the title has a sign to open it by,
// or another item is like this one.
func isTitleOf(title, panel *dom.Node) bool {
	item := title.Parent
	if title.Chars > longestTitle || !isPlainPanel(panel) || panel.Parent != item {
		return false
	}
	if parts := siblingsWithText(item.First); len(parts) != 2 {
		return takesTurns(parts, title, panel)
	}
	isSign := func(n *dom.Node) bool {
		return n.Tag == atom.Svg || n.Tag == atom.I && n.Chars == 0 || n.IsText && strings.TrimSpace(n.Data) == "+"
	}
	isOpener := isControl(title) || title.Is(dom.Heading)
	isSigned := isOpener && title.Find(0, isSign) != nil || title.Has("data-w-id") || panel.Has("x-show") && isControl(title)
	return isSigned && panel.Prose > 0 || isRepeated(item, panel)
}

// takesTurns knows an accordion whose titles and panels all stand in one box.
func takesTurns(parts []*dom.Node, title, panel *dom.Node) bool {
	for i := 1; i < len(parts); i++ {
		if parts[i-1].Tag == title.Tag && firstClass(parts[i-1]) == firstClass(title) && parts[i].Marked(dom.Hidden|disclosure) &&
			isLikeItem(parts[i-1], parts[i], panel) {
			return firstClass(panel) != "" || title.Is(dom.Heading)
		}
	}
	return false
}

// isLikeItem reports whether a title has a panel like this one, with another text.
// What each card keeps to say later is the same in all.
func isLikeItem(title, its, panel *dom.Node) bool {
	return title.Chars <= longestTitle && !title.Marked(dom.Hidden) && its.Tag == panel.Tag && firstClass(its) == firstClass(panel) &&
		its.Chars != panel.Chars && its.Prose+panel.Prose > 0
}

// isRepeated looks for such an item in the boxes beside this one's.
func isRepeated(item, panel *dom.Node) bool {
	const farthest, mostCompared = 100, 3
	if item.Parent == nil || firstClass(panel) == "" {
		return false
	}
	isTwin := func(other *dom.Node) bool {
		return other != nil && other != item && other.Chars > 0 && other.Tag == item.Tag && firstClass(other) == firstClass(item)
	}
	isLike := func(other *dom.Node) bool {
		parts := siblingsWithText(other.First)
		return len(parts) == 2 && isLikeItem(parts[0], parts[1], panel)
	}
	other, compared := item.Parent.First, 0
	for count := 0; other != nil && count < farthest && compared < mostCompared; other, count = other.Next, count+1 {
		if isTwin(other) {
			if compared++; isLike(other) {
				return true
			}
		}
	}
	next := dom.NextReadable(item)
	return isTwin(next) && isLike(next)
}

// isUnnamedStrip reports whether an element has one short name for each of the like parts after it, of which one is shown.
func isUnnamedStrip(n *dom.Node) bool {
	next := dom.NextReadable(n)
	if next == nil || n.Prose > 0 || n.Chars > mostTabs*longestTabName || n.Marked(dom.HoldsSentence|dom.HoldsHeading) {
		return false
	}
	startsHidden := func(first *dom.Node) bool {
		if first != nil && (first.Chars == 0 || first.Marked(dom.Unreadable)) {
			first = dom.NextReadable(first)
		}
		return first != nil && (first.Marked(dom.Hidden) || precedesHidden(first))
	}
	if !startsHidden(next) && !startsHidden(next.First) {
		return false
	}
	var panels []*dom.Node
	for part := next; part != nil && len(panels) <= mostTabs && part.Tag == next.Tag && !part.IsText; part = dom.NextReadable(part) {
		if len(panels) > 0 && !part.Marked(dom.Hidden) && !panels[len(panels)-1].Marked(dom.Hidden) {
			break
		}
		panels = append(panels, part)
	}
	if len(panels) == 1 {
		panels = siblingsWithText(next.First)
	}
	hidden := slices.DeleteFunc(slices.Clone(panels), func(part *dom.Node) bool { return !part.Marked(dom.Hidden) })
	if len(hidden) == 0 || len(hidden) != len(panels)-1 || slices.ContainsFunc(hidden, func(part *dom.Node) bool {
		return part.Prose == 0 || !isPlainPanel(part) || isPopup(part) || part.Tag != panels[0].Tag
	}) {
		return false
	}
	tabs := partsOf(n)
	return len(tabs) == len(panels) && !slices.ContainsFunc(tabs, func(tab *dom.Node) bool {
		return tab.IsText || tab.Tag != tabs[0].Tag || tab.Chars > longestTabName || tab.Marked(dom.Hidden) || tab.Find(0, dom.LeavesPage) != nil
	})
}
