package tools

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/read"
	"foura-mcp/shared/tool"
	"foura-mcp/shared/tool/present"
	"foura-mcp/shared/tool/schema"
	"foura-mcp/shared/toolerr"
)

const (
	longestPhrase = 500
	// reach is how far, in bytes, a passage runs on each side of a match within a long line.
	reach = 400
)

var phrase = schema.Normalised(func(path, word string) (string, error) {
	if utf8.RuneCountInString(word) > longestPhrase {
		return "", toolerr.Invalid("%s is longer than the limit of %d characters", path, longestPhrase)
	}
	return strings.Join(strings.Fields(word), " "), nil
})

// A match locates a passage in the whole text, in characters.
type match struct {
	Offset int `json:"offset"`
	Length int `json:"length"`
}

// showMatches presents the passages from offset on that contain a phrase, as many as limit allows.
func showMatches(ctx context.Context, call *tool.Call, out *present.Output, page *read.Page, phrase string, offset, limit int) error {
	total := chars.Count(page.Text)
	w := window{start: offset, end: total, total: total, isSearch: true}
	skipped, _ := chars.Skip(page.Text, offset)
	text := page.Text[skipped:]

	var data []byte
	matches := []match{}
	room, counted := call.Limit.Chars(limit), 0
	for start, end := range passages(text, phrase) {
		offset += chars.Count(text[counted:start])
		counted = start
		passage := fmt.Appendf(nil, "\n\n[offset %d] %s", offset, text[start:end])
		if len(matches) == 0 {
			// The first one always goes in, so that following next_offset gets somewhere.
			passage = chars.Slice(passage, 2, room)
		}
		if room -= chars.Count(passage); room < 0 {
			w.end = offset
			break
		}
		data, matches = append(data, passage...), append(matches, match{offset, chars.Count(text[start:end])})
	}
	out.Fields.Set("matches", rawjson.Of(matches))
	switch {
	case len(matches) > 0:
	case page.View.FullPage || page.View.Selector != "":
		out.AddNote("The phrase was not found.")
	default:
		out.AddNote("The phrase was not found in the main content; full_page searches everything.")
	}
	return showWindow(ctx, call, out, page, data, w)
}

// passages yields the byte range of each line that contains phrase, or of the words around it in a long line.
func passages(text []byte, phrase string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		folded, wanted := fold(text), fold([]byte(phrase))
		for from := 0; ; {
			found := bytes.Index(folded[from:], wanted)
			if found < 0 {
				return
			}
			found += from
			start := passageStart(text, max(from, found-reach), found, found-reach > from)
			end := passageEnd(text, found+len(wanted))
			// A match that the end would cut in two belongs to this passage.
			near := max(found+len(wanted), end-len(wanted)+1)
			if cut := bytes.Index(folded[near:min(len(folded), end+len(wanted)-1)], wanted); cut >= 0 {
				end = near + cut + len(wanted)
			}
			if !yield(start, end) {
				return
			}
			from = end
		}
	}
}

func passageStart(text []byte, earliest, found int, midWord bool) int {
	before := text[earliest:found]
	if i := bytes.LastIndexByte(before, '\n'); i >= 0 {
		return earliest + i + 1
	}
	if i := bytes.IndexByte(before, ' '); i >= 0 && midWord {
		return earliest + i + 1
	}
	return runeStart(text, earliest)
}

func passageEnd(text []byte, matchEnd int) int {
	after := text[matchEnd:min(len(text), matchEnd+reach)]
	if i := bytes.IndexByte(after, '\n'); i >= 0 {
		return matchEnd + i
	}
	if i := bytes.LastIndexByte(after, ' '); i >= 0 && len(after) == reach {
		return matchEnd + i
	}
	return runeStart(text, matchEnd+len(after))
}

// runeStart moves i forward to the start of a character.
func runeStart(text []byte, i int) int {
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i++
	}
	return i
}

// fold evens out case and line breaks, but keeps each character's length, so offsets hold in the original.
func fold(text []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || r == '\r' {
			return ' '
		}
		if lower := unicode.ToLower(unicode.ToUpper(r)); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, text)
}
