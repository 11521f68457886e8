package layout

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"
)

// narrowestGutter is the least gap, in ems, that may part two columns. It is more than one monospaced space.
const narrowestGutter = 0.75

// A row is the words on one baseline, from the start of the line to its end.
type row struct {
	words    []*word
	segments []segment
	// y and size are those of most of its text.
	y, size float64
}

// A segment is a part of a row with no wide gap or rule in it.
type segment struct {
	words  []*word
	x0, x1 float64
}

func (r *row) x0() float64 { return r.segments[0].x0 }
func (r *row) x1() float64 { return r.segments[len(r.segments)-1].x1 }

func (s segment) width() float64 { return s.x1 - s.x0 }

func wordsOf(rows []*row) []*word {
	var words []*word
	for _, r := range rows {
		words = append(words, r.words...)
	}
	return words
}

// rowsOf sorts words into rows, from the top down. The rows take over the slice.
func (a *arranger) rowsOf(words []*word) []*row {
	const sameRow, mostSizeRatio = 0.5, 1.4
	if !a.spend(len(words) * 4 * wordCost) {
		return nil
	}
	slices.SortFunc(words, func(v, w *word) int { return cmp.Or(cmp.Compare(v.y, w.y), v.order-w.order) })
	var rows []*row
	for len(words) > 0 {
		anchor, end := words[0], 1
		for ; end < len(words) && anchor.table == nil && words[end].table == nil; end++ {
			w := words[end]
			if w.y-anchor.y > sameRow*min(max(w.size, anchor.size), mostSizeRatio*min(w.size, anchor.size)) {
				break
			}
			if w.size > anchor.size {
				anchor = w
			}
		}
		rows = append(rows, a.newRow(words[:end:end]))
		words = words[end:]
	}
	return rows
}

func (a *arranger) newRow(words []*word) *row {
	slices.SortFunc(words, func(v, w *word) int { return cmp.Or(cmp.Compare(v.x0, w.x0), v.order-w.order) })
	r := &row{words: withoutOverprints(words)}
	// This is the majority vote of Boyer and Moore, with a vote for each letter.
	lead := 0
	for _, w := range r.words {
		if w.size == r.size {
			lead += len(w.text)
		} else if lead -= len(w.text); lead <= 0 {
			r.y, r.size, lead = w.y, w.size, -lead
		}
	}
	start, x1, isOnePiece := 0, r.words[0].x1, isStretched(r.words)
	space := spaceOf(r.words)
	for i := 1; i <= len(r.words); i++ {
		if i == len(r.words) || !isOnePiece && a.startsSegment(r.words[i-1], r.words[i], x1, space) {
			r.segments = append(r.segments, segment{r.words[start:i:i], r.words[start].x0, x1})
			start = i
		}
		if i < len(r.words) {
			x1 = max(x1, r.words[i].x1)
		}
	}
	return r
}

// isStretched reports whether a row is justified prose with wide spaces: its words differ in width, and its gaps do not.
func isStretched(words []*word) bool {
	const tolerance, wideSpace, widestSpace, afterSentence = 0.05, 0.7, 3, 2
	even, midSentence, evenGap, widestGap := 0, 0, 0.0, 0.0
	for i := 1; i < len(words); i++ {
		w, before := words[i], words[i-1]
		gap := (w.x0 - before.x1) / words[0].size
		if max(w.order-before.order, before.order-w.order) != 1 {
			return false // It runs through two columns.
		}
		widestGap = max(widestGap, gap)
		if isMidSentence(w) {
			midSentence++
		}
		if i > 1 && gap > wideSpace && math.Abs(gap-(before.x0-words[i-2].x1)/words[0].size) < tolerance && before.text != words[i-2].text {
			even, evenGap = even+1, gap
		}
	}
	return widestGap < min(widestSpace, afterSentence*evenGap) && even*2 >= len(words)-2 && midSentence*2 >= len(words)
}

// withoutOverprints drops the copies of text that is drawn more than once, for boldness or as a shadow.
func withoutOverprints(words []*word) []*word {
	kept := words[:1]
	for _, w := range words[1:] {
		last := kept[len(kept)-1]
		shift := min(overprintShift*w.size, (w.x1-w.x0)/2)
		switch {
		case w.x0 > last.x1-shift || math.Abs(w.y-last.y) > 2*overprintShift*w.size:
			kept = append(kept, w)
		case w.x1 < last.x1+shift && strings.Contains(last.text, w.text):
		case w.x0 < last.x0+shift && strings.HasPrefix(w.text, last.text):
			kept[len(kept)-1] = w
		default:
			kept = append(kept, w)
		}
	}
	return kept
}

