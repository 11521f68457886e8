package layout

import (
	"math"
	"slices"
	"strings"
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
	return a.tableOf(rows[:a.tableLength(rows)])
}

// tableOf returns no length if the rows are no table.
func (a *arranger) tableOf(rows []*row) (_ Block, length int) {
	if len(rows) < 2 {
		return Block{}, 0
	}
	columns := a.columnsOf(rows)
	if len(columns) < 2 || len(columns) > mostColumns || !a.spend(len(rows)*len(columns)*wordCost) {
		return Block{}, 0
	}
	lines := distributeAll(rows, columns)
	if kept := withoutOverrun(columns, lines); len(kept) < len(columns) && isTabular(lines) {
		lines = distributeAll(rows, kept)
	}
	mergeOffsetHeadings(lines)
	block := Block{Kind: Table, Box: boxOf(rows), Size: rows[len(rows)-1].size}
	if !isTabular(lines) && !a.isHeaderAndRow(lines, block.Box) {
		return Block{}, 0
	}
	for _, group := range a.rowsOfUnruled(lines, block.Box) {
		cells := make([]Cell, len(group[0].cells))
		for column := range cells {
			var words []*word
			for _, line := range group {
				words = append(words, line.cells[column]...)
			}
			cells[column] = a.newCell(words)
		}
		block.Rows = append(block.Rows, cells)
	}
	a.orderColumns(&block, wordsOf(rows))
	return block, len(rows)
}

func (a *arranger) newCell(words []*word) Cell {
	cell := Cell{Columns: 1, Rows: 1, IsBold: styleShare(words, Bold) > nearlyAll, X0: math.Inf(1), X1: math.Inf(-1)}
	for _, w := range words {
		cell.X0, cell.X1 = min(cell.X0, w.x0), max(cell.X1, w.x1)
	}
	cell.Text = a.cellText(words)
	return cell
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
	return len(r.segments) > 2 || len(r.segments) == 2 && (len(r.segments[0].words) > 1 || !startsItem(r))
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

// withoutOverrun joins a column to the one before it if more lines of prose run across its start than
// have a cell there. Such a column is only a wide space or two in justified text.
func withoutOverrun(columns []interval, lines []tableLine) []interval {
	const fewestWords = 4
	balance := make([]int, len(columns))
	for _, line := range lines {
		for column, cell := range line.cells {
			balance[column] += min(len(cell), 1)
			for next := column + 1; len(cell) >= fewestWords && next < len(columns) && cell[len(cell)-1].x1 > columns[next].x0; next++ {
				balance[next]--
			}
		}
	}
	kept := []interval{columns[0]}
	for i, column := range columns[1:] {
		if balance[i+1] < 0 {
			kept[len(kept)-1].x1 = column.x1
		} else {
			kept = append(kept, column)
		}
	}
	return kept
}

func distributeAll(rows []*row, columns []interval) []tableLine {
	lines := make([]tableLine, len(rows))
	for i, r := range rows {
		lines[i] = distribute(r, columns)
	}
	return lines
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
				if isNewWord && before.x1 < columns[own].x0 && (isWide || isAligned || IsNumeric(w.text) && len(r.segments) > 1) {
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
	// If the last heading has no column to its right, the headings are centred over text that is set left.
	side := 1
	if !hasBody(len(head.cells) - 1) {
		side = -1
	}
	for column := 0; column < len(head.cells); column++ {
		if len(head.cells[column]) == 0 || hasBody(column) {
			continue
		}
		for _, neighbour := range [...]int{column + side, column - side} {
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
