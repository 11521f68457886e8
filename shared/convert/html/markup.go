package html

import (
	"bytes"
	"context"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// markupWriter writes nodes back as HTML, with absolute addresses and no embedded payloads.
type markupWriter struct {
	ctx  context.Context
	out  bytes.Buffer
	base *url.URL
	omit mark
	// allAttributes keeps the classes and data attributes that a caller with a selector is after.
	allAttributes bool
}

func (d *page) renderHTML(ctx context.Context, part scope, base *url.URL, allAttributes bool) ([]byte, error) {
	w := markupWriter{ctx: ctx, base: base, omit: part.omit, allAttributes: allAttributes}
	w.out.Grow(min(d.size, maxOutput) + d.size/8)
	for _, root := range part.roots {
		w.write(root)
		w.out.WriteByte('\n')
	}
	return bytes.TrimSpace(d.withinLimit(w.out.Bytes())), ctx.Err()
}

var textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;",
	string(cellSeparator), "</td><td>", string(lineSeparator), "<br>")

func (w *markupWriter) write(n *node) {
	switch {
	case w.out.Len() > maxOutput || w.ctx.Err() != nil:
	case n.isText && (n.parent.tag == atom.Script || n.parent.tag == atom.Style):
		w.out.WriteString(n.data)
	case n.isText:
		_, _ = textEscaper.WriteString(&w.out, n.data) // A buffer takes all.
	default:
		w.out.WriteString("<" + n.name())
		for key, written := range n.attributes() {
			w.attribute(n, key, written)
		}
		if n.tag == atom.Img && !n.has("src") {
			w.attribute(n, "src", "") // A lazy loader would have added it.
		}
		w.out.WriteByte('>')
		for child := range n.children(w.omit) {
			w.write(child)
			if child.is(block) && !child.is(tableCell) && child.next != nil && child.next.is(block) {
				w.out.WriteByte('\n')
			}
		}
		if !n.is(void) {
			w.out.WriteString("</" + n.name() + ">")
		}
	}
}

func (w *markupWriter) attribute(n *node, key, written string) {
	if value, keep := w.attributeValue(n, key, written); keep {
		w.out.WriteString(" " + key + `="` + html.EscapeString(value) + `"`)
	}
}

func (w *markupWriter) attributeValue(n *node, key, written string) (value string, keep bool) {
	switch key {
	case "href":
		value = resolve(w.base, written)
		return value, value != ""
	case "src":
		value = imageAddress(n, w.base)
		return value, value != ""
	case "alt", "title", "colspan", "rowspan", "start", "reversed", "checked", "lang", "datetime":
		return written, true
	case "class":
		return written, w.allAttributes || n.tag == atom.Pre || n.tag == atom.Code
	}
	return written, w.allAttributes && !hasScheme(written, "data:")
}
