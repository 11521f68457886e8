package markdown

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// The largest spans that HTML allows.
const (
	maxColspan = 1000
	maxRowspan = 65534
)

// Spans may add this many slots to a table, and slotsPerCell more for each real cell. Past that they are ignored.
const (
	freeSlots    = 100_000
	slotsPerCell = 8
)

const spansIgnoredNote = "A table's cells span too many rows and columns to be laid out, so its values may not stand under their headers. Read it with format \"html\" to see the spans."

// grid places the cells of a table in their columns, as a browser does.
type grid struct {
	rows []*dom.Node
	omit dom.Mark
	// starts lists the columns in which some cell starts. The others add nothing, and are left out.
	// It is nil for a table in which every cell is one column wide.
	starts                 []int
	hasSpans, ignoresSpans bool
	// width counts the columns that are written, and cells the real cells.
	width, cells int
	// carried holds the cells that reach down from earlier rows, from left to right.
	carried, nextCarried []placedCell
	// current is the cell being visited. It lives here so that a visit allocates nothing.
	current placedCell
}

// placedCell is a cell in one row. It covers the columns from start up to end.
type placedCell struct {
	// node is nil for a member of a cell run, which has only its source text.
	node       *dom.Node
	source     string
	start, end int
	rowsLeft   int
	// isCarried is set in the rows below the cell's own, where written is its text as it was written there.
	isCarried bool
	written   string
}

func isCell(n *dom.Node) bool {
	if n.Is(dom.TableCell) {
		return true
	}
	role := n.Attr("role")
	return role == "cell" || role == "gridcell" || role == "columnheader" || role == "rowheader"
}

func isHeaderCell(n *dom.Node) bool {
	return n.Tag == atom.Th || n.Attr("role") == "columnheader"
}

// measure finds the table's columns. It reports false if it had to ignore the spans.
func (g *grid) measure() bool {
	slots, widest, isWide := 0, 0, false
	for i := range g.rows {
		g.place(i, func(c *placedCell) {
			slots++
			widest = max(widest, c.end)
			if !c.isCarried {
				g.cells++
				isWide = isWide || c.end-c.start > 1
				g.hasSpans = g.hasSpans || isWide || c.rowsLeft > 0
			}
		})
		if slots > freeSlots+slotsPerCell*g.cells {
			return g.ignoreSpans()
		}
	}
	g.width = widest
	if isWide {
		isStart := map[int]bool{}
		for i := range g.rows {
			g.place(i, func(c *placedCell) { isStart[c.start] = true })
		}
		g.starts = slices.Sorted(maps.Keys(isStart))
		g.width = len(g.starts)
	}
	if g.hasSpans && !g.canPad() {
		return g.ignoreSpans()
	}
	return true
}

// canPad reports whether every row can be given the full width at a reasonable cost.
func (g *grid) canPad() bool {
	return g.width*len(g.rows) <= freeSlots+slotsPerCell*g.cells
}

func (g *grid) ignoreSpans() bool {
	*g = grid{rows: g.rows, omit: g.omit, ignoresSpans: true}
	g.measure()
	return false
}

// column turns a browser's column into the one that is written.
func (g *grid) column(raw int) int {
	if g.starts == nil {
		return raw
	}
	column, _ := slices.BinarySearch(g.starts, raw)
	return column
}

// place visits the cells of one row from left to right. Rows must be placed in order, from the first.
func (g *grid) place(row int, visit func(*placedCell)) {
	// No cell reaches out of its head, body or foot.
	if row == 0 || g.rows[row].Parent != g.rows[row-1].Parent {
		g.carried = g.carried[:0]
	}
	above, next := g.carried, 0
	g.nextCarried = g.nextCarried[:0]
	put := func(c placedCell) {
		g.current = c
		visit(&g.current)
		next = max(next, c.end)
		if c.rowsLeft > 0 {
			g.current.rowsLeft, g.current.isCarried = c.rowsLeft-1, true
			g.nextCarried = append(g.nextCarried, g.current)
		}
	}
	putOwn := func(c placedCell, width int) {
		for len(above) > 0 && above[0].start <= next {
			put(above[0])
			above = above[1:]
		}
		c.start, c.end = next, next+width
		put(c)
	}
	for cell := range g.rows[row].Children(g.omit) {
		switch {
		case cell.Looks(dom.CellRun):
			for source := range strings.SplitSeq(cell.First.Data, string(dom.CellSeparator)) {
				putOwn(placedCell{source: source}, 1)
			}
		case isCell(cell):
			width, height := g.spansOf(cell)
			putOwn(placedCell{node: cell, rowsLeft: height - 1}, width)
		}
	}
	for _, c := range above {
		put(c)
	}
	g.carried, g.nextCarried = g.nextCarried, g.carried
}

func (g *grid) spansOf(cell *dom.Node) (width, height int) {
	if cell.Keys == 0 || g.ignoresSpans {
		return 1, 1
	}
	width = dom.LeadingNumber(cmp.Or(cell.Attr("colspan"), cell.Attr("aria-colspan")), 1)
	height = dom.LeadingNumber(cmp.Or(cell.Attr("rowspan"), cell.Attr("aria-rowspan")), 1)
	if height == 0 { // This means all the remaining rows.
		height = maxRowspan
	}
	return min(max(width, 1), maxColspan), min(max(height, 1), maxRowspan)
}
