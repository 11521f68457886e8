package markdown

import (
	"bytes"
	"context"
	"net/url"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/html/style"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// markupWriter writes nodes back as HTML, with absolute addresses and no embedded payloads.
type markupWriter struct {
	ctx  context.Context
	out  bytes.Buffer
	base *url.URL
	omit dom.Mark
	// allAttributes keeps the classes and data attributes that a caller with a selector is after.
	allAttributes bool
}

func WriteHTML(ctx context.Context, d *dom.Page, part dom.Scope, base *url.URL, allAttributes bool) ([]byte, error) {
	w := markupWriter{ctx: ctx, base: base, omit: part.Omit, allAttributes: allAttributes}
	w.out.Grow(min(d.Size, MaxOutput) + d.Size/8)
	for _, root := range part.Roots {
		w.write(root)
		w.out.WriteByte('\n')
	}
	return bytes.TrimSpace(withinLimit(d, w.out.Bytes())), ctx.Err()
}

var textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;",
	string(dom.CellSeparator), "</td><td>", string(dom.LineSeparator), "<br>")

func (w *markupWriter) write(n *dom.Node) {
	switch {
	case w.out.Len() > MaxOutput || w.ctx.Err() != nil:
	case n.IsText && (n.Parent.Tag == atom.Script || n.Parent.Tag == atom.Style):
		w.out.WriteString(n.Data)
	case n.IsText:
		_, _ = textEscaper.WriteString(&w.out, n.Data) // A buffer takes all.
	default:
		w.out.WriteString("<" + n.Name())
		if n.Marked(dom.Hidden) && (!w.allAttributes || !n.Has("hidden")) {
			w.out.WriteString(" hidden")
		}
		for key, written := range n.Attributes() {
			w.attribute(n, key, written)
		}
		if n.Tag == atom.Img && !n.Has("src") {
			w.attribute(n, "src", "") // A lazy loader would have added it.
		}
		w.out.WriteByte('>')
		for child := range n.Children(w.omit) {
			w.write(child)
			if child.Is(dom.Block) && !child.Is(dom.TableCell) && child.Next != nil && child.Next.Is(dom.Block) {
				w.out.WriteByte('\n')
			}
		}
		if !n.Is(dom.Void) {
			w.out.WriteString("</" + n.Name() + ">")
		}
	}
}

func (w *markupWriter) attribute(n *dom.Node, key, written string) {
	if value, keep := w.attributeValue(n, key, written); keep {
		w.out.WriteString(" " + key + `="` + html.EscapeString(chars.VisibleString(value)) + `"`)
	}
}

func (w *markupWriter) attributeValue(n *dom.Node, key, written string) (value string, keep bool) {
	switch key {
	case "href":
		value = dom.Resolve(w.base, written)
		return value, value != ""
	case "src":
		value = imageAddress(n, w.base)
		return value, value != ""
	case "alt", "title", "colspan", "rowspan", "start", "reversed", "checked", "lang", "datetime":
		return written, true
	case style.DrawnAttribute:
		return "", false
	case "class":
		return written, w.allAttributes || n.Tag == atom.Pre || n.Tag == atom.Code
	}
	return written, w.allAttributes && !dom.HasScheme(written, "data:")
}
