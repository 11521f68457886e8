package content

import (
	"slices"

	"foura-mcp/shared/convert/pdf/layout"
)

const white layout.Colour = 0xFFFFFF

// setAsideHidden moves the glyphs that a viewer does not show to Page.Hidden.
func (r *Reader) setAsideHidden() {
	r.revealScanText()
	r.hideByPaint()
	r.hideTiny()
	glyphs, kept := r.page.Glyphs, 0
	for i := range glyphs {
		g := &glyphs[i]
		if g.Style&(layout.Hidden|layout.Unpainted) == 0 || g.Style&layout.Field != 0 {
			glyphs[kept] = *g
			kept++
			continue
		}
		r.page.Hidden = append(r.page.Hidden, *g)
		if kept > 0 && g.Text != " " {
			markCut(&glyphs[kept-1], g)
		}
	}
	r.page.Glyphs = glyphs[:kept]
	if !slices.ContainsFunc(r.page.Hidden, func(g layout.Glyph) bool { return g.Text != " " && g.Text != "" }) {
		r.page.Hidden = nil
	}
}

// markCut ends a line with an ellipsis where an edge cuts it off, as that of a cell does.
func markCut(last, next *layout.Glyph) {
	const touching = 0.15
	gap := (next.X - last.X - last.Width) / last.Size
	isSameRun := last.Angle == 0 && next.Y == last.Y && next.Colour == last.Colour && next.Size == last.Size
	if isSameRun && next.Style&layout.Unpainted == 0 && last.Style&layout.Cut == 0 && -touching < gap && gap < touching {
		cutOff(last)
	}
}

func cutOff(last *layout.Glyph) {
	// Its other half may lie under the next cell's text.
	last.Text, last.Width, last.Style = last.Text+"…", last.Width/2, last.Style|layout.Cut
}

// revealScanText keeps unpainted text in a picture that has more of it than of painted text. It was recognised there.
func (r *Reader) revealScanText() {
	const slack = 10
	glyphs := r.page.Glyphs
	if !slices.ContainsFunc(glyphs, func(g layout.Glyph) bool { return g.Style&layout.Unpainted != 0 }) {
		return
	}
	for _, picture := range r.page.Pictures {
		if !r.file.Spend(2 * len(glyphs)) {
			return
		}
		box, lead := picture.Grown(slack, slack), 0
		for i := range glyphs {
			switch g := &glyphs[i]; {
			case !box.Contains(g.X, g.Y):
			case g.Style&layout.Unpainted != 0:
				lead++
			default:
				lead--
			}
		}
		for i := range glyphs {
			if g := &glyphs[i]; lead > 0 && g.Style&layout.Unpainted != 0 && box.Contains(g.X, g.Y) {
				g.Style, g.Colour = g.Style&^layout.Unpainted, layout.Mixed
			}
		}
	}
}

// hideByPaint finds the glyphs that were painted over, and those in the colour of their background.
func (r *Reader) hideByPaint() {
	const mostSteps = 1 << 22
	if len(r.patches) == maxPatches {
		return
	}
	// level holds the patches at the height of the last glyph, which most often is that of the next.
	var level []patch
	lastY, steps := 0.0, 0
	for i := 0; i < len(r.page.Glyphs) && steps < mostSteps; i++ {
		g := &r.page.Glyphs[i]
		x, y := g.Centre()
		if i == 0 || y != lastY {
			level, lastY, steps = level[:0], y, steps+len(r.patches)
			for _, p := range r.patches {
				if p.Y0 <= y && y <= p.Y1 {
					level = append(level, p)
				}
			}
		}
		steps += len(level)
		if isLost(g, i, x, level) {
			g.Style |= layout.Hidden
		}
	}
	r.file.Spend(steps)
}

// isLost judges the glyph of this index, whose middle is at x, by the patches at its height.
func isLost(g *layout.Glyph, index int, x float64, level []patch) bool {
	const letterHeight = 0.6
	background := white
	for _, p := range level {
		isTall := p.Height() > letterHeight*g.Size
		switch {
		case x < p.X0 || x > p.X1:
		case p.glyphsBefore <= index && isTall:
			background = p.colour
		case p.glyphsBefore <= index && p.colour != background, p.colour == layout.Mixed:
			// A picture over text may be a scan of it.
			background = layout.Mixed
		case p.glyphsBefore > index && isTall:
			return true
		}
	}
	return g.Colour.Resembles(background)
}

// hideTiny finds type too small to read, on a page where that is not just the scale of the drawing.
func (r *Reader) hideTiny() {
	const smallest = 1.2
	isTiny := func(g *layout.Glyph) bool { return g.Size < smallest && g.Colour < layout.Mixed }
	const readable = 5
	hasReadable := slices.ContainsFunc(r.page.Glyphs, func(g layout.Glyph) bool { return g.Size > readable })
	for i := range r.page.Glyphs {
		if g := &r.page.Glyphs[i]; hasReadable && isTiny(g) {
			g.Style |= layout.Hidden
		}
	}
}
