package office

import (
	"fmt"
	"strconv"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/office/legacy"
	"foura-mcp/shared/convert/xmltree"
)

const hiddenCellsNote = "Sheet %d has hidden rows or columns, which are included."

// A sheetReader reads one sheet of a workbook.
type sheetReader struct {
	*workbookReader
	grid      *grid
	relations relations
	// hiddenColumns are spans of columns.
	hiddenColumns [][2]int
	hasHiddenRows bool
}

func (w *workbookReader) readSheet(number int, part string) {
	s := sheetReader{workbookReader: w, grid: newGrid(), relations: w.relationsOf(part)}
	w.stream(part, s.readSections)
	if s.hasHiddenRows || s.hasHiddenColumns() {
		w.note(hiddenCellsNote, number)
	}
	f := &flow{body: &w.Body}
	w.writeSheet(f, number, s.grid)
	if w.stopped() {
		return
	}
	s.readComments()
	for _, drawing := range s.relations.byKind["drawing"] {
		w.shapes(f, w.tree(drawing), w.relationsOf(drawing), nil)
	}
}

func (c *conversion) writeSheet(f *flow, number int, cells *grid) {
	cells.isSheet = true
	lastRow := cells.write(f)
	if c.stopped() {
		c.Notes = append(c.Notes, fmt.Sprintf("Sheet %d is too long, and is given only as far as row %d.", number, lastRow+1))
	}
}

func (s *sheetReader) readSections(r *xmltree.Reader, _ *xmltree.Node) (whole bool) {
	const mostHiddenSpans = 100
	for section := range r.Children() {
		if section.Name == "sheetData" {
			s.readRows(r)
			if s.isCut {
				return false
			}
			continue
		}
		for n := range r.Children() {
			switch {
			case n.Name == "col" && isOn(n.Attr("hidden")) && len(s.hiddenColumns) < mostHiddenSpans:
				s.hiddenColumns = append(s.hiddenColumns, [2]int{n.Int("min", 0) - 1, n.Int("max", 0) - 1})
			case n.Name == "mergeCell" && len(s.grid.merges) < document.MaxMarkupNodes:
				s.grid.merges = append(s.grid.merges, parseArea(n.Attr("ref")))
			case n.Name == "hyperlink":
				s.grid.link(parseArea(n.Attr("ref")).first, withFragment(s.relations.byID[n.PrefixedAttr("id")].address, n.Attr("location")))
			}
		}
	}
	return true
}

func (s *sheetReader) readRows(r *xmltree.Reader) {
	// This much of the budget is left unused, so that a long sheet is cut and not refused.
	const reserve = 512 << 10
	at := position{row: -1}
	for row := range r.Children() {
		// A row or a cell without a number follows the one before it.
		at = position{row.Int("r", at.row+2) - 1, -1}
		before := len(s.grid.cells)
		for cell := range r.Children() {
			s.isCut = s.grid.isFull() || s.err != nil || s.textSize > maxUnpacked/2 && s.budget < reserve
			if s.isCut {
				return
			}
			at.column++
			if reference := cell.Attr("r"); reference != "" {
				at = parsePosition(reference)
			}
			s.grid.set(at, s.cellText(r.Fill(cell)))
			s.grid.link(at, formulaLink(cell.Child("f").Text()))
			s.grid.setFont(at, s.styleOf(cell).font)
		}
		s.hasHiddenRows = s.hasHiddenRows || len(s.grid.cells) > before && isOn(row.Attr("hidden"))
	}
}

// formulaLink returns the address in a formula such as HYPERLINK("https://example.com", "Example"), or "".
func formulaLink(formula string) string {
	arguments, isLink := strings.CutPrefix(formula, `HYPERLINK("`)
	address, rest, _ := strings.Cut(arguments, `"`)
	if !isLink || !strings.HasPrefix(rest, ",") && !strings.HasPrefix(rest, ")") {
		return ""
	}
	return outsideAddress(address)
}

func (s *sheetReader) hasHiddenColumns() bool {
	for _, columns := range s.hiddenColumns {
		for at := range s.grid.cells {
			if columns[0] <= at.column && at.column <= columns[1] {
				return true
			}
		}
	}
	return false
}

// readComments quotes each comment's cell, since the table has no cell references. Threads have a copy among these.
func (s *sheetReader) readComments() {
	for comment := range s.tree(s.relations.first("comments")).Child("commentList").All("comment") {
		reference := comment.Attr("ref")
		s.cellComment(reference, s.grid.cells[parsePosition(reference)], richText(comment.Child("text")))
	}
}

func (c *conversion) cellComment(reference, cell, comment string) {
	c.Body.Open("p")
	c.Body.Text("Comment on " + reference)
	if cell != "" {
		c.Body.Text(" (" + chars.Clip(cell, longestQuote) + ")")
	}
	c.Body.Text(": " + comment)
	c.Body.Close()
}

const (
	longestQuote = 60
	letters      = 26
)

// parsePosition reads a reference such as AB12.
func parsePosition(reference string) position {
	const mostLetters = 3
	column, length := 0, 0
	reference = strings.ToUpper(strings.ReplaceAll(reference, "$", ""))
	for length < min(len(reference), mostLetters) && reference[length] >= 'A' {
		column = column*letters + int(reference[length]-'A') + 1
		length++
	}
	row, _ := strconv.ParseInt(reference[length:], 10, 32) // A bad row counts as the one before the first.
	return position{int(row) - 1, column - 1}
}

// parseArea reads a reference such as A1:B2, or one to a single cell.
func parseArea(reference string) area {
	first, last, isArea := strings.Cut(reference, ":")
	if !isArea {
		last = first
	}
	return area{parsePosition(first), parsePosition(last)}
}

func (p position) String() string { return legacy.CellName(p.row, p.column) }
