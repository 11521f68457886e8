package html

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// mark is a set of reasons to leave a node out, and of facts about what it holds.
type mark uint16

const (
	// unreadable nodes hold no text for a reader: scripts, styles, drawings.
	unreadable mark = 1 << iota
	// hidden nodes are not shown when the page loads.
	hidden
	// boilerplate is what surrounds the content on every page of a site.
	boilerplate
	// discussion is the readers' comments: an appendix to an article, but all of a forum.
	discussion
	// aside is what a page sets beside its running text: captions, bylines, teasers.
	aside
	// suspect goes with a mark that rests on a name alone, until what the node holds has been weighed.
	suspect
	// disclosure marks the panel of a tab or an accordion, and the button that opens it.
	disclosure
	// dispensable text is elsewhere too, on this page or on others of its site, so its loss needs no note.
	dispensable

	// The facts are true of a node if they are true of anything in it.

	// holdsVerbatim is a block of code or a formula.
	holdsVerbatim
	// holdsReference is a defined term or a table with headers.
	holdsReference
	// holdsField is a control to type in or choose from.
	holdsField
	holdsButton
	holdsPicture
	// holdsHeading is a heading of this page, and holdsTeaser one that links to another.
	holdsHeading
	holdsTeaser
	// holdsSentence is a paragraph or item that ends as a sentence does, however short.
	holdsSentence

	facts = holdsVerbatim | holdsReference | holdsField | holdsButton | holdsPicture | holdsHeading | holdsTeaser | holdsSentence
)

func (n *node) marked(m mark) bool {
	return n.marks&m != 0
}

// tally measures the text below a node, in bytes other than white space.
type tally struct {
	chars  int32
	linked int32
	// prose is the part of chars that stands in sentences rather than in labels and links.
	prose int32
}

func (t tally) unlinked() int32 {
	return t.chars - t.linked
}

// shortestProse is the length of text, outside links, from which a block counts as sentences.
const shortestProse = 50

// survey marks and measures the body.
func survey(doc *page) {
	if doc.hasTemplate {
		placeStreamedParts(doc.body)
	}
	doc.body.walk(0, func(n *node) bool {
		switch {
		case n.isText:
			n.chars = visibleLength(n.data)
		case n.tag == atom.Textarea && isShownText(n):
			n.tag = atom.Pre
		case n.is(opaque):
			n.marks = unreadable
			return false
		case n != doc.body && isHidden(n):
			n.marks = hidden
		case n.tag == atom.Div && isCodeFragment(n):
			n.becomeCodeBlock()
		}
		return true
	})
	measure(doc.body, unreadable)
	gatherFacts(doc.body, false)
}

// gatherFacts marks n and all below it with what they hold. It returns the text that links to other pages.
func gatherFacts(n *node, inLink bool) (leaving int32) {
	isLink := n.tag == atom.A && leavesPage(n)
	for child := n.first; child != nil; child = child.next {
		switch {
		case child.tag == atom.Select, child.tag == atom.Textarea:
			n.marks |= holdsField
		case child.isText:
			if child.chars > 0 && n.is(block) && !n.is(heading) && !inLink && endsSentence(child.data) {
				n.marks |= holdsSentence
			}
		case !child.marked(unreadable):
			leaving += gatherFacts(child, inLink || isLink)
			n.marks |= child.marks & facts
		}
	}
	if isLink {
		leaving = n.chars
	}
	switch {
	case n.tag == atom.Pre, n.tag == atom.Math:
		n.marks |= holdsVerbatim
	case n.tag == atom.Dt, n.tag == atom.Th:
		n.marks |= holdsReference
	case n.tag == atom.Input && !slices.Contains([]string{"hidden", "checkbox", "radio"}, n.attr("type")):
		n.marks |= holdsField
	case n.tag == atom.Button:
		n.marks |= holdsButton
	case n.tag == atom.Img:
		n.marks |= holdsPicture
	case n.is(heading) && (inLink || exceeds(leaving, 0.8, n.chars)):
		n.marks |= holdsTeaser
	case n.is(heading) && n.chars > 0:
		n.marks |= holdsHeading
	}
	return leaving
}

// leavesPage reports whether a link leads anywhere but to a place on its own page.
func leavesPage(link *node) bool {
	href := link.attr("href")
	return href != "" && href[0] != '#'
}

// endsSentence reports whether text ends with a full stop or the like, in any script.
func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(text))
	return strings.ContainsRune(".!?。！？؟।", last)
}

func exceeds(part int32, share float64, whole int32) bool {
	return float64(part) > share*float64(whole)
}

func visibleLength(text string) int32 {
	var length int32
	for i := range len(text) {
		if text[i] > ' ' {
			length++
		}
	}
	return length
}

func isHidden(n *node) bool {
	if value, found := n.lookup("hidden"); found && value != "until-found" || n.tag == atom.Noscript {
		return true
	}
	style, found := n.lookup("style")
	if !found {
		return false
	}
	style = strings.ReplaceAll(style, " ", "")
	return strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden")
}

// measure tallies n and all below it. A node with a mark in omit has its own tally but adds nothing
// to its parent's. It returns the unlinked text that belongs to the block around n.
func measure(n *node, omit mark) (loose int32) {
	if n.isText {
		return n.chars
	}
	n.tally = tally{}
	for child := n.first; child != nil; child = child.next {
		childLoose := child.chars
		if child.marked(unreadable) {
			continue
		} else if !child.isText {
			childLoose = measure(child, omit)
		}
		if child.marks&omit == 0 {
			loose += childLoose
			n.chars += child.chars
			n.linked += child.linked
			n.prose += child.prose
		}
	}
	switch {
	case n.tag == atom.A && n.has("href") && (!n.parent.is(heading) || leavesPage(n)):
		n.linked = n.chars
		n.prose /= 2
		return 0
	case n.is(block):
		if loose >= shortestProse {
			n.prose += loose
		}
		return 0
	}
	return loose
}
