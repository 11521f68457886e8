package html

import (
	"slices"

	"golang.org/x/net/html/atom"
)

func newText(text string) *node {
	return &node{isText: true, data: text, tally: tally{chars: visibleLength(text)}}
}

func newElement(tag atom.Atom, children ...*node) *node {
	element := &node{tag: tag}
	for _, child := range slices.Backward(children) {
		element.prependChild(child)
	}
	return element
}

// prependChild adds a new node. The tallies of n's ancestors are stale until they are measured again.
func (n *node) prependChild(child *node) {
	child.parent, child.next, n.first = n, n.first, child
	n.chars += child.chars
}

// becomeContainerOf turns n into a plain container, and gives it the children of another element.
func (n *node) becomeContainerOf(other *node) {
	container := newElement(atom.Div)
	container.parent, container.next, container.first = n.parent, n.next, other.first
	*n = *container
	other.first = nil
	for child := range n.children(0) {
		child.parent = n
	}
}

// wrapInContainer moves the element into a plain container, which n then is.
func (n *node) wrapInContainer() {
	inner := *n
	inner.next = nil
	for child := range inner.children(0) {
		child.parent = &inner
	}
	*n = node{tag: atom.Div, parent: n.parent, next: n.next, marks: n.marks}
	n.prependChild(&inner)
}

// heightOf counts the levels of n and all below it.
func heightOf(n *node) int {
	height := 0
	for child := range n.children(0) {
		height = max(height, heightOf(child))
	}
	return height + 1
}

// nextReadable returns the first later sibling that has something to read, or nil.
func nextReadable(n *node) *node {
	next := n.next
	for next != nil && (next.chars == 0 || next.marked(unreadable)) {
		next = next.next
	}
	return next
}

// holds reports whether inner is n or is below it.
func (n *node) holds(inner *node) bool {
	for inner != nil && inner != n {
		inner = inner.parent
	}
	return inner != nil
}

// lineage is the set of n and its ancestors.
func lineage(n *node) map[*node]bool {
	set := map[*node]bool{}
	for ; n != nil; n = n.parent {
		set[n] = true
	}
	return set
}
