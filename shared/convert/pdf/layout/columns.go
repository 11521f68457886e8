package layout

import (
	"math"
	"slices"
	"sort"
)

// narrowestColumn is the least width, in ems, of a column of running text.
const narrowestColumn = 9

// A gutter is an upright strip with no text in it, through the rows from first to last.
type gutter struct {
	x0, x1      float64
	first, last int
}

// findColumns returns the tallest gutter that parts two columns of text, as opposed to two columns of a table.
func (a *arranger) findColumns(rows []*row) (best gutter, found bool) {
	for _, g := range a.ruledGutters(rows) {
		if s := a.sidesOf(rows, g); s.areSeparateListings() {
			return g, true
		}
	}
	gutters := a.guttersOf(rows)
	slices.SortStableFunc(gutters, func(g, h gutter) int { return (h.last - h.first) - (g.last - g.first) })
	for _, g := range gutters {
		g = a.trim(rows, g)
		if a.separatesColumns(rows, g) {
			return g, true
		}
	}
	return gutter{}, false
}

// gaps gives the free stretches of a row, its margins included.
func (r *row) gaps(index int) []gutter {
	gaps := make([]gutter, 0, len(r.segments)+1)
	x := math.Inf(-1)
	for _, s := range r.segments {
		gaps = append(gaps, gutter{x, s.x0, index, index})
		x = s.x1
	}
	return append(gaps, gutter{x, math.Inf(1), index, index})
}

func (g gutter) within(h gutter) gutter {
	return gutter{max(g.x0, h.x0), min(g.x1, h.x1), min(g.first, h.first), max(g.last, h.last)}
}

// guttersOf follows each gap down the rows until text blocks it, and then as far up as it goes.
func (a *arranger) guttersOf(rows []*row) []gutter {
	sizes := make([]float64, len(rows))
	gaps := make([][]gutter, len(rows)+1)
	for i, r := range rows {
		sizes[i], gaps[i] = r.size, r.gaps(i)
	}
	narrowest := narrowestGutter * median(sizes)
	var open, ended []gutter
	for _, free := range gaps {
		if !a.spend(len(open) * len(free)) {
			return nil
		}
		var next []gutter
		isTaken := make([]bool, len(free))
		for _, g := range open {
			before := len(next)
			for i, gap := range free {
				if narrowed := g.within(gap); narrowed.x1-narrowed.x0 >= narrowest {
					next, isTaken[i] = append(next, narrowed), true
				}
			}
			if len(next) == before && !math.IsInf(g.x1-g.x0, 0) {
				ended = append(ended, a.extendUp(g, gaps, narrowest))
			}
		}
		for i, gap := range free {
			if !isTaken[i] && gap.x1-gap.x0 >= narrowest {
				next = append(next, gap)
			}
		}
		open = next
	}
	return slices.DeleteFunc(ended, func(g gutter) bool { return g.first == g.last })
}

// ruledGutters gives a gutter for each tall rule, since a rule needs no gap to part two columns.
func (a *arranger) ruledGutters(rows []*row) []gutter {
	const fewestRows = 10
	var gutters []gutter
	left, right := extentOf(rows)
	for _, v := range a.verticals {
		first := sort.Search(len(rows), func(i int) bool { return rows[i].y > v.from })
		end := sort.Search(len(rows), func(i int) bool { return rows[i].y > v.to })
		if a.spend(wordCost) && end-first >= fewestRows && left < v.at && v.at < right {
			gutters = append(gutters, gutter{v.at - ruleSlack, v.at + ruleSlack, first, end - 1})
		}
	}
	return gutters
}

func (a *arranger) extendUp(g gutter, gaps [][]gutter, narrowest float64) gutter {
	for g.first > 0 && a.spend(len(gaps[g.first-1])) {
		widest := gutter{}
		for _, gap := range gaps[g.first-1] {
			if narrowed := g.within(gap); narrowed.x1-narrowed.x0 > widest.x1-widest.x0 {
				widest = narrowed
			}
		}
		if widest.x1-widest.x0 < narrowest {
			break
		}
		g = widest
	}
	return g
}

// trim takes off the ends of a gutter what only happens to leave it free: a running head, a footer or a table.
func (a *arranger) trim(rows []*row, g gutter) gutter {
	const blankBand, fewLines = 2.0, 2
	var bands []gutter
	band := g
	for i := g.first; i <= g.last; i++ {
		isOtherType := i < g.last && (i == 0 || i+2 == len(rows)) && rows[i].size != rows[i+1].size
		if i == g.last || isOtherType || rows[i+1].y-rows[i].y > blankBand*min(rows[i].size, rows[i+1].size) && rows[i].words[0].table == nil {
			band.last = i
			bands = append(bands, band)
			band.first = i + 1
		}
	}
	join := func(bands []gutter) gutter { return gutter{g.x0, g.x1, bands[0].first, bands[len(bands)-1].last} }
	isForeign := func(band gutter, others []gutter) bool {
		isAtEdge := band.first == 0 || band.last == len(rows)-1
		if isAtEdge && band.first == band.last && rows[band.first].words[0].table == nil {
			return true
		}
		// A few lines that were drawn out of turn are a heading over what follows, or a note under the columns.
		if band.last-band.first < fewLines && a.sidesOf(rows, join(others)).switches < a.sidesOf(rows, join(bands)).switches {
			return true
		}
		return a.sidesOf(rows, band).isDrawnAcross && !a.separatesColumns(rows, band)
	}
	for len(bands) > 1 && isForeign(bands[0], bands[1:]) {
		bands = bands[1:]
	}
	for len(bands) > 1 && isForeign(bands[len(bands)-1], bands[:len(bands)-1]) {
		bands = bands[:len(bands)-1]
	}
	return join(bands)
}

// separatesColumns decides whether all that is left of a gutter is read before what is right of it. If in doubt
// it says no, because a table that is read down its columns loses what belongs together.
func (a *arranger) separatesColumns(rows []*row, g gutter) bool {
	const linesPerStray = 10
	s := a.sidesOf(rows, g)
	left, right := &s.left, &s.right
	fewest := min(left.lines, right.lines)
	if fewest < 2 {
		return false
	}
	// Most programs draw columns one after the other, and tables row by row.
	isDrawnInTurn := s.switches <= 2+fewest/linesPerStray
	isLeftProse, isRightProse := left.isProse(), right.isProse()
	switch {
	case isLeftProse && isRightProse:
		isDrawnByLine := s.switches > fewest*3/2
		return isDrawnInTurn || isDrawnByLine
	case right.mostly(isField), left.mostly(isLabel), right.mostly(isNumber) && (s.steady+1)*2 >= fewest:
		return false
	case !isDrawnInTurn:
		return false
	case s.aligned*2 < fewest:
		return true
	case isLeftProse || isRightProse:
		isSidebar := fewest*3 >= max(left.lines, right.lines)*2
		return isSidebar || s.aligned < fewest || left.isWide() && right.isWide()
	}
	return left.isWide() && right.isWide() && left.split*2 < left.lines
}
