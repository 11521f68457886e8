package passage

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
)

// gap stands where text is left out of a passage.
const gap = "[…]"

// An Answer is the passages that best fit a query.
type Answer struct {
	// Text has the passages, best first, each under its heading path and its URL or offset. It is empty if nothing
	// fits.
	Text []byte
	// Passages describes them in the same order. It is never nil.
	Passages []Passage
	// Notes are whole sentences on how the passages fall short.
	Notes []string
	// IsWeak is set if nothing fits, or if the notes say that the passages may be about something else.
	IsWeak bool
	// subject has the query's words that head the best passage.
	subject wordSet
}

// A Passage says where a part of an Answer is from.
type Passage struct {
	// URL is the document's, with the fragment that leads to the passage if there is one.
	URL     string `json:"url,omitempty"`
	Heading string `json:"heading"`
	// Offset and Length locate it in the document's text, without the term or table header that is repeated above it.
	Offset int `json:"offset"`
	Length int `json:"length"`
	// Page is set for a PDF.
	Page int `json:"page,omitempty"`
}

// An excerpt is a candidate's own copy of what it needs from its document.
type excerpt struct {
	Passage
	text      []byte
	leadTexts [][]byte
	footnotes []footnote
	// key is the same for passages that read the same.
	key string
}

// copyExcerpts frees the latest document's candidates from it.
func (r *Ranking) copyExcerpts(d *Document, address string) {
	fresh := slices.DeleteFunc(slices.Clone(r.candidates), func(c *candidate) bool { return c.excerpt != nil })
	if len(fresh) == 0 {
		return
	}
	slices.SortFunc(fresh, func(a, b *candidate) int { return cmp.Compare(a.start, b.start) })
	copyOf := func(s span) []byte { return bytes.Clone(d.text[s.start:s.end]) }
	if r.NoAddresses {
		copyOf = d.withoutAddresses
	}
	count, pathOf, leadTexts := charCounter{text: d.text}, d.paths(), map[span][]byte{}
	footnotes := d.footnotes()
	for _, c := range fresh {
		e := &excerpt{text: copyOf(c.span), key: lettersAndDigits(string(d.visible[c.start:c.end]))}
		e.Passage = Passage{URL: address, Heading: pathOf(c.heading), Offset: count.at(c.start),
			Length: chars.Count(d.text[c.start:c.end]), Page: d.pageAt(c.start)}
		e.footnotes = d.footnotesOf(c.span, footnotes)
		if address != "" {
			e.Heading = d.withTitle(e.Heading)
		}
		// A #/route has taken the fragment already.
		if address != "" && !strings.Contains(address, "#") {
			e.URL += (&url.URL{Fragment: d.anchorFor(c)}).String()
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
		answer.IsWeak, answer.Notes = true, r.hint()
		return answer
	}
	chosen := r.choose(ranked, maxChars)
	for _, g := range chosen.groups {
		if len(answer.Text) > 0 {
			answer.Text = append(answer.Text, "\n\n"...)
		}
		answer.Text = append(answer.Text, g.render()...)
		answer.Passages = append(answer.Passages, g.passage())
	}
	if chars.Count(answer.Text) > maxChars {
		answer.Text = r.shorten(chosen.groups[0], maxChars)
		answer.Notes = append(answer.Notes, "The best passage is longer than max_chars allows, so only a part of it is here.")
	}
	if chosen.leftOut > 0 {
		answer.Notes = append(answer.Notes, fmt.Sprintf("Passages that fit as well but had no room: %d. Raise max_chars to see them.", chosen.leftOut))
	}
	best := chosen.groups[0][0]
	answer.subject = best.titled | best.named | wordsIn(best.context, r.query.Words())
	if doubt := r.doubt(chosen); doubt != "" {
		answer.IsWeak, answer.Notes = true, append(append(answer.Notes, doubt), r.hint()...)
	}
	return answer
}

func (r *Ranking) hint() []string {
	if r.query.hasKeywords {
		return nil
	}
	return []string{"Ask again with keywords: the words, synonyms and option names that the answer probably uses."}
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
		if r.query.countAmount(text[start:start+size], counts) {
			found++
		}
		for _, n := range counts {
			found += min(n, 1)
		}
		if found > most {
			best, most = span{start, start + size}, found
		}
		if start+size == len(text) {
			break
		}
		start = wordStart(text, start+size/steps+1)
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

// wordStart moves i forward to the start of a word, if one is near.
func wordStart(text []byte, i int) int {
	const near = 20
	i = min(i, len(text))
	if space := bytes.IndexAny(text[i:min(len(text), i+near)], " \n"); space >= 0 {
		return i + space + 1
	}
	return runeStart(text, i)
}
