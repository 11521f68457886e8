package html

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// This file has the rules by which a start or end tag closes open elements.

func tagged(tags ...atom.Atom) func(*node) bool {
	return func(n *node) bool { return slices.Contains(tags, n.tag) }
}

func ofKind(k kind) func(*node) bool {
	return func(n *node) bool { return n.is(k) }
}

func (n *node) holdsRowsOrCells() bool {
	return n.tag == atom.Table || n.tag == atom.Tr || n.is(tableRowGroup)
}

// closeFrom closes the open element at depth and all inside it.
func (b *treeBuilder) closeFrom(depth int) {
	b.flushText()
	for inner := len(b.open) - 1; inner >= depth; inner-- {
		switch element := b.open[inner]; {
		case element.tag == atom.Tr && b.nodes > packCellsFrom && !b.verbatim && !b.isFull:
			b.packCells(element.node)
		case element.tag == atom.A || element.tag == atom.Code:
			b.shorten(inner)
		}
	}
	b.open = b.open[:depth]
}

// shorten ends a link or code that has no end tag at the first block after its words. A browser would
// run it on, and the rest of the page would then count as a link or as code rather than as text.
func (b *treeBuilder) shorten(depth int) {
	unclosed := b.open[depth]
	hasWords := unclosed.tag == atom.A && !unclosed.has("href")
	if b.open[depth-1].keepsSpace {
		return
	}
	for last := unclosed.first; last != nil && last.next != nil; last = last.next {
		hasWords = hasWords || !last.isBlank()
		if hasWords && last.next.is(block) {
			for moved := last.next; moved != nil; moved = moved.next {
				b.open[depth-1].append(moved)
			}
			last.next = nil
		}
	}
}

// nearest is the depth of the innermost open element that is wanted. It is 0 if one that stops the
// search comes first. The root and the body are never found.
func (b *treeBuilder) nearest(wanted, stops func(*node) bool) int {
	for depth := len(b.open) - 1; depth >= 2; depth-- {
		switch element := b.open[depth].node; {
		case wanted(element):
			return depth
		case stops(element):
			return 0
		}
	}
	return 0
}

func (b *treeBuilder) closeNearest(wanted, stops func(*node) bool) bool {
	depth := b.nearest(wanted, stops)
	if depth > 0 {
		b.closeFrom(depth)
	}
	return depth > 0
}

// closeImplied closes the elements whose end tags may be left out before this start tag.
// It reports false for a tag that opens no element where it stands.
func (b *treeBuilder) closeImplied(tag atom.Atom) bool {
	is := kindOf(tag)
	if b.top().isForeign() && isOnlyHTML(tag) {
		b.leaveForeignContent()
	}
	if b.top().inForeignContent() {
		return true
	}
	if is&(tableCell|tableRowGroup) != 0 || tag == atom.Tr || tag == atom.Caption {
		return b.returnToTable(tag)
	}
	if tag == atom.Form && b.nearest(tagged(atom.Form), tagged(atom.Template)) > 0 {
		return false
	}
	endsSelect := is&block != 0 && tag != atom.Hr || tag == atom.Input || tag == atom.Textarea || tag == atom.Select
	if endsSelect && b.closeSelect() && tag == atom.Select {
		return false
	}
	if is&block != 0 {
		b.closeNearest(tagged(atom.P), func(n *node) bool {
			return n.is(block|barrier) || n.tag == atom.Button || n.tag == atom.Foreignobject || n.tag == atom.Select
		})
	}
	switch {
	case tag == atom.Li:
		b.closeNearest(tagged(atom.Li), ofKind(list|barrier))
	case tag == atom.Dt || tag == atom.Dd:
		b.closeNearest(tagged(atom.Dt, atom.Dd), func(n *node) bool { return n.tag == atom.Dl || n.is(list|barrier) })
	case tag == atom.A || tag == atom.Nobr:
		b.endFormatting(tag)
	case tag == atom.Button:
		b.closeNearest(tagged(tag), ofKind(barrier))
	case tag == atom.Option || tag == atom.Optgroup:
		b.closeNearest(tagged(atom.Option), ofKind(block|barrier))
	case tag == atom.Rt || tag == atom.Rp || tag == atom.Rb:
		b.closeNearest(tagged(atom.Rt, atom.Rp, atom.Rb), func(*node) bool { return true })
	case is&heading != 0:
		b.closeNearest(ofKind(heading), ofKind(block|barrier))
	case tag == atom.Table:
		b.closeNearest(tagged(atom.Table), tagged(atom.Td, atom.Th, atom.Caption, atom.Template))
	}
	return true
}

// closeSelect closes a select that was left open, and would hide all that follows.
func (b *treeBuilder) closeSelect() bool {
	return b.closeNearest(tagged(atom.Select), ofKind(block|barrier))
}

