package markdown

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

// image writes what a picture tells a reader of text: its description, and its address if all are wanted.
func (r *renderer) image(n *dom.Node) {
	alt := dom.OneLine(n.Attr("alt"))
	inCell := r.inCell
	if inCell {
		alt = cmp.Or(alt, dom.OneLine(n.Attr("title")))
	}
	const longestEmoji = 32
	isEmoji := alt != "" && len(alt) <= longestEmoji && !strings.ContainsFunc(alt, isWordRune)
	if !isEmoji && r.markdown && r.keepURLs == document.AllURLs && r.imageWithAddress(n, alt) {
		return
	}
	holder := dom.Enclosing(n, func(outer *dom.Node) bool { return isLink(outer) || outer.Is(dom.Heading|dom.TableCell) })
	isOnlyContent := holder != nil && holder.Chars == 0
	isLabel := isOnlyContent && r.insideLink() || inCell
	switch {
	case isEmoji:
		r.words(alt)
	case alt == "":
	case isOnlyContent && (inCell || r.inHeading):
		r.between(wordGap, func() { r.words(alt) })
	case !r.markdown && !inCell, !isLabel && (r.insideLink() || r.pictures[alt] && entryOf(n, alt) == nil):
	case !isDescriptive(alt), r.isNeedless(n, alt):
	case isLabel:
		r.between(wordGap, func() { r.words(alt) })
	default:
		r.remember(alt)
		r.between(wordGap, func() { r.words("[Image: " + alt + "]") })
	}
}

// imageWithAddress writes an image in full, the first time that it appears. It reports false if it has no address.
func (r *renderer) imageWithAddress(n *dom.Node, alt string) bool {
	address := imageAddress(n, r.base)
	// A repeated image is still the value of its cell, or the label of its link.
	if address == "" || r.pictures[address] && (r.inCell || r.insideLink()) {
		return false
	}
	if !r.pictures[address] && !dom.IsTiny(n) {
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

// imageAddress is where an image can be fetched, or "". Lazy loaders put a placeholder in src, and
// the real address in an attribute of their own, a source element or a noscript element.
func imageAddress(image *dom.Node, base *url.URL) string {
	for _, key := range [...]string{"data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src",
		"data-echo"} {
		if address := dom.Resolve(base, image.Attr(key)); address != "" {
			return address
		}
	}
	address := dom.Resolve(base, widestSource(cmp.Or(image.Attr("data-srcset"), image.Attr("data-lazy-srcset"))))
	if address == "" && image.Next != nil && image.Next.Tag == atom.Noscript && dom.OnlyChild(image.Next) != nil {
		address = dom.Resolve(base, dom.OnlyChild(image.Next).Attr("src"))
	}
	address = cmp.Or(address, dom.Resolve(base, image.Attr("src")))
	if address == "" {
		sources := image.Attr("srcset")
		if image.Parent.Tag == atom.Picture && dom.NextElement(image.Next) == nil {
			source := dom.FirstElement(image.Parent)
			sources = cmp.Or(sources, source.Attr("data-srcset"), source.Attr("srcset"))
		}
		address = dom.Resolve(base, widestSource(sources))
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
func (r *renderer) embedded(n *dom.Node) bool {
	switch {
	case n.Tag == atom.Svg:
		return r.diagram(n) || r.icon(n)
	case n.Tag == atom.Select:
		r.choices(n)
		return true
	case n.Tag == atom.Textarea:
		r.fieldValue(n, n.RawText(0))
		return true
	case dom.IsMathScript(n):
		r.mathScript(n)
		return true
	}
	address := dom.FrameAddress(n, r.base)
	if address == "" || n.Marks&r.omit&^dom.Unreadable != 0 {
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

func frameLabel(n *dom.Node) string {
	if name := dom.OneLine(cmp.Or(n.Attr("title"), n.Attr("aria-label"))); name != "" {
		return "Frame: " + name
	}
	return "Frame"
}

// diagram writes the labels of a chart or a diagram that is drawn in SVG, and reports whether n is one.
// Its lines cannot be given, but a reader should know that it is there and what it names.
func (r *renderer) diagram(svg *dom.Node) bool {
	const fewestLabels, mostBytes = 3, 600
	if !r.markdown || svg.Attr("aria-hidden") == "true" || r.insideLink() {
		return false
	}
	var labels []string
	seen, size := map[string]bool{}, 0
	svg.Walk(0, func(n *dom.Node) bool {
		if n.Tag != atom.Foreignobject && (n.IsText || n.Name() != "text") {
			return size <= mostBytes
		}
		if label := dom.OneLine(n.RawText(0)); label != "" && !seen[label] && size <= mostBytes {
			labels, seen[label], size = append(labels, label), true, size+len(label)+len(", ")
		}
		return false
	})
	if len(labels) < fewestLabels {
		return false
	}
	r.between(lineGap, func() {
		r.words("[Diagram with the labels: " + chars.Clip(strings.Join(labels, ", "), mostBytes) + "]")
	})
	return true
}
