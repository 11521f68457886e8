package dom

import (
	"slices"

	"golang.org/x/net/html/atom"
)

func NewText(text string) *Node {
	return &Node{IsText: true, Data: text, Tally: Tally{Chars: visibleLength(text)}}
}

func NewElement(tag atom.Atom, children ...*Node) *Node {
	element := &Node{Tag: tag}
	element.SetChildren(children...)
	return element
}

// SetChildren replaces n's children, with nodes that may be taken from below it.
func (n *Node) SetChildren(children ...*Node) {
	n.First, n.Chars = nil, 0
	for _, child := range slices.Backward(children) {
		n.prependChild(child)
	}
}

// prependChild adds a new node. The tallies of n's ancestors are stale until they are measured again.
func (n *Node) prependChild(child *Node) {
	child.Parent, child.Next, n.First = n, n.First, child
	n.Chars += child.Chars
}

// becomeContainerOf turns n into a plain container, and gives it the children of another element.
func (n *Node) becomeContainerOf(other *Node) {
	container := NewElement(atom.Div)
	container.Parent, container.Next, container.First = n.Parent, n.Next, other.First
	*n = *container
	other.First = nil
	for child := range n.Children(0) {
		child.Parent = n
	}
}

// wrapInContainer moves the element into a plain container, which n then is.
func (n *Node) wrapInContainer() {
	inner := *n
	inner.Next = nil
	for child := range inner.Children(0) {
		child.Parent = &inner
	}
	*n = Node{Tag: atom.Div, Parent: n.Parent, Next: n.Next, Marks: n.Marks}
	n.prependChild(&inner)
}

// heightOf counts the levels of n and all below it.
func heightOf(n *Node) int {
	height := 0
	for child := range n.Children(0) {
		height = max(height, heightOf(child))
	}
	return height + 1
}

// NextReadable returns the first later sibling that has something to read, or nil.
func NextReadable(n *Node) *Node {
	next := n.Next
	for next != nil && (next.Chars == 0 || next.Marked(Unreadable)) {
		next = next.Next
	}
	return next
}

// Holds reports whether inner is n or is below it.
func (n *Node) Holds(inner *Node) bool {
	for inner != nil && inner != n {
		inner = inner.Parent
	}
	return inner != nil
}

// Lineage is the set of n and its ancestors.
func Lineage(n *Node) map[*Node]bool {
	set := map[*Node]bool{}
	for ; n != nil; n = n.Parent {
		set[n] = true
	}
	return set
}

// Enclosing looks a few levels up for an element that is wanted.
func Enclosing(n *Node, wanted func(*Node) bool) *Node {
	const farthest = 4
	for range farthest {
		n = n.Parent
		if n == nil || wanted(n) {
			return n
		}
	}
	return nil
}

func FirstElement(n *Node) *Node {
	return NextElement(n.First)
}

// OnlyChild is the one child of n that is not blank, or nil.
func OnlyChild(n *Node) *Node {
	var only *Node
	for child := range n.Children(0) {
		if child.IsBlank() {
			continue
		}
		if only != nil {
			return nil
		}
		only = child
	}
	return only
}

// NextElement is the first element from n on, or nil.
func NextElement(n *Node) *Node {
	for n != nil && n.IsText {
		n = n.Next
	}
	return n
}

// PrependLabel puts a name in bold above an element's contents.
func (n *Node) PrependLabel(name string) {
	if IsCode(n) || n.Tag == atom.Table || n.Is(List) {
		// These take no paragraph.
		n.wrapInContainer()
	}
	n.prependChild(NewElement(atom.P, NewElement(atom.Strong, NewText(name))))
}
