package records

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

const (
	// leastScore is what any list must reach: about that of three headlines, or of ten short links.
	leastScore = 14
	// besideWeight is what a list beside the content counts for, against one in it.
	besideWeight = 0.15
	// leastLikeness is how much of the usual shape an element must have to count for its group, and not against it.
	leastLikeness = 0.35
	// fullRecord is the length of text past which a record counts for no more, so that rows lose to their cards.
	fullRecord = 300
	// longestCard is the most text that a record has, unless it has a date or starts with its link.
	longestCard = 600
)

// A groupKey is one way in which elements can be alike: they match item, and stand in the same kind of place.
type groupKey struct {
	item string
	// parent is set for siblings, and anchor for the children of like parents. With neither, they may be anywhere.
	parent *dom.Node
	anchor string
	place  place
}

type group struct {
	groupKey
	members []*element
}

// groups returns every set of like elements, with the outer ones first.
func (s *survey) groups() (groups []*group) {
	// A group takes some 250 bytes.
	mostGroups := min(8_000+s.doc.Size/16, 150_000)
	byKey := map[groupKey]*group{}
	join := func(key groupKey, e *element) {
		g := byKey[key]
		if g == nil && len(groups) == mostGroups {
			return
		}
		if g == nil {
			g = &group{groupKey: key}
			byKey[key], groups = g, append(groups, g)
		}
		// A selector gives only its outermost matches.
		if len(g.members) == 0 || !g.members[len(g.members)-1].Holds(e.Node) {
			g.members = append(g.members, e)
		}
	}
	for i := range s.elements {
		e := &s.elements[i]
		if e.texts < 2 && e.links == 0 && e.Tag != atom.Dt && !e.Is(dom.Heading) {
			continue
		}
		anchor := anchorOf(e.Parent, nil)
		for _, item := range itemsFor(e) {
			if e.Chars < e.Parent.Chars {
				join(groupKey{item: item, parent: e.Parent, place: e.place}, e)
			}
			join(groupKey{item: item, anchor: anchor, place: e.place}, e)
			if strings.ContainsAny(item, ".[") || e.Tag == atom.Article || e.Tag == 0 {
				join(groupKey{item: item, place: e.place}, e)
			}
		}
	}
	return groups
}

// itemsFor returns the selectors by which an element may be like others.
func itemsFor(e *element) (items []string) {
	n := e.Node
	tag, classes := tagOf(n), classesOf(n)
	for _, class := range classes {
		items = append(items, tag+"."+class)
	}
	if len(classes) > 1 {
		items = append(items, tag+"."+strings.Join(classes, "."))
	}
	if id := n.Attr("data-testid"); isLasting(id) {
		items = append(items, tag+"[data-testid="+id+"]")
	}
	items = append(items, tag)
	// This leaves out a heading or a notice among plain items.
	if len(classes) == 0 && e.links > 0 && n.Tag != atom.A {
		items = append(items, tag+":has(a)")
	}
	if n.Tag == atom.Tr && len(classes) == 0 {
		cells := count(slices.Collect(n.Children(0)), func(cell *dom.Node) bool { return cell.Tag == atom.Td })
		items = append(items, "tr:has(> td:nth-of-type("+strconv.Itoa(cells)+"):last-of-type)")
	}
	return items
}

// lists returns the groups that read as lists, with the best first. None is a part of another.
func (s *survey) lists() (lists []list) {
	type identity struct {
		first, last *element
		size        int
	}
	// seen has the place in lists, plus one, of each set of elements that is there.
	seen := map[identity]int{}
	for _, g := range s.groups() {
		id := identity{g.members[0], g.members[len(g.members)-1], len(g.members)}
		at, isWeighed := seen[id]
		if at > 0 && !slices.Contains(lists[at-1].items, g.item) {
			lists[at-1].items = append(lists[at-1].items, g.item)
		}
		if id.size < 2 && !s.mayBeLast(id.first) || isWeighed || s.ctx.Err() != nil {
			continue
		}
		seen[id] = 0
		if l := s.weigh(g); l.score > 0 {
			lists = append(lists, l)
			seen[id] = len(lists)
		}
	}
	sortLists(lists)
	s.demoteUnaligned(lists)
	return apart(lists)
}

// mayBeLast reports whether an element may be the one item that was left for the last page of a list.
func (s *survey) mayBeLast(e *element) bool {
	const fewestTexts = 3
	return e.texts >= fewestTexts && e.links > 0 && e.Chars == e.Parent.Chars && e.Chars < longestCard &&
		(e.Parent.Is(dom.List) || dom.IsCalled(e.Parent, listWords...)) && dom.HasWord(s.options.URL, pageWords...)
}

// apart drops each list that shares text with a better one.
func apart(lists []list) (kept []list) {
	const mostLists = 12
	taken, holdsTaken := map[*dom.Node]bool{}, map[*dom.Node]bool{}
	overlaps := func(n *dom.Node) bool {
		for outer := n; outer != nil; outer = outer.Parent {
			if taken[outer] {
				return true
			}
		}
		return holdsTaken[n]
	}
	for _, l := range lists {
		if len(kept) == mostLists {
			break
		}
		if slices.ContainsFunc(l.elements, overlaps) {
			continue
		}
		kept = append(kept, l)
		for _, it := range itemsOf(l.elements) {
			for _, n := range it {
				taken[n] = true
			}
			for n := it[0]; n != nil && !holdsTaken[n]; n = n.Parent {
				holdsTaken[n] = true
			}
		}
	}
	return kept
}

