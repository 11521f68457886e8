package legacy

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/text/encoding/charmap"
)

// The file's header has the offset and the length of each table, from tablesAt on. These are their places.
const (
	tablesAt                                  = 154
	styleSheet, fontTable, pieceTable         = 1, 15, 33
	footnoteMarks, commentMarks, endnoteMarks = 2, 4, 46
	marginTable, commentAuthors               = 11, 36
	characterPages, paragraphPages            = 12, 13
	bodyShapes, marginShapes, drawings        = 40, 41, 50
	bodyTextBoxes, marginTextBoxes            = 56, 58
	listDefinitions, listInstances            = 73, 74
)

// The stories follow one another in the text, in this order.
const (
	bodyStory = iota
	footnoteStory
	marginStory
	_
	commentStory
	endnoteStory
	textBoxStory
	marginTextBoxStory
	stories
)

// A wordReader reads a Word 97-2003 document. A position counts the characters of all its stories.
type wordReader struct {
	*wordParts
	main, tables data
	// extra gives the stream that has the pictures, and what does not fit elsewhere.
	extra func() data
	// pieces map positions to the main stream, and changes are the properties that a quick save laid over some.
	pieces                 plc
	changes                []data
	characters, paragraphs formatPages
	fonts                  []string
	// starts has the position of each story.
	starts [stories + 1]int
	// marks write what stands for a note or a shape, at its position.
	marks map[int]func(*story)
	// textBoxes has the stretch of each that is not yet written, by its shape's id.
	textBoxes map[int][2]int
}

func (w *wordReader) table(index int) data {
	return w.tables.slice(w.main.u32(tablesAt+8*index), w.main.u32(tablesAt+8*index+4))
}

func (f *file) restateWord() {
	const word97, isEncrypted, usesSecondTable, lengthsAt = 0xC0, 0x100, 0x200, 76
	w := &wordReader{
		wordParts: f.newWordParts(), main: f.stream("WordDocument"), marks: map[int]func(*story){},
		extra: sync.OnceValue(func() data { return f.stream("Data") }), textBoxes: map[int][2]int{},
	}
	flags := w.main.u16(10)
	w.tables = f.stream(strconv.Itoa(flags/usesSecondTable&1) + "Table")
	w.readPieces()
	for i := range stories {
		w.starts[i+1] = min(w.starts[i]+w.main.u32(lengthsAt+4*i), len(w.main))
	}
	switch {
	case len(w.main) > 0 && w.main.u16(2) < word97:
		f.fail(ErrOlder)
	case flags&isEncrypted != 0:
		f.fail(ErrEncrypted)
	case w.pieces.positions[w.pieces.count()] < max(w.starts[1], 1):
		f.fail(errors.New("its text cannot be found"))
	}
	if f.err != nil {
		return
	}
	w.characters = formatPages{index: newPLC(w.table(characterPages), 4), stream: w.main, entrySize: 1}
	w.paragraphs = formatPages{index: newPLC(w.table(paragraphPages), 4), stream: w.main, entrySize: 13}
	w.fonts = w.fontNames()
	w.readStyles()
	w.readLists()
	w.readShapes()
	w.readNotes("footnote", footnoteMarks, footnoteStory)
	w.readNotes("endnote", endnoteMarks, endnoteStory)
	w.readNotes("comment", commentMarks, commentStory)
	body := w.read(0, w.starts[1])
	// The first six are the lines that part notes from the text.
	const separators = 6
	margins := newPLC(w.table(marginTable), 0)
	for i := separators; i < margins.count(); i++ {
		w.addMargin(w.readPart(marginStory, margins, i))
	}
	for _, id := range slices.Sorted(maps.Keys(w.textBoxes)) {
		w.writeTextBox(body, id)
	}
	w.finish(body)
}

func (w *wordReader) readPieces() {
	const change, pieceSize = 1, 8
	rest := w.table(pieceTable)
	for rest.u8(0) == change {
		w.changes, rest = append(w.changes, rest.slice(3, rest.u16(1))), rest.from(3+rest.u16(1))
	}
	w.pieces = newPLC(rest.slice(5, rest.u32(1)), pieceSize)
}

