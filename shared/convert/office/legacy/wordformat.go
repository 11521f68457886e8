package legacy

import (
	"iter"
	"sort"
	"strconv"
	"strings"
)

// This file reads how Word's text is set: its properties, styles and lists. Names in comments are those of [MS-DOC].

// properties yields the code and the operand of each Sprm.
func properties(list data) iter.Seq2[int, data] {
	const defineTable = 0xD608
	return func(yield func(int, data) bool) {
		for rest := list; len(rest) > 2; {
			code, start := rest.u16(0), 2
			size := [...]int{1, 1, 2, 4, 2, 2, 0, 3}[code>>13]
			if code == defineTable {
				start, size = 4, max(rest.u16(2)-1, 0)
			} else if size == 0 {
				start, size = 3, rest.u8(2)
			}
			if !yield(code, rest.slice(start, size)) {
				return
			}
			rest = rest.from(start + size)
		}
	}
}

type characterFormat struct {
	runStyle
	// isSpecial makes a character stand for a picture, an object or, with hasData, the data of a form field.
	isSpecial, isObject, hasData bool
	// dataAt is the offset of that data.
	dataAt int
	// symbol is the code of a character of the font with this index, or zero.
	symbol, font int
}

func (c *characterFormat) apply(list data) {
	switches := map[int]*bool{
		0x0835: &c.bold, 0x0836: &c.italic, 0x0837: &c.struck, 0x083C: &c.hidden, 0x0800: &c.deleted,
		0x0801: &c.inserted, 0x0855: &c.isSpecial, 0x080A: &c.isObject, 0x0806: &c.hasData,
	}
	for code, operand := range properties(list) {
		switch value := operand.u8(0); code {
		case 0x2A53: // sprmCFDStrike
			c.struck = c.struck || value != 0
		case 0x2A48: // sprmCIss
			c.superscript, c.subscript = value == 1, value == 2
		case 0x4A30: // sprmCIstd
			c.style = operand.u16(0)
		case 0x6A03: // sprmCPicLocation
			c.dataAt = operand.u32(0)
		case 0x6A09: // sprmCSymbol
			c.font, c.symbol = operand.u16(0), operand.u16(2)
		default:
			if on := switches[code]; on != nil {
				*on = value&1 != 0
			}
		}
	}
}

type paragraphFormat struct {
	paragraphStyle
	// endsCell is for a nested table, whose cells end with a paragraph's mark.
	endsCell, endsRow bool
	cells             []cellShape
}

// apply takes the stream in which properties that are too long for their page stand.
func (p *paragraphFormat) apply(list data, overflow func() data) {
	for code, operand := range properties(list) {
		switch value := operand.u8(0); code {
		case 0x2416: // sprmPFInTable
			p.depth = max(p.depth, value)
		case 0x6649: // sprmPItap
			p.depth = operand.i32(0)
		case 0x2417, 0x244C: // sprmPFTtp, sprmPFInnerTtp
			p.endsRow = value != 0
		case 0x244B: // sprmPFInnerTableCell
			p.endsCell = value != 0
		case 0x260A: // sprmPIlvl
			p.level = value + 1
		case 0x460B: // sprmPIlfo
			p.list = max(operand.i16(0), -operand.i16(0)) + 1
		case 0x2640: // sprmPOutLvl
			p.outline = value + 1
		case 0xD608: // sprmTDefTable
			p.cells = cellShapes(operand)
		case 0xD62B: // sprmTVertMerge
			if value < len(p.cells) {
				p.cells[value].joinsAbove = operand.u8(1) == 1
			}
		case 0x6646: // sprmPHugePapx
			if overflow != nil {
				long := overflow().from(operand.u32(0))
				p.apply(long.slice(2, long.u16(0)), nil)
			}
		}
	}
}

func cellShapes(definition data) []cellShape {
	const cellSize = 20
	shapes := make([]cellShape, definition.u8(0))
	for i := range shapes {
		flags := definition.u16(3 + 2*len(shapes) + cellSize*i)
		shapes[i] = cellShape{right: definition.i16(3 + 2*i), joinsLeft: flags&3 == 2, joinsAbove: flags>>5&3 == 1}
	}
	return shapes
}

// A plc is a table of ascending positions, with an item for each stretch between two of them.
type plc struct {
	positions []int
	items     data
	itemSize  int
}

func newPLC(table data, itemSize int) plc {
	count := max(len(table)-4, 0) / (4 + itemSize)
	p := plc{positions: make([]int, count+1), items: table.from(4 * (count + 1)), itemSize: itemSize}
	for i := range p.positions {
		p.positions[i] = max(table.u32(4*i), p.positions[max(i-1, 0)])
	}
	return p
}

func (p plc) count() int      { return len(p.positions) - 1 }
func (p plc) item(i int) data { return p.items.slice(i*p.itemSize, p.itemSize) }

// find returns the stretch that holds a position, or -1.
func (p plc) find(position int) int {
	if i := sort.SearchInts(p.positions, position+1) - 1; i < p.count() {
		return i
	}
	return -1
}

// formatPages find the properties of the text at an offset of the main stream.
type formatPages struct {
	index  plc
	stream data
	// entrySize tells the pages of paragraphs from those of characters.
	entrySize int
	// page is the last one used, and runs its table.
	page data
	runs plc
}

// at returns the properties with their length before them, and the offset at which they stop applying.
func (f *formatPages) at(offset int) (_ data, end int) {
	const pageSize, numberMask = 512, 1<<22 - 1
	if f.page == nil || f.runs.find(offset) < 0 {
		f.page = f.stream.slice(f.index.item(f.index.find(offset)).u32(0)&numberMask*pageSize, pageSize)
		f.runs = newPLC(f.page.slice(0, 4+f.page.u8(pageSize-1)*(4+f.entrySize)), f.entrySize)
	}
	i := f.runs.find(offset)
	if i < 0 {
		const unformattedStep = 256
		return nil, offset + unformattedStep
	}
	if place := 2 * f.runs.item(i).u8(0); place > 0 {
		return f.page.from(place), f.runs.positions[i+1]
	}
	return nil, f.runs.positions[i+1]
}

