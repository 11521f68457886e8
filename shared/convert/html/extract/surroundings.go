package extract

import (
	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// mostLevels is how far above its running text the rest of an article is looked for.
const mostLevels = 3

// wholeArticle returns the element that holds all of an article: its running text, and the opening,
// sections and notes that stand beside that. All else in the element is set aside.
func (l *pageLayout) wholeArticle(text *dom.Node) *dom.Node {
	// News is set among bylines, captions and links to other stories. Elsewhere these are content.
	isNews := l.genre == article && !isManual(text)
	dom.Measure(text, dom.Unreadable|dom.Hidden)
	acquit(text, true)
	dom.Measure(text, l.omit)
	if isNews {
		markAsides(text, l.omit)
		markClosingTeasers(text, l.omit)
	} else {
		text.Walk(l.omit, func(n *dom.Node) bool {
			n.Marks &^= aside
			return true
		})
	}
	root, levels := text, 0
	for part := text; part != l.body && !isMain(part) && part.Tag != atom.Article && levels < mostLevels; part = part.Parent {
		if part.Parent.Chars <= part.Chars {
			l.joinSiblings(part, levels, isNews)
			continue
		}
		levels++
		if l.joinSiblings(part, levels, isNews) {
			root = part.Parent
		}
		if l.holdsHeadline[part.Parent] {
			break
		}
	}
	for n := text; n != root.Parent; n = n.Parent {
		n.Marks &^= aside
	}
	return root
}

// joinSiblings sets aside the siblings of an article's part that do not continue it, and reports
// whether any does. An article starts at its headline.
func (l *pageLayout) joinSiblings(part *dom.Node, levels int, isNews bool) (joined bool) {
	isBefore := true
	hasStarted := !l.holdsHeadline[part.Parent]
	for sibling := range part.Parent.Children(l.omit) {
		var joins bool
		switch {
		case sibling == part:
			isBefore, hasStarted = false, true
			continue
		case l.holdsHeadline[sibling]:
			// The headline of a news story comes with its bylines, and the result has it as its title.
			joins, hasStarted = !isNews, true
		case hasStarted, l.holdsHeadline[part] && sibling.Tag == atom.P && sibling.Prose > 0:
			joins = continuesArticle(sibling, levels, isBefore, isNews)
		}
		if joins {
			sibling.Marks &^= aside
		} else {
			sibling.Marks |= aside
		}
		joined = joined || joins
	}
	return joined
}

// continuesArticle reports whether an element beside the running text is more of it.
func continuesArticle(n *dom.Node, levels int, isBefore, isNews bool) bool {
	switch {
	case n.IsText:
		return n.Chars >= dom.ShortestProse
	case n.Chars == 0:
		return false
	case isNote(n), n.Marked(dom.HoldsVerbatim), !isNews && levels == 1 && !n.Marked(aside):
		return true
	case n.Marked(aside | dom.HoldsField | dom.HoldsTeaser), isMostlyLinks(n):
		return false
	case !isNews:
		return n.Prose > 0 || n.Marked(dom.HoldsHeading|dom.HoldsReference|dom.HoldsSentence) || holdsTable(n)
	case n.Find(dom.Unreadable|dom.Hidden, isNote) != nil:
		return true
	case n.Is(dom.Heading), n.Marked(dom.HoldsReference) && !isBefore, n.Tag == atom.Table:
		return levels == 1
	case !isBefore && isArticle(n.Parent) && n.Marked(dom.HoldsHeading) && n.Marked(dom.HoldsSentence) && !n.Marked(dom.HoldsPicture):
		return true
	}
	isProse := dom.Exceeds(n.Prose, 0.8, n.Chars) && !n.Marked(dom.HoldsPicture) && n.Tag != atom.Figure && levels < mostLevels
	return isProse && (isBefore || isParagraph(n) || n.Marked(dom.HoldsHeading) || n.Prose > shortestArticle)
}

// markAsides sets aside the captions in a news story, and the blocks of links that it does not lead to and that name no price.
// It takes back what is too much of the text to be aside.
func markAsides(text *dom.Node, omit dom.Mark) {
	const much, nearlyAll = 0.25, 0.8
	text.Walk(omit, func(n *dom.Node) bool {
		if n.IsText || n.Tag == atom.Table || n.Tag == atom.Dl || n.Is(dom.List) || dom.IsCode(n) || isNote(n) {
			return false
		}
		var previous *dom.Node
		for child := range n.Children(omit) {
			isLarge := dom.Exceeds(child.Prose, much, text.Prose)
			switch {
			case child.Chars == 0:
				continue
			case isPictureBox(child) && (!isLarge || text.Prose-child.Prose > 3*shortestArticle):
				child.Marks |= aside
			case isLarge:
				child.Marks &^= aside
			case child.Is(dom.Block) && !child.Is(dom.Heading) && dom.Exceeds(child.Linked, nearlyAll, child.Chars):
				if !isIntroduced(child, previous) && !namesPrice(child, omit) {
					child.Marks |= aside
				}
			}
			previous = child
		}
		return !dom.Exceeds(n.Linked, nearlyAll, n.Chars)
	})
}

// markClosingTeasers sets aside the boxes of other stories that follow a news story's last paragraph.
func markClosingTeasers(text *dom.Node, omit dom.Mark) {
	const much = 0.25
	var boxes []*dom.Node
	for child := range text.Children(omit | aside) {
		switch {
		case child.Marked(dom.HoldsTeaser) && !child.Is(dom.Heading) && dom.Exceeds(child.Linked, much, child.Chars) && !dom.Exceeds(child.Prose, much, text.Prose):
			boxes = append(boxes, child)
		case child.Prose > 0:
			boxes = boxes[:0]
		}
	}
	for _, box := range boxes {
		box.Marks |= aside
	}
}

// isPictureBox reports whether an element is called a caption, a gallery or an author's box, and has
// the picture to prove it. A figcaption is part of the text.
func isPictureBox(n *dom.Node) bool {
	const longestCredit = 100
	if n.IsText || n.Tag == atom.Figcaption || n.Marked(dom.HoldsVerbatim|dom.HoldsReference) {
		return false
	}
	isByPicture := n.Marked(dom.HoldsPicture) || n.Parent.Marked(dom.HoldsPicture) && n.Parent.Chars < 2*n.Chars+longestCredit
	return isByPicture && purposeOf(n, nil)&aside != 0
}
