package extract

import (
	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// mostLevels is how far above its running text the rest of an article is looked for.
const mostLevels = 3

// wholeArticle returns the element that holds all of an article: its running text, and the opening,
// sections and notes that stand beside that. All else in the element is set aside.
func (x *extraction) wholeArticle(text *dom.Node) *dom.Node {
	// News is set among bylines, captions and links to other stories. Elsewhere these are content.
	isNews := x.genre == article && !isManual(text)
	x.measure(text, unseen)
	x.keepMisnamed(text, true)
	x.measure(text, x.omit)
	if isNews {
		x.dropAsides(text)
		x.dropClosingTeasers(text)
	} else {
		text.Walk(x.omit, func(n *dom.Node) bool {
			x.keep(n, notNews)
			return true
		})
	}
	root, levels := text, 0
	for part := text; part != x.body && !dom.IsMain(part) && part.Tag != atom.Article && levels < mostLevels; part = part.Parent {
		if part.Parent.Chars <= part.Chars {
			x.joinSiblings(part, levels, isNews)
			continue
		}
		levels++
		if x.joinSiblings(part, levels, isNews) {
			root = part.Parent
		}
		if x.holdsHeadline[part.Parent] {
			break
		}
	}
	for n := text; n != root.Parent; n = n.Parent {
		x.keep(n, holdsArticle)
	}
	return root
}

// joinSiblings sets aside the siblings of an article's part that do not continue it, and reports
// whether any does. An article starts at its headline.
func (x *extraction) joinSiblings(part *dom.Node, levels int, isNews bool) (joined bool) {
	isBefore := true
	hasStarted := !x.holdsHeadline[part.Parent]
	for sibling := range part.Parent.Children(x.omit) {
		var joins bool
		switch {
		case sibling == part:
			isBefore, hasStarted = false, true
			continue
		case x.holdsHeadline[sibling]:
			// The headline of a news story comes with its bylines, and the result has it as its title.
			joins, hasStarted = !isNews, true
		case hasStarted, x.holdsHeadline[part] && sibling.Tag == atom.P && sibling.Prose > 0:
			joins = continuesArticle(sibling, levels, isBefore, isNews)
		}
		if joins && x.keep(sibling, continuation) {
			joined = true
		} else {
			x.drop(sibling, besideArticle)
		}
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
	case isNote(n), n.Marked(dom.HoldsVerbatim), !isNews && levels == 1 && (!n.Marked(aside) || n.Marked(dom.HoldsReference)):
		return true
	case n.Marked(aside | dom.HoldsField | dom.HoldsTeaser), isMostlyLinks(n):
		return false
	case !isNews:
		return n.Prose > 0 || n.Marked(dom.HoldsHeading|dom.HoldsReference|dom.HoldsSentence) || holdsTable(n)
	case n.Find(unseen, isNote) != nil:
		return true
	case n.Is(dom.Heading), n.Marked(dom.HoldsReference) && !isBefore, n.Tag == atom.Table:
		return levels == 1
	case isBefore, !n.Marked(dom.HoldsSentence), n.Marked(dom.HoldsPicture):
	case n.Marked(dom.HoldsHeading) && (isArticle(n.Parent) || levels == 1 && n.Linked == 0), n.Tag == atom.P && levels == 1:
		return true
	}
	isProse := dom.Exceeds(n.Prose, fourFifths, n.Chars) && !n.Marked(dom.HoldsPicture) && n.Tag != atom.Figure && levels < mostLevels
	return isProse && (isBefore || isParagraph(n) || n.Marked(dom.HoldsHeading) || n.Prose > shortestArticle)
}

// dropAsides drops the captions in a news story, and the blocks of links that it does not lead to and that name no
// price. It takes back what is too much of the text to be aside.
func (x *extraction) dropAsides(text *dom.Node) {
	text.Walk(x.omit, func(n *dom.Node) bool {
		if n.IsText || n.Tag == atom.Table || n.Tag == atom.Dl || n.Is(dom.List) || dom.IsCode(n) || isNote(n) {
			return false
		}
		var previous *dom.Node
		for child := range n.Children(x.omit) {
			isLarge := dom.Exceeds(child.Prose, much, text.Prose)
			switch {
			case child.Chars == 0:
				continue
			case isPictureBox(child) && (!isLarge || text.Prose-child.Prose > 3*shortestArticle):
				x.drop(child, pictureBox)
			case isLarge:
				x.keep(child, largeAside)
			case child.Is(dom.Block) && !child.Is(dom.Heading) && dom.Exceeds(child.Linked, fourFifths, child.Chars):
				if !isIntroduced(child, previous) && !namesPrice(child, x.omit) {
					x.drop(child, strayLinks)
				}
			}
			previous = child
		}
		return !dom.Exceeds(n.Linked, fourFifths, n.Chars)
	})
}

// dropClosingTeasers drops the boxes of other stories that follow a news story's last paragraph.
func (x *extraction) dropClosingTeasers(text *dom.Node) {
	var boxes []*dom.Node
	for child := range text.Children(x.omit | aside) {
		switch {
		case child.Marked(dom.HoldsTeaser) && !child.Is(dom.Heading) &&
			dom.Exceeds(child.Linked, much, child.Chars) && !dom.Exceeds(child.Prose, much, text.Prose):
			boxes = append(boxes, child)
		case child.Prose > 0:
			boxes = boxes[:0]
		}
	}
	for _, box := range boxes {
		x.drop(box, closingTeasers)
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
