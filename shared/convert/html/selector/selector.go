// Package selector matches CSS selectors against a tree, in time that is linear in its size.
package selector

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

// candidate is an element with the places of its neighbours in the list of candidates.
// Place 0 is the document, which matches nothing.
type candidate struct {
	*dom.Node
	parent, previous int32
}

// matcher answers a selector for all elements at once, in one pass for each of its parts. A set of
// elements is a flag for each candidate.
type matcher struct {
	ctx context.Context
	all []candidate
}

// Select returns the outermost matches in document order.
func Select(ctx context.Context, root *dom.Node, selector string) ([]*dom.Node, error) {
	steps, err := compileSelector(selector)
	if err != nil {
		return nil, err
	}
	count := 1
	root.Walk(0, func(n *dom.Node) bool {
		if !n.IsText {
			count++
		}
		return true
	})
	m := matcher{ctx: ctx, all: make([]candidate, 1, count)}
	m.addCandidates(root, 0)
	selected := m.match(steps)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !slices.Contains(selected, true) {
		return nil, document.ErrNoMatch
	}
	var outermost []*dom.Node
	for place, c := range m.all {
		if selected[c.parent] {
			selected[place] = true
		} else if selected[place] {
			outermost = append(outermost, c.Node)
		}
	}
	return outermost, nil
}

func (m *matcher) addCandidates(first *dom.Node, parent int32) {
	var previous int32
	for n := first; n != nil; n = n.Next {
		if !n.IsText {
			m.all = append(m.all, candidate{n, parent, previous})
			previous = int32(len(m.all) - 1)
			m.addCandidates(n.First, previous)
		}
	}
}

// neighbour is the element from which a combinator leads to this one.
func (c candidate) neighbour(combinator byte) int32 {
	if combinator == '+' || combinator == '~' {
		return c.previous
	}
	return c.parent
}

// isTransitive reports whether a combinator reaches past the nearest neighbour.
func isTransitive(combinator byte) bool {
	return combinator == ' ' || combinator == '~'
}

// match finds the elements that a list of selectors matches.
func (m *matcher) match(steps []step) []bool {
	selected, matched, reached := make([]bool, len(m.all)), make([]bool, len(m.all)), make([]bool, len(m.all))
	for i, s := range steps {
		for place := 1; place < len(m.all); place++ {
			from := m.all[place].neighbour(s.combinator)
			reached[place] = s.combinator == ',' || matched[from] || isTransitive(s.combinator) && reached[from]
		}
		matched, reached = reached, matched
		m.narrow(matched, s)
		if i+1 == len(steps) || steps[i+1].combinator == ',' {
			addAll(selected, matched)
		}
	}
	return selected
}

// matchStarts follows a list of selectors backwards, to the elements from which one of them leads to a match.
func (m *matcher) matchStarts(steps []step) []bool {
	starts, matched, leading := make([]bool, len(m.all)), make([]bool, len(m.all)), make([]bool, len(m.all))
	for i, s := range slices.Backward(steps) {
		if i+1 == len(steps) || steps[i+1].combinator == ',' {
			for place := range matched {
				matched[place] = true
			}
		}
		if s.combinator == ',' {
			addAll(starts, matched)
			continue
		}
		m.narrow(matched, s)
		clear(leading)
		for place := len(m.all) - 1; place > 0; place-- {
			if matched[place] || isTransitive(s.combinator) && leading[place] {
				leading[m.all[place].neighbour(s.combinator)] = true
			}
		}
		matched, leading = leading, matched
	}
	return starts
}

func addAll(set, more []bool) {
	for place := range set {
		set[place] = set[place] || more[place]
	}
}

