package records

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/records/rows"
)

// longestTail is the most siblings that a record takes after its first, and longestSection after a heading.
const longestTail, longestSection = 6, 60

// An item is the siblings that make one record. Most records are one element.
type item []*dom.Node

// itemsOf gives each element the siblings that follow it, if nearly all have the like: a second row, a term's
// definition, or a heading's paragraphs.
func itemsOf(elements []*dom.Node) []item {
	items, isMember := make([]item, len(elements)), setOf(elements)
	tails, starts := make([]item, len(elements)), map[string]int{}
	usual := ""
	for i, n := range elements {
		items[i] = item{n}
		if tails[i] = tailOf(n, isMember); len(tails[i]) > 0 {
			start := tails[i][0].Name()
			if starts[start]++; starts[start] > starts[usual] || usual == "" {
				usual = start
			}
		}
	}
	if len(elements) == 0 || 10*starts[usual] < 7*len(elements) || isPrecededBy(elements[0], tails[0]) {
		return items
	}
	// What follows the last record belongs to it only as far as it is like what follows the others.
	between := map[string]bool{}
	isClosed := func(tail item) bool { return len(tail) > 0 && isMember[nextShown(tail[len(tail)-1])] }
	for _, tail := range tails {
		for _, n := range tail {
			between[nameOf(n)] = between[nameOf(n)] || isClosed(tail)
		}
	}
	for i, tail := range tails {
		for j, n := range tail {
			isPair := j == 0 && len(elements) == 1 && (n.Tag == atom.Tr || elements[i].Is(dom.Heading))
			if !between[nameOf(n)] && !isPair && n.Tag != atom.Dd {
				break
			}
			items[i] = append(items[i], n)
		}
	}
	return items
}

// tailOf returns what stands between an element and the next of its kind.
func tailOf(n *dom.Node, isMember map[*dom.Node]bool) (tail item) {
	name := nameOf(n)
	for next := nextShown(n); next != nil && !isMember[next]; next = nextShown(next) {
		isTwin := nameOf(next) == name && (n.Tag != atom.Tr || cellsIn(next) == cellsIn(n))
		startsOther := next.Tag == atom.Dt || next.Is(dom.Heading) && (!n.Is(dom.Heading) || next.Name() <= n.Name())
		if isTwin || startsOther || len(tail) == longestTail && !n.Is(dom.Heading) || len(tail) == longestSection {
			break
		}
		tail = append(tail, next)
	}
	return tail
}

// isPrecededBy reports whether the first record has its like of a tail before it, so that tails belong to the next.
func isPrecededBy(first *dom.Node, tail item) bool {
	if len(tail) == 0 || first.Is(dom.Heading) || first.Tag == atom.Dt ||
		first.Tag == atom.Tr && cellsIn(first) > cellsIn(tail[0]) {
		return false
	}
	var before *dom.Node
	for n := first.Parent.First; n != first; n = n.Next {
		if n.Chars > 0 && !n.Marked(unseen) {
			before = n
		}
	}
	return before != nil && nameOf(before) == nameOf(tail[len(tail)-1])
}

func nextShown(n *dom.Node) *dom.Node {
	n = n.Next
	for n != nil && (n.Chars == 0 || n.Marked(unseen)) {
		n = n.Next
	}
	return n
}

func cellsIn(row *dom.Node) int {
	return count(slices.Collect(row.Children(0)), func(cell *dom.Node) bool { return cell.Tag == atom.Td })
}

// addressOf is where a record leads: by its title, by its date if it has no title, or else by its main link.
func (p *page) addressOf(it item, pieces []piece, isPost bool, sharers map[string]int) string {
	if isPost {
		return p.permalink(it[0], pieces)
	}
	var title, day *dom.Node
	for _, each := range pieces {
		if each.key == "title" && (title == nil || each.afterSlash) {
			title = each.link
		} else if each.key == "date" && each.link != nil && each.link.Chars == each.node.Chars {
			day = cmp.Or(day, each.link)
		}
	}
	if slices.ContainsFunc(pieces, func(p piece) bool { return p.key == "title" }) {
		day = nil // It may lead to the archive of that day.
	}
	return p.address(cmp.Or(title, day, mainLink(it, sharers)))
}

