package passage

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// mostWords is how many different words of a query count. A wordSet must have room for them.
	mostWords = 48
	// pairReach is how many words apart two neighbours of the query may be in a text, and still count as a pair.
	pairReach = 2
	// cachedWords bounds the memory that a text of endless different words takes.
	cachedWords = 100_000
)

// Weights of a query's terms, against a plain word's 1.
const (
	pairWeight      = 0.4
	partWeight      = 0.35
	characterWeight = 0.25
)

// What a word counts for when it is not the query's own.
const (
	synonymStrength = 0.4
	prefixStrength  = 0.4
)

// A Query is a question and its keywords, as terms to look for. It is not safe for concurrent use.
type Query struct {
	// words come first among the terms, then pairs.
	words []queryWord
	pairs []pair
	// asked has the words of the question, and the others are keywords. ignored has the documents' stop words.
	asked, ignored wordSet
	hasKeywords    bool
	// asCode has the words that the query writes as code: "--link", "round()" or in backticks.
	asCode wordSet
	// forPrice has the words that ask for an amount of money.
	forPrice wordSet
	names    []name

	// askedIn is the question's language, and language the latest document's, which the stems are in.
	askedIn, language language
	bytesIn           [len(languages)]int

	scanner wordScanner
	// initials has the first bytes of the words that may match, so that no other is stemmed.
	initials [256]bool
	cache    map[string][]hit
	lastSeen []int
}

type queryWord struct {
	// text is in lower case, and joined has it written together with its neighbours.
	text   string
	joined []string
	weight float64
	// mayBeStopWord is set if only a document's language can show that it is one.
	mayBeStopWord bool

	stem     string
	synonyms []string
}

// A pair is two words that are neighbours in the query.
type pair struct {
	first, second int
	weight        float64
}

// A hit is a word of the query that a word of a text stands for.
type hit struct {
	word     int
	strength float32
}

// Terms returns how many terms the query has: its words, and the pairs of them that are neighbours.
func (q *Query) Terms() int { return len(q.words) + len(q.pairs) }

// Words returns how many of the terms are words. They come first.
func (q *Query) Words() int { return len(q.words) }

// Initials returns the first letters of the query's words.
func (q *Query) Initials() string {
	var initials []rune
	for _, w := range q.words {
		initials = append(initials, []rune(w.stem)[0])
	}
	return string(initials)
}

// Weight says how much a term matters, before its rarity is known.
func (q *Query) Weight(term int) float64 {
	var words wordSet
	var weight float64
	if term < len(q.words) {
		words, weight = 1<<term, q.words[term].weight
	} else {
		p := q.pairs[term-len(q.words)]
		words, weight = 1<<p.first|1<<p.second, p.weight
	}
	if words&q.ignored != 0 {
		return 0
	}
	return weight
}

// Count adds to counts, which has a place for each term, how often a text has it. It returns the number of words.
// A run of numbers counts as one, or a row of figures would rank like a long paragraph.
func (q *Query) Count(text []byte, counts []float32) (length int) {
	wasNumber := false
	for i := range q.lastSeen {
		q.lastSeen[i] = -pairReach - 1
	}
	q.scanner.scan(text, func(word []byte, kind wordKind) {
		isNumber := word[len(word)-1] <= '9' && word[0] <= '9'
		if kind != compound && (!isNumber || !wasNumber) {
			length++
		}
		wasNumber = isNumber
		for _, h := range q.hits(word) {
			counts[h.word] += h.strength
			q.countPairs(h, kind, length, counts[len(q.words):])
			q.lastSeen[h.word] = length
		}
	})
	return length
}

func (q *Query) countPairs(h hit, kind wordKind, position int, counts []float32) {
	for i, p := range q.pairs {
		switch {
		case kind == character:
			if p.second == h.word && position-q.lastSeen[p.first] == 1 {
				counts[i]++
			}
		case p.second == h.word && position-q.lastSeen[p.first] <= pairReach:
			counts[i] += h.strength
		case p.first == h.word && position-q.lastSeen[p.second] <= pairReach:
			counts[i] += h.strength / 2
		}
	}
}

func (q *Query) hits(word []byte) []hit {
	// Irish inflects the start of a word too.
	if word[0] < utf8.RuneSelf && !q.initials[word[0]] && !q.language.is("ga") {
		return nil
	}
	hits, ok := q.cache[string(word)]
	if ok {
		return hits
	}
	wordStem := q.language.stem(string(word))
	for i, w := range q.words {
		switch {
		case wordStem == w.stem:
			hits = append(hits, hit{i, 1})
		case slices.Contains(w.synonyms, wordStem):
			hits = append(hits, hit{i, synonymStrength})
		case sharePrefix(wordStem, w.stem):
			hits = append(hits, hit{i, prefixStrength})
		}
	}
	if len(q.cache) == cachedWords {
		clear(q.cache)
	}
	q.cache[string(word)] = hits
	return hits
}

// sharePrefix reports whether two stems differ only in their endings. It makes up for what a stemmer misses.
func sharePrefix(a, b string) bool {
	const shortestPrefix, longestEnding = 5, 4
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return utf8.RuneCountInString(a[:n]) >= shortestPrefix && min(len(a), len(b))-n <= 1 && max(len(a), len(b))-n <= longestEnding && !strings.ContainsAny(a+b, digits)
}

// named returns the query's words that a term or heading consists of, or nothing if it has others too.
// Of a term such as "class os.DirEntry(path)" or "--link=DIR", only the last name before its arguments counts.
func (q *Query) named(term []byte) wordSet {
	for name := range bytes.Lines(term) {
		if end := bytes.IndexAny(name, "(=<["); end > 0 {
			name = bytes.TrimRight(name[:end], " \x00")
			name = name[bytes.LastIndexAny(name, " .")+1:]
		}
		var words wordSet
		hasOthers := false
		q.scanner.scan(name, func(word []byte, kind wordKind) {
			hits := q.hits(word)
			i := slices.IndexFunc(hits, func(h hit) bool { return h.strength == 1 })
			switch {
			case i >= 0:
				words |= 1 << hits[i].word
			case kind != compound && word[0] > '9' && !hasOthers:
				hasOthers = !q.language.isStopWord(string(word))
			}
		})
		if !hasOthers && words != 0 {
			return words
		}
	}
	return 0
}
