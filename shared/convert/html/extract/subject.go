package extract

import (
	"slices"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// This file takes back what would be clutter on most pages, but is what this page is for.

// keepSubject judges an element that was dropped as boilerplate. isInside says that it is within the main content.
func (x *extraction) keepSubject(n *dom.Node, isInside bool) bool {
	if x.genre == article || n.Marked(dispensable) {
		return false
	}
	words := boilerplateWordsOf(n)
	return x.keepWithParts(n, words, x.subjectRule(n, words, isInside))
}

// keepWithParts also keeps the parts that are named after an element's words, as "menu-item" is.
func (x *extraction) keepWithParts(n *dom.Node, words []string, why *rule) bool {
	if !x.keep(n, why) {
		return false
	}
	n.Walk(dom.Unreadable, func(part *dom.Node) bool {
		if part.Marked(suspect) && !part.Has("role") && areAmong(boilerplateWordsOf(part), words) {
			x.keep(part, why)
		}
		return !part.Marked(boilerplate)
	})
	return true
}

func (x *extraction) subjectRule(n *dom.Node, words []string, isInside bool) *rule {
	const leastDescription = 200
	only := func(allowed ...string) bool { return !n.Has("role") && areAmong(words, allowed) }
	switch {
	case !n.Marked(suspect):
		isSheet := x.genre == merchandise && isInside && n.Attr("role") == "dialog" && !n.Marked(dom.HoldsField)
		return productSheet.when(isSheet && n.Prose >= leastDescription && !namesConsent(n))
	case n.Tag == atom.Aside:
		return quotedPage.when(x.genre == thread && (n.Linked > 0 && followsParagraph(n) || n.HasClass(isQuoteClass)))
	case only("menu") && n.Marked(dom.HoldsHeading) && n.Unlinked() >= dom.ShortestProse && !dom.Exceeds(n.Linked, much, n.Chars):
		return billOfFare
	case !isInside:
	case only(controlWords...) && n.Find(unseen, isRow) != nil:
		return listedRows
	case only("promo") && x.genre == undeclared && n.Prose > 0 && !n.Marked(dom.HoldsField):
		return ownPromotion
	case only("navigation") && n.Marked(dom.HoldsHeading) && n.Marked(dom.HoldsPicture):
		return pictureTiles
	case only(x.subjectWords...):
		return namedInHeadline
	}
	return nil
}

// areAmong reports whether there are some words, and all of them are allowed.
func areAmong(words, allowed []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(allowed, word) })
}

func boilerplateWordsOf(n *dom.Node) (words []string) {
	for word := range dom.NameWords(dom.ClassOf(n) + " " + n.Attr("id")) {
		if wordPurposes[word] == boilerplate {
			words = append(words, word)
		}
	}
	return words
}

// isRow tells an entry in a list, which has facts beside its links, from a page's number or a command.
func isRow(n *dom.Node) bool {
	const leastFacts = 15
	return isListRow(n) && n.Linked > 0 && n.Unlinked() >= leastFacts && !n.Marked(dom.HoldsField)
}

// followsParagraph reports whether an element stands in a text, as its first few parts show.
func followsParagraph(n *dom.Node) bool {
	first := dom.FirstElement(n.Parent)
	return first.Tag == atom.P || n.Parent.Attr("itemprop") == "text"
}
