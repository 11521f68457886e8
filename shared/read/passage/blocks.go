package passage

import (
	"bytes"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
)

type kind uint8

const (
	paragraph kind = iota
	item
	definition
	heading
	code
	tableHeader
	tableRow
)

// A block is a run of whole lines of one kind.
type block struct {
	span
	// parent is the index of the term, list item or table header that the block belongs to, or -1.
	parent int32
	// depth is the indent, which decides what belongs to what.
	depth int16
	kind  kind
	// isParent is set if the next block belongs to this one.
	isParent bool
}

const (
	// Beyond baseBlockLimit, a text gets one block for each bytesPerBlock. This bounds the memory that tiny lines take.
	baseBlockLimit = 50_000
	bytesPerBlock  = 48
	deepestIndent  = 200
	boxLevel       = 3
	// longestHeading, in characters, keeps a paragraph that is marked up as a heading out of every path below it.
	longestHeading = 200
	// longestTerm is in visible bytes.
	longestTerm = 400
)

// A blockReader cuts a text into blocks, and hides its markup on the way.
type blockReader struct {
	*Document
	// given are the converter's headings that lie ahead.
	given        []document.Heading
	findHeadings bool
	// previous is the line before, if it was not blank.
	previous *line
}

func (d *Document) readBlocks(given []document.Heading) {
	r := blockReader{Document: d, given: given, findHeadings: len(given) == 0 && d.isMarkdown}
	var previous line
	for at := 0; at < len(d.text) && d.Err() == nil; at = previous.next {
		l := readLine(d.text, at)
		if l.isBlank() {
			d.hide(l.span)
			previous, r.previous = l, nil
			continue
		}
		previous = r.read(l)
		r.previous = &previous
	}
	if d.isMarkdown {
		for _, b := range d.blocks {
			if b.kind != code && b.kind != heading && d.Err() == nil {
				d.hideInline(b.span, b.kind == tableHeader || b.kind == tableRow)
			}
		}
		d.sortLinks()
	}
}

// read takes a line that is not blank, and any that must go with it. It returns the last line that it took.
func (r *blockReader) read(l line) line {
	content := r.text[l.content:l.end]
	if r.isCSV {
		return r.readRecord(l)
	}
	if r.isMarkdown {
		r.hideMarker(l)
		if fence := openingFence(content); fence != nil {
			return r.readCode(l, fence)
		}
	}
	if last, ok := r.readHeading(l); ok {
		return last
	}
	switch {
	case isTableRule(content) && r.previous != nil && r.last().start == r.previous.start:
		r.hide(l.span)
		r.last().kind, r.last().end = tableHeader, l.end
	case r.continuesHeader(content):
		r.last().end = l.end
	case bytes.HasPrefix(content, []byte("|")):
		r.add(tableRow, l)
	case l.hasMarker() && r.text[l.marker.start] == definitionMark:
		r.add(definition, l)
	case l.hasMarker():
		r.add(item, l)
	case r.previous != nil && r.last().kind <= definition && l.indent == r.previous.contentIndent():
		r.last().end = l.end
	default:
		r.add(paragraph, l)
	}
	return l
}

// continuesHeader recognises the second row of a header. A cell that spans both rows is repeated in it.
func (r *blockReader) continuesHeader(row []byte) bool {
	if r.previous == nil || r.last().kind != tableHeader {
		return false
	}
	name := firstCell(row)
	return len(name) > 0 && bytes.Equal(name, firstCell(r.text[r.last().start:r.last().end]))
}

// firstCell returns the first cell of a table's row, or nothing if the text is no row.
func firstCell(row []byte) []byte {
	cells, isRow := bytes.CutPrefix(bytes.TrimSpace(row), []byte("|"))
	if !isRow {
		return nil
	}
	cell, _, _ := bytes.Cut(cells, []byte("|"))
	return bytes.TrimSpace(cell)
}

func (r *blockReader) last() *block { return &r.blocks[len(r.blocks)-1] }

func (r *blockReader) hasTooManyBlocks(l line) bool {
	return len(r.blocks) > baseBlockLimit+l.start/bytesPerBlock
}

