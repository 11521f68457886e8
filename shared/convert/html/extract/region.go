package extract

import (
	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// mainElement returns the largest element that the page marks as its main content, or nil.
func mainElement(body *dom.Node) (main *dom.Node) {
	body.Walk(unseen, func(n *dom.Node) bool {
		if n.Chars > 0 && dom.IsMain(n) && (main == nil || n.Chars > main.Chars) {
			main = n
		}
		return !n.IsText && (main == nil || n.Chars > main.Chars)
	})
	return main
}

// The shares of a page's weight that make an element its region.
const (
	// soleMainShare is for a main element with no prose outside it, and mainShare for any other.
	soleMainShare = 0.1
	mainShare     = 0.45
	headlineShare = 0.8
	// plainShare is for a page with no headline. A thread needs more, since one post can be most of it.
	plainShare  = 0.9
	threadShare = 0.95
)

// weight counts prose twice, and links for little.
func weight(n *dom.Node) int32 {
	return n.Prose + n.Unlinked() + n.Linked/5
}

// region is the element that the page marks as main, if that holds a fair share of its text.
// Without one it is the innermost container that holds the headline and nearly all of the text.
func (x *extraction) region() *dom.Node {
	if x.main != nil {
		share := mainShare
		if x.body.Prose-x.main.Prose < substantialProse && (x.holdsHeadline[x.main] || x.headline == nil) {
			share = soleMainShare
		}
		if dom.Exceeds(weight(x.main), share, weight(x.body)) && x.narrowTo(outsideMain) {
			return x.main
		}
	}
	region := x.body
	if !x.narrowTo(outsideRegion) {
		return region
	}
	for part := x.dominantChild(region); part != nil; part = x.dominantChild(part) {
		if part.Tag != atom.Tr && !part.Is(dom.TableRowGroup) {
			region = part
		}
	}
	return withTwins(region, x.body, x.omit)
}

// dominantChild returns the child of n that can stand for the page, or nil.
func (x *extraction) dominantChild(n *dom.Node) *dom.Node {
	share := plainShare
	if x.genre == thread {
		share = threadShare
	} else if x.headline != nil {
		share = headlineShare
	}
	var dominant *dom.Node
	for child := range n.Children(x.omit) {
		switch {
		case dom.Exceeds(weight(child), share, weight(x.body)):
			dominant = child
		case child.Chars > 0 && isPartOfText(child, x.body.Marked(dom.HoldsVerbatim)):
			return nil
		}
	}
	if dominant == nil || dominant.IsText || isParagraph(dominant) || dominant.Tag == atom.Dl || isDataTable(dominant) {
		return nil
	}
	losesHeadline := x.headline != nil && !x.holdsHeadline[dominant] && x.genre != thread
	losesMain := x.main != nil && !dominant.Holds(x.main) && !x.holdsHeadline[dominant]
	// An article in a thread is a post, of which the author's box is as much a part as the text.
	losesAuthor := x.genre == thread && isArticle(n)
	if losesHeadline || losesMain || losesAuthor {
		return nil
	}
	return dominant
}

// isPartOfText reports whether an element is too surely content to be cut off for being small.
func isPartOfText(n *dom.Node, inManual bool) bool {
	return n.Marked(dom.HoldsVerbatim) || n.Is(dom.Heading) || n.Tag == atom.Dl || n.Tag == atom.P && n.Prose > 0 || isNote(n) ||
		inManual && n.Marked(dom.HoldsHeading|dom.HoldsReference) ||
		n.Marked(dom.HoldsHeading) && n.Marked(dom.HoldsReference) && n.Prose > 0 && !isMostlyLinks(n)
}

// isDataTable tells a table to be read whole from one that lays out a page.
func isDataTable(n *dom.Node) bool {
	return n.Tag == atom.Table && (hasColumnHeads(n) || n.Chars < shortestArticle)
}

// hasColumnHeads tells a table of data, whose cells are content whatever they are called.
func hasColumnHeads(n *dom.Node) bool {
	if n.Tag != atom.Table || !n.Marked(dom.HoldsReference) {
		return false
	}
	first := n.Find(dom.Unreadable, func(part *dom.Node) bool { return part.Is(dom.TableCell) || part.Tag == atom.Table && part != n })
	return first != nil && first.Tag == atom.Th
}

// isSetPiece reports whether an element makes sense only as a whole.
func isSetPiece(n *dom.Node) bool {
	return dom.IsCode(n) || hasColumnHeads(n)
}
