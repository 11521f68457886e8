package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// longestTitle bounds the text of what opens a panel.
const longestTitle = 200

// isControl reports whether a click on an element does something on the page.
func isControl(n *dom.Node) bool {
	return n.Tag == atom.Button || n.Keys != 0 && (n.Has("aria-expanded") || n.Has("aria-controls") || n.Has("onclick") ||
		n.Has("@click") || n.Has("x-on:click") ||
		n.Attr("role") == "button" || n.Tag == atom.Label && n.Has("for") ||
		n.Tag == atom.A && (!dom.LeavesPage(n) || dom.HasScheme(n.Attr("href"), "javascript:")))
}

// panelOf returns what a heading or a control opens, or nil.
func panelOf(opener *dom.Node, byID map[string]*dom.Node, hasScripts bool) *dom.Node {
	target := opener.Attr("href")
	if opener.Has("data-toggle") || opener.Has("data-bs-toggle") || opener.Has("data-target") {
		target = cmp.Or(opener.Attr("data-target"), opener.Attr("data-bs-target"), target)
	}
	if named := byID[opener.Attr("aria-controls")]; named != nil {
		return named
	}
	// A script names its panel in quotes.
	for id := range strings.FieldsFuncSeq(target+" "+opener.Attr("onclick"), func(c rune) bool { return strings.ContainsRune(` #'"()`, c) }) {
		if named := byID[id]; named != nil && named.Marked(dom.Hidden) && !dom.LeavesPage(opener) && !isAnotherView(named) {
			return named
		}
	}
	next := dom.NextReadable(opener)
	if next == nil && (opener.Parent.Chars == opener.Chars || opener.Attr("aria-expanded") == "false") && !opener.Parent.Is(dom.Heading) {
		if beside := dom.NextReadable(opener.Parent); beside != nil && beside.Marked(dom.Hidden) {
			next = beside
		}
	}
	switch {
	case next == nil, opener.Has("aria-expanded"):
		return next
	case !next.Marked(dom.Hidden | disclosure):
		return nil
	}
	// That hidden text follows a heading is not enough.
	isToggle := dom.IsCalled(opener, toggleWords...) || dom.IsCalled(opener.Parent, toggleWords...) ||
		(opener.Is(dom.Heading) || opener.Tag == atom.Dt) && (opener.Marked(dom.HoldsButton) || isControl(opener)) ||
		(hasScripts || isControl(opener)) && (looksLikeTitle(opener) || isTitleOf(opener, next))
	if isToggle || next.Marked(disclosure) {
		return next
	}
	return nil
}

// isForReading reports whether what a control opens is text to read, rather than a menu, a form or a message.
func isForReading(panel *dom.Node) bool {
	hasText := panel.Prose > 0 || panel.Marked(dom.HoldsSentence|dom.HoldsVerbatim|dom.HoldsReference) ||
		panel.Marked(dom.Hidden) && panel.Unlinked() >= dom.ShortestProse
	isForm := panel.Marked(dom.HoldsField) && panel.Prose < longestPitch
	return hasText && panel.Tag != atom.Noscript && !isMenuLike(panel) && !isForm && !isPopup(panel)
}

// showsMore reports whether a control is called or labelled "show more", or the like.
func showsMore(control *dom.Node) bool {
	const longestLabel = 40
	if control.Chars > longestLabel || control.Has("aria-haspopup") {
		return false
	}
	label := strings.ToLower(control.RawText(dom.Unreadable))
	return dom.IsCalled(control, "more", "expand", "expander", "ellipsis") || slices.ContainsFunc(moreWords, func(word string) bool {
		// Scripts without spaces, and dots, have no word's edge to look for.
		return strings.Contains(label, word) && (!isLetter(word[0]) || slices.Contains(strings.FieldsFunc(label, isNotLetter), word))
	})
}

// asksForMore knows the few words, such as "Read more" or "View all", that are a control whatever their element.
func asksForMore(n *dom.Node) bool {
	const shortestLabel, longestLabel = 6, 24
	label := n.First
	if n.Chars < shortestLabel || n.Chars > longestLabel || label == nil || label.Chars != n.Chars || !label.IsText {
		return false
	}
	verb, rest, _ := strings.Cut(strings.TrimSpace(label.Data), " ")
	object, _, _ := strings.Cut(rest, " ")
	return len(verb) <= len("continue") && dom.HasWord(verb, "read", "show", "see", "view", "load", "continue") &&
		dom.HasWord(object, "more", "all", "reading") && !dom.LeavesPage(n) && dom.Enclosing(n, dom.LeavesPage) == nil
}

