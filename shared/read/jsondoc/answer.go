package jsondoc

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/read/passage"
)

const (
	// A value is given if it scores at least this share of the best.
	fairShare  = 0.85
	mostValues = 50
	// mostNamed is how many of the values that had no room are named.
	mostNamed = 3
)

// Best returns the whole values that best fit a query, each on a line under its path, within limit characters.
// Its Text is empty if nothing fits, or if the best is a string or a list that is too long, and so must be cut as text.
func (d Document) Best(ctx context.Context, query *passage.Query, limit int) passage.Answer {
	answer := passage.Answer{Passages: []passage.Passage{}}
	if query.Terms() == 0 {
		return answer
	}
	ranked, holders := d.rank(ctx, query)
	var shown []candidate
	var leftOut []string
	for _, c := range ranked {
		if c.score < fairShare*ranked[0].score {
			break
		}
		overlaps := func(s candidate) bool { return c.place.isWithin(s.place) || s.place.isWithin(c.place) }
		if slices.ContainsFunc(shown, overlaps) {
			continue
		}
		path := shownPath(c.place.path())
		room := limit - chars.Count([]byte(path)) - len("\n\n\n")
		var text []byte
		if len(shown) < mostValues && room > 0 {
			text = c.value.within(room)
		}
		if text == nil && shown == nil {
			if text = c.value.abridged(room); text == nil {
				return answer
			}
			answer.Notes = append(answer.Notes,
				"The best value is longer than max_chars, so its largest members are left out. Get them with jq.")
		}
		if text == nil {
			if leftOut = append(leftOut, chars.Clip(path, 150)); len(leftOut) == mostNamed {
				break
			}
			continue
		}
		if shown != nil {
			answer.Text = append(answer.Text, "\n\n"...)
		}
		answer.Text, limit = fmt.Appendf(answer.Text, "%s\n%s", path, text), room-chars.Count(text)
		before, _, _ := bytes.Cut(d.Text, c.value.Text)
		answer.Passages = append(answer.Passages,
			passage.Passage{Heading: path, Offset: chars.Count(before), Length: chars.Count(c.value.Text)})
		shown = append(shown, c)
	}
	if leftOut != nil {
		answer.Notes = append(answer.Notes, "More values fit but had no room, such as "+
			strings.Join(leftOut, " and ")+". Raise max_chars, or select them with jq.")
	}
	if shown != nil && lacksWords(ranked[0].strengths[:query.Words()], holders) {
		answer.Notes = append(answer.Notes,
			"These values have only some of the query's words, so they may not answer it.")
	}
	return answer
}

// lacksWords reports whether the best value lacks half of the words, or one that the document has nowhere.
func lacksWords(strengths []float32, holders []int) bool {
	lacking := 0
	for _, strength := range strengths {
		if strength == 0 {
			lacking++
		}
	}
	return 2*lacking >= len(strengths) || slices.Contains(holders[:len(strengths)], 0)
}

// within returns the compact value, or nil if that has more characters than room.
func (d Document) within(room int) []byte {
	const longestChar = 4
	if !d.isShorterThan(longestChar*max(room, 0) + 1) {
		return nil
	}
	if text := d.AppendCompact(nil); chars.Count(text) <= room {
		return text
	}
	return nil
}

// abridged returns an object with a mark in place of each member that has no room, or nil if even that is too long.
func (d Document) abridged(room int) []byte {
	const mark = `"(left out)"`
	members := rawjson.Value(d.Text).Members()
	whole := slices.Clone(members)
	bySize := make([]int, len(members))
	for i := range members {
		members[i].Value, bySize[i] = rawjson.Value(mark), i
	}
	if room -= chars.Count(members.Value()); room < 0 || len(members) == 0 {
		return nil
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(len(whole[a].Value), len(whole[b].Value)) })
	for _, i := range bySize {
		if text := (Document{Text: whole[i].Value}).within(room + len(mark)); text != nil {
			members[i].Value, room = text, room+len(mark)-chars.Count(text)
		}
	}
	return members.Value()
}
