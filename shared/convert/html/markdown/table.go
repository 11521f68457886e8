package markdown

import (
	"cmp"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// longestDataCell is the amount of text from which a cell holding blocks is a region of the page.
const longestDataCell = 1000

// longestRepeat bounds the text that is written again in each row and column that its cell spans.
const longestRepeat = 240

// MaxColumns is the width of a spreadsheet.
const MaxColumns = 16_384

const tooWideNote = "A table has too many columns to be laid out, so its cells are given one after the other."

// tableParts is a table sorted into its rows, in the order in which they show, and whatever else it holds.
type tableParts struct {
	rows, captions []*dom.Node
	// isRegular is false if rows and cells are mixed with other content.
	isRegular bool
	// fitsLines is set if each cell can be written on one line.
	fitsLines bool
	// widest is the largest number of cells in a row, but counts a cell run as two.
	widest int
}

// table writes a table of data as a grid, and one that only lays out the page as its contents.
func (r *renderer) table(n *dom.Node) {
	parts := r.splitTable(n)
	hasHeader := len(parts.rows) > 0 && r.isHeaderRow(parts.rows[0])
	isData := parts.isRegular && r.lineBreak == "" && n.Attr("role") != "presentation"
	var write func(*grid)
	switch {
	case isData && parts.fitsLines && (hasHeader || parts.widest > 1 && len(parts.rows) > 1):
		write = r.writeGrid
	case isData && hasHeader && parts.widest > 1 && len(parts.rows) > 1:
		write = r.writeRecords
	case isData && isOneLineOfCells(parts):
		r.writeLine(parts.rows[0])
		return
	default:
		r.contents(n)
		return
	}
	// A cell that is left out for another reason than being hidden would shift the rest of its row.
	g := grid{rows: parts.rows, omit: r.omit & dom.Hidden}
	if !g.measure() {
		r.doc.Note(spansIgnoredNote)
	}
	if g.width > MaxColumns {
		r.doc.Note(tooWideNote)
		r.contents(n)
		return
	}
	for _, caption := range parts.captions {
		r.between(paragraphGap, func() { r.node(caption) })
	}
	write(&g)
}

func (r *renderer) splitTable(table *dom.Node) tableParts {
	parts := tableParts{isRegular: true, fitsLines: true}
	table.Walk(r.omit, func(n *dom.Node) bool {
		switch {
		case n == table:
			return true
		case n.Tag == atom.Tr || n.Attr("role") == "row":
			parts.rows = append(roomFor(parts.rows, 1), n)
			r.surveyRow(n, &parts)
		case n.Is(dom.TableRowGroup) || table.Tag != atom.Table && n.Tag == atom.Div:
			return true
		case n.Chars > 0:
			// A browser shows all that stands outside the cells above the table.
			parts.captions = append(parts.captions, n)
		}
		return false
	})
	order := func(row *dom.Node) int {
		switch row.Parent.Tag {
		case atom.Thead:
			return -1
		case atom.Tfoot:
			return 1
		}
		return 0
	}
	byOrder := func(a, b *dom.Node) int { return cmp.Compare(order(a), order(b)) }
	if !slices.IsSortedFunc(parts.rows, byOrder) {
		slices.SortStableFunc(parts.rows, byOrder)
	}
	return parts
}

func (r *renderer) surveyRow(row *dom.Node, parts *tableParts) {
	width := 0
	for cell := range row.Children(r.omit) {
		switch {
		case cell.Looks(dom.CellRun):
			width += 2
		case isCell(cell):
			width++
			parts.fitsLines = parts.fitsLines && r.fitsLine(cell)
		case cell.Chars > 0 && row.Tag == atom.Tr:
			parts.captions = append(parts.captions, cell)
		case cell.Chars > 0:
			parts.isRegular = false
		}
	}
	parts.widest = max(parts.widest, width)
}

func (r *renderer) isHeaderRow(row *dom.Node) bool {
	headers := 0
	for cell := range row.Children(r.omit) {
		if isHeaderCell(cell) || row.Parent.Tag == atom.Thead && cell.Is(dom.TableCell) {
			headers++
		} else if cell.Chars > 0 {
			return false
		}
	}
	return headers > 0
}

func (r *renderer) fitsLine(cell *dom.Node) bool {
	return cell.Find(r.omit, func(n *dom.Node) bool {
		isLong := n != cell && n.Is(dom.Block) && cell.Chars > longestDataCell
		return isLong || n.Tag == atom.Table || n.Tag == atom.H1 ||
			n.Tag == atom.Pre && strings.Contains(strings.TrimSpace(n.RawText(r.omit)), "\n")
	}) == nil
}

// writeGrid writes a table's rows as lines. A cell is repeated in each row and column that it spans,
// so that a row reads alone and no value seems to be missing.
func (r *renderer) writeGrid(g *grid) {
	opening, divider, closing := "| ", " | ", " |"
	if !r.markdown {
		opening, divider, closing = "", "\t", ""
	}
	r.lead = ""
	isFirst := true
	for i, row := range g.rows {
		if r.stopped() {
			return
		}
		if !r.showsAnything(row) {
			r.anchorsIn(row)
			g.place(i, func(*placedCell) {})
			continue
		}
		r.anchorsOf(row)
		r.flushGap()
		r.out = append(r.out, opening...)
		columns := 0
		startCell := func() {
			if columns > 0 {
				r.out = append(roomFor(r.out, len(divider)), divider...)
			}
			columns++
		}
		g.place(i, func(c *placedCell) {
			first, end := g.column(c.start), g.column(c.end)
			// Spans that overlap are an error in the page. The cell that came first keeps the slot.
			if end <= columns && c.isCarried || r.stopped() {
				return
			}
			for columns < first {
				startCell()
			}
			startCell()
			repeats := end > columns && end-first < g.width
			r.writeCell(c, repeats)
			for repeats && columns < end {
				startCell()
				r.repeatCell(c, "(same as left)")
			}
		})
		// Markdown needs the full width only in the first row.
		for r.markdown && columns < g.width && (isFirst || g.canPad()) {
			startCell()
		}
		r.out = append(r.out, closing...)
		r.pending = lineGap
		if isFirst && r.markdown {
			r.lines("|" + strings.Repeat(" --- |", g.width))
			r.separate(lineGap)
		}
		isFirst = false
	}
}

// isOneLineOfCells reports whether a table only sets a few words side by side, as the parts of a signature are.
func isOneLineOfCells(parts tableParts) bool {
	if len(parts.rows) != 1 || parts.rows[0].Marked(dom.Hidden) || len(parts.captions) > 0 || !parts.fitsLines || parts.rows[0].Chars > longestRepeat {
		return false
	}
	return parts.rows[0].Find(dom.Unreadable, func(n *dom.Node) bool {
		return n.Looks(dom.CellRun) || n.Is(dom.Block) && !n.Is(dom.TableCell) && n != parts.rows[0]
	}) == nil
}

func (r *renderer) writeLine(row *dom.Node) {
	r.anchorsOf(row)
	for cell := range row.Children(r.omit) {
		r.anchorsOf(cell)
		r.between(wordGap, func() { r.hiddenIf(cell.Marked(dom.Hidden), func() { r.styled(cell, r.byRole) }) })
	}
}

// showsAnything is false for a row that only spaces out the others.
func (r *renderer) showsAnything(row *dom.Node) bool {
	const longestSpacer = 16 // A few no-break spaces.
	return row.Chars > longestSpacer || row.Find(dom.Hidden&r.omit, func(n *dom.Node) bool {
		return n.IsText && !n.IsBlank() && n.Parent.Marks&dom.Unreadable == 0 ||
			n.Attr("alt") != "" || n.Has("aria-label") || n.Tag == atom.Input || n.Tag == atom.Svg || n.Tag == atom.I
	}) != nil
}

// writeCell writes a cell on the current line. It keeps the text if the cell spans more.
func (r *renderer) writeCell(c *placedCell, repeats bool) {
	if c.isCarried {
		r.repeatCell(c, "(same as above)")
		return
	}
	outer, start, wasHidden := r.layout, len(r.out), r.inHidden
	r.layout = layout{origin: start, inCell: true, lineBreak: cmp.Or(r.syntax("<br>"), " ")}
	r.escapes = escapes{}
	if c.node == nil {
		r.hiddenIf(wasHidden, func() { r.text(c.source) })
	} else {
		r.anchorsOf(c.node)
		// A cell starts with no open marks, so it needs its own if its table or its row is hidden.
		row := c.node.Parent
		isHidden := wasHidden || row.Marked(dom.Hidden) || row.Parent.Marked(dom.Hidden) && row.Parent.Is(dom.TableRowGroup)
		r.hiddenIf(isHidden || c.node.Marked(dom.Hidden), func() { r.styled(c.node, r.byRole) })
	}
	r.endLine()
	r.placeAnchors()
	r.layout = outer
	if r.markdown {
		r.escapePipes(start)
	}
	if repeats || c.rowsLeft > 0 {
		c.written = string(r.out[start:min(len(r.out), start+longestRepeat+1)])
	}
}

func (r *renderer) repeatCell(c *placedCell, ditto string) {
	text := c.written
	if len(text) > longestRepeat {
		text = ditto
	}
	r.out = append(roomFor(r.out, len(text)), text...)
}

// writeRecords writes a table whose cells hold code, tables or long text, which no Markdown table
// can. Each cell becomes a block under the name of its column.
func (r *renderer) writeRecords(g *grid) {
	names := make([]string, g.width)
	for i, row := range g.rows {
		r.separate(paragraphGap)
		r.anchorsOf(row)
		g.place(i, func(c *placedCell) {
			column := g.column(c.start)
			isShort := c.node == nil || c.node.Chars <= longestRepeat
			switch {
			case r.stopped():
			case i == 0 && isShort && c.node != nil:
				r.anchorsIn(c.node)
				name := r.plainText(c.node.First, nil)
				for ; column < g.column(c.end); column++ {
					names[column] = name
				}
			default:
				r.writeField(names[column], c, isShort)
			}
		})
	}
}

func (r *renderer) writeField(name string, c *placedCell, isShort bool) {
	r.separate(lineGap)
	if name != "" {
		r.words(strings.TrimSuffix(name, ":") + ": ")
	}
	switch {
	case c.node == nil:
		r.text(c.source)
	case !c.isCarried:
		r.anchorsOf(c.node)
		r.hiddenIf((c.node.Marks|c.node.Parent.Marks)&dom.Hidden != 0, func() { r.contents(c.node) })
	case isShort && c.node.First != nil && c.node.First.IsText && c.node.First.Next == nil:
		r.words(c.node.First.Data)
	default:
		r.words("(same as above)")
	}
}
