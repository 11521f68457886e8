package passage

import (
	"bytes"
	"iter"
	"slices"
	"unicode/utf8"
)

// Sizes, in visible bytes.
const (
	// usualSize is as much as blocks are gathered to. One that is larger is a passage of its own.
	usualSize = 800
	// largestProse and largestWhole are the sizes above which a paragraph, and a code block or row, is cut up.
	largestProse = 1400
	largestWhole = 4000
	// longestLead bounds what is repeated above each part of a definition, list item or table.
	longestLead = 1200
	mostLeads   = 3
	// longestOpening is the size up to which a definition's first paragraph is repeated with its term.
	longestOpening = 300
)

// A piece is a passage before it is ranked.
type piece struct {
	span
	// leads are the terms, table header or introduction that the piece cannot be understood without, outermost first.
	leads []span
	// term is the term that the piece itself starts with, if any.
	term span
	// fence closes a code block that the piece leaves open.
	fence []byte
	// goesOn is set if the piece ends inside a list or a table, which would otherwise look complete.
	goesOn bool
	// introducedEnd, if set, is how far the piece is shown. It ends by announcing terms, which are pieces of their own.
	introducedEnd int
}

// pieces yields the passages of the document in order.
func (d *Document) pieces() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for first := 0; first < len(d.blocks); {
			if d.blocks[first].kind == heading && !d.isEmptySection(first) {
				first++
				continue
			}
			last := d.gather(first)
			if last > first && d.isPageMarker(d.blocks[last]) {
				last--
			}
			p := piece{span: span{d.blocks[first].start, d.blocks[last].end}, leads: d.leads(first), goesOn: d.listGoesOn(last)}
			if last+1 < len(d.blocks) && d.introduces(d.blocks[last]) && d.isTerm(d.blocks[last+1]) {
				p.introducedEnd, p.goesOn = d.endOfTerms(last + 1)
			}
			if d.isTerm(d.blocks[first]) || d.isBoldLine(d.blocks[first]) {
				p.term = d.blocks[first].span
			}
			if !d.cutUp(p, last, yield) {
				return
			}
			first = last + 1
		}
	}
}

// listGoesOn reports whether the block after this one is in the same list or table.
func (d *Document) listGoesOn(index int) bool {
	if index+1 == len(d.blocks) {
		return false
	}
	b, next := d.blocks[index], d.blocks[index+1]
	return next.kind == tableRow || next.kind == item && (b.kind == item || b.parent > next.parent)
}

// endOfTerms returns where a run of terms ends with their definitions, or as many as fit in a passage.
func (d *Document) endOfTerms(first int) (end int, goesOn bool) {
	start := d.blocks[first]
	for i := first; i < len(d.blocks) && d.isTerm(d.blocks[i]) && d.blocks[i].parent == start.parent; i = d.blockAt(end) {
		next := d.scopeEnd(i)
		if d.size(span{start.start, next}) > usualSize {
			return end, true
		}
		end = next
	}
	return end, false
}

// isPageMarker recognises the line that starts a page of a PDF.
func (d *Document) isPageMarker(b block) bool {
	const longest = len("[Page 100000]")
	return b.end-b.start <= longest && bytes.HasPrefix(d.text[b.start:b.end], []byte("[Page "))
}

// isEmptySection reports whether a heading has nothing under it, so that it would be in no passage's path.
func (d *Document) isEmptySection(index int) bool {
	b := d.blocks[index]
	if index+1 == len(d.blocks) {
		return true
	}
	h := d.headingAt(b.start)
	return d.blocks[index+1].kind == heading && h+1 < len(d.headings) && d.headings[h+1].Level <= d.headings[h].Level
}

// gather returns the index of the last block of the passage that starts at first.
func (d *Document) gather(first int) int {
	start := d.blocks[first]
	limit := len(d.text)
	if h := d.headingAt(start.start); h+1 < len(d.headings) {
		limit = d.headings[h+1].Offset
	}
	size, last := d.size(start.span), first
	for ; last+1 < len(d.blocks) && d.blocks[last+1].start < limit && size <= largestProse; last++ {
		previous, next := d.blocks[last], d.blocks[last+1]
		size += d.size(next.span)
		leavesScope := next.parent < start.parent || d.isTerm(start) && int(next.parent) < first
		switch {
		case leavesScope:
			return last
		case previous.kind == tableHeader || d.isTerm(previous) || d.isBoldLine(previous):
		case d.isBoxTitle(next) || last == 0 && d.isSummary(previous):
			return last
		case d.isTerm(next) || d.isBoldLine(next) && size > usualSize/4:
			return last
		case next.kind == code || d.introduces(previous):
		case next.kind == tableHeader || size > usualSize:
			return last
		case next.kind == tableRow && d.isLongTable(next):
			return last
		}
	}
	return last
}

