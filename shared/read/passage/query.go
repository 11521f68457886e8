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

// A Query is a question, or some keywords, as terms to look for. It is not safe for concurrent use.
type Query struct {
	// words come first among the terms, then pairs.
	words []queryWord
	pairs []pair
	// asCode has the words that the query writes as code: "--link", "round()" or in backticks.
	asCode wordSet
	// forPrice has the words that ask for an amount of money.
	forPrice wordSet
	// names are the query's proper names, identifiers and numbers, as it writes them.
	names []string

	scanner wordScanner
	// initials has the first bytes of the words that may match, so that no other is stemmed.
	initials [256]bool
	cache    map[string][]hit
	lastSeen []int
}

type queryWord struct {
	stem     string
	synonyms []string
	weight   float64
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

// NewQuery reads a query. Stop words count only if it has nothing else, or has them in capitals or as code.
func NewQuery(text string) *Query {
	q := &Query{cache: map[string][]hit{}}
	q.addWords(text, func(word string) bool {
		isStressed := len(word) > 1 && text != strings.ToUpper(text) && slices.Contains(strings.Fields(text), strings.ToUpper(word))
		isCode := strings.Contains(text, "`"+word) || strings.Contains(text, word+"()") || strings.Contains(text, "--"+word)
		return !isStopWord(word) || isStressed || isCode
	})
	if len(q.words) == 0 {
		q.addWords(text, func(string) bool { return true })
	}
	for _, w := range q.words {
		for _, form := range append([]string{w.stem}, w.synonyms...) {
			q.initials[form[0]] = true
		}
	}
	q.lastSeen = make([]int, len(q.words))
	for field := range strings.FieldsSeq(text) {
		if strings.HasPrefix(field, "-") || strings.HasPrefix(field, "`") || strings.Contains(field, "()") {
			q.asCode |= q.named([]byte(field))
		}
	}
	q.forPrice, q.names = q.named([]byte("price"))|q.named([]byte("cost")), namesIn(text)
	return q
}

// namesIn returns the words that no other word can stand for. A capital that only starts a sentence makes none.
func namesIn(text string) (names []string) {
	isMixedCase := slices.ContainsFunc(strings.Fields(text), func(field string) bool { return field == strings.ToLower(field) })
	for i, word := range strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) && r != '_' }) {
		isCapitalised := i > 0 && isMixedCase && word != strings.ToLower(word) && !isStopWord(strings.ToLower(word))
		if isCapitalised || strings.ContainsAny(word, digits+"_") {
			names = append(names, word)
		}
	}
	return names
}

func (q *Query) addWords(text string, counts func(word string) bool) {
	previous, previousKind, previousWord := -1, plainWord, ""
	q.scanner.scan([]byte(text), func(word []byte, kind wordKind) {
		if kind == plainWord && !counts(string(word)) {
			return
		}
		index := q.addWord(stem(string(word)), kind)
		if kind == compound || index < 0 {
			return
		}
		p := pair{previous, index, pairWeight}
		if kind == character && previousKind == character {
			p.weight = 1
		}
		if previous >= 0 && previous != index && len(q.pairs) < mostWords && !slices.Contains(q.pairs, p) {
			q.pairs = append(q.pairs, p)
		}
		// What one writes as "time zone", another writes as "timezone".
		if previous >= 0 && kind == plainWord && previousKind == plainWord && len(q.pairs) < mostWords {
			joined := stem(previousWord + string(word))
			q.words[previous].synonyms = append(q.words[previous].synonyms, joined)
			q.words[index].synonyms = append(q.words[index].synonyms, joined)
		}
		previous, previousKind, previousWord = index, kind, string(word)
	})
}

// addWord returns the index of a word, or -1 if there is no room for it.
func (q *Query) addWord(wordStem string, kind wordKind) int {
	weight := [...]float64{plainWord: 1, compound: 1, part: partWeight, character: characterWeight}[kind]
	index := slices.IndexFunc(q.words, func(w queryWord) bool { return w.stem == wordStem })
	if index >= 0 {
		q.words[index].weight = max(q.words[index].weight, weight)
		return index
	}
	if len(q.words) == mostWords || wordStem == "" {
		return -1
	}
	q.words = append(q.words, queryWord{wordStem, synonymsOf(wordStem), weight})
	return len(q.words) - 1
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
	if term < len(q.words) {
		return q.words[term].weight
	}
	return q.pairs[term-len(q.words)].weight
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
	if word[0] < utf8.RuneSelf && !q.initials[word[0]] {
		return nil
	}
	hits, ok := q.cache[string(word)]
	if ok {
		return hits
	}
	wordStem := stem(string(word))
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

// sharePrefix reports whether two stems differ only in their endings. It stands in for the stemmers of other languages.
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
				hasOthers = !isStopWord(string(word))
			}
		})
		if !hasOthers && words != 0 {
			return words
		}
	}
	return 0
}
