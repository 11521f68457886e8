package passage

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// longestWord is in bytes. Anything longer is a hash or encoded data.
const longestWord = 80

type wordKind uint8

const (
	plainWord wordKind = iota
	// A compound is an identifier such as max_size or maxSize, without its underscores. Its parts follow it.
	compound
	part
	// A character stands for a word in the scripts that put no spaces between words.
	character
)

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// isUnspaced includes Korean, whose words carry their particles with them.
func isUnspaced(r rune) bool {
	const firstThai = 0x0E00
	return r >= firstThai && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// A wordScanner splits text into words. It is not safe for concurrent use.
type wordScanner struct {
	word []byte
	// cuts are the offsets in word at which its parts start, but for the first.
	cuts []int
}

// scan calls emit with each word in lower case, which is valid only during the call. It skips web addresses.
func (s *wordScanner) scan(text []byte, emit func(word []byte, kind wordKind)) {
	var previous rune
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		at += size
		switch {
		case 'a' <= r && r <= 'z':
			s.word = append(s.word, byte(r))
		case r == ' ':
			s.flush(emit)
		case r == hidden || r == '\u00ad':
			continue
		case r == '_':
			s.cut()
		case isUnspaced(r):
			s.flush(emit)
			emit(text[at-size:at], character)
		case isWordRune(r):
			if unicode.IsUpper(r) && startsPart(previous, text[at:]) {
				s.cut()
			}
			s.word = utf8.AppendRune(s.word, unicode.ToLower(r))
		case r == ':' && bytes.HasPrefix(text[at:], []byte("//")) && bytes.HasPrefix(s.word, []byte("http")):
			s.word, s.cuts = s.word[:0], s.cuts[:0]
			for at < len(text) && text[at] > ' ' && text[at] != '"' && text[at] != ',' && text[at] < utf8.RuneSelf {
				at++
			}
		default:
			s.flush(emit)
		}
		previous = r
	}
	s.flush(emit)
}

// startsPart reports whether a capital starts a part of an identifier, as in maxSize and HTTPServer, but not URLs.
func startsPart(previous rune, rest []byte) bool {
	isLower := func(i int) bool { return i < len(rest) && 'a' <= rest[i] && rest[i] <= 'z' }
	return unicode.IsLower(previous) || isLower(0) && isLower(1)
}

func (s *wordScanner) cut() {
	if len(s.word) > 0 && (len(s.cuts) == 0 || s.cuts[len(s.cuts)-1] < len(s.word)) {
		s.cuts = append(s.cuts, len(s.word))
	}
}

func (s *wordScanner) flush(emit func([]byte, wordKind)) {
	switch {
	case len(s.word) == 0 || len(s.word) > longestWord:
	case len(s.cuts) == 0 || s.cuts[0] == len(s.word):
		emit(s.word, plainWord)
	default:
		s.cut()
		emit(s.word, compound)
		start := 0
		for _, end := range s.cuts {
			emit(s.word[start:end], part)
			start = end
		}
	}
	s.word, s.cuts = s.word[:0], s.cuts[:0]
}
