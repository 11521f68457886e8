package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// This file has the rules by which a start or end tag closes open elements.

func (n *Node) HoldsRowsOrCells() bool {
	return n.Tag == atom.Table || n.Tag == atom.Tr || n.Is(TableRowGroup)
}

// closeFrom closes the open element at depth and all inside it.
func (b *treeBuilder) closeFrom(depth int) {
	b.flushText()
	for inner := len(b.open) - 1; inner >= depth; inner-- {
		switch element := b.open[inner]; {
		case element.Tag == atom.Tr && b.nodes > PackCellsFrom && !b.verbatim && !b.isFull:
			b.packCells(element.Node)
		case element.Tag == atom.A || element.Tag == atom.Code:
			b.shorten(inner)
		}
	}
	b.open = b.open[:depth]
}

// shorten ends a link or code that has no end tag at the first block after its words. A browser would
// run it on, and the rest of the page would then count as a link or as code rather than as text.
func (b *treeBuilder) shorten(depth int) {
	unclosed := b.open[depth]
	hasWords := unclosed.Tag == atom.A && !unclosed.Has("href")
	if b.open[depth-1].keepsSpace {
		return
	}
	for last := unclosed.First; last != nil && last.Next != nil; last = last.Next {
		hasWords = hasWords || !last.IsBlank()
		if hasWords && last.Next.Is(Block) {
			for moved := last.Next; moved != nil; moved = moved.Next {
				b.open[depth-1].append(moved)
			}
			last.Next = nil
		}
	}
}

// nearest is the depth of the innermost open element that is wanted. It is 0 if one that stops the
// search comes first. The root and the body are never found.
func (b *treeBuilder) nearest(wanted, stops func(*Node) bool) int {
	for depth := len(b.open) - 1; depth >= 2; depth-- {
		switch element := b.open[depth].Node; {
		case wanted(element):
			return depth
		case stops(element):
			return 0
		}
	}
	return 0
}

func (b *treeBuilder) closeNearest(wanted, stops func(*Node) bool) bool {
	depth := b.nearest(wanted, stops)
	if depth > 0 {
		b.closeFrom(depth)
	}
	return depth > 0
}

// closeImplied closes the elements whose end tags may be left out before this start tag.
// It reports false for a tag that opens no element where it stands.
func (b *treeBuilder) closeImplied(tag atom.Atom) bool {
	is := KindOf(tag)
	if b.top().isForeign() && isOnlyHTML(tag) {
		b.leaveForeignContent()
	}
	if b.top().inForeignContent() {
		return true
	}
	if is&(TableCell|TableRowGroup) != 0 || tag == atom.Tr || tag == atom.Caption {
		return b.returnToTable(tag)
	}
	if tag == atom.Form && b.nearest(Tagged(atom.Form), Tagged(atom.Template)) > 0 {
		return false
	}
	endsSelect := is&Block != 0 && tag != atom.Hr || tag == atom.Input || tag == atom.Textarea || tag == atom.Select
	if endsSelect && b.closeSelect() && tag == atom.Select {
		return false
	}
	if is&Block != 0 {
		b.closeNearest(Tagged(atom.P), func(n *Node) bool {
			return n.Is(Block|barrier) || n.Tag == atom.Button || n.Tag == atom.Foreignobject || n.Tag == atom.Select
		})
	}
	switch {
	case tag == atom.Li:
		b.closeNearest(Tagged(atom.Li), OfKind(List|barrier))
	case tag == atom.Dt || tag == atom.Dd:
		b.closeNearest(Tagged(atom.Dt, atom.Dd), func(n *Node) bool { return n.Tag == atom.Dl || n.Is(List|barrier) })
	case tag == atom.A || tag == atom.Nobr:
		b.endFormatting(tag)
	case tag == atom.Button:
		b.closeNearest(Tagged(tag), OfKind(barrier))
	case tag == atom.Option || tag == atom.Optgroup:
		b.closeNearest(Tagged(atom.Option), OfKind(Block|barrier))
	case tag == atom.Rt || tag == atom.Rp || tag == atom.Rb:
		b.closeNearest(Tagged(atom.Rt, atom.Rp, atom.Rb), func(*Node) bool { return true })
	case is&Heading != 0:
		b.closeNearest(OfKind(Heading), OfKind(Block|barrier))
	case tag == atom.Table:
		b.closeNearest(Tagged(atom.Table), Tagged(atom.Td, atom.Th, atom.Caption, atom.Template))
	}
	return true
}

// closeSelect closes a select that was left open, and would hide all that follows.
func (b *treeBuilder) closeSelect() bool {
	return b.closeNearest(Tagged(atom.Select), OfKind(Block|barrier))
}

