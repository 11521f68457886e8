package office

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/xmltree"
)

// A wordReader reads a DOCX file.
type wordReader struct {
	*conversion
	styles    wordStyles
	numbering *numbering
	// relations are those of the part being read.
	relations relations
	// fields are the fields that have begun and not ended. One can span paragraphs.
	fields []field
	// floating has the text boxes and charts that the current paragraph anchors, to be written after it.
	floating []*xmltree.Node
	// labels has the marks of the notes that were referred to, by the note's element and id.
	labels map[string]map[string]string
	// pendingMark is a note's mark, waiting for the note's first paragraph.
	pendingMark string
}

// noteKinds are the parts that hold notes, in the order in which they follow the text.
var noteKinds = []struct{ element, relation, heading, prefix string }{
	{"footnote", "footnotes", "Footnotes", ""}, {"endnote", "endnotes", "Endnotes", "e"}, {"comment", "comments", "Comments", "c"},
}

func (c *conversion) readWord() {
	main := c.mainPart()
	related := c.relationsOf(main)
	w := &wordReader{conversion: c, relations: related, labels: map[string]map[string]string{}}
	w.styles = newWordStyles(c.tree(related.first("styles")))
	w.numbering = newNumbering(c.tree(related.first("numbering")), w.styles)

	c.stream(main, func(r *xmltree.Reader, _ *xmltree.Node) bool {
		text := &flow{body: &c.Body}
		w.streamBlocks(r, text)
		text.end()
		return !c.stopped()
	})
	for _, kind := range noteKinds {
		w.readNotes(related.first(kind.relation), kind.element, kind.heading)
	}
	w.readHeadersAndFooters(append(related.byKind["header"], related.byKind["footer"]...))
}

// streamBlocks holds one paragraph or table at a time.
func (w *wordReader) streamBlocks(r *xmltree.Reader, f *flow) {
	for n := range r.Children() {
		switch n.Name {
		case "body", "sdt", "sdtContent", "customXml":
			w.streamBlocks(r, f)
		default:
			w.block(f, r.Fill(n))
		}
		if w.stopped() {
			return
		}
	}
}

func (w *wordReader) block(f *flow, n *xmltree.Node) {
	switch n.Name {
	case "p":
		w.paragraph(f, n)
	case "tbl":
		f.table(w.tableRows(n))
	case "altChunk":
		w.importedChunk(f, n)
	case "oMath":
		f.paragraph("p", marker{}, func() { f.formula(n) })
	default:
		w.blocks(f, n)
	}
}

func (w *wordReader) blocks(f *flow, parent *xmltree.Node) {
	for n := range parent.Elements() {
		w.block(f, n)
	}
}

func (w *wordReader) paragraph(f *flow, p *xmltree.Node) {
	style := w.styles.ofParagraph(p.Child("pPr"))
	m := w.numbering.next(style)
	if label := p.Child("pPr", "label"); label != nil {
		m = writtenMarker(levelIndex(label.Int("ilvl", 0))+1, label.Attr("val"))
	}
	if !hasContent(p) && !f.inCode {
		w.inline(f, p, textStyle{}) // A field may begin or end in it.
		return
	}
	if w.Properties.Title == "" && style.isTitle {
		w.Properties.Title = runText(p)
	}
	f.paragraph(style.tag, m, func() {
		w.Body.Text(w.pendingMark)
		w.pendingMark = ""
		w.inline(f, p, textStyle{})
	})
	floating := w.floating
	w.floating = nil
	for _, n := range floating {
		if n.Name == "txbxContent" {
			w.blocks(f, n)
		} else {
			w.graphic(f, n, w.relations)
		}
	}
}

// hasContent tells a paragraph from one that only makes space.
func hasContent(n *xmltree.Node) bool {
	for child := range n.Elements() {
		switch child.Name {
		case "pPr", "rPr", "br", "tab", "bookmarkStart", "bookmarkEnd", "lastRenderedPageBreak", "instrText":
		case "r":
			if hasContent(child) {
				return true
			}
		default:
			return true
		}
	}
	return false
}

