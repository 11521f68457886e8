package layout

import (
	"cmp"
	"slices"
	"sort"
	"unicode"
)

// This file uses the level rules of a table that has only some of its rules. A band is the lines between two of them.

// hasRuleAcross reports whether a rule between two heights runs along most of x0 to x1.
func (a *arranger) hasRuleAcross(top, bottom, x0, x1 float64) bool {
	const most = 0.6
	first := sort.Search(len(a.horizontals), func(i int) bool { return a.horizontals[i].at > top })
	covered := 0.0
	for _, h := range a.horizontals[first:] {
		if h.at > bottom || !a.spend(1) {
			break
		}
		covered += max(min(h.to, x1)-max(h.from, x0), 0)
	}
	return covered > most*(x1-x0)
}

func (a *arranger) hasRuleBetween(above, below *row, x0, x1 float64) bool {
	return a.hasRuleAcross(above.y, below.y-below.size/2, x0, x1)
}

// isBetweenRules reports whether a row lies in a band of a table that has rules between its rows.
func (a *arranger) isBetweenRules(r *row, t *tableCandidate, first *row) bool {
	const tallestBand = 8
	x0, x1, reach := first.x0(), max(first.x1(), t.model.x1()), tallestBand*r.size
	return len(t.split) > 1 && !bridges(r, t.model) &&
		a.hasRuleAcross(max(first.y, r.y-reach), r.y, x0, x1) && a.hasRuleAcross(r.y, r.y+reach, x0, x1)
}

// rowsOfUnruled gathers a table's lines into rows. Where rules part most of them, a band with one entry is one row.
func (a *arranger) rowsOfUnruled(lines []tableLine, box Box) [][]tableLine {
	const fewestBands = 3
	starts := []int{0}
	for i := 1; i < len(lines); i++ {
		if a.hasRuleBetween(lines[i-1].row, lines[i].row, box.X0, box.X1) {
			starts = append(starts, i)
		}
	}
	startsRow := make([]bool, len(lines))
	at := 0
	for _, group := range groupLines(lines) {
		startsRow[at], at = true, at+len(group)
	}
	for i, start := range starts {
		end := len(lines)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		band := lines[start:end]
		// Under a short rule, a heading over several columns keeps its own row.
		isInterleaved, entries := !slices.Contains(interleavedLines(band)[1:], false), countEntries(band)
		isRuled := i > 0 && len(starts) >= fewestBands
		isOneRow := isRuled && entries <= 1 ||
			isInterleaved && (entries <= 1 || entries == 2 && i == 0 || isRuled && entries <= 3)
		if isOneRow && len(starts) > 1 && !holdsRows(band, false) {
			clear(startsRow[start:end])
		}
		startsRow[start] = true
	}
	var rows [][]tableLine
	for i, line := range lines {
		if startsRow[i] {
			rows = append(rows, nil)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], line)
	}
	return rows
}

func startsCell(cell []*word) bool { return len(cell) > 0 && !unicode.IsLower(firstRune(cell[0].text)) }

// countEntries counts the lines that start something in the first column.
func countEntries(lines []tableLine) (entries int) {
	for _, line := range lines {
		if startsCell(line.cells[0]) {
			entries++
		}
	}
	return entries
}

// groupedRows returns the lines of a band that start a further row, in a table whose rules part only groups of rows.
// Such a line starts the first cell and another, and all that is above it was drawn before it.
func (g *grid) groupedRows(lines []tableLine, isDrawnByCell bool) (starts []*row) {
	if len(lines) < 2 {
		return nil
	}
	interleaved := interleavedLines(lines)
	first := slices.IndexFunc(lines, func(l tableLine) bool { return slices.ContainsFunc(l.cells[1:], startsCell) })
	for i := first + 1; first >= 0 && i < len(lines); i++ {
		line, above := lines[i], lines[i-1]
		if interleaved[i] || !startsCell(line.cells[0]) || !slices.ContainsFunc(line.cells[1:], startsCell) {
			continue
		}
		if isDrawnByCell || len(above.cells[0]) == 0 || g.isLikeRowAbove(line, above) {
			starts = append(starts, line.row)
		}
	}
	// The group's own label stands above its first row.
	if first > 0 && !interleaved[first] && (starts != nil || isLabel(lines[first-1].segments[0])) {
		starts = append(starts, lines[first].row)
	}
	return starts
}

