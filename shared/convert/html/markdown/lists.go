package markdown

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

// numbering gives the items of a list their markers. The zero value gives bullets.
type numbering struct {
	// step is 1, or -1 in a reversed list.
	next, step int
	// style is the list's type attribute.
	style string
	// width is that of the last marker.
	width int
}

func (r *renderer) list(n *dom.Node) {
	outer := r.numbering
	r.numbering = numbering{}
	if n.Tag == atom.Ol {
		r.numbering = numberingOf(n)
		// In Markdown, only a list that starts at 1 can follow text without an empty line.
		if r.numbering.next != 1 {
			r.separate(paragraphGap)
		}
	}
	// A list that stands directly in another belongs to the item before it.
	if n.Parent.Is(dom.List) && outer.width > 0 {
		r.indented(spaces[:outer.width], spaces[:outer.width], func() { r.contents(n) })
	} else {
		r.contents(n)
	}
	r.numbering = outer
	// Text that came straight after the last item would read as part of it.
	if next := nextWithText(n); next != nil && next.Tag != atom.Li && !next.Is(dom.List) {
		r.separate(paragraphGap)
	}
}

// nextWithText looks a short way ahead for a sibling that has text.
func nextWithText(n *dom.Node) *dom.Node {
	const farthest = 4
	for range farthest {
		n = n.Next
		if n == nil || n.Chars > 0 {
			return n
		}
	}
	return nil
}

func numberingOf(ol *dom.Node) numbering {
	first, step := 1, 1
	if ol.Has("reversed") {
		first, step = 0, -1
		for child := range ol.Children(0) {
			if child.Tag == atom.Li {
				first++
			}
		}
	}
	return numbering{next: dom.LeadingNumber(ol.Attr("start"), first), step: step, style: ol.Attr("type")}
}

// spaces is as wide as the widest marker.
const spaces = "                        "

// marker numbers the next item. Markdown has no lettered lists, so a letter follows a bullet.
func (l *numbering) marker(item *dom.Node) (marker string, width int) {
	const bullet = "- "
	if l.step == 0 {
		return bullet, len(bullet)
	}
	number := dom.LeadingNumber(item.Attr("value"), l.next)
	l.next = number + l.step
	const letters = 26
	var label string
	switch style := strings.ToLower(l.style); {
	case style == "a" && number >= 1 && number <= letters:
		label = string(rune('a' + number - 1))
	case style == "i" && number >= 1 && number <= document.LargestRoman:
		label = strings.ToLower(document.Roman(number))
	default:
		marker = strconv.Itoa(number) + ". "
		return marker, len(marker)
	}
	if l.style == "A" || l.style == "I" {
		label = strings.ToUpper(label)
	}
	return bullet + label + ". ", len(bullet)
}

func (r *renderer) item(n *dom.Node) {
	marker, width := r.numbering.marker(n)
	r.numbering.width = width
	// An item that holds only a list is the page's way to nest that list under the item before.
	if only := dom.OnlyChild(n); only != nil && only.Is(dom.List) && n != dom.FirstElement(n.Parent) && r.numbering.step == 0 {
		marker = spaces[:width]
	}
	before := len(r.out)
	r.indented(marker, spaces[:width], func() { r.contents(n) })
	if len(r.out) > before && r.pending > lineGap {
		r.pending = lineGap
	}
}

// definitions writes a dl. One that defines nothing, as in a table of contents, is a nested list.
func (r *renderer) definitions(n *dom.Node) {
	if isReversed(n) {
		swapRoles(n)
		defer swapRoles(n)
	}
	for child := range n.Children(r.omit) {
		only := dom.OnlyChild(child)
		if child.Chars > 0 && child.Tag != atom.Dt && (child.Tag != atom.Dd || only == nil || only.Tag != atom.Dl) || isSignature(child) {
			r.contents(n)
			return
		}
	}
	for child := range n.Children(0) {
		first := "  "
		if child.Tag == atom.Dt {
			first = "- "
		}
		r.separate(lineGap)
		if child.Marks&r.omit == 0 && !child.Is(dom.Opaque) {
			r.anchorsOf(child)
			r.indented(first, "  ", func() { r.hiddenIf(child.Marked(dom.Hidden), func() { r.contents(child) }) })
		}
	}
}

// isReversed reports whether each dd of a list comes before its dt. As it stands, it would join the dt above it.
func isReversed(list *dom.Node) bool {
	next, pairs := atom.Dd, 0
	for child := range list.Children(0) {
		switch {
		case child.Tag != atom.Dd && child.Tag != atom.Dt:
		case child.Tag != next:
			return false
		case next == atom.Dd:
			next = atom.Dt
		default:
			next, pairs = atom.Dd, pairs+1
		}
	}
	return pairs > 0 && next == atom.Dd
}

func swapRoles(list *dom.Node) {
	for child := range list.Children(0) {
		switch child.Tag {
		case atom.Dd:
			child.Tag = atom.Dt
		case atom.Dt:
			child.Tag = atom.Dd
		}
	}
}

func (r *renderer) term(n *dom.Node) {
	if !isSignature(n) {
		r.contents(n)
		return
	}
	r.anchorsBelow(n)
	r.codeSpan(r.codeText(n))
	for child := range n.Children(r.omit) {
		if isSourceLink(child) {
			r.linked(child, func() { r.words(firstText(child)) })
		}
	}
}

// isSourceLink reports whether a node is the link from a signature to its code, which is no part of the signature.
func isSourceLink(n *dom.Node) bool {
	return n.Tag == atom.A && n.Parent.Tag == atom.Dt && firstText(n) == "[source]"
}

// isSignature reports whether a term declares a function, a class or an option. Its parts are set in
// several styles, but it is one piece of code.
func isSignature(term *dom.Node) bool {
	if term.Tag != atom.Dt {
		return false
	}
	isPart := func(class string) bool {
		return class == "sig" || class == "descname" || strings.HasPrefix(class, "sig-")
	}
	for child := range term.Children(0) {
		if child.HasClass(isPart) {
			return true
		}
	}
	return term.HasClass(isPart)
}

// definition writes a dd under its term, as the Markdown dialects that have definition lists do.
func (r *renderer) definition(n *dom.Node) {
	before := len(r.out)
	if r.markdown {
		r.indented(": ", "  ", func() { r.contents(n) })
	} else {
		r.contents(n)
	}
	if len(r.out) > before && n.Next != nil && n.Next.Tag != atom.Dd {
		r.separate(paragraphGap)
	}
}
