package legacy

import (
	"errors"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kinds of Excel's records, as [MS-XLS] numbers them.
const (
	beginRecord, endRecord, continueRecord, passwordRecord     = 0x809, 0x0A, 0x3C, 0x2F
	dateModeRecord, fontRecord, formatRecord, cellStyleRecord  = 0x22, 0x31, 0x41E, 0xE0
	sheetRecord, stringsRecord, rowRecord, columnsRecord       = 0x85, 0xFC, 0x208, 0x7D
	sharedLabelRecord, labelRecord, richLabelRecord            = 0xFD, 0x204, 0xD6
	numberRecord, shortNumberRecord, shortNumbersRecord        = 0x203, 0x27E, 0xBD
	booleanRecord, formulaRecord, formulaTextRecord            = 0x205, 0x06, 0x207
	mergesRecord, linkRecord                                   = 0xE5, 0x1B8
	commentRecord, objectRecord, objectTextRecord, chartRecord = 0x1C, 0x5D, 0x1B6, 0x1002
	chartTextRecord                                            = 0x100D
)

// A cellRecord is one of Excel's records, with the data of those that continue it.
type cellRecord struct {
	kind int
	data
	more []data
}

func cellRecords(stream data) iter.Seq[cellRecord] {
	return func(yield func(cellRecord) bool) {
		for rest := stream; len(rest) >= 4; {
			r := cellRecord{kind: rest.u16(0), data: rest.slice(4, rest.u16(2))}
			for rest = rest.from(4 + len(r.data)); rest.u16(0) == continueRecord; rest = rest.from(4 + rest.u16(2)) {
				r.more = append(r.more, rest.slice(4, rest.u16(2)))
			}
			if !yield(r) {
				return
			}
		}
	}
}

// take reads on through the record and its continuations.
func (r *cellRecord) take(size int) (taken data) {
	for size > len(r.data) && len(r.more) > 0 {
		taken, size = append(taken, r.data...), size-len(r.data)
		r.data, r.more = r.more[0], r.more[1:]
	}
	taken, r.data = append(taken, r.slice(0, size)...), r.from(size)
	return taken
}

// characters reads text, whose every continuation says anew whether it is wide.
func (r *cellRecord) characters(count int, isWide bool) (units []uint16) {
	for {
		size := count - len(units)
		if isWide {
			size *= 2
		}
		units, r.data = append(units, r.slice(0, size).units(isWide)...), r.from(size)
		if len(units) >= count || len(r.more) == 0 {
			return units
		}
		isWide, r.data, r.more = r.more[0].u8(0)&1 != 0, r.more[0].from(1), r.more[1:]
	}
}

// text reads a string at an offset, whose length takes lengthSize bytes.
func (r cellRecord) text(at, lengthSize int) string {
	count, isWide := int(r.number(at, lengthSize)), r.u8(at+lengthSize)&1 != 0
	r.data = r.from(at + lengthSize + 1)
	return textOf(r.characters(count, isWide))
}

// cellText guards against the form in which a workbook's XML escapes characters.
func cellText(text string) string { return strings.ReplaceAll(text, "_x", "_x005F_x") }

func (f *file) restateWorkbook() {
	const excel97, isStruck, missingFont, bold = 0x600, 8, 4, 700
	stream := f.stream("Workbook")
	switch {
	case f.entries["book"] != nil && stream == nil, stream.u16(0) == beginRecord && stream.u16(4) < excel97:
		f.fail(ErrOlder)
	case stream.u16(0) != beginRecord:
		f.fail(errors.New("it has no workbook"))
	}
	book, formats, fonts, styles := f.newXML(), f.newXML(), f.newXML(), f.newXML()
	var sheets []cellRecord
	var isRaised []bool
	related := []relation{{kind: "styles", target: "styles"}, {kind: "sharedStrings", target: "strings"}}
	f.addPart("strings", f.newXML())
	for r := range cellRecords(stream) {
		if r.kind == endRecord || f.err != nil {
			break
		}
		switch r.kind {
		case passwordRecord:
			f.fail(ErrEncrypted)
		case dateModeRecord:
			book.add(`<workbookPr date1904="%"/>`, r.u16(0))
		case fontRecord:
			if len(isRaised) == missingFont {
				fonts, isRaised = fonts.add("<font/>"), append(isRaised, false)
			}
			fonts.add(`<font><strike val="%"/><b val="%"/></font>`, r.u16(2)&isStruck != 0, r.u16(6) >= bold)
			isRaised = append(isRaised, r.u16(8) == 1)
		case formatRecord:
			// A file spells out the built-in formats of its author's locale too, such as its currency.
			formats.add(`<numFmt numFmtId="%" formatCode="%"/>`, r.u16(0), r.text(2, 2))
		case cellStyleRecord:
			styles.add(`<xf fontId="%" numFmtId="%"/>`, r.u16(0), r.u16(2))
		case sheetRecord:
			sheets = append(sheets, r)
		case stringsRecord:
			f.addLazyPart("strings", func() *xml { return f.sharedStrings(r, isRaised) })
		}
	}
	f.addPart("styles", f.newXML().add("<numFmts>%</numFmts><fonts>%</fonts><cellXfs>%</cellXfs>", formats, fonts, styles))
	var starts []int
	for _, sheet := range sheets {
		starts = append(starts, sheet.u32(0))
	}
	slices.Sort(starts)
	book.add("<sheets>")
	for i, sheet := range sheets {
		name, state := "sheet"+strconv.Itoa(i), map[bool]string{true: "hidden"}[sheet.u8(4)&3 != 0]
		book.add(`<sheet name="%" state="%" r:id="%"/>`, sheet.text(6, 1), state, name)
		related = append(related, relation{kind: "worksheet", target: name})
		// A sheet ends where the next starts, so sheets that claim the same place get nothing.
		next, _ := slices.BinarySearch(starts, sheet.u32(0))
		own := stream.from(sheet.u32(0))
		if next+1 < len(starts) {
			own = own.slice(0, starts[next+1]-starts[next])
		}
		f.addSheet(name, own)
	}
	f.addPart(mainPart, book.add("</sheets>"))
	f.relate(mainPart, related...)
}

func (f *file) sharedStrings(r cellRecord, isRaised []bool) *xml {
	const hasPhonetics, hasRuns = 4, 8
	out := f.newXML()
	for count := r.take(8).u32(4); count > 0 && len(r.data)+len(r.more) > 0 && f.err == nil; count-- {
		head := r.take(3)
		flags := head.u8(2)
		runCount, phoneticSize := r.take(flags&hasRuns/hasRuns*2).u16(0), r.take(flags&hasPhonetics).u32(0)
		units := r.characters(head.u16(0), flags&1 != 0)
		runs := r.take(4 * runCount)
		r.take(phoneticSize)
		out.add("<si>")
		start := 0
		for ; len(runs) >= 4; runs = runs[4:] {
			from, to := runs.u16(0), len(units)
			if len(runs) >= 8 {
				to = min(runs.u16(4), to)
			}
			if font := runs.u16(2); font < len(isRaised) && isRaised[font] && start <= from && from < to {
				out.add(`<r><t>%</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>%</t></r>`,
					cellText(textOf(units[start:from])), cellText(textOf(units[from:to])))
				start = to
			}
		}
		if start == 0 {
			out.add("<t>%</t></si>", cellText(textOf(units)))
		} else {
			out.add("<r><t>%</t></r></si>", cellText(textOf(units[start:])))
		}
	}
	return out
}

// A sheetReader restates one sheet.
type sheetReader struct {
	*file
	columns, cells, others, comments, drawing *xml
	links                                     []relation
	hiddenRows                                map[int]bool
	// row is that of the last cell, and formula the cell whose text comes in a later record.
	row     int
	formula data
	// object is the last one that was drawn, and texts has those of comments by their objects' ids.
	object data
	texts  map[int]string
}

// addSheet leaves the reading until the sheet's relations are asked for, which comes first.
func (f *file) addSheet(name string, stream data) {
	f.addLazyPart(name, f.newXML)
	f.addLazyPart(relationsPart(name), func() *xml {
		s := &sheetReader{
			file: f, columns: f.newXML(), cells: f.newXML().add("<row>"), others: f.newXML(), comments: f.newXML(),
			drawing: f.newXML(), hiddenRows: map[int]bool{}, row: -1, texts: map[int]string{},
		}
		s.read(stream)
		f.addLazyPart(name, func() *xml {
			return f.newXML().add("<cols>%</cols><sheetData>%</row></sheetData><others>%</others>", s.columns, s.cells, s.others)
		})
		f.addPart(name+"comments", f.newXML().add("<commentList>%</commentList>", s.comments))
		f.addPart(name+"drawing", s.drawing)
		return f.relationsXML(append(s.links,
			relation{kind: "comments", target: name + "comments"}, relation{kind: "drawing", target: name + "drawing"}))
	})
}

// CellName writes a reference such as AB12. Rows and columns count from 0.
func CellName(row, column int) string {
	const letters = 26
	name := strconv.Itoa(row + 1)
	for column++; column > 0; column = (column - 1) / letters {
		name = string(rune('A'+(column-1)%letters)) + name
	}
	return name
}

func (s *sheetReader) read(stream data) {
	depth, isChart := 0, false
	for r := range cellRecords(stream) {
		switch {
		case r.kind == beginRecord:
			depth++
		case r.kind == endRecord:
			depth, isChart = depth-1, false
		case r.kind == chartRecord:
			isChart = true
			s.drawing.add("<oleObj/>")
		case r.kind == chartTextRecord:
			s.addTextBox("Chart: " + r.text(2, 1))
		case !isChart:
			s.readCell(r)
			s.readOther(r)
		}
		if depth <= 0 || s.err != nil {
			return
		}
	}
	if depth > 0 {
		s.fail(errors.New("a sheet is cut off"))
	}
}

var cellErrors = map[int]string{
	0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A",
}

func (s *sheetReader) readCell(r cellRecord) {
	const notNumber, isText, isBoolean, isError = 0xFFFF, 0, 1, 2
	write := func(kind, value string) { s.addCell(r.u16(0), r.u16(2), r.u16(4), kind, value) }
	writeBoolean := func(value int, isError bool) {
		if isError {
			write("e", cellErrors[value])
		} else {
			write("b", strconv.Itoa(value))
		}
	}
	switch r.kind {
	case sharedLabelRecord:
		write("s", strconv.Itoa(r.u32(6)))
	case labelRecord, richLabelRecord:
		write("str", cellText(r.text(6, 2)))
	case booleanRecord:
		writeBoolean(r.u8(6), r.u8(7) != 0)
	case shortNumberRecord, shortNumbersRecord:
		for i := 0; 4+6*(i+1) <= len(r.data); i++ {
			s.addCell(r.u16(0), r.u16(2)+i, r.u16(4+6*i), "", numberText(shortNumber(r.i32(6+6*i))))
		}
	case numberRecord, formulaRecord:
		switch kind := r.u8(6); {
		case r.kind == numberRecord || r.u16(12) != notNumber:
			write("", numberText(math.Float64frombits(r.u64(6))))
		case kind == isText:
			s.formula = r.data
		case kind == isBoolean, kind == isError:
			writeBoolean(r.u8(8), kind == isError)
		}
	case formulaTextRecord:
		if s.formula != nil {
			s.addCell(s.formula.u16(0), s.formula.u16(2), s.formula.u16(4), "str", cellText(r.text(0, 2)))
		}
		s.formula = nil
	}
}

func numberText(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

// shortNumber reads the top 30 bits of an integer or of a float, which may count hundredths.
func shortNumber(bits int) float64 {
	value := math.Float64frombits(uint64(bits&^3) << 32)
	if bits&2 != 0 {
		value = float64(bits >> 2)
	}
	if bits&1 != 0 {
		value /= 100
	}
	return value
}

func (s *sheetReader) addCell(row, column, style int, kind, value string) {
	if row != s.row {
		s.row = row
		s.cells.add(`</row><row hidden="%">`, s.hiddenRows[row])
	}
	s.cells.add(`<c r="%" s="%" t="%"><v>%</v></c>`, CellName(row, column), style, kind, value)
}

func (s *sheetReader) readOther(r cellRecord) {
	const isHiddenRow, pictureObject, commentObject = 0x20, 8, 25
	switch r.kind {
	case rowRecord:
		s.hiddenRows[r.u16(0)] = r.u8(12)&isHiddenRow != 0
	case columnsRecord:
		s.columns.add(`<col min="%" max="%" hidden="%"/>`, r.u16(0)+1, r.u16(2)+1, r.u8(8)&1)
	case mergesRecord:
		for area := r.from(2); len(area) >= 8; area = area[8:] {
			s.others.add(`<mergeCell ref="%:%"/>`,
				CellName(area.u16(0), area.u16(4)), CellName(area.u16(2), area.u16(6)))
		}
	case linkRecord:
		if address, fragment := linkOf(r.from(28)); address != "" {
			id := strconv.Itoa(len(s.links))
			s.links = append(s.links, relation{id: id, target: address})
			s.others.add(`<hyperlink ref="%" r:id="%" location="%"/>`, CellName(r.u16(0), r.u16(4)), id, fragment)
		}
	case objectRecord:
		if s.object = r.data; r.u16(4) == pictureObject {
			s.drawing.add("<pic/>")
		}
	case objectTextRecord:
		count := r.u16(10)
		r.data = nil
		if text := textOf(r.characters(count, false)); s.object.u16(4) == commentObject {
			s.texts[s.object.u16(6)] = text
		} else {
			s.addTextBox(text)
		}
	case commentRecord:
		s.comments.add(`<comment ref="%"><text><t>%</t></text></comment>`, CellName(r.u16(0), r.u16(2)),
			cellText(s.texts[r.u16(6)]))
	}
}

func (s *sheetReader) addTextBox(text string) {
	s.drawing.add("<sp><txBody><p><r><t>%</t></r></p></txBody></sp>", text)
}

// linkOf reads a hyperlink object from its flags on. It gives no address for a link to a file or within the workbook.
func linkOf(link data) (address, fragment string) {
	const hasTarget, hasFragment, hasName, hasFrame, isPlainText = 1, 8, 0x10, 0x80, 0x100
	const urlClass, classSize = 0x79EAC9E0, 16
	flags, rest := link.u32(0), link.from(4)
	next := func(unitSize int) string {
		size := unitSize * rest.u32(0)
		text, _, _ := strings.Cut(rest.slice(4, size).wide(), "\x00")
		rest = rest.from(4 + size)
		return text
	}
	for _, flag := range [...]int{hasName, hasFrame} {
		if flags&flag != 0 {
			next(2)
		}
	}
	switch {
	case flags&hasTarget == 0:
	case flags&isPlainText != 0:
		address = next(2)
	case rest.u32(0) == urlClass:
		rest = rest.from(classSize)
		address = next(1)
	}
	if flags&hasFragment != 0 {
		fragment = next(2)
	}
	return address, fragment
}