// isLikeRowAbove reports whether two lines fill the same cells, and none reads as the rest of the one above.
func (g *grid) isLikeRowAbove(line, above tableLine) bool {
	for x, cell := range line.cells {
		if (len(cell) == 0) != (len(above.cells[x]) == 0) || len(cell) > 0 && !startsCell(cell) {
			return false
		}
	}
	return len(g.xs) > 3 || len(line.words) == len(line.segments)
}

// withHeaderAbove grows a lattice over a header that stands just above its frame, with a title for each column.
func (a *arranger) withHeaderAbove(l *lattice, words []*word) {
	const furthest, nearest, widestLeading = 2.2, 1.0, 1.4
	xs := boundaries(l.verticals, l.X0, l.X1)
	var near, inside []*word
	for _, w := range words {
		switch x, y := w.centre(); {
		case x < l.X0 || x > l.X1 || w.table != nil:
		case y < l.Y0 && y > l.Y0-3*furthest*w.size:
			near = append(near, w)
		case y >= l.Y0 && y < min(l.Y1, l.Y0+furthest*w.size):
			inside = append(inside, w)
		}
	}
	if len(near) == 0 || len(inside) == 0 || styleShare(inside, Bold) > nearlyAll {
		return
	}
	rows, titled := a.rowsOf(near), map[int]bool{}
	edge := l.Y0
	for i, r := range slices.Backward(rows) {
		reach := widestLeading - ascent
		if i == len(rows)-1 {
			reach = map[bool]float64{true: furthest, false: nearest}[isBold(r)]
		}
		crosses := func(s segment) bool { return slot(xs, s.x0+ruleSlack) != slot(xs, s.x1-ruleSlack) }
		if edge-r.y > reach*r.size || slices.ContainsFunc(r.segments, crosses) || isBold(r) != isBold(rows[len(rows)-1]) {
			break
		}
		for _, s := range r.segments {
			titled[slot(xs, s.x0+ruleSlack)] = true
		}
		edge = r.y - ascent*r.size
	}
	if columns := len(xs) - 1; len(titled) >= 2 && (len(titled) == columns || len(titled) == columns-1 && !titled[0]) {
		l.Y0 = edge
	}
}

// headerLinesAbove counts the last lines of some prose that are the first lines of the cells of a table's top row.
func (a *arranger) headerLinesAbove(prose, table []*row) (count int) {
	const mostLines, widestLeading = 3, 1.5
	left, right := extentOf(table)
	earliest := slices.MinFunc(table[0].words, func(v, w *word) int { return cmp.Compare(v.order, w.order) }).order
	below := table[0]
	for count < min(len(prose), mostLines) {
		r := prose[len(prose)-1-count]
		isDrawnAmong := r.words[0].order > earliest && r.words[0].order < table[len(table)-1].words[0].order
		isUnderRule := r.x0() > table[0].segments[0].x1 && a.hasRuleAcross(r.y-2*r.size, r.y-r.size/2, left, right) &&
			!a.hasRuleBetween(r, below, left, right)
		if r.words[0].table != nil || below.y-r.y > widestLeading*r.size || !isDrawnAmong && !isUnderRule {
			break
		}
		count, below = count+1, r
	}
	return count
}

// isHeaderAndRow reports whether two lines have the same cells, and a rule or bold type makes the first a header.
func (a *arranger) isHeaderAndRow(lines []tableLine, box Box) bool {
	if len(lines) != 2 || lines[1].isPartial() ||
		slices.ContainsFunc(lines[0].cells[1:], func(c []*word) bool { return c == nil }) {
		return false
	}
	header, body := lines[0].row, lines[1].row
	isStronger := isBold(header) && styleShare(body.words, Bold) == 0 && !IsNumeric(header.words[0].text)
	isSetOff := isStronger && len(lines[0].cells) > 2 || a.hasRuleBetween(header, body, box.X0, box.X1)
	const widestPitch = 2.8
	return isSetOff && len(header.segments) > 1 && body.y-header.y < widestPitch*body.size &&
		styleShare(body.words, Math) <= mostMath &&
		!slices.ContainsFunc(header.words, func(w *word) bool { return lastRune(w.text) == ':' })
}