// sharersOf counts the records that link to each address.
func sharersOf(items []item) map[string]int {
	sharers, last := map[string]int{}, map[string]int{}
	for i, it := range items {
		it.eachLink(func(link *dom.Node) {
			if href := link.Attr("href"); last[href] != i+1 {
				sharers[href], last[href] = sharers[href]+1, i+1
			}
		})
	}
	return sharers
}

func (it item) eachLink(visit func(*dom.Node)) {
	for _, root := range it {
		root.Walk(unseen, func(n *dom.Node) bool {
			if isLink(n) {
				visit(n)
			}
			return true
		})
	}
}

// mainLink is the link that a record has most often, or else its first. Links to parts of one page count together,
// and one that other records have too, such as their author's, counts for less.
func mainLink(it item, sharers map[string]int) (main *dom.Node) {
	main = dom.Enclosing(it[0], isLink)
	firsts, weights, most := map[string]*dom.Node{}, map[string]int{}, 0
	it.eachLink(func(link *dom.Node) {
		href, _, _ := strings.Cut(link.Attr("href"), "#")
		firsts[href] = cmp.Or(firsts[href], link)
		if weights[href] += max(linkWeight(link)/max(sharers[link.Attr("href")], 1), 1); weights[href] > most {
			main, most = firsts[href], weights[href]
		}
	})
	return main
}

// linkWeight is least for a link in a sentence, or to a person or a tag, and most for a picture or a button.
func linkWeight(link *dom.Node) int {
	const plain = 100
	switch {
	case link.Parent.Prose >= dom.ShortestProse && link.Parent.Tag == atom.P, isProfile(link), isBadge(link),
		dom.IsCalled(link, sideLinkWords...):
		return 1
	case link.Marked(dom.HoldsPicture), dom.IsCalled(link, "button", "btn", "cta"):
		return 2 * plain
	}
	return plain
}

// isPictureOf reports whether a picture leads to an address that is no person's, so that its alt text names the record.
func (p *page) isPictureOf(picture *dom.Node, address string) bool {
	link := dom.Enclosing(picture, isLink)
	return link != nil && !isProfile(link) && p.address(link) == address
}

// sectionsOf returns the headings that divide a list, such as days or departments, by the records' elements.
func (p *page) sectionsOf(items []item) map[*dom.Node]string {
	sections, texts := map[*dom.Node]string{}, map[string]bool{}
	for _, it := range items {
		for _, n := range it {
			sections[n] = ""
		}
	}
	var heading, holder, first *dom.Node
	var text string
	isDivided := true
	p.doc.Body.Walk(unseen, func(n *dom.Node) bool {
		_, isRecord := sections[n]
		switch {
		case isRecord:
			first = cmp.Or(first, heading)
			isDivided = isDivided && heading != nil && holder.Holds(n) && nameOf(heading) == nameOf(first)
			sections[n], texts[text] = text, true
		case n.Is(dom.Heading) && n.Chars > 0:
			heading, text = n, chars.Clip(dom.OneLine(n.RawText(unseen)), rows.LongestKey)
			for holder = n; holder.Parent != nil && holder.Chars < n.Chars+longestAmount; {
				holder = holder.Parent
			}
		default:
			return isDivided
		}
		return false
	})
	if !isDivided || first == nil || first.Tag == atom.H1 || 2*len(texts) > len(items) {
		return nil
	}
	// One heading divides nothing, but a day still dates its records. The letters of an index say nothing.
	if last := sections[items[len(items)-1][0]]; len(texts) < 2 && !isDate(last) || chars.Count([]byte(last)) < 2 {
		return nil
	}
	return sections
}
