package passage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// goodCoverage is the share of the question that some passage of an answer must have, or the answer is in doubt.
	goodCoverage = 0.65
	// Scripts without spaces have no stop words here, so less of such a question can be expected.
	goodUnspacedCoverage = 0.5
	// A name is rare if no more than one passage in rareName has it, or only a few do.
	rareName, fewPassages = 20, 3
	// From manyRivals left out, the answer is often among them.
	manyRivals = 6
	// mostRareWords is how many a warning names.
	mostRareWords = 5
)

// coverage is the share of some of the question's words that a passage has, by weight. A keyword that it has makes up
// for a word that it lacks.
func (r *Ranking) coverage(c *candidate, wanted wordSet) float64 {
	whole := r.weight(wanted)
	if whole == 0 {
		return 1
	}
	return min(1, r.weight(r.wordsOf(c)&(wanted|^r.query.asked))/whole)
}

// rareNames returns the question's names, but for those that the whole text is about.
func (r *Ranking) rareNames() (rare []name) {
	for _, n := range r.query.names {
		for word := range n.words.all() {
			if r.passagesWith[word] <= max(fewPassages, r.passages/rareName) {
				rare = append(rare, n)
				break
			}
		}
	}
	return rare
}

// doubt returns the warning that an answer's passages need, if any.
func (r *Ranking) doubt(chosen choice) string {
	doubt := r.lack(slices.Concat(chosen.groups...))
	if doubt == "" && chosen.rivals >= manyRivals {
		return fmt.Sprintf("No passage stands out, so these may not answer the query: "+
			"%d others fit nearly as well, and a higher max_chars shows more of them.", chosen.rivals)
	}
	return doubt
}

// lack says which of the question's words some passages lack, unless one of them has enough.
func (r *Ranking) lack(shown []*candidate) string {
	var missing []string
	var names wordSet
	rare := r.rareNames()
	for _, n := range rare {
		if names |= n.words; n.words&r.found == 0 {
			missing = append(missing, n.text)
		}
	}
	if len(missing) > 0 {
		return fmt.Sprintf("Nothing that was read mentions %s.", strings.Join(missing, " or "))
	}
	good, hasCharacters := goodCoverage, slices.ContainsFunc(r.query.words, func(w queryWord) bool {
		return strings.ContainsFunc(w.text, isUnspaced)
	})
	if hasCharacters {
		good = goodUnspacedCoverage
	}
	// A passage without the name is about something else, and one with the name alone only mentions it.
	if slices.ContainsFunc(shown, func(c *candidate) bool {
		lacksName := slices.ContainsFunc(rare, func(n name) bool { return n.words&r.wordsOf(c) == 0 })
		return !lacksName && r.coverage(c, r.query.asked&^names) >= good
	}) {
		return ""
	}
	words := r.wordsApart(shown)
	switch last := len(words) - 1; {
	case hasCharacters:
	case last == 0:
		return fmt.Sprintf("No passage here has %s, so they may not answer the query.", words[0])
	case last < mostRareWords:
		return fmt.Sprintf("No passage here has %s and %s together, so they may not answer the query.",
			strings.Join(words[:last], ", "), words[last])
	}
	return "These passages have only some of the query's words, so they may not answer it."
}

// wordsApart quotes the question's rarest words: as few as no one passage has.
func (r *Ranking) wordsApart(shown []*candidate) (quoted []string) {
	rarest := slices.SortedStableFunc((r.query.asked &^ r.query.ignored).all(), func(a, b int) int {
		return cmp.Compare(r.weights[b], r.weights[a])
	})
	var apart wordSet
	for _, word := range rarest {
		apart |= 1 << word
		if !slices.ContainsFunc(shown, func(c *candidate) bool { return apart&^r.wordsOf(c) == 0 }) {
			break
		}
	}
	for word := range apart.all() {
		text := r.query.words[word].text
		for _, n := range r.query.names {
			if lettersAndDigits(n.text) == text {
				text = n.text
			}
		}
		quoted = append(quoted, strconv.Quote(text))
	}
	return quoted
}

// Lead judges how likely the page behind a link's label is to have what an answer lacks. Zero is not worth naming.
// A passage can have all the words and still be about something else, so a label that is one of the question's names
// is a lead unless that name heads the best passage.
func (r *Ranking) Lead(answer Answer, label string) float64 {
	const leastFit = 0.4
	counts := make([]float32, r.query.Terms())
	r.query.Count([]byte(label), counts)
	has := wordsIn(counts, r.query.Words())
	if has == 0 {
		return 0
	}
	named := r.query.named([]byte(label))
	if slices.ContainsFunc(r.query.names, func(n name) bool { return n.words&named&^answer.subject != 0 }) {
		return 1 + r.weight(has)
	}
	if fit := r.weight(has) / r.weight(r.query.asked); answer.IsWeak && fit >= leastFit {
		return fit / (1 + fit)
	}
	return 0
}
