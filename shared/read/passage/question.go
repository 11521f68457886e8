package passage

import (
	"cmp"
	"slices"
	"strings"
)

// NewQuery reads a question. Stop words count only if it has nothing else, or has them in capitals or as code.
func NewQuery(text string) *Query {
	var tally stopWordTally
	tally.add([]byte(text))
	q := &Query{cache: map[string][]hit{}, askedIn: tally.leader(inEnglish)}
	q.language = q.askedIn
	q.addWords(text, q.countsIn(text))
	if len(q.words) == 0 {
		q.addWords(text, func(string) bool { return true })
	}
	q.asked = 1<<len(q.words) - 1
	q.prepare()
	for field := range strings.FieldsSeq(text) {
		if strings.HasPrefix(field, "-") || strings.HasPrefix(field, "`") || strings.Contains(field, "()") {
			q.asCode |= q.named([]byte(field))
		}
	}
	q.forPrice, q.names = q.named([]byte("price"))|q.named([]byte("cost")), q.namesIn(text)
	return q
}

// AddKeywords adds the words that the answer probably uses, before the query is first used. They rank as the question's
// own do, but they are guesses, so nothing is held against a text that lacks them.
func (q *Query) AddKeywords(keywords string) *Query {
	for list := range strings.FieldsFuncSeq(keywords, func(r rune) bool { return r == ',' || r == ';' }) {
		q.addWords(list, q.countsIn(list))
		q.hasKeywords = true
	}
	q.prepare()
	return q
}

// countsIn returns the test of whether a word of a text is worth looking for.
func (q *Query) countsIn(text string) func(word string) bool {
	fields := strings.Fields(text)
	return func(word string) bool {
		isStressed := len(word) > 1 && text != strings.ToUpper(text) && slices.Contains(fields, strings.ToUpper(word))
		isCode := strings.Contains(text, "`"+word) || strings.Contains(text, word+"()") ||
			strings.Contains(text, "--"+word) || slices.Contains(fields, "-"+word)
		return !q.askedIn.isStopWord(word) || isStressed || isCode
	}
}

// A name is a word that no other can stand for: a proper name, an identifier or a number.
type name struct {
	text  string
	words wordSet
}

// namesIn returns a question's names. A capital makes none at the start of a sentence, or in German.
func (q *Query) namesIn(text string) (names []name) {
	capitalsTell := !q.askedIn.is("de") &&
		slices.ContainsFunc(strings.Fields(text), func(field string) bool { return field == strings.ToLower(field) })
	for i, word := range strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) && r != '_' }) {
		lower := strings.ToLower(word)
		isCapitalised := i > 0 && capitalsTell && word != lower && !q.askedIn.isStopWord(lower)
		if words := q.named([]byte(word)); words != 0 && (isCapitalised || strings.ContainsAny(word, digits+"_")) {
			names = append(names, name{word, words})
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
		index := q.addWord(string(word), kind)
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
			q.words[previous].joined = append(q.words[previous].joined, previousWord+string(word))
			q.words[index].joined = append(q.words[index].joined, previousWord+string(word))
		}
		previous, previousKind, previousWord = index, kind, string(word)
	})
}

// addWord returns the index of a word, or -1 if there is no room for it.
func (q *Query) addWord(word string, kind wordKind) int {
	weight := [...]float64{plainWord: 1, compound: 1, part: partWeight, character: characterWeight}[kind]
	stem := q.language.stem(word)
	index := slices.IndexFunc(q.words, func(w queryWord) bool { return w.stem == stem })
	if index >= 0 {
		q.words[index].weight = max(q.words[index].weight, weight)
		return index
	}
	if len(q.words) == mostWords || stem == "" {
		return -1
	}
	mayBeStopWord := kind == plainWord && !q.askedIn.isStopWord(word)
	q.words = append(q.words, queryWord{text: word, stem: stem, weight: weight, mayBeStopWord: mayBeStopWord})
	return len(q.words) - 1
}

// readIn makes the query match a document in the document's own language.
func (q *Query) readIn(d *Document) {
	l := d.language(q.askedIn)
	if l != q.language {
		q.language = l
		q.prepare()
	}
	// Weights hold for all the documents, so the stop words are those of most of the text.
	q.bytesIn[l] += len(d.text)
	usual := language(slices.Index(q.bytesIn[:], slices.Max(q.bytesIn[:])))
	q.ignored = 0
	for i, w := range q.words {
		if w.mayBeStopWord && usual.isStopWord(w.text) {
			q.ignored |= 1 << i
		}
	}
	if q.asked&^q.ignored == 0 {
		q.ignored = 0
	}
}

// prepare works out the forms that match each word in the current language.
func (q *Query) prepare() {
	clear(q.cache)
	clear(q.initials[:])
	q.lastSeen = make([]int, len(q.words))
	for i := range q.words {
		w := &q.words[i]
		w.stem, w.synonyms = cmp.Or(q.language.stem(w.text), w.text), nil
		if q.language == inEnglish {
			w.synonyms = synonymsOf(w.stem)
		}
		for _, joined := range w.joined {
			w.synonyms = append(w.synonyms, cmp.Or(q.language.stem(joined), joined))
		}
		for _, form := range append([]string{w.stem}, w.synonyms...) {
			q.initials[form[0]] = true
		}
	}
}
