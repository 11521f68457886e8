package html

import (
	"slices"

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
		case element.tag == atom.Tr && b.nodes > packCellsFrom && !b.verbatim:
			b.packCells(element.node)
		case element.tag == atom.A:
			b.shortenLink(inner)
		}
	}
	b.open = b.open[:depth]
}

// shortenLink ends a link that has no end tag at the first block after its label. A browser would
// run it on, and the rest of the page would then count as a link rather than as text.
func (b *treeBuilder) shortenLink(depth int) {
	link := b.open[depth]
	hasLabel := !link.has("href")
	for last := link.first; last != nil && last.next != nil; last = last.next {
		hasLabel = hasLabel || !last.isBlank()
		if hasLabel && last.next.is(block) {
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
func (b *treeBuilder) closeImplied(tag atom.Atom) {
	is := kindOf(tag)
	if b.top().foreign && isOnlyHTML(tag) {
		b.leaveForeignContent()
	}
	if b.top().inForeignContent() {
		return
	}
	endsSelect := is&block != 0 && tag != atom.Hr || tag == atom.Input || tag == atom.Textarea || tag == atom.Select
	if endsSelect {
		b.closeNearest(tagged(atom.Select), ofKind(block|barrier))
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
	case tag == atom.A:
		b.closeNearest(tagged(atom.A), ofKind(block|barrier))
		b.endFormatting(atom.A)
	case tag == atom.Button:
		b.closeNearest(tagged(tag), ofKind(barrier))
	case tag == atom.Option || tag == atom.Optgroup:
		b.closeNearest(tagged(atom.Option), ofKind(block|barrier))
	case tag == atom.Rt || tag == atom.Rp || tag == atom.Rb:
		b.closeNearest(tagged(atom.Rt, atom.Rp, atom.Rb), func(*node) bool { return true })
	case is&heading != 0:
		b.closeNearest(ofKind(heading), ofKind(block|barrier))
	case tag == atom.Table:
		b.closeNearest(tagged(atom.Table), ofKind(barrier))
	case is&(tableCell|tableRowGroup) != 0 || tag == atom.Tr || tag == atom.Caption:
		b.returnToTable(tag)
	}
}

// returnToTable closes everything inside the part of a table that can hold this tag.
func (b *treeBuilder) returnToTable(tag atom.Atom) {
	isCell := kindOf(tag)&tableCell != 0
	holder := b.nearest(func(n *node) bool {
		return n.tag == atom.Table || n.tag == atom.Tr && isCell || n.is(tableRowGroup) && (isCell || tag == atom.Tr)
	}, tagged(atom.Template))
	if holder > 0 {
		b.closeFrom(holder + 1)
	} else {
		b.closeNearest(func(n *node) bool { return n.is(tableCell) || n.tag == tag }, tagged(atom.Template))
	}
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
	name, _ := b.tokens.TagName()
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
		b.leaveForeignContent()
		b.separate(tag)
	}
}
