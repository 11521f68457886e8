package office

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// This file finds the tables of a sheet, which empty rows or an empty column part from one another.

// columnsOf returns the columns that have a cell in some rows.
func columnsOf(rows [][]position) (columns []int) {
	used := map[int]bool{}
	for _, row := range rows {
		for _, at := range row {
			if !used[at.column] {
				used[at.column], columns = true, append(columns, at.column)
			}
		}
	}
	slices.Sort(columns)
	return columns
}

func hasLetters(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// isHeader reports whether a row could be one: it has several cells, and each is a name or a year.
func (g *grid) isHeader(row []position) bool {
	const firstYear, lastYear = 1900, 2100
	names := map[string]bool{}
	for _, at := range row {
		text := g.cells[at]
		if year, _ := strconv.Atoi(text); !hasLetters(text) && (year < firstYear || year > lastYear) {
			return false
		}
		names[text] = true
	}
	return len(names) > 1 && len(names)*2 > len(row)
}

// headsAnotherTable tells a new header, over a row of data, from more rows of the table that ends with last.
func (g *grid) headsAnotherTable(row, next, header, last []position) bool {
	if !g.isHeader(row) || next[0].row > row[0].row+2 {
		return false
	}
	isBold := func(row []position) bool { return g.bold[row[0]] && g.bold[row[len(row)-1]] }
	for _, at := range row {
		above, below := g.cells[position{last[0].row, at.column}], g.cells[position{next[0].row, at.column}]
		isOtherKind := hasLetters(g.cells[at]) && below != "" && !hasLetters(below)
		isNewColumn := above == "" && g.cells[position{header[0].row, at.column}] == "" && below != ""
		if isOtherKind || isNewColumn {
			return true
		}
	}
	return isBold(row) && !isBold(next)
}

// stacked parts the tables that stand under one another. The lone cells above each are its titles.
func (g *grid) stacked(rows [][]position) (tables [][][]position) {
	// start is the current table's first row, header its first of several cells, last its latest, and gap the
	// first row after that which follows an empty one.
	start, header, last, gap := 0, -1, -1, 0
	for i, row := range rows {
		if i > 0 && gap == 0 && row[0].row > rows[i-1][0].row+1 {
			gap = i
		}
		if len(row) == 1 {
			continue
		}
		isApart := gap > 0 && header >= 0 && i+1 < len(rows) &&
			(last > header || !g.isHeader(rows[header]) || len(rows[header]) < len(row))
		if isApart && g.headsAnotherTable(row, rows[i+1], rows[header], rows[last]) {
			tables, start, header = append(tables, rows[start:gap]), gap, -1
		}
		if header < 0 {
			header = i
		}
		last, gap = i, 0
	}
	return append(tables, rows[start:])
}

// sideBySide parts a table from one to the right of an empty column, which has its own header and other rows.
// Where the rows are the same, the column may only make space in one table.
func (g *grid) sideBySide(rows [][]position) [][][]position {
	const mostTried = 8
	columns, tried := columnsOf(rows), 0
	for i := 2; i+1 < len(columns) && tried < mostTried; i++ {
		if columns[i] == columns[i-1]+1 {
			continue
		}
		tried++
		var left, right [][]position
		for _, row := range rows {
			cut, _ := slices.BinarySearchFunc(row, columns[i], func(at position, column int) int { return at.column - column })
			if cut > 0 {
				left = append(left, row[:cut])
			}
			if cut < len(row) {
				right = append(right, row[cut:])
			}
		}
		if g.standsAlone(left) && g.standsAlone(right) && len(columnsOf(right)) > 1 && g.isOwnTable(left, right) {
			return [][][]position{left, right}
		}
	}
	return [][][]position{rows}
}

func withoutLoneRows(rows [][]position) [][]position {
	return slices.DeleteFunc(slices.Clone(rows), func(row []position) bool { return len(row) == 1 })
}

// standsAlone reports whether rows are a header and its data, with no row left out.
func (g *grid) standsAlone(rows [][]position) bool {
	rows = withoutLoneRows(rows)
	return len(rows) > 1 && g.isHeader(rows[0]) && rows[len(rows)-1][0].row-rows[0][0].row < len(rows)
}

func (g *grid) isOwnTable(left, right [][]position) bool {
	left, right = withoutLoneRows(left), withoutLoneRows(right)
	hasOwnNames := hasLetters(g.cells[right[1][0]])
	return left[0][0].row != right[0][0].row || hasOwnNames && len(left) != len(right)
}
