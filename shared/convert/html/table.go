package html

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"
)

// longestDataCell is the amount of text from which a cell holding blocks is a region of the page.
const longestDataCell = 1000

func (r *renderer) table(n *node) {
	r.between(paragraphGap, func() {
		rows, captions, isData := r.splitTable(n)
		if !isData {
			r.contents(n)
			return
		}
		for _, caption := range captions {
			r.between(paragraphGap, func() { r.node(caption) })
		}
		r.writeGrid(r.grid(rows))
	})
}

// splitTable sorts a table into its rows and whatever else it holds, and tells a table of data
// from one that only lays out the page.
func (r *renderer) splitTable(table *node) (rows, captions []*node, isData bool) {
	isData = r.lineBreak == "" && table.attr("role") != "presentation"
	widest := 0
	table.walk(r.omit, func(n *node) bool {
		switch {
		case n == table || n.is(tableRowGroup):
			return isData
		case n.tag == atom.Tr:
			rows = append(rows, n)
			width := 0
			for cell := range n.children(r.omit) {
				if cell.is(tableCell) {
					width++
					isData = isData && r.fitsCell(cell)
				} else if cell.chars > 0 {
					isData = false
				}
			}
			widest = max(widest, width)
		case n.tag == atom.Caption || n.isText && n.chars > 0:
			captions = append(captions, n)
		case n.chars > 0:
			isData = false
		}
		return false
	})
	return rows, captions, isData && widest > 1 && len(rows) > 1
}

func (r *renderer) fitsCell(cell *node) bool {
	fits := true
	cell.walk(r.omit, func(n *node) bool {
		switch {
		case n.tag == atom.Table, n.tag == atom.H1, n != cell && n.is(block) && cell.chars > longestDataCell:
			fits = false
		case n.tag == atom.Pre:
			fits = fits && !strings.Contains(strings.TrimSpace(n.rawText(r.omit)), "\n")
			return false
		}
		return fits
	})
	return fits
}

// carry is a cell that reaches down into later rows.
type carry struct {
	text     string
	rowsLeft int
}

// grid renders the cells. A cell that spans rows is repeated in each, so that a row reads alone.
// Spans are honoured only while they add no more than a few times what the cells themselves hold.
func (r *renderer) grid(rows []*node) [][]string {
	const allowancePerCell, allowancePerByte, widestSpan = 32, 4, 100
	var grid [][]string
	var carries []carry
	allowance := 1024
	for _, tr := range rows {
		var row []string
		isEmpty := true
		takeCarried := func() {
			for len(row) < len(carries) && carries[len(row)].rowsLeft > 0 && allowance > 0 {
				above := &carries[len(row)]
				above.rowsLeft--
				allowance -= len(above.text) + 4
				r.setAside += len(above.text)
				row = append(row, above.text)
			}
		}
		// A cell that is left out would shift the rest of its row.
		for cell := range tr.children(r.omit & hidden) {
			if !cell.is(tableCell) {
				continue
			}
			takeCarried()
			text := r.cellText(cell)
			isEmpty = isEmpty && text == ""
			allowance += allowancePerCell + allowancePerByte*len(text)
			below := spanOf(cell, "rowspan") - 1
			for range min(spanOf(cell, "colspan"), widestSpan, max(allowance/4, 1)) {
				if len(carries) == len(row) {
					carries = append(carries, carry{})
				}
				carries[len(row)] = carry{text, below}
				row = append(row, text)
				text = ""
				allowance -= 4
			}
		}
		takeCarried()
		if !isEmpty {
			grid = append(grid, row)
		}
	}
	return grid
}

func spanOf(cell *node, attribute string) int {
	value, found := cell.lookup(attribute)
	if !found {
		return 1
	}
	count, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil {
		return 1
	}
	return max(count, 1)
}

func (r *renderer) cellText(cell *node) string {
	outer := r.writer
	r.writer = writer{markdown: outer.markdown, lineBreak: " "}
	if r.markdown {
		r.lineBreak = "<br>"
	}
	r.setAside += len(outer.out)
	r.contents(cell)
	text := string(r.out)
	r.setAside += len(text) - len(outer.out)
	r.writer = outer
	if r.markdown {
		return escapePipes(text)
	}
	return text
}

// escapePipes also doubles the backslashes before a pipe, which would undo its escape.
func escapePipes(text string) string {
	parts := strings.Split(text, "|")
	for i, part := range parts[:len(parts)-1] {
		parts[i] += part[len(strings.TrimRight(part, `\`)):]
	}
	return strings.Join(parts, `\|`)
}

// writeGrid pads only the first row to the full width, which is all that Markdown asks for.
func (r *renderer) writeGrid(grid [][]string) {
	width := 0
	for _, row := range grid {
		width = max(width, len(row))
		for _, text := range row {
			r.setAside -= len(text)
		}
	}
	for i, row := range grid {
		switch {
		case r.failed():
			return
		case !r.markdown:
			r.lines(strings.TrimRight(strings.Join(row, "\t"), "\t"))
		case i == 0:
			r.lines("| " + strings.Join(row, " | ") + " |" + strings.Repeat(" |", width-len(row)))
			r.lines("|" + strings.Repeat(" --- |", width))
		default:
			r.lines("| " + strings.Join(row, " | ") + " |")
		}
	}
}