// narrow takes the elements that do not match a compound selector out of a set.
func (m *matcher) narrow(set []bool, s step) {
	set[0] = false
	for _, p := range s.positions {
		m.narrowByPosition(set, p)
	}
	for _, inner := range s.nested {
		match := m.match
		if inner.looksAhead() {
			match = m.matchStarts
		}
		for place, isMatch := range match(inner.steps) {
			set[place] = set[place] && isMatch != (inner.name == "not")
		}
	}
	var stand mirror
	for place, c := range m.all {
		if set[place] {
			set[place] = m.ctx.Err() == nil && s.matchesAlone(c.Node, &stand)
		}
	}
}

// matchesAlone tests the part of a compound selector that looks at no other element.
func (s *step) matchesAlone(n *dom.Node, stand *mirror) bool {
	if s.own != nil {
		return (s.attribute == "" || n.Has(s.attribute)) && s.own.Match(stand.in(n, s))
	}
	lacks := func(class string) bool { return !hasField(n.Attr("class"), class) }
	return (s.tag == "" || s.tag == n.Name()) && (s.id == "" || s.id == n.Attr("id")) &&
		!slices.ContainsFunc(s.classes, lacks)
}

func hasField(list, wanted string) bool {
	if strings.Contains(list, wanted) {
		for field := range dom.Classes(list) {
			if field == wanted {
				return true
			}
		}
	}
	return false
}

func (m *matcher) narrowByPosition(set []bool, p position) {
	places := make([]int32, len(m.all))
	// The elements that no later sibling points back to are the last children.
	hasNext := make([]bool, len(m.all))
	for _, c := range m.all {
		hasNext[c.previous] = true
	}
	group := func(place int32) string {
		if p.ofType {
			return m.all[place].Name()
		}
		return ""
	}
	for last := int32(1); int(last) < len(m.all) && m.ctx.Err() == nil; last++ {
		if hasNext[last] {
			continue
		}
		counts := map[string]int32{}
		for place := last; place > 0; place = m.all[place].previous {
			counts[group(place)]++
			places[place] = counts[group(place)]
		}
		for place := last; place > 0; place = m.all[place].previous {
			if !p.fromEnd {
				places[place] = counts[group(place)] + 1 - places[place]
			}
			set[place] = set[place] && p.matches(int(places[place]))
		}
	}
}

func (p position) matches(place int) bool {
	distance := place - p.offset
	if p.stride == 0 {
		return distance == 0
	}
	return distance%p.stride == 0 && distance/p.stride >= 0
}

// mirror shows cascadia one element at a time, in the form that it reads.
type mirror struct {
	element, parent html.Node
}

// in stands in for n until the next call. The parent carries only the language that n inherits.
func (m *mirror) in(n *dom.Node, s *step) *html.Node {
	m.parent = html.Node{Type: html.ElementNode, Attr: m.parent.Attr[:0]}
	if n.Parent == nil {
		m.parent.Type = html.DocumentNode
	}
	for outer := n.Parent; s.readsLanguage && outer != nil && len(m.parent.Attr) == 0; outer = outer.Parent {
		if language, found := outer.Lookup("lang"); found {
			m.parent.Attr = append(m.parent.Attr, html.Attribute{Key: "lang", Val: language})
		}
	}
	m.element = html.Node{Type: html.ElementNode, Data: n.Name(), DataAtom: n.Tag, Attr: m.element.Attr[:0], Parent: &m.parent}
	for key, value := range n.Attributes() {
		m.element.Attr = append(m.element.Attr, html.Attribute{Key: key, Val: value})
	}
	if s.readsText {
		appendTexts(&m.element, n)
	}
	return &m.element
}

// appendTexts mirrors the children of n, each element among them with all its text in one piece.
func appendTexts(element *html.Node, n *dom.Node) {
	for child := range n.Children(0) {
		if child.IsText {
			element.AppendChild(&html.Node{Type: html.TextNode, Data: child.Data})
			continue
		}
		var text strings.Builder
		child.Walk(0, func(part *dom.Node) bool {
			if part.IsText {
				text.WriteString(part.Data)
			}
			return true
		})
		element.AppendChild(&html.Node{Type: html.ElementNode, FirstChild: &html.Node{Type: html.TextNode, Data: text.String()}})
	}
}
