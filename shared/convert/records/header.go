package records

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html/dom"
)

const longestKey = 200

// A layout says what the first rows of a table are.
type layout struct {
	titles, header, body []row
	// names has the columns' names for each row of a record. Most records have one row.
	names [][]string
	// width is how many cells a full row fills.
	width int
	// A row that spans the table heads the rows below it, or else tells more about the row above.
	hasGroups, hasDetails bool
}

func layoutOf(rows []row, trustsMarkup bool) layout {
	if len(rows) == 0 {
		return layout{}
	}
	l := layout{width: widthOf(rows)}
	first, end := markedHeader(rows)
	if !trustsMarkup || end == 0 {
		first, end = likelyHeader(rows, l.width, trustsMarkup)
	}
	l.titles, l.header, l.body = rows[:first], rows[first:end], rows[end:]
	// A sheet's groups of columns add nothing to names that already differ.
	if len(l.header) == 2 && !trustsMarkup && hasOwnNames(l.header[1], l.header[0]) {
		l.titles, l.header = rows[:first+1], l.header[1:]
	}
	if len(l.header) > 0 && len(l.body) > 1 && isUnits(l.body[0], l.body[1]) {
		l.titles, l.body = append(slices.Clone(l.titles), l.body[0]), l.body[1:]
	}
	switch {
	case len(l.header) == 0:
	case isTwoRowRecord(l.header, l.body):
		l.names = [][]string{namesOf(l.header[:1]), namesOf(l.header[1:])}
		for column, name := range l.names[1] {
			if name == dom.OneLine(l.header[0].text(column)) {
				l.names[1][column] = ""
			}
		}
	default:
		l.names = [][]string{namesOf(l.header)}
	}
	if len(l.body) > 1 && len(l.names) > 0 {
		spanning := count(l.body[:len(l.body)-1], func(r row) bool { return r.isSpanning })
		l.hasGroups = l.body[0].isSpanning
		l.hasDetails = !l.hasGroups && 4*spanning >= len(l.body)
	}
	return l
}

// widthOf is the most cells that two rows fill, so that one stray row does not count.
func widthOf(rows []row) int {
	widths := make([]int, len(rows))
	for i, r := range rows {
		widths[i] = r.filled()
	}
	slices.Sort(widths)
	return widths[max(len(widths)-2, min(1, len(widths)-1))]
}

// markedHeader returns the rows that the markup calls a header, or 0 and 0.
func markedHeader(rows []row) (first, end int) {
	for first < len(rows) && rows[first].isSpanning {
		first++
	}
	for end = first; end < len(rows) && rows[end].isHeader && !rows[end].isSpanning; {
		end++
	}
	switch end {
	case first:
		return 0, 0
	case len(rows):
		return first, first + 1 // Some tables are all th.
	}
	return first, end
}

// likelyHeader finds the header by the text alone. If needsProof is set, there is one only if it names figures.
func likelyHeader(rows []row, width int, needsProof bool) (first, end int) {
	first = max(0, slices.IndexFunc(rows, func(r row) bool { return 2*r.filled() > width }))
	for next := first + 1; next < len(rows) && isPreamble(rows[next-1], rows[next], width); next++ {
		if rows[next].filled() >= width && !slices.ContainsFunc(rows[next].cells, isFigure) {
			first = next
			break
		}
	}
	if first+1 == len(rows) {
		return first, first + 1
	}
	header, below := rows[first], rows[first+1]
	namesFigures := false
	if first+2 < len(rows) && isUnits(below, rows[first+2]) {
		return first, first + 1
	}
	for column, c := range below.cells {
		above := cell{text: header.text(column)}
		areLabels := strings.HasSuffix(c.text, ":") && strings.HasSuffix(above.text, ":")
		if areLabels || isFigure(c) && isFigure(above) && !isYear(above.text) {
			return first, first
		}
		namesFigures = namesFigures ||
			isFigure(c) && above.text != "" && !strings.ContainsFunc(above.text, unicode.IsDigit)
	}
	switch {
	case needsProof && !namesFigures:
		return 0, 0
	case header.hasWideCell && first+2 < len(rows) && !below.isSpanning && isSubheader(header, below):
		return first, first + 2
	}
	return first, first + 1
}

// isPreamble is true of a short row such as "Exported:, 2024-05-01", and of any short row that a gap follows.
func isPreamble(r, next row, width int) bool {
	isFact := strings.HasSuffix(r.text(0), ":") || slices.ContainsFunc(r.cells, isFigure)
	return r.filled() < width && (isFact || next.afterGap || r.filled() == 1)
}

// isSubheader reports whether a row tells apart the columns that the row above names together.
func isSubheader(header, below row) bool {
	for column, c := range below.cells {
		isShared := column > 0 && header.text(column-1) == header.text(column) ||
			header.text(column+1) == header.text(column)
		if isFigure(c) && !isYear(c.text) || !isShared && c.text != "" && c.text != header.text(column) {
			return false
		}
	}
	return true
}

func hasOwnNames(lower, upper row) bool {
	names := map[string]bool{"": true}
	for _, c := range lower.cells {
		names[c.text] = true
	}
	return len(names) > max(len(lower.cells), len(upper.cells)) && !slices.ContainsFunc(lower.cells, isFigure)
}

// isUnits is true of a row that has only a short word such as "kg" above some figures.
func isUnits(r, below row) bool {
	const longestUnit = 8
	for column, c := range r.cells {
		isUnit := len(c.text) <= longestUnit && digitsOf(c.text) == "" && isFigure(cell{text: below.text(column)})
		if c.text != "" && (column == 0 || !isUnit) {
			return false
		}
	}
	return below.text(0) != ""
}

// isTwoRowRecord reports whether each row of the header names a row of every record.
func isTwoRowRecord(header, body []row) bool {
	return len(header) == 2 && !header[0].hasWideCell && len(body) > 1 && !body[0].continues && body[1].continues
}

// namesOf joins the rows of a header, column by column.
func namesOf(header []row) (names []string) {
	for i, r := range header {
		for column, c := range r.cells {
			if column == len(names) {
				names = append(names, "")
			}
			if i == 0 || header[i-1].text(column) != c.text {
				names[column] = chars.Clip(dom.OneLine(names[column]+" "+c.text), longestKey)
			}
		}
	}
	return names
}

// isFigure is true of a number, an amount, a date or a time, if it is written without letters.
func isFigure(c cell) bool {
	return strings.ContainsFunc(c.text, unicode.IsDigit) && !strings.ContainsFunc(c.text, unicode.IsLetter)
}

func isYear(text string) bool {
	const first, last = 1800, 2200
	year, err := strconv.Atoi(text)
	return err == nil && first <= year && year <= last
}
