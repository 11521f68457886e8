package html

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
)

// This file writes headings, and records the places that a fragment can lead to.

// longestHeading is the size from which a heading with blocks in it lacks its end tag, and holds its section too.
const longestHeading = 300

// heading writes a heading on one line, whatever breaks and blocks it holds.
func (r *renderer) heading(n *node, level int) {
	if r.lineBreak != "" {
		r.contents(n)
		return
	}
	end, hasWords := n.first, false
	for ; end != nil; end = end.next {
		if end.tag == atom.Pre || end.tag == atom.Table || end.is(block) && n.chars > longestHeading && (hasWords || end.chars > longestHeading) {
			break
		}
		hasWords = hasWords || end.chars > 0
	}
	r.separate(paragraphGap)
	before := len(r.out)
	r.lead, r.lineBreak, r.joinFrom, r.inHeading = r.syntax("###### "[6-level:]), " ", before, true
	r.siblings(n.first, end)
	r.lead, r.lineBreak, r.inHeading = "", "", false
	if len(r.out) > before {
		r.placeAnchors()
		r.headings = append(roomFor(r.headings, 1), document.Heading{Level: level, Text: r.plainText(n.first, end), Offset: r.blockStart})
	}
	r.separate(paragraphGap)
	r.siblings(end, nil)
}

// plainText gives the words of a heading or a header cell.
func (r *renderer) plainText(first, end *node) string {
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
func (r *renderer) anchorsBefore(root *node) {
	for n := root; n.parent != nil; n = n.parent {
		r.anchorsOf(n.parent)
		firstEmpty := n.parent.first
		for sibling := n.parent.first; sibling != n && sibling != nil; sibling = sibling.next {
			if sibling.chars > 0 {
				firstEmpty = sibling.next
			}
		}
		for ; firstEmpty != n && firstEmpty != nil; firstEmpty = firstEmpty.next {
			r.anchorsIn(firstEmpty)
		}
	}
}

func (r *renderer) anchorsOf(n *node) {
	id := n.attr("id")
	r.addAnchor(id)
	if n.tag == atom.A && n.attr("name") != id {
		r.addAnchor(n.attr("name"))
	}
}

// anchorsIn records the fragments of an element that is not written node by node.
func (r *renderer) anchorsIn(n *node) {
	n.walk(0, func(part *node) bool {
		if part.is(opaque) {
			return false
		}
		r.anchorsOf(part)
		return true
	})
}

func (r *renderer) anchorsBelow(n *node) {
	for child := range n.children(0) {
		r.anchorsIn(child)
	}
}
