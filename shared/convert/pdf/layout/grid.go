package layout

import (
	"cmp"
	"slices"
	"sort"
	"unicode"
)

// A grid is a ruled table: the places between its boundaries, and the words in each.
type grid struct {
	*arranger
	xs, ys []float64
	places [][]place
}

type place struct {
	words []*word
	// turned holds the words that run in another direction, as the headings of narrow columns may.
	turned []*word
	// isRuledLeft and isRuledAbove are set if a rule parts the place from its neighbour.
	isRuledLeft, isRuledAbove bool
	// owner is the first place of the cell that covers this one.
	owner *place
}

func (p *place) isEmpty() bool { return len(p.words)+len(p.turned) == 0 }

// slot returns the index of the stretch between two boundaries that holds a coordinate.
func slot(boundaries []float64, at float64) int {
	return min(max(sort.SearchFloat64s(boundaries, at)-1, 0), len(boundaries)-2)
}

// newGrid returns nil if the lattice is no table but a frame, a chart, or a table with only some of its rules.
func (a *arranger) newGrid(l *lattice, words []*word) *grid {
	const mostPlaces = 50_000
	g := &grid{arranger: a, xs: boundaries(l.verticals, l.X0, l.X1), ys: boundaries(l.horizontals, l.Y0, l.Y1)}
	width := len(g.xs) - 1
	if width < 2 || width > mostColumns || len(words) < 3 || slices.ContainsFunc(words, func(w *word) bool { return w.table != nil }) {
		return nil
	}
	horizontals := slices.Concat(l.horizontals, g.missingRules(words))
	// Where a vertical rule starts, a heading over several columns ends. That is a boundary with no rule along it.
	for _, v := range l.verticals {
		if y := slot(g.ys, v.from); min(v.from-g.ys[y], g.ys[y+1]-v.from) > words[0].size/2 {
			horizontals = append(horizontals, rule{v.from, v.at, v.at})
		}
	}
	slices.SortFunc(horizontals, func(r, s rule) int { return cmp.Compare(r.at, s.at) })
	g.ys = boundaries(horizontals, l.Y0, l.Y1)
	if places := width * len(g.ys); places > mostPlaces || !a.spend((places+len(horizontals)*width+len(l.verticals)*len(g.ys))*wordCost) {
		return nil
	}
	g.places = make([][]place, len(g.ys)-1)
	for y := range g.places {
		g.places[y] = make([]place, width)
		for _, v := range l.verticals {
			if v.reaches((g.ys[y]+g.ys[y+1])/2) && v.at < l.X1-ruleSlack {
				g.places[y][slot(g.xs, v.at+ruleSlack/2)].isRuledLeft = true
			}
		}
	}
	for _, h := range horizontals {
		for x := range width {
			if h.reaches((g.xs[x]+g.xs[x+1])/2) && h.at < l.Y1-ruleSlack {
				g.places[slot(g.ys, h.at+ruleSlack/2)][x].isRuledAbove = true
			}
		}
	}
	for _, w := range words {
		p := g.placeAt(w.centre())
		p.words = append(p.words, w)
	}
	if !g.isTable(styleShare(words, Math)) {
		return nil
	}
	return g
}

func (g *grid) placeAt(x, y float64) *place { return &g.places[slot(g.ys, y)][slot(g.xs, x)] }

