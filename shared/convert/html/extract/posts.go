package extract

import (
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// This file keeps the posts of a thread apart: who wrote each, when, and what it quotes.

const (
	// longestName bounds an author's name, and longestDate a date with the words around it.
	longestName = 40
	longestDate = 60
	// longestProfile bounds the box that describes a post's author.
	longestProfile = 600
)

// clarifyPosts marks what the posts quote, and saves their authors and dates. Forums put these in
// boxes that they call a signature, a menu, a sidebar or controls.
func (x *extraction) clarifyPosts() {
	if x.genre != thread {
		return
	}
	// hasByline is set from a saved byline to the post's text. Forums have one for each size of screen.
	hasByline := false
	x.root.Walk(x.omit&^boilerplate, func(n *dom.Node) bool {
		switch {
		case n.Marked(boilerplate):
			hasByline = hasByline || x.keepByline(n)
			return false
		case n.IsText:
			hasByline = hasByline && n.Chars == 0
		case isQuotation(n):
			n.Tag = atom.Blockquote
			return false
		}
		return !isSetPiece(n)
	})
}

// isQuotation reports whether an element quotes another post, and has only its class to say so.
func isQuotation(n *dom.Node) bool {
	return n.Tag == atom.Div && n.Parent.Tag != atom.Blockquote &&
		n.HasClass(isQuoteClass) && n.Find(dom.Unreadable, dom.Tagged(atom.Blockquote)) == nil
}

func isQuoteClass(class string) bool { return class == "quote" || class == "bbcode_quote" }

// isThreadFurniture reports whether an element is a member's signature, a post's commands or a list of other threads.
func isThreadFurniture(n *dom.Node) bool {
	return !n.Marked(dom.HoldsVerbatim) && (dom.IsCalled(n, "signature") || isMostlyLinks(n) && dom.IsCalled(n, otherThreadWords...) ||
		n.Tag == atom.Ul && n.Linked == n.Chars && dom.IsCalled(n, commandWords...))
}

// isMemberStatistics reports whether an element says when an author joined, how often they post, and the like.
func isMemberStatistics(n *dom.Node) bool {
	return n.Prose == 0 && n.Chars <= longestProfile && dom.IsCalled(n, statisticsWords...) &&
		dom.IsCalled(n, memberWords...)
}

// keepByline cuts a box that was left out down to its author and date, if it names only one person.
func (x *extraction) keepByline(box *dom.Node) (keptAuthor bool) {
	if box.Marked(dispensable) || box.Tag == atom.Nav || dom.IsCalled(box, reactionWords...) {
		return false
	}
	x.measure(box, unseen)
	if box.Chars > longestProfile {
		return false
	}
	author, isOnlyAuthor := authorIn(box)
	date := box.Find(unseen, isDate)
	// A date in a sidebar or in a list of facts is the day on which the author joined.
	if date != nil && (box.Tag == atom.Aside || dom.Enclosing(date, dom.Tagged(atom.Dd)) != nil) {
		date = nil
	}
	if !isOnlyAuthor || author == nil && date == nil {
		return false
	}
	// The words around a date say whether the post was written or edited then.
	for date != nil && date != box && !date.Is(dom.Block) && date.Parent.Chars <= longestDate {
		date = date.Parent
	}
	x.cutDown(box, byline, besideByline, author, date)
	return author != nil
}

// authorIn returns the first link to a member in a box, or nil, and whether all such links lead to one member.
func authorIn(box *dom.Node) (author *dom.Node, isOnlyAuthor bool) {
	isOnlyAuthor = true
	box.Walk(unseen, func(n *dom.Node) bool {
		if !isAuthor(n) {
			return true
		}
		if author == nil {
			author = n
		}
		isOnlyAuthor = isOnlyAuthor && strings.HasPrefix(n.Attr("href"), strings.TrimSuffix(author.Attr("href"), "/"))
		return false
	})
	return author, isOnlyAuthor
}

// isAuthor reports whether an element is a link that bears a member's name, rather than an avatar's initial.
func isAuthor(n *dom.Node) bool {
	if n.Tag != atom.A || n.Chars < 2 || n.Chars > longestName {
		return false
	}
	return dom.HasWord(n.Attr("href"), profileWords...) || dom.IsCalled(n, authorWords...) ||
		dom.IsCalled(n.Parent, authorBoxWords...)
}

func isDate(n *dom.Node) bool {
	return !n.IsText && n.Chars > 0 && n.Chars <= longestDate &&
		(n.Tag == atom.Time || dom.IsCalled(n, dateWords...))
}

// countReplies counts the innermost comments that hold a sentence, however short, and no form.
func countReplies(n *dom.Node, omit dom.Mark) (count int) {
	for child := range n.Children(omit) {
		if child.Marked(dom.HoldsSentence) {
			count += countReplies(child, omit)
		}
	}
	// An invitation to comment is none.
	if count == 0 && n.Marked(discussion) && !n.Marked(dom.HoldsField) &&
		(n.Chars > mostLabels || !dom.HasWord(n.RawText(omit), "comment", "comments", "review", "reviews")) {
		return 1
	}
	return count
}
