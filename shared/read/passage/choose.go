package passage

import (
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
)

const (
	// leastCoverage is the share of the query that some passage must have, or else nothing fits.
	leastCoverage = 0.25
	// A passage must have leastScore of the best two's mean score. The bar rises by risingBar as the room fills up.
	leastScore = 0.25
	risingBar  = 0.3
	// equalScore is the share of that mean from which a passage is as good as the best.
	equalScore = 0.95
	// rivalScore is the share of the best score from which a passage may well be the one with the answer.
	rivalScore = 0.6
	// keyWordShare is the share of the query from which a word must be in the answer, if any passage has it.
	keyWordShare = 0.3
)

// ranked returns the candidates, best first, or nothing if none fits.
func (r *Ranking) ranked() []*candidate {
	r.sort()
	fits := func(c *candidate) bool { return r.coverage(c, r.query.asked) >= leastCoverage }
	if !slices.ContainsFunc(r.candidates, fits) {
		return nil
	}
	ranked := slices.Clone(r.candidates)
	// A page starts with what it is about, as a shop's does with the price. Later amounts are for delivery and extras.
	// So the first summary that has every word comes first.
	summary, needed := -1, r.query.asked&^r.query.ignored
	for i, c := range ranked {
		hasAll := needed&^wordsIn(c.body, r.query.Words()) == 0
		if c.isSummary && hasAll && (summary < 0 || c.start < ranked[summary].start) {
			summary = i
		}
	}
	if summary > 0 && r.documents == 1 {
		first := ranked[summary]
		copy(ranked[1:], ranked[:summary])
		ranked[0], first.score = first, r.candidates[0].score
	}
	return ranked
}

// A choice is the passages that go into an answer.
type choice struct {
	groups []group
	// Of the passages that had no room, leftOut counts those that are as good as the best, and rivals those near it.
	leftOut, rivals int

	room  int
	seen  map[string]bool
	words wordSet
}

// choose takes passages in turn while they are good enough and fit. The first goes in even if it does not fit.
func (r *Ranking) choose(ranked []*candidate, maxChars int) choice {
	chosen := choice{room: maxChars + len("\n\n"), seen: map[string]bool{}}
	// The first alone would set the bar too high when it happens to repeat the question.
	top := (ranked[0].score + ranked[min(1, len(ranked)-1)].score) / 2
	for _, c := range ranked {
		used := 1 - float64(chosen.room)/float64(max(maxChars, 1))
		isGood := c.score >= top*(leastScore+risingBar*used)
		if !isGood && r.share(r.wordsOf(c)&^chosen.words) < keyWordShare || chosen.repeats(c) {
			continue
		}
		if chosen.add(c) {
			chosen.words |= r.wordsOf(c)
			continue
		}
		if c.score >= top*equalScore {
			chosen.leftOut++
		}
		if c.score >= ranked[0].score*rivalScore {
			chosen.rivals++
		}
	}
	return chosen
}

// repeats reports whether a passage says nothing that the chosen ones, or its own heading, do not.
func (chosen *choice) repeats(c *candidate) bool {
	isOnlyATitle := strings.HasSuffix(lettersAndDigits(c.excerpt.Heading), c.excerpt.key)
	return chosen.seen[c.excerpt.key] || isOnlyATitle && len(chosen.groups) > 0 ||
		slices.ContainsFunc(chosen.groups, func(g group) bool { return g.shows(c) })
}

// add reports whether there was room for a passage.
func (chosen *choice) add(c *candidate) bool {
	index := slices.IndexFunc(chosen.groups, func(g group) bool { return g.takes(c) })
	grown, cost := group{c}, len("\n\n")
	if index >= 0 {
		grown, cost = chosen.groups[index].with(c), -chars.Count(chosen.groups[index].render())
	}
	cost += chars.Count(grown.render())
	if cost > chosen.room && len(chosen.groups) > 0 {
		return false
	}
	chosen.seen[c.excerpt.key], chosen.room = true, chosen.room-cost
	if index >= 0 {
		chosen.groups[index] = grown
	} else {
		chosen.groups = append(chosen.groups, grown)
	}
	return true
}
