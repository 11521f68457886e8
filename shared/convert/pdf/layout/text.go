package layout

import (
	"slices"
	"strings"
	"unicode"
)

// lineText joins the words of one line.
func (a *arranger) lineText(words []*word) Text {
	if a.isMirrored {
		words = slices.Clone(words)
		slices.Reverse(words)
	}
	words = unstackIndices(words)
	var line textBuilder
	for i, w := range words {
		if i > 0 && a.hasSpace(words[i-1], w) {
			line.addSpace(w.span())
		}
		line.add(w.span())
	}
	text := line.finish()
	hasMath := styleShare(words, Math) > 0
	for i := range text {
		text[i].Text = shortenLeaders(text[i].Text)
		if hasMath {
			text[i].Text = compoundSigns.Replace(text[i].Text)
		}
	}
	return logicalOrder(text, a.isMirrored)
}

func (w *word) span() Span { return Span{w.text, w.url, w.isSuperscript, w.style&Struck != 0} }

// compoundSigns are those that TeX builds from two glyphs.
var compoundSigns = strings.NewReplacer("↦→", "↦", "↦−→", "⟼", "↪→", "↪", "←↩", "↩", "−→", "⟶", "←−", "⟵", "=⇒", "⟹",
	"⇐⇒", "⟺", "⇐=", "⟸", "∼=", "≅", "=∼", "≅", "/∈", "∉", "∈/", "∉")

// unstackIndices puts a superscript and the subscript under it one after the other.
func unstackIndices(words []*word) []*word {
	if !slices.ContainsFunc(words, func(w *word) bool { return w.isSuperscript }) {
		return words
	}
	words = slices.Clone(words)
	for start := 0; start < len(words); start++ {
		end := start
		for end < len(words) && words[end].isIndex {
			end++
		}
		slices.SortFunc(words[start:end], func(v, w *word) int { return v.order - w.order })
		start = end
	}
	return words
}

// hasSpace reports whether there is a space between two words, given from left to right.
func (a *arranger) hasSpace(left, right *word) bool {
	const widestJustification = 0.5
	gap := right.x0 - left.x1
	if a.isMirrored {
		gap = left.x0 - right.x1
	}
	gap /= max(left.size, right.size)
	follows := right.order == left.order+1
	switch {
	case right.isTracked && follows:
		return false
	case gap < -widestKern:
		// Text that overlaps is not one word, except in a formula or a logo.
		return left.isIndex == right.isIndex && (left.isIndex || (left.style|right.style)&Math == 0)
	case !left.isIndex && left.size < right.size && right.y-left.y > lowestSuperscript*right.size && IsNumeric(left.text):
		// This is the number before a footnote.
		return true
	case right.afterSpace && follows:
		return gap > narrowestDrawnSpace
	case isChineseOrJapanese(lastRune(left.text)) && isChineseOrJapanese(firstRune(right.text)):
		return gap > widestJustification
	}
	return gap > narrowestSpace || (left.style^right.style)&Field != 0
}

const shortLeader = " … "

// shortenLeaders cuts down the rows of dots that lead to a page number.
func shortenLeaders(text string) string {
	for _, leader := range [...]string{". . . . .", "....."} {
		if !strings.Contains(text, leader) {
			continue
		}
		var short strings.Builder
		for {
			before, after, found := strings.Cut(text, leader)
			if !found {
				break
			}
			short.WriteString(strings.TrimRight(before, " ") + shortLeader)
			text = strings.TrimLeft(after, ". ")
		}
		text = short.String() + text
	}
	return text
}

// A textBuilder joins neighbouring spans of the same kind.
type textBuilder struct {
	spans Text
	// open is the last span, whose text is still in letters.
	open    Span
	letters []byte
}

func (b *textBuilder) add(spans ...Span) {
	for _, span := range spans {
		if span.URL != b.open.URL || span.IsSuperscript != b.open.IsSuperscript || span.IsStruck != b.open.IsStruck {
			b.finish()
			b.open = span
		}
		b.letters = append(b.letters, span.Text...)
	}
}

// addSpace keeps the space within a link, or within struck-out text, that goes on after it.
func (b *textBuilder) addSpace(next Span) {
	space := Span{Text: " ", IsStruck: next.IsStruck && b.open.IsStruck}
	if next.URL == b.open.URL {
		space.URL = next.URL
	}
	b.add(space)
}

func (b *textBuilder) finish() Text {
	if len(b.letters) > 0 {
		b.open.Text = string(b.letters)
		b.spans, b.letters = append(b.spans, b.open), b.letters[:0]
	}
	return b.spans
}

// addWrapped adds a line that goes on from the one before, and mends a word that was divided between them.
func (a *arranger) addWrapped(b *textBuilder, line Text) {
	const longestWord = 64
	if len(b.letters) == 0 || len(line) == 0 {
		b.add(line...)
		return
	}
	before := string(b.letters[max(len(b.letters)-longestWord, 0):])
	before = before[strings.LastIndexAny(before, " \n")+1:]
	after, _, _ := strings.Cut(line[0].Text, " ")
	end := lastRune(before)
	stem := strings.TrimSuffix(before, string(end))
	isHyphen := (end == '-' || end == '‐') && stem != ""
	switch {
	case end == '\u00AD', isHyphen && a.isDivided(stem, after):
		b.letters = b.letters[:len(b.letters)-len(string(end))]
	case isHyphen, (end == '–' || end == '—') && stem != "",
		isChineseOrJapanese(end) && isChineseOrJapanese(firstRune(after)):
	case strings.Contains(before, "://") && (end == '/' || end == '_' || end == '=') && !unicode.IsUpper(firstRune(after)):
	default:
		b.addSpace(line[0])
	}
	b.add(line...)
}

// isDivided tells a word that was divided at the end of a line from a compound with a hyphen of its own.
func (a *arranger) isDivided(stem, rest string) bool {
	if !unicode.IsLetter(lastRune(stem)) || !unicode.IsLower(firstRune(rest)) || strings.ContainsAny(stem+rest, "/0123456789") {
		return false
	}
	if a.vocabulary == nil {
		a.vocabulary = make(map[string]bool, len(a.words))
		for i, w := range a.words {
			// The halves of divided words are no words.
			if !strings.HasSuffix(w.text, "-") && (i == 0 || !strings.HasSuffix(a.words[i-1].text, "-")) {
				a.vocabulary[bareWord(w.text)] = true
			}
		}
	}
	const shortestPart = 4
	stem, rest = bareWord(stem), bareWord(rest)
	areWords := min(len(stem), len(rest)) >= shortestPart && a.vocabulary[stem] && a.vocabulary[rest]
	return a.vocabulary[stem+rest] || !a.vocabulary[stem+"-"+rest] && !areWords
}

func bareWord(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(c rune) bool { return !unicode.IsLetter(c) }))
}