// returnToTable closes everything inside the part of a table that can hold this tag. Outside a table,
// such a tag only keeps words apart, unless it starts the page, which is then a piece of a table.
func (b *treeBuilder) returnToTable(tag atom.Atom) bool {
	if b.top().Node == b.doc.Body && b.top().last == nil && strings.TrimSpace(b.pendingText()) == "" {
		b.push(Node{Tag: atom.Table})
	}
	isCell := KindOf(tag)&TableCell != 0
	holder := b.nearest(func(n *Node) bool {
		return n.Tag == atom.Table || n.Tag == atom.Tr && isCell || n.Is(TableRowGroup) && (isCell || tag == atom.Tr)
	}, Tagged(atom.Template))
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
	return KindOf(tag)&(Block|formatting) != 0 && tag != atom.A && tag != atom.Font
}

func (b *treeBuilder) leaveForeignContent() {
	for b.top().inForeignContent() {
		b.closeFrom(len(b.open) - 1)
	}
}

// openImplied opens the parts of a table that a browser would, so that selectors copied from one match.
func (b *treeBuilder) openImplied(tag atom.Atom) {
	isCell := KindOf(tag)&TableCell != 0
	if (isCell || tag == atom.Tr) && b.top().Tag == atom.Table {
		b.push(Node{Tag: atom.Tbody})
	}
	if isCell && b.top().Is(TableRowGroup) {
		b.push(Node{Tag: atom.Tr})
	}
}

// foldOpenElements makes room at maxDepth. It closes the elements in the middle of the stack and
// moves the inner ones up, so that both the page's outline and the markup near the text stay whole.
func (b *treeBuilder) foldOpenElements() {
	const outer, inner = maxDepth / 2, maxDepth * 3 / 4
	b.flushText()
	// Old pages open a font on each line and close none. Nothing is lost with those.
	if slices.ContainsFunc(b.open[outer:inner], func(e openElement) bool { return !e.Is(formatting) }) {
		b.doc.Note(tooDeepNote)
	}
	b.detach(inner)
	b.open[inner].previous = b.open[outer-1].append(b.open[inner].Node)
	b.open = slices.Delete(b.open, outer, inner)
}

// endFormatting ends an element such as b or a. As in a browser, the blocks that are open inside it
// stay open: they move out of it, and a copy of it wraps what they hold so far.
func (b *treeBuilder) endFormatting(tag atom.Atom) {
	depth := b.nearest(Tagged(tag), OfKind(barrier))
	if depth == 0 {
		return
	}
	b.flushText()
	original := b.open[depth].Node
	// The blocks leave their parents from the inside out, and then nest again without what was between them.
	for inner := len(b.open) - 1; inner > depth; inner-- {
		if b.open[inner].Is(Block) {
			b.detach(inner)
		}
	}
	blocks := slices.DeleteFunc(b.open[depth:], func(e openElement) bool { return !e.Is(Block) })
	b.open = b.open[:depth+len(blocks)]
	for inner := depth; inner < len(b.open); inner++ {
		moved := &b.open[inner]
		moved.previous = b.open[inner-1].append(moved.Node)
		if moved.First != nil {
			wrapper := b.newNode(Node{Tag: tag, Data: original.Data, Keys: original.Keys, Parent: moved.Node, First: moved.First})
			for child := range wrapper.Children(0) {
				child.Parent = wrapper
			}
			moved.First, moved.last = wrapper, wrapper
		}
	}
}

func (b *treeBuilder) endTag() {
	name := b.tokens.name
	tag := atom.Lookup(name)
	is := KindOf(tag)
	b.skipText = false
	if b.isFull || b.nodes >= b.nodeLimit {
		b.stopGrowing()
		b.separate(tag)
		return
	}
	wanted := func(n *Node) bool {
		return n.Tag == tag && (tag != 0 || n.Name() == string(name)) || is&Heading != 0 && n.Is(Heading)
	}
	if tag == atom.P || tag == atom.Br {
		b.leaveForeignContent()
	}
	var stops Kind
	switch {
	case is&formatting != 0:
		b.endFormatting(tag)
		return
	case tag == atom.Table || tag == atom.Template:
	case tag == atom.Tr || tag == atom.Caption || is&(TableCell|TableRowGroup) != 0:
		b.closeNearest(wanted, Tagged(atom.Table))
		return
	case tag == atom.Li:
		stops = barrier | List
	case is&(Block|Opaque) != 0 && tag != atom.Form, tag == atom.Button, tag == atom.Noscript, tag == atom.Foreignobject:
		stops = barrier
	default:
		stops = barrier | Block
	}
	if !b.closeNearest(wanted, OfKind(stops)) && (tag == atom.P || tag == atom.Br) && b.doc.Body != nil {
		b.separate(tag)
	}
}
