package records

import (
	"hash/fnv"
	"math/bits"
	"slices"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/money"
	"foura-mcp/shared/convert/html/dom"
)

// mostElements bounds the search for a list. Its selector then finds the records in the rest of the page too.
const mostElements = 40_000

// A place says how likely a part of the page is to hold its main list.
type place int8

const (
	inContent place = iota
	// besideContent is a sidebar or a strip of related items, and inFrame a menu, which is never a list.
	besideContent
	inFrame
)

// An element is a node that could be a record, with what it holds.
type element struct {
	*dom.Node
	traits
	place place
	// before measures the content that comes before it.
	before tally
}

// traits sum up a subtree.
type traits struct {
	// shape has a bit for each kind of element, by its tag and first class.
	shape shape
	// words is a hash of the text.
	words                           uint32
	texts, links, headings, amounts int32
	hasDate, hasTable               bool
}

type shape [4]uint64

func (s shape) size() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// likeness is Dice's coefficient: 1 for equal shapes, and 0 for those with nothing in common.
func (s shape) likeness(other shape) float64 {
	var both shape
	for i := range s {
		both[i] = s[i] & other[i]
	}
	return 2 * float64(both.size()) / float64(max(1, s.size()+other.size()))
}

// hashOf is the same in every run and release, since keys are made of it.
func hashOf(text string) uint32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(text))
	return hash.Sum32()
}

func (t *traits) add(inner traits) {
	for i := range t.shape {
		t.shape[i] |= inner.shape[i]
	}
	t.words = 31*t.words + inner.words
	t.texts, t.links, t.headings = t.texts+inner.texts, t.links+inner.links, t.headings+inner.headings
	t.amounts, t.hasDate = t.amounts+inner.amounts, t.hasDate || inner.hasDate
	t.hasTable = t.hasTable || inner.hasTable
}

// A survey finds the elements of a page that could be records.
type survey struct {
	*page
	root *dom.Node
	// known has the traits of the elements that may be the rest of a record.
	known map[*dom.Node]*element
	// elements are in document order.
	elements []element
	// holdsContent has the ancestors of the headline and of the main element.
	holdsContent map[*dom.Node]bool
	// content measures the text that is neither frame nor beside the content, and atHeadline that up to the headline.
	content, atHeadline tally
	headline            *dom.Node
	hasHeadline         bool
	visited             int
}

func (p *page) survey(root *dom.Node) *survey {
	s := &survey{page: p, holdsContent: dom.Lineage(p.doc.Body.Find(unseen, dom.IsMain))}
	headline := p.doc.Body.Find(unseen, func(n *dom.Node) bool { return n.Tag == atom.H1 && n.Chars > n.Linked })
	s.headline = headline
	for n := headline; n != nil && 3*n.Chars < p.doc.Body.Chars; {
		n = n.Parent
		headline = n
	}
	for n := range dom.Lineage(headline) {
		s.holdsContent[n] = true
	}
	s.holdsContent[root], s.root = true, root
	s.visit(root, inContent)
	s.known = make(map[*dom.Node]*element, len(s.elements))
	for i := range s.elements {
		s.known[s.elements[i].Node] = &s.elements[i]
	}
	return s
}

