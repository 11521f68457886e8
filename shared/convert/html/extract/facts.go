package extract

import (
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

func (x *extraction) keepFact(n *dom.Node) bool {
	words := boilerplateWordsOf(n)
	return x.keepWithParts(n, words, x.factRule(n, words))
}

// factRule judges an element by what it holds, and by the words in its name that are against it.
func (x *extraction) factRule(n *dom.Node, words []string) *rule {
	const shortestLine = 3
	isNamed := n.Marked(suspect) && !n.Has("role")
	only := func(allowed []string) bool { return isNamed && areAmong(words, allowed) }
	isInside := x.root != x.body
	isOfCard := isInCard(n) && n.Parent != x.body && !x.holdsHeadline[n.Parent]
	isBrief := n.Chars <= mostLabels && !n.Marked(dom.HoldsField|dom.HoldsButton)
	switch {
	case (only(statusWords) || only(promotionWords)) && x.genre != thread && n.Marked(dom.HoldsHeading|dom.HoldsTeaser) &&
		hasTwin(n, x.omit):
		// A further class singles it out, as it does the popular plan.
		return markedCard
	case isInside && only(rankingWords) && x.genre == undeclared && n.Find(unseen, isRow) != nil:
		return rankedRows
	case isInside && x.genre != article && (only(sidebarWords) || n.Tag == atom.Aside && len(words) == 0) && n.Chars <= longestFooter:
		return factSheet.when(x.genre == thread && n.Find(unseen, isOfTracker) != nil || x.genre != thread && isFactSheet(n))
	case isNamed && isSheetLabel(n, x.omit):
		return factSheet
	case isInside && isNamed && isTally(n):
		return figure
	case !isBrief, !isInside && !isOfCard && dom.Enclosing(n, dom.Tagged(atom.Li, atom.Tr)) == nil:
	case n.Linked == 0 && !n.Marked(dom.HoldsHeading) && n.Tag != atom.Header && (only(statusWords) || only(tipWords) && hasOwnTip(n)):
		return statusLabel
	case only(messageWords) && n.Linked == 0 && (style.IsDrawn(x.doc) || followsInvalidField(n)):
		return shownMessage
	case x.genre == thread && !isOfCard:
	case n.Tag == atom.Footer || only(footerWords):
		return closingLine.when(!isMostlyLinks(n) && (isOfCard || hasDigit(n) && n.Linked == 0 && n.Chars > shortestLine) &&
			!strings.Contains(n.RawText(unseen), "©"))
	case only(figureWords), only(controlWords) && isOfCard && n.Linked == 0, isNamed && !n.Marked(boilerplate):
		return figure.when(hasDigit(n))
	}
	return nil
}

// isIconLabel reports whether a few words for screen readers say what a sign beside them shows, as "Not included" does.
// The labels of controls only repeat or extend their names.
func isIconLabel(n *dom.Node) bool {
	const longestLabel = 40
	if n.Chars > longestLabel || n.Linked > 0 || !dom.NamesSpoken(dom.ClassOf(n)) || dom.Enclosing(n, isClickable) != nil {
		return false
	}
	isSign := func(part *dom.Node) bool {
		for ; part != nil && part.Chars == 0 && !isClickable(part); part = dom.FirstElement(part) {
			if part.Tag == atom.Svg || part.Tag == atom.I || part.Tag == atom.Span && dom.IsCalled(part, "icon") ||
				part.Tag == atom.Img && part.Attr("alt") == "" && n.Parent.Chars == n.Chars {
				return true
			}
		}
		return false
	}
	isCell := n.Parent.Chars == n.Chars && (n.Parent.Tag == atom.Td || n.Parent.Tag == atom.Dd)
	return (isCell || hasSibling(n, isSign)) && !dom.HasWord(n.RawText(unseen), "loading", "image", "photo")
}

func isClickable(n *dom.Node) bool {
	return n.Tag == atom.A || n.Tag == atom.Label || n.Tag == atom.Summary || isControl(n)
}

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
	isSheet := func(outer *dom.Node) bool { return dom.IsCalled(outer, sidebarWords...) }
	label := dom.FirstElement(n)
	if label == nil || label.Chars > longestName || dom.Enclosing(n, isSheet) == nil {
		return false
	}
	options := dom.NextReadable(label)
	return options == nil || options.Marked(omit) && dom.NextReadable(options) == nil
}

func isOfTracker(n *dom.Node) bool { return dom.IsCalled(n, trackerWords...) }

// hasOwnTip tells the words that show a tip from the tip itself.
func hasOwnTip(n *dom.Node) bool {
	return slices.ContainsFunc(tipKeys, n.Has)
}

// followsInvalidField reports whether a message is about a field that the server has refused.
// Any other such message waits, in a style sheet that we cannot see.
func followsInvalidField(n *dom.Node) bool {
	return n.Parent.HasClass(isInvalidClass) || hasSibling(n, func(field *dom.Node) bool {
		return field.Attr("aria-invalid") == "true" || field.HasClass(isInvalidClass)
	})
}

func isInvalidClass(class string) bool { return class == "is-invalid" || class == "has-error" }
