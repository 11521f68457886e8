package crawl

import (
	"bytes"
	"hash/maphash"
	"net/url"
	"strings"
	"unicode"
)

const (
	// A page is stale if it has fewer than leastNewWords that the earlier pages of its series lack.
	leastNewWords = 5
	// mostStalePages in a row show that a series has nothing more to say.
	mostStalePages = 3
	// wordsCompared bounds the words remembered for a series.
	wordsCompared = 5000
)

// A series is the pages whose addresses differ only in their numbers and parameters.
type series struct {
	// mayBeEndless is set if the addresses have dates or parameters, which a server can make up for ever.
	mayBeEndless bool
	taken, stale int
	words        vocabulary
}

var hashSeed = maphash.MakeSeed()

// shapeOf names an address's series.
func shapeOf(address *url.URL) (shape string, mayBeEndless bool) {
	isDigit := func(r rune) bool { return '0' <= r && r <= '9' }
	shape = strings.Join(strings.FieldsFunc(address.Path+routeOf(address)+" ", isDigit), "#")
	if address.RawQuery != "" {
		return shape + "?", true
	}
	for _, number := range strings.FieldsFunc(address.Path, func(r rune) bool { return !isDigit(r) }) {
		isDate := len(number) == len("2006") || len(number) == len("200601") || len(number) == len("20060102")
		if isDate && (strings.HasPrefix(number, "19") || strings.HasPrefix(number, "20")) {
			return shape, true
		}
	}
	return shape, false
}

// addPage takes in the text of one of the series' pages.
func (s *series) addPage(text []byte) {
	if !s.mayBeEndless {
		return
	}
	s.stale++
	if s.words.add(text, unicode.IsLetter) >= leastNewWords {
		s.stale = 0
	}
}

// A vocabulary is the hashes of the latest words of some pages. The zero value is empty.
type vocabulary map[uint64]bool

func isWordOrNumber(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// add takes in a text, and returns how many of its words were new.
func (v *vocabulary) add(text []byte, isInWord func(rune) bool) int {
	if *v == nil || len(*v) >= wordsCompared {
		*v = vocabulary{}
	}
	words, before := *v, len(*v)
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !isInWord(r) }) {
		words[maphash.Bytes(hashSeed, word)] = true
		if len(words) >= before+wordsCompared {
			break
		}
	}
	return len(words) - before
}

func (s *series) isExhausted() bool { return s.stale >= mostStalePages }
