package html

import "golang.org/x/net/html/atom"

// mostLevels is how far above its running text the rest of an article is looked for.
const mostLevels = 3

// wholeArticle returns the element that holds all of an article: its running text, and the opening,
// sections and notes that stand beside that. All else in the element is set aside.
func (l *pageLayout) wholeArticle(text *node) *node {
	// News is set among bylines, captions and links to other stories. Elsewhere these are content.
	isNews := l.genre == article && !isManual(text)
	measure(text, unreadable|hidden)
	acquit(text, true)
	measure(text, l.omit)
	if isNews {
		markAsides(text, l.omit)
		markClosingTeasers(text, l.omit)
	} else {
		text.walk(l.omit, func(n *node) bool {
			n.marks &^= aside
			return true
		})
	}
	root, levels := text, 0
	for part := text; part != l.body && !isMain(part) && part.tag != atom.Article && levels < mostLevels; part = part.parent {
		if part.parent.chars <= part.chars {
			l.joinSiblings(part, levels, isNews)
			continue
		}
		levels++
		if l.joinSiblings(part, levels, isNews) {
			root = part.parent
		}
		if l.holdsHeadline[part.parent] {
			break
		}
	}
	for n := text; n != root.parent; n = n.parent {
		n.marks &^= aside
	}
	return root
}

// joinSiblings sets aside the siblings of an article's part that do not continue it, and reports
// whether any does. An article starts at its headline.
func (l *pageLayout) joinSiblings(part *node, levels int, isNews bool) (joined bool) {
	isBefore := true
	hasStarted := !l.holdsHeadline[part.parent]
	for sibling := range part.parent.children(l.omit) {
		var joins bool
		switch {
		case sibling == part:
			isBefore, hasStarted = false, true
			continue
		case l.holdsHeadline[sibling]:
			// The headline of a news story comes with its bylines, and the result has it as its title.
			joins, hasStarted = !isNews, true
		case hasStarted, l.holdsHeadline[part] && sibling.tag == atom.P && sibling.prose > 0:
			joins = continuesArticle(sibling, levels, isBefore, isNews)
		}
		if joins {
			sibling.marks &^= aside
		} else {
			sibling.marks |= aside
		}
		joined = joined || joins
	}
	return joined
}

// continuesArticle reports whether an element beside the running text is more of it.
func continuesArticle(n *node, levels int, isBefore, isNews bool) bool {
	switch {
	case n.isText:
		return n.chars >= shortestProse
	case n.chars == 0:
		return false
	case isNote(n), n.marked(holdsVerbatim), !isNews && levels == 1 && !n.marked(aside):
		return true
	case n.marked(aside | holdsField | holdsTeaser), isMostlyLinks(n):
		return false
	case !isNews:
		return n.prose > 0 || n.marked(holdsHeading|holdsReference|holdsSentence) || holdsTable(n)
	case n.find(unreadable|hidden, isNote) != nil:
		return true
	case n.is(heading), n.marked(holdsReference) && !isBefore, n.tag == atom.Table:
		return levels == 1
	case !isBefore && isArticle(n.parent) && n.marked(holdsHeading) && n.marked(holdsSentence) && !n.marked(holdsPicture):
		return true
	}
	isProse := exceeds(n.prose, 0.8, n.chars) && !n.marked(holdsPicture) && n.tag != atom.Figure && levels < mostLevels
	return isProse && (isBefore || isParagraph(n) || n.marked(holdsHeading) || n.prose > shortestArticle)
}

// markAsides sets aside the captions in a news story, and the blocks of links that it does not lead to and that name no price.
// It takes back what is too much of the text to be aside.
func markAsides(text *node, omit mark) {
	const much, nearlyAll = 0.25, 0.8
	text.walk(omit, func(n *node) bool {
		if n.isText || n.tag == atom.Table || n.tag == atom.Dl || n.is(list) || isCode(n) || isNote(n) {
			return false
		}
		var previous *node
		for child := range n.children(omit) {
			isLarge := exceeds(child.prose, much, text.prose)
			switch {
			case child.chars == 0:
				continue
			case isPictureBox(child) && (!isLarge || text.prose-child.prose > 3*shortestArticle):
				child.marks |= aside
			case isLarge:
				child.marks &^= aside
			case child.is(block) && !child.is(heading) && exceeds(child.linked, nearlyAll, child.chars):
				if !isIntroduced(child, previous) && !namesPrice(child, omit) {
					child.marks |= aside
				}
			}
			previous = child
		}
		return !exceeds(n.linked, nearlyAll, n.chars)
	})
}

// markClosingTeasers sets aside the boxes of other stories that follow a news story's last paragraph.
func markClosingTeasers(text *node, omit mark) {
	const much = 0.25
	var boxes []*node
	for child := range text.children(omit | aside) {
		switch {
		case child.marked(holdsTeaser) && !child.is(heading) && exceeds(child.linked, much, child.chars) && !exceeds(child.prose, much, text.prose):
			boxes = append(boxes, child)
		case child.prose > 0:
			boxes = boxes[:0]
		}
	}
	for _, box := range boxes {
		box.marks |= aside
	}
}

// isPictureBox reports whether an element is called a caption, a gallery or an author's box, and has
// the picture to prove it. A figcaption is part of the text.
func isPictureBox(n *node) bool {
	const longestCredit = 100
	if n.isText || n.tag == atom.Figcaption || n.marked(holdsVerbatim|holdsReference) {
		return false
	}
	isByPicture := n.marked(holdsPicture) || n.parent.marked(holdsPicture) && n.parent.chars < 2*n.chars+longestCredit
	return isByPicture && purposeOf(n, nil)&aside != 0
}
