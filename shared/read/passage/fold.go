package passage

import (
	"bytes"
	"context"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"
)

// foldWindow is how many bytes of a text are folded at a time, so that a search takes little memory however long that is.
const foldWindow = 32 << 10

// A folded text is a window on a source, with its case, spaces, quotes and dashes evened out.
// It remembers where each byte came from.
type folded struct {
	source []byte
	// read is how much of the source has been folded.
	read int
	text []byte
	// shifts has an entry at the start, and wherever the distance between the two texts changes.
	shifts   []shift
	wasSpace bool
}

type shift struct{ folded, source int }

// extend folds about that many more bytes of the source.
func (f *folded) extend(bytes int) {
	for end := min(f.read+bytes, len(f.source)); f.read < end; {
		r, size := utf8.DecodeRune(f.source[f.read:])
		r = foldRune(r)
		if r != hidden && (r != ' ' || !f.wasSpace) {
			if n := len(f.shifts); n == 0 || f.read-len(f.text) != f.shifts[n-1].source-f.shifts[n-1].folded {
				f.shifts = append(f.shifts, shift{len(f.text), f.read})
			}
			f.text, f.wasSpace = utf8.AppendRune(f.text, r), r == ' '
			if r == '.' && size > 1 {
				f.text = append(f.text, ".."...)
			}
		}
		f.read += size
	}
}

// drop forgets the first n folded bytes.
func (f *folded) drop(n int) {
	if n == 0 {
		return
	}
	f.text, f.shifts = slices.Delete(f.text, 0, n), slices.Delete(f.shifts, 0, f.shiftAt(n))
	for i := range f.shifts {
		f.shifts[i].folded -= n
	}
}

func foldRune(r rune) rune {
	switch {
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A'
	case unicode.IsSpace(r):
		return ' '
	case r < utf8.RuneSelf:
		return r
	case unicode.Is(unicode.Cf, r):
		// Soft hyphens, joiners and direction marks are not seen.
		return hidden
	case unicode.Is(unicode.Pd, r):
		return '-'
	}
	switch r {
	case '‘', '’', '‚', '‛', '′', 'ʼ', '‹', '›':
		return '\''
	case '“', '”', '„', '‟', '″', '«', '»':
		return '"'
	case '−':
		return '-'
	case '…':
		return '.'
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// shiftAt returns the index of the shift that holds at an offset of the folded text.
func (f *folded) shiftAt(offset int) int {
	return sort.Search(len(f.shifts), func(i int) bool { return f.shifts[i].folded > offset }) - 1
}

// sourceOffset maps an offset of the folded text back.
func (f *folded) sourceOffset(offset int) int {
	s := f.shifts[f.shiftAt(offset)]
	return offset + s.source - s.folded
}

// A search walks through the places where a phrase is in a text, once both are folded. It ends with ctx.
type search struct {
	folded
	ctx    context.Context
	phrase []byte
	// found is the latest match, in offsets of the source, and from is where the search goes on in the window.
	found  span
	from   int
	isOver bool
}

func newSearch(ctx context.Context, text, phrase []byte) *search {
	wanted := folded{source: phrase}
	wanted.extend(len(phrase))
	phrase = bytes.TrimSpace(wanted.text)
	return &search{folded: folded{source: text}, ctx: ctx, phrase: phrase, found: span{-1, -1}, isOver: len(phrase) == 0}
}

// next returns the first match that starts at or after an offset of the source. Offsets must not decrease.
// The match's end may fall inside a character.
func (s *search) next(offset int) (span, bool) {
	for !s.isOver && s.found.start < offset {
		if i := bytes.Index(s.text[s.from:], s.phrase); i >= 0 {
			start := s.from + i
			s.from = start + len(s.phrase)
			s.found = span{s.sourceOffset(start), s.sourceOffset(s.from-1) + 1}
			continue
		}
		s.isOver = s.read == len(s.source) || s.ctx.Err() != nil
		// The end of the window may be the start of a match.
		s.drop(max(s.from, len(s.text)-len(s.phrase)+1))
		s.from = 0
		s.extend(foldWindow)
	}
	return s.found, !s.isOver
}