func (s *survey) visit(n *dom.Node, at place) (t traits) {
	if n.IsText {
		if at == inContent {
			s.content.chars += n.Chars
		}
		if n.Chars > 0 && n.Chars <= longestAmount && at != inFrame && isPurchase(n.Data) {
			s.content.purchases++
		}
		if n.Chars > 0 {
			t.words, t.texts, t.hasDate = hashOf(n.Data), 1, mentionsDate(n.Data)
		}
		return t
	}
	if n.Chars == 0 && !n.Marked(dom.HoldsPicture) && n.Tag != atom.A || s.visited == mostElements {
		return t
	}
	s.visited++
	if n == s.headline {
		s.atHeadline, s.hasHeadline = s.content, true
	}
	at = max(at, s.placeOf(n))
	if _, isData := s.headings[n]; isData {
		s.places[n] = at
		return traits{texts: 2, hasTable: true}
	}
	index := len(s.elements)
	isCandidate := at != inFrame && n.Chars > 0 && n != s.root && mayBeRecord(n)
	if isCandidate {
		s.elements = append(s.elements, element{Node: n, place: at, before: s.content})
	}
	ownProse := n.Prose
	for child := range n.Children(unseen) {
		t.add(s.visit(child, at))
		ownProse -= child.Prose
	}
	bit := hashOf(nameOf(n)) % 256
	t.shape[bit/64] |= 1 << (bit % 64)
	switch {
	case isLink(n):
		t.links++
	case n.Is(dom.Heading) && n.Chars > 0:
		t.headings++
	}
	t.hasDate = t.hasDate || isTime(n)
	if t.amounts == 0 && n.Chars > 0 && n.Chars <= longestAmount && money.HasAmount(n.RawText(unseen)) {
		if t.amounts = 1; at == inContent {
			s.content.amounts++
		}
	}
	if at == inContent {
		s.content.prose += ownProse
	}
	if isCandidate {
		s.elements[index].traits = t
	}
	return t
}

// mayBeRecord is false for what stands in a sentence, in a heading or in code.
func mayBeRecord(n *dom.Node) bool {
	isText := func(outer *dom.Node) bool { return outer.Tag == atom.P || outer.Is(dom.Heading) || dom.IsCode(outer) }
	if dom.IsCode(n) || n.Tag == atom.Button || n.Tag == atom.Label || dom.Enclosing(n, isText) != nil {
		return false
	}
	return n.Is(dom.Block) || n.Parent.Prose == 0 || n.Parent.Prose == n.Prose || n.Tag == 0 || n.Tag == atom.A
}

// isHeadedAsOthers is true of a part that starts with a heading such as "You may also like".
func isHeadedAsOthers(n *dom.Node) bool {
	first := n
	for first != nil && !first.IsText && !first.Is(dom.Heading) {
		if first = first.First; first != nil && (first.Chars == 0 || first.Marked(unseen)) {
			first = nextShown(first)
		}
	}
	if first == nil || first.IsText || first.Chars > longestPhrase || first.Linked > 0 || 4*first.Chars > n.Chars {
		return false
	}
	for outer := first.Parent; outer != n; outer = outer.Parent {
		if 4*first.Chars <= outer.Chars {
			return false // A part within this one has the heading.
		}
	}
	return dom.HasWord(first.RawText(unseen), otherItemWords...)
}

func (s *survey) placeOf(n *dom.Node) place {
	role := n.Attr("role")
	switch {
	case s.holdsContent[n], n == s.doc.Body:
		return inContent
	case n.Tag == atom.Nav, n.Tag == atom.Dialog, slices.Contains(frameRoles, role):
		return inFrame
	case n.Tag == atom.Footer, n.Tag == atom.Header:
		if dom.Enclosing(n, dom.Tagged(atom.Article, atom.Li, atom.Section, atom.Main)) == nil && n.Chars > 200 {
			return inFrame
		}
		return inContent
	case n.Tag == atom.Aside, role == "complementary":
		return besideContent
	}
	named := inContent
	if 5*n.Chars < 3*s.doc.Body.Chars && isHeadedAsOthers(n) {
		named = besideContent
	}
	for _, name := range append(classesOf(n), n.Attr("id")) {
		switch {
		case dom.HasWord(name, negationWords...):
		case dom.HasWord(name, frameWords...):
			named = inFrame
		case dom.HasWord(name, besideWords...):
			named = max(named, besideContent)
		}
	}
	// A name can mislead, so what holds the bulk of the page, or the dishes of a menu, is still weighed.
	if named != inContent && 3*n.Chars > 2*s.doc.Body.Chars && 2*n.Linked < n.Chars {
		return inContent
	}
	if named == inFrame && 2*n.Linked < n.Chars && n.Marked(dom.HoldsPicture|dom.HoldsHeading|dom.HoldsTeaser) {
		return besideContent
	}
	return named
}
