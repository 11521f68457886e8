package passage

import (
	"bytes"
	"sort"
	"unicode"
	"unicode/utf8"
)

// A folded text has its case, spaces, quotes and dashes evened out, and remembers where each byte came from.
type folded struct {
	text []byte
	// shifts has an entry wherever the distance between the two texts changes.
	shifts []shift
}

type shift struct{ folded, source int32 }

func fold(source []byte) *folded {
	f := &folded{text: make([]byte, 0, len(source)), shifts: []shift{{}}}
	for at := 0; at < len(source); {
		r, size := utf8.DecodeRune(source[at:])
		r = foldRune(r)
		isRepeatedSpace := r == ' ' && len(f.text) > 0 && f.text[len(f.text)-1] == ' '
		if r != hidden && !isRepeatedSpace {
			last := f.shifts[len(f.shifts)-1]
			if at-len(f.text) != int(last.source-last.folded) {
				f.shifts = append(f.shifts, shift{int32(len(f.text)), int32(at)})
			}
			f.text = utf8.AppendRune(f.text, r)
			if r == '.' && size > 1 {
				f.text = append(f.text, ".."...)
			}
		}
		at += size
	}
	return f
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

// sourceOffset maps an offset of the folded text back.
func (f *folded) sourceOffset(offset int) int {
	s := f.shifts[sort.Search(len(f.shifts), func(i int) bool { return int(f.shifts[i].folded) > offset })-1]
	return offset + int(s.source-s.folded)
}

// A search walks through the places where a phrase is in a folded text.
type search struct {
	*folded
	phrase []byte
	// found is the latest match, in offsets of the source, and from is where the search goes on.
	found  span
	from   int
	isOver bool
}

func newSearch(text *folded, phrase []byte) *search {
	phrase = bytes.TrimSpace(fold(phrase).text)
	return &search{folded: text, phrase: phrase, found: span{-1, -1}, isOver: len(phrase) == 0}
}

// next returns the first match that starts at or after an offset of the source. Offsets must not decrease.
// The match's end may fall inside a character.
func (s *search) next(offset int) (span, bool) {
	for !s.isOver && s.found.start < offset {
		i := bytes.Index(s.text[s.from:], s.phrase)
		s.isOver = i < 0
		if !s.isOver {
			start := s.from + i
			s.from = start + len(s.phrase)
			s.found = span{s.sourceOffset(start), s.sourceOffset(s.from-1) + 1}
		}
	}
	return s.found, !s.isOver
}
