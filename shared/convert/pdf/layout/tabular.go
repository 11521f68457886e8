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

// A side is the text to one side of a gutter.
type side struct {
	// nearest holds the segment of each row that is next to the gutter.
	nearest []segment
	// lines also counts the rows of ruled tables, and split counts the lines with several segments.
	lines, split int
}

type sides struct {
	left, right side
	// aligned counts the lines that share their baseline with one across the gutter.
	aligned int
	// steady counts those that stand as high above or below it as the last did.
	steady int
	// switches counts how often the drawing goes from one side to the other.
	switches int
	// isDrawnAcross is set if some word on the right was drawn straight after one on the left.
	isDrawnAcross bool
}

func (s *side) add(segments []segment, nearest segment) {
	s.nearest = append(s.nearest, nearest)
	s.lines++
	if table := nearest.words[0].table; table != nil {
		s.lines += len(table.Rows)
	}
	if len(segments) > 1 {
		s.split++
	}
}

func (a *arranger) sidesOf(rows []*row, g gutter) sides {
	const sameBaseline = 0.15
	type stroke struct {
		first, last int
		isRight     bool
	}
	var s sides
	var strokes []stroke
	lastOffset := 0.0
	for _, r := range rows[g.first : g.last+1] {
		if !a.spend(len(r.segments) * 2 * wordCost) {
			return sides{}
		}
		cut := 0
		for cut < len(r.segments) && r.segments[cut].x0 < g.x0 {
			cut++
		}
		left, right := r.segments[:cut], r.segments[cut:]
		if len(left) > 0 {
			nearest := left[cut-1]
			s.left.add(left, nearest)
			strokes = append(strokes, stroke{nearest.words[0].order, nearest.words[len(nearest.words)-1].order, false})
		}
		if len(right) > 0 {
			s.right.add(right, right[0])
			strokes = append(strokes, stroke{right[0].words[0].order, right[0].words[0].order, true})
		}
		if len(left) == 0 || len(right) == 0 {
			continue
		}
		offset := left[cut-1].words[0].y - right[0].words[0].y
		if math.Abs(offset) < sameBaseline*r.size {
			s.aligned++
		}
		if math.Abs(offset-lastOffset) < sameBaseline*r.size {
			s.steady++
		}
		lastOffset = offset
	}
	slices.SortFunc(strokes, func(v, w stroke) int { return v.first - w.first })
	for i := 1; i < len(strokes); i++ {
		if before, after := strokes[i-1], strokes[i]; before.isRight != after.isRight {
			s.switches++
			s.isDrawnAcross = s.isDrawnAcross || after.isRight && after.first == before.last+1
		}
	}
	return s
}

func isNumber(s segment) bool { return allNumeric(s.words) }
func isField(s segment) bool  { return s.words[0].style&Field != 0 }

func isLabel(s segment) bool {
	return lastRune(s.words[len(s.words)-1].text) == ':' || len(s.words) == 1 && isMarker(s.words[0].text)
}

func (s *side) mostly(is func(segment) bool) bool { return s.count(is)*2 > len(s.nearest) }

func (s *side) count(is func(segment) bool) int {
	count := 0
	for _, seg := range s.nearest {
		if is(seg) {
			count++
		}
	}
	return count
}

func isWide(s segment) bool { return s.width() >= narrowestColumn*s.words[0].size }

func (s *side) isWide() bool { return slices.ContainsFunc(s.nearest, isWide) }

// areSeparateListings reports whether each side lists names and numbers. In one table, the rows would pair up.
func (s *sides) areSeparateListings() bool {
	const fewestLines = 5
	left, right := &s.left, &s.right
	return min(left.split, right.split) >= fewestLines && s.aligned < min(left.lines, right.lines) &&
		left.count(isNumber)*3 >= left.lines && right.count(isNumber)*10 < right.lines
}

// isProse reports whether most lines fill the column, and many go on with the sentence of the line before.
func (s *side) isProse() bool {
	const fewestLines, full, fewestWords = 3, 0.75, 3
	widths := make([]float64, len(s.nearest))
	continued := 0
	for i, seg := range s.nearest {
		widths[i] = seg.width()
		if isMidSentence(seg.words[0]) {
			continued++
		}
	}
	slices.Sort(widths)
	usual := widths[len(widths)*3/4]
	return len(widths) >= fewestLines && continued*3 >= len(widths) && s.mostly(func(seg segment) bool {
		return isWide(seg) && seg.width() >= full*usual &&
			(len(seg.words) >= fewestWords || isChineseOrJapanese(firstRune(seg.words[0].text)))
	})
}
