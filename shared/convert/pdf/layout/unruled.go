package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// mostColumns bounds a table's width, and with it the number of empty cells.
const mostColumns = 100

// An interval is the horizontal extent of a column.
type interval struct{ x0, x1 float64 }

// A tableLine holds the words that one row has in each column.
type tableLine struct {
	*row
	cells [][]*word
}

// unruledTable returns the table that starts at the first row, and how many rows it takes, if there is one.
func (a *arranger) unruledTable(rows []*row) (_ Block, length int) {
	rows = rows[:a.tableLength(rows)]
	if len(rows) < 2 {
		return Block{}, 0
	}
	columns := a.columnsOf(rows)
	if len(columns) < 2 || len(columns) > mostColumns || !a.spend(len(rows)*len(columns)*wordCost) {
		return Block{}, 0
	}
	lines := make([]tableLine, len(rows))
	for i, r := range rows {
		lines[i] = distribute(r, columns)
	}
	mergeOffsetHeadings(lines)
	if !isTabular(lines) {
		return Block{}, 0
	}
	block := Block{Kind: Table, Size: rows[len(rows)-1].size}
	for _, group := range groupLines(lines) {
		cells := make([]Cell, len(group[0].cells))
		for column := range cells {
			var words []*word
			for _, line := range group {
				words = append(words, line.cells[column]...)
			}
			cells[column] = Cell{Text: a.cellText(words), Columns: 1, Rows: 1}
		}
		block.Rows = append(block.Rows, cells)
	}
	a.orderColumns(&block, wordsOf(rows))
	return block, len(rows)
}

func (a *arranger) cellText(words []*word) Text {
	var text textBuilder
	for _, r := range a.rowsOf(words) {
		line := a.lineText(r.words)
		if last := len(line) - 1; last >= 0 {
			// Dots that lead to the next cell say nothing.
			line[last].Text = strings.TrimSuffix(line[last].Text, shortLeader)
		}
		if isBullet(r.words[0].text) && len(text.letters) > 0 {
			text.add(Span{Text: "\n"})
			text.add(line...)
		} else {
			a.addWrapped(&text, line)
		}
	}
	return text.finish()
}

// isSplit reports whether a row has several cells. A list item's marker is no cell.
func isSplit(r *row) bool {
	return len(r.segments) > 2 || len(r.segments) == 2 && !(len(r.segments[0].words) == 1 && startsItem(r))
}

// tableLength counts the rows that may form a table with the first.
func (a *arranger) tableLength(rows []*row) int {
	const widestPitch, widerPitch, closePitch, largerType, longestCell = 4.5, 1.7, 1.7, 1.15, 12
	const widestUnderHeading = 2.5
	if !isSplit(rows[0]) {
		return 0
	}
	// The model is the row with the most cells so far.
	model, length, lastSplit, pitch := rows[0], 1, 0, 0.0
	for i := 1; i < len(rows) && i-lastSplit <= longestCell && a.spend(len(model.segments)*len(rows[i].segments)+wordCost); i++ {
		r := rows[i]
		step := (r.y - rows[i-1].y) / max(r.size, model.size)
		if r.words[0].table != nil || step > widestPitch || r.size > largerType*model.size {
			break
		}
		isClose := step < max(closePitch, widerPitch*pitch)
		if !isSplit(r) {
			if bridges(r, model) && (r.x0() < model.segments[0].x1 && r.x1()-r.x0() > (model.x1()-model.x0())/2 || !isClose) {
				break
			}
			// The last row may end with the rest of a wrapped cell.
			isRest := r.x0() > model.segments[0].x1 || unicode.IsLower(firstRune(r.words[0].text)) && !bridges(r, model)
			if length == i && isRest && step < max(closePitch, pitch+narrowestSpace) {
				length++
			}
			continue
		}
		if (bridges(r, model) || bridges(model, r)) && (length < i || !isClose && (i > 1 || step > widestUnderHeading)) || !isClose && length < i && isBold(r) && isBold(rows[0]) {
			break
		}
		if len(r.segments) >= len(model.segments) {
			model = r
		}
		length, lastSplit, pitch = i+1, i, max(pitch, step)
	}
	return length
}

// bridges reports whether some segment of a row lies across a gap of the other.
func bridges(r, other *row) bool {
	for _, s := range r.segments {
		for i, next := range other.segments[1:] {
			if s.x0 < other.segments[i].x1 && s.x1 > next.x0 {
				return true
			}
		}
	}
	return false
}

// overlapping returns the range of the columns that x0 to x1 touches. If it is empty, it is where they would be.
func overlapping(columns []interval, x0, x1 float64) (first, end int) {
	for first < len(columns) && columns[first].x1 <= x0 {
		first++
	}
	for end = first; end < len(columns) && columns[end].x0 < x1; {
		end++
	}
	return first, end
}

// columnsOf builds the columns from the fullest rows first, so that a heading over two of them does not join them.
func (a *arranger) columnsOf(rows []*row) []interval {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(r, s *row) int { return len(s.segments) - len(r.segments) })
	var columns []interval
	for _, r := range rows {
		for _, s := range r.segments {
			if len(columns) > mostColumns || !a.spend(len(columns)) {
				return nil
			}
			switch first, end := overlapping(columns, s.x0, s.x1); {
			case first == end && len(r.segments) > 1:
				columns = slices.Insert(columns, first, interval{s.x0, s.x1})
			case first+1 == end && len(r.segments) > 1:
				columns[first] = interval{min(columns[first].x0, s.x0), max(columns[first].x1, s.x1)}
			}
		}
	}
	return columns
}

// distribute puts each segment in the first column that it touches. It cuts one that holds the cells of several.
func distribute(r *row, columns []interval) tableLine {
	const widerThanSpace = 0.4
	line := tableLine{r, make([][]*word, len(columns))}
	for _, s := range r.segments {
		column, _ := overlapping(columns, s.x0, s.x1)
		column = min(column, len(columns)-1)
		for i, w := range s.words {
			if own, end := overlapping(columns, w.x0, w.x1); i > 0 && own > column && own+1 == end {
				before := s.words[i-1]
				isWide := w.x0-before.x1 > widerThanSpace*w.size && w.style&Monospaced == 0
				isAligned := math.Abs(w.x0-columns[own].x0) < narrowestSpace*w.size && len(r.segments) > 1
				isNewWord := w.x0-before.x1 > narrowestSpace*w.size && !w.isTracked
				if isNewWord && before.x1 < columns[own].x0 && (isWide || isAligned || isNumeric(w.text) && len(r.segments) > 1) {
					column = own
				}
			}
			line.cells[column] = append(line.cells[column], w)
		}
	}
	return line
}

// mergeOffsetHeadings joins a column that has only a heading to a neighbour that has none, as when
// a heading is set to the left and its numbers to the right.
func mergeOffsetHeadings(lines []tableLine) {
	head := &lines[0]
	hasBody := func(column int) bool {
		return slices.ContainsFunc(lines[1:], func(l tableLine) bool { return len(l.cells[column]) > 0 })
	}
	for column := 0; column < len(head.cells); column++ {
		if len(head.cells[column]) == 0 || hasBody(column) {
			continue
		}
		for _, neighbour := range [...]int{column + 1, column - 1} {
			if 0 <= neighbour && neighbour < len(head.cells) && len(head.cells[neighbour]) == 0 {
				head.cells[neighbour] = head.cells[column]
				for i := range lines {
					lines[i].cells = slices.Delete(lines[i].cells, column, column+1)
				}
				column--
				break
			}
		}
	}
}