// missingRules returns a rule between each two rows of data that the page leaves in one band.
func (g *grid) missingRules(words []*word) []rule {
	bands := make([][]*word, len(g.ys)-1)
	for _, w := range words {
		_, y := w.centre()
		bands[slot(g.ys, y)] = append(bands[slot(g.ys, y)], w)
	}
	linesOfBands, isDrawnByCell := make([][]tableLine, len(bands)), false
	for i, band := range bands {
		var lines []tableLine
		for _, r := range g.rowsOf(band) {
			line := tableLine{r, make([][]*word, len(g.xs)-1)}
			for _, w := range r.words {
				x, _ := w.centre()
				line.cells[slot(g.xs, x)] = append(line.cells[slot(g.xs, x)], w)
			}
			if !g.spend(len(g.xs) * 4 * wordCost) {
				return nil
			}
			lines = append(lines, line)
		}
		linesOfBands[i], isDrawnByCell = lines, isDrawnByCell || slices.Contains(interleavedLines(lines), true)
	}
	var rules []rule
	for i, lines := range linesOfBands {
		var starts []*row
		if holdsRows(lines, len(bands[i])*2 > len(words)) {
			for _, group := range groupLines(lines)[1:] {
				starts = append(starts, group[0].row)
			}
		} else if i > 0 {
			starts = g.groupedRows(lines, isDrawnByCell)
		}
		for _, r := range starts {
			rules = append(rules, rule{r.y - ascent*r.size, g.xs[0], g.xs[len(g.xs)-1]})
		}
	}
	return rules
}

// holdsRows tells a band with several rows of data from one row of wrapped cells.
func holdsRows(lines []tableLine, isMostOfTable bool) bool {
	records, withNumbers, numbers, withLeaders := 0, 0, 0, 0
	for _, line := range lines {
		filled, numeric := 0, 0
		for _, cell := range line.cells {
			filled += min(len(cell), 1)
			if allNumeric(cell) {
				numeric++
			}
		}
		if filled >= 2 && len(line.cells[0]) > 0 && !unicode.IsLower(firstRune(line.words[0].text)) {
			records++
		}
		if hasLeaders(line.cells[0]) {
			withLeaders++
		}
		if filled >= 2 && numeric > 0 && (len(line.cells[0]) > 0 || numeric > 1) {
			withNumbers, numbers = withNumbers+1, numbers+numeric
		}
	}
	return withLeaders >= 2 || withNumbers >= 3 || withNumbers == 2 && (numbers >= 4 || isMostOfTable) || isMostOfTable && records >= 3 && records*3 >= len(lines)*2
}

func (g *grid) isTable(mathShare float64) bool {
	const tallestCell, wideGap, sparsest = 30, 1.5, 6
	filledRows, fullRows, filled := 0, 0, 0
	lines, splitLines := make([]int, len(g.xs)), make([]int, len(g.xs))
	for _, places := range g.places {
		count := 0
		for x := range places {
			rows := g.rowsOf(places[x].words)
			if len(rows) > tallestCell {
				return false
			}
			count += min(len(rows), 1)
			lines[x] += len(rows)
			for _, r := range rows {
				if isSplit(r) && r.widestGap() > wideGap*r.size {
					splitLines[x]++
				}
			}
		}
		filled, filledRows = filled+count, filledRows+min(count, 1)
		if count >= 2 {
			fullRows++
		}
	}
	filledColumns := 0
	for x := range lines {
		// A column with columns of its own lacks some of its rules.
		if splitLines[x] >= 3 && splitLines[x]*3 > lines[x] {
			return false
		}
		filledColumns += min(lines[x], 1)
	}
	isDiagram := mathShare > mostMath && filled*3 < len(g.places)*filledColumns*2
	return !isDiagram && filledRows >= 2 && fullRows >= 1 && filled*sparsest >= filledRows*filledColumns
}

// takeTurned takes the words that lie in the grid from those of another direction, and returns the rest.
func (g *grid) takeTurned(words []*word, angle int16) []*word {
	bounds := Box{g.xs[0], g.ys[0], g.xs[len(g.xs)-1], g.ys[len(g.ys)-1]}
	return slices.DeleteFunc(words, func(w *word) bool {
		x, y := w.centre()
		x, y = upright(x, y, angle)
		if g.isMirrored {
			x = -x
		}
		// Slanted text is a watermark.
		if angle%90 != 0 || !bounds.Contains(x, y) {
			return false
		}
		p := g.placeAt(x, y)
		p.turned = append(p.turned, w)
		return true
	})
}

