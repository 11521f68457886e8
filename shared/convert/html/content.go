package html

import (
	"net/url"

	"golang.org/x/net/html/atom"
)

// mainContent gives an article's running text, and of any other page the region that holds its
// substance. In doubt it gives the region, since lost content costs more than clutter.
func mainContent(doc *page, address *url.URL) scope {
	body, genre := doc.body, genreOf(doc, address)
	revealContent(body)
	markPurposes(body)
	restoreIfGutted(body)
	if genre == undeclared {
		keepFirstPrice(body)
	}

	omit := unreadable | hidden | chrome
	measure(body, omit)
	allProse := body.prose
	measure(body, omit|discussion)
	prices := countPrices(body, omit|discussion)
	// Comments are an appendix to an article or a product. Anywhere else they may be the point.
	isAppendix := body.prose >= shortestArticle && (genre == article || prices > 0)
	if genre != thread && (isAppendix || allProse == body.prose) {
		omit |= discussion
	} else {
		genre = thread
		measure(body, omit)
	}

	if genre == article || genre == undeclared && prices == 0 {
		// A stray price or two beside an article is an advertisement; more is a shop.
		if text := runningText(body, omit, genre); text != nil && prices-countPrices(text, omit) <= 2 {
			return scope{roots: []*node{text}, omit: omit | aside}
		}
		measure(body, omit)
	}
	if body.chars == 0 {
		return scope{roots: []*node{body}, omit: unreadable}
	}
	region := mainRegion(body, omit, genre)
	tidyRegion(region, omit)
	return scope{roots: []*node{region}, omit: omit}
}

func exceeds(part int32, share float64, whole int32) bool {
	return float64(part) > share*float64(whole)
}

// revealContent shows what a server rendered into hidden containers for a script to move in place.
func revealContent(body *node) {
	all := body.tally
	measure(body, unreadable|hidden)
	isBare := body.prose == 0 && !exceeds(body.unlinked(), 0.5, all.unlinked())
	measure(body, unreadable)
	body.walk(unreadable, func(n *node) bool {
		if n.tag == atom.Noscript {
			if exceeds(n.prose, 0.8, all.prose) && !isNotice(n) {
				n.marks &^= hidden
			}
		} else if isBare || exceeds(n.prose, 0.5, all.prose) {
			n.marks &^= hidden
		}
		return true
	})
	measure(body, unreadable|hidden)
}

// markPurposes believes what elements call themselves, unless they hold most of the page.
func markPurposes(body *node) {
	holdsHeadline := lineage(body.find(unreadable|hidden, isHeadline))
	holdsMain := lineage(body.find(unreadable|hidden, func(n *node) bool { return isMain(n) && n.chars > 0 }))
	body.walk(unreadable, func(n *node) bool {
		if n.isText || n.chars == 0 || isCode(n) || isInSentence(n) {
			return false
		}
		holds := func(share float64) bool {
			return exceeds(n.prose, share, body.prose) || exceeds(n.unlinked(), share, body.unlinked())
		}
		purpose := purposeOf(n)
		switch {
		case n == body, holdsMain[n]:
			purpose = 0
		case isLandmark(n), n.marks&hidden != 0:
			// A footer can hold all the prose of a page of links.
			if holds(0.9) && exceeds(n.chars, 0.5, body.chars) {
				purpose &= discussion
			}
		case holds(0.5), holdsHeadline[n] && holds(0.25):
			purpose &= discussion
		}
		n.marks |= purpose
		return !hasColumnHeads(n)
	})
}

// restoreIfGutted stops believing names when together they would take nearly all of the prose.
func restoreIfGutted(body *node) {
	prose := body.prose
	var named []*node
	body.walk(unreadable|hidden, func(n *node) bool {
		switch {
		case n.marks&chrome == 0:
		case isLandmark(n):
			prose -= n.prose
			return false
		case exceeds(n.prose, 0.5, n.chars):
			named = append(named, n)
		}
		return true
	})
	measure(body, unreadable|hidden|chrome)
	if !exceeds(body.prose, 0.2, prose) {
		for _, n := range named {
			n.marks &^= chrome
		}
	}
}

// lineage is the set of n and its ancestors.
func lineage(n *node) map[*node]bool {
	set := map[*node]bool{}
	for ; n != nil; n = n.parent {
		set[n] = true
	}
	return set
}

func isInSentence(n *node) bool {
	return !n.is(block) && n.chars < shortestProse && n.parent.tag == atom.P && n.parent.prose > 0
}

// hasColumnHeads tells a table of data, whose cells are content whatever they are called.
func hasColumnHeads(n *node) bool {
	if n.tag != atom.Table {
		return false
	}
	first := n.find(unreadable, func(part *node) bool { return part.is(tableCell) || part.tag == atom.Table && part != n })
	return first != nil && first.tag == atom.Th
}

// mainRegion is the innermost container that holds most of the page's text and is marked as main or
// holds the headline. Without either sign it needs nearly all, and so does a part of a thread.
func mainRegion(body *node, omit mark, genre genre) *node {
	weight := func(n *node) int32 { return n.prose + n.unlinked() + n.linked/5 }
	holdsHeadline := lineage(body.find(omit, isHeadline))
	region := body
	body.walk(omit, func(n *node) bool {
		share := 0.85
		switch {
		case n.isText, isParagraph(n), n.tag == atom.Table && (hasColumnHeads(n) || n.chars < longestDataCell):
			return false
		case isMain(n):
			share = 0.45
		case genre == thread:
			share = 0.95
		case holdsHeadline[n]:
			share = 0.6
		case len(holdsHeadline) > 0:
			return true
		}
		if n.tag != atom.Tr && !n.is(tableRowGroup) && exceeds(weight(n), share, weight(body)) {
			region = n
		}
		return true
	})
	return withTwins(region, body, omit)
}

func isHeadline(n *node) bool {
	return n.tag == atom.H1 && n.chars > 0
}

// isSetPiece reports whether an element makes sense only as a whole.
func isSetPiece(n *node) bool {
	return isCode(n) || hasColumnHeads(n)
}

// tidyRegion opens collapsed panels of text, such as tabs and FAQs, and drops buttons.
func tidyRegion(region *node, omit mark) {
	const longestButton = 25
	region.walk(omit&^hidden, func(n *node) bool {
		switch {
		case n.marks&hidden != 0:
			if n.tag == atom.Noscript || !exceeds(n.prose, 0.7, n.chars) {
				return false
			}
			n.marks &^= hidden
		case n.tag == atom.Button:
			if n.chars < longestButton && !n.parent.is(heading) && countPrices(n, omit) == 0 {
				n.marks |= chrome
			}
			return false
		}
		return !isSetPiece(n)
	})
}
