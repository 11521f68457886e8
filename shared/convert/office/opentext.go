package office

import (
	"cmp"
	"path"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/xmltree"
)

// This file reads the paragraphs, lists, tables and frames of OpenDocument.

func (o *odfReader) blocks(f *flow, parent *xmltree.Node) {
	for n := range parent.Elements() {
		o.block(f, n)
	}
}

func (o *odfReader) block(f *flow, n *xmltree.Node) {
	switch n.Name {
	case "p", "h":
		o.paragraph(f, n, marker{})
	case "list":
		o.list(f, n, o.startList(n), 0)
	case "table":
		f.table(o.tableRows(nil, n))
	case "tracked-changes":
		for region := range n.Elements() {
			o.changes[region.Attr("id")] = change{isInsertion: region.Child("insertion") != nil, deleted: o.plainText(region.Child("deletion"))}
		}
	case "frame":
		o.frame(f, n)
	case "note":
		o.pendingMark = noteMark(n) + " "
		o.blocks(f, n.Child("note-body"))
	case "annotation":
		o.pendingMark = "Comment: " + byline(n.Child("creator").Line(), n.Child("date").Text())
		o.blocks(f, n)
	case "notes":
		o.pendingMark = speakerNotesLabel + " "
		o.blocks(f, n)
		o.pendingMark = ""
	default:
		o.blocks(f, n)
	}
}

func noteMark(note *xmltree.Node) string { return "[^" + note.Child("note-citation").Line() + "]" }

func (o *odfReader) paragraph(f *flow, p *xmltree.Node, m marker) {
	tag := "p"
	if p.Attr("style-name") == "Title" {
		tag = "h1"
	}
	if p.Name == "h" {
		level := p.Int("outline-level", 1)
		tag = document.HeadingTag(level)
		if outline := o.listStyles[""]; outline != nil && m.level == 0 && !isOn(p.Attr("is-list-header")) {
			m = outline.next(levelIndex(level - 1))
		}
	}
	if len(p.Children) == 0 {
		return
	}
	f.paragraph(tag, m, func() {
		o.Body.Text(o.pendingMark)
		o.pendingMark = ""
		o.inline(f, p, textStyle{})
	})
	floating := o.floating
	o.floating = nil
	for _, n := range floating {
		o.block(f, n)
	}
}

// startList returns the counters for an outermost list, or nil if its style is unknown.
func (o *odfReader) startList(n *xmltree.Node) *list {
	name := n.Attr("style-name")
	l := o.listStyles[name]
	switch {
	case l == nil || name == "":
		return nil
	case !isOn(n.Attr("continue-numbering")) && n.Attr("continue-list") == "":
		clear(l.counts[:])
	}
	return l
}

func (o *odfReader) list(f *flow, n *xmltree.Node, counters *list, depth int) {
	level := levelIndex(depth)
	for item := range n.Elements() {
		isFirst := item.Name == "list-item"
		for part := range item.Elements() {
			switch {
			case part.Name == "list":
				o.list(f, part, counters, depth+1)
			case !isFirst:
				o.block(f, part)
			case counters == nil:
				o.paragraph(f, part, marker{level: level + 1})
			default:
				if item.Attr("start-value") != "" {
					counters.counts[level] = count{value: item.Int("start-value", 1) - 1, started: true}
				}
				o.paragraph(f, part, counters.next(level))
			}
			isFirst = false
		}
	}
}

func (o *odfReader) inline(f *flow, parent *xmltree.Node, outer textStyle) {
	for _, n := range parent.Children {
		switch {
		case n.Name == "":
			l := outer
			if o.inserting {
				l.label = "inserted"
			}
			f.setStyle(l)
			o.Body.Text(n.Data)
		case n.Name == "s", n.Name == "tab":
			o.Body.Text(" ")
		case n.Name == "line-break":
			o.Body.Void("br")
		case n.Name == "a" && n.Prefix == parent.Prefix:
			inner := outer
			inner.href = outsideAddress(n.Attr("href"))
			o.inline(f, n, inner)
		case n.Name == "span":
			inner := o.styles[n.Attr("style-name")]
			inner.href, inner.label = outer.href, cmp.Or(outer.label, inner.label)
			o.inline(f, n, inner)
		case strings.HasPrefix(n.Name, "change"):
			o.change(f, n)
		case n.Name == "note":
			f.setSpans()
			o.Body.Text(noteMark(n))
			o.floating = append(o.floating, n)
		case n.Name == "frame" && o.formula(f, n):
		case n.Name == "annotation", n.Prefix == "draw":
			o.floating = append(o.floating, n)
		default:
			o.inline(f, n, outer)
		}
	}
}