// mergeCells gives each place its owner, and moves the words of a cell to its first place.
func (g *grid) mergeCells() {
	for y, places := range g.places {
		for x := range places {
			first := &places[x]
			if first.owner != nil {
				continue
			}
			right, bottom := g.extent(x, y)
			for _, covered := range g.places[y:bottom] {
				for i := x; i < right; i++ {
					p := &covered[i]
					p.owner = first
					if p != first {
						first.words, first.turned = append(first.words, p.words...), append(first.turned, p.turned...)
						p.words, p.turned = nil, nil
					}
				}
			}
		}
	}
}

// extent finds where the cell that starts at a place ends. A missing rule joins two places only if their text is one.
func (g *grid) extent(x, y int) (right, bottom int) {
	const widestLeading = 1.5
	places := g.places[y]
	right = x + 1
	for right < len(places) && !places[right].isRuledLeft && places[right].owner == nil {
		right++
	}
	gather := func(places []place) (words []*word) {
		for i := range places {
			words = append(words, places[i].words...)
		}
		return words
	}
	if right > x+1 {
		for _, r := range g.rowsOf(gather(places[x:right])) {
			if isSplit(r) {
				right = g.endOfSegment(r, x, right)
			}
		}
	}
	above := g.rowsOf(gather(places[x:right]))
	for bottom = y + 1; bottom < len(g.places); bottom++ {
		below := g.places[bottom][x:right]
		if slices.ContainsFunc(below, func(p place) bool { return p.isRuledAbove || p.owner != nil }) ||
			slices.ContainsFunc(below[1:], func(p place) bool { return p.isRuledLeft }) {
			break
		}
		rows := g.rowsOf(gather(below))
		if len(rows) == 0 {
			continue
		}
		if len(above) > 0 && (rows[0].y-above[len(above)-1].y > widestLeading*rows[0].size || allNumeric(rows[0].words)) {
			// The empty places between two entries belong to neither.
			return right, y + 1
		}
		above = rows
	}
	return right, bottom
}

// endOfSegment returns the column after the row's first segment, if the next one starts in another column.
func (g *grid) endOfSegment(r *row, x, right int) int {
	start, end := slot(g.xs, r.x0()+ruleSlack), slot(g.xs, r.segments[0].x1-ruleSlack)+1
	next, _ := r.segments[1].words[0].centre()
	switch {
	case slot(g.xs, next) < end:
		return right
	case start > x:
		return x + 1
	}
	return min(max(end, x+1), right)
}

// block leaves out the rows and columns in which no text starts, such as those between double rules.
func (g *grid) block() *Block {
	g.mergeCells()
	isUsed := make([]bool, len(g.xs)-1)
	var rows [][]place
	for _, places := range g.places {
		hasText := false
		for x := range places {
			if !places[x].isEmpty() {
				isUsed[x], hasText = true, true
			}
		}
		if hasText {
			rows = append(rows, places)
		}
	}
	block := &Block{Kind: Table, Rows: make([][]Cell, len(rows))}
	type start struct{ row, column, index int }
	starts := map[*place]start{}
	for y, places := range rows {
		for x := range places {
			if !isUsed[x] {
				continue
			}
			owner := places[x].owner
			switch first, found := starts[owner]; {
			case !found:
				starts[owner] = start{y, x, len(block.Rows[y])}
				cell := g.newCell(owner.words)
				if len(owner.turned) > 0 {
					cell.Text = slices.Concat(cell.Text, Text{{Text: " "}}, (&arranger{spend: g.spend}).cellText(owner.turned))
				}
				block.Rows[y] = append(block.Rows[y], cell)
			case first.row == y:
				block.Rows[y][first.index].Columns++
			case first.column == x:
				block.Rows[first.row][first.index].Rows++
			}
		}
	}
	return block
}
