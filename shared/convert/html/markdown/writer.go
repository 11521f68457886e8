package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"foura-mcp/shared/convert/document"
)

// gap is what separates the next word from the last. Of several asked for, the widest wins.
type gap int

const (
	noGap gap = iota
	wordGap
	// itemGap parts the items of a row, where a space would leave it unclear where one ends.
	itemGap
	lineGap
	paragraphGap
)

// maxIndents keeps the output linear in the nesting of lists and quotes. Deeper items are not indented further.
const maxIndents = 16

// writer lays out words. It holds back gaps, list markers and opening marks until a word follows,
// so that empty elements leave nothing behind.
type writer struct {
	out      []byte
	markdown bool
	// limit is the size of out past which the writer takes no more.
	limit int
	layout
	escapes

	// blockStart is where the first line of the current block begins in out.
	blockStart int
	// continuesBlock is set while the pending gap is a line break inside a block.
	continuesBlock bool
	anchors        []document.Anchor
	// placed counts the anchors that have their offset. The others wait for the next word.
	placed int
	// closed is the span that ended last. One like it that begins right there continues it.
	closed struct {
		mark string
		end  int
	}
}

// layout is the part of a writer's state that starts afresh in a table cell.
type layout struct {
	// origin is where the document or the cell begins in out.
	origin           int
	inCell, inHidden bool
	pending          gap
	// lineBreak, when set, stands in for each break that follows a word at or after joinFrom.
	lineBreak string
	joinFrom  int
	indents   []indent
	spans     []span
	// lead is a heading's marker, waiting for the heading's first word.
	lead string
	// tick is a sign that waits for the words that it is about.
	tick string
}

// indent is what a list item or a quote puts before its lines.
type indent struct {
	first, rest string
	started     bool
}

// span is an inline construct. Markdown lets none cross a line, so each is closed at a break.
type span struct {
	opening, closing string
	// address is set for a link.
	address         string
	isOpen, wasOpen bool
}

func (w *writer) separate(g gap) {
	// A block that opens a list item must not push the item away from the one before.
	if n := len(w.indents); n > 0 && !w.indents[n-1].started {
		return
	}
	w.pending = max(w.pending, g)
	w.continuesBlock = w.continuesBlock && g < lineGap
}

// breakLine starts a line inside a block. Two in a row make a paragraph.
func (w *writer) breakLine() {
	w.continuesBlock = w.pending < lineGap
	w.pending = min(max(w.pending+1, lineGap), paragraphGap)
}

// isMidLine reports whether the next word will follow another on its line.
func (w *writer) isMidLine() bool {
	return w.pending < lineGap && len(w.out) > w.origin
}

// touchesWord reports whether the next word will follow another with no space between them.
func (w *writer) touchesWord() bool {
	return w.pending == noGap && len(w.out) > w.origin
}

// indented runs body with an indent on its lines.
func (w *writer) indented(first, rest string, body func()) {
	if len(w.indents) == maxIndents {
		w.lead = first
		body()
		w.lead = ""
		return
	}
	w.indents = append(w.indents, indent{first: first, rest: rest})
	body()
	w.indents = w.indents[:len(w.indents)-1]
}

// wrapped runs body inside a span, unless it is inside one of that kind already.
func (w *writer) wrapped(s span, body func()) {
	if w.inside(s.opening) {
		body()
		return
	}
	w.spans = append(w.spans, s)
	body()
	w.closeSpans(len(w.spans) - 1)
	w.spans = w.spans[:len(w.spans)-1]
}

func (w *writer) inside(opening string) bool {
	return slices.ContainsFunc(w.spans, func(s span) bool { return s.opening == opening })
}

func (w *writer) insideLink() bool {
	return w.inside("[")
}

func (w *writer) closeSpans(from int) {
	for i := len(w.spans) - 1; i >= from; i-- {
		s := &w.spans[i]
		if !s.isOpen {
			continue
		}
		s.isOpen = false
		w.out = append(w.out, s.closing...)
		if s.address != "" {
			w.out = appendTarget(w.out, s.address)
		}
		w.closed.mark, w.closed.end = s.closing, len(w.out)
	}
}

// reopen takes back a closing mark that was just written, since "**a****b**" is not bold.
func (w *writer) reopen(mark string) bool {
	if w.closed.mark != mark || w.closed.end != len(w.out) {
		return false
	}
	w.out, w.closed.mark = w.out[:len(w.out)-len(mark)], ""
	return true
}

