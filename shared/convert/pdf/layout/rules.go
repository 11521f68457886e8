package layout

import (
	"cmp"
	"slices"
)

// ruleSlack is the distance, in points, within which two rules touch or are the same.
const ruleSlack = 2.0

// A rule is a line at one coordinate, which runs along the other.
type rule struct{ at, from, to float64 }

// A lattice is a set of rules that touch one another.
type lattice struct {
	horizontals, verticals []rule
	Box
}

// takeRuledTables returns the words, with those of each ruled table replaced by one that stands for it.
// It also takes the words of other directions that are in the table's cells.
func (a *arranger) takeRuledTables(boxes []Box, angle int16, directions map[int16][]*word) []*word {
	var horizontals, verticals []rule
	for _, box := range boxes {
		box = a.toWordSpace(box, angle)
		if box.X1-box.X0 > box.Y1-box.Y0 {
			horizontals = append(horizontals, rule{(box.Y0 + box.Y1) / 2, box.X0, box.X1})
		} else {
			verticals = append(verticals, rule{(box.X0 + box.X1) / 2, box.Y0, box.Y1})
		}
	}
	a.horizontals, a.verticals = joinRules(horizontals), joinRules(verticals)
	words := slices.Clone(a.words)
	for _, l := range a.latticesOf(a.horizontals, a.verticals) {
		if !a.spend(len(words) * wordCost) {
			break
		}
		a.withHeaderAbove(l, words)
		isInside := func(w *word) bool { return l.Contains(w.centre()) }
		var inside []*word
		for _, w := range words {
			if isInside(w) {
				inside = append(inside, w)
			}
		}
		g := a.newGrid(l, inside)
		if g == nil {
			continue
		}
		for other, turned := range directions {
			if other != angle && a.spend(len(turned)*wordCost) {
				directions[other] = g.takeTurned(turned, angle-other)
			}
		}
		table := &word{x0: l.X0, x1: l.X1, y: l.Y0, size: inside[0].size, order: inside[0].order, table: g.block()}
		a.orderColumns(table.table, inside)
		table.table.Size, table.table.Box = inside[len(inside)/2].size, l.Box
		words = append(slices.DeleteFunc(words, isInside), table)
	}
	return words
}

// joinRules makes one rule of the pieces that lie in line, and drops those too short to bound a cell.
func joinRules(pieces []rule) []rule {
	const shortest = 5
	slices.SortFunc(pieces, func(r, s rule) int { return cmp.Compare(r.at, s.at) })
	var rules []rule
	for len(pieces) > 0 {
		at, end := pieces[0].at, 1
		for end < len(pieces) && pieces[end].at-at <= ruleSlack {
			end++
		}
		slices.SortFunc(pieces[:end], func(r, s rule) int { return cmp.Compare(r.from, s.from) })
		for i, piece := range pieces[:end] {
			if last := len(rules) - 1; i > 0 && piece.from <= rules[last].to+ruleSlack {
				rules[last].to = max(rules[last].to, piece.to)
			} else {
				rules = append(rules, rule{at, piece.from, piece.to})
			}
		}
		pieces = pieces[end:]
	}
	return slices.DeleteFunc(rules, func(r rule) bool { return r.to-r.from < shortest })
}

func (r rule) reaches(at float64) bool { return r.from-ruleSlack <= at && at <= r.to+ruleSlack }

// latticesOf groups the rules, and gives the smallest lattice first, since it may lie in a frame.
func (a *arranger) latticesOf(horizontals, verticals []rule) []*lattice {
	// More rules than this are a drawing.
	const mostPairs = 1 << 20
	if pairs := len(horizontals) * len(verticals); pairs > mostPairs || !a.spend(pairs) {
		return nil
	}
	parents := make([]int, len(horizontals)+len(verticals))
	for i := range parents {
		parents[i] = i
	}
	root := func(i int) int {
		for parents[i] != i {
			parents[i] = parents[parents[i]]
			i = parents[i]
		}
		return i
	}
	for i, h := range horizontals {
		for j, v := range verticals {
			if h.reaches(v.at) && v.reaches(h.at) {
				parents[root(len(horizontals)+j)] = root(i)
			}
		}
	}
	var lattices []*lattice
	byRoot := map[int]*lattice{}
	for i, h := range horizontals {
		l := byRoot[root(i)]
		if l == nil {
			l = &lattice{Box: Box{h.from, h.at, h.to, h.at}}
			byRoot[root(i)], lattices = l, append(lattices, l)
		}
		l.horizontals, l.Box = append(l.horizontals, h), Box{min(l.X0, h.from), l.Y0, max(l.X1, h.to), h.at}
	}
	for j, v := range verticals {
		if l := byRoot[root(len(horizontals)+j)]; l != nil {
			l.verticals, l.Y0, l.Y1 = append(l.verticals, v), min(l.Y0, v.from), max(l.Y1, v.to)
		}
	}
	lattices = slices.DeleteFunc(lattices, func(l *lattice) bool { return len(l.verticals) == 0 })
	slices.SortStableFunc(lattices, func(l, m *lattice) int {
		return cmp.Compare((l.X1-l.X0)*(l.Y1-l.Y0), (m.X1-m.X0)*(m.Y1-m.Y0))
	})
	return lattices
}

// boundaries gives the places of rules that are in order, with the two ends if no rule is there.
func boundaries(rules []rule, low, high float64) []float64 {
	places := []float64{low}
	for _, r := range rules {
		if r.at > places[len(places)-1]+ruleSlack && r.at < high-ruleSlack {
			places = append(places, r.at)
		}
	}
	return append(places, high)
}
