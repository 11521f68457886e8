package passage

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
)

const (
	// leastCoverage is the share of the query that some passage must have, or else nothing fits.
	leastCoverage = 0.25
	// goodCoverage is the share below which an answer is marked as weak.
	goodCoverage = 0.5
	// A passage must have leastScore of the best two's mean score. The bar rises by risingBar as the room fills up.
	leastScore = 0.5
	risingBar  = 0.1
	// gap stands where text is left out of a passage.
	gap = "[…]"
)

// An Answer is the passages that best fit a query.
type Answer struct {
	// Text has the passages, best first, each under its heading path and its URL or offset. It is empty if nothing fits.
	Text []byte
	// Passages describes them in the same order. It is never nil.
	Passages []Passage
	// Notes are whole sentences on how the passages fall short.
	Notes []string
}

// A Passage says where a part of an Answer is from.
type Passage struct {
	// URL is the document's, with the fragment that leads to the passage if there is one.
	URL     string `json:"url,omitempty"`
	Heading string `json:"heading"`
	// Offset and Length locate it in the document's text, without the term or table header that is repeated above it.
	Offset int `json:"offset"`
	Length int `json:"length"`
}

// An excerpt is a candidate's own copy of what it needs from its document.
type excerpt struct {
	Passage
	text      []byte
	leadTexts [][]byte
	// key is the same for passages that read the same.
	key string
}

// copyExcerpts frees the latest document's candidates from it.
func (r *Ranking) copyExcerpts(d *Document, address string) {
	fresh := slices.DeleteFunc(slices.Clone(r.candidates), func(c *candidate) bool { return c.excerpt != nil })
	slices.SortFunc(fresh, func(a, b *candidate) int { return cmp.Compare(a.start, b.start) })
	copyOf := func(s span) []byte { return bytes.Clone(d.text[s.start:s.end]) }
	if r.NoAddresses {
		copyOf = d.withoutAddresses
	}
	count, pathOf, leadTexts := counter{text: d.text}, d.paths(), map[span][]byte{}
	for _, c := range fresh {
		e := &excerpt{text: copyOf(c.span), key: lettersAndDigits(string(d.visible[c.start:c.end]))}
		e.Passage = Passage{URL: address, Heading: pathOf(c.heading), Offset: count.at(c.start), Length: chars.Count(d.text[c.start:c.end])}
		if address != "" {
			e.URL, e.Heading = address+(&url.URL{Fragment: d.anchorFor(c)}).String(), d.withTitle(e.Heading)
		}
		for _, lead := range c.leads {
			if leadTexts[lead] == nil {
				leadTexts[lead] = copyOf(lead)
			}
			e.leadTexts = append(e.leadTexts, leadTexts[lead])
		}
		c.excerpt, c.fence = e, bytes.Clone(c.fence)
	}
}

// Best returns the passages of one document that best fit a query, within maxChars.
func (d *Document) Best(query string, maxChars int) Answer {
	ranking := NewRanking(NewQuery(query))
	ranking.Add(d, "")
	return ranking.Best(maxChars)
}

// Best returns the best passages so far, within maxChars. It leaves room unused rather than fill it with weak ones.
func (r *Ranking) Best(maxChars int) Answer {
	answer := Answer{Passages: []Passage{}}
	ranked := r.ranked()
	if len(ranked) == 0 {
		return answer
	}
	groups := choose(ranked, maxChars)
	for _, g := range groups {
		if len(answer.Text) > 0 {
			answer.Text = append(answer.Text, "\n\n"...)
		}
		answer.Text = append(answer.Text, g.render()...)
		answer.Passages = append(answer.Passages, g.passage())
	}
	if chars.Count(answer.Text) > maxChars {
		answer.Text = r.shorten(groups[0], maxChars)
		answer.Notes = append(answer.Notes, "The best passage is longer than max_chars allows, so only a part of it is here.")
	}
	if !slices.ContainsFunc(ranked, func(c *candidate) bool { return c.coverage >= goodCoverage }) {
		answer.Notes = append(answer.Notes, "These passages have only some of the query's words, so they may not answer it.")
	}
	return answer
}

// ranked returns the candidates, best first, or nothing if none fits.
func (r *Ranking) ranked() []*candidate {
	r.sort()
	if !slices.ContainsFunc(r.candidates, func(c *candidate) bool { return c.coverage >= leastCoverage }) {
		return nil
	}
	ranked := slices.Clone(r.candidates)
	// A page's short opening is its summary, as a product's name and price are. If it has every word, it comes first.
	opening := slices.IndexFunc(ranked, func(c *candidate) bool {
		return c.isOpening && !slices.Contains(c.body[:len(r.query.words)], 0)
	})
	if opening > 0 && r.documents == 1 {
		first := ranked[opening]
		copy(ranked[1:], ranked[:opening])
		ranked[0], first.score = first, r.candidates[0].score
	}
	return ranked
}

// choose takes passages in turn while they are good enough and fit. The first goes in even if it does not fit.
func choose(ranked []*candidate, maxChars int) []group {
	var groups []group
	seen, used := map[string]bool{}, 0
	// The first alone would set the bar too high when it happens to repeat the question.
	top := (ranked[0].score + ranked[min(1, len(ranked)-1)].score) / 2
	for _, c := range ranked {
		if c.score < top*(leastScore+risingBar*float64(used)/float64(max(maxChars, 1))) {
			break
		}
		isOnlyATitle := strings.HasSuffix(lettersAndDigits(c.excerpt.Heading), c.excerpt.key)
		if seen[c.excerpt.key] || isOnlyATitle && c != ranked[0] {
			continue
		}
		index := slices.IndexFunc(groups, func(g group) bool { return g.takes(c) })
		grown, cost := group{c}, len("\n\n")
		if index >= 0 {
			grown, cost = groups[index].with(c), -chars.Count(groups[index].render())
		}
		cost += chars.Count(grown.render())
		if used+cost > maxChars+len("\n\n") && len(groups) > 0 {
			continue
		}
		seen[c.excerpt.key], used = true, used+cost
		if index >= 0 {
			groups[index] = grown
		} else {
			groups = append(groups, grown)
		}
	}
	return groups
}

// shorten cuts a passage that is too long down to the stretch that has the most of the query.
func (r *Ranking) shorten(g group, maxChars int) []byte {
	const steps = 4
	label, text, _ := bytes.Cut(g.render(), []byte("\n"))
	if chars.Count(label) > maxChars/2 {
		label = []byte(chars.Clip(string(label), maxChars/2))
	}
	room := max(1, maxChars-chars.Count(label)-len("\n")-2*chars.Count([]byte(gap)))
	best, most := span{}, float32(-1)
	counts := make([]float32, r.query.Terms())
	for start := 0; start < len(text); {
		size, _ := chars.Skip(text[start:], room)
		clear(counts)
		r.query.Count(text[start:start+size], counts)
		var found float32
		for _, n := range counts {
			found += min(n, 1)
		}
		if found > most {
			best, most = span{start, start + size}, found
		}
		start = runeStart(text, start+size/steps+1)
		if start+size-size/steps > len(text) {
			break
		}
	}
	shortened := append(bytes.Clone(label), '\n')
	if best.start > 0 {
		shortened = append(shortened, gap...)
	}
	shortened = append(shortened, text[best.start:best.end]...)
	if best.end < len(text) {
		shortened = append(shortened, gap...)
	}
	return chars.Slice(shortened, 0, maxChars)
}