// returnToTable closes everything inside the part of a table that can hold this tag. Outside a table,
// such a tag only keeps words apart, unless it starts the page, which is then a piece of a table.
func (b *treeBuilder) returnToTable(tag atom.Atom) bool {
	if b.top().node == b.doc.body && b.top().last == nil && strings.TrimSpace(b.pendingText()) == "" {
		b.push(node{tag: atom.Table})
	}
	isCell := kindOf(tag)&tableCell != 0
	holder := b.nearest(func(n *node) bool {
		return n.tag == atom.Table || n.tag == atom.Tr && isCell || n.is(tableRowGroup) && (isCell || tag == atom.Tr)
	}, tagged(atom.Template))
	if holder == 0 {
		b.writeString(" ")
		b.separate(tag)
		return false
	}
	b.closeFrom(holder + 1)
	return true
}

// isOnlyHTML reports whether a tag ends SVG or MathML that was left open.
func isOnlyHTML(tag atom.Atom) bool {
	switch tag {
	case atom.Br, atom.Embed, atom.Img, atom.Meta, atom.Ruby, atom.Span, atom.Sub, atom.Sup, atom.Var:
		return true
	}
	return kindOf(tag)&(block|formatting) != 0 && tag != atom.A && tag != atom.Font
}

func (b *treeBuilder) leaveForeignContent() {
	for b.top().inForeignContent() {
		b.closeFrom(len(b.open) - 1)
	}
}

// openImplied opens the parts of a table that a browser would, so that selectors copied from one match.
func (b *treeBuilder) openImplied(tag atom.Atom) {
	isCell := kindOf(tag)&tableCell != 0
	if (isCell || tag == atom.Tr) && b.top().tag == atom.Table {
		b.push(node{tag: atom.Tbody})
	}
	if isCell && b.top().is(tableRowGroup) {
		b.push(node{tag: atom.Tr})
	}
}

// foldOpenElements makes room at maxDepth. It closes the elements in the middle of the stack and
// moves the inner ones up, so that both the page's outline and the markup near the text stay whole.
func (b *treeBuilder) foldOpenElements() {
	const outer, inner = maxDepth / 2, maxDepth * 3 / 4
	b.flushText()
	// Old pages open a font on each line and close none. Nothing is lost with those.
	if slices.ContainsFunc(b.open[outer:inner], func(e openElement) bool { return !e.is(formatting) }) {
		b.doc.note(tooDeepNote)
	}
	b.detach(inner)
	b.open[inner].previous = b.open[outer-1].append(b.open[inner].node)
	b.open = slices.Delete(b.open, outer, inner)
}

// endFormatting ends an element such as b or a. As in a browser, the blocks that are open inside it
// stay open: they move out of it, and a copy of it wraps what they hold so far.
func (b *treeBuilder) endFormatting(tag atom.Atom) {
	depth := b.nearest(tagged(tag), ofKind(barrier))
	if depth == 0 {
		return
	}
	b.flushText()
	original := b.open[depth].node
	// The blocks leave their parents from the inside out, and then nest again without what was between them.
	for inner := len(b.open) - 1; inner > depth; inner-- {
		if b.open[inner].is(block) {
			b.detach(inner)
		}
	}
	blocks := slices.DeleteFunc(b.open[depth:], func(e openElement) bool { return !e.is(block) })
	b.open = b.open[:depth+len(blocks)]
	for inner := depth; inner < len(b.open); inner++ {
		moved := &b.open[inner]
		moved.previous = b.open[inner-1].append(moved.node)
		if moved.first != nil {
			wrapper := b.newNode(node{tag: tag, data: original.data, keys: original.keys, parent: moved.node, first: moved.first})
			for child := range wrapper.children(0) {
				child.parent = wrapper
			}
			moved.first, moved.last = wrapper, wrapper
		}
	}
}

func (b *treeBuilder) endTag() {
	name := b.tokens.name
	tag := atom.Lookup(name)
	is := kindOf(tag)
	b.skipText = false
	if b.isFull || b.nodes >= b.nodeLimit {
		b.stopGrowing()
		b.separate(tag)
		return
	}
	wanted := func(n *node) bool {
		return n.tag == tag && (tag != 0 || n.name() == string(name)) || is&heading != 0 && n.is(heading)
	}
	if tag == atom.P || tag == atom.Br {
		b.leaveForeignContent()
	}
	var stops kind
	switch {
	case is&formatting != 0:
		b.endFormatting(tag)
		return
	case tag == atom.Table || tag == atom.Template:
	case tag == atom.Tr || tag == atom.Caption || is&(tableCell|tableRowGroup) != 0:
		b.closeNearest(wanted, tagged(atom.Table))
		return
	case tag == atom.Li:
		stops = barrier | list
	case is&(block|opaque) != 0 && tag != atom.Form, tag == atom.Button, tag == atom.Noscript, tag == atom.Foreignobject:
		stops = barrier
	default:
		stops = barrier | block
	}
	if !b.closeNearest(wanted, ofKind(stops)) && (tag == atom.P || tag == atom.Br) && b.doc.body != nil {
		b.separate(tag)
	}
}
