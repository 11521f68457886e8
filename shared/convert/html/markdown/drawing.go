package markdown

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html/dom"
)

// diagram writes the labels of a chart or a diagram that is drawn in SVG, and reports whether n is one.
// Its lines cannot be given, but a reader should know that it is there and what it names.
func (r *renderer) diagram(svg *dom.Node) bool {
	const fewestLabels, mostBytes = 3, 600
	if !r.markdown || svg.Attr("aria-hidden") == "true" || dom.IsHidden(svg) || r.insideLink() {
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
