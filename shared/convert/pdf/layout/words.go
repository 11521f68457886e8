package layout

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Distances between glyphs, in ems.
const (
	narrowestSpace = 0.13
	// narrowestDrawnSpace applies where the page draws a space character.
	narrowestDrawnSpace = 0.03
	widestKern          = 0.35
	lowestSuperscript   = 0.2
	middleOfLetters     = 0.3
	// overprintShift is how far a second copy of a glyph may be moved to make it look bold.
	overprintShift = 0.12
)

// A word is a run of glyphs in one style with no space in it. Two words that touch read as one.
type word struct {
	// text runs from left to right, whatever its script.
	text, url       string
	x0, x1, y, size float64
	// order is the word's place in the order of drawing.
	order  int
	style  Style
	colour Colour
	level  uint8
	// afterSpace is set if a space was drawn before it, and isTracked if it goes on a word with spaced-out letters.
	afterSpace, isTracked bool
	// isIndex is set for small type that is raised or lowered.
	isIndex, isSuperscript bool
	// table is set if this is no word but a whole ruled table, whose top is at y.
	table *Block
}

func (w *word) centre() (x, y float64) {
	return (w.x0 + w.x1) / 2, w.y - middleOfLetters*w.size
}

// wordsByAngle groups glyphs, each in the upright coordinates of its own direction, into words.
func wordsByAngle(glyphs []Glyph) map[int16][]*word {
	glyphs = attachMarks(glyphs)
	directions := map[int16][]*word{}
	for len(glyphs) > 0 {
		angle, end := glyphs[0].Angle, 1
		for end < len(glyphs) && glyphs[end].Angle == angle {
			end++
		}
		directions[angle] = appendWords(directions[angle], glyphs[:end])
		glyphs = glyphs[end:]
	}
	for _, words := range directions {
		markTracking(words)
		lowerHangingSigns(words)
	}
	return directions
}

func appendWords(words []*word, glyphs []Glyph) []*word {
	var (
		text       strings.Builder
		start      int
		current    *word
		last       *Glyph
		line       baseline
		afterSpace bool
	)
	for i := range glyphs {
		g := &glyphs[i]
		if g.Text == " " {
			afterSpace = true
			continue
		}
		if last != nil && g.overprints(last) || g.Text == "" && (last == nil || !g.extends(last, afterSpace)) {
			continue
		}
		if current == nil || !g.extends(last, afterSpace) {
			current = &word{x0: g.X, x1: g.X, size: g.Size, order: len(words), style: g.Style, afterSpace: afterSpace}
			current.colour, current.level = g.Colour, g.Level
			line.place(current, g, last)
			words, start = append(words, current), text.Len()
		}
		text.WriteString(visualOrder(g.Text))
		current.text, current.x1 = text.String()[start:], max(current.x1, g.X+g.Width)
		current.style |= g.Style & Cut
		last, afterSpace = g, false
	}
	return words
}

func (g *Glyph) overprints(last *Glyph) bool {
	return math.Abs(g.X-last.X) < min(overprintShift*g.Size, g.Width/2) && math.Abs(g.Y-last.Y) < overprintShift*g.Size && g.Text == last.Text
}

func (g *Glyph) extends(last *Glyph, afterSpace bool) bool {
	const sameLine, sameSize = 0.1, 0.05
	gap, space := (g.X-last.X-last.Width)/g.Size, narrowestSpace
	if afterSpace {
		space = narrowestDrawnSpace
	}
	return -widestKern < gap && gap < space && g.X >= last.X && g.Style&^(Italic|Cut) == last.Style&^Italic &&
		math.Abs(g.Y-last.Y) < sameLine*g.Size && math.Abs(g.Size-last.Size) < sameSize*g.Size
}

// A baseline follows a line as it is drawn, so that its indices, and the words of a skewed scan, stay on it.
type baseline struct {
	// y is given to the line's words. drawnY and size are those of its last word of full size.
	y, drawnY, size float64
}

func (b *baseline) place(w *word, g, last *Glyph) {
	const smaller, smallest, furthestIndex, drift = 0.87, 0.48, 0.6, 0.15
	rise := (b.drawnY - g.Y) / b.size
	follows := last != nil && math.Abs(g.X-last.X-last.Width) < b.size
	// A raised letter that overlaps the one before is part of a logo.
	isTuckedIn := follows && g.X < last.X+last.Width-drift*b.size && (g.Style|last.Style)&Math == 0
	switch {
	case follows && g.Size < smaller*b.size && g.Size > smallest*b.size && math.Abs(rise) < furthestIndex:
		w.y, w.isIndex, w.isSuperscript = b.y, true, rise > lowestSuperscript && !isTuckedIn
		return
	case !follows || math.Abs(rise) > drift:
		b.y = g.Y
	}
	w.y, b.drawnY, b.size = b.y, g.Y, g.Size
}

// lowerHangingSigns puts on their line the large signs, such as roots and sums, which TeX hangs from a point above it.
func lowerHangingSigns(words []*word) {
	const highest, furthest = 1.8, 1.0
	for i := len(words) - 2; i >= 0; i-- {
		sign, next := words[i], words[i+1]
		if sign.style&Math == 0 || strings.ContainsFunc(sign.text, unicode.IsLetter) {
			continue
		}
		if drop := next.y - sign.y; 0 < drop && drop < highest*sign.size && !sign.isIndex && math.Abs(next.x0-sign.x1) < furthest*sign.size {
			sign.y = next.y
		}
	}
}

// markTracking finds words whose letters are spaced out evenly, as in a title.
func markTracking(words []*word) {
	const fewestLetters, widestTracking, tolerance = 4, 0.45, 0.12
	isLetter := func(w *word) bool {
		// Kerning may close the gap between two of the letters.
		return utf8.RuneCountInString(w.text) <= 2 && unicode.IsLetter(firstRune(w.text)) && w.style&Math == 0
	}
	gap := func(i int) float64 { return (words[i].x0 - words[i-1].x1) / words[i].size }
	for start := 0; start < len(words); {
		end := start + 1
		for end < len(words) && isLetter(words[end-1]) && isLetter(words[end]) && !words[end].afterSpace &&
			words[end].y == words[start].y && gap(end) < widestTracking && math.Abs(gap(end)-gap(start+1)) < tolerance {
			end++
		}
		pairs := 0
		for _, w := range words[start:end] {
			pairs += utf8.RuneCountInString(w.text) - 1
		}
		// A short word is believed if it follows one that was spaced out.
		if end-start >= fewestLetters+pairs && pairs <= 1 || pairs == 0 && start > 0 && words[start-1].isTracked {
			for _, w := range words[start+1 : end] {
				w.isTracked = true
			}
		}
		start = end
	}
}