// A change is a tracked insertion or deletion. The file keeps deleted text apart from the rest.
type change struct {
	isInsertion bool
	deleted     string
}

func (o *odfReader) change(f *flow, mark *xmltree.Node) {
	tracked := o.changes[mark.Attr("change-id")]
	o.inserting = mark.Name == "change-start" && tracked.isInsertion
	if mark.Name == "change" && tracked.deleted != "" {
		f.setStyle(textStyle{label: "deleted"})
		o.Body.Text(tracked.deleted)
	}
}

// objectPart returns the name of the part that a frame's chart or formula is in, or "".
func (o *odfReader) objectPart(frame *xmltree.Node) string {
	part := path.Join(frame.Child("object").Attr("href"), "content.xml")
	if part == "content.xml" || !o.has(part) {
		return ""
	}
	return part
}

// formula writes a frame's MathML, and reports whether it held any.
func (o *odfReader) formula(f *flow, frame *xmltree.Node) bool {
	object := o.tree(o.objectPart(frame))
	if object == nil || object.Name != "math" {
		return false
	}
	f.setSpans()
	object.Attrs = nil // They would set it on a line of its own.
	o.Body.Embed(object.AppendXML(nil), outsideAddress)
	return true
}

// frame gives only the first of its contents. The others are pictures of that one.
func (o *odfReader) frame(f *flow, frame *xmltree.Node) {
	switch {
	case frame.Attr("class") == "page-number":
	case frame.Child("text-box") != nil:
		o.blocks(f, frame.Child("text-box"))
	case frame.Child("table") != nil:
		o.block(f, frame.Child("table"))
	case frame.Child("object") != nil, frame.Child("object-ole") != nil:
		chart := o.tree(o.objectPart(frame)).Child("body", "chart", "chart")
		if chart == nil {
			o.objects++
			return
		}
		caption := joinNonEmpty(": ", "Chart", o.plainText(chart.Child("title")))
		f.paragraph("p", marker{}, func() { o.Body.Text(caption) })
		f.table(o.tableRows(nil, chart.Child("table")))
	case frame.Child("image") != nil:
		f.paragraph("p", marker{}, func() { o.picture(cmp.Or(frame.Child("desc").Line(), frame.Child("title").Line())) })
	}
}

func (o *odfReader) tableRows(rows [][]tableCell, parent *xmltree.Node) [][]tableCell {
	for n := range parent.Elements() {
		if n.Name != "table-row" {
			rows = o.tableRows(rows, n)
			continue
		}
		var row []tableCell
		for cell := range n.All("table-cell") {
			row = append(row, tableCell{
				columns: cell.Int("number-columns-spanned", 1), rows: cell.Int("number-rows-spanned", 1),
				write: func(f *flow) { o.blocks(f, cell) },
			})
			if repeats := cell.Int("number-columns-repeated", 1); repeats > 1 {
				text := o.plainText(cell)
				row = append(row, tableCell{columns: repeats - 1, write: func(f *flow) { f.body.Text(text) }})
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// plainText is the text of a paragraph, or of those in an element, on one line.
func (o *odfReader) plainText(n *xmltree.Node) string {
	var text strings.Builder
	var collect func(n *xmltree.Node, inParagraph bool)
	collect = func(n *xmltree.Node, inParagraph bool) {
		switch n.Name {
		case "p", "h", "s", "tab", "line-break":
			text.WriteByte(' ')
			inParagraph = true
		case "span":
			if o.styles[n.Attr("style-name")].superscript {
				text.WriteString(markSuperscript(n.Text()))
				return
			}
		case "":
			if inParagraph {
				text.WriteString(n.Data)
			}
		}
		for _, child := range n.Children {
			collect(child, inParagraph)
		}
	}
	if n != nil {
		collect(n, false)
	}
	return strings.Join(strings.Fields(text.String()), " ")
}
