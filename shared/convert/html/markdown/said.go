package markdown

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// This file finds the names of pictures and icons that would only repeat the text around them.

// An entryValue is a picture's name, and the row or the card that it stands in.
type entryValue struct {
	entry *dom.Node
	name  string
}

// isNeedless reports whether a picture's name is said already. A status or a rating is judged within its
// own entry, since the next one may well have the same.
func (r *renderer) isNeedless(n *dom.Node, name string) bool {
	value := entryValue{entryOf(n, name), name}
	if value.entry == nil {
		return r.isSaidNearby(n, name)
	}
	isRepeat := value == r.lastValue
	r.lastValue = value
	return isRepeat || r.isSaid(name, nil, value.entry, value.entry.Holds)
}

// entryOf returns the row or the card around a picture whose name is short enough to be a value, or nil.
func entryOf(n *dom.Node, name string) *dom.Node {
	const longestValue, longestEntry, farthest = 32, 1000, 8
	for level := 0; level < farthest && len(name) <= longestValue; level++ {
		if n = n.Parent; n.Parent == nil || n.Chars > longestEntry {
			return nil
		}
		if n.Chars > 0 && (n.Tag == atom.Li || n.Tag == atom.Tr || n.Is(dom.TableCell) || n.Is(dom.Block) && hasTwin(n)) {
			return n
		}
	}
	return nil
}

// hasTwin looks for an element like n after it, and at the start of its row.
func hasTwin(n *dom.Node) bool {
	const farthest = 4
	for _, other := range [...]*dom.Node{n.Next, n.Parent.First} {
		for count := 0; other != nil && count < farthest; other, count = other.Next, count+1 {
			if other != n && other.Tag == n.Tag && other.Chars > 0 && dom.ClassOf(other) == dom.ClassOf(n) {
				return true
			}
		}
	}
	return false
}

// bytesAround is how much farther than its own length a description is looked for.
const bytesAround = 200

// isSaidNearby looks in a caption, a title and the picture before.
func (r *renderer) isSaidNearby(n *dom.Node, alt string) bool {
	const textsAhead = 4
	texts := 0
	return r.isSaid(alt, r.out[max(len(r.out)-len(alt)-bytesAround, 0):], n, func(*dom.Node) bool {
		texts++
		return texts <= textsAhead
	})
}

// isSaid reports whether nearly all the words of a description are in what was written before,
// or in the texts that follow the start of n for as long as they are near.
func (r *renderer) isSaid(alt string, before []byte, n *dom.Node, isNear func(text *dom.Node) bool) bool {
	const nodesAhead, longestAlt, mostNew = 40, 1000, 0.15
	if len(alt) > longestAlt {
		return false
	}
	near := append(append(r.nearText[:0], before...), ' ')
	for range nodesAhead {
		if n = r.following(n); n == nil {
			break
		}
		if n.IsText && n.Chars > 0 && n.Marks&r.omit == 0 {
			if !isNear(n) {
				break
			}
			near = append(append(near, n.Data[:min(len(n.Data), len(alt)+bytesAround)]...), ' ')
		}
	}
	r.nearText = near
	words := strings.FieldsFunc(alt, partsWords)
	spare := int(mostNew * float64(len(words)))
	for i := 0; i < len(words) && spare >= 0; i++ {
		if !hasWord(near, []byte(words[i])) {
			spare--
		}
	}
	return len(words) > 0 && spare >= 0
}

func partsWords(c rune) bool { return c == dom.Doubtful || !isWordRune(c) }

func hasWord(text, word []byte) bool {
	for start := 0; ; start++ {
		found := bytes.Index(text[start:], word)
		if start += found; found < 0 {
			return false
		}
		before, _ := utf8.DecodeLastRune(text[:start])
		after, _ := utf8.DecodeRune(text[start+len(word):])
		if partsWords(before) && partsWords(after) {
			return true
		}
	}
}

// following is the next node in document order, outside what is left out.
func (r *renderer) following(n *dom.Node) *dom.Node {
	if n.First != nil && n.Marks&r.omit == 0 {
		return n.First
	}
	for n != nil && n.Next == nil {
		n = n.Parent
	}
	if n == nil {
		return nil
	}
	return n.Next
}
