package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// mark is a set of reasons to leave a node out.
type mark uint8

const (
	// unreadable nodes hold no text for a reader: scripts, styles, drawings.
	unreadable mark = 1 << iota
	// hidden nodes are not shown when the page loads.
	hidden
	// chrome is what surrounds the content on every page of a site.
	chrome
	// discussion is the readers' comments: an appendix to an article, but all of a forum.
	discussion
	// aside is what a page sets beside its running text: captions, bylines, teasers.
	aside
)

// tally measures the text below a node, in bytes other than white space.
type tally struct {
	chars  int32
	linked int32
	// prose is the part of chars that stands in sentences rather than in labels and links.
	prose int32
}

func (t tally) unlinked() int32 {
	return t.chars - t.linked
}

// shortestProse is the length of text, outside links, from which a block counts as sentences.
const shortestProse = 50

// survey marks and measures the body.
func survey(doc *page) {
	doc.body.walk(0, func(n *node) bool {
		switch {
		case n.isText:
			n.chars = visibleLength(n.data)
		case n.is(opaque) && !n.has("shadowrootmode"):
			n.marks = unreadable
			return false
		case n != doc.body && isHidden(n):
			n.marks = hidden
		}
		return true
	})
	measure(doc.body, unreadable)
}

func visibleLength(text string) int32 {
	var length int32
	for i := range len(text) {
		if text[i] > ' ' {
			length++
		}
	}
	return length
}

func isHidden(n *node) bool {
	if value, found := n.lookup("hidden"); found && value != "until-found" || n.tag == atom.Noscript {
		return true
	}
	style := strings.ReplaceAll(n.attr("style"), " ", "")
	return strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden")
}

// measure tallies n and all below it. A node with a mark in omit has its own tally but adds nothing
// to its parent's. It returns the unlinked text that belongs to the block around n.
func measure(n *node, omit mark) (loose int32) {
	if n.isText {
		return n.chars
	}
	n.tally = tally{}
	for child := range n.children(unreadable) {
		childLoose := measure(child, omit)
		if child.marks&omit == 0 {
			loose += childLoose
			n.chars += child.chars
			n.linked += child.linked
			n.prose += child.prose
		}
	}
	switch {
	case n.tag == atom.A && n.has("href"):
		n.linked = n.chars
		n.prose /= 2
		return 0
	case n.is(block):
		if loose >= shortestProse {
			n.prose += loose
		}
		return 0
	}
	return loose
}