// weigh scores a group by how many its members are, how much each holds, and how alike they are.
func (s *survey) weigh(g *group) list {
	l := list{items: []string{g.item}, size: len(g.members)}
	for _, e := range g.members {
		l.elements = append(l.elements, e.Node)
	}
	records := make([]element, len(g.members))
	lengths := make([]int32, len(g.members))
	for i, it := range itemsOf(l.elements) {
		records[i] = *g.members[i]
		for j, n := range it {
			lengths[i] += n.Chars
			if rest := s.known[n]; j > 0 && rest != nil {
				records[i].add(rest.traits)
			}
		}
	}
	usual, texts := usualShape(records), map[uint32]bool{}
	var m makeup
	for i, e := range records {
		if texts[e.words] {
			continue
		}
		texts[e.words] = true
		like := e.shape.likeness(usual)
		l.score += worth(e, lengths[i]) * (like - leastLikeness) / (1 - leastLikeness)
		m.add(e, lengths[i], like)
	}
	if m.size == 1 && len(records) > 1 {
		return list{}
	}
	if l.score < leastScore && len(records) > 1 || !m.isList() {
		return list{}
	}
	l.size = m.size
	s.judge(&l, g, m)
	return l
}

// A makeup counts what the distinct members of a group are.
type makeup struct {
	size, entries, cards, priced, fielded, paragraphs int
	length, longest                                   int32
	likeness                                          float64
}

func (m *makeup) add(e element, length int32, likeness float64) {
	m.size, m.length, m.likeness = m.size+1, m.length+length, m.likeness+likeness
	m.longest = max(m.longest, length)
	m.entries += points(isEntry(e, length))
	m.cards += points(e.links > 0 && (e.Marked(dom.HoldsPicture|dom.HoldsTeaser) || e.hasDate))
	m.paragraphs += points(e.Tag == atom.P)
	m.priced += points(e.amounts > 0 && e.links > 0)
	m.fielded += points(e.texts > 1 && e.shape.size() > 2 && length < longestCard && !isParagraph(e.Node))
}

func (m *makeup) mostly(count int) bool { return 10*count >= 7*m.size }

// isList is false for the paragraphs of a text, and for the parts of a page that only share a wrapper.
// Records that neither lead anywhere nor have a price or a date must be much alike.
func (m *makeup) isList() bool {
	const alike, muchAlike = 0.62, 0.85
	likeness := m.likeness / float64(m.size)
	switch {
	case m.mostly(m.paragraphs) && 10*m.entries < 9*m.size:
		return false
	case m.size < 3:
		return likeness >= muchAlike && m.mostly(max(m.cards, m.priced))
	case m.mostly(m.entries):
		return likeness >= alike
	}
	return m.mostly(m.fielded) && likeness >= muchAlike
}

func isParagraph(n *dom.Node) bool {
	for n != nil && n.Tag != atom.P && n.Tag != atom.Li && !n.IsText {
		n = onlyShown(n)
	}
	return n != nil && n.Tag == atom.P
}

// isEntry is true of what stands for another page, for something on sale, or for a post.
func isEntry(e element, length int32) bool {
	// A heading often links to itself, so that a reader can share the place.
	if e.Is(dom.Heading) {
		link := e.Find(unseen, isLink)
		return link != nil && !strings.Contains(link.Attr("href"), "#") || e.hasDate && e.texts > 2
	}
	isLed := e.Tag == atom.A || e.Marked(dom.HoldsTeaser) || startsWithLink(e.Node)
	if e.links > 0 && isLed {
		return true
	}
	if isParagraph(e.Node) || e.Marked(dom.HoldsVerbatim) && !e.hasDate {
		return false
	}
	isShort := length < longestCard
	return e.hasDate && e.texts > 2 || isShort && e.amounts > 0 ||
		isShort && e.links > 0 && (e.Marked(dom.HoldsPicture) || e.headings == 1 || 3*e.Linked > length)
}

func usualShape(records []element) (usual shape) {
	for bit := range 64 * len(usual) {
		if 2*count(records, func(e element) bool { return e.shape[bit/64]>>(bit%64)&1 == 1 }) > len(records) {
			usual[bit/64] |= 1 << (bit % 64)
		}
	}
	return usual
}

// worth is how much one record counts. Paragraphs and the sections of a text count for nothing.
func worth(e element, length int32) float64 {
	const shortestHeadline = 25
	isProse := isParagraph(e.Node) || e.Is(dom.Heading) || length > longestCard
	if isProse && !isEntry(e, length) || e.hasTable && length > longestCard {
		return 0
	}
	weight := 1.0
	switch {
	case e.texts == 1 && length < shortestHeadline:
		weight = 0.4
	case e.texts == 1:
		weight = 0.6
	case e.links == 0 && e.amounts == 0:
		weight = 0.5
	}
	for _, sign := range []struct {
		isThere bool
		factor  float64
	}{
		{e.headings > 0 && e.links > 0, 1.4}, {e.Marked(dom.HoldsPicture), 1.4}, {e.amounts > 0, 1.8}, {e.hasDate, 1.3},
		// Several headings or many prices are the mark of a row of records.
		{e.headings > 3 || e.amounts > 8, 0.4},
		// So is a heading over links and little else.
		{e.Marked(dom.HoldsHeading) && e.links > 2 && 3*e.Linked > 2*e.Chars, 0.5},
		// A list with one item on this page may have several on the next.
		{e.Is(dom.List), 0.9},
		// A day heads the changes that were made on it.
		{e.Is(dom.Heading) && e.Linked == 0 && e.links > 1 && isDate(e.RawText(unseen)), 0.5},
	} {
		if sign.isThere {
			weight *= sign.factor
		}
	}
	return weight * math.Sqrt(float64(min(length, fullRecord)))
}
