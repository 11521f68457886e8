package layout

import (
	"math"
	"slices"
)

// mostMath is the share of mathematical type above which aligned text is a formula or a diagram.
const mostMath = 0.3

// isTabular tells a table from formulas, numbered lines, scattered labels and prose with wide spaces.
func isTabular(lines []tableLine) bool {
	const clearGap, lookBack = 1.5, 4
	width := len(lines[0].cells)
	var words []*word
	split, filled, spread, numbered, aligned := 0, 0, 0, 0, 0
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
			spread++
		}
		if first := line.cells[0]; len(first) == 1 && (IsNumeric(first[0].text) || isMarker(first[0].text)) && !allNumeric(line.words) {
			numbered++
		}
		if linesUp(line.row, previous[max(len(previous)-lookBack, 0):]) {
			aligned++
		}
		previous = append(previous, line.row)
		hasValue = hasValue || isLabel(line.segments[0]) || slices.ContainsFunc(line.cells[1:], allNumeric)
	}
	switch {
	case split < 2, width < 2, filled*3 < split*width, styleShare(words, Math) > mostMath, isListing(lines):
		return false
	case numbered == split && (width == 2 || !hasValue && filled*5 < split*width*4):
		return false
	case split == 2:
		return spread == split && aligned == 1 && (filled >= 6 || hasValue && (width > 2 || len(lines) == 2))
	}
	return aligned*2 >= split || spread == split && aligned*2 >= split-1
}

// isListing reports whether half of the lines end as those of a program do. Its letters may be spaced out to stand in columns.
func isListing(lines []tableLine) bool {
	statements, braces := 0, 0
	for _, line := range lines {
		switch lastRune(line.words[len(line.words)-1].text) {
		case '{', '}':
			braces++
		case ';':
			statements++
		}
	}
	return statements > 0 && (statements+braces)*2 >= len(lines)
}

func (r *row) widestGap() float64 {
	widest := 0.0
	for i, s := range r.segments[1:] {
		widest = max(widest, s.x0-r.segments[i].x1)
	}
	return widest
}

// linesUp reports whether at least half of a row's cells stand under one of an earlier row. The margins
// do not count, since prose lines up there too.
func linesUp(r *row, earlier []*row) bool {
	const sameEdge, wideGap = 0.1, 2
	tolerance := sameEdge * r.size
	matches := 0
	for i, s := range r.segments[1:] {
		// Prose has no gap this wide, so any overlap will do.
		isSpread := s.x0-r.segments[i].x1 > wideGap*r.size
		hasInnerEnd := i+2 < len(r.segments) || allNumeric(s.words)
		standsAbove := func(t segment) bool {
			return math.Abs(s.x0-t.x0) < tolerance || math.Abs(s.x0+s.x1-t.x0-t.x1) < 2*tolerance ||
				hasInnerEnd && math.Abs(s.x1-t.x1) < tolerance || isSpread && s.x0 < t.x1 && t.x0 < s.x1
		}
		if slices.ContainsFunc(earlier, func(other *row) bool { return slices.ContainsFunc(other.segments[1:], standsAbove) }) {
			matches++
		}
	}
	return matches > 0 && matches*2 >= len(r.segments)-1
}
