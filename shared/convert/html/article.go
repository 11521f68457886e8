package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// shortestArticle is the least prose that can be a page's whole point.
const shortestArticle = 300

// The shares of the prose around it that a body of paragraphs needs, on a page that says it is an
// article and on any other.
const (
	declaredShare   = 0.3
	undeclaredShare = 0.6
)

// runningText finds the one body of paragraphs that dominates a page, or returns nil.
func (l *pageLayout) runningText() *node {
	within := l.storyContainer()
	text, flow := densest(within, l.omit)
	share := undeclaredShare
	if l.genre == article {
		share = declaredShare
	}
	isDominant := text.prose >= shortestArticle && exceeds(text.prose, share, within.prose) &&
		exceeds(text.prose, share/2, within.chars)
	if !isDominant || !exceeds(flow, 0.5, text.prose) {
		return nil
	}
	// One of several like parts is a post in a thread, or an article's share between two pictures.
	whole := withTwins(text, within, l.omit)
	if whole != text && l.genre != article || exceeds(whole.linked, 0.6, whole.chars) {
		return nil
	}
	return whole
}

// storyContainer returns the article or main element that holds the headline and a text to go with it,
// or else the body.
func (l *pageLayout) storyContainer() *node {
	story := l.headline
	for story != nil && (!isArticle(story) || story.prose < shortestArticle) {
		story = story.parent
	}
	switch {
	case story != nil && (l.genre == article && story.prose >= 2*shortestArticle || l.isAmongTeasers(story)):
		return story
	case l.holdsHeadline[l.main] && (l.main.prose >= shortestArticle || l.genre != article):
		return l.main
	}
	return l.body
}

// isAmongTeasers reports whether most of the prose around a story is in teasers for others.
func (l *pageLayout) isAmongTeasers(story *node) bool {
	var teasers int32
	l.body.walk(l.omit, func(n *node) bool {
		if n != story && isTeaser(n) {
			teasers += n.prose
			return false
		}
		return n != story && n.marked(holdsTeaser)
	})
	return exceeds(teasers, 0.6, l.body.prose-story.prose)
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
			if isTeaser(child) {
				below /= 5
			} else if child.prose < n.prose && !isParagraph(child) {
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

// longestTeaser bounds the few lines that stand for another page.
const longestTeaser = 500

// isTeaser reports whether an element is a linked title with a few lines from another page.
func isTeaser(n *node) bool {
	return n.marked(holdsTeaser) && !n.marked(holdsHeading) && n.prose < longestTeaser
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
