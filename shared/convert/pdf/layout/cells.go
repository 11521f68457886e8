package layout

import "slices"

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
	switch {
	case slot(g.xs, r.segments[1].x0+ruleSlack) < end:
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
				text := g.cellText(owner.words)
				if len(owner.turned) > 0 {
					text = slices.Concat(text, Text{{Text: " "}}, (&arranger{spend: g.spend}).cellText(owner.turned))
				}
				block.Rows[y] = append(block.Rows[y], Cell{Text: text, Columns: 1, Rows: 1})
			case first.row == y:
				block.Rows[y][first.index].Columns++
			case first.column == x:
				block.Rows[first.row][first.index].Rows++
			}
		}
	}
	return block
}
