package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/money"
	"foura-mcp/shared/convert/html/dom"
)

// gapBetween says what must part two neighbours on a line, which a style sheet spaces out or draws boxes around.
func (r *renderer) gapBetween(left, right *dom.Node) gap {
	isInRow := right.Parent.Looks(dom.Row)
	switch {
	case left.Is(dom.Block) || right.Is(dom.Block), left.IsText && right.IsText:
	case isInRow && isOneWord(left, right):
	case (isInRow && !left.IsText && !right.IsText || areItems(left, right)) && !r.inHeading && areValues(left, right):
		return itemGap
	case isInRow, r.touchesWord() && (standApart(left, right) || isSetOff(left, right)):
		return wordGap
	}
	return noGap
}

// isOneWord reports whether two boxes are parts of a price, or letters that are animated one by one.
func isOneWord(left, right *dom.Node) bool {
	before, after := lastText(left), firstText(right)
	isLetters := left.Chars == 1 && right.Chars == 1 && !isDigits(strings.TrimSpace(before)) && !isDigits(strings.TrimSpace(after))
	return isLetters || money.IsCurrency(before) && left.Chars <= longestScript || strings.HasPrefix(after, ".") || strings.HasPrefix(after, ",")
}

// areItems reports whether two neighbours outside a sentence are badges, or links whose words would run together.
func areItems(left, right *dom.Node) bool {
	holder := dom.Enclosing(right, dom.OfKind(dom.Block))
	if holder == nil || holder.Prose > 0 || holder.Tag == atom.Dt || holder.Tag == atom.P && holder.Marked(dom.HoldsSentence) {
		return false
	}
	if isBadge(left) || isBadge(right) {
		return true
	}
	isPhrase := func(n *dom.Node) bool {
		return n.Chars <= longestRepeat && strings.Contains(dom.OneLine(n.RawText(dom.Unreadable)), " ")
	}
	return left.Linked == left.Chars && right.Linked == right.Chars && (isPhrase(left) || isPhrase(right)) &&
		(left.Attr("href") == "" || left.Attr("href") != right.Attr("href"))
}

// isBadge looks through the link or the box around a label.
func isBadge(n *dom.Node) bool {
	const deepest = 3
	for depth := 0; n != nil && !n.IsText && depth < deepest; depth, n = depth+1, dom.OnlyChild(n) {
		if dom.HasWord(dom.ClassOf(n), "badge", "badges", "label", "labels", "tag", "tags", "chip", "pill") && n.Tag != atom.Label {
			return true
		}
	}
	return false
}

// areValues reports whether no punctuation parts two neighbours already.
func areValues(left, right *dom.Node) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(edgeText(left, true)))
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(edgeText(right, false)))
	return (isWordRune(last) || strings.ContainsRune(")%", last) || unicode.Is(unicode.Sc, last)) &&
		(isWordRune(first) || first == '#' || unicode.Is(unicode.Sc, first))
}

// edgeText is the first or the last text in a node that is not blank.
func edgeText(n *dom.Node, isLast bool) string {
	for n != nil && !n.IsText {
		var edge *dom.Node
		for child := range n.Children(dom.Unreadable) {
			if child.Chars > 0 && (edge == nil || isLast) {
				edge = child
			}
		}
		n = edge
	}
	if n == nil {
		return ""
	}
	return n.Data
}

// standApart reports whether two elements with no space between them are separate labels, which
// a style sheet spaces out, rather than parts of one word or one name.
func standApart(left, right *dom.Node) bool {
	if (!isLabel(left) || !isLabel(right)) && !areLinkBoxes(left, right) {
		return false
	}
	before, after := lastText(left), firstText(right)
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	endsSentence := last == '.' && unicode.IsUpper(first) && strings.Contains(before, " ")
	isJoined := strings.ContainsRune(".([{<_/\\-*@#=", last) || strings.ContainsRune(".,;:([)]}>_/=", first) ||
		strings.HasSuffix(before, "::") || strings.HasSuffix(before, "->")
	return endsSentence || !isJoined
}

// isSetOff knows a label for screen readers, which is no part of the word beside it, and a badge after a name.
func isSetOff(left, right *dom.Node) bool {
	first, _ := utf8.DecodeRuneInString(firstText(right))
	return (isWordRune(first) || unicode.Is(unicode.Sc, first)) && (dom.NamesSpoken(dom.ClassOf(left)) || dom.NamesSpoken(dom.ClassOf(right)) ||
		left.Tag == atom.A && right.Tag == atom.Span && (right.Has("title") || isBadge(right)))
}

// areLinkBoxes knows a row of links, each in a box of its own, where one that leads nowhere is plain text.
func areLinkBoxes(left, right *dom.Node) bool {
	return left.Tag == atom.Span && right.Tag == atom.Span && left.Parent.Tag == atom.Span && left.Chars > 1 && right.Chars > 1 &&
		(left.Linked == left.Chars || right.Linked == right.Chars) && dom.Enclosing(left, isLink) == nil
}

func isLabel(n *dom.Node) bool {
	switch n.Tag {
	case atom.A, atom.Button, atom.Label, atom.Time, atom.Del, atom.Ins, atom.S:
		return true
	}
	return n.Tag == atom.Span && n.Chars > 1 && n.Has("class") && n.Parent.Tag != atom.P && n.Parent.Tag != atom.Dt
}

func lastText(n *dom.Node) string {
	for n.First != nil {
		for n = n.First; n.Next != nil; {
			n = n.Next
		}
	}
	return firstText(n)
}
