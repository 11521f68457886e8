package passage

import "bytes"

// nestBlocks gives each block its parent: the nearest block above that is indented less, or its table's header.
func (d *Document) nestBlocks() {
	var open []int32
	for i := range d.blocks {
		b := &d.blocks[i]
		for len(open) > 0 && !d.holds(d.blocks[open[len(open)-1]], *b) {
			open = open[:len(open)-1]
		}
		b.parent = -1
		if len(open) > 0 {
			b.parent = open[len(open)-1]
			d.blocks[b.parent].isParent = true
		}
		if b.kind != heading && b.kind != code && b.kind != tableRow {
			open = append(open, int32(i))
		}
	}
}

func (d *Document) holds(outer, inner block) bool {
	switch {
	case inner.kind == heading:
		return false
	case outer.kind == tableHeader:
		return inner.kind == tableRow
	}
	return inner.depth > outer.depth
}

// isTerm reports whether a block names what the blocks indented below it describe.
func (d *Document) isTerm(b block) bool {
	return b.isParent && b.kind != item && b.kind != tableHeader && d.size(b.span) <= longestTerm
}

// scopeEnd returns the byte offset at which a block ends, with all that belongs to it.
func (d *Document) scopeEnd(index int) int {
	last := index
	for last+1 < len(d.blocks) && int(d.blocks[last+1].parent) >= index {
		last++
	}
	return d.blocks[last].end
}

// isBoldLine recognises a short line in bold, which many pages use for a heading or term.
func (d *Document) isBoldLine(b block) bool {
	text := d.text[b.start:b.end]
	return len(text) <= longestHeading && bytes.HasPrefix(text, []byte("**")) && bytes.HasSuffix(bytes.TrimRight(text, ":;"), []byte("**"))
}
