package pdf

import (
	"slices"

	"foura-mcp/shared/convert/pdf/layout"
)

// repeatHeaders gives a table that runs on from the page before the header that it has there.
// Its first row of data would otherwise be read as the header.
func repeatHeaders(pages []page) {
	for i := 1; i < len(pages); i++ {
		before, after := tableAtEdge(pages[i-1].blocks, true), tableAtEdge(pages[i].blocks, false)
		if before == nil || after == nil || pages[i].number != pages[i-1].number+1 {
			continue
		}
		rows := before.Rows
		for startsWithTitle(rows) {
			rows = rows[1:]
		}
		if len(rows) > 1 && continuesTable(rows[0], rows[len(rows)-1], after.Rows[0]) {
			after.Rows = slices.Insert(after.Rows, 0, rows[0])
		}
	}
}

// tableAtEdge returns the table that starts or ends a page, with no more than a running head or foot beyond it, or nil.
func tableAtEdge(blocks []layout.Block, atEnd bool) *layout.Block {
	const mostBlocks, longestMargin = 3, 120
	for i := range min(len(blocks), mostBlocks) {
		if atEnd {
			i = len(blocks) - 1 - i
		}
		switch block := &blocks[i]; {
		case block.Kind == layout.Table && len(block.Rows) > 0:
			return block
		case block.IsBold, len(block.Text.String()) > longestMargin:
			return nil
		}
	}
	return nil
}

// continuesTable reports whether a row has figures in just the columns in which a table's last row has them, and its header has words.
func continuesTable(header, last, row []layout.Cell) bool {
	const longestHeader = 1000
	if len(row) != len(header) || len(row) != len(last) {
		return false
	}
	figures, size := 0, 0
	for i, name := range header {
		title, above, own := name.Text.String(), last[i].Text.String(), row[i].Text.String()
		if name.Rows > 1 || name.Columns != row[i].Columns || above != "" && own != "" && layout.IsNumeric(above) != layout.IsNumeric(own) {
			return false
		}
		if size += len(title); layout.IsNumeric(own) && title != "" && !layout.IsNumeric(title) {
			figures++
		}
	}
	return figures > 0 && size <= longestHeader
}
