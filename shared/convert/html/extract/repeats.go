package extract

import (
	"hash/maphash"
	"strings"
	"unicode"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// shortestRepeat spares labels, which repeat for good reasons.
const shortestRepeat = 30

// A blockCopy is a block, and the class of the nearest element around it that is shown only at times.
type blockCopy struct {
	block   *dom.Node
	variant string
}

// repeatFinder finds the second copies that a page holds for another size of screen or for a carousel.
type repeatFinder struct {
	*extraction
	seed maphash.Seed
	// latest has the last copy that was kept of each text.
	latest map[uint64]blockCopy
}

// dropRepeats leaves out a block whose text came before, if markup says that the two are not shown
// together. A refrain, a quotation or a sentence that a manual says twice has no such markup.
func (x *extraction) dropRepeats() {
	finder := repeatFinder{extraction: x, seed: maphash.MakeSeed(), latest: map[uint64]blockCopy{}}
	finder.visit(x.root, "", true)
}

// visit returns a hash of the text below n. mayDrop is false where a gap would change the meaning
// of what is left, as it would in a table or under a tab's name.
func (f *repeatFinder) visit(n *dom.Node, variant string, mayDrop bool) uint64 {
	if n.IsText {
		return maphash.String(f.seed, strings.TrimSpace(n.Data))
	}
	mayDrop = mayDrop && !n.Marked(disclosure) && n.Attr("role") != "tabpanel"
	if n.Chars >= shortestRepeat && isVariant(n) {
		variant = "." + dom.ClassOf(n)
	}
	const multiplier = 1099511628211
	mayDropParts := mayDrop && n.Tag != atom.Table && n.Tag != atom.Dl && !dom.IsCode(n) && n.Tag != atom.P
	var sum uint64
	var previous *dom.Node
	for child := range n.Children(f.omit) {
		if child.Chars == 0 {
			continue
		}
		sum = sum*multiplier + f.visit(child, variant, mayDropParts)
		if previous != nil && !previous.IsText && !child.IsText && !previous.Marked(f.omit) {
			f.dropSpokenCopy(previous, child)
		}
		previous = child
	}
	if n.Chars < shortestRepeat || !n.Is(dom.Block) || !mayDrop {
		return sum
	}
	earlier, found := f.latest[sum]
	switch {
	case found && n.Holds(earlier.block): // A wrapper has the same text as what it wraps.
	case found && isSecondCopy(n, variant, earlier.variant):
		f.drop(n, secondCopy)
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
func isSecondCopy(n *dom.Node, variant, earlier string) bool {
	return variant != earlier && !n.Marked(dom.HoldsVerbatim) && (!n.Is(dom.Heading) || variant != "" && earlier != "")
}

// dropSpokenCopy leaves out one of two neighbours that say the same, the one to readers and the other to screen readers.
func (f *repeatFinder) dropSpokenCopy(shown, spoken *dom.Node) {
	if !isForEyes(shown) {
		shown, spoken = spoken, shown
	}
	if !isForEyes(shown) || isForEyes(spoken) || spoken.IsText || spoken.Chars > mostLabels || shown.Chars > mostLabels ||
		!dom.Exceeds(shown.Chars, much, spoken.Chars) || shown.Linked != 0 && spoken.Linked == 0 {
		return
	}
	letters, said := titleLetters(shown.RawText(f.omit)), titleLetters(spoken.RawText(f.omit))
	switch {
	case letters == "" || !strings.Contains(said, letters), digitsOf(letters) != "" && digitsOf(letters) != digitsOf(said): // 9.99 is not 19.99.
	case dom.NamesSpoken(dom.ClassOf(spoken)) && strings.Contains(dom.OneLine(spoken.RawText(f.omit)), dom.OneLine(shown.RawText(f.omit))):
		f.drop(spoken, spokenCopy)
	default: // What is shown often leaves its punctuation to the style sheet.
		f.drop(shown, spokenCopy)
	}
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsDigit(c) }), "")
}

func isForEyes(n *dom.Node) bool { return !n.Is(dom.Block) && n.Attr("aria-hidden") == "true" }

// isVariant reports whether an element is shown only on some screens, or is a script's clone.
func isVariant(n *dom.Node) bool {
	if n.Attr("aria-hidden") == "true" {
		return true
	}
	class := strings.ReplaceAll(dom.ClassOf(n), "overflow-hidden", "")
	return dom.HasWord(class, variantWords...) ||
		n.HasClass(isDisplayNone) || strings.Contains(class, "show-for-")
}

// isDisplayNone knows Bootstrap's classes, such as "d-none" and "d-md-none".
func isDisplayNone(class string) bool {
	return strings.HasPrefix(class, "d-") && strings.HasSuffix(class, "-none")
}
