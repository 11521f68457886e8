package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// Mark is a set of reasons to leave a node out, and of facts about what it holds.
type Mark uint16

const (
	// Unreadable nodes hold no text for a reader: scripts, styles, drawings.
	Unreadable Mark = 1 << iota
	// Hidden nodes cannot be seen when the page loads. Text can be marked so too.
	Hidden

	// The facts are true of a node if they are true of anything in it.

	// HoldsVerbatim is a block of code or a formula.
	HoldsVerbatim
	// HoldsReference is a defined term or a table with headers.
	HoldsReference
	// HoldsField is a control to type in or choose from.
	HoldsField
	HoldsButton
	HoldsPicture
	// HoldsHeading is a heading of this page, and holdsTeaser one that links to another.
	HoldsHeading
	HoldsTeaser
	// HoldsSentence is a paragraph or item that ends as a sentence does, however short.
	HoldsSentence
	// FirstFreeMark and the bits above it belong to the package that chooses the main content.
	FirstFreeMark

	Facts = HoldsVerbatim | HoldsReference | HoldsField | HoldsButton | HoldsPicture | HoldsHeading | HoldsTeaser | HoldsSentence
)

func (n *Node) Marked(m Mark) bool {
	return n.Marks&m != 0
}

// Tally measures the text below a node, in bytes other than white space.
type Tally struct {
	Chars  int32
	Linked int32
	// Prose is the part of chars that stands in sentences rather than in labels and links.
	Prose int32
}

func (t Tally) Unlinked() int32 {
	return t.Chars - t.Linked
}

// ShortestProse is the length of text, outside links, from which a block counts as sentences.
const ShortestProse = 50

// Survey marks and measures the body.
func Survey(doc *Page) {
	if doc.hasStreamedSlot {
		placeStreamedParts(doc.Body)
	}
	doc.Body.Walk(0, func(n *Node) bool {
		switch {
		case n.IsText:
			n.Chars = visibleLength(n.Data)
		case n.Tag == atom.Textarea && isShownText(n):
			n.Tag = atom.Pre
		case n.Is(Opaque):
			n.Marks = Unreadable
			return false
		case doc.hasMasks && (n.Has("data-cfemail") || strings.Contains(n.Attr("href"), maskedLink)):
			n.unmask()
		case n.Tag == atom.Div && isCodeFragment(n):
			n.becomeCodeBlock()
		}
		return true
	})
	doc.Resurvey()
}

// Resurvey brings the tallies and the facts up to date after the tree was changed.
func (d *Page) Resurvey() {
	Measure(d.Body, Unreadable)
	gatherFacts(d.Body, false)
}

// gatherFacts marks n and all below it with what they hold. It returns the text that links to other pages.
func gatherFacts(n *Node, inLink bool) (leaving int32) {
	n.Marks &^= Facts
	isLink := n.Tag == atom.A && LeavesPage(n)
	for child := n.First; child != nil; child = child.Next {
		switch {
		case child.Tag == atom.Select, child.Tag == atom.Textarea:
			n.Marks |= HoldsField
		case child.IsText:
			if child.Chars > 0 && n.Is(Block) && !n.Is(Heading) && !inLink && EndsSentence(child.Data) {
				n.Marks |= HoldsSentence
			}
		case !child.Marked(Unreadable):
			leaving += gatherFacts(child, inLink || isLink)
			n.Marks |= child.Marks & Facts
		}
	}
	if isLink {
		leaving = n.Chars
	}
	switch {
	case n.Tag == atom.Pre, n.Tag == atom.Math:
		n.Marks |= HoldsVerbatim
	case n.Tag == atom.Dt, n.Tag == atom.Th:
		n.Marks |= HoldsReference
	case n.Tag == atom.Input && !slices.Contains([]string{"hidden", "checkbox", "radio"}, n.Attr("type")):
		n.Marks |= HoldsField
	case n.Tag == atom.Button:
		n.Marks |= HoldsButton
	case n.Tag == atom.Img:
		n.Marks |= HoldsPicture
	case n.Is(Heading) && (inLink || Exceeds(leaving, 0.8, n.Chars)):
		n.Marks |= HoldsTeaser
	case n.Is(Heading) && n.Chars > 0:
		n.Marks |= HoldsHeading
	}
	return leaving
}

// IsMain reports whether an element says that it is the page's main content.
func IsMain(n *Node) bool { return n.Tag == atom.Main || n.Attr("role") == "main" }

// LongestHeadline is the size from which a heading lacks its end tag.
const LongestHeadline = 300

// IsHeadline reports whether an element is a heading of the first rank with some text.
func IsHeadline(n *Node) bool { return n.Tag == atom.H1 && n.Chars > 0 }

// LeavesPage reports whether a link leads anywhere but to a place on its own page.
func LeavesPage(link *Node) bool {
	href := link.Attr("href")
	return href != "" && href[0] != '#'
}

func Exceeds(part int32, share float64, whole int32) bool {
	return float64(part) > share*float64(whole)
}

// Measure tallies n and all below it. A node with a mark in omit has its own tally but adds nothing
// to its parent's. It returns the unlinked text that belongs to the block around n.
func Measure(n *Node, omit Mark) (loose int32) {
	if n.IsText {
		return n.Chars
	}
	n.Tally = Tally{}
	for child := n.First; child != nil; child = child.Next {
		childLoose := child.Chars
		if child.Marked(Unreadable) {
			continue
		} else if !child.IsText {
			childLoose = Measure(child, omit)
		}
		if child.Marks&omit == 0 {
			loose += childLoose
			n.Chars += child.Chars
			n.Linked += child.Linked
			n.Prose += child.Prose
		}
	}
	switch {
	case n.Tag == atom.A && n.Has("href") && (!n.Parent.Is(Heading) || LeavesPage(n)):
		n.Linked = n.Chars
		n.Prose /= 2
		return 0
	case n.Is(Block):
		if loose >= ShortestProse {
			n.Prose += loose
		}
		return 0
	}
	return loose
}
