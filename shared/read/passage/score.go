package passage

import (
	"cmp"
	"math"
	"slices"
)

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

// share is the part of the query that some of its words make up, by weight.
func (r *Ranking) share(set wordSet) float64 {
	var part, whole float64
	for word, weight := range r.weights[:r.query.Words()] {
		whole += weight
		if set&(1<<word) != 0 {
			part += weight
		}
	}
	return part / whole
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
	c.coverage = r.share(r.wordsOf(c))
	// A name or title is rarely more than half of a question.
	named, titled := min(1, 2*r.share(c.named)), min(1, 2*r.share(c.titled))
	c.score *= (1 + coverageBonus*c.coverage) * (1 + namedBonus*named) * (1 + titleBonus*titled)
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
