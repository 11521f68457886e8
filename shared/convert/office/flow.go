package office

import (
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/convert/document"
)

// A span is a stretch of a paragraph that is an element, such as b or a, or else stands in brackets after a label.
type span struct{ tag, href, label string }

// A marker is what stands before a paragraph in a list. The zero value means that it is in none.
type marker struct {
	// level counts from 1.
	level int
	// label is empty for a bullet. If it is a number and a full stop, then number is set too.
	label  string
	number int
}

// A flow writes paragraphs that know nothing of their neighbours, as those of office files do. It gathers
// them into lists, and joins runs of the same style. In a table cell it keeps to lines, as Markdown must.
type flow struct {
	body   *document.Builder
	inCell bool
	// hasLine is set once a cell has a line for the next to be parted from.
	hasLine bool
	lists   []marker
	spans   []span
	// inCode is set while a pre element is open for more paragraphs.
	inCode bool
}

// paragraph writes one, with the given tag unless it is in a list or a cell. Write gives its content.
func (f *flow) paragraph(tag string, m marker, write func()) {
	closes := false
	switch {
	case f.inCell:
		f.newLine()
		if m.level > 0 && m.label == "" {
			m.label = "-"
		}
	case tag == "pre":
		f.codeLine()
	case m.level > 0 && tag == "p":
		f.item(m)
		if m.number > 0 {
			m.label = ""
		}
	default:
		f.end()
		f.body.Open(tag)
		closes = true
	}
	if m.label != "" {
		f.body.Text(m.label + " ")
	}
	write()
	f.setSpans()
	if closes {
		f.body.Close()
	}
}

func (f *flow) newLine() {
	if f.hasLine {
		f.body.Void("br")
	}
	f.hasLine = true
}

func (f *flow) codeLine() {
	if f.inCode {
		f.body.Text("\n")
		return
	}
	f.end()
	f.body.Open("pre")
	f.inCode = true
}

// item opens a list item, which stays open for any deeper list.
func (f *flow) item(m marker) {
	if f.inCode {
		f.end()
	}
	for len(f.lists) > 0 {
		last := &f.lists[len(f.lists)-1]
		follows := m.number == 0 && last.number == 0 || last.number > 0 && m.number == last.number+1
		if last.level < m.level {
			break
		}
		if last.level == m.level && follows {
			*last = m
			f.body.Close()
			f.body.Open("li")
			return
		}
		f.closeList()
	}
	if m.number > 0 {
		f.body.Open("ol", "start", strconv.Itoa(m.number))
	} else {
		f.body.Open("ul")
	}
	f.body.Open("li")
	f.lists = append(f.lists, m)
}

func (f *flow) closeList() {
	f.body.Close()
	f.body.Close()
	f.lists = f.lists[:len(f.lists)-1]
}

// end closes what was left open for the next paragraph.
func (f *flow) end() {
	for len(f.lists) > 0 {
		f.closeList()
	}
	if f.inCode {
		f.body.Close()
		f.inCode = false
	}
}

// setSpans sets the spans that the following text is in, the outermost first.
func (f *flow) setSpans(wanted ...span) {
	kept := 0
	for kept < min(len(wanted), len(f.spans)) && wanted[kept] == f.spans[kept] {
		kept++
	}
	for i := len(f.spans) - 1; i >= kept; i-- {
		if f.spans[i].tag == "" {
			f.body.Text("]")
		} else {
			f.body.Close()
		}
	}
	for _, s := range wanted[kept:] {
		if s.tag == "" {
			f.body.Text("[" + s.label + ": ")
		} else {
			f.body.Open(s.tag, "href", s.href)
		}
	}
	f.spans = append(f.spans[:kept], wanted[kept:]...)
}

// A textStyle is how a run of text is set.
type textStyle struct {
	// label says what became of the text, such as "deleted".
	label, href                                  string
	bold, italic, struck, superscript, subscript bool
}

// setStyle applies to the text that follows.
func (f *flow) setStyle(l textStyle) {
	wanted := make([]span, 0, 7)
	add := func(isWanted bool, s span) {
		if isWanted {
			wanted = append(wanted, s)
		}
	}
	add(l.label != "", span{label: l.label})
	add(l.href != "", span{tag: "a", href: l.href})
	add(l.struck, span{tag: "s"})
	add(l.bold, span{tag: "b"})
	add(l.italic, span{tag: "i"})
	add(l.superscript, span{tag: "sup"})
	add(l.subscript, span{tag: "sub"})
	f.setSpans(wanted...)
}

// markSuperscript is for where only plain text can stand, so that 1840 and a footnote's 1 do not read as 18401.
func markSuperscript(text string) string {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return text
	}
	return "^{" + strings.TrimSpace(text) + "}"
}

// A tableCell is a cell that no other covers.
type tableCell struct {
	columns, rows int
	// write gives its content. It is nil for an empty one.
	write func(*flow)
}

// table writes rows of cells. One of a single column only frames its content, which is written as if it were outside.
func (f *flow) table(rows [][]tableCell) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	switch {
	case width <= 1:
		for _, row := range rows {
			f.cells(row, func(tableCell) {})
		}
	case f.inCell:
		f.nestedTable(rows)
	default:
		f.end()
		f.body.Open("table")
		for i, row := range rows {
			f.row(row, i == 0)
		}
		f.body.Close()
	}
}

func (f *flow) cells(row []tableCell, before func(tableCell)) {
	for _, cell := range row {
		before(cell)
		if cell.write != nil {
			cell.write(f)
		}
	}
}

// nestedTable gives a line to each row, since Markdown has no table in a table.
func (f *flow) nestedTable(rows [][]tableCell) {
	for _, row := range rows {
		f.newLine()
		separator := ""
		f.cells(row, func(tableCell) {
			f.body.Text(separator)
			separator, f.hasLine = " ; ", false
		})
		f.hasLine = true
	}
}

func (f *flow) row(row []tableCell, isHeader bool) {
	f.body.Open("tr")
	for _, cell := range row {
		f.body.OpenCell(isHeader, cell.columns, cell.rows)
		if cell.write != nil {
			cell.write(&flow{body: f.body, inCell: true})
		}
		f.body.Close()
	}
	f.body.Close()
}
