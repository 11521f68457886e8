package html

import (
	"strings"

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
func clarifyPosts(root *node, omit mark) {
	// hasByline is set from a saved byline to the post's text. Forums have one for each size of screen.
	hasByline := false
	root.walk(omit&^boilerplate, func(n *node) bool {
		switch {
		case n.marked(boilerplate):
			hasByline = hasByline || keepByline(n)
			return false
		case n.isText:
			hasByline = hasByline && n.chars == 0
		case isQuotation(n):
			n.tag = atom.Blockquote
			return false
		}
		return !isSetPiece(n)
	})
}

// isQuotation reports whether an element quotes another post, and has only its class to say so.
func isQuotation(n *node) bool {
	return n.tag == atom.Div && n.parent.tag != atom.Blockquote &&
		n.hasClass(func(class string) bool { return class == "quote" || class == "bbcode_quote" }) &&
		n.find(unreadable, tagged(atom.Blockquote)) == nil
}

// isThreadFurniture reports whether an element is a member's signature, or a list of other threads.
func isThreadFurniture(n *node) bool {
	return !n.marked(holdsVerbatim) && (isCalled(n, "signature") || isMostlyLinks(n) && isCalled(n, "related", "similar", "suggested"))
}

// isMemberStatistics reports whether an element says when an author joined, how often they post, and the like.
func isMemberStatistics(n *node) bool {
	return n.prose == 0 && n.chars <= longestProfile && isCalled(n, "extra", "extras", "stats", "statistics", "userstats") &&
		isCalled(n, "user", "userinfo", "userstats", "author", "member")
}

// keepByline cuts a box that was left out down to its author and date, if it names only one person.
func keepByline(box *node) (keptAuthor bool) {
	if box.marked(dispensable) || box.tag == atom.Nav || isCalled(box, "reactions", "likes") {
		return false
	}
	measure(box, unreadable|hidden)
	if box.chars > longestProfile {
		return false
	}
	author, isOnlyAuthor := authorIn(box)
	date := box.find(unreadable|hidden, isDate)
	// A date in a sidebar or in a list of facts is the day on which the author joined.
	if date != nil && (box.tag == atom.Aside || enclosing(date, tagged(atom.Dd)) != nil) {
		date = nil
	}
	if !isOnlyAuthor || author == nil && date == nil {
		return false
	}
	// The words around a date say whether the post was written or edited then.
	for date != nil && date != box && !date.is(block) && date.parent.chars <= longestDate {
		date = date.parent
	}
	box.walk(unreadable|hidden, func(n *node) bool {
		isWhole := n == author || n == date
		if n.marks &^= boilerplate; !isWhole && !n.holds(author) && !n.holds(date) {
			n.marks |= boilerplate
			return false
		}
		return !isWhole
	})
	return author != nil
}

// authorIn returns the first link to a member in a box, or nil, and whether all such links lead to one member.
func authorIn(box *node) (author *node, isOnlyAuthor bool) {
	isOnlyAuthor = true
	box.walk(unreadable|hidden, func(n *node) bool {
		if !isAuthor(n) {
			return true
		}
		if author == nil {
			author = n
		}
		isOnlyAuthor = isOnlyAuthor && strings.HasPrefix(n.attr("href"), strings.TrimSuffix(author.attr("href"), "/"))
		return false
	})
	return author, isOnlyAuthor
}

// isAuthor reports whether an element is a link that bears a member's name, rather than an avatar's initial.
func isAuthor(n *node) bool {
	if n.tag != atom.A || n.chars < 2 || n.chars > longestName {
		return false
	}
	return hasWord(n.attr("href"), "user", "users", "member", "members", "profile") || isCalled(n, "author", "username") ||
		isCalled(n.parent, "author", "username", "user")
}

func isDate(n *node) bool {
	return !n.isText && n.chars > 0 && n.chars <= longestDate &&
		(n.tag == atom.Time || isCalled(n, "date", "time", "datetime", "timestamp", "relativetime", "timeago"))
}
