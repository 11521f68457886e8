package tools

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/toolkit/present"
)

const (
	// usualControlChars is the room for controls that the caller has not narrowed. They never get over half of max_chars.
	usualControlChars = 1000
	// roomForCount is kept for the entry that counts those left out.
	roomForCount = 40
)

// narrowed returns the controls that have the excerpt's phrase or its query's words, those with the most words first.
func (e excerpt) narrowed(controls []fetch.Control) []fetch.Control {
	if e.Query == "" && e.Find == "" {
		return controls
	}
	query, scores := passage.NewQuery(e.Query), map[int]int{}
	counts := make([]float32, query.Terms())
	for _, c := range controls {
		text := c.Description + c.State + " " + c.Near
		if e.Find != "" && strings.Contains(strings.ToLower(text), strings.ToLower(e.Find)) {
			scores[c.Ref]++
		}
		clear(counts)
		query.Count([]byte(text), counts)
		for _, count := range counts {
			if count > 0 {
				scores[c.Ref]++
			}
		}
	}
	controls = slices.DeleteFunc(slices.Clone(controls), func(c fetch.Control) bool { return scores[c.Ref] == 0 })
	slices.SortStableFunc(controls, func(a, b fetch.Control) int { return scores[b.Ref] - scores[a.Ref] })
	return controls
}

// shownLinksLast moves the links that a text has to the end, since a model can name those by their words.
func shownLinksLast(controls []fetch.Control, text []byte) []fetch.Control {
	var first, last []fetch.Control
	for _, c := range controls {
		name, isLink := strings.CutPrefix(c.Description, `link "`)
		if isLink && c.Near == "" && bytes.Contains(text, []byte("["+strings.TrimSuffix(name, `"`)+"](")) {
			last = append(last, c)
		} else {
			first = append(first, c)
		}
	}
	return append(first, last...)
}

// listControls writes as many controls as have room, and returns their size in characters too.
func listControls(controls []fetch.Control, isNarrowed bool, maxChars int) (list []string, size int) {
	room := usualControlChars
	if isNarrowed {
		room = present.LongestMessage
	}
	room, list = min(room, maxChars/2), []string{}
	for i, c := range controls {
		entry := c.String()
		needed, spare := chars.Count([]byte(entry))+len("; "), roomForCount
		if i == len(controls)-1 {
			spare = 0
		}
		if size+needed+spare > room {
			count := fmt.Sprintf("and %d more, which find narrows", len(controls)-i)
			return append(list, count), size + len(count)
		}
		list, size = append(list, entry), size+needed
	}
	return list, size
}