// introduces reports whether a block leads up to the next, as "Run this:" does.
func (d *Document) introduces(b block) bool {
	words := bytes.TrimRight(d.visible[b.start:b.end], " \x00")
	return d.isBoxTitle(b) || b.kind <= definition && (bytes.HasSuffix(words, []byte(":")) || bytes.HasSuffix(words, []byte("：")))
}

func (d *Document) isBoxTitle(b block) bool {
	const longest = len("###### **Important**")
	return b.end-b.start <= longest && isBoxTitle(d.plain(b.span))
}

// isSummary recognises a name with lines such as "Price: 5 EUR" under it, which is how a product's page starts.
func (d *Document) isSummary(b block) bool {
	_, details, _ := bytes.Cut(d.text[b.start:b.end], []byte("\n"))
	return b.kind == paragraph && b.end-b.start <= shortOpening && bytes.Contains(details, []byte(": "))
}

// isLongTable reports whether a row's table is too long to be one passage.
func (d *Document) isLongTable(row block) bool {
	if row.parent < 0 || d.blocks[row.parent].kind != tableHeader {
		return false
	}
	size := 0
	for _, b := range d.blocks[row.parent+1:] {
		if b.parent != row.parent || size > usualSize {
			break
		}
		size += d.size(b.span) + 1
	}
	return size > usualSize
}

// leads returns what a passage that starts at a block needs above it.
func (d *Document) leads(index int) []span {
	var leads []span
	b := d.blocks[index]
	if b.kind == code && index > 0 && int(b.parent) != index-1 && d.blocks[index-1].kind <= definition {
		leads = append(leads, d.lead(d.blocks[index-1]))
	}
	for ; b.parent >= 0 && len(leads) < mostLeads; b = d.blocks[b.parent] {
		lead, opening := d.lead(d.blocks[b.parent]), d.blocks[b.parent+1]
		// A definition opens by saying what its term is.
		continuesIt := len(leads) == 0 && int(b.parent)+1 < index && b.kind != definition && !b.isParent
		if continuesIt && opening.kind == definition && d.size(opening.span) <= longestOpening {
			lead.end = opening.end
		}
		leads = append(leads, lead)
	}
	slices.Reverse(leads)
	return leads
}

// lead returns a block, or the start of a long one.
func (d *Document) lead(b block) span {
	limit := longestLead
	if b.kind == tableHeader {
		limit = largestWhole
	}
	if b.end-b.start <= limit {
		return b.span
	}
	return span{b.start, d.breakBefore(b.start, b.start+limit/2)}
}

// cutUp yields a piece, in parts if its last block is too large. It reports whether to go on.
func (d *Document) cutUp(p piece, last int, yield func(piece) bool) bool {
	b := d.blocks[last]
	largest, step := largestProse, usualSize
	if b.kind == code || b.kind == tableRow {
		largest, step = largestWhole, largestProse
	}
	if d.size(b.span) <= largest {
		return yield(p)
	}
	whole, later := p, piece{leads: d.leads(last)}
	p.goesOn, p.introducedEnd = false, 0
	if b.kind == code {
		opening := readLine(d.text, b.start)
		p.fence = openingFence(d.text[opening.content:opening.end])
		later.leads, later.fence = append(later.leads, d.lead(block{span: opening.span})), p.fence
	}
	for from := b.start; b.end-from > step+step/2; from = p.start {
		p.end = d.breakBefore(from, from+step)
		if !yield(p) {
			return false
		}
		later.start = p.end
		p = later
	}
	p.end, p.fence, p.goesOn, p.introducedEnd = b.end, nil, whole.goesOn, whole.introducedEnd
	return yield(p)
}

// breaks are the places to cut a long block at, best first. The second ends a record of JSON.
var breaks = []string{".\n", "},", "\n", ". ", "。", "? ", "! ", "; ", " ", "，", ","}

// breakBefore returns a good place to cut between two offsets, in the second half and outside any link's address.
func (d *Document) breakBefore(start, limit int) int {
	middle := (start + limit) / 2
	for _, mark := range breaks {
		if i := bytes.LastIndex(d.visible[middle:limit], []byte(mark)); i >= 0 {
			return middle + i + len(mark)
		}
	}
	return runeStart(d.text, limit)
}

// runeStart moves i forward to the start of a character.
func runeStart(text []byte, i int) int {
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i++
	}
	return i
}
