package office

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"foura-mcp/shared/convert/document"
)

// A position counts rows and columns from 0.
type position struct{ row, column int }

// An area is a rectangle of cells, both corners included.
type area struct{ first, last position }

// A grid holds the cells of a sheet that are not empty, wherever they are.
type grid struct {
	cells map[position]string
	// styles has the cells that are links or are struck out.
	styles map[position]textStyle
	// size counts the bytes of the cells.
	size int
	// merges are the areas that show as one cell.
	merges []area
	// bold has the cells that may be a header by their type.
	bold map[position]bool
	// isSheet allows several tables, and lone cells above each to be its titles.
	isSheet bool
}

func newGrid() *grid {
	return &grid{cells: map[position]string{}, styles: map[position]textStyle{}, bold: map[position]bool{}}
}

func (g *grid) set(at position, text string) {
	if strings.TrimSpace(text) != "" && !g.isFull() {
		g.cells[at] = text
		g.size += len(text)
	}
}

func (g *grid) link(at position, address string) {
	if address != "" && address[0] != '#' && g.cells[at] != "" && !g.isFull() {
		g.styles[at] = textStyle{href: address, struck: g.styles[at].struck}
		g.size += len(address)
	}
}

// setFont marks a value that no longer holds, and notes bold type.
func (g *grid) setFont(at position, font textStyle) {
	if font.struck && g.cells[at] != "" {
		g.styles[at] = textStyle{href: g.styles[at].href, struck: true}
	}
	if font.bold && g.cells[at] != "" {
		g.bold[at] = true
	}
}

// isFull reports whether the grid has more than a Builder takes, so that writing it is sure to fill that.
func (g *grid) isFull() bool {
	const nodesPerCell = 2
	return nodesPerCell*len(g.cells) > document.MaxMarkupNodes || g.size > document.MaxMarkupBytes
}

// rows returns the positions of the cells, row by row.
func (g *grid) rows() [][]position {
	all := slices.AppendSeq(make([]position, 0, len(g.cells)), maps.Keys(g.cells))
	slices.SortFunc(all, func(a, b position) int { return cmp.Or(a.row-b.row, a.column-b.column) })
	var rows [][]position
	for start, end := 0, 1; start < len(all); end++ {
		if end == len(all) || all[end].row != all[start].row {
			rows, start = append(rows, all[start:end]), end
		}
	}
	return rows
}

// repeatMerged copies a merged cell into the rows and columns that it reaches, so that no value seems to be missing.
// One that has its row to itself is a title or a remark, and is not copied sideways.
func (g *grid) repeatMerged(cells [][]position) {
	const longestRepeat = 240
	columns := columnsOf(cells)
	var rows []int
	isAlone := map[position]bool{}
	for _, row := range cells {
		rows = append(rows, row[0].row)
		isAlone[row[0]] = len(row) == 1 && row[0].column == columns[0]
	}
	// Merges that overlap, as none should, get no more steps than a grid has cells.
	steps := document.MaxMarkupNodes
	for _, merge := range g.merges {
		text := g.cells[merge.first]
		if len(text) > longestRepeat {
			text = "(merged)"
		}
		if isAlone[merge.first] {
			merge.last.column = merge.first.column
		}
		across := within(columns, merge.first.column, merge.last.column)
		down := within(rows, merge.first.row, merge.last.row)
		for i := 0; text != "" && steps > 0 && i < len(down)*len(across); i++ {
			steps--
			if at := (position{down[i/len(across)], across[i%len(across)]}); g.cells[at] == "" {
				g.set(at, text)
			}
		}
	}
}

// within returns the part of a sorted list that lies from first to last.
func within(sorted []int, first, last int) []int {
	start, _ := slices.BinarySearch(sorted, first)
	end, _ := slices.BinarySearch(sorted, last+1)
	return sorted[start:max(start, end)]
}

// write gives the grid as tables without their empty rows and columns. It returns the last row that had room.
func (g *grid) write(f *flow) (lastRow int) {
	const mostAcross = 8
	rows := g.rows()
	if len(g.merges) > 0 && len(rows) > 0 {
		g.repeatMerged(rows)
		rows = g.rows()
	}
	if !g.isSheet {
		return g.writeTable(f, rows)
	}
	for _, band := range g.stacked(rows) {
		for i := 0; band != nil && !f.body.Full(); i++ {
			parts := [][][]position{band}
			if i < mostAcross {
				parts = g.sideBySide(band)
			}
			lastRow, band = g.writeTable(f, parts[0]), slices.Concat(parts[1:]...)
		}
	}
	return lastRow
}

func (g *grid) writeTable(f *flow, rows [][]position) (lastRow int) {
	columns := columnsOf(rows)
	isTitle := func(row []position) bool { return len(row) == 1 && row[0].column == columns[0] }
	for g.isSheet && len(rows) > 0 && isTitle(rows[0]) && !f.body.Full() {
		at := rows[0][0]
		tag := "p"
		if len(columns) == 1 {
			tag = "div"
		}
		f.paragraph(tag, marker{}, func() { g.writeCell(f, at) })
		rows, lastRow = rows[1:], at.row
	}
	if f.inCell {
		return g.writeLines(f, rows)
	}
	f.end()
	f.body.Open("table")
	for i, row := range rows {
		g.writeRow(f, row, columns, i == 0)
		if f.body.Full() {
			break
		}
		lastRow = row[0].row
	}
	f.body.Close()
	return lastRow
}

func (g *grid) writeRow(f *flow, row []position, columns []int, isHeader bool) {
	f.body.Open("tr")
	for _, column := range columns {
		if column > row[len(row)-1].column && !isHeader {
			break
		}
		f.body.OpenCell(isHeader, 1, 1)
		g.writeCell(f, position{row[0].row, column})
		f.body.Close()
	}
	f.body.Close()
}

// writeLines is for a chart that stands in a table's cell.
func (g *grid) writeLines(f *flow, rows [][]position) (lastRow int) {
	for _, row := range rows {
		f.newLine()
		for _, at := range row {
			f.body.Text(g.cells[at] + " ; ")
		}
		lastRow = row[0].row
	}
	return lastRow
}

func (g *grid) writeCell(f *flow, at position) {
	f.setStyle(g.styles[at])
	f.body.Lines(g.cells[at])
	f.setSpans()
}
