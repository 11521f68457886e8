package records

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/note"
)

const (
	// sampleRows is how many rows are read before the header is chosen.
	sampleRows = 50
	// mostRemarks is how many lines below a table may be remarks on it. More than that are its data.
	mostRemarks   = 5
	longestRemark = 300
)

type cell struct{ text, link string }

// A row is a line of a table, whatever the table came from.
type row struct {
	cells []cell
	// isHeader is set if the markup says so, and isSpanning if one cell takes the table's whole width.
	isHeader, isSpanning bool
	// hasWideCell and continues are set if a cell spans columns, or reaches down from the row above.
	hasWideCell, continues bool
	afterGap               bool
}

func (r row) filled() int { return count(r.cells, func(c cell) bool { return c.text != "" }) }

func (r row) text(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column].text
}

func (r row) line() string {
	var words []string
	for _, c := range r.cells {
		words = append(words, strings.Fields(c.text)...)
	}
	return strings.Join(words, " ")
}

// A sheet turns rows into records as they come, once it has seen enough of them to know the header.
type sheet struct {
	*Writer
	// trustsMarkup is set for a web page, whose tables say which rows are headers.
	trustsMarkup bool
	// section, if set, tells this table's records from those of the tables that it is joined with.
	section string

	sample []row
	layout
	hasStarted, sawGap bool
	taken              keySet
	// keys has those of each row of a record, and linkKeys the key for a link under one of them.
	keys     [][]string
	linkKeys map[string]string
	// part counts the rows of the open record, and group is the heading that it stands under.
	part                 int
	group                string
	groupKey, sectionKey string
	// remarks are rows that are data only if more data follows.
	remarks []row
}

// add takes a row, and reports whether there is room for more. It copies what it keeps.
func (s *sheet) add(r row) bool {
	if r.filled() == 0 {
		s.sawGap = true
		return true
	}
	r.afterGap, s.sawGap = s.sawGap, false
	if s.hasStarted {
		s.write(r)
		return !s.isFull
	}
	r.cells = slices.Clone(r.cells)
	s.sample = append(s.sample, r)
	if len(s.sample) == sampleRows {
		s.start()
	}
	return true
}

func (s *sheet) start() {
	s.layout, s.hasStarted = layoutOf(s.sample, s.trustsMarkup), true
	s.taken, s.linkKeys = keySet{}, map[string]string{}
	s.keys = make([][]string, max(1, len(s.names)))
	for part, names := range s.names {
		for _, name := range names {
			if name != "" {
				name = s.taken.take(name)
			}
			s.keys[part] = append(s.keys[part], name)
		}
	}
	s.groupKey, s.sectionKey = s.taken.take("group"), s.taken.take("section")
	for _, r := range s.body {
		s.write(r)
	}
}

// finish writes what is left, and returns notes on the rows that are not records.
func (s *sheet) finish() (notes note.List) {
	if !s.hasStarted {
		s.start()
	}
	s.End()
	if len(s.header) == 0 && len(s.body) > 0 {
		notes.Add("The table has no header row, so its columns are numbered.")
	}
	for i, rows := range [][]row{s.titles, s.remarks} {
		var lines []string
		for _, r := range rows {
			lines = append(lines, r.line())
		}
		if lines != nil {
			where, text := []string{"Above", "Below"}[i], chars.Clip(strings.Join(lines, " / "), longestRemark)
			notes.Add(fmt.Sprintf("%s the records, and not among them: %q.", where, text))
		}
	}
	return notes
}

func (s *sheet) write(r row) {
	switch {
	case s.repeatsHeader(r):
	case r.isSpanning && s.hasDetails && s.part > 0:
		s.putCell(s.keyOf(len(s.names), 0), r.cells[0])
		s.part = 0
	case s.isRemark(r) && len(s.remarks) < mostRemarks:
		r.cells = slices.Clone(r.cells)
		s.remarks = append(s.remarks, r)
	default:
		s.placeRemarks()
		s.writeRow(r)
	}
}

func (s *sheet) repeatsHeader(r row) bool {
	return s.width > 1 && slices.ContainsFunc(s.header, func(header row) bool {
		return slices.EqualFunc(header.cells, r.cells, func(a, b cell) bool { return a.text == b.text })
	})
}

// isRemark is true of a line such as "Source: the census", and of a sum, which a program would count twice.
func (s *sheet) isRemark(r row) bool {
	text := r.text(0)
	if s.width > 1 && isTotal(r) {
		return true
	}
	if r.isSpanning || s.width < 2 || text == "" || r.filled() > 1 {
		return r.isSpanning
	}
	return r.afterGap || len(s.remarks) > 0 || strings.Contains(text, ": ") || strings.IndexAny(text, "#`") == 0
}

func isTotal(r row) bool {
	first := slices.IndexFunc(r.cells, func(c cell) bool { return c.text != "" })
	name := strings.TrimSuffix(r.cells[first].text, ":")
	isNamed := slices.ContainsFunc(totalNames, func(total string) bool { return strings.EqualFold(name, total) })
	// A firm called Total has more than figures.
	return isNamed &&
		!slices.ContainsFunc(r.cells[first+1:], func(c cell) bool { return c.text != "" && digitsOf(c.text) == "" })
}

var totalNames = []string{
	"total",
	"totals",
	"grand total",
	"sum",
	"summe",
	"gesamt",
	"totale",
	"totaal",
	"итого",
	"合计",
	"合計",
}

func (s *sheet) placeRemarks() {
	var headings []string
	for _, r := range s.remarks {
		if s.hasGroups && r.isSpanning {
			headings = append(headings, r.line())
		} else {
			s.writeRow(r)
		}
	}
	s.group, s.remarks = cmp.Or(strings.Join(headings, " / "), s.group), nil
}

func (s *sheet) writeRow(r row) {
	if s.part >= len(s.names) || !r.continues {
		s.End()
		s.part = 0
		s.Add(s.sectionKey, s.section)
		s.Add(s.groupKey, s.group)
	}
	var names []string
	if s.part < len(s.names) {
		names = s.names[s.part]
	}
	for column := range max(len(names), len(r.cells)) {
		var c cell
		if column < len(r.cells) {
			c = r.cells[column]
		}
		isNamed := column < len(names) && names[column] != ""
		isRepeat := s.part > 0 && !isNamed && c.text != "" && s.header[0].text(column) == s.header[s.part].text(column)
		if isNamed || c.text != "" && !isRepeat {
			s.putCell(s.keyOf(s.part, column), c)
		}
	}
	s.part++
}

// keyOf numbers a column that has no name. The row after a record's own has its details.
func (s *sheet) keyOf(part, column int) string {
	name := "details"
	if part == len(s.keys) {
		s.keys = append(s.keys, nil)
	}
	for len(s.keys[part]) <= column {
		s.keys[part] = append(s.keys[part], "")
	}
	if s.keys[part][column] == "" {
		if part < max(1, len(s.names)) {
			name = "column_" + strconv.Itoa(column+1)
		}
		s.keys[part][column] = s.taken.take(name)
	}
	return s.keys[part][column]
}

func (s *sheet) putCell(key string, c cell) {
	s.put(key, c.text)
	if c.link == "" || c.link == c.text {
		return
	}
	if s.linkKeys[key] == "" {
		s.linkKeys[key] = s.taken.take(key + "_url")
	}
	s.put(s.linkKeys[key], c.link)
}
