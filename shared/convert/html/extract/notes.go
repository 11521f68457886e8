package extract

import (
	"fmt"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/convert/html/dom"
)

const (
	// nearlyEmpty is the length below which a result is hardly a page.
	nearlyEmpty = 80
	// substantialProse is the least loss that is worth a note.
	substantialProse = 300
	// notableShare is the prose that must be lost, as a share of what is kept, before a note says so.
	notableShare = 0.7
	// manyReplies is how many short comments are worth a note, though none is prose.
	manyReplies = 3
	// longestFooter bounds what is believed to be a footer on the word of its name.
	longestFooter = 1000
)

// A loss is the text that the main content leaves out, less what no reader would miss.
type loss struct {
	other, comments dom.Tally
	// inside is the other text, less its links, that stood within the content.
	inside int32
	// isArticle is set if the content is an article, beside which links and teasers are no loss.
	isArticle bool
	// prices are counted only on a page that may be a listing. Beside an article or a product they are advertisements.
	mayBeListing bool
	prices       int
}

// omissionNote says what the main content lacks and how to get it. It returns "" for the usual loss of
// menus, footers and banners. whole is the tally of the body before anything was left out.
func omissionNote(body *dom.Node, part dom.Scope, whole dom.Tally, genre Genre) string {
	root := part.Roots[len(part.Roots)-1]
	dom.Measure(root, part.Omit)
	kept := root.Tally
	lost := loss{isArticle: part.Omit&aside != 0}
	lost.mayBeListing = genre == undeclared && !lost.isArticle
	lost.addAround(body, root, part.Omit)

	isNotable := func(prose int32) bool {
		return prose >= substantialProse && dom.Exceeds(prose, notableShare, kept.Chars)
	}
	const advice = "(about %d characters) %s left out. Use full_page to get the whole page."
	switch {
	case lost.comments.Prose >= substantialProse && (lost.comments.Prose > lost.other.Prose || !isNotable(lost.other.Prose+lost.comments.Prose)),
		lost.comments.Chars >= substantialProse && lost.comments.Prose < lost.comments.Chars/2 && countReplies(body, unseen) >= manyReplies:
		return fmt.Sprintf("Comments or reviews "+advice, roundedSize(lost.comments.Chars), "were")
	case isNotable(lost.other.Prose + lost.comments.Prose), !lost.isArticle && lost.other.Chars > max(kept.Chars, substantialProse):
		return fmt.Sprintf("Text outside the main content "+advice, roundedSize(lost.other.Chars+lost.comments.Chars), "was")
	case !lost.isArticle && lost.inside >= substantialProse/2 && dom.Exceeds(lost.inside, much, kept.Chars):
		return "Some text inside the main content looks like its controls, and was left out. Use full_page to get the whole page."
	case kept.Chars < nearlyEmpty && whole.Chars-kept.Chars > substantialProse:
		return "The main content is nearly empty. Use full_page to get the whole page."
	case kept.Prose == 0 && !root.Marked(dom.HoldsReference|dom.HoldsVerbatim) && whole.Chars-kept.Chars > max(kept.Chars, 10*substantialProse):
		// With no prose to go by, the line between a page's links and its menus is a guess.
		return fmt.Sprintf("The page is mostly links, and its menus "+advice, roundedSize(whole.Chars-kept.Chars), "were")
	case lost.prices >= shelfPrices:
		return "Some prices stand outside the main content, and were left out. Use full_page to get the whole page."
	}
	return ""
}

// addAround counts all that is in the body and outside the root, and all that is omitted inside it.
func (l *loss) addAround(body, root *dom.Node, omit dom.Mark) {
	for part := root; part != body; part = part.Parent {
		for sibling := range part.Parent.Children(dom.Unreadable) {
			if sibling != part {
				l.add(sibling)
			}
		}
	}
	around := l.other.Unlinked()
	root.Walk(dom.Unreadable, func(n *dom.Node) bool {
		if n != root && n.Marked(omit) {
			l.add(n)
			return false
		}
		return true
	})
	if root != body {
		l.inside = l.other.Unlinked() - around
	}
}

func (l *loss) add(n *dom.Node) {
	n.Walk(dom.Unreadable, func(part *dom.Node) bool {
		if !part.IsText && l.isDispensable(part) {
			part.Marks |= dispensable
		}
		return !part.Marked(dispensable)
	})
	if n.Marked(dispensable) {
		return
	}
	dom.Measure(n, dom.Unreadable|dispensable)
	if l.mayBeListing {
		l.prices += countPrices(n, unseen|dispensable|discussion)
	}
	all := n.Tally
	var other dom.Tally
	if !n.Marked(discussion) {
		dom.Measure(n, dom.Unreadable|dispensable|discussion)
		other = n.Tally
	}
	l.other.Chars += other.Chars
	l.other.Linked += other.Linked
	l.other.Prose += other.Prose
	l.comments.Chars += all.Chars - other.Chars
	l.comments.Prose += all.Prose - other.Prose
}

func (l *loss) isDispensable(n *dom.Node) bool {
	switch {
	case n.Chars == 0 && !n.Marked(dom.Facts):
		return false
	case isLandmark(n):
		// Shops keep a product's description in a dialog.
		return n.Attr("role") != "dialog" || isConsent(n)
	case isConsent(n), n.Marked(dom.Hidden):
		return true
	case n.Marked(boilerplate) && n.Chars < longestFooter && dom.IsCalled(n, "footer"):
		return true
	}
	return l.isArticle && (isTeaser(n) || n.Tag == atom.A || n.Tag == atom.Aside)
}

// hiddenNote says that sentences were left out for being hidden. Those of menus, dialogs and banners need no note.
func hiddenNote(doc *dom.Page) string {
	const shortestSentence = 20
	var size int32
	doc.Body.Walk(dom.Unreadable|dispensable, func(n *dom.Node) bool {
		switch {
		case !doc.HasHidden, n.Tag == atom.Noscript, !n.IsText && n.Keys != 0 && n.Marked(boilerplate|dom.Hidden) && (isLandmark(n) || namesConsent(n)),
			n.Tag == atom.Nav, n.Marked(dom.Hidden) && !n.IsText && isPopup(n):
		case !n.Marked(dom.Hidden):
			return true
		default:
			dom.Measure(n, dom.Unreadable)
			isSentence := n.Marked(dom.HoldsSentence) || !n.Is(dom.Block) && dom.EndsSentence(n.RawText(dom.Unreadable))
			if n.Prose > 0 || n.Unlinked() >= shortestSentence && isSentence || !n.Is(dom.Block) && n.Unlinked() >= dom.ShortestProse {
				size += n.Chars
			}
		}
		return false
	})
	if size == 0 {
		return ""
	}
	return fmt.Sprintf("Text that is hidden from readers (about %d characters) was left out. full_page gives it as [hidden: …].",
		max(roundedSize(size), 100))
}

// roundedSize adds the white space that a tally leaves out, and rounds to hundreds.
func roundedSize(chars int32) int32 {
	return (chars + chars/5 + 50) / 100 * 100
}

// EmptinessNotes explains a result with next to no text, of a page that has no more.
func EmptinessNotes(doc *dom.Page, text []byte) note.List {
	switch {
	case len(text) >= nearlyEmpty:
		return nil
	case hasProgram(doc):
		return note.List{note.MayNeedScripts}
	case len(text) == 0:
		return note.Plain("The page has no text. Use format html with full_page to see its source.")
	}
	return nil
}
