package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// placeStreamedParts does what a streamed React page leaves to its scripts: it puts each late
// part, <div hidden id="S:1">, in the place of its <template id="B:1"> or <template id="P:1">.
func placeStreamedParts(body *node) {
	slots := map[string]*node{}
	var parts []*node
	body.walk(0, func(n *node) bool {
		kind, number, _ := strings.Cut(n.attr("id"), ":")
		switch {
		case n.tag == atom.Template && (kind == "B" || kind == "P"):
			slots[number] = n
		case kind == "S" && n.has("hidden") && slots[number] != nil:
			parts = append(parts, n)
		}
		return !n.is(opaque)
	})
	for _, part := range parts {
		slot := slots[strings.TrimPrefix(part.attr("id"), "S:")]
		around := lineage(slot)
		// No chain of parts may make a loop, or a tree deeper than the parser would.
		if slot.tag == atom.Template && !around[part] && len(around)+heightOf(part) <= maxDepth {
			slot.becomeContainerOf(part)
		}
	}
}
