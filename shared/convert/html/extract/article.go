package extract

import (
	"cmp"

	"foura-mcp/shared/convert/html/dom"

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
func (x *extraction) runningText() *dom.Node {
	within := x.storyContainer()
	text, flow := densest(within, x.omit)
	share := undeclaredShare
	if x.genre == article {
		share = declaredShare
	}
	isDominant := text.Prose >= shortestArticle && dom.Exceeds(text.Prose, share, within.Prose) &&
		dom.Exceeds(text.Prose, share/2, within.Chars)
	if !isDominant || !dom.Exceeds(flow, most, text.Prose) {
		return nil
	}
	// One of several like parts is a post in a thread, or an article's share between two pictures.
	whole := withTwins(text, within, x.omit)
	if whole != text && x.genre != article || dom.Exceeds(whole.Linked, clearlyMost, whole.Chars) {
		return nil
	}
	return whole
}

// storyContainer returns the article or main element that holds the headline and a text to go with it,
// or else the body.
func (x *extraction) storyContainer() *dom.Node {
	story := x.headline
	for story != nil && (!isArticle(story) || story.Prose < shortestArticle) {
		story = story.Parent
	}
	// Some sites make an article of each section, and the first one's heading may repeat the title.
	if story != nil && !dom.IsHeadline(x.headline) {
		story = cmp.Or(dom.Enclosing(story, isArticle), story)
	}
	switch {
	case story != nil && (x.genre == article && story.Prose >= 2*shortestArticle || x.isAmongTeasers(story)):
		return story
	case x.holdsHeadline[x.main] && (x.main.Prose >= shortestArticle || x.genre != article):
		return x.main
	}
	return x.body
}

// isAmongTeasers reports whether most of the prose around a story is in teasers for others.
func (x *extraction) isAmongTeasers(story *dom.Node) bool {
	var teasers int32
	x.body.Walk(x.omit, func(n *dom.Node) bool {
		if n != story && isTeaser(n) {
			teasers += n.Prose
			return false
		}
		return n != story && n.Marked(dom.HoldsTeaser)
	})
	return dom.Exceeds(teasers, clearlyMost, x.body.Prose-story.Prose)
}

// densest finds the element with the highest flow: its prose, of which less counts with each level
// at which it is split among containers. Paragraphs side by side thus beat as many teasers.
func densest(body *dom.Node, omit dom.Mark) (best *dom.Node, bestFlow int32) {
	best = body
	var flowOf func(n *dom.Node) int32
	flowOf = func(n *dom.Node) int32 {
		flow := n.Prose
		for child := range n.Children(omit) {
			if child.Prose == 0 {
				continue
			}
			below := child.Prose
			if !isSetPiece(child) {
				below = flowOf(child)
			}
			if isTeaser(child) {
				below /= 5
			} else if child.Prose < n.Prose && !isParagraph(child) {
				below = below / 5 * 3
			}
			flow += below - child.Prose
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
func isTeaser(n *dom.Node) bool {
	return n.Marked(dom.HoldsTeaser) && !n.Marked(dom.HoldsHeading) && n.Prose < longestTeaser
}

func isParagraph(n *dom.Node) bool {
	return n.Tag == atom.P || n.Tag == atom.Li || dom.IsCode(n) || n.Is(dom.List|dom.Heading)
}

// withTwins widens text to the nearest ancestor that holds more prose, if that prose is in an
// element like the one that holds text.
func withTwins(text, body *dom.Node, omit dom.Mark) *dom.Node {
	part := text
	for part != body && part.Parent.Prose == part.Prose {
		part = part.Parent
	}
	if part == body {
		return text
	}
	style := firstClass(part)
	for sibling := range part.Parent.Children(omit) {
		if sibling != part && sibling.Prose > shortestArticle/2 && sibling.Tag == part.Tag && firstClass(sibling) == style &&
			(style != "" || part.Tag != atom.Div) {
			return part.Parent
		}
	}
	return text
}

func firstClass(n *dom.Node) string {
	for class := range dom.Classes(dom.ClassOf(n)) {
		return class
	}
	return ""
}

// isManual reports whether an element has the code or terms of documentation, of which every part counts.
func isManual(n *dom.Node) bool {
	return n.Marked(dom.HoldsVerbatim) || n.Find(unseen|boilerplate, dom.Tagged(atom.Dt, atom.Code)) != nil
}