// flushGap writes the pending gap, and the indents if that starts a line.
func (w *writer) flushGap() {
	pending := w.pending
	w.pending = noGap
	switch {
	case len(w.out) == w.origin:
		w.startLine(!w.inCell)
	case pending == itemGap && (w.closed.mark != "]" || w.closed.end != len(w.out)):
		w.out = append(w.out, " · "...)
	case pending == wordGap, pending == itemGap:
		w.out = append(w.out, ' ')
	case pending >= lineGap && w.lineBreak != "" && len(w.out) > w.joinFrom:
		w.out = append(w.out, w.lineBreak...)
		if w.inCell {
			w.startLine(false)
		}
	case pending >= lineGap:
		w.endLine()
		w.out = append(w.out, '\n')
		if pending == paragraphGap {
			for _, in := range w.indents {
				if in.started {
					w.out = append(w.out, in.rest...)
				}
			}
			w.out = append(bytes.TrimRight(w.out, " "), '\n')
			w.escapes = escapes{}
		}
		if !w.continuesBlock {
			w.blockStart = len(w.out)
		}
		w.startLine(true)
	}
	w.continuesBlock = false
	w.placeAnchors()
}

func (w *writer) endLine() {
	w.closeSpans(0)
	w.settleEscapes()
}

// startLine writes the indents and the lead. A line inside a cell is not a real one.
func (w *writer) startLine(isReal bool) {
	for i := range w.indents {
		if in := &w.indents[i]; in.started {
			w.out = append(w.out, in.rest...)
		} else {
			w.out = append(w.out, in.first...)
			in.started = true
		}
	}
	w.out = append(w.out, w.lead...)
	w.lineIsBare = isReal && w.lead == ""
	w.lead = ""
}

// addAnchor makes a fragment lead to the block of the next word.
func (w *writer) addAnchor(id string) {
	if id != "" {
		w.anchors = append(roomFor(w.anchors, 1), document.Anchor{ID: strings.Clone(id)})
	}
}

func (w *writer) addAnchorAt(id string, offset int) {
	w.anchors = append(w.anchors, document.Anchor{ID: id, Offset: offset})
	w.placed = len(w.anchors)
}

func (w *writer) placeAnchors() {
	for ; w.placed < len(w.anchors); w.placed++ {
		w.anchors[w.placed].Offset = w.blockStart
	}
}

// roomFor doubles a full slice. Append grows a large one by a quarter, which allocates five times its size in all.
func roomFor[T any](s []T, count int) []T {
	if cap(s)-len(s) >= count {
		return s
	}
	return append(make([]T, 0, max(2*cap(s), len(s)+count)), s...)
}

// startWord writes all that was held back.
func (w *writer) startWord() {
	const usualWordWithMarks = 256
	w.out = roomFor(w.out, usualWordWithMarks)
	w.flushGap()
	if w.tick != "" {
		w.out = append(append(w.out, w.tick...), ' ')
		w.tick, w.lineIsBare = "", false
	}
	for i := range w.spans {
		s := &w.spans[i]
		// A link around several blocks gives its address once.
		if s.isOpen || s.wasOpen && s.address != "" {
			continue
		}
		// After this, a bracket would open an image.
		if s.address != "" && bytes.HasSuffix(w.out, []byte("!")) {
			w.out = append(w.out, ' ')
		}
		if s.opening != s.closing || !w.reopen(s.opening) {
			w.out = append(w.out, s.opening...)
		}
		w.sawOwnMark(s.opening[0])
		s.isOpen, s.wasOpen, w.lineIsBare = true, true, false
	}
}

// appendWithinLimit may cut a character in two, but only past the limit, where the output is cut anyway.
func (w *writer) appendWithinLimit(text string) {
	text = text[:min(len(text), max(w.limit+utf8.UTFMax-len(w.out), 0))]
	w.out = append(roomFor(w.out, len(text)), text...)
}

// literal writes text as it is.
func (w *writer) literal(text string) {
	w.startWord()
	w.appendWithinLimit(text)
	w.lineIsBare = false
}

// lines writes a block whose line breaks and indentation matter.
func (w *writer) lines(text string) {
	w.lead = ""
	for line := range strings.SplitSeq(text, "\n") {
		if len(w.out) > w.limit {
			return
		}
		w.flushGap()
		w.appendWithinLimit(line)
		w.pending, w.continuesBlock = lineGap, true
	}
}
