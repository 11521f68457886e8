package passage

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// What a word counts for in each place, against once in a passage's body.
const (
	inTerm         = 1.5
	inLead         = 1.2
	inHeading      = 1.0
	inOuterHeading = 0.6
	inCode         = 0.4
)

const (
	// shortOpening is the size in bytes up to which a text's first passage is taken for its summary.
	shortOpening = 500
	// indexShare is how much of a text must be the labels of links for it to be taken for an index.
	indexShare = 0.35
	// mostCandidates bounds the passages kept, however many documents are added.
	mostCandidates = 1500
)

// A Ranking gathers the passages of one or more documents that fit a query. It is not safe for concurrent use.
type Ranking struct {
	// NoAddresses reduces the links in the passages of documents added afterwards to their labels.
	NoAddresses bool

	query      *Query
	candidates []*candidate
	documents  int
	// passages and words count all that was added, and passagesWith counts the passages that have each term.
	passages, words int
	passagesWith    []int
	// found has the words that any passage, heading or title has.
	found wordSet
	// weights are the terms' as of the last sort.
	weights []float64
}

// A wordSet has a bit for each of the query's words.
type wordSet uint64

// all yields the indexes of the words.
func (s wordSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(bits.TrailingZeros64(uint64(rest))); {
			rest &= rest - 1
		}
	}
}

func wordsIn(counts []float32, words int) wordSet {
	var set wordSet
	for word, n := range counts[:words] {
		if n > 0 {
			set |= 1 << word
		}
	}
	return set
}

// A candidate is a passage that has some of the query's words.
type candidate struct {
	piece
	document, heading int
	// body counts the terms in the passage itself, and context has their weighted counts in what stands above it.
	body, context []float32
	length        int
	// named has the words that are the whole name of its term or heading, and titled those of its document's title and URL.
	named, titled wordSet
	linkedShare   float64
	// isSummary is set for a text's short opening, and for a passage with an amount of money if the query asks for one.
	isSummary bool

	score float64
	// excerpt is filled in once the candidate has outlasted the rest of its document.
	excerpt *excerpt
}

// NewRanking starts a ranking for a query.
func NewRanking(query *Query) *Ranking {
	return &Ranking{query: query, passagesWith: make([]int, query.Terms()), weights: make([]float64, query.Terms())}
}

// A termCounter is the state of adding one document.
type termCounter struct {
	*Ranking
	*Document
	// Many passages share a lead, so what the latest have is kept.
	leads   map[span]lead
	inBlock []float32
}

type lead struct {
	counts []float32
	named  wordSet
}

// Add ranks the passages of a document, and keeps none of its memory. The url is what to cite, and may be empty.
func (r *Ranking) Add(d *Document, url string) {
	r.query.readIn(d)
	terms := r.query.Terms()
	state := termCounter{Ranking: r, Document: d, leads: map[span]lead{}, inBlock: make([]float32, terms)}
	paths := newPathCounter(d, r.query, url)
	// Every part of an index is a pointer, though its keywords are not links.
	isIndex := d.linkedShare(span{0, len(d.text)}) > indexShare
	counts, isFirst := make([]float32, 2*terms), true
	for p := range d.pieces() {
		if d.Err() != nil {
			break
		}
		clear(counts)
		c := candidate{piece: p, document: r.documents, heading: d.headingAt(p.start), body: counts[:terms], context: counts[terms:]}
		state.countBody(&c)
		if c.length == 0 {
			continue
		}
		hasAmount := r.query.countAmount(d.visible[p.start:p.end], c.body)
		c.isSummary, isFirst = hasAmount || isFirst && p.end-p.start <= shortOpening, false
		state.countLeads(&c)
		r.tally(&c)
		// The words of a heading bring the passage that follows it, but not the whole section.
		startsSection := paths.moveTo(c.heading)
		if !hasAny(counts) && (!startsSection || !hasAny(paths.own)) {
			continue
		}
		addScaled(c.context, paths.own, inHeading)
		addScaled(c.context, paths.outer, inOuterHeading)
		if startsSection && c.named == 0 && c.heading >= 0 {
			c.named = r.query.named([]byte(d.headings[c.heading].Text))
		}
		c.titled, c.linkedShare = wordsIn(paths.byLevel[0], r.query.Words()), d.linkedShare(c.span)
		if isIndex {
			c.linkedShare = min(1, 2*c.linkedShare/indexShare)
		}
		c.end = max(c.end, c.introducedEnd)
		r.keep(c, slices.Clone(counts))
	}
	r.copyExcerpts(d, url)
	r.documents++
}

func (s *termCounter) countBody(c *candidate) {
	for i := s.blockAt(c.start); i < len(s.blocks) && s.blocks[i].start < c.end; i++ {
		b, weight := s.blocks[i], float32(1)
		if b.kind == code {
			weight = inCode
		}
		clear(s.inBlock)
		c.length += s.query.Count(s.visible[max(b.start, c.start):min(b.end, c.end)], s.inBlock)
		for term, n := range s.inBlock {
			c.body[term] += n * weight
		}
	}
}

// countLeads counts the query's terms in what a passage is under, and in the term that it starts with.
func (s *termCounter) countLeads(c *candidate) {
	for _, above := range c.leads {
		addScaled(c.context, s.leadAt(above).counts, inLead)
	}
	addScaled(c.context, s.leadAt(c.term).counts, inTerm)
	c.named = s.leadAt(c.owner()).named
	// A row of a long table is a passage of its own, which its first cell names.
	if first := s.blocks[s.blockAt(c.start)]; first.kind == tableRow && first.end == c.end {
		c.named = s.query.named(firstCell(s.text[first.start:first.end]))
	}
}

