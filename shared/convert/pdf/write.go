package pdf

import (
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf/layout"
)

// A writer turns blocks into markup.
type writer struct {
	*document.Builder
	// lists are open, each with its last item, from the outermost in.
	lists []list
	// linked holds the addresses that the page's text has led to so far.
	linked map[string]bool
	// marks stand for the page's pictures.
	marks []string
}

type list struct {
	indent float64
	// number is that of the last item, or zero in a list of bullets.
	number int
}

func write(out *document.Builder, pages []page, keepsMargins bool) {
	w := writer{Builder: out, linked: map[string]bool{}}
	body := bodyStyleOf(pages)
	if !keepsMargins {
		dropRunningHeads(pages, body)
	}
	repeatHeaders(pages)
	for _, p := range pages {
		number := strconv.Itoa(p.number)
		// Viewers take #page=3 in an address, so people link that way.
		w.Element("p", "[Page "+number+"]", "id", "page="+number)
		p.blocks, w.marks = joinWrappedHeadings(p.blocks, body), p.marks
		for i, level := range headingLevels(p, body) {
			w.block(p.blocks[i], level)
		}
		w.closeLists(0)
		w.hidden(p.hidden)
		for _, comment := range p.comments {
			w.Element("p", "Comment: "+comment)
		}
		// A link on a picture has no text, but belongs in the list of links.
		for _, link := range p.links {
			if !w.linked[link.URL] {
				w.Element("a", "", "href", link.URL)
			}
		}
		clear(w.linked)
	}
}

// hidden writes what a viewer does not show, for the HTML converter to treat as it does on a web page.
func (w *writer) hidden(blocks []layout.Block) {
	if len(blocks) == 0 {
		return
	}
	w.Open("div", "hidden", "hidden")
	for _, block := range blocks {
		w.block(block, 0)
	}
	w.closeLists(0)
	w.Close()
}

func (w *writer) block(block layout.Block, headingLevel int) {
	number, err := strconv.Atoi(strings.TrimSuffix(block.Marker, "."))
	if headingLevel == 0 && (block.IsBullet() || err == nil && number > 0) {
		w.item(block, number)
		return
	}
	w.closeLists(0)
	switch block.Kind {
	case layout.Table:
		w.table(block.Rows)
	case layout.Picture:
		w.Element("p", w.marks[block.Picture])
	case layout.Code:
		w.Element("pre", block.Text.String())
	case layout.Paragraph:
		tag := "p"
		if headingLevel > 0 {
			tag = document.HeadingTag(headingLevel)
		}
		w.Open(tag)
		if block.Marker != "" {
			w.Text(block.Marker + " ")
		}
		w.text(block.Text, headingLevel == 0)
		w.Close()
	}
}

// item adds to the list at its own indent, or starts one.
func (w *writer) item(block layout.Block, number int) {
	const deepest = 6
	// Numbers are set flush right, so those of one list differ in indent by up to a digit.
	slack := block.Size * 0.7
	depth := len(w.lists)
	for depth > 0 && (w.lists[depth-1].indent > block.Indent-slack || depth == deepest) {
		depth--
	}
	w.closeLists(depth + 1)
	follows := len(w.lists) > depth && (number == 0 && w.lists[depth].number == 0 || number > 1 && number == w.lists[depth].number+1)
	switch {
	case follows:
		w.Close()
	case number > 0:
		w.closeLists(depth)
		w.Open("ol", "start", strconv.Itoa(number))
	default:
		w.closeLists(depth)
		w.Open("ul")
	}
	w.lists = append(w.lists[:depth], list{block.Indent, number})
	w.Open("li")
	w.text(block.Text, true)
}

func (w *writer) closeLists(depth int) {
	for len(w.lists) > depth {
		w.Close()
		w.Close()
		w.lists = w.lists[:len(w.lists)-1]
	}
}

func (w *writer) table(rows [][]layout.Cell) {
	for startsWithTitle(rows) {
		w.Open("p")
		w.text(rows[0][0].Text, true)
		w.Close()
		rows = rows[1:]
	}
	w.Open("table")
	for i, row := range rows {
		w.Open("tr")
		for _, cell := range row {
			w.OpenCell(i == 0, cell.Columns, cell.Rows)
			w.text(cell.Text, true)
			w.Close()
		}
		w.Close()
	}
	w.Close()
}

// startsWithTitle reports whether a table's first row is a title in its frame, and not its header.
func startsWithTitle(rows [][]layout.Cell) bool {
	return len(rows) > 2 && len(rows[0]) == 1 && rows[0][0].Rows == 1
}

func (w *writer) text(text layout.Text, keepsBreaks bool) {
	for _, span := range text {
		if span.URL != "" {
			w.Open("a", "href", span.URL)
			w.linked[span.URL] = true
		}
		if span.IsStruck {
			w.Open("s")
		}
		if span.IsSuperscript {
			w.Open("sup")
		}
		// A soft hyphen that is drawn, and not at the end of a line, is a plain one.
		for line := range strings.Lines(strings.ReplaceAll(span.Text, "\u00AD", "-")) {
			w.Text(line)
			if keepsBreaks && strings.HasSuffix(line, "\n") {
				w.Void("br")
			}
		}
		for range count(span.IsSuperscript, span.IsStruck, span.URL != "") {
			w.Close()
		}
	}
}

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
		if len(rows) > 1 && continuesTable(rows[0], rows[len(rows)-1], after.Rows[0], before.EndsLow) {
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
		case block.IsBold && !block.InMargin, len(block.Text.String()) > longestMargin:
			return nil
		}
	}
	return nil
}

// continuesTable reports whether a row is data of the table with this header and last row. It is if it has figures
// where the header has words. A row of words must stand in the same columns, after a page that the table filled.
func continuesTable(header, last, row []layout.Cell, filledPage bool) bool {
	const longestHeader = 1000
	if len(row) != len(header) || len(row) != len(last) {
		return false
	}
	figures, size, bold, repeated, isAligned := 0, 0, 0, 0, true
	for i, name := range header {
		title, above, own := name.Text.String(), last[i].Text.String(), row[i].Text.String()
		isOtherKind := above != "" && own != "" && layout.IsNumeric(above) != layout.IsNumeric(own)
		if name.Rows > 1 || name.Columns != row[i].Columns || isOtherKind {
			return false
		}
		size += len(title)
		figures += count(layout.IsNumeric(own) && title != "" && !layout.IsNumeric(title))
		bold, repeated = bold+count(row[i].IsBold && !last[i].IsBold), repeated+count(own != "" && own == title)
		isAligned = isAligned && (own == "" || row[i].X0 < max(name.X1, last[i].X1) && row[i].X1 > min(name.X0, last[i].X0))
	}
	return size <= longestHeader && (figures > 0 || filledPage && isAligned && bold == 0 && repeated == 0)
}