// spaceOf is the width of the spaces in a row of prose, or zero if it has too few to tell.
func spaceOf(words []*word) float64 {
	const fewestSpaces = 3
	narrowest, count := math.Inf(1), 0
	for i, w := range words[1:] {
		if gap := w.x0 - words[i].x1; gap > narrowestSpace*w.size && gap < w.size && isMidSentence(w) {
			narrowest, count = min(narrowest, gap), count+1
		}
	}
	if count < fewestSpaces {
		return 0
	}
	return narrowest
}

// startsSegment reports whether a word starts a new segment, after one that ends at x1. A gap that is as wide
// as the row's space is one, whether or not it was drawn. After a sentence there may be two.
func (a *arranger) startsSegment(before, w *word, x1, space float64) bool {
	const widerThanKerning, sameWidth = 0.25, 0.1
	if before.style&Cut != 0 {
		return true
	}
	size, narrowest := min(w.size, before.size), narrowestGutter
	if w.isIndex || before.isIndex {
		size = max(w.size, before.size)
	} else if a.drawsSpaces && !a.isSpaced(before, w) {
		narrowest = widerThanKerning
	}
	if w.order == before.order+1 && space > 0 {
		if endsClause(before.text) {
			space *= 2
		}
		narrowest = max(narrowest, space/size+sameWidth)
	}
	gap := (w.x0 - x1) / size
	if gap > narrowest {
		// Accounts set the currency sign at the far side of its cell.
		return !isCurrencySign(before.text) || !IsNumeric(w.text)
	}
	_, y := w.centre()
	return gap > narrowestSpace && a.hasRule(x1, w.x0, y)
}

// isSpaced reports whether a gap is explained by a space character, or needs none.
func (a *arranger) isSpaced(before, w *word) bool {
	return w.afterSpace || a.isMirrored && before.afterSpace || w.isTracked || (w.style|before.style)&(Math|Field) != 0 ||
		isChineseOrJapanese(lastRune(before.text)) || isChineseOrJapanese(firstRune(w.text))
}

// hasRule reports whether a vertical rule passes between x0 and x1 at this height.
func (a *arranger) hasRule(x0, x1, y float64) bool {
	first := sort.Search(len(a.verticals), func(i int) bool { return a.verticals[i].at >= x0 })
	for _, v := range a.verticals[first:] {
		if v.at > x1 || !a.spend(1) {
			break
		}
		if v.from <= y && y <= v.to {
			return true
		}
	}
	return false
}

// styleShare gives the part of the text that has a style.
func styleShare(words []*word, style Style) float64 {
	styled, all := 0, 0
	for _, w := range words {
		all += len(w.text)
		if w.style&style != 0 {
			styled += len(w.text)
		}
	}
	return float64(styled) / float64(max(all, 1))
}

func firstRune(text string) rune {
	c, _ := utf8.DecodeRuneInString(text)
	return c
}

func lastRune(text string) rune {
	c, _ := utf8.DecodeLastRuneInString(text)
	return c
}

func isCurrencySign(text string) bool {
	c, size := utf8.DecodeRuneInString(text)
	return size == len(text) && unicode.Is(unicode.Sc, c)
}

// IsNumeric reports whether text has digits and no letters, as amounts and dates do.
func IsNumeric(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit) && !strings.ContainsFunc(text, unicode.IsLetter)
}

func allNumeric(words []*word) bool {
	hasNumber := false
	for _, w := range words {
		if strings.ContainsFunc(w.text, unicode.IsLetter) {
			return false
		}
		hasNumber = hasNumber || IsNumeric(w.text)
	}
	return hasNumber
}

// isChineseOrJapanese includes their punctuation. Those scripts put no spaces between words.
func isChineseOrJapanese(c rune) bool {
	return c >= '\u2E80' && (c <= '\u30FF' || unicode.Is(unicode.Han, c) || '\uFF00' <= c && c <= '\uFF9F')
}

// median sorts the values. It is zero if there are none.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}
