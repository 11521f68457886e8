package layout

import (
	"cmp"
	"slices"
	"sort"
)

// strikeOut marks the upright glyphs of one direction that a rule runs through, and returns the other rules.
// A rule that goes on well beyond the text is a line of a table or a chart.
func strikeOut(glyphs []Glyph, rules []Box, angle int16, spend func(int) bool) []Box {
	// These are in ems, but for the share of the rule that must lie on text.
	const lowest, highest, thickest, onText = 0.15, 0.48, 0.2, 0.6
	type stroke struct {
		Box
		index int
		// covered is the width of the glyphs that it runs through.
		covered float64
	}
	var strokes []stroke
	for i, rule := range rules {
		if box := rule.upright(angle); box.Width() > box.Height() {
			strokes = append(strokes, stroke{Box: box, index: i})
		}
	}
	middle := func(s stroke) float64 { return (s.Y0 + s.Y1) / 2 }
	slices.SortFunc(strokes, func(s, t stroke) int { return cmp.Compare(middle(s), middle(t)) })
	var hits [][2]int
	first, last := 0, Glyph{}
	for i := 0; i < len(glyphs) && len(strokes) > 0; i++ {
		g := &glyphs[i]
		if g.Y != last.Y || g.Size != last.Size {
			first = sort.Search(len(strokes), func(j int) bool { return middle(strokes[j]) >= g.Y-highest*g.Size })
			last = *g
		}
		for j := first; j < len(strokes) && middle(strokes[j]) <= g.Y-lowest*g.Size && spend(1); j++ {
			s, x := &strokes[j], g.X+g.Width/2
			if g.Angle == angle && g.Style&Math == 0 && s.X0 <= x && x <= s.X1 && s.Height() <= thickest*g.Size {
				s.covered, hits = s.covered+g.Width, append(hits, [2]int{i, j})
				break
			}
		}
	}
	if hits == nil {
		return rules
	}
	rules = slices.Clone(rules)
	for _, hit := range hits {
		if g, s := &glyphs[hit[0]], strokes[hit[1]]; s.covered >= onText*s.Width() && g.Text != " " {
			g.Style, rules[s.index] = g.Style|Struck, Box{}
		}
	}
	return slices.DeleteFunc(rules, func(rule Box) bool { return rule == Box{} })
}
