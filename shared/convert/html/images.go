package html

import (
	"bytes"
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
)

// image writes what a picture tells a reader of text: its description, and its address if all are wanted.
func (r *renderer) image(n *node) {
	alt := oneLine(n.attr("alt"))
	inCell := r.inCell
	if inCell {
		alt = cmp.Or(alt, oneLine(n.attr("title")))
	}
	const longestEmoji = 32
	isEmoji := alt != "" && len(alt) <= longestEmoji && !strings.ContainsFunc(alt, isWordRune)
	if !isEmoji && r.markdown && r.keepURLs == document.AllURLs && r.imageWithAddress(n, alt) {
		return
	}
	holder := enclosing(n, func(outer *node) bool { return isLink(outer) || outer.is(heading|tableCell) })
	isOnlyContent := holder != nil && holder.chars == 0
	switch {
	case isEmoji:
		r.words(alt)
	case alt == "":
	case isOnlyContent && (inCell || r.inHeading):
		r.between(wordGap, func() { r.words(alt) })
	case !r.markdown && !inCell, !isDescriptive(alt), r.isSaidNearby(n, alt):
	case isOnlyContent && r.insideLink() || inCell:
		r.between(wordGap, func() { r.words(alt) })
	case !r.pictures[alt] && !r.insideLink():
		r.remember(alt)
		r.between(wordGap, func() { r.words("[Image: " + alt + "]") })
	}
}

// imageWithAddress writes an image in full, the first time that it appears. It reports false if it has no address.
func (r *renderer) imageWithAddress(n *node, alt string) bool {
	address := imageAddress(n, r.base)
	// A repeated image is still the value of its cell, or the label of its link.
	if address == "" || r.pictures[address] && (r.inCell || r.insideLink()) {
		return false
	}
	if !r.pictures[address] && !isTiny(n) {
		r.remember(address)
		r.literal("![" + linkLabel(alt) + "]")
		r.out = appendTarget(r.out, address)
	}
	return true
}

func (r *renderer) remember(picture string) {
	const mostPictures = 10_000
	if len(r.pictures) < mostPictures {
		r.pictures[picture] = true
	}
}

// enclosing looks a few levels up for an element that is wanted.
func enclosing(n *node, wanted func(*node) bool) *node {
	const farthest = 4
	for range farthest {
		n = n.parent
		if n == nil || wanted(n) {
			return n
		}
	}
	return nil
}

// isTiny reports whether an image or a frame is too small to show anything, as those that count visits are.
func isTiny(n *node) bool {
	const smallest = 3
	return leadingNumber(n.attr("width"), smallest) < smallest || leadingNumber(n.attr("height"), smallest) < smallest
}

// isDescriptive is false for an alt text that is a file's name, or says only that there is a picture.
func isDescriptive(alt string) bool {
	lower := strings.ToLower(alt)
	switch path.Ext(lower) {
	case ".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".avif":
		return false
	}
	switch strings.TrimRight(lower, " -_0123456789") {
	case "", "image", "img", "photo", "picture", "icon", "logo", "avatar", "thumbnail", "banner", "alt", "alt text",
		"placeholder", "spacer", "loading", "undefined", "null":
		return false
	}
	if strings.HasSuffix(lower, " avatar") {
		return false
	}
	return strings.Contains(alt, " ") || strings.Count(alt, "_")+strings.Count(alt, "-") < 2
}

// isSaidNearby reports whether a caption, a title or the picture before has nearly all the words of an image's description.
func (r *renderer) isSaidNearby(n *node, alt string) bool {
	const bytesAround, nodesAhead, textsAhead, longestAlt, mostNew = 200, 40, 4, 1000, 0.15
	if len(alt) > longestAlt {
		return false
	}
	partsWords := func(c rune) bool { return c == doubtful || !isWordRune(c) }
	unsaid := map[string]bool{}
	for word := range strings.FieldsFuncSeq(alt, partsWords) {
		unsaid[word] = true
	}
	words, reach := len(unsaid), len(alt)+bytesAround
	for word := range bytes.FieldsFuncSeq(r.out[max(len(r.out)-reach, 0):], partsWords) {
		delete(unsaid, string(word))
	}
	texts := 0
	for range nodesAhead {
		n = r.following(n)
		if n == nil || texts == textsAhead || len(unsaid) == 0 {
			break
		}
		if n.isText && n.chars > 0 && n.marks&r.omit == 0 {
			texts++
			for word := range strings.FieldsFuncSeq(n.data[:min(len(n.data), reach)], partsWords) {
				delete(unsaid, word)
			}
		}
	}
	return words > 0 && float64(len(unsaid)) <= mostNew*float64(words)
}

