package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// markPurposes marks what elements call themselves, and then acquits those that are content.
func (l *pageLayout) markPurposes() {
	holdsMain, classes := lineage(l.main), classPurposes{}
	l.markCookieWall()
	l.body.walk(unreadable, func(n *node) bool {
		if n.isText || n.chars == 0 || isCode(n) || n.tag == atom.Math || n.is(heading) || n.tag == atom.Dt || isInSentence(n) {
			return false
		}
		if purpose := purposeOf(n, classes); purpose != 0 && n != l.body && !holdsMain[n] {
			n.marks |= l.believe(n, purpose)
		}
		if l.genre == thread && !l.holdsHeadline[n] && !holdsMain[n] && isThreadFurniture(n) {
			n.marks = n.marks&^suspect | boilerplate
		}
		if l.genre == thread && isMemberStatistics(n) {
			n.marks = n.marks&^suspect | boilerplate | dispensable
		}
		// Much of a page can be its menus, in which no name matters.
		isMenu := n.tag == atom.Nav && n.marked(boilerplate) && !isCalled(n, "toc", "contents")
		return !isMenu && !hasColumnHeads(n)
	})
	acquit(l.body, false)
}

// markCookieWall leaves out a banner with no telling name. It comes before the headline, has a
// button, and speaks of cookies, as most languages do in that word.
func (l *pageLayout) markCookieWall() {
	const longestBanner = 3000
	for part := l.headline; part != nil && part != l.body; part = part.parent {
		if l.main != nil && l.main.holds(part.parent) {
			continue
		}
		for n := part.parent.first; n != part; n = n.next {
			mayBeBanner := n.marked(holdsButton) && n.prose > 0 && n.chars < longestBanner && !n.holds(l.main)
			if mayBeBanner && strings.Contains(strings.ToLower(n.rawText(unreadable)), "cookie") {
				n.marks |= boilerplate | dispensable
			}
		}
	}
}

// believe returns as much of an element's purpose as its size and place allow. What holds most of
// a page is not its menu, whatever it is called, but it can be the comments on a short text.
func (l *pageLayout) believe(n *node, purpose mark) mark {
	const nearlyAll, most, much = 0.9, 0.5, 0.25
	holds := func(share float64) bool {
		return exceeds(n.prose, share, l.body.prose) || exceeds(n.unlinked(), share, l.body.unlinked())
	}
	isInMain := l.main != nil && l.main.holds(n)
	var isTooLarge bool
	switch {
	case isConsent(n) && !l.holdsHeadline[n] && n.chars < l.body.chars:
		return boilerplate
	case l.holdsHeadline[l.main] && !isInMain:
	case isLandmark(n), n.marked(hidden):
		// A footer can hold all the prose of a page of links.
		isTooLarge = holds(nearlyAll) && exceeds(n.chars, most, l.body.chars)
	case l.holdsHeadline[n]:
		isTooLarge = holds(much)
	default:
		isTooLarge = holds(most) && (isInMain || !namesConsent(n)) || isInMain && l.genre != article && exceeds(n.chars, most, l.main.chars)
	}
	if isTooLarge {
		return purpose & discussion
	}
	return purpose
}

// acquit takes back the marks that names alone gave to content. isInside says that n is known to
// be within the main content. Elsewhere a name such as "sidebar" is believed, except among paragraphs.
func acquit(n *node, isInside bool) {
	isInside = isInside || isMain(n) || isArticle(n)
	isAmongText := holdsParagraphs(n)
	var previous *node
	for child := range n.children(unreadable) {
		if child.isText || child.chars == 0 {
			continue
		}
		mayBeContent := child.marked(suspect) && (isInside || isAmongText || namesOnlyTopic(child))
		isAcquitted := mayBeContent && (isContent(child, previous) || isAmongText && isSection(child)) || isContentsList(child, previous)
		if isAcquitted {
			child.marks &^= boilerplate | aside | suspect
			if child.marked(discussion) && !isThreadOfComments(child, isAmongText) {
				child.marks &^= discussion
			}
		}
		if !child.marked(boilerplate) {
			acquit(child, isInside || isAcquitted)
		}
		previous = child
	}
}

