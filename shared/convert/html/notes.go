package html

import (
	"fmt"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
)

const (
	// nearlyEmpty is the length below which a result is hardly a page.
	nearlyEmpty = 80
	// substantialProse is the least loss that is worth a note.
	substantialProse = 300
	// notableShare is the prose that must be lost, as a share of what is kept, before a note says so.
	notableShare = 0.7
	// longestFooter bounds what is believed to be a footer on the word of its name.
	longestFooter = 1000
)

// A loss is the text that the main content leaves out, less what no reader would miss.
type loss struct {
	other, comments tally
	// isArticle is set if the content is an article, beside which links and teasers are no loss.
	isArticle bool
	// prices are counted only on a page that may be a listing. Beside an article or a product they are advertisements.
	mayBeListing bool
	prices       int
}

// omissionNote says what the main content lacks and how to get it. It returns "" for the usual loss of
// menus, footers and banners. whole is the tally of the body before anything was left out.
func omissionNote(body *node, part scope, whole tally, genre genre) string {
	root := part.roots[len(part.roots)-1]
	measure(root, part.omit)
	kept := root.tally
	lost := loss{isArticle: part.omit&aside != 0}
	lost.mayBeListing = genre == undeclared && !lost.isArticle
	lost.addAround(body, root, part.omit)

	isNotable := func(prose int32) bool { return prose >= substantialProse && exceeds(prose, notableShare, kept.chars) }
	const advice = "(about %d characters) %s left out. Use full_page to get the whole page."
	switch {
	case isNotable(lost.comments.prose) && lost.comments.prose > lost.other.prose:
		return fmt.Sprintf("Comments or reviews "+advice, roundedSize(lost.comments.chars), "were")
	case isNotable(lost.other.prose + lost.comments.prose), !lost.isArticle && lost.other.chars > max(kept.chars, substantialProse):
		return fmt.Sprintf("Text outside the main content "+advice, roundedSize(lost.other.chars+lost.comments.chars), "was")
	case kept.chars < nearlyEmpty && whole.chars-kept.chars > substantialProse:
		return "The main content is nearly empty. Use full_page to get the whole page."
	case kept.prose == 0 && !root.marked(holdsReference|holdsVerbatim) && whole.chars-kept.chars > max(kept.chars, 10*substantialProse):
		// With no prose to go by, the line between a page's links and its menus is a guess.
		return fmt.Sprintf("The page is mostly links, and its menus "+advice, roundedSize(whole.chars-kept.chars), "were")
	case lost.prices >= shelfPrices:
		return "Some prices stand outside the main content, and were left out. Use full_page to get the whole page."
	}
	return ""
}

// addAround counts all that is in the body and outside the root, and all that is omitted inside it.
func (l *loss) addAround(body, root *node, omit mark) {
	for part := root; part != body; part = part.parent {
		for sibling := range part.parent.children(unreadable) {
			if sibling != part {
				l.add(sibling)
			}
		}
	}
	root.walk(unreadable, func(n *node) bool {
		if n != root && n.marked(omit) {
			l.add(n)
			return false
		}
		return true
	})
}

func (l *loss) add(n *node) {
	n.walk(unreadable, func(part *node) bool {
		if !part.isText && l.isDispensable(part) {
			part.marks |= dispensable
		}
		return !part.marked(dispensable)
	})
	if n.marked(dispensable) {
		return
	}
	measure(n, unreadable|dispensable)
	if l.mayBeListing {
		l.prices += countPrices(n, unreadable|hidden|dispensable|discussion)
	}
	all := n.tally
	var other tally
	if !n.marked(discussion) {
		measure(n, unreadable|dispensable|discussion)
		other = n.tally
	}
	l.other.chars += other.chars
	l.other.prose += other.prose
	l.comments.chars += all.chars - other.chars
	l.comments.prose += all.prose - other.prose
}

func (l *loss) isDispensable(n *node) bool {
	switch {
	case n.chars == 0 && !n.marked(facts):
		return false
	case isLandmark(n):
		// Shops keep a product's description in a dialog.
		return n.attr("role") != "dialog" || isConsent(n)
	case n.tag == atom.Noscript, isConsent(n), n.marked(hidden) && !n.marked(holdsSentence):
		return true
	case n.marked(boilerplate) && n.chars < longestFooter && isCalled(n, "footer"):
		return true
	}
	return l.isArticle && (isTeaser(n) || n.tag == atom.A || n.tag == atom.Aside)
}

// roundedSize adds the white space that a tally leaves out, and rounds to hundreds.
func roundedSize(chars int32) int32 {
	return (chars + chars/5 + 50) / 100 * 100
}

// emptinessNotes explains a result with next to no text, of a page that has no more.
func emptinessNotes(doc *page, text []byte) []string {
	switch {
	case len(text) >= nearlyEmpty:
		return nil
	case hasProgram(doc):
		return []string{document.NoteScriptsNotRun}
	case len(text) == 0:
		return []string{"The page has no text. Use format html with full_page to see its source."}
	}
	return nil
}
