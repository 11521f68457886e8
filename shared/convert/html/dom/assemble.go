package dom

import (
	"strings"

	"golang.org/x/net/html/atom"
)

func isShadowRoot(n *Node) bool {
	return n.Tag == atom.Template && (n.Has("shadowrootmode") || n.Has("shadowroot"))
}

// flattenShadowRoots gives each host of a declarative shadow root the children that a browser shows:
// those of the root, with the host's own in its slots.
func (d *Page) flattenShadowRoots(n *Node, depth int) {
	for child := range n.Children(0) {
		if isShadowRoot(child) {
			// Slots inside slots would deepen the tree without bound.
			if depth > maxDepth {
				d.Note(tooDeepNote)
				child.Tag = atom.Div
			} else {
				fillSlots(n, child)
			}
			break
		}
	}
	for child := range n.Children(0) {
		d.flattenShadowRoots(child, depth+1)
	}
}

func fillSlots(host, root *Node) {
	slots := map[string]*openElement{}
	root.Walk(0, func(n *Node) bool {
		if n.Tag == atom.Slot && slots[n.Attr("name")] == nil {
			slots[n.Attr("name")] = &openElement{Node: n}
		}
		return n == root || n.Tag != atom.Template
	})
	// The first child that a slot gets takes the place of its fallback content.
	for child := host.First; child != nil; {
		next := child.Next
		if slot := slots[child.Attr("slot")]; slot != nil && child != root {
			child.Next = nil
			slot.append(child)
		}
		child = next
	}
	host.First = root.First
	for child := range host.Children(0) {
		child.Parent = host
	}
}

func isStreamedSlot(n *Node) bool {
	return n.Tag == atom.Template && (strings.HasPrefix(n.Attr("id"), "B:") || strings.HasPrefix(n.Attr("id"), "P:"))
}

// placeStreamedParts does what a streamed React page leaves to its scripts: it puts each late
// part, <div hidden id="S:1">, in the place of its <template id="B:1"> or <template id="P:1">.
func placeStreamedParts(body *Node) {
	slots := map[string]*Node{}
	var parts []*Node
	body.Walk(0, func(n *Node) bool {
		kind, number, _ := strings.Cut(n.Attr("id"), ":")
		switch {
		case isStreamedSlot(n):
			slots[number] = n
		case kind == "S" && n.Has("hidden") && slots[number] != nil:
			parts = append(parts, n)
		}
		return !n.Is(Opaque)
	})
	for _, part := range parts {
		slot := slots[strings.TrimPrefix(part.Attr("id"), "S:")]
		around := Lineage(slot)
		// No chain of parts may make a loop, or a tree deeper than the parser would.
		if slot.Tag == atom.Template && !around[part] && len(around)+heightOf(part) <= maxDepth {
			slot.becomeContainerOf(part)
		}
	}
}
