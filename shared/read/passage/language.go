package passage

import (
	_ "embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/unicode/norm"
)

// A language is an index into languages.
type language uint8

const inEnglish language = 0

// languages are those that Snowball can stem.
var languages = [...]struct {
	code string
	stem func(*snowballstem.Env) bool
	// script is nil for Latin. A word in another script shows its language by itself.
	script *unicode.RangeTable
}{
	{"en", english.Stem, nil}, {"de", german.Stem, nil}, {"fr", french.Stem, nil}, {"es", spanish.Stem, nil},
	{"pt", portuguese.Stem, nil}, {"it", italian.Stem, nil}, {"nl", dutch.Stem, nil}, {"sv", swedish.Stem, nil},
	{"da", danish.Stem, nil}, {"no", norwegian.Stem, nil}, {"fi", finnish.Stem, nil}, {"hu", hungarian.Stem, nil},
	{"ro", romanian.Stem, nil}, {"tr", turkish.Stem, nil}, {"ga", irish.Stem, nil},
	{"ru", russian.Stem, unicode.Cyrillic}, {"ar", arabic.Stem, unicode.Arabic}, {"ta", tamil.Stem, unicode.Tamil},
}

// stopWordLists has a paragraph for each language: its code, a colon, and the words that frame a question without
// saying what it is about. Lists made for indexing lack many of these, such as "comment" and "puedo".
//
//go:embed stopwords.txt
var stopWordLists string

// stopWords has, for each word, a bit for each language in which it is a stop word.
var stopWords = sync.OnceValue(func() map[string]uint32 {
	sets := map[string]uint32{}
	for list := range strings.SplitSeq(stopWordLists, "\n\n") {
		code, words, _ := strings.Cut(list, ":")
		for l := range languages {
			if languages[l].code == code {
				for word := range strings.FieldsSeq(words) {
					sets[word] |= 1 << l
				}
			}
		}
	}
	return sets
})

// of returns the language that a word is read in, in a text of this one.
func (l language) of(word string) language {
	if first, _ := utf8.DecodeRuneInString(word); first >= utf8.RuneSelf {
		for other := range languages {
			if script := languages[other].script; script != nil && unicode.Is(script, first) {
				return language(other)
			}
		}
	}
	return l
}

func (l language) is(code string) bool { return languages[l].code == code }

func (l language) isStopWord(word string) bool { return stopWords()[word]&(1<<l.of(word)) != 0 }

// stem reduces a word in lower case to what its forms share. Latin letters lose their accents.
func (l language) stem(word string) string {
	if l = l.of(word); l == inEnglish {
		word = withoutAccents(word)
	}
	env := snowballstem.NewEnv(word)
	languages[l].stem(env)
	if languages[l].script != nil {
		return env.Current()
	}
	return withoutAccents(env.Current())
}

func withoutAccents(word string) string {
	const firstAccent, lastAccent = 0x300, 0x36F
	return strings.Map(func(r rune) rune {
		switch {
		case firstAccent <= r && r <= lastAccent:
			return -1
		case r == 'ı':
			return 'i' // Turkish writes its capital as I.
		}
		return r
	}, norm.NFKD.String(word))
}

// A stopWordTally counts the stop words of each language in the Latin script. They show what a text is written in,
// which many pages declare wrongly, and PDFs and plain texts not at all.
type stopWordTally struct {
	words int
	in    [len(languages)]int
}

func (t *stopWordTally) add(text []byte) {
	sets := stopWords()
	new(wordScanner).scan(text, func(word []byte, kind wordKind) {
		t.words++
		// A single letter is as often an option or a variable.
		if set := sets[string(word)]; set != 0 && kind == plainWord && len(word) > 1 {
			for l := range languages {
				if set&(1<<l) != 0 && languages[l].script == nil {
					t.in[l]++
				}
			}
		}
	})
}

// leader returns the language with the most stop words, if it has enough of them to tell, and otherwise the fallback.
func (t *stopWordTally) leader(fallback language) language {
	const fewest, mostWordsForEach = 2, 25
	best := fallback
	for l, count := range t.in {
		if count > t.in[best] {
			best = language(l)
		}
	}
	if t.in[best] < max(fewest, t.words/mostWordsForEach) {
		return fallback
	}
	return best
}

// language returns what a document is written in, judged from a few stretches of it.
func (d *Document) language(asked language) language {
	const stretches, stretch = 4, 1500
	var tally stopWordTally
	for start := 0; start < len(d.visible); start += max(stretch, len(d.visible)/stretches) {
		tally.add(d.visible[start:min(len(d.visible), start+stretch)])
	}
	// The question settles a page that is partly translated, or in one of two close languages.
	tally.in[asked] *= 2
	return tally.leader(asked)
}