// runText is the text of the runs in n, on one line.
func runText(n *xmltree.Node) string {
	var text strings.Builder
	for run := range n.Descendants("t") {
		text.WriteString(run.Text())
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// tableRows turns Word's merges, which mark each covered cell, into spans.
func (w *wordReader) tableRows(table *xmltree.Node) [][]tableCell {
	type position struct{ row, index int }
	var rows [][]tableCell
	// above has the cell that last began in each column.
	above := map[int]position{}
	for tr := range table.Descendants("tr") {
		var row []tableCell
		column := max(tr.Child("trPr", "gridBefore").Int("val", 0), 0)
		if column > 0 {
			row = append(row, tableCell{columns: column})
		}
		for tc := range tr.Descendants("tc") {
			merge, columns := tc.Child("tcPr", "vMerge"), max(tc.Child("tcPr", "gridSpan").Int("val", 1), 1)
			top, hasTop := above[column]
			if merge != nil && merge.Attr("val") != "restart" && hasTop && runText(tc) == "" &&
				top.row+rows[top.row][top.index].rows == len(rows) {
				rows[top.row][top.index].rows++
			} else {
				above[column] = position{len(rows), len(row)}
				row = append(row, tableCell{columns: columns, rows: 1, write: func(f *flow) { w.blocks(f, tc) }})
			}
			column += columns
		}
		rows = append(rows, row)
	}
	return rows
}

// importedChunk reads the HTML that some generators leave for Word to convert.
func (w *wordReader) importedChunk(f *flow, n *xmltree.Node) {
	part := w.relations.byID[n.PrefixedAttr("id")].part
	if !strings.Contains(path.Ext(part), "htm") || strings.HasSuffix(part, ".mhtml") {
		w.objects++
		return
	}
	f.end()
	w.Body.Embed(w.html(part), outsideAddress)
}

// label returns the mark of a note, such as [^2]. Notes are numbered in the order in which they are met.
func (w *wordReader) label(element, id string) string {
	if w.labels[element] == nil {
		w.labels[element] = map[string]string{}
	}
	known := w.labels[element]
	for _, kind := range noteKinds {
		if kind.element == element && known[id] == "" {
			known[id] = "[^" + kind.prefix + strconv.Itoa(len(known)+1) + "]"
		}
	}
	return known[id]
}

func (w *wordReader) readNotes(part, element, heading string) {
	if part == "" || w.stopped() {
		return
	}
	w.relations, w.fields = w.relationsOf(part), nil
	w.stream(part, func(r *xmltree.Reader, _ *xmltree.Node) bool {
		for note := range r.Children() {
			// The other types are the lines that part notes from the text.
			if note.Name != element || cmp.Or(note.Attr("type"), "normal") != "normal" {
				continue
			}
			if heading != "" {
				w.Body.Element("h2", heading)
				heading = ""
			}
			w.pendingMark = w.label(element, note.Attr("id")) + " " + byline(note.Attr("author"), note.Attr("date"))
			f := &flow{body: &w.Body}
			w.blocks(f, r.Fill(note))
			f.end()
			w.pendingMark = ""
			if w.stopped() {
				return false
			}
		}
		return true
	})
}

// byline starts a comment.
func byline(author, stamp string) string {
	who := joinNonEmpty(", ", author, dateOf(stamp))
	if who == "" {
		return ""
	}
	return "(" + who + ") "
}

// isNewHeaderOrFooter reports whether one is more than a page number or a repeat. The first gets a heading.
func (c *conversion) isNewHeaderOrFooter(seen map[string]bool, text string) bool {
	if seen[text] || strings.Trim(text, "0123456789 -–/") == "" || c.stopped() {
		return false
	}
	if len(seen) == 0 {
		c.Body.Element("h2", "Page headers and footers")
	}
	seen[text] = true
	return true
}

// readHeadersAndFooters gives each header and footer once.
func (w *wordReader) readHeadersAndFooters(parts []string) {
	seen := map[string]bool{}
	for _, part := range parts {
		margin := w.tree(part)
		if !w.isNewHeaderOrFooter(seen, runText(margin)) {
			continue
		}
		w.relations, w.fields = w.relationsOf(part), nil
		f := &flow{body: &w.Body}
		w.blocks(f, margin)
		f.end()
	}
}
