package extract

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// keepMisnamed takes back the drops that names alone made of content. isInside says that n is known to
// be within the main content. Elsewhere a name such as "sidebar" is believed, except among paragraphs.
func (x *extraction) keepMisnamed(n *dom.Node, isInside bool) {
	isInside = isInside || dom.IsMain(n) || isArticle(n)
	isAmongText := holdsParagraphs(n)
	var previous *dom.Node
	for child := range n.Children(dom.Unreadable) {
		if child.IsText || child.Chars == 0 {
			continue
		}
		isKept := false
		if child.Marked(suspect) && (isInside || isAmongText || namesOnlyTopic(child)) {
			isKept = x.keep(child, contentRule(child, previous)) || isAmongText && isSection(child) && x.keep(child, section)
		}
		isKept = isKept || child.Marked(boilerplate) && x.keepSubject(child, isInside)
		isKept = isKept || isContentsList(child, previous) && x.keep(child, contentsList)
		if isKept && child.Marked(discussion) && !isThreadOfComments(child, isAmongText) {
			x.keep(child, notComments)
		}
		if !child.Marked(boilerplate) {
			x.keepMisnamed(child, isInside || isKept)
		}
		previous = child
	}
}

// contentRule judges an element by what it holds, whatever it is called. It returns nil for
// a form, links that nothing leads to, teasers for other pages, and mere labels.
func contentRule(n, previous *dom.Node) *rule {
	const leastProse, mostLinked = 0.3, 0.1
	switch {
	case n.Marked(dom.HoldsVerbatim), n.Tag == atom.Dd:
		return codeOrDefinition
	case n.Tag == atom.Button, n.Tag == atom.Label:
		return panelTitle.when(opensPanel(n) || n.Prose > 0 || n.Marked(dom.HoldsHeading))
	case n.Chars <= longestTitle && dom.NextReadable(n) != nil && isDropdownText(dom.NextReadable(n)):
		return panelTitle
	case n.Marked(dom.HoldsField) && n.Prose < longestPitch:
		return nil
	case n.Marked(dom.HoldsReference), n.Tag == atom.Table && n.Chars > longestTeaser,
		n.Tag == atom.Tr && n.Parent.Chars > longestTeaser:
		return termsOrTable
	case isMostlyLinks(n):
		return introducedLinks.when(isIntroduced(n, previous))
	case n.Marked(dom.HoldsTeaser) && !n.Marked(dom.HoldsHeading) && n.Tag != atom.Article:
		return nil
	case dom.Exceeds(n.Prose, leastProse, n.Chars), n.Linked == 0 && n.Marked(dom.HoldsSentence):
		return sentences
	case holdsTable(n):
		return termsOrTable
	}
	isPlain := !n.Marked(dom.HoldsButton) && !dom.Exceeds(n.Linked, mostLinked, n.Chars)
	return plainText.when(isPlain && (n.Marked(dom.HoldsHeading) || n.Unlinked() > mostLabels))
}

const (
	// longestPitch is the prose with which a form may ask the reader to sign up or log in.
	longestPitch = 500
	// mostLabels is the text in a bar of dates, counts and names. More is a card or a list of facts.
	mostLabels = 150
)

// holdsParagraphs reports whether running text stands directly in n.
func holdsParagraphs(n *dom.Node) bool {
	for child := range n.Children(unseen | suspect) {
		if child.Tag == atom.P && child.Prose > 0 || child.Tag == atom.Pre || child.Tag == atom.Dt {
			return true
		}
	}
	return false
}

// isSection reports whether an element has a heading of its own, and nothing to look at or fill in.
// Its heading leads to any links in it, as "See also" does.
func isSection(n *dom.Node) bool {
	return n.Marked(dom.HoldsHeading) && !n.Marked(dom.HoldsPicture|dom.HoldsField|dom.HoldsTeaser) && n.Tag != atom.Aside && !dom.IsCalled(n, "toc")
}

func holdsTable(n *dom.Node) bool {
	return n.Find(unseen, dom.Tagged(atom.Table)) != nil
}

func isMostlyLinks(n *dom.Node) bool {
	return dom.Exceeds(n.Linked, most, n.Chars)
}

// isIntroduced reports whether the text leads to a block of links. A heading or a colon does, and
// so does any paragraph before a list that has no name against it.
func isIntroduced(links, previous *dom.Node) bool {
	if previous == nil || previous.Marked(suspect) {
		return false
	}
	if links.Marked(dom.HoldsPicture) {
		// A manual gives each section an anchor, and the heading over other stories has none.
		return previous.Is(dom.Heading) && previous.Tag != atom.H1 && previous.Has("id") && !links.Marked(suspect)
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
	if !n.Marked(boilerplate) || !followsText || !dom.IsCalled(n, contentsWords...) && n.Attr("role") != "doc-toc" {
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

// keepMostOfTheProse stops believing names when together they would take nearly all of the prose.
func (x *extraction) keepMostOfTheProse() {
	const leastLeft = 0.2
	body := x.body
	prose := body.Prose
	var named []*dom.Node
	body.Walk(unseen, func(n *dom.Node) bool {
		switch {
		case n.Prose == 0:
			return false
		case !n.Marked(boilerplate):
		case !n.Marked(suspect) || namesConsent(n) || x.holdsHeadline[x.main] && !x.main.Holds(n) || x.isBesideOwnArticle(n):
			prose -= n.Prose
			return false
		case dom.Exceeds(n.Prose, most, n.Chars):
			named = append(named, n)
		}
		return true
	})
	x.measure(body, unseen|boilerplate)
	if !dom.Exceeds(body.Prose, leastLeft, prose) {
		for _, n := range named {
			x.keep(n, mostOfTheProse)
		}
	}
}