func (r *blockReader) add(k kind, l line) {
	if r.hasTooManyBlocks(l) {
		r.last().end = l.end
		return
	}
	depth := l.indent
	if l.hasMarker() && r.text[l.marker.start] == definitionMark {
		depth += len(": ")
	}
	r.blocks = append(r.blocks, block{span: l.span, kind: k, depth: int16(min(depth, deepestIndent))})
}

func (r *blockReader) readCode(l line, fence []byte) line {
	r.add(code, l)
	r.hide(l.span)
	for l.next < len(r.text) {
		l = readLine(r.text, l.next)
		if closesFence(r.text[l.marker.start:l.end], fence) {
			r.hide(l.span)
			break
		}
	}
	r.last().end = l.end
	return l
}

// readHeading notes the headings that start at a line, and reports whether the line is nothing but a heading.
func (r *blockReader) readHeading(l line) (last line, ok bool) {
	level, last := 0, l
	if r.isMarkdown {
		level = hashLevel(r.text[l.content:l.end])
	}
	words := span{l.content + level, l.end}
	if level == 0 && r.findHeadings && r.previous == nil && !l.hasMarker() && l.next < len(r.text) {
		under := readLine(r.text, l.next)
		level = underlineLevel(r.text[under.start:under.end])
		if level > 0 {
			last = under
		}
	}
	isGiven := len(r.given) > 0 && r.given[0].Offset < l.next
	if !isGiven && (level == 0 || !r.findHeadings || r.hasTooManyBlocks(l)) {
		return l, false
	}
	if level > 0 {
		r.hide(span{l.content, words.start})
		r.hide(span{l.end, last.end})
		r.hideInline(words, false)
	}
	const longestLine = 16 << 10
	text := r.plain(span{words.start, runeStart(r.text, min(words.end, words.start+longestLine))})
	// A box such as a note ends by itself, so its title must not stand over the rest of the section.
	if level >= boxLevel && isBoxTitle(text) {
		for len(r.given) > 0 && r.given[0].Offset < l.next {
			r.given = r.given[1:]
		}
		return l, false
	}
	if r.findHeadings {
		r.addHeading(level, strings.TrimSuffix(text, " "+strings.Repeat("#", level)), l)
	}
	// A PDF's bookmark may point at a line that is not its title.
	ok = level > 0
	for len(r.given) > 0 && r.given[0].Offset < l.next {
		r.addHeading(r.given[0].Level, r.given[0].Text, l)
		ok = ok || r.given[0].Text == text
		r.given = r.given[1:]
	}
	if ok {
		r.add(heading, l)
		r.last().end = last.end
	}
	r.previous = nil
	return last, ok
}

func (r *blockReader) addHeading(level int, text string, l line) {
	text = chars.Clip(strings.Join(strings.Fields(text), " "), longestHeading)
	r.headings = append(r.headings, document.Heading{Level: min(max(level, 1), deepestLevel), Text: text, Offset: l.start})
}

// readRecord takes a CSV record, whose quoted fields may hold line breaks.
func (r *blockReader) readRecord(l line) line {
	const mostLines = 100
	k := tableRow
	if len(r.blocks) == 0 {
		k = tableHeader
	}
	l.indent = 0
	if !r.followsTitle(l) {
		r.add(k, l)
	}
	quotes := bytes.Count(r.text[l.start:l.end], []byte(`"`))
	for n := 0; quotes%2 == 1 && l.next < len(r.text) && n < mostLines; n++ {
		l = readLine(r.text, l.next)
		quotes += bytes.Count(r.text[l.start:l.end], []byte(`"`))
	}
	r.last().end = l.end
	return l
}

// followsTitle reports whether a record is the real header, after the title rows that exports often start with.
// Those have half as many values at most.
func (r *blockReader) followsTitle(l line) bool {
	if len(r.blocks) != 1 || l.start > longestLead {
		return false
	}
	above := r.text[:r.last().end]
	return 2*countValues(above[bytes.LastIndexAny(above, "\r\n")+1:]) <= countValues(r.text[l.start:l.end]) || countValues(r.text[l.start:l.end]) == 0
}

func countValues(record []byte) (n int) {
	for range bytes.FieldsFuncSeq(record, func(r rune) bool { return r == ',' || r == ';' || r == '\t' }) {
		n++
	}
	return n
}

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
