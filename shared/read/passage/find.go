package passage

import (
	"bytes"
	"fmt"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
)

const (
	// reach is how far, in bytes, a passage runs on each side of a match within a long line.
	reach = 400
	// followUp is about how many bytes a match on a heading or term brings with it.
	followUp = 1000
)

// A Match locates a passage in the whole text.
type Match struct {
	// URL is set in a crawl, and names the page whose text that is.
	URL    string `json:"url,omitempty"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

// Found is one page of the passages that contain a phrase.
type Found struct {
	// Text has each passage after its "[offset N]".
	Text []byte
	// Matches is never nil.
	Matches []Match
	// Next is the offset to search on from, or the length of the text if there are no more matches.
	Next int
}

// Find returns the passages from offset on in which a reader would see a phrase, as many as maxChars allows.
// A passage is a line, or the words around the match in a long one. A heading or term brings what follows it.
func (d *Document) Find(phrase string, offset, maxChars int) Found {
	found := Found{Matches: []Match{}}
	searches := d.searchesFor(phrase)
	count := charCounter{text: d.text}
	from, _ := chars.Skip(d.text, offset)
	room := maxChars
	for {
		match, ok := d.firstMatch(searches, from)
		if !ok {
			found.Next = count.at(len(d.text))
			return found
		}
		part := d.around(match, from, min(followUp, maxChars/2))
		// A match that the end would cut in two belongs to this passage.
		for cut := part.end; ok && match.start < cut; match, ok = d.firstMatch(searches, match.end) {
			part.end = max(part.end, match.end)
		}
		start := count.at(part.start)
		text := fmt.Appendf(nil, "\n\n[offset %d] %s", start, d.text[part.start:part.end])
		if len(found.Matches) == 0 {
			// The first one always goes in, so that following Next gets somewhere.
			text = chars.Slice(text, len("\n\n"), room)
		}
		room -= chars.Count(text)
		if room < 0 {
			found.Next = start
			return found
		}
		found.Text = append(found.Text, text...)
		found.Matches = append(found.Matches, Match{Offset: start, Length: count.at(part.end) - start})
		from = part.end
	}
}

// searchesFor looks in the visible text. It looks in the text as written too if the phrase may hold markup,
// or is nowhere to be seen: it may be part of an address.
func (d *Document) searchesFor(phrase string) []*search {
	seen := newSearch(d.ctx, d.visible, []byte(phrase))
	_, isSeen := seen.next(0)
	if !d.isMarkdown || isSeen && !strings.ContainsAny(phrase, "*_~`[]\\|") && !strings.Contains(phrase, "://") {
		return []*search{seen}
	}
	written := newSearch(d.ctx, d.text, []byte(phrase))
	if _, isWritten := written.next(0); isSeen || isWritten {
		return []*search{seen, written}
	}
	return []*search{newSearch(d.ctx, d.visible, Parse(d.ctx, document.Result{Text: []byte(phrase)}).visible)}
}

func (d *Document) firstMatch(searches []*search, from int) (first span, found bool) {
	for _, s := range searches {
		match, ok := s.next(from)
		if ok && (!found || match.start < first.start) {
			first, found = span{match.start, runeStart(d.text, min(match.end, len(d.text)))}, true
		}
	}
	return first, found
}

// around returns the passage of a match, which starts no earlier than from.
func (d *Document) around(match span, from, following int) span {
	part := span{d.passageStart(match.start, from), d.passageEnd(match.end)}
	index := d.blockAt(match.start)
	if index+1 >= len(d.blocks) {
		return part
	}
	b := d.blocks[index]
	isTerm := b.end-b.start <= longestLead && d.isTerm(b)
	if b.kind != heading && !isTerm && !d.isBoldLine(b) {
		return part
	}
	limit := b.end + following
	for i, next := range d.blocks[index+1:] {
		isOutside := isTerm && int(next.parent) < index || next.kind == heading && i > 0
		if isOutside || next.start >= limit || next.end > limit && i > 0 {
			break
		}
		end := next.end
		if end > limit {
			end = d.breakBefore(next.start, limit)
		}
		part.end = max(part.end, end)
	}
	return part
}

func (d *Document) passageStart(found, from int) int {
	earliest := max(from, found-reach)
	before := d.text[earliest:found]
	if i := bytes.LastIndexByte(before, '\n'); i >= 0 {
		return earliest + i + 1
	}
	if i := bytes.IndexByte(before, ' '); i >= 0 && earliest > from {
		return earliest + i + 1
	}
	return runeStart(d.text, earliest)
}

func (d *Document) passageEnd(matchEnd int) int {
	after := d.text[matchEnd:min(len(d.text), matchEnd+reach)]
	if i := bytes.IndexByte(after, '\n'); i >= 0 {
		return matchEnd + i
	}
	if i := bytes.LastIndexByte(after, ' '); i >= 0 && len(after) == reach {
		return matchEnd + i
	}
	return runeStart(d.text, matchEnd+len(after))
}
