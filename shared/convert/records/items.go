package records

import (
	"slices"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// longestTail is the most siblings that a record takes after its first.
const longestTail = 6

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
		if isTwin || startsOther || len(tail) == longestTail {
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
