package feed

import (
	"cmp"
	"slices"

	"foura-mcp/shared/convert/xmltree"
)

func (w *writer) writeWhole(e entry) {
	w.Body.Open("article")
	w.Body.Open("h2")
	w.writeLink(e.title, w.address(e, e.link))
	w.Body.Close()
	w.Body.Open("p")
	w.Body.Text(formatMinute(e.date))
	if e.attachment != "" {
		w.Body.Text(" ")
		w.writeLink("attachment", w.address(e, e.attachment))
	}
	w.Body.Close()
	text := contentField(e)
	for field := range e.element.Elements() {
		// The other content fields are shorter forms of the text.
		if !slices.Contains(contentFields, field.Name) || field.Attr("url") != "" {
			w.Body.Open("div")
			w.writeField(field, "")
			w.Body.Close()
		}
	}
	w.writeContent(e, text)
	w.Body.Close()
}

// writeField gives a field that has no place of its own as "name: value".
func (w *writer) writeField(field *xmltree.Node, separator string) {
	if slices.Contains(listedFields, field.Name) && field.Attr("hreflang") == "" {
		return
	}
	var value []byte
	var collect func(n *xmltree.Node)
	collect = func(n *xmltree.Node) {
		part := cmp.Or(n.Attr("term"), n.Attr("url"), n.Attr("href"))
		if n.Child("") == nil {
			part = cmp.Or(plainText(n), part)
		}
		if part != "" {
			value = append(append(value, ' '), part...)
		}
		for child := range n.Elements() {
			collect(child)
		}
	}
	collect(field)
	if len(value) > 0 {
		w.Body.Text(separator + cmp.Or(field.Attr("hreflang"), field.Name) + ":" + string(value))
	}
}

func (w *writer) writeContent(e entry, field *xmltree.Node) {
	rewrite := func(address string) string { return w.address(e, address) }
	w.Body.Open("section")
	switch {
	case field.Child("") != nil:
		// The markup is part of the feed's XML, instead of text in it.
		w.Body.Embed(field.AppendXML(nil), rewrite)
	case w.header.root == "feed" && cmp.Or(field.Attr("type"), "text") == "text":
		w.Body.Lines(field.Text())
	default:
		w.Body.Embed([]byte(field.Text()), rewrite)
	}
	w.Body.Close()
}
