package html

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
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

func (r *renderer) list(n *node) {
	outer := r.numbering
	r.numbering = numbering{}
	if n.tag == atom.Ol {
		r.numbering = numberingOf(n)
		// In Markdown, only a list that starts at 1 can follow text without an empty line.
		if r.numbering.next != 1 {
			r.separate(paragraphGap)
		}
	}
	// A list that stands directly in another belongs to the item before it.
	if n.parent.is(list) && outer.width > 0 {
		r.indented(spaces[:outer.width], spaces[:outer.width], func() { r.contents(n) })
	} else {
		r.contents(n)
	}
	r.numbering = outer
	// Text that came straight after the last item would read as part of it.
	if next := nextWithText(n); next != nil && next.tag != atom.Li && !next.is(list) {
		r.separate(paragraphGap)
	}
}

// nextWithText looks a short way ahead for a sibling that has text.
func nextWithText(n *node) *node {
	const farthest = 4
	for range farthest {
		n = n.next
		if n == nil || n.chars > 0 {
			return n
		}
	}
	return nil
}

func numberingOf(ol *node) numbering {
	first, step := 1, 1
	if ol.has("reversed") {
		first, step = 0, -1
		for child := range ol.children(0) {
			if child.tag == atom.Li {
				first++
			}
		}
	}
	return numbering{next: leadingNumber(ol.attr("start"), first), step: step, style: ol.attr("type")}
}

// leadingNumber reads an attribute as a browser does, which ignores what follows the digits.
func leadingNumber(value string, fallback int) int {
	if value == "" {
		return fallback
	}
	value = strings.TrimSpace(value)
	rest := strings.TrimLeft(strings.TrimLeft(value, "+-"), "0123456789")
	number, err := strconv.ParseInt(value[:len(value)-len(rest)], 10, 32)
	if err != nil {
		return fallback
	}
	return int(number)
}

// spaces is as wide as the widest marker.
const spaces = "                        "

// marker numbers the next item. Markdown has no lettered lists, so a letter follows a bullet.
func (l *numbering) marker(item *node) (marker string, width int) {
	const bullet = "- "
	if l.step == 0 {
		return bullet, len(bullet)
	}
	number := leadingNumber(item.attr("value"), l.next)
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

func (r *renderer) item(n *node) {
	marker, width := r.numbering.marker(n)
	r.numbering.width = width
	// An item that holds only a list is the page's way to nest that list under the item before.
	if only := onlyChild(n); only != nil && only.is(list) && n != firstElement(n.parent) && r.numbering.step == 0 {
		marker = spaces[:width]
	}
	before := len(r.out)
	r.indented(marker, spaces[:width], func() { r.contents(n) })
	if len(r.out) > before && r.pending > lineGap {
		r.pending = lineGap
	}
}

// onlyChild is the one child of n that is not blank, or nil.
func onlyChild(n *node) *node {
	var only *node
	for child := range n.children(0) {
		if child.isBlank() {
			continue
		}
		if only != nil {
			return nil
		}
		only = child
	}
	return only
}

func firstElement(n *node) *node {
	return nextElement(n.first)
}

// definitions writes a dl. One that defines nothing, as in a table of contents, is a nested list.
func (r *renderer) definitions(n *node) {
	for child := range n.children(r.omit) {
		only := onlyChild(child)
		if child.chars > 0 && child.tag != atom.Dt && (child.tag != atom.Dd || only == nil || only.tag != atom.Dl) || isSignature(child) {
			r.contents(n)
			return
		}
	}
	for child := range n.children(0) {
		first := "  "
		if child.tag == atom.Dt {
			first = "- "
		}
		r.separate(lineGap)
		if child.marks&r.omit == 0 && !child.is(opaque) {
			r.anchorsOf(child)
			r.indented(first, "  ", func() { r.contents(child) })
		}
	}
}

func (r *renderer) term(n *node) {
	if !isSignature(n) {
		r.contents(n)
		return
	}
	r.anchorsBelow(n)
	r.codeSpan(r.codeText(n))
	for child := range n.children(r.omit) {
		if isSourceLink(child) {
			r.linked(child, func() { r.words(firstText(child)) })
		}
	}
}

// isSourceLink reports whether a node is the link from a signature to its code, which is no part of the signature.
func isSourceLink(n *node) bool {
	return n.tag == atom.A && n.parent.tag == atom.Dt && firstText(n) == "[source]"
}

// isSignature reports whether a term declares a function, a class or an option. Its parts are set in
// several styles, but it is one piece of code.
func isSignature(term *node) bool {
	if term.tag != atom.Dt {
		return false
	}
	isPart := func(class string) bool {
		return class == "sig" || class == "descname" || strings.HasPrefix(class, "sig-")
	}
	for child := range term.children(0) {
		if child.hasClass(isPart) {
			return true
		}
	}
	return term.hasClass(isPart)
}

// definition writes a dd under its term, as the Markdown dialects that have definition lists do.
func (r *renderer) definition(n *node) {
	before := len(r.out)
	if r.markdown {
		r.indented(": ", "  ", func() { r.contents(n) })
	} else {
		r.contents(n)
	}
	if len(r.out) > before && n.next != nil && n.next.tag != atom.Dd {
		r.separate(paragraphGap)
	}
}
