package passage

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"foura-mcp/shared/convert/document"
)

// BM25's constants.
const (
	saturation   = 1.2
	lengthEffect = 0.5
)

// What a word counts for in each place, against once in a passage's body.
const (
	inTerm         = 2.5
	inLead         = 1.2
	inHeading      = 1.2
	inOuterHeading = 0.6
)

const (
	// linkPenalty is what a passage loses if it is nothing but links, as a table of contents is.
	linkPenalty = 0.75
	// firstBonus favours the passage that starts a section or definition.
	firstBonus = 1.1
	// shortOpening is the size in bytes up to which a text's first passage is taken for its summary.
	shortOpening = 500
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
	// passages and words count all that was added, and having counts the passages that have each term.
	passages, words int
	having          []int
}

// A candidate is a passage that has some of the query's words.
type candidate struct {
	piece
	document, heading int
	// body counts the terms in the passage itself, and context has their weighted counts in what stands above it.
	body, context []float32
	length        int
	prior         float64
	isOpening     bool
	score         float64
	// coverage is the share of the query's words that the passage has, by weight.
	coverage float64
	// excerpt is filled in once the candidate has outlasted the rest of its document.
	excerpt *excerpt
}

// NewRanking starts a ranking for a query.
func NewRanking(query *Query) *Ranking {
	return &Ranking{query: query, having: make([]int, query.Terms())}
}

// Add ranks the passages of a document, and keeps none of its memory. The url is what to cite, and may be empty.
func (r *Ranking) Add(d *Document, url string) {
	terms := r.query.Terms()
	paths := pathCounter{Document: d, query: r.query, current: -2}
	leadCounts := map[span][]float32{}
	counts := make([]float32, 2*terms)
	isFirst := true
	for p := range d.pieces() {
		clear(counts)
		c := candidate{piece: p, document: r.documents, heading: d.headingAt(p.start), body: counts[:terms], context: counts[terms:]}
		c.length = r.query.Count(d.visible[p.start:p.end], c.body)
		if c.length == 0 {
			continue
		}
		c.isOpening, isFirst = isFirst && p.end-p.start <= shortOpening, false
		startsSection := paths.moveTo(c.heading)
		r.countContext(d, &c, leadCounts)
		// The words of a heading bring the passage that follows it, but not the whole section.
		isMatch := hasAny(counts) || startsSection && hasAny(paths.own)
		addScaled(c.context, paths.own, inHeading)
		addScaled(c.context, paths.outer, inOuterHeading)
		r.tally(&c)
		if isMatch {
			r.keep(d, c, counts, startsSection)
		}
	}
	r.copyExcerpts(d, url)
	r.documents++
}

// countContext counts the query's terms in a passage's term and leads. Many passages share a lead, so those are cached.
func (r *Ranking) countContext(d *Document, c *candidate, cache map[span][]float32) {
	const mostCached = 64
	add := func(s span, weight float32) {
		if cache[s] == nil {
			if len(cache) == mostCached {
				clear(cache)
			}
			cache[s] = make([]float32, len(c.context))
			r.query.Count(d.visible[s.start:s.end], cache[s])
		}
		addScaled(c.context, cache[s], weight)
	}
	for _, lead := range c.leads {
		add(lead, inLead)
	}
	add(c.term, inTerm)
}

func (r *Ranking) tally(c *candidate) {
	r.passages++
	r.words += c.length
	for term, count := range c.body {
		if count > 0 {
			r.having[term]++
		}
	}
}

func (r *Ranking) keep(d *Document, c candidate, counts []float32, startsSection bool) {
	counts = slices.Clone(counts)
	c.body, c.context = counts[:len(c.body)], counts[len(c.body):]
	linked := d.linkedShare(c.span)
	c.prior = 1 - linkPenalty*linked*linked
	if startsSection || c.term != (span{}) {
		c.prior *= firstBonus
	}
	r.candidates = append(r.candidates, &c)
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

// Rarity is BM25's inverse document frequency, for a term that some of a number of texts have.
func Rarity(having, total int) float64 {
	return math.Log(1 + (float64(total-having)+0.5)/(float64(having)+0.5))
}

// sort scores the candidates by all that has been added so far, and puts the best first.
func (r *Ranking) sort() {
	weights := make([]float64, len(r.having))
	for term, having := range r.having {
		// A word that no passage has counts like one that a few have, or it would drown out the rest.
		weights[term] = r.query.Weight(term) * Rarity(max(having, 1), r.passages+1)
	}
	for _, c := range r.candidates {
		r.score(c, weights)
	}
	slices.SortFunc(r.candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.document, b.document), cmp.Compare(a.start, b.start))
	})
}

// score is BM25F, scaled by how much of the query the passage covers.
func (r *Ranking) score(c *candidate, weights []float64) {
	norm := 1 - lengthEffect + lengthEffect*float64(c.length*r.passages)/float64(r.words)
	var sum, covered, whole float64
	for term, weight := range weights {
		count := float64(c.body[term])/norm + float64(c.context[term])
		sum += weight * count / (count + saturation)
		if term < len(r.query.words) {
			whole += weight
			covered += weight * min(1, float64(c.body[term]+c.context[term]))
		}
	}
	c.coverage = covered / whole
	c.score = sum * c.prior * (1 + c.coverage)
}

// A pathCounter counts the query's terms in the headings above each passage in turn.
type pathCounter struct {
	*Document
	query   *Query
	current int
	// byLevel has the counts for the title, and for the open heading of each level.
	byLevel    [deepestLevel + 1][]float32
	own, outer []float32
}

// moveTo goes on to a heading, and reports whether it is another than before.
func (p *pathCounter) moveTo(heading int) bool {
	if heading == p.current {
		return false
	}
	level := 0
	for p.current < heading {
		p.current++
		h := document.Heading{Text: p.title}
		if p.current >= 0 {
			h = p.headings[p.current]
		}
		level = h.Level
		clear(p.byLevel[level:])
		p.byLevel[level] = make([]float32, p.query.Terms())
		p.query.Count([]byte(h.Text), p.byLevel[level])
	}
	p.own, p.outer = p.byLevel[level], make([]float32, p.query.Terms())
	for _, counts := range p.byLevel[:level] {
		addScaled(p.outer, counts, 1)
	}
	return true
}

// paths returns a function that gives the headings above and at a heading. Its argument must not decrease.
func (d *Document) paths() func(heading int) string {
	var open [deepestLevel + 1]string
	next := 0
	return func(heading int) string {
		for ; next <= heading; next++ {
			clear(open[d.headings[next].Level:])
			open[d.headings[next].Level] = d.headings[next].Text
		}
		path := slices.Compact(slices.DeleteFunc(slices.Clone(open[:]), func(text string) bool { return text == "" }))
		return cmp.Or(strings.Join(path, " > "), strings.Join(strings.Fields(d.title), " "))
	}
}

// anchorFor returns the fragment that leads closest to a passage from above, within its section.
func (d *Document) anchorFor(c *candidate) string {
	targets := []int{c.start}
	for _, lead := range slices.Backward(c.leads) {
		targets = append(targets, lead.start)
	}
	if c.heading >= 0 {
		targets = append(targets, d.headings[c.heading].Offset)
	}
	// An anchor may be just before a line, or just after its indent and marker.
	const slack = 2
	for _, target := range targets {
		i := sort.Search(len(d.anchors), func(i int) bool { return d.anchors[i].Offset >= target-slack })
		if i < len(d.anchors) && d.anchors[i].Offset <= readLine(d.text[:min(len(d.text), target+deepestIndent)], target).content {
			return d.anchors[i].ID
		}
	}
	return ""
}
