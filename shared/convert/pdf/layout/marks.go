package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Spacing accents, which TeX draws over a letter, and the combining marks that they stand for.
var (
	spacingAccents   = []rune("`´ˆ˜¯˘˙¨˚˝ˇ¸˛")
	combiningAccents = []rune("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030A\u030B\u030C\u0327\u0328")
)

// attachMarks moves each accent or vowel mark into the text of the letter that it is drawn on.
func attachMarks(glyphs []Glyph) []Glyph {
	const reach, longestCluster = 3, 32
	for i := range glyphs {
		mark := &glyphs[i]
		text, isSpacing := combiningForm(mark.Text)
		if text == "" {
			continue
		}
		// A right-to-left mark comes before its letter if the line is drawn from the left, and after it if not.
		ahead := 1
		if isDrawnLeftwards(glyphs[max(i-reach, 0):min(i+reach+1, len(glyphs))]) {
			ahead = -1
		}
		var base *Glyph
		for distance := 1; distance <= reach && base == nil; distance++ {
			for _, at := range [...]int{i + ahead*distance, i - ahead*distance} {
				if 0 <= at && at < len(glyphs) && base == nil && glyphs[at].carries(mark, isSpacing) {
					base = &glyphs[at]
				}
			}
		}
		if base != nil && len(base.Text) < longestCluster {
			base.Text = norm.NFC.String(strings.Replace(base.Text, "ı", "i", 1) + text)
			*mark = Glyph{}
		}
	}
	return slices.DeleteFunc(glyphs, func(g Glyph) bool { return g.Size == 0 })
}

func isDrawnLeftwards(glyphs []Glyph) bool {
	steps := 0
	var last *Glyph
	for i := range glyphs {
		g := &glyphs[i]
		if !isRightToLeft(firstRune(g.Text)) {
			continue
		}
		if last != nil {
			steps += cmp.Compare(g.X, last.X)
		}
		last = g
	}
	return steps < 0
}

// combiningForm returns "" if the text is no mark.
func combiningForm(text string) (_ string, isSpacing bool) {
	if text == "" || text[0] < utf8.RuneSelf && text[0] != '`' {
		return "", false
	}
	c, size := utf8.DecodeRuneInString(text)
	if i := slices.Index(spacingAccents, c); i >= 0 && size == len(text) {
		return string(combiningAccents[i]), true
	}
	if strings.ContainsFunc(text, func(c rune) bool { return !unicode.Is(unicode.Mn, c) }) {
		return "", false
	}
	return text, false
}

func (g *Glyph) carries(mark *Glyph, isSpacing bool) bool {
	const slack, overhang, negation = 0.05, 0.8, "\u0338"
	own, _ := combiningForm(g.Text)
	if g.Text == "" || g.Text == " " || own != "" || g.Angle != mark.Angle || math.Abs(g.Y-mark.Y) > g.Size {
		return false
	}
	// A mark with no width hangs back over the letter before it, except for these, which hang forward.
	x := mark.X + mark.Width/2
	switch {
	case isSpacing:
	case rightToLeftBalance(g.Text) > 0:
		return g.X-overhang*g.Size <= x && x+slack*g.Size <= g.X+g.Width
	case mark.Text == negation:
		x += slack * g.Size
	default:
		x -= slack * g.Size
	}
	return g.X <= x && x <= g.X+g.Width
}
