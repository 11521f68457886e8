package records

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/money"
	"foura-mcp/shared/convert/html/dom"
)

// This file says which elements of a record stay whole, as one value.

// A mix counts what an element has for children, among those with text.
type mix struct {
	// loose measures the text that is in no element, or only in one for emphasis.
	loose            int32
	elements, blocks int
	hasBreak         bool
	// last is the last of the elements.
	last *dom.Node
}

func mixOf(n *dom.Node) (m mix) {
	for child := range n.Children(unseen) {
		switch {
		case child.Tag == atom.Br:
			m.hasBreak = true
		case child.Chars == 0:
		case isRunning(child):
			m.loose += child.Chars
		default:
			m.elements, m.last = m.elements+1, child
			if child.Is(dom.Block) {
				m.blocks++
			}
		}
	}
	return m
}

// isRunning is true of text, and of emphasis within it.
func isRunning(n *dom.Node) bool {
	switch n.Tag {
	case atom.Em, atom.I, atom.Mark, atom.Sup, atom.Sub, atom.Code, atom.U, atom.Abbr:
		return n.Linked == 0 && (!n.Has("class") || dom.FirstElement(n) == nil)
	}
	return n.IsText
}

// isOneValue reports whether an element is a name, an amount, a phrase or some paragraphs, and not several of those.
func (s *splitter) isOneValue(n *dom.Node, t trail) bool {
	m := mixOf(n)
	isPlain := m.elements == 0 || m.elements == 1 && m.blocks == 0 && m.last.Linked == 0 && !holds(n, isTime)
	switch {
	case m.elements == 0 && !m.hasBreak, isTime(n), n.Tag == atom.Pre, isOneAmount(n),
		n.Tag == atom.Dt && n.Linked == 0 && m.blocks == 0:
		return true
	case s.proseRoutes[t.route]:
		return true
	case m.elements == 1 && m.loose == 0:
		return false
	case n != s.root && isBody(n, m):
		s.proseRoutes[t.route] = true
		return true
	case t.inHeading:
		return m.blocks == 0 && !endsInAmount(n) && (t.inLink != nil || n.Linked == 0) && !holds(n, isBadge)
	case n != s.root && isProse(n, m):
		return true
	}
	return m.loose > 0 && !m.hasBreak && n != s.root && m.blocks == 0 &&
		(isPlain && !isStruck(m.last) && !isSetOff(n, m.last) || isLink(n) && 2*m.loose > n.Chars)
}

// isSetOff is true of a date or a price that follows a separator, as in "Ada · 3 May".
func isSetOff(n, last *dom.Node) bool {
	if last == nil || kindOf(strings.TrimSpace(last.RawText(unseen))) == words {
		return false
	}
	before, _, _ := strings.Cut(n.RawText(unseen), last.RawText(unseen))
	before = strings.TrimSpace(before)
	return strings.TrimRight(before, "·•|") != before
}

// endsInAmount is true of a heading that has a price after its link.
func endsInAmount(heading *dom.Node) bool {
	var last *dom.Node
	for child := range heading.Children(unseen) {
		if child.Chars > 0 {
			last = child
		}
	}
	if last == nil {
		return false
	}
	text := last.RawText(unseen)
	return last.Chars < heading.Chars && last.Linked == 0 && (heading.Linked > 0 || dom.IsCalled(last, "price")) &&
		kindOf(text) == amount && isBare(text)
}

func holds(n *dom.Node, wanted func(*dom.Node) bool) bool {
	return n.Find(unseen, func(inner *dom.Node) bool { return inner != n && inner.Chars > 0 && wanted(inner) }) != nil
}

func isBadge(n *dom.Node) bool { return dom.IsCalled(n, seriesWords...) }

// isBody is true of the text that a person wrote: sentences in paragraphs or lines that have no classes.
func isBody(n *dom.Node, m mix) bool {
	const shortest, shortestWithHeading = 120, 500
	first := n.Find(unseen, func(c *dom.Node) bool { return c.Chars > 0 && (c.IsText || c.Is(dom.Heading)) })
	switch {
	case n.Chars < shortest || m.blocks == 0 && !m.hasBreak || n.Marked(dom.HoldsTeaser) || startsWithLink(n):
		return false
	case first != nil && !first.IsText && n.Chars < shortestWithHeading:
		return false
	}
	written, sentences := m.loose, 0
	for child := range n.Children(unseen) {
		switch {
		case child.Chars == 0:
		case child.IsText && dom.EndsSentence(child.Data):
			sentences++
		case child.Is(dom.Block) && child.Tag != atom.Div && !child.Has("class"):
			written += child.Chars
			if child.Tag == atom.P && child.Marked(dom.HoldsSentence) {
				sentences++
			}
		case child.Tag != atom.Blockquote && child.Has("class") && n.Chars < shortestWithHeading, isTime(child),
			knownName(child) == "author":
			return false
		}
	}
	return sentences > 1 && 3*written > 2*n.Chars
}

// isProse is true of sentences with their links.
func isProse(n *dom.Node, m mix) bool {
	isSentence := m.loose >= 2*dom.ShortestProse || m.loose >= dom.ShortestProse/2 && n.Marked(dom.HoldsSentence)
	return m.blocks == 0 && isSentence && 2*m.loose > n.Chars && !holds(n, isTime) &&
		(n.Tag == atom.P || !startsWithLink(n))
}

// isOneAmount is true of a price or a range of them, however its signs and digits are spread over elements.
func isOneAmount(n *dom.Node) bool {
	if n.Chars > longestAmount || holds(n, isStruck) {
		return false
	}
	text := n.RawText(unseen)
	if !money.HasAmount(text) {
		return false
	}
	numbers := slices.Collect(money.Numbers(text))
	if !isBare(text) || len(numbers) > 2 {
		return false
	}
	// The second number is the end of a range, or the cents.
	between := text[strings.Index(text, numbers[0].Text):strings.LastIndex(text, numbers[len(numbers)-1].Text)]
	isRange := strings.ContainsAny(between, "-–")
	return len(numbers) == 1 || isRange || len(numbers[1].Text) == 2 && count(numbers, money.Number.IsAmount) == 1
}
