package rows

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html/dom"
)

// LongestKey is the most characters of a column's name that are kept.
const LongestKey = 200

// A Layout says what the first rows of a table are.
type Layout struct {
	Titles, Header, Body []Row
	// Names has the columns' names for each row of a record. Most records have one row.
	Names [][]string
	// Width is how many cells a full row fills.
	Width int
	// A row that spans the table heads the rows below it, or else tells more about the row above.
	hasGroups, hasDetails bool
}

// LayoutOf reads a table's first rows. Only a web page's markup is trusted to say which are headers.
func LayoutOf(rows []Row, trustsMarkup bool) Layout {
	if len(rows) == 0 {
		return Layout{}
	}
	l := Layout{Width: widthOf(rows)}
	first, end := markedHeader(rows)
	if !trustsMarkup || end == 0 {
		first, end = likelyHeader(rows, l.Width, trustsMarkup)
	}
	l.Titles, l.Header, l.Body = rows[:first], rows[first:end], rows[end:]
	// A sheet's groups of columns add nothing to names that already differ.
	if len(l.Header) == 2 && !trustsMarkup && hasOwnNames(l.Header[1], l.Header[0]) {
		l.Titles, l.Header = rows[:first+1], l.Header[1:]
	}
	if len(l.Header) > 0 && len(l.Body) > 1 && isUnits(l.Body[0], l.Body[1]) {
		l.Titles, l.Body = append(slices.Clone(l.Titles), l.Body[0]), l.Body[1:]
	}
	switch {
	case len(l.Header) == 0:
	case isTwoRowRecord(l.Header, l.Body):
		l.Names = [][]string{namesOf(l.Header[:1]), namesOf(l.Header[1:])}
		for column, name := range l.Names[1] {
			if name == dom.OneLine(l.Header[0].text(column)) {
				l.Names[1][column] = ""
			}
		}
	default:
		l.Names = [][]string{namesOf(l.Header)}
	}
	if len(l.Body) > 1 && len(l.Names) > 0 {
		spanning := 0
		for _, r := range l.Body[:len(l.Body)-1] {
			if r.IsSpanning {
				spanning++
			}
		}
		l.hasGroups = l.Body[0].IsSpanning
		l.hasDetails = !l.hasGroups && 4*spanning >= len(l.Body)
	}
	return l
}

// widthOf is the most cells that two rows fill, so that one stray row does not count.
func widthOf(rows []Row) int {
	widths := make([]int, len(rows))
	for i, r := range rows {
		widths[i] = r.Filled()
	}
	slices.Sort(widths)
	return widths[max(len(widths)-2, min(1, len(widths)-1))]
}

// markedHeader returns the rows that the markup calls a header, or 0 and 0.
func markedHeader(rows []Row) (first, end int) {
	for first < len(rows) && rows[first].IsSpanning {
		first++
	}
	for end = first; end < len(rows) && rows[end].IsHeader && !rows[end].IsSpanning; {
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
func likelyHeader(rows []Row, width int, needsProof bool) (first, end int) {
	first = max(0, slices.IndexFunc(rows, func(r Row) bool { return 2*r.Filled() > width }))
	for next := first + 1; next < len(rows) && isPreamble(rows[next-1], rows[next], width); next++ {
		if rows[next].Filled() >= width && !slices.ContainsFunc(rows[next].Cells, isFigure) {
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
	for column, c := range below.Cells {
		above := Cell{Text: header.text(column)}
		areLabels := strings.HasSuffix(c.Text, ":") && strings.HasSuffix(above.Text, ":")
		if areLabels || isFigure(c) && isFigure(above) && !isYear(above.Text) {
			return first, first
		}
		namesFigures = namesFigures ||
			isFigure(c) && above.Text != "" && !hasDigit(above.Text)
	}
	switch {
	case needsProof && !namesFigures, header.IsFact && below.IsFact:
		return 0, 0
	case header.HasWideCell && first+2 < len(rows) && !below.IsSpanning && isSubheader(header, below):
		return first, first + 2
	}
	return first, first + 1
}

// isPreamble is true of a short row such as "Exported:, 2024-05-01", and of any short row that a gap follows.
func isPreamble(r, next Row, width int) bool {
	isFact := strings.HasSuffix(r.text(0), ":") || slices.ContainsFunc(r.Cells, isFigure)
	return r.Filled() < width && (isFact || next.afterGap || r.Filled() == 1)
}

// isSubheader reports whether a row tells apart the columns that the row above names together.
func isSubheader(header, below Row) bool {
	for column, c := range below.Cells {
		isShared := column > 0 && header.text(column-1) == header.text(column) ||
			header.text(column+1) == header.text(column)
		if isFigure(c) && !isYear(c.Text) || !isShared && c.Text != "" && c.Text != header.text(column) {
			return false
		}
	}
	return true
}

func hasOwnNames(lower, upper Row) bool {
	names := map[string]bool{"": true}
	for _, c := range lower.Cells {
		names[c.Text] = true
	}
	return len(names) > max(len(lower.Cells), len(upper.Cells)) && !slices.ContainsFunc(lower.Cells, isFigure)
}

// isUnits is true of a row that has only a short word such as "kg" above some figures.
func isUnits(r, below Row) bool {
	const longestUnit = 8
	for column, c := range r.Cells {
		isUnit := len(c.Text) <= longestUnit && !hasDigit(c.Text) && isFigure(Cell{Text: below.text(column)})
		if c.Text != "" && (column == 0 || !isUnit) {
			return false
		}
	}
	return below.text(0) != ""
}

// isTwoRowRecord reports whether each row of the header names a row of every record.
func isTwoRowRecord(header, body []Row) bool {
	return len(header) == 2 && !header[0].HasWideCell && len(body) > 1 && !body[0].Continues && body[1].Continues
}

// namesOf joins the rows of a header, column by column.
func namesOf(header []Row) (names []string) {
	for i, r := range header {
		for column, c := range r.Cells {
			if column == len(names) {
				names = append(names, "")
			}
			if i == 0 || header[i-1].text(column) != c.Text {
				// An arrow shows only how this page is sorted.
				name := names[column] + " " + strings.TrimRight(c.Text, "▲▼▴▾↑↓")
				names[column] = chars.Clip(dom.OneLine(name), LongestKey)
			}
		}
	}
	return names
}

// IsFigure is true of a number, an amount, a date or a time, if it is written without letters.
func IsFigure(text string) bool {
	return hasDigit(text) && !strings.ContainsFunc(text, unicode.IsLetter)
}

func isFigure(c Cell) bool { return IsFigure(c.Text) }

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func isYear(text string) bool {
	const first, last = 1800, 2200
	year, err := strconv.Atoi(text)
	return err == nil && first <= year && year <= last
}