func (s *termCounter) leadAt(where span) lead {
	const mostKept = 64
	l, ok := s.leads[where]
	if ok {
		return l
	}
	if len(s.leads) == mostKept {
		clear(s.leads)
	}
	text := s.visible[where.start:where.end]
	l.counts = make([]float32, s.query.Terms())
	s.query.Count(text, l.counts)
	if hasAny(l.counts) {
		l.named = s.query.named(text)
	}
	s.leads[where] = l
	return l
}

// tally comes before the headings are counted in, or the subject of a long page would seem a common word.
func (r *Ranking) tally(c *candidate) {
	r.passages++
	r.words += c.length
	for term, count := range c.body {
		if count+c.context[term] > 0 {
			r.passagesWith[term]++
		}
	}
}

// keep adds a candidate, with counts as its own copy of its body and context.
func (r *Ranking) keep(c candidate, counts []float32) {
	c.body, c.context = counts[:len(c.body)], counts[len(c.body):]
	r.candidates, r.found = append(r.candidates, &c), r.found|r.wordsOf(&c)
	if len(r.candidates) >= 2*mostCandidates {
		r.sort()
		clear(r.candidates[mostCandidates:])
		r.candidates = r.candidates[:mostCandidates]
	}
}

func hasAny(counts []float32) bool {
	return slices.ContainsFunc(counts, func(n float32) bool { return n > 0 })
}

// addScaled adds the terms that a heading or lead has. Repeating a word there says no more than having it once.
func addScaled(sum, counts []float32, weight float32) {
	for i, n := range counts {
		sum[i] += min(n, 1) * weight
	}
}

// BM25's constants.
const (
	saturation   = 1.2
	lengthEffect = 0.5
)

// Each bonus is the most that a score grows by, as a share of it.
const (
	// coverageBonus is for having every word of the query.
	coverageBonus = 0.3
	// namedBonus is for a term or heading that the query names. codeBonus is added if it names it as code, as in "round()".
	namedBonus = 0.25
	codeBonus  = 1.0
	titleBonus = 0.5
	// documentBonus and sectionBonus are for being in the same document, and section, as the best passage.
	documentBonus = 0.2
	sectionBonus  = 0.2
	// linkPenalty is what a passage loses if it is nothing but links, as a table of contents is.
	linkPenalty = 0.75
)

// Rarity is BM25's inverse document frequency, for a term that some of a number of texts have.
func Rarity(having, total int) float64 {
	return math.Log(1 + (float64(total-having)+0.5)/(float64(having)+0.5))
}

// sort scores the candidates by all that has been added so far, and puts the best first.
func (r *Ranking) sort() {
	for term, having := range r.passagesWith {
		// A word that no passage has counts like one that a single one has, or it would drown out the rest.
		r.weights[term] = r.query.Weight(term) * Rarity(max(having, 1), r.passages+1)
	}
	for _, c := range r.candidates {
		r.score(c)
	}
	r.favourNeighbours()
	slices.SortFunc(r.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.document, b.document), cmp.Compare(a.start, b.start))
	})
}

func (r *Ranking) weight(set wordSet) (sum float64) {
	for word := range set.all() {
		sum += r.weights[word]
	}
	return sum
}

// share is the part of the query that some of its words make up, by weight. A keyword that is nowhere is no part of it.
func (r *Ranking) share(set wordSet) float64 {
	return r.weight(set) / r.weight(r.query.asked|r.found)
}

// wordsOf returns the query's words that a passage has, or that stand above it.
func (r *Ranking) wordsOf(c *candidate) wordSet {
	return wordsIn(c.body, r.query.Words()) | wordsIn(c.context, r.query.Words())
}

// match is a term's part of a passage's BM25F score.
func (r *Ranking) match(c *candidate, term int) float64 {
	norm := 1 - lengthEffect + lengthEffect*float64(c.length*r.passages)/float64(r.words)
	count := float64(c.body[term])/norm + float64(c.context[term])
	return r.weights[term] * count / (count + saturation)
}

func (r *Ranking) score(c *candidate) {
	c.score = 0
	for term := range r.weights {
		c.score += r.match(c, term)
	}
	// A name or title is rarely more than half of a question.
	named, titled := min(1, 2*r.share(c.named)), min(1, 2*r.share(c.titled))
	c.score *= (1 + coverageBonus*r.share(r.wordsOf(c))) * (1 + namedBonus*named) * (1 + titleBonus*titled)
	if c.named&r.query.asCode != 0 {
		c.score *= 1 + codeBonus
	}
	c.score *= 1 - linkPenalty*c.linkedShare*c.linkedShare
}

// favourNeighbours raises the passages of the sections and documents that have the best ones.
// An answer often stands near the words of the question, without repeating all of them.
func (r *Ranking) favourNeighbours() {
	type section struct{ document, heading int }
	var best float64
	ofDocument, ofSection := map[int]float64{}, map[section]float64{}
	for _, c := range r.candidates {
		s := section{c.document, c.heading}
		best, ofDocument[c.document], ofSection[s] = max(best, c.score), max(ofDocument[c.document], c.score), max(ofSection[s], c.score)
	}
	for _, c := range r.candidates {
		c.score *= 1 + documentBonus*ofDocument[c.document]/best + sectionBonus*ofSection[section{c.document, c.heading}]/best
	}
}