// holdsParagraphs reports whether running text stands directly in n.
func holdsParagraphs(n *node) bool {
	for child := range n.children(unreadable | hidden | suspect) {
		if child.tag == atom.P && child.prose > 0 || child.tag == atom.Pre || child.tag == atom.Dt {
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
func isContent(n, previous *node) bool {
	switch {
	case n.marked(holdsVerbatim), n.tag == atom.Dd:
		return true
	case n.tag == atom.Button, n.tag == atom.Label:
		return opensPanel(n) || n.prose > 0 || n.marked(holdsHeading)
	case n.marked(holdsField) && n.prose < longestPitch:
		return false
	case n.marked(holdsReference), n.tag == atom.Table && n.chars > longestTeaser, n.tag == atom.Tr && n.parent.chars > longestTeaser:
		return true
	case isMostlyLinks(n):
		return isIntroduced(n, previous)
	case n.marked(holdsTeaser) && !n.marked(holdsHeading) && n.tag != atom.Article:
		return false
	case exceeds(n.prose, 0.3, n.chars), holdsTable(n):
		return true
	case n.linked == 0 && n.marked(holdsSentence):
		return true
	}
	isPlain := !n.marked(holdsButton) && !exceeds(n.linked, 0.1, n.chars)
	return isPlain && (n.marked(holdsHeading) || n.unlinked() > mostLabels)
}

// isSection reports whether an element has a heading of its own, and nothing to look at or fill in.
// Its heading leads to any links in it, as "See also" does.
func isSection(n *node) bool {
	return n.marked(holdsHeading) && !n.marked(holdsPicture|holdsField|holdsTeaser) && n.tag != atom.Aside && !isCalled(n, "toc")
}

func holdsTable(n *node) bool {
	return n.find(unreadable|hidden, tagged(atom.Table)) != nil
}

func isMostlyLinks(n *node) bool {
	return exceeds(n.linked, 0.5, n.chars)
}

// isIntroduced reports whether the text leads to a block of links. A heading or a colon does, and
// so does any paragraph before a list that has no name against it.
func isIntroduced(links, previous *node) bool {
	if previous == nil || previous.marked(suspect) || links.marked(holdsPicture) {
		return false
	}
	if previous.is(heading) {
		return previous.tag != atom.H1 || links.is(list)
	}
	if previous.tag != atom.P || isMostlyLinks(previous) {
		return false
	}
	text := strings.TrimSpace(previous.rawText(unreadable))
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：") || links.is(list) && !links.marked(suspect)
}

// isContentsList reports whether n lists the chapters that follow a title. A list of the page's own
// headings only repeats them, unless it is made of terms.
func isContentsList(n, previous *node) bool {
	followsText := previous != nil && !previous.marked(boilerplate) && (previous.marked(holdsHeading|holdsSentence) || previous.tag == atom.P)
	if !n.marked(boilerplate) || !followsText || !isCalled(n, "toc", "contents") && n.attr("role") != "doc-toc" {
		return false
	}
	link := n.find(unreadable, func(part *node) bool { return part.tag == atom.A && part.has("href") })
	return n.marked(holdsReference) || link != nil && !strings.Contains(link.attr("href"), "#")
}

// isThreadOfComments tells what readers wrote from a part of the text that is only called a comment.
// Such a part is a plain section among the paragraphs, or the text goes on after it.
func isThreadOfComments(n *node, isAmongText bool) bool {
	isPost := func(part *node) bool { return part != n && part.marked(discussion) || part.tag == atom.Time }
	if n.tag == atom.P || n.tag == atom.Dd || n.tag == atom.Table || isAmongText && isSection(n) && n.find(unreadable, isPost) == nil {
		return false
	}
	next := nextReadable(n)
	return next == nil || next.marked(suspect) || next.tag != atom.P && !next.is(heading) && next.tag != atom.Pre
}

// restoreIfGutted stops believing names when together they would take nearly all of the prose.
func (l *pageLayout) restoreIfGutted() {
	const leastLeft = 0.2
	body := l.body
	prose := body.prose
	var named []*node
	body.walk(unreadable|hidden, func(n *node) bool {
		switch {
		case !n.marked(boilerplate):
		case !n.marked(suspect) || namesConsent(n) || l.holdsHeadline[l.main] && !l.main.holds(n):
			prose -= n.prose
			return false
		case exceeds(n.prose, 0.5, n.chars):
			named = append(named, n)
		}
		return true
	})
	measure(body, unreadable|hidden|boilerplate)
	if !exceeds(body.prose, leastLeft, prose) {
		for _, n := range named {
			n.marks &^= boilerplate
		}
	}
}

// isInSentence reports whether an element is a few words of a paragraph, which cannot be taken out of it.
func isInSentence(n *node) bool {
	around := n.parent
	isParagraph := around.tag == atom.P || around.tag == atom.Li || around.tag == atom.Dd
	return isParagraph && !n.is(block) && n.tag != atom.Button && (around.prose > 0 || around.marked(holdsSentence)) && 2*n.chars < around.chars
}
