package legacy

import (
	"slices"
	"strconv"
)

// runStyle is how a run of text is set.
type runStyle struct {
	bold, italic, struck, hidden, deleted, inserted, superscript, subscript bool
	// style is the id of a character style, or zero.
	style int
}

func (r runStyle) write(x *xml) {
	if r == (runStyle{}) {
		return
	}
	x.add("<rPr>")
	if r.style != 0 {
		x.add(`<rStyle val="%"/>`, r.style)
	}
	for i, isSet := range [...]bool{r.bold, r.italic, r.struck, r.hidden, r.superscript, r.subscript} {
		if isSet {
			x.add([...]string{
				"<b/>", "<i/>", "<strike/>", "<vanish/>", `<vertAlign val="superscript"/>`, `<vertAlign val="subscript"/>`,
			}[i])
		}
	}
	x.add("</rPr>")
}

// paragraphStyle is how a paragraph is set. Its optional numbers are one more than their values, so that zero is none.
type paragraphStyle struct {
	style                int
	list, level, outline int
	// depth counts the tables that it is in.
	depth int
	// label is the bullet or number that an RTF file gives it.
	label string
}

func (p paragraphStyle) write(x *xml) {
	if p.depth = 0; p == (paragraphStyle{}) {
		return
	}
	x.add(`<pPr><pStyle val="%"/>`, p.style)
	if p.outline > 0 {
		x.add(`<outlineLvl val="%"/>`, p.outline-1)
	}
	switch {
	case p.label != "":
		x.add(`<label val="%" ilvl="%"/>`, p.label, max(p.level-1, 0))
	case p.list > 0 && p.level > 0:
		x.add(`<numPr><numId val="%"/><ilvl val="%"/></numPr>`, p.list-1, p.level-1)
	case p.list > 0:
		x.add(`<numPr><numId val="%"/></numPr>`, p.list-1)
	case p.level > 0:
		x.add(`<numPr><ilvl val="%"/></numPr>`, p.level-1)
	}
	x.add("</pPr>")
}

// A cellShape is where a cell ends, in twentieths of a point, and whether it only continues its neighbour.
type cellShape struct {
	right                 int
	joinsLeft, joinsAbove bool
}

type tableRow struct {
	cells  []*xml
	shapes []cellShape
}

type openTable struct {
	rows []tableRow
	// cells are those of the row being written, and cell is the next of them.
	cells []*xml
	cell  *xml
}

// A story is a flow of Word's text, such as the body or a footnote. It is given runs, and the marks that end
// paragraphs, cells and rows, and gathers them into elements.
type story struct {
	file            *file
	body, paragraph *xml
	tables          []*openTable
	// fields is set for each open field whose code has not ended.
	fields []bool
}

func (f *file) newStory() *story { return &story{file: f, body: f.newXML(), paragraph: f.newXML()} }

func (s *story) text(text string, style runStyle) {
	switch {
	case text == "":
		return
	case slices.Contains(s.fields, true):
		s.paragraph.add("<r><instrText>%</instrText></r>", text)
		return
	case style.deleted:
		defer s.paragraph.add("<del>").add("</del>")
	case style.inserted:
		defer s.paragraph.add("<ins>").add("</ins>")
	}
	style.write(s.paragraph.add("<r>"))
	s.paragraph.add("<t>%</t></r>", text)
}

// inRun writes something other than text.
func (s *story) inRun(markup string, values ...any) {
	s.paragraph.add("<r>"+markup+"</r>", values...)
}

func (s *story) picture(description string) {
	s.inRun(`<drawing><docPr descr="%"/><pic/></drawing>`, description)
}

func (s *story) textBox(content *story) {
	s.inRun("<drawing><txbxContent>%</txbxContent></drawing>", content.finish())
}

// The marks of a field.
const fieldBegin, fieldSeparate, fieldEnd = "begin", "separate", "end"

func (s *story) field(mark string) {
	const deepest = 32
	switch last := len(s.fields) - 1; {
	case mark == fieldBegin && last < deepest:
		s.fields = append(s.fields, true)
	case mark == fieldSeparate && last >= 0:
		s.fields[last] = false
	case mark == fieldEnd && last >= 0:
		s.fields = s.fields[:last]
	}
	s.inRun(`<fldChar fldCharType="%"/>`, mark)
}

// at opens or closes tables until depth of them are open, and returns where a block goes.
func (s *story) at(depth int) *xml {
	const deepest = 4
	depth = min(max(depth, 0), deepest)
	for len(s.tables) > depth {
		s.closeTable()
	}
	for len(s.tables) < depth {
		s.tables = append(s.tables, &openTable{cell: s.file.newXML()})
	}
	if depth == 0 {
		return s.body
	}
	return s.tables[depth-1].cell
}

func (s *story) endParagraph(style paragraphStyle) {
	if out := s.at(style.depth); len(s.paragraph.out) > 0 || style.list > 1 {
		style.write(out.add("<p>"))
		out.add("%</p>", s.paragraph)
		s.paragraph.out = s.paragraph.out[:0]
	}
}

