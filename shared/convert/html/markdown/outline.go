package markdown

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

// This file writes headings, and records the places that a fragment can lead to.

// longestHeading is the size from which a heading with blocks in it lacks its end tag, and holds its section too.
const longestHeading = 300

// heading writes a heading on one line, whatever breaks and blocks it holds.
func (r *renderer) heading(n *dom.Node, level int) {
	if r.lineBreak != "" {
		r.contents(n)
		return
	}
	end, hasWords := n.First, false
	for ; end != nil; end = end.Next {
		if end.Tag == atom.Pre || end.Tag == atom.Table || end.Is(dom.Block) && n.Chars > longestHeading && (hasWords || end.Chars > longestHeading) {
			break
		}
		hasWords = hasWords || end.Chars > 0
	}
	r.separate(paragraphGap)
	before := len(r.out)
	r.lead, r.lineBreak, r.joinFrom, r.inHeading = r.syntax("###### "[6-level:]), " ", before, true
	r.siblings(n.First, end)
	r.lead, r.lineBreak, r.inHeading = "", "", false
	if len(r.out) > before {
		r.placeAnchors()
		r.headings = append(roomFor(r.headings, 1), document.Heading{Level: level, Text: r.plainText(n.First, end), Offset: r.blockStart})
	}
	r.separate(paragraphGap)
	r.siblings(end, nil)
}

// plainText gives the words of a heading or a header cell.
func (r *renderer) plainText(first, end *dom.Node) string {
	outer := r.writer
	r.writer = writer{out: r.plainRoom[:0], limit: 2 * longestHeading, layout: layout{lineBreak: " "}}
	r.inHeading = true
	r.siblings(first, end)
	r.plainRoom = r.out
	r.writer, r.inHeading = outer, false
	return strings.ToValidUTF8(string(r.plainRoom), "")
}

// anchorsBefore records the fragments that lead to the start of root: those of its ancestors, and of
// the empty elements just before it.
func (r *renderer) anchorsBefore(root *dom.Node) {
	for n := root; n.Parent != nil; n = n.Parent {
		r.anchorsOf(n.Parent)
		firstEmpty := n.Parent.First
		for sibling := n.Parent.First; sibling != n && sibling != nil; sibling = sibling.Next {
			if sibling.Chars > 0 {
				firstEmpty = sibling.Next
			}
		}
		for ; firstEmpty != n && firstEmpty != nil; firstEmpty = firstEmpty.Next {
			r.anchorsIn(firstEmpty)
		}
	}
}

func (r *renderer) anchorsOf(n *dom.Node) {
	id := n.Attr("id")
	r.addAnchor(id)
	if n.Tag == atom.A && n.Attr("name") != id {
		r.addAnchor(n.Attr("name"))
	}
}

// anchorsIn records the fragments of an element that is not written node by node.
func (r *renderer) anchorsIn(n *dom.Node) {
	n.Walk(0, func(part *dom.Node) bool {
		if part.Is(dom.Opaque) {
			return false
		}
		r.anchorsOf(part)
		return true
	})
}

func (r *renderer) anchorsBelow(n *dom.Node) {
	for child := range n.Children(0) {
		r.anchorsIn(child)
	}
}

// isEditLink reports whether an element of a heading is only the link, perhaps in brackets, to edit its section.
func isEditLink(n *dom.Node) bool {
	const longestLabel, brackets = 30, 2
	if n.Chars > longestLabel || n.Chars == n.Parent.Chars || n.Unlinked() > brackets {
		return false
	}
	link := n.Find(dom.Unreadable, isLink)
	return link != nil && (dom.HasWord(link.Attr("href"), "edit") || dom.IsCalled(link, "edit")) &&
		(n.Next == nil || n.Next.Chars <= 1) && n != n.Parent.First
}
