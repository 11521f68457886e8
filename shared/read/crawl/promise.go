package crawl

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"foura-mcp/shared/read/passage"
)

// What a word of the query counts for in each place, against 1 in a link's label.
const (
	inPath     = 0.9
	inFragment = 0.9
	inContext  = 0.55
	inHeading  = 0.3
)

// The parts of a link's promise. The best mention of it gives up to 1.
const (
	// allMentions weighs the words that any mention has, and manyMentions how often the site points there for them.
	allMentions  = 0.5
	manyMentions = 0.1
	// inherited is the share of its promise that a page passes on to its links.
	inherited = 0.2
	// indexPromise is for a link to a table of contents or an index, and sectionPromise for one to a main part of a site.
	indexPromise   = 0.6
	sectionPromise = 0.2
	// letterPromise is for the page of an index that has a word of the query.
	letterPromise = 0.3
	// folderPromise is for the page of a folder, which usually lists what is in it.
	folderPromise = 0.05
	// basePromise orders the links that say nothing, nearest first.
	basePromise = 0.05
	// seriesPenalty lowers a link's promise for each page that was taken from its series.
	seriesPenalty = 0.2
)

const (
	// keptMentions is more than one because the rarity of words, and so which mention is best, changes during a crawl.
	keptMentions = 3
	// A label's words count for less as it grows beyond shortLabel words.
	shortLabel   = 4
	labelPenalty = 0.03
)

// evidence is what the links to a page say of the query. Each list has a strength from 0 to 1 for each term.
type evidence struct {
	best  [][]float32
	union []float32
	total []float32
}

// A linkScorer weighs links against a query. It is not safe for concurrent use.
type linkScorer struct {
	query *passage.Query
	// targetsWith counts the targets whose evidence has each term, and weights are the terms' shares of the query.
	targetsWith []int
	weights     []float64
	// initials are the first letters of the query's words, under which an index files them.
	initials          string
	counts, strengths []float32
	// unfitHeading is the latest that had no term.
	unfitHeading string
}

func newLinkScorer(q *passage.Query) *linkScorer {
	s := &linkScorer{query: q, targetsWith: make([]int, q.Terms()), weights: make([]float64, q.Terms()), initials: q.Initials()}
	s.counts, s.strengths = make([]float32, q.Terms()), make([]float32, q.Terms())
	s.reweigh(0)
	return s
}

// reweigh works out the weights from how many of all targets have each term.
func (s *linkScorer) reweigh(targets int) {
	// On a small site, a word that most links have may still be what the question is about.
	const leastTargets = 100
	var sum float64
	for term, targetsWith := range s.targetsWith {
		s.weights[term] = s.query.Weight(term) * passage.Rarity(max(targetsWith, 1), targets+leastTargets)
		if term < s.query.Words() {
			sum += s.weights[term]
		}
	}
	for term := range s.weights {
		s.weights[term] /= sum
	}
}

func (s *linkScorer) share(strengths []float32) float64 {
	var sum float64
	for term, strength := range strengths {
		sum += s.weights[term] * float64(strength)
	}
	return sum
}

// addMention adds a mention of a target to its evidence.
func (s *linkScorer) addMention(t *target, link passage.Link, fragment string) {
	clear(s.strengths)
	s.read(link.Label, 1)
	// An index has many links to each page and under each heading, so what does not fit is read only once.
	if !s.read(t.path, inPath) {
		t.path = ""
	}
	s.read(fragment, inFragment)
	s.read(link.Context, inContext)
	if link.Heading != s.unfitHeading && !s.read(link.Heading, inHeading) {
		s.unfitHeading = link.Heading
	}
	share := s.share(s.strengths)
	if share == 0 {
		return
	}
	if t.evidence == nil {
		t.evidence = &evidence{union: make([]float32, len(s.strengths)), total: make([]float32, len(s.strengths))}
	}
	e := t.evidence
	if slices.ContainsFunc(e.best, func(known []float32) bool { return slices.Equal(known, s.strengths) }) && fragment == "" {
		return
	}
	for term, strength := range s.strengths {
		if strength > 0 && e.union[term] == 0 {
			s.targetsWith[term]++
		}
		// A page that is linked from everywhere comes to stand near every word, so context counts for less here.
		e.union[term] = max(e.union[term], strength*strength)
		e.total[term] += strength
	}
	if len(e.best) < keptMentions {
		e.best = append(e.best, slices.Clone(s.strengths))
		return
	}
	worst := slices.MinFunc(e.best, func(a, b []float32) int { return cmp.Compare(s.share(a), s.share(b)) })
	if share > s.share(worst) {
		copy(worst, s.strengths)
	}
}

// read raises the strengths of the terms that a text has, and reports whether there are any.
func (s *linkScorer) read(text string, strength float32) (fits bool) {
	if len(s.counts) == 0 || text == "" {
		return false // A map has no query.
	}
	clear(s.counts)
	length := s.query.Count([]byte(text), s.counts)
	if strength > inContext {
		strength /= 1 + labelPenalty*float32(max(0, length-shortLabel))
	}
	for term, count := range s.counts {
		s.strengths[term] = max(s.strengths[term], min(count, 1)*strength)
		fits = fits || count > 0
	}
	return fits
}

// relevance says how well the links to a target fit the query.
func (s *linkScorer) relevance(t *target) float64 {
	e := t.evidence
	if e == nil {
		return 0
	}
	var best, many float64
	for _, mention := range e.best {
		best = max(best, s.share(mention))
	}
	const halfway = 4
	for term, total := range e.total {
		many += s.weights[term] * float64(total/(total+halfway))
	}
	return best + allMentions*s.share(e.union) + manyMentions*many
}

// Words of the labels of links that lead to lists of pages, with a space on each side of every word.
const (
	indexWords = " index contents toc sitemap inhalt inhaltsverzeichnis stichwortverzeichnis sommaire matières índice indice contenido" +
		" inhoud содержание оглавление указатель 目次 索引 目录 目錄 목차 "
	sectionWords = " documentation docs reference manual manuals guide guides handbook faq faqs help support glossary topics map" +
		" dokumentation documentación документация ドキュメント 文档 "
	qualifiers = " a z all alphabetical and api complete concept de des document full general global keyword language library list main master" +
		" of on one page pages permuted quick s site table the user users website "
)

// listPromise judges from its label how likely a link is to lead to many others.
func (s *linkScorer) listPromise(label string, hasFragment bool) float64 {
	if hasFragment && utf8.RuneCountInString(label) != 1 {
		return 0
	}
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	if utf8.RuneCountInString(label) == 1 && len(words) == 1 && strings.Contains(s.initials, words[0]) {
		return letterPromise
	}
	const longestListLabel = 6
	if hasFragment || len(words) > longestListLabel {
		return 0
	}
	var promise float64
	unknown := 0
	for _, word := range words {
		switch {
		case isListed(indexWords, word):
			promise = indexPromise
		case isListed(sectionWords, word):
			promise = max(promise, sectionPromise)
		case isListed(qualifiers, word):
		case promise > 0:
			return 0 // "Module index" may be a list, but "Index types" is a subject.
		default:
			unknown++
		}
	}
	if unknown > 1 {
		return 0
	}
	return promise / float64(1+unknown)
}
