package layout

import (
	"math"
	"slices"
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
		if isBullet(r.words[0].text) && len(text.letters) > 0 {
			text.add(Span{Text: "\n"})
			text.add(a.lineText(r.words)...)
		} else {
			a.addWrapped(&text, a.lineText(r.words))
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
		if (bridges(r, model) || bridges(model, r)) && (length < i || !isClose && i > 1) || !isClose && length < i && isBold(r) && isBold(rows[0]) {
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
				if before.x1 < columns[own].x0 && (isWide || isAligned || isNumeric(w.text) && len(r.segments) > 1) {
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

// isTabular tells a table from formulas, numbered lines, scattered labels and prose with wide spaces.
func isTabular(lines []tableLine) bool {
	const mostMath, clearGap, sameEdge, lookBack = 0.3, 1.5, 0.1, 4
	width := len(lines[0].cells)
	var words []*word
	split, filled, clear, numbered, aligned := 0, 0, 0, 0, 0
	var previous []*row
	hasValue := false
	for _, line := range lines {
		words = append(words, line.words...)
		count := 0
		for _, cell := range line.cells {
			count += min(len(cell), 1)
		}
		if count < 2 {
			continue
		}
		split, filled = split+1, filled+count
		if line.widestGap() > clearGap*line.size {
			clear++
		}
		if first := line.cells[0]; len(first) == 1 && (isNumeric(first[0].text) || isMarker(first[0].text)) && !allNumeric(line.words) {
			numbered++
		}
		if slices.ContainsFunc(previous[max(len(previous)-lookBack, 0):], func(r *row) bool { return sharesEdge(line.row, r, sameEdge*line.size) }) {
			aligned++
		}
		previous = append(previous, line.row)
		hasValue = hasValue || isLabel(line.segments[0]) || slices.ContainsFunc(line.cells[1:], allNumeric)
	}
	switch {
	case split < 2, width < 2, filled*3 < split*width, share(words, Math) > mostMath:
		return false
	case numbered == split && (width == 2 || !hasValue && filled*5 < split*width*4):
		return false
	case split == 2:
		return clear == split && aligned == 1 && (filled >= 6 || hasValue && (width > 2 || len(lines) == 2))
	}
	return aligned*2 >= split || clear == split && aligned*2 >= split-1
}

func (r *row) widestGap() float64 {
	widest := 0.0
	for i, s := range r.segments[1:] {
		widest = max(widest, s.x0-r.segments[i].x1)
	}
	return widest
}

// sharesEdge reports whether two rows have a cell that lines up, other than at the margins, where prose does too.
func sharesEdge(r, other *row, tolerance float64) bool {
	const clearGap = 2
	isClear := min(r.widestGap(), other.widestGap()) > clearGap*r.size
	for i, s := range r.segments[1:] {
		hasInnerEnd := isClear || i+2 < len(r.segments) || allNumeric(s.words)
		for _, t := range other.segments[1:] {
			if math.Abs(s.x0-t.x0) < tolerance || math.Abs(s.x0+s.x1-t.x0-t.x1) < 2*tolerance ||
				hasInnerEnd && math.Abs(s.x1-t.x1) < tolerance || isClear && s.x0 < t.x1 && t.x0 < s.x1 {
				return true
			}
		}
	}
	return false
}