// stretch gives the positions of one of the parts into which a table divides a story.
func (w *wordReader) stretch(story int, parts plc, i int) [2]int {
	start, end := w.starts[story], w.starts[story+1]
	return [2]int{min(start+parts.positions[i], end), min(start+parts.positions[i+1], end)}
}

func (w *wordReader) readPart(story int, parts plc, i int) *story {
	stretch := w.stretch(story, parts, i)
	return w.read(stretch[0], stretch[1])
}

// readNotes takes the table of a kind's marks. That of their texts comes next.
func (w *wordReader) readNotes(kind string, marksTable, storyIndex int) {
	const noteSize, commentSize, authorAt = 2, 30, 20
	marks, texts := newPLC(w.table(marksTable), noteSize), newPLC(w.table(marksTable+1), 0)
	var authors []string
	if storyIndex == commentStory {
		marks = newPLC(w.table(marksTable), commentSize)
		for rest, name := w.table(commentAuthors), ""; len(rest) > 0; authors = append(authors, name) {
			name, rest = rest.counted()
		}
	}
	for i := range min(marks.count(), texts.count()) {
		author := ""
		if index := marks.item(i).u16(authorAt); index < len(authors) {
			author = authors[index]
		}
		w.addNote(kind, i, author, w.readPart(storyIndex, texts, i))
		w.marks[marks.positions[i]] = func(s *story) { s.inRun(`<%Reference id="%"/>`, kind, i) }
	}
}

func (w *wordReader) readShapes() {
	const anchorSize, textBoxSize, shapeIDAt = 26, 22, 14
	// members has the shapes that each anchored one is or holds.
	members := map[int][]data{}
	var collect func(group data, anchored, depth int)
	collect = func(group data, anchored, depth int) {
		for r := range group.records() {
			own := anchored
			if depth == 0 {
				own = max(r.child(shapeIDRecord).u32(0), r.child(shapeRecord, shapeIDRecord).u32(0))
			}
			if r.kind == shapeRecord {
				members[own] = append(members[own], r.data)
			} else if r.kind == groupRecord && depth < deepestGroup {
				collect(r.data, own, depth+1)
			}
		}
	}
	// A byte stands before each drawing but the first record.
	all := w.table(drawings)
	for rest := all.from(recordHeader + len(all.record().data) + 1); len(rest) > 0; {
		collect(rest.record().child(groupRecord), 0, 0)
		rest = rest.from(recordHeader + len(rest.record().data) + 1)
	}
	for _, kind := range [...]struct{ anchors, story, boxes, boxStory int }{
		{bodyShapes, bodyStory, bodyTextBoxes, textBoxStory},
		{marginShapes, marginStory, marginTextBoxes, marginTextBoxStory},
	} {
		// The last box is a spare one.
		boxes, anchors := newPLC(w.table(kind.boxes), textBoxSize), newPLC(w.table(kind.anchors), anchorSize)
		for i := range boxes.count() - 1 {
			id := boxes.item(i).u32(shapeIDAt)
			if _, isTaken := w.textBoxes[id]; isTaken {
				id = 1<<32 + len(w.textBoxes)
			}
			w.textBoxes[id] = w.stretch(kind.boxStory, boxes, i)
		}
		for i := range anchors.count() {
			id := anchors.item(i).u32(0)
			shapes := members[id]
			delete(members, id)
			w.marks[w.starts[kind.story]+anchors.positions[i]] = func(s *story) { w.writeShapes(s, shapes) }
		}
	}
}

func (w *wordReader) writeShapes(s *story, shapes []data) {
	for _, shape := range shapes {
		options := optionsOf(shape)
		if options.isPicture {
			s.picture(options.description)
		}
		if options.wordArt != "" {
			s.text(" "+options.wordArt+" ", runStyle{})
		}
		w.writeTextBox(s, shape.child(shapeIDRecord).u32(0))
	}
}

func (w *wordReader) writeTextBox(s *story, id int) {
	stretch, found := w.textBoxes[id]
	if delete(w.textBoxes, id); found {
		// No box stands in another, so a mark that says so cannot start a chain of them.
		marks := w.marks
		w.marks = nil
		s.textBox(w.read(stretch[0], stretch[1]))
		w.marks = marks
	}
}

