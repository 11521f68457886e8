package html

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"foura-mcp/shared/convert/document"
)

// Limits on a selector. Cascadia matches what stands in parentheses by backtracking and cannot be
// interrupted, so each search of the tree in there multiplies the cost of one match.
const (
	maxSelectorLength = 1024
	maxNestedSearches = 2
)

// step is one compound selector and the combinator before it: ' ', '>', '+', '~', or ',' for none.
type step struct {
	combinator byte
	compound   cascadia.Sel
}

// CheckSelector reports why Options.Selector would be refused.
func CheckSelector(selector string) error {
	_, err := compileSelector(selector)
	return err
}

// compileSelector splits a selector at its combinators. Cascadia would follow them by
// backtracking, which is exponential in their number on a deep page.
func compileSelector(selector string) ([]step, error) {
	if len(selector) > maxSelectorLength {
		return nil, fmt.Errorf("invalid selector: longer than %d bytes", maxSelectorLength)
	}
	if _, err := cascadia.ParseGroup(selector); err != nil {
		return nil, fmt.Errorf("invalid selector: %w", err)
	}
	var steps []step
	for rest := "," + selector; strings.Trim(rest, selectorSpace) != ""; {
		compound := strings.TrimLeft(rest, combinators)
		combinator := strings.Trim(rest[:len(rest)-len(compound)], selectorSpace) + " "
		length, searches := scanCompound(compound)
		if searches > maxNestedSearches {
			return nil, errors.New("invalid selector: too many combinators inside parentheses")
		}
		matcher, err := cascadia.Parse(compound[:length])
		if err != nil {
			return nil, fmt.Errorf("invalid selector: %w", err)
		}
		steps = append(steps, step{combinator[0], matcher})
		rest = compound[length:]
	}
	return steps, nil
}

const (
	selectorSpace = " \t\r\n\f"
	combinators   = selectorSpace + ">+~,"
)

// scanCompound finds where the first compound selector ends, and counts the searches of the tree
// that its parentheses can multiply.
func scanCompound(selector string) (length, searches int) {
	var quote byte
	parentheses, brackets := 0, 0
	for i := 0; i < len(selector); i++ {
		switch c := selector[i]; {
		case c == '\\':
			i += escapeLength(selector[i+1:])
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '[':
			brackets++
		case c == ']':
			brackets--
		case brackets > 0:
		case c == '(':
			if parentheses > 0 || strings.HasSuffix(strings.ToLower(selector[:i]), "has") {
				searches++
			}
			parentheses++
		case c == ')':
			parentheses--
		case strings.IndexByte(combinators, c) < 0:
		case parentheses == 0:
			return i, searches
		case c == '~':
			searches += maxNestedSearches // Siblings, unlike ancestors, are not few.
		case c > ' ' || strings.IndexByte(combinators+"(", selector[i-1]) >= 0:
		case strings.IndexAny(strings.TrimLeft(selector[i:], selectorSpace), ">+~,)") != 0:
			searches++
		}
	}
	return len(selector), searches
}

// escapeLength measures what follows a backslash: one character, or up to six hex digits and a space.
func escapeLength(rest string) int {
	digits := min(len(rest)-len(strings.TrimLeft(rest, "0123456789abcdefABCDEF")), 6)
	if digits == 0 || strings.HasPrefix(rest[digits:], " ") {
		return digits + 1
	}
	return digits
}

// candidate is an element in the form that cascadia reads, with the places of its neighbours in
// the list of candidates. Place 0 is the document, which matches nothing.
type candidate struct {
	source           *node
	mirror           *html.Node
	parent, previous int
}

func appendCandidates(all []candidate, first *node, parent int) []candidate {
	previous := 0
	for n := first; n != nil; n = n.next {
		mirror := &html.Node{Type: html.TextNode, Data: n.data, DataAtom: n.tag, Attr: n.attrs}
		all[parent].mirror.AppendChild(mirror)
		if !n.isText {
			mirror.Type = html.ElementNode
			all = append(all, candidate{n, mirror, parent, previous})
			previous = len(all) - 1
			all = appendCandidates(all, n.first, previous)
		}
	}
	return all
}

// selectNodes returns the outermost matches in document order.
func selectNodes(ctx context.Context, root *node, selector string) ([]*node, error) {
	steps, err := compileSelector(selector)
	if err != nil {
		return nil, err
	}
	all := appendCandidates([]candidate{{mirror: &html.Node{Type: html.DocumentNode}}}, root, 0)
	selected := make([]bool, len(all))
	var matched []bool
	for i, current := range steps {
		if matched, err = current.follow(ctx, all, matched); err != nil {
			return nil, err
		}
		if i+1 == len(steps) || steps[i+1].combinator == ',' {
			for place := range selected {
				selected[place] = selected[place] || matched[place]
			}
		}
	}
	if !slices.Contains(selected, true) {
		return nil, document.ErrNoMatch
	}
	var outermost []*node
	for place, c := range all {
		if selected[c.parent] {
			selected[place] = true
		} else if selected[place] {
			outermost = append(outermost, c.source)
		}
	}
	return outermost, nil
}

// follow finds, in one pass, the candidates that this step reaches from those the last one matched.
func (s step) follow(ctx context.Context, all []candidate, from []bool) ([]bool, error) {
	reached, matched := make([]bool, len(all)), make([]bool, len(all))
	for place := 1; place < len(all); place++ {
		c := all[place]
		switch s.combinator {
		case ',':
			reached[place] = true
		case '>':
			reached[place] = from[c.parent]
		case ' ':
			reached[place] = from[c.parent] || reached[c.parent]
		case '+':
			reached[place] = from[c.previous]
		case '~':
			reached[place] = from[c.previous] || reached[c.previous]
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		matched[place] = reached[place] && s.compound.Match(c.mirror)
	}
	return matched, nil
}
