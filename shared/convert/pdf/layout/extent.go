package layout

import (
	"slices"
	"unicode"
)

// Distances between the baselines of a table without rules, in ems.
const (
	closePitch         = 1.7
	widestUnderHeading = 2.5
	widestPitch        = 4.5
)

// A tableCandidate is the rows so far of what may be a table without rules.
type tableCandidate struct {
	// split holds those that have several cells, and model is the last of them with the most.
	split []*row
	model *row
	// pitch is the widest distance above any of them, in ems.
	pitch float64
	// size is that of the largest type that starts any of them.
	size float64
}

// tableLength counts the rows that may form a table with the first.
func (a *arranger) tableLength(rows []*row) int {
	const largerType, longestCell = 1.15, 12
	if !isSplit(rows[0]) || a.isRunningHead(rows) {
		return 0
	}
	t, length := tableCandidate{split: rows[:1:1], model: rows[0], size: max(rows[0].size, rows[0].words[0].size)}, 1
	for i, sinceSplit := 1, 0; i < len(rows) && sinceSplit < longestCell; i++ {
		r := rows[i]
		step := (r.y - rows[i-1].y) / max(r.size, t.model.size)
		if !a.spend(len(t.model.segments)*len(r.segments)+wordCost) || r.words[0].table != nil ||
			step > widestPitch || r.size > largerType*t.size {
			break
		}
		// A line that follows another in its band belongs to the table.
		isInBand := length == i && step < closePitch*largerType && a.isBetweenRules(r, &t, rows[0]) &&
			!a.hasRuleBetween(rows[i-1], r, t.model.x0(), t.model.x1())
		if !isSplit(r) {
			if t.isEndedBy(r, step) {
				break
			}
			if isInBand || length == i && t.isRestOfCell(r, step) {
				length++
			}
			sinceSplit++
			continue
		}
		// The lines of cells that are centred on one another are closer than those of any two tables.
		if step > 1 && !isInBand && t.isAnotherTable(r, step, length < i) {
			break
		}
		if len(r.segments) >= len(t.model.segments) {
			t.model = r
		}
		t.size = max(t.size, r.size, r.words[0].size)
		t.split, t.pitch = append(t.split, r), max(t.pitch, step)
		length, sinceSplit = i+1, 0
	}
	return length
}

// isRunningHead reports whether the first row is at the top of the page, and much further from the next
// than the rows below are from each other. It must not be taken for the header of a table.
func (a *arranger) isRunningHead(rows []*row) bool {
	const leastGap, widerPitch, rowsCompared = 2.3, 1.5, 4
	if len(rows) < 3 || rows[0].y > a.top+rows[0].size {
		return false
	}
	gap := rows[1].y - rows[0].y
	for i := 2; i < min(len(rows), 2+rowsCompared); i++ {
		if gap > leastGap*rows[0].size && gap > widerPitch*(rows[i].y-rows[i-1].y) {
			return true
		}
	}
	return false
}

func (t *tableCandidate) isClose(step float64) bool { return step < closePitch*max(t.pitch, 1) }

// isEndedBy reports whether a row of one piece is prose, as opposed to a subheading or part of a cell.
func (t *tableCandidate) isEndedBy(r *row, step float64) bool {
	isLong := r.x0() < t.model.segments[0].x1 && r.x1()-r.x0() > (t.model.x1()-t.model.x0())/2
	return bridges(r, t.model) && (isLong || !t.isClose(step))
}

// isRestOfCell reports whether a row of one piece goes on with a cell of the row above.
func (t *tableCandidate) isRestOfCell(r *row, step float64) bool {
	goesOn := r.x0() > t.model.segments[0].x1 || unicode.IsLower(firstRune(r.words[0].text)) && !bridges(r, t.model)
	return goesOn && step < max(closePitch, t.pitch+narrowestSpace)
}

// isAnotherTable reports whether a row with several cells is set apart from the run, and has other columns.
func (t *tableCandidate) isAnotherTable(r *row, step float64, followsCaption bool) bool {
	const widerPitch = 1.2
	crosses := bridges(r, t.model) || bridges(t.model, r)
	if len(t.split) == 1 {
		// A heading may lie across several columns.
		return crosses && (followsCaption || step > widestUnderHeading)
	}
	isHeading := isBold(r) && !isBold(t.split[len(t.split)-1])
	if isHeading && followsCaption && isBold(t.split[0]) && !allNumeric(r.segments[1].words) {
		return true
	}
	isSetApart := followsCaption || isHeading || step > widerPitch*t.pitch
	return isSetApart && (crosses && (followsCaption || !t.isClose(step)) || !t.hasColumnsOf(r, isHeading))
}

// hasColumnsOf reports whether half of a row's cells, after the first, stand under one of the run. Of a heading's, most must.
func (t *tableCandidate) hasColumnsOf(r *row, isHeading bool) bool {
	const lookBack = 8
	earlier := append([]*row{t.split[0], t.model}, t.split[max(len(t.split)-lookBack, 0):]...)
	found := 0
	for _, s := range r.segments[1:] {
		overlaps := func(u segment) bool { return s.x0 < u.x1 && u.x0 < s.x1 }
		if slices.ContainsFunc(earlier, func(other *row) bool { return slices.ContainsFunc(other.segments, overlaps) }) {
			found++
		}
	}
	cells := len(r.segments) - 1
	return found*2 > cells || found*2 == cells && !isHeading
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