// read restates the text between two positions, a run of one format at a time.
func (w *wordReader) read(position, end int) *story {
	const isNarrow, runCost = 1 << 30, 4
	s := w.newStory()
	for position < end && w.spend(runCost) {
		i := w.pieces.find(position)
		if i < 0 {
			break
		}
		r := run{position: position, offset: w.pieces.item(i).u32(2), unitSize: 2}
		if r.offset&isNarrow != 0 {
			r.offset, r.unitSize = r.offset&^isNarrow/2, 1
		}
		r.offset += (position - w.pieces.positions[i]) * r.unitSize
		if change := w.pieces.item(i).u16(6); change&1 != 0 && change>>1 < len(w.changes) {
			r.change = w.changes[change>>1]
		}
		own, ownEnd := w.characters.at(r.offset)
		r.apply(own.slice(1, own.u8(0)))
		r.apply(r.change)
		count := min(max((ownEnd-r.offset)/r.unitSize, 1), min(end, w.pieces.positions[i+1])-position)
		units := w.main.slice(r.offset, count*r.unitSize).units(r.unitSize == 2)
		if len(units) < count {
			w.fail(errors.New("its text is cut off"))
		}
		w.spend(len(r.change))
		w.writeRun(s, r, units)
		position += count
	}
	return s
}

// A run is characters of one format that stand together in the main stream.
type run struct {
	characterFormat
	position, offset, unitSize int
	change                     data
}

// Characters with a meaning of their own.
const (
	pictureMark, cellMark, lineBreak, pageBreak, paragraphMark, columnBreak = 0x01, 0x07, 0x0B, 0x0C, 0x0D, 0x0E
	fieldBeginMark, fieldEndMark, fixedHyphen                               = 0x13, 0x15, 0x1E
)

func (w *wordReader) writeRun(s *story, r run, units []uint16) {
	start := 0
	for i, unit := range units {
		if r.unitSize == 1 {
			units[i] = uint16(charmap.Windows1252.DecodeByte(byte(unit)))
		}
		mark := w.marks[r.position+i]
		if unit >= ' ' && mark == nil && r.symbol == 0 || unit == '\t' {
			continue
		}
		s.text(textOf(units[start:i]), r.runStyle)
		start = i + 1
		switch {
		case mark != nil:
			mark(s)
		case unit == paragraphMark, unit == cellMark, unit == pageBreak:
			w.endParagraph(s, unit, r.offset+i*r.unitSize, r.change)
		case unit == lineBreak, unit == columnBreak:
			s.inRun("<br/>")
		case unit == fixedHyphen:
			s.text("-", r.runStyle)
		case unit >= fieldBeginMark && unit <= fieldEndMark:
			s.field([...]string{fieldBegin, fieldSeparate, fieldEnd}[unit-fieldBeginMark])
		case unit == pictureMark && r.hasData:
			s.inRun("<t>%</t>", formValue(w.extra().from(r.dataAt)))
		case unit == pictureMark && r.isObject:
			s.inRun("<object/>")
		case unit == pictureMark && r.isSpecial:
			picture := w.extra().from(r.dataAt)
			shape := picture.from(picture.u16(4)).record()
			if w.spend(len(shape.data) / 4) {
				s.picture(optionsOf(shape.data).description)
			}
		case r.symbol != 0 && r.font < len(w.fonts):
			s.inRun(`<sym font="%" char="%"/>`, w.fonts[r.font], strconv.FormatInt(int64(r.symbol), 16))
		}
	}
	s.text(textOf(units[start:]), r.runStyle)
}

// endParagraph takes the offset of the mark, by which the paragraph's properties are found.
func (w *wordReader) endParagraph(s *story, mark uint16, offset int, change data) {
	own, _ := w.paragraphs.at(offset)
	if size := own.u8(0); size == 0 {
		own = own.slice(2, 2*own.u8(1))
	} else {
		own = own.slice(1, 2*size-1)
	}
	p := paragraphFormat{paragraphStyle: paragraphStyle{style: own.u16(0)}}
	if !w.spend(1 + len(change)) {
		return
	}
	p.apply(own.from(2), w.extra)
	p.apply(change, nil)
	switch {
	case p.endsRow:
		s.endRow(p.depth, p.cells)
	case mark == cellMark, p.endsCell:
		s.endCell(p.paragraphStyle)
	default:
		s.endParagraph(p.paragraphStyle)
	}
}
