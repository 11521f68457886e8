package pdf

import "math"

// gap is what separates the next glyph from the last. Of several asked for, the widest wins.
type gap int

const (
	noGap gap = iota
	wordGap
	lineGap
	paragraphGap
)

// Distances between two glyphs, as fractions of the font size.
const (
	narrowestSpace   = 0.15
	widestOverlap    = 1
	closestLines     = 0.6
	closestParagraph = 1.8
)

// layout keeps glyphs in the order they are drawn, which is nearly always the order of reading. A
// PDF need not hold spaces or line breaks, so it infers them from where the glyphs stand.
type layout struct {
	out     []byte
	pending gap
	// endX, endY and height describe the last glyph.
	endX, endY, height float64
	// sinceMove counts the glyphs since the position was last set.
	sinceMove int
}

func (l *layout) separate(g gap) {
	l.pending = max(l.pending, g)
}

// place adds a glyph, given the transformation from its own square to the page.
func (l *layout) place(g glyph, at matrix) {
	em, height := math.Hypot(at[0], at[1]), math.Hypot(at[2], at[3])
	dx, dy := at[4]-l.endX, at[5]-l.endY
	along := (dx*at[0] + dy*at[1]) / (em * em)
	across := math.Abs(dy*at[0]-dx*at[1]) / (em * max(height, l.height))
	switch {
	case across > closestParagraph:
		l.separate(paragraphGap)
	case across > closestLines:
		l.separate(lineGap)
	case along > narrowestSpace, along < -widestOverlap:
		l.separate(wordGap)
	}
	l.endX, l.endY, l.height = at[4]+g.width*at[0], at[5]+g.width*at[1], height
	l.sinceMove++

	switch g.text {
	case "":
	case " ":
		l.separate(wordGap)
	default:
		if len(l.out) > 0 {
			l.out = append(l.out, [...]string{"", " ", "\n", "\n\n"}[l.pending]...)
		}
		l.out, l.pending = append(l.out, g.text...), noGap
	}
}
