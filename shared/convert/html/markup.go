package html

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// markupWriter writes nodes back as HTML, with absolute addresses and no embedded payloads.
type markupWriter struct {
	out  strings.Builder
	base *url.URL
	omit mark
	// allAttributes keeps the classes and data attributes that a caller with a selector is after.
	allAttributes bool
}

func renderHTML(part scope, base *url.URL, allAttributes bool) (string, error) {
	w := markupWriter{base: base, omit: part.omit, allAttributes: allAttributes}
	for _, root := range part.roots {
		w.write(root)
		w.out.WriteByte('\n')
	}
	if w.out.Len() > maxOutput {
		return "", errOutputLimit
	}
	return strings.TrimSpace(w.out.String()), nil
}

var textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (w *markupWriter) write(n *node) {
	switch {
	case w.out.Len() > maxOutput:
	case n.isText && (n.parent.tag == atom.Script || n.parent.tag == atom.Style):
		w.out.WriteString(n.data)
	case n.isText:
		w.out.WriteString(textEscaper.Replace(n.data))
	default:
		w.out.WriteString("<" + n.data)
		for _, attribute := range n.attrs {
			if value, keep := w.attributeValue(n, attribute); keep {
				w.out.WriteString(" " + attribute.Key + `="` + html.EscapeString(value) + `"`)
			}
		}
		w.out.WriteByte('>')
		for child := range n.children(w.omit) {
			w.write(child)
		}
		if !n.is(void) {
			w.out.WriteString("</" + n.data + ">")
		}
	}
}

func (w *markupWriter) attributeValue(n *node, attribute html.Attribute) (value string, keep bool) {
	switch attribute.Key {
	case "href":
		value = resolve(w.base, attribute.Val)
		return value, value != ""
	case "src":
		value = imageAddress(n, w.base)
		return value, value != ""
	case "alt", "title", "colspan", "rowspan", "start", "lang", "datetime":
		return attribute.Val, true
	case "class":
		return attribute.Val, w.allAttributes || n.tag == atom.Pre || n.tag == atom.Code
	}
	return attribute.Val, w.allAttributes && !hasScheme(attribute.Val, "data:")
}
