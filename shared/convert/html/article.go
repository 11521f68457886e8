package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// shortestArticle is the least prose that can be a page's whole point.
const shortestArticle = 300

// runningText finds the one body of paragraphs that dominates a page, or returns nil.
func runningText(body *node, omit mark, genre genre) *node {
	text, flow := densest(body, omit)
	share := 0.6
	if genre == article {
		share = 0.3
	}
	isDominant := text.prose >= shortestArticle && exceeds(text.prose, share, body.prose) &&
		exceeds(text.prose, share/2, body.chars)
	if !isDominant || !exceeds(flow, 0.5, text.prose) {
		return nil
	}
	// One of several like parts is a post in a thread, or an article's share between two pictures.
	if whole := withTwins(text, body, omit); whole != text {
		if genre != article {
			return nil
		}
		text = whole
	}
	markAsides(text, omit)
	untrimmed := text.chars
	measure(text, omit|aside)
	if !exceeds(text.chars, 0.4, untrimmed) {
		return nil
	}
	return text
}

// densest finds the element with the highest flow: its prose, of which less counts with each level
// at which it is split among containers. Paragraphs side by side thus beat as many teasers.
func densest(body *node, omit mark) (best *node, bestFlow int32) {
	best = body
	var flowOf func(n *node) int32
	flowOf = func(n *node) int32 {
		flow := n.prose
		for child := range n.children(omit) {
			if child.prose == 0 {
				continue
			}
			below := child.prose
			if !isSetPiece(child) {
				below = flowOf(child)
			}
			if child.prose < n.prose && !isParagraph(child) {
				below = below / 5 * 3
			}
			flow += below - child.prose
		}
		if flow > bestFlow && !isParagraph(n) {
			best, bestFlow = n, flow
		}
		return max(flow, 0)
	}
	flowOf(body)
	return best, bestFlow
}

func isParagraph(n *node) bool {
	return n.tag == atom.P || n.tag == atom.Li || isCode(n) || n.is(list|heading)
}

// withTwins widens text to the nearest ancestor that holds more prose, if that prose is in an
// element like the one that holds text.
func withTwins(text, body *node, omit mark) *node {
	part := text
	for part != body && part.parent.prose == part.prose {
		part = part.parent
	}
	if part == body {
		return text
	}
	style := firstClass(part)
	for sibling := range part.parent.children(omit) {
		if sibling != part && sibling.prose > shortestArticle/2 && sibling.tag == part.tag && firstClass(sibling) == style &&
			(style != "" || part.tag != atom.Div) {
			return part.parent
		}
	}
	return text
}

func firstClass(n *node) string {
	first, _, _ := strings.Cut(strings.TrimSpace(classOf(n)), " ")
	return first
}

// markAsides sets aside the blocks of links, and takes back what is too much of the text to be aside.
func markAsides(text *node, omit mark) {
	text.walk(omit, func(n *node) bool {
		if n.tag == atom.Table || isCode(n) {
			return false
		}
		switch {
		case exceeds(n.prose, 0.25, text.prose):
			n.marks &^= aside
		case n.is(block) && !n.is(heading) && exceeds(n.linked, 0.8, n.chars):
			n.marks |= aside
		}
		return true
	})
}