// showsLess knows the control at the end of a text that "show more" has opened.
func showsLess(n *dom.Node) bool {
	const longestLabel = 12
	return n.Chars > 0 && n.Chars <= longestLabel && !n.IsText && (isControl(n) || dom.IsCalled(n, "less")) &&
		dom.HasWord(n.RawText(dom.Unreadable), "less", "fewer")
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

func isNotLetter(c rune) bool { return !unicode.IsLetter(c) }

// openRest shows what is hidden just before or after a control that shows more.
func (x *extraction) openRest(control *dom.Node) {
	const mostLevels, farthest = 2, 200
	for level := 0; level < mostLevels && control.Parent != x.body && control.Parent.Chars == control.Chars; level++ {
		control = control.Parent
	}
	// The whole text may be kept beside the box whose start the control ends.
	start := control
	for level := 0; level < mostLevels && start.Parent != x.body && dom.NextReadable(start) == nil; level++ {
		start = start.Parent
	}
	if whole := dom.NextReadable(start); start != control && whole != nil && whole.Marked(dom.Hidden) && whole.Prose > start.Prose {
		x.openBelow(whole, 0)
	}
	// The hidden siblings on either side count, and so does what the last one that is shown has hidden.
	var near []*dom.Node
	n := control.Parent.First
	for count := 0; n != control && count < farthest; n, count = n.Next, count+1 {
		if n.Chars > 0 && !n.Marked(dom.Hidden) {
			near = near[:0]
		}
		near = append(near, n)
	}
	if n != control {
		return
	}
	for n = dom.NextReadable(control); n != nil && n.Marked(dom.Hidden); n = dom.NextReadable(n) {
		near = append(near, n)
	}
	for _, part := range near {
		x.openBelow(part, mostLevels)
	}
}

func (x *extraction) openBelow(n *dom.Node, levels int) {
	switch {
	case n.Chars == 0:
	case n.Marked(dom.Hidden):
		if n.HiddenBy() <= dom.BySize && n.Tag != atom.Noscript && !n.Marked(dom.HoldsField) && (n.Tag == atom.Li || !isMenuLike(n)) && !isPopup(n) {
			x.reveal(n, showMore)
		}
	case levels > 0:
		for child := range n.Children(dom.Unreadable) {
			x.openBelow(child, levels-1)
		}
	}
}

// waitsItsTurn reports whether a hidden element is one of a set of cards, slides or steps, of which a script shows some.
// Another of the set is shown, and it is more than a bare sentence.
func waitsItsTurn(n *dom.Node) bool {
	isCard := n.Marked(dom.HoldsHeading|dom.HoldsTeaser|dom.HoldsPicture) || n.Tag == atom.Li || n.Tag == atom.Tr && n.Has("class")
	return isCard && n.HiddenBy() <= dom.BySize && !n.Marked(dom.HoldsField) && hasTwin(n, dom.Hidden) && !isAnotherView(n) && !isForOneScreen(n)
}

// hasTwin reports whether an element has a sibling of its own tag and first class that has no mark in omit.
func hasTwin(n *dom.Node, omit dom.Mark) bool {
	class := firstClass(n)
	return class != "" && hasSibling(n, func(twin *dom.Node) bool {
		return twin.Tag == n.Tag && twin.Chars > 0 && !twin.Marked(omit) && firstClass(twin) == class
	})
}

// hasSibling looks only at the start of a long row, so that each of its parts can ask.
func hasSibling(n *dom.Node, wanted func(*dom.Node) bool) bool {
	const farthest = 30
	for other, count := n.Parent.First, 0; other != nil && count < farthest; other, count = other.Next, count+1 {
		if wanted(other) {
			return true
		}
	}
	return false
}

// isForOneScreen reports whether an element's classes make it a copy for another size of screen.
func isForOneScreen(n *dom.Node) bool {
	return strings.Contains(dom.ClassOf(n), ":hidden") || dom.HasWord(dom.ClassOf(n), "mobile", "phone", "tablet", "none")
}

// isAnotherView knows what an app keeps of a view that it has left: a whole page, with its own headline.
func isAnotherView(n *dom.Node) bool {
	return n.Chars > 2*longestTeaser && n.Find(dom.Unreadable, dom.IsHeadline) != nil
}

// looksLikeTitle reports whether an element is a question, or a few words with the arrow that opens a panel.
func looksLikeTitle(n *dom.Node) bool {
	if n.Chars > longestTitle {
		return false
	}
	// A paragraph that asks something is a comment, perhaps followed by its own source.
	isQuestion := strings.HasSuffix(strings.TrimSpace(n.RawText(unseen)), "?") && n.Find(unseen, dom.Tagged(atom.P)) == nil
	return isQuestion || n.Find(0, func(part *dom.Node) bool { return !part.IsText && dom.IsCalled(part, toggleSigns...) }) != nil
}
