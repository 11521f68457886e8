package extract

import (
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// markPurposes marks what elements call themselves, and then acquits those that are content.
func (l *pageLayout) markPurposes() {
	holdsMain, classes := dom.Lineage(l.main), classPurposes{}
	l.markCookieWall()
	l.body.Walk(dom.Unreadable, func(n *dom.Node) bool {
		if n.IsText || n.Chars == 0 || dom.IsCode(n) || n.Tag == atom.Math || n.Is(dom.Heading) || n.Tag == atom.Dt || isInSentence(n) {
			return false
		}
		if purpose := purposeOf(n, classes); purpose != 0 && n != l.body && !holdsMain[n] {
			n.Marks |= l.believe(n, purpose)
		}
		if l.genre == thread && !l.holdsHeadline[n] && !holdsMain[n] && isThreadFurniture(n) {
			n.Marks = n.Marks&^suspect | boilerplate
		}
		if l.genre == thread && isMemberStatistics(n) {
			n.Marks = n.Marks&^suspect | boilerplate | dispensable
		}
		// Much of a page can be its menus, in which no name matters.
		isMenu := n.Tag == atom.Nav && n.Marked(boilerplate) && !dom.IsCalled(n, "toc", "contents")
		return !isMenu && !hasColumnHeads(n)
	})
	acquit(l.body, false)
}

// markCookieWall leaves out a banner with no telling name. It comes before the headline, has a
// button, and speaks of cookies, as most languages do in that word.
func (l *pageLayout) markCookieWall() {
	const longestBanner = 3000
	for part := l.headline; part != nil && part != l.body; part = part.Parent {
		if l.main != nil && l.main.Holds(part.Parent) {
			continue
		}
		for n := part.Parent.First; n != part; n = n.Next {
			mayBeBanner := n.Marked(dom.HoldsButton) && n.Prose > 0 && n.Chars < longestBanner && !n.Holds(l.main)
			if mayBeBanner && strings.Contains(strings.ToLower(n.RawText(dom.Unreadable)), "cookie") {
				n.Marks |= boilerplate | dispensable
			}
		}
	}
}

// believe returns as much of an element's purpose as its size and place allow. What holds most of
// a page is not its menu, whatever it is called, but it can be the comments on a short text.
func (l *pageLayout) believe(n *dom.Node, purpose dom.Mark) dom.Mark {
	const nearlyAll, most, much = 0.9, 0.5, 0.25
	holds := func(share float64) bool {
		return dom.Exceeds(n.Prose, share, l.body.Prose) || dom.Exceeds(n.Unlinked(), share, l.body.Unlinked())
	}
	isInMain := l.main != nil && l.main.Holds(n)
	var isTooLarge bool
	switch {
	case isConsent(n) && !l.holdsHeadline[n] && n.Chars < l.body.Chars:
		return boilerplate
	case l.holdsHeadline[l.main] && !isInMain:
	case isLandmark(n), n.Marked(dom.Hidden):
		// A footer can hold all the prose of a page of links.
		isTooLarge = holds(nearlyAll) && dom.Exceeds(n.Chars, most, l.body.Chars)
	case l.holdsHeadline[n]:
		isTooLarge = holds(much)
	default:
		isTooLarge = holds(most) && (isInMain || !namesConsent(n)) || isInMain && l.genre != article && dom.Exceeds(n.Chars, most, l.main.Chars)
	}
	if isTooLarge {
		return purpose & discussion
	}
	return purpose
}

// acquit takes back the marks that names alone gave to content. isInside says that n is known to
// be within the main content. Elsewhere a name such as "sidebar" is believed, except among paragraphs.
func acquit(n *dom.Node, isInside bool) {
	isInside = isInside || isMain(n) || isArticle(n)
	isAmongText := holdsParagraphs(n)
	var previous *dom.Node
	for child := range n.Children(dom.Unreadable) {
		if child.IsText || child.Chars == 0 {
			continue
		}
		mayBeContent := child.Marked(suspect) && (isInside || isAmongText || namesOnlyTopic(child))
		isAcquitted := mayBeContent && (isContent(child, previous) || isAmongText && isSection(child)) || isContentsList(child, previous)
		if isAcquitted {
			child.Marks &^= boilerplate | aside | suspect
			if child.Marked(discussion) && !isThreadOfComments(child, isAmongText) {
				child.Marks &^= discussion
			}
		}
		if !child.Marked(boilerplate) {
			acquit(child, isInside || isAcquitted)
		}
		previous = child
	}
}

// holdsParagraphs reports whether running text stands directly in n.
func holdsParagraphs(n *dom.Node) bool {
	for child := range n.Children(dom.Unreadable | dom.Hidden | suspect) {
		if child.Tag == atom.P && child.Prose > 0 || child.Tag == atom.Pre || child.Tag == atom.Dt {
			return true
		}
	}
	return false
}

const (
	// longestPitch is the prose with which a form may ask the reader to sign up or log in.
	longestPitch = 500
	// mostLabels is the text in a bar of dates, counts and names. More is a card or a list of facts.
	mostLabels = 150
)

// isContent judges an element by what it holds, whatever it is called. It is not content if it is
// a form, links that nothing leads to, teasers for other pages, or mere labels.
func isContent(n, previous *dom.Node) bool {
	switch {
	case n.Marked(dom.HoldsVerbatim), n.Tag == atom.Dd:
		return true
	case n.Tag == atom.Button, n.Tag == atom.Label:
		return opensPanel(n) || n.Prose > 0 || n.Marked(dom.HoldsHeading)
	case n.Marked(dom.HoldsField) && n.Prose < longestPitch:
		return false
	case n.Marked(dom.HoldsReference), n.Tag == atom.Table && n.Chars > longestTeaser, n.Tag == atom.Tr && n.Parent.Chars > longestTeaser:
		return true
	case isMostlyLinks(n):
		return isIntroduced(n, previous)
	case n.Marked(dom.HoldsTeaser) && !n.Marked(dom.HoldsHeading) && n.Tag != atom.Article:
		return false
	case dom.Exceeds(n.Prose, 0.3, n.Chars), holdsTable(n):
		return true
	case n.Linked == 0 && n.Marked(dom.HoldsSentence):
		return true
	}
	isPlain := !n.Marked(dom.HoldsButton) && !dom.Exceeds(n.Linked, 0.1, n.Chars)
	return isPlain && (n.Marked(dom.HoldsHeading) || n.Unlinked() > mostLabels)
}

// isSection reports whether an element has a heading of its own, and nothing to look at or fill in.
// Its heading leads to any links in it, as "See also" does.
func isSection(n *dom.Node) bool {
	return n.Marked(dom.HoldsHeading) && !n.Marked(dom.HoldsPicture|dom.HoldsField|dom.HoldsTeaser) && n.Tag != atom.Aside && !dom.IsCalled(n, "toc")
}

func holdsTable(n *dom.Node) bool {
	return n.Find(dom.Unreadable|dom.Hidden, dom.Tagged(atom.Table)) != nil
}

func isMostlyLinks(n *dom.Node) bool {
	return dom.Exceeds(n.Linked, 0.5, n.Chars)
}

// isIntroduced reports whether the text leads to a block of links. A heading or a colon does, and
// so does any paragraph before a list that has no name against it.
func isIntroduced(links, previous *dom.Node) bool {
	if previous == nil || previous.Marked(suspect) || links.Marked(dom.HoldsPicture) {
		return false
	}
	if previous.Is(dom.Heading) {
		return previous.Tag != atom.H1 || links.Is(dom.List)
	}
	if previous.Tag != atom.P || isMostlyLinks(previous) {
		return false
	}
	text := strings.TrimSpace(previous.RawText(dom.Unreadable))
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：") || links.Is(dom.List) && !links.Marked(suspect)
}

// isContentsList reports whether n lists the chapters that follow a title. A list of the page's own
// headings only repeats them, unless it is made of terms.
func isContentsList(n, previous *dom.Node) bool {
	followsText := previous != nil && !previous.Marked(boilerplate) && (previous.Marked(dom.HoldsHeading|dom.HoldsSentence) || previous.Tag == atom.P)
	if !n.Marked(boilerplate) || !followsText || !dom.IsCalled(n, "toc", "contents") && n.Attr("role") != "doc-toc" {
		return false
	}
	link := n.Find(dom.Unreadable, func(part *dom.Node) bool { return part.Tag == atom.A && part.Has("href") })
	return n.Marked(dom.HoldsReference) || link != nil && !strings.Contains(link.Attr("href"), "#")
}

// isThreadOfComments tells what readers wrote from a part of the text that is only called a comment.
// Such a part is a plain section among the paragraphs, or the text goes on after it.
func isThreadOfComments(n *dom.Node, isAmongText bool) bool {
	isPost := func(part *dom.Node) bool { return part != n && part.Marked(discussion) || part.Tag == atom.Time }
	if n.Tag == atom.P || n.Tag == atom.Dd || n.Tag == atom.Table || isAmongText && isSection(n) && n.Find(dom.Unreadable, isPost) == nil {
		return false
	}
	next := dom.NextReadable(n)
	return next == nil || next.Marked(suspect) || next.Tag != atom.P && !next.Is(dom.Heading) && next.Tag != atom.Pre
}

// restoreIfGutted stops believing names when together they would take nearly all of the prose.
func (l *pageLayout) restoreIfGutted() {
	const leastLeft = 0.2
	body := l.body
	prose := body.Prose
	var named []*dom.Node
	body.Walk(dom.Unreadable|dom.Hidden, func(n *dom.Node) bool {
		switch {
		case !n.Marked(boilerplate):
		case !n.Marked(suspect) || namesConsent(n) || l.holdsHeadline[l.main] && !l.main.Holds(n):
			prose -= n.Prose
			return false
		case dom.Exceeds(n.Prose, 0.5, n.Chars):
			named = append(named, n)
		}
		return true
	})
	dom.Measure(body, dom.Unreadable|dom.Hidden|boilerplate)
	if !dom.Exceeds(body.Prose, leastLeft, prose) {
		for _, n := range named {
			n.Marks &^= boilerplate
		}
	}
}

// isInSentence reports whether an element is a few words of a paragraph, which cannot be taken out of it.
func isInSentence(n *dom.Node) bool {
	around := n.Parent
	isParagraph := around.Tag == atom.P || around.Tag == atom.Li || around.Tag == atom.Dd
	return isParagraph && !n.Is(dom.Block) && n.Tag != atom.Button && (around.Prose > 0 || around.Marked(dom.HoldsSentence)) && 2*n.Chars < around.Chars
}
