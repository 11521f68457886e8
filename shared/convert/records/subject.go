package records

import (
	"math"
	"path"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"
)

// This file says whether a page is about a list, or only has it.

const (
	// shortestSubject is the length of text from which a page is about that, and longestIntro what may lead to a list.
	shortestSubject, longestIntro = 1500, 1000
	// manyRecords are more than a strip of cards usually has.
	manyRecords = 8
)

// A tally measures the content up to some place in the page.
type tally struct {
	chars, prose, amounts, purchases int32
}

// judge sets whether a list can be the main one, and whether the caller must be warned if it is.
func (s *survey) judge(l *list, g *group, m makeup) {
	first, start := g.members[0].before, s.atHeadline
	lead := tally{
		first.chars - start.chars, first.prose - start.prose,
		first.amounts - start.amounts, first.purchases - start.purchases,
	}
	areCards := m.mostly(max(m.cards, m.priced))
	// A list of goods has a button to buy each, or none.
	sellsOne := s.content.purchases > 0 && s.content.purchases <= 4 && 2*int(s.content.purchases) < m.size
	followsProduct := s.hasHeadline && lead.amounts > 0 && sellsOne && lead.purchases > 0
	followsSubject := followsProduct || lead.prose >= shortestSubject
	isUnderHeadline := s.hasHeadline && 0 <= lead.chars && lead.chars <= longestIntro && !followsProduct
	isLong := m.size >= manyRecords
	isPaged := s.hasNextPage && areCards && isLong
	share := float64(m.length) / float64(max(1, s.content.chars))

	least := leastShare(m)
	switch {
	// What comes first is what a page is about, however long the essay below it.
	case isUnderHeadline && m.mostly(m.priced) && (isLong || !s.hasOneSubject):
		least = 0.02
	case isUnderHeadline && areCards && m.size > 3 && !s.hasOneSubject:
		least = 0.06
	case isUnderHeadline && areCards && isLong && !isPaged:
		least = 0.15
	case isPaged:
		least /= 2
	case s.hasOneSubject && followsSubject && areCards:
		least = 0.85
	case s.hasOneSubject && s.content.chars-m.length > shortestSubject:
		least += 0.25
	}
	l.canBeMain = g.place == inContent && share > least
	// A wrapper may be called after the filters or the sidebar that it also holds.
	isMisnamed := isUnderHeadline && areCards && isLong && !s.hasOneSubject && share > 2
	if g.place == besideContent && isMisnamed {
		l.canBeMain = true
	} else if g.place == besideContent {
		l.score *= besideWeight
	}
	// A thread is about its posts, however many short remarks there are on them.
	if s.isThread {
		l.score *= math.Sqrt(min(share, 1))
	}
	isSmall := share < 0.3 && (m.size < 4 || !m.mostly(m.priced)) || s.hasOneSubject && share < 0.75
	endsAboveHeadline := s.hasHeadline && g.members[len(g.members)-1].before.chars < start.chars
	holdsSubject := m.longest > shortestSubject && 3*m.longest > m.length
	l.mayBeAside = l.canBeMain && !isPaged && !s.isThread &&
		(isSmall || followsSubject || holdsSubject || sellsOne || endsAboveHeadline || areCards && s.leadsToPeers(g))
}

// leadsToPeers reports whether cards lead to pages in this page's own folder. Those of an index lead further in.
func (s *survey) leadsToPeers(g *group) bool {
	folderOf := func(address string) string {
		address, _, _ = strings.Cut(address, "#")
		address, _, _ = strings.Cut(address, "?")
		return path.Dir(strings.TrimSuffix(address, "/"))
	}
	own, sample := folderOf(s.options.URL), g.members[:min(len(g.members), manyRecords)]
	return strings.Count(own, "/") > 1 && 2*count(sample, func(e *element) bool {
		return e.Marked(dom.HoldsPicture) && folderOf(s.address(e.Find(unseen, isLink))) == own
	}) > len(sample)
}

// leastShare is how much of a page's content a list must be for the page to be about it.
// A shop or an index may put a long essay beside its cards.
func leastShare(m makeup) float64 {
	switch isPriced := 2*m.priced > m.size; {
	case isPriced && m.size >= manyRecords:
		return 0.06
	case isPriced, m.mostly(m.cards) && m.size >= manyRecords:
		return 0.18
	case m.mostly(m.entries) && m.size >= manyRecords, m.mostly(m.cards):
		return 0.28
	}
	return 0.4
}

func isPurchase(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	return slices.Contains(purchases, text)
}

// demoteUnaligned takes the best lists apart until one has fields. The sections of a page, the paragraphs of a text
// and rows of cards look alike from outside, but have few.
func (p *page) demoteUnaligned(lists []list) {
	const mostTried = 8
	tried := 0
	for i := range lists {
		l := &lists[i]
		if !l.canBeMain {
			continue
		}
		if tried++; tried > mostTried || p.hasFields(l.elements) {
			break
		}
		l.canBeMain, l.score = false, l.score*besideWeight
	}
	sortLists(lists)
}

// hasFields reports whether most of the records' values stand where a good share of the others have one too.
func (p *page) hasFields(elements []*dom.Node) bool {
	const sampled = 30
	// A long run of headings is a list, whatever is said under each.
	if len(elements) >= manyRecords && elements[0].Is(dom.Heading) {
		return true
	}
	items := itemsOf(elements)
	items = items[:min(len(items), sampled)]
	records, arePosts := p.takeApart(items)
	if arePosts || len(records) < 3 {
		return true
	}
	aligned, total, full := 0, 0, 0
	for _, s := range slotsOf(records) {
		if total += len(s.records); len(s.records) > 1 && 3*len(s.records) > len(records) {
			aligned += len(s.records)
		}
		if 10*len(s.records) >= 9*len(records) {
			full++
		}
	}
	// A long list may have many odd parts beside a few that all its records have.
	hasCore := len(records) >= 2*manyRecords && full > 2 && 2*aligned > total
	return hasCore || 3*aligned >= 2*total
}
