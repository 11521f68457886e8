package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/style"
)

// This file keeps the facts that lists and apps state in boxes whose names sound like clutter.

// keepFacts looks again at what is left out of a page that is not running text.
func (x *extraction) keepFacts() {
	if x.omit&aside != 0 {
		return
	}
	hasCount := false
	x.root.Walk(unseen|dispensable, func(n *dom.Node) bool {
		if !n.Marked(x.omit) || x.keepFact(n) {
			// What stands around a post's text is for clarifyPosts to judge.
			return n.Chars > 0 && !isSetPiece(n) && (x.genre != thread || !isArticle(n))
		}
		hasCount = hasCount || x.keepCount(n)
		return false
	})
}

// A namedBox is an element that was left out, and the words in its name that are against it.
type namedBox struct {
	*dom.Node
	words []string
	// isInside is set within the main content, and isOfCard within one entry of a listing.
	isInside, isOfCard bool
}

// isNamed reports whether a name alone is against the box.
func (b namedBox) isNamed() bool { return b.Marked(suspect) && !b.Has("role") }

func (b namedBox) namesOnly(allowed ...string) bool { return b.isNamed() && areAmong(b.words, allowed) }

// isComment reports whether the box is left out only as a comment or a review.
func (b namedBox) isComment() bool { return b.isNamed() && !b.Marked(boilerplate) }

func (x *extraction) keepFact(n *dom.Node) bool {
	box := namedBox{
		Node: n, words: boilerplateWordsOf(n),
		isInside: x.root != x.body, isOfCard: isInCard(n) && n.Parent != x.body && !x.holdsHeadline[n.Parent],
	}
	why := x.boxRule(box)
	isBrief := n.Chars <= mostLabels && !n.Marked(dom.HoldsField|dom.HoldsButton)
	if why == nil && isBrief && (box.isInside || box.isOfCard || dom.Enclosing(n, isListRow) != nil) {
		why = cmp.Or(x.labelRule(box), x.figureRule(box))
	}
	return x.keepWithParts(n, box.words, why)
}

// boxRule knows a card that a further class singles out, a list of the latest or the best, and a sidebar of facts.
func (x *extraction) boxRule(b namedBox) *rule {
	n := b.Node
	switch {
	case b.namesOnly(statusWords...), b.namesOnly("promo"):
		if x.genre != thread && n.Marked(dom.HoldsHeading|dom.HoldsTeaser) && hasTwin(n, x.omit) {
			return markedCard
		}
	case isSheetLabel(n, x.omit):
		return factSheet
	}
	isSidebar := b.namesOnly("sidebar") || n.Tag == atom.Aside && len(b.words) == 0
	switch {
	case !b.isInside:
		return nil
	case b.namesOnly(rankingWords...):
		return rankedRows.when(x.genre == undeclared && !n.Marked(dom.HoldsPicture) && n.Find(unseen, isRow) != nil)
	case isSidebar && x.genre == thread:
		return factSheet.when(n.Chars <= longestFooter && n.Find(unseen, isOfTracker) != nil)
	case isSidebar:
		return factSheet.when(n.Chars <= longestFooter && x.genre != article && isFactSheet(n))
	}
	return figure.when(b.isNamed() && isTally(n))
}

// labelRule judges a few words that hold no link.
func (x *extraction) labelRule(b namedBox) *rule {
	n := b.Node
	switch {
	case n.Linked > 0:
		return nil
	case b.namesOnly(statusWords...), b.namesOnly("tooltip") && slices.ContainsFunc(tipKeys, n.Has):
		return statusLabel.when(!n.Marked(dom.HoldsHeading) && n.Tag != atom.Header)
	case b.namesOnly(messageWords...):
		return shownMessage.when(style.IsDrawn(x.doc) || followsInvalidField(n))
	case b.isNamed() && n.Tag == atom.Td:
		return plainWords.when(len(siblingsWithText(n.Parent.First)) > 1)
	}
	// What says no more than its name, as "Compare" does, is a control.
	isMatter := b.namesOnly(matterWords...) && !dom.HasWord(n.RawText(unseen), b.words...)
	return plainWords.when(b.isInside && x.genre == undeclared && n.Chars >= shortestFact && (isMatter || b.isComment()))
}

// figureRule judges a card's footer, and a few words with a number.
func (x *extraction) figureRule(b namedBox) *rule {
	n := b.Node
	switch {
	case x.genre == thread && !b.isOfCard:
		return nil
	case n.Tag == atom.Footer, b.namesOnly("footer"):
		isTotal := hasDigit(n) && n.Linked == 0 && n.Chars >= shortestFact
		return closingLine.when((b.isOfCard || isTotal) && !isMostlyLinks(n) && !strings.Contains(n.RawText(unseen), "©"))
	}
	mayCount := b.namesOnly(figureWords...) || b.isComment() || b.namesOnly(controlWords...) && b.isOfCard && n.Linked == 0
	return figure.when(mayCount && hasDigit(n))
}

// shortestFact passes over a bare initial or a step's number.
const shortestFact = 3

func isListRow(n *dom.Node) bool { return n.Tag == atom.Li || n.Tag == atom.Tr }

func hasDigit(n *dom.Node) bool { return strings.ContainsAny(n.RawText(unseen), "123456789") }

// isInCard reports whether an element is a part of one entry in a listing.
func isInCard(n *dom.Node) bool {
	return n.Parent.Marked(dom.HoldsPicture|dom.HoldsHeading|dom.HoldsTeaser) && n.Parent.Chars < longestTeaser
}

// isFactSheet tells the sidebar with a package's version and licence from a menu, a filter and other stories.
func isFactSheet(n *dom.Node) bool {
	return !dom.Exceeds(n.Linked, clearlyMost, n.Chars) && !n.Marked(dom.HoldsTeaser) && n.Find(unseen, func(part *dom.Node) bool {
		return isLandmark(part) || part.Tag == atom.Label || isFormField(part) && part.Attr("name") != "q"
	}) == nil
}

// isSheetLabel knows the name of a fact in a sidebar, which is also the dropdown that changes it. Its menu stays out.
func isSheetLabel(n *dom.Node, omit dom.Mark) bool {
	if !n.HasClass(func(class string) bool { return class == "dropdown" }) {
		return false
	}
	isSheet := func(outer *dom.Node) bool { return dom.IsCalled(outer, "sidebar") }
	label := dom.FirstElement(n)
	if label == nil || label.Chars > longestName || dom.Enclosing(n, isSheet) == nil {
		return false
	}
	options := dom.NextReadable(label)
	return options == nil || options.Marked(omit) && dom.NextReadable(options) == nil
}

func isOfTracker(n *dom.Node) bool { return dom.IsCalled(n, trackerWords...) }

// followsInvalidField reports whether a message is about a field that the server has refused.
// Any other such message waits, in a style sheet that we cannot see.
func followsInvalidField(n *dom.Node) bool {
	return n.Parent.HasClass(isInvalidClass) || hasSibling(n, func(field *dom.Node) bool {
		return field.Attr("aria-invalid") == "true" || field.HasClass(isInvalidClass)
	})
}

func isInvalidClass(class string) bool { return class == "is-invalid" || class == "has-error" }
