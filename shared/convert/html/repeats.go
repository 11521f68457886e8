package html

import (
	"hash/maphash"
	"strings"

	"golang.org/x/net/html/atom"
)

// shortestRepeat spares labels, which repeat for good reasons.
const shortestRepeat = 30

// A blockCopy is a block, and the class of the nearest element around it that is shown only at times.
type blockCopy struct {
	block   *node
	variant string
}

// repeatFinder finds the second copies that a page holds for another size of screen or for a carousel.
type repeatFinder struct {
	omit mark
	seed maphash.Seed
	// latest has the last copy that was kept of each text.
	latest map[uint64]blockCopy
}

// dropRepeats leaves out a block whose text came before, if markup says that the two are not shown
// together. A refrain, a quotation or a sentence that a manual says twice has no such markup.
func dropRepeats(root *node, omit mark) {
	finder := repeatFinder{omit: omit, seed: maphash.MakeSeed(), latest: map[uint64]blockCopy{}}
	finder.visit(root, "", true)
}

// visit returns a hash of the text below n. mayDrop is false where a gap would change the meaning
// of what is left, as it would in a table or under a tab's name.
func (f *repeatFinder) visit(n *node, variant string, mayDrop bool) uint64 {
	if n.isText {
		return maphash.String(f.seed, strings.TrimSpace(n.data))
	}
	mayDrop = mayDrop && !n.marked(disclosure) && n.attr("role") != "tabpanel"
	if n.chars >= shortestRepeat && isVariant(n) {
		variant = "." + classOf(n)
	}
	const multiplier = 1099511628211
	mayDropParts := mayDrop && n.tag != atom.Table && n.tag != atom.Dl && !isCode(n) && n.tag != atom.P
	var sum uint64
	for child := range n.children(f.omit) {
		if child.chars > 0 {
			sum = sum*multiplier + f.visit(child, variant, mayDropParts)
		}
	}
	if n.chars < shortestRepeat || !n.is(block) || !mayDrop {
		return sum
	}
	earlier, found := f.latest[sum]
	switch {
	case found && n.holds(earlier.block): // A wrapper has the same text as what it wraps.
	case found && isSecondCopy(n, variant, earlier.variant):
		n.marks |= boilerplate | dispensable
		if variant == "" { // The earlier copy now stands for this one, and another that is always shown is no copy.
			f.latest[sum] = blockCopy{block: earlier.block}
		}
	default:
		f.latest[sum] = blockCopy{block: n, variant: variant}
	}
	return sum
}

// isSecondCopy reports whether a block is shown at other times than an earlier one with its text.
// Code is never a copy, and a heading only if neither is always shown.
func isSecondCopy(n *node, variant, earlier string) bool {
	return variant != earlier && !n.marked(holdsVerbatim) && (!n.is(heading) || variant != "" && earlier != "")
}

// isVariant reports whether an element is shown only on some screens, or is a script's clone.
func isVariant(n *node) bool {
	if isHidden(n) || n.attr("aria-hidden") == "true" {
		return true
	}
	class := strings.ReplaceAll(classOf(n), "overflow-hidden", "")
	return hasWord(class, "mobile", "desktop", "tablet", "phone", "hidden", "hide", "visible", "clone", "cloned", "duplicate") ||
		n.hasClass(isDisplayNone) || strings.Contains(class, "show-for-")
}

// isDisplayNone knows Bootstrap's classes, such as "d-none" and "d-md-none".
func isDisplayNone(class string) bool {
	return strings.HasPrefix(class, "d-") && strings.HasSuffix(class, "-none")
}
