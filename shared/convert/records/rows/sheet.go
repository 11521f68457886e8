package rows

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
	// SampleRows is how many rows are read before the header is chosen.
	SampleRows = 50
	// mostRemarks is how many lines below a table may be remarks on it. More than that are its data.
	mostRemarks   = 5
	longestRemark = 300
)

// A Cell has the address of its link, if it is one.
type Cell struct{ Text, Link string }

// A Row is a line of a table, whatever the table came from.
type Row struct {
	Cells []Cell
	// IsHeader is set if the markup says so, and IsSpanning if one cell takes the table's whole width.
	IsHeader, IsSpanning bool
	// HasWideCell and Continues are set if a cell spans columns, or reaches down from the row above.
	HasWideCell, Continues bool
	// IsFact is set for a name that the markup calls a header, with one value.
	IsFact   bool
	afterGap bool
}

// Filled counts the cells that have text.
func (r Row) Filled() (filled int) {
	for _, c := range r.Cells {
		if c.Text != "" {
			filled++
		}
	}
	return filled
}

func (r Row) text(column int) string {
	if column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column].Text
}

func (r Row) line() string {
	var words []string
	for _, c := range r.Cells {
		words = append(words, strings.Fields(c.Text)...)
	}
	return strings.Join(words, " ")
}

// A Sheet turns rows into records as they come, once it has seen enough of them to know the header.
type Sheet struct {
	*Writer
	// TrustsMarkup is set for a web page, whose tables say which rows are headers.
	TrustsMarkup bool
	// Section, if set, tells this table's records from those of the tables that it is joined with.
	Section string

	sample []Row
	Layout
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
	remarks []Row
}

// AddRow takes a row, and reports whether there is room for more. It copies what it keeps.
func (s *Sheet) AddRow(r Row) bool {
	if r.Filled() == 0 {
		s.sawGap = true
		return true
	}
	r.afterGap, s.sawGap = s.sawGap, false
	if s.hasStarted {
		s.write(r)
		return !s.isFull
	}
	r.Cells = slices.Clone(r.Cells)
	s.sample = append(s.sample, r)
	if len(s.sample) == SampleRows {
		s.start()
	}
	return true
}

func (s *Sheet) start() {
	s.Layout, s.hasStarted = LayoutOf(s.sample, s.TrustsMarkup), true
	s.taken, s.linkKeys = keySet{}, map[string]string{}
	s.keys = make([][]string, max(1, len(s.Names)))
	for part, names := range s.Names {
		for _, name := range names {
			if name != "" {
				name = s.taken.take(name)
			}
			s.keys[part] = append(s.keys[part], name)
		}
	}
	s.groupKey, s.sectionKey = s.taken.take("group"), s.taken.take("section")
	for _, r := range s.Body {
		s.write(r)
	}
}

// Flush writes what is left, and returns notes on the rows that are not records.
func (s *Sheet) Flush() (notes note.List) {
	if !s.hasStarted {
		s.start()
	}
	s.End()
	if len(s.Header) == 0 && len(s.Body) > 0 {
		notes.Add("The table has no header row, so its columns are numbered.")
	}
	for i, rows := range [][]Row{s.Titles, s.remarks} {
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

func (s *Sheet) write(r Row) {
	switch {
	case s.repeatsHeader(r):
	case r.IsSpanning && s.hasDetails && s.part > 0:
		s.putCell(s.keyOf(len(s.Names), 0), r.Cells[0])
		s.part = 0
	case s.isRemark(r) && len(s.remarks) < mostRemarks:
		r.Cells = slices.Clone(r.Cells)
		s.remarks = append(s.remarks, r)
	default:
		s.placeRemarks()
		s.writeRow(r)
	}
}

func (s *Sheet) repeatsHeader(r Row) bool {
	return s.Width > 1 && slices.ContainsFunc(s.Header, func(header Row) bool {
		return slices.EqualFunc(header.Cells, r.Cells, func(a, b Cell) bool { return a.Text == b.Text })
	})
}

// isRemark is true of a line such as "Source: the census", and of a sum, which a program would count twice.
func (s *Sheet) isRemark(r Row) bool {
	text := r.text(0)
	if s.Width > 1 && isTotal(r) {
		return true
	}
	if r.IsSpanning || s.Width < 2 || text == "" || r.Filled() > 1 {
		return r.IsSpanning
	}
	return r.afterGap || len(s.remarks) > 0 || strings.Contains(text, ": ") || strings.IndexAny(text, "#`") == 0
}

func isTotal(r Row) bool {
	first := slices.IndexFunc(r.Cells, func(c Cell) bool { return c.Text != "" })
	name := strings.TrimSuffix(r.Cells[first].Text, ":")
	isNamed := slices.ContainsFunc(totalNames, func(total string) bool { return strings.EqualFold(name, total) })
	// A firm called Total has more than figures.
	return isNamed &&
		!slices.ContainsFunc(r.Cells[first+1:], func(c Cell) bool { return c.Text != "" && !hasDigit(c.Text) })
}

var totalNames = strings.Split("total,totals,grand total,sum,summe,gesamt,totale,totaal,итого,合计,合計", ",")

func (s *Sheet) placeRemarks() {
	var headings []string
	for _, r := range s.remarks {
		if s.hasGroups && r.IsSpanning {
			headings = append(headings, r.line())
		} else {
			s.writeRow(r)
		}
	}
	s.group, s.remarks = cmp.Or(strings.Join(headings, " / "), s.group), nil
}

func (s *Sheet) writeRow(r Row) {
	if s.part >= len(s.Names) || !r.Continues {
		s.End()
		s.part = 0
		s.Add(s.sectionKey, s.Section)
		s.Add(s.groupKey, s.group)
	}
	var names []string
	if s.part < len(s.Names) {
		names = s.Names[s.part]
	}
	for column := range max(len(names), len(r.Cells)) {
		var c Cell
		if column < len(r.Cells) {
			c = r.Cells[column]
		}
		isNamed := column < len(names) && names[column] != ""
		isRepeat := s.part > 0 && !isNamed && c.Text != "" && s.Header[0].text(column) == s.Header[s.part].text(column)
		// A box to select the row is no value.
		if isNamed || c.Text != "" && !isRepeat && (c.Text != "[ ]" || !s.TrustsMarkup) {
			s.putCell(s.keyOf(s.part, column), c)
		}
	}
	s.part++
}

// keyOf numbers a column that has no name. The row after a record's own has its details.
func (s *Sheet) keyOf(part, column int) string {
	name := "details"
	if part == len(s.keys) {
		s.keys = append(s.keys, nil)
	}
	for len(s.keys[part]) <= column {
		s.keys[part] = append(s.keys[part], "")
	}
	if s.keys[part][column] == "" {
		if part < max(1, len(s.Names)) {
			name = "column_" + strconv.Itoa(column+1)
		}
		s.keys[part][column] = s.taken.take(name)
	}
	return s.keys[part][column]
}

func (s *Sheet) putCell(key string, c Cell) {
	s.put(key, c.Text)
	if c.Link == "" || c.Link == c.Text {
		return
	}
	if s.linkKeys[key] == "" {
		s.linkKeys[key] = s.taken.take(key + "_url")
	}
	s.put(s.linkKeys[key], c.Link)
}