// following is the next node in document order, outside what is left out.
func (r *renderer) following(n *node) *node {
	if n.first != nil && n.marks&r.omit == 0 {
		return n.first
	}
	for n != nil && n.next == nil {
		n = n.parent
	}
	if n == nil {
		return nil
	}
	return n.next
}

// imageAddress is where an image can be fetched, or "". Lazy loaders put a placeholder in src, and
// the real address in an attribute of their own, a source element or a noscript element.
func imageAddress(image *node, base *url.URL) string {
	for _, key := range [...]string{"data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src", "data-echo"} {
		if address := resolve(base, image.attr(key)); address != "" {
			return address
		}
	}
	address := resolve(base, widestSource(cmp.Or(image.attr("data-srcset"), image.attr("data-lazy-srcset"))))
	if address == "" && image.next != nil && image.next.tag == atom.Noscript && onlyChild(image.next) != nil {
		address = resolve(base, onlyChild(image.next).attr("src"))
	}
	address = cmp.Or(address, resolve(base, image.attr("src")))
	if address == "" {
		sources := image.attr("srcset")
		if image.parent.tag == atom.Picture && nextElement(image.next) == nil {
			source := firstElement(image.parent)
			sources = cmp.Or(sources, source.attr("data-srcset"), source.attr("srcset"))
		}
		address = resolve(base, widestSource(sources))
	}
	return address
}

// widestSource picks the largest candidate of a srcset. An address may hold commas, but ends at white space.
func widestSource(srcset string) string {
	var widest, current string
	var widestSize float64
	for field := range strings.FieldsSeq(srcset) {
		if current == "" {
			current = strings.Trim(field, ",")
			widest = cmp.Or(widest, current)
			if strings.HasSuffix(field, ",") {
				current = ""
			}
			continue
		}
		descriptor, next, _ := strings.Cut(field, ",")
		if size, err := strconv.ParseFloat(strings.TrimRight(descriptor, "wx"), 64); err == nil && size > widestSize {
			widest, widestSize = current, size
		}
		current = next
	}
	return widest
}

// embedded writes what an element with no text of its own stands for: a frame, an icon or a formula.
// It reports whether the element is one of those.
func (r *renderer) embedded(n *node) bool {
	switch {
	case n.tag == atom.Svg:
		return r.diagram(n) || r.icon(n)
	case n.tag == atom.Select:
		r.choices(n)
		return true
	case n.tag == atom.Textarea:
		r.fieldValue(n, n.rawText(0))
		return true
	case isMathScript(n):
		r.mathScript(n)
		return true
	}
	address := frameAddress(n, r.base)
	if address == "" || n.marks&r.omit&^unreadable != 0 {
		return false
	}
	r.between(lineGap, func() {
		r.anchorsOf(n)
		if r.markdown && r.keepURLs != document.NoURLs {
			r.wrapped(span{opening: "[", closing: "]", address: address}, func() { r.words(frameLabel(n)) })
		} else {
			r.words("[" + frameLabel(n) + "]")
		}
	})
	return true
}

// frameAddress is the address of the document that an element shows inside the page, or "".
func frameAddress(n *node, base *url.URL) string {
	var reference string
	switch n.tag {
	case atom.Iframe, atom.Frame, atom.Embed:
		reference = cmp.Or(n.attr("data-src"), n.attr("data-lazy-src"), n.attr("src"))
	case atom.Object:
		reference = n.attr("data")
	default:
		return ""
	}
	style := n.attr("style")
	if isTiny(n) || n.has("hidden") || hasDeclaration(style, "display", "none") || hasDeclaration(style, "visibility", "hidden") || hasScheme(reference, "about:") {
		return ""
	}
	return resolve(base, reference)
}

func frameLabel(n *node) string {
	if name := oneLine(cmp.Or(n.attr("title"), n.attr("aria-label"))); name != "" {
		return "Frame: " + name
	}
	return "Frame"
}
