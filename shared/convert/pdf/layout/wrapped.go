package layout

import (
	"math"
	"slices"
	"unicode"
)

// groupLines gathers the lines of a table into its rows, since a cell may be wrapped over several.
func groupLines(lines []tableLine) [][]tableLine {
	const tighter, widestLeading, widestInSentence = 0.85, 1.6, 2.1
	interleaved := drawnTogether(lines)
	var pitches []float64
	for i := 1; i < len(lines); i++ {
		if len(lines[i].cells[0]) > 0 && len(lines[i].segments) > 1 {
			pitches = append(pitches, lines[i].y-lines[i-1].y)
		}
	}
	rowPitch := median(pitches)
	var groups [][]tableLine
	start := 0
	for i := 1; i < len(lines); i++ {
		line, step := lines[i], lines[i].y-lines[i-1].y
		isWrapped := interleaved[i] || step < tighter*rowPitch && line.isPartial() || line.continuesSentences(lines[i-1])
		startsEntry := hasLeaders(line.cells[0]) && hasLeaders(lines[start].cells[0])
		isFar := step > widestLeading*line.size &&
			(step > widestInSentence*line.size || slices.ContainsFunc(line.cells, startsCell))
		if !isWrapped || startsEntry || isFar || line.repeatsNumber(lines[start:i]) ||
			isBold(lines[i-1].row) && styleShare(line.words, Bold) == 0 && len(lines[i-1].segments) == 1 {
			groups, start = append(groups, lines[start:i]), i
		}
	}
	return append(groups, lines[start:])
}

// interleavedLines marks each line that was drawn in among the lines above it, as those of one row are when a
// table is drawn cell by cell.
func interleavedLines(lines []tableLine) []bool {
	earliestBelow := make([]int, len(lines)+1)
	earliestBelow[len(lines)] = math.MaxInt
	for i, line := range slices.Backward(lines) {
		earliestBelow[i] = earliestBelow[i+1]
		for _, w := range line.words {
			earliestBelow[i] = min(earliestBelow[i], w.order)
		}
	}
	together := make([]bool, len(lines))
	latestAbove := -1
	for i, line := range lines {
		together[i] = earliestBelow[i] < latestAbove
		for _, w := range line.words {
			latestAbove = max(latestAbove, w.order)
		}
	}
	return together
}

// drawnTogether is interleavedLines, but marks none if the table was drawn in some other way.
func drawnTogether(lines []tableLine) []bool {
	const mostLinesInRow = 12
	together := interleavedLines(lines)
	run, rows := 0, 0
	for _, isInterleaved := range together {
		if run++; !isInterleaved {
			run, rows = 0, rows+1
		}
		if run > mostLinesInRow {
			rows = math.MinInt
		}
	}
	if rows < 3 {
		clear(together)
	}
	return together
}

func (l tableLine) isPartial() bool {
	return slices.ContainsFunc(l.cells, func(cell []*word) bool { return len(cell) == 0 })
}

// continuesSentences reports whether some cell is empty, and each of the others goes on from a phrase above it.
func (l tableLine) continuesSentences(above tableLine) bool {
	for i, cell := range l.cells {
		if len(cell) == 0 {
			continue
		}
		const fewestWords = 3
		isLongAbove := len(above.cells[i]) >= fewestWords && i > 0 && len(l.segments) == 1
		if len(above.cells[i]) < 2 || !unicode.IsLower(firstRune(cell[0].text)) && !isLongAbove {
			return false
		}
	}
	return l.isPartial()
}

// repeatsNumber reports whether the line has a number in a column where the row has one already.
func (l tableLine) repeatsNumber(row []tableLine) bool {
	const furthest = 12
	for i, cell := range l.cells {
		if allNumeric(cell) && slices.ContainsFunc(row[max(len(row)-furthest, 0):], func(above tableLine) bool { return allNumeric(above.cells[i]) }) {
			return true
		}
	}
	return false
}
