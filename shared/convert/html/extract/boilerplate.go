package extract

import (
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// dropByPurpose believes what elements call themselves. Later passes take back what is content after all.
func (x *extraction) dropByPurpose() {
	holdsMain, classes := dom.Lineage(x.main), classPurposes{}
	x.body.Walk(dom.Unreadable|dispensable, func(n *dom.Node) bool {
		if n.IsText || n.Chars == 0 || dom.IsCode(n) || n.Tag == atom.Math || n.Is(dom.Heading) || n.Tag == atom.Dt || isInSentence(n) {
			return false
		}
		if purpose := purposeOf(n, classes); purpose != 0 && n != x.body && !holdsMain[n] {
			x.believe(n, purpose)
			if purpose&boilerplate != 0 && x.isOpenDialog(n) {
				x.dialogs = append(x.dialogs, n)
			}
		}
		if x.genre == thread && !x.holdsHeadline[n] && !holdsMain[n] && isThreadFurniture(n) && x.drop(n, threadFurniture) {
			n.Marks &^= suspect
		}
		if x.genre == thread && isMemberStatistics(n) && x.drop(n, memberStatistics) {
			n.Marks &^= suspect
		}
		// Much of a page can be its menus, in which no name matters.
		isMenu := n.Tag == atom.Nav && n.Marked(boilerplate) && !dom.IsCalled(n, contentsWords...)
		return !isMenu && !hasColumnHeads(n)
	})
}

// dropCookieWall leaves out a banner with no telling name. It comes before the headline, has a button, and speaks of cookies.
func (x *extraction) dropCookieWall() {
	const longestBanner = 3000
	for part := x.headline; part != nil && part != x.body; part = part.Parent {
		if x.main != nil && x.main.Holds(part.Parent) {
			continue
		}
		for n := part.Parent.First; n != part; n = n.Next {
			mayBeBanner := n.Marked(dom.HoldsButton) && n.Prose > 0 && n.Chars < longestBanner && !n.Holds(x.main)
			if mayBeBanner && speaksOfCookies(n.RawText(dom.Unreadable)) {
				x.drop(n, cookieWall)
			}
		}
	}
}

// speaksOfCookies goes by the English word, which most languages borrow.
func speaksOfCookies(text string) bool { return strings.Contains(strings.ToLower(text), "cookie") }

// isInSentence reports whether an element is a few words of a paragraph, which cannot be taken out of it.
func isInSentence(n *dom.Node) bool {
	around := n.Parent
	isParagraph := around.Tag == atom.P || around.Tag == atom.Li || around.Tag == atom.Dd
	return isParagraph && !n.Is(dom.Block) && n.Tag != atom.Button && (around.Prose > 0 || around.Marked(dom.HoldsSentence)) && 2*n.Chars < around.Chars
}

// believe drops an element for as much of its purpose as its size and place allow.
func (x *extraction) believe(n *dom.Node, purpose dom.Mark) {
	if isConsent(n) && !x.holdsHeadline[n] && n.Chars < x.body.Chars && x.drop(n, cookieRequest) {
		return
	}
	if isIconLabel(n) && x.keep(n, iconLabel) {
		return
	}
	// What holds most of a page is not its menu, but it can be the comments on a short text.
	if x.isTooLarge(n) && x.keep(n, tooLarge) {
		purpose &= discussion
	}
	n.Marks |= purpose & suspect
	if purpose&aside != 0 {
		x.drop(n, asideName)
	}
	if purpose&discussion != 0 {
		x.drop(n, commentsName)
	}
	switch {
	case purpose&boilerplate == 0:
	case isLandmark(n):
		x.drop(n, landmark)
	case isSidebar(n):
		x.drop(n, sidebar)
	default:
		x.drop(n, boilerplateName)
	}
}

// isTooLarge reports whether an element holds too much of the page to be what it is called.
func (x *extraction) isTooLarge(n *dom.Node) bool {
	holds := func(share float64) bool {
		return dom.Exceeds(n.Prose, share, x.body.Prose) || dom.Exceeds(n.Unlinked(), share, x.body.Unlinked())
	}
	isInMain := x.main != nil && x.main.Holds(n)
	switch {
	case x.holdsHeadline[x.main] && !isInMain, x.isBesideOwnArticle(n),
		x.main != nil && !isInMain && x.main.Chars >= dom.ShortestProse && isLandmark(n):
		return false
	case isLandmark(n), n.Marked(dom.Hidden):
		// A footer can hold all the prose of a page of links.
		return holds(nearlyAll) && dom.Exceeds(n.Chars, most, x.body.Chars)
	case x.holdsHeadline[n]:
		return holds(much)
	}
	return holds(most) && (isInMain || !namesConsent(n)) ||
		isInMain && x.genre != article && dom.Exceeds(n.Chars, most, x.main.Chars)
}

// isBesideOwnArticle reports whether an element is a sidebar next to the article that has the headline and some prose.
func (x *extraction) isBesideOwnArticle(n *dom.Node) bool {
	if x.headline == nil || !isSidebar(n) || x.holdsHeadline[n] {
		return false
	}
	own := dom.Enclosing(x.headline, isArticle)
	return own != nil && own.Prose > 0 && !own.Holds(n)
}
