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
}

type list struct {
	indent float64
	// number is that of the last item, or zero in a list of bullets.
	number int
}

func write(out *document.Builder, pages []page) {
	w := writer{Builder: out, linked: map[string]bool{}}
	body := bodySize(pages)
	repeatHeaders(pages)
	for _, p := range pages {
		number := strconv.Itoa(p.number)
		// Viewers take #page=3 in an address, so people link that way.
		w.Element("p", "[Page "+number+"]", "id", "page="+number)
		for i, level := range headingLevels(p, body) {
			w.block(p.blocks[i], level)
		}
		w.closeLists(0)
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
		if span.IsSuperscript {
			w.Close()
		}
		if span.URL != "" {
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