func (s *story) endCell(style paragraphStyle) {
	const cellCost = 16
	style.depth = max(style.depth, 1)
	if s.endParagraph(style); s.file.spend(cellCost) {
		table := s.tables[len(s.tables)-1]
		table.cells, table.cell = append(table.cells, table.cell), s.file.newXML()
	}
}

func (s *story) endRow(depth int, shapes []cellShape) {
	s.at(max(depth, 1))
	s.tables[len(s.tables)-1].endRow(shapes)
}

func (t *openTable) endRow(shapes []cellShape) {
	if len(t.cell.out) > 0 {
		t.cells, t.cell = append(t.cells, t.cell), t.cell.file.newXML()
	}
	for len(shapes) > 0 && len(t.cells) > len(shapes) && len(t.cells[len(t.cells)-1].out) == 0 {
		t.cells = t.cells[:len(t.cells)-1]
	}
	if len(t.cells) > 0 {
		own := make([]cellShape, len(t.cells))
		copy(own, shapes)
		t.rows, t.cells = append(t.rows, tableRow{t.cells, own}), nil
	}
}

// columnEdges gives the right edges of all cells. It gives none if each row has as many, and so no cell spans columns.
func (t *openTable) columnEdges() (edges []int) {
	if !slices.ContainsFunc(t.rows, func(row tableRow) bool { return len(row.cells) != len(t.rows[0].cells) }) {
		return nil
	}
	for _, row := range t.rows {
		for _, shape := range row.shapes {
			edges = append(edges, shape.right)
		}
	}
	slices.Sort(edges)
	kept := edges[:1]
	for _, edge := range edges {
		if edge > kept[len(kept)-1]+sameEdge {
			kept = append(kept, edge)
		}
	}
	return kept
}

const sameEdge = 100

func (s *story) closeTable() {
	table := s.tables[len(s.tables)-1]
	s.tables = s.tables[:len(s.tables)-1]
	table.endRow(nil)
	edges := table.columnEdges()
	out := s.at(len(s.tables)).add("<tbl>")
	for _, row := range table.rows {
		out.add("<tr>")
		for i, column := 0, 0; i < len(row.cells); i++ {
			first := i
			for i+1 < len(row.cells) && row.shapes[i+1].joinsLeft {
				i++
			}
			end, _ := slices.BinarySearch(edges, row.shapes[i].right+1)
			span := max(end-column, i-first+1)
			column += span
			out.add("<tc>")
			if row.shapes[first].joinsAbove {
				out.add(`<tcPr><gridSpan val="%"/><vMerge/></tcPr>`, span)
			} else if span > 1 {
				out.add(`<tcPr><gridSpan val="%"/></tcPr>`, span)
			}
			for _, cell := range row.cells[first : i+1] {
				out.add("%", cell)
			}
			out.add("</tc>")
		}
		out.add("</tr>")
	}
	out.add("</tbl>")
}

func (s *story) finish() *xml {
	s.endParagraph(paragraphStyle{})
	return s.body
}

// wordParts gathers what a Word document has beside its body.
type wordParts struct {
	*file
	styles, numbering *xml
	// notes has the content of the parts for footnotes, endnotes and comments, by the name of their elements.
	notes   map[string]*xml
	margins []relation
}

func (f *file) newWordParts() *wordParts {
	notes := map[string]*xml{"footnote": f.newXML(), "endnote": f.newXML(), "comment": f.newXML()}
	return &wordParts{file: f, styles: f.newXML(), numbering: f.newXML(), notes: notes}
}

func (w *wordParts) addNote(kind string, id int, author string, content *story) {
	w.notes[kind].add(`<% id="%" author="%">%</%>`, kind, id, author, content.finish(), kind)
}

// addMargin takes a page's header or footer.
func (w *wordParts) addMargin(content *story) {
	if text := content.finish(); len(text.out) > 0 {
		name := "margin" + strconv.Itoa(len(w.margins))
		w.addPart(name, text)
		w.margins = append(w.margins, relation{kind: "header", target: name})
	}
}

func (w *wordParts) finish(body *story) {
	w.addPart(mainPart, body.finish())
	related := w.margins
	for name, content := range map[string]*xml{
		"styles": w.styles, "numbering": w.numbering,
		"footnotes": w.notes["footnote"], "endnotes": w.notes["endnote"], "comments": w.notes["comment"],
	} {
		w.addPart(name, content)
		related = append(related, relation{kind: name, target: name})
	}
	w.relate(mainPart, related...)
}

// symbolsAndText writes text in which private characters stand for the signs of a font such as Symbol.
func (s *story) symbolsAndText(units []uint16, font string, style runStyle) {
	const privateUseBlock = 0xF000
	start := 0
	for i, unit := range units {
		if unit&^0xFF != privateUseBlock {
			continue
		}
		// The font has digits and most punctuation in their usual places.
		if code := unit & 0xFF; code >= ' ' && code < '@' && font == "Symbol" {
			units[i] = code
			continue
		}
		s.text(textOf(units[start:i]), style)
		s.inRun(`<sym font="%" char="%"/>`, font, strconv.FormatInt(int64(unit), 16))
		start = i + 1
	}
	s.text(textOf(units[start:]), style)
}