func (w *wordReader) readStyles() {
	const paragraphKind, lastHeading, title, noStyle = 1, 9, 62, 0xFFF
	sheet := w.table(styleSheet)
	count, baseSize, rest := sheet.u16(2), sheet.u16(4), sheet.from(2+sheet.u16(0))
	for id := 0; id < count && len(rest) > 0; id++ {
		style := rest.slice(2, rest.u16(0))
		if rest = rest.from(2 + len(style)); len(style) == 0 {
			continue
		}
		name, formats := style.from(baseSize).counted()
		// The names of built-in styles are in the author's language.
		if builtIn := style.u16(0) & noStyle; builtIn == title {
			name = "title"
		} else if builtIn >= 1 && builtIn <= lastHeading {
			name = "heading " + strconv.Itoa(builtIn)
		}
		w.styles.add(`<style styleId="%"><name val="%"/><basedOn val="%"/>`, id, name, style.u16(2)>>4)
		first := formats.slice(4, formats.u16(2))
		if style.u16(2)&0xF == paragraphKind {
			var p paragraphFormat
			p.apply(first.from(2), nil)
			p.write(w.styles)
		} else {
			var c characterFormat
			c.apply(first)
			c.write(w.styles)
		}
		w.styles.add("</style>")
	}
}

var numeralFormats = map[int]string{
	1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 22: "decimalZero", 23: "bullet", 255: "none",
}

// writeLevel restates a list's level (LVL), and returns what follows it.
func (w *wordReader) writeLevel(level data, index int) data {
	const headerSize, levels, isLegal = 28, 9, 4
	text, rest := level.from(headerSize + level.u8(24) + level.u8(25)).counted()
	var pattern strings.Builder
	for _, c := range text {
		if c < levels {
			pattern.WriteByte('%')
			c += '1'
		}
		pattern.WriteRune(c)
	}
	w.numbering.add(`<lvl ilvl="%"><start val="%"/><numFmt val="%"/><lvlText val="%"/><isLgl val="%"/></lvl>`,
		index, level.i32(0), numeralFormats[level.u8(4)], pattern.String(), level.u8(5)&isLegal != 0)
	return rest
}

func (w *wordReader) readLists() {
	const listSize, instanceSize, levels, hasStart, hasLevel = 28, 16, 9, 0x10, 0x20
	lists := w.table(listDefinitions)
	count := min(lists.u16(0), len(lists)/listSize)
	// The levels follow the table of lists, outside its stated length.
	rest := w.tables.from(w.main.u32(tablesAt+8*listDefinitions) + 2 + count*listSize)
	for i := range count {
		list := lists.from(2 + i*listSize)
		w.numbering.add(`<abstractNum abstractNumId="%">`, list.u32(0))
		for level := 0; len(rest) > 0 && level < levels && (level == 0 || list.u8(26)&1 == 0); level++ {
			rest = w.writeLevel(rest, level)
		}
		w.numbering.add("</abstractNum>")
	}
	instances := w.table(listInstances)
	count = min(instances.u32(0), len(instances)/instanceSize)
	rest = instances.from(4 + count*instanceSize)
	for i := range count {
		instance := instances.from(4 + i*instanceSize)
		w.numbering.add(`<num numId="%"><abstractNumId val="%"/>`, i+1, instance.u32(0))
		rest = rest.from(4)
		for range min(instance.u8(12), levels) {
			start, flags := rest.i32(0), rest.u8(4)
			w.numbering.add(`<lvlOverride ilvl="%">`, flags&0xF)
			if rest = rest.from(8); flags&hasLevel != 0 {
				start, rest = rest.i32(0), w.writeLevel(rest, flags&0xF)
			}
			if flags&hasStart != 0 {
				w.numbering.add(`<startOverride val="%"/>`, start)
			}
			w.numbering.add("</lvlOverride>")
		}
		w.numbering.add("</num>")
	}
}

// fontNames lists the fonts by index.
func (w *wordReader) fontNames() (names []string) {
	const nameAt = 40
	for rest := w.table(fontTable).from(4); len(rest) > 0; rest = rest.from(1 + rest.u8(0)) {
		name, _, _ := strings.Cut(rest.slice(0, 1+rest.u8(0)).from(nameAt).wide(), "\x00")
		names = append(names, name)
	}
	return names
}

// formValue is what a check box or a drop-down list shows, from its FFData.
func formValue(field data) string {
	const headerSize, checkBox, dropDown, asDefault, textsBeforeList = 68, 1, 2, 25, 5
	// A link keeps its own data in the same place.
	if field = field.from(headerSize); field.i32(0) != -1 {
		return ""
	}
	kind, chosen := field.u16(4)&3, field.u16(4)>>2&0x1F
	rest := field.from(14 + 2*field.u16(10))
	if chosen == asDefault {
		chosen = rest.u16(0)
	}
	switch {
	case kind == checkBox && chosen == 0:
		return "☐"
	case kind == checkBox:
		return "☒"
	case kind != dropDown || chosen > asDefault:
		return ""
	}
	rest = rest.from(2)
	for range textsBeforeList {
		rest = rest.from(4 + 2*rest.u16(0))
	}
	rest = rest.from(6)
	for range chosen {
		rest = rest.from(2 + 2*rest.u16(0))
	}
	entry, _ := rest.counted()
	return entry
}
