package dom

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// placeStreamedParts does what a streamed React page leaves to its scripts: it puts each late
// part, <div hidden id="S:1">, in the place of its <template id="B:1"> or <template id="P:1">.
func placeStreamedParts(body *Node) {
	slots := map[string]*Node{}
	var parts []*Node
	body.Walk(0, func(n *Node) bool {
		kind, number, _ := strings.Cut(n.Attr("id"), ":")
		switch {
		case n.Tag == atom.Template && (kind == "B" || kind == "P"):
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
