package html

import "golang.org/x/net/html/atom"

func isShadowRoot(n *node) bool {
	return n.tag == atom.Template && (n.has("shadowrootmode") || n.has("shadowroot"))
}

// flattenShadowRoots gives each host of a declarative shadow root the children that a browser shows:
// those of the root, with the host's own in its slots.
func (d *page) flattenShadowRoots(n *node, depth int) {
	for child := range n.children(0) {
		if isShadowRoot(child) {
			// Slots inside slots would deepen the tree without bound.
			if depth > maxDepth {
				d.note(tooDeepNote)
				child.tag = atom.Div
			} else {
				fillSlots(n, child)
			}
			break
		}
	}
	for child := range n.children(0) {
		d.flattenShadowRoots(child, depth+1)
	}
}

func fillSlots(host, root *node) {
	slots := map[string]*openElement{}
	root.walk(0, func(n *node) bool {
		if n.tag == atom.Slot && slots[n.attr("name")] == nil {
			slots[n.attr("name")] = &openElement{node: n}
		}
		return n == root || n.tag != atom.Template
	})
	// The first child that a slot gets takes the place of its fallback content.
	for child := host.first; child != nil; {
		next := child.next
		if slot := slots[child.attr("slot")]; slot != nil && child != root {
			child.next = nil
			slot.append(child)
		}
		child = next
	}
	host.first = root.first
	for child := range host.children(0) {
		child.parent = host
	}
}
