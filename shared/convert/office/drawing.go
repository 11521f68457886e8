package office

import (
	"cmp"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/xmltree"
)

// This file reads DrawingML: the shapes, tables and diagrams that Word, PowerPoint and Excel share.

// shapes writes a tree of shapes in their order. It leaves out those that skip picks.
func (c *conversion) shapes(f *flow, parent *xmltree.Node, related relations, skip func(shape *xmltree.Node) bool) {
	for n := range parent.Elements() {
		switch n.Name {
		case "sp":
			if skip == nil || !skip(n) {
				c.textBody(f, n.Child("txBody"), related, hasBullets(n))
			}
		case "pic":
			properties := n.Find("cNvPr")
			f.paragraph("p", marker{}, func() { c.picture(cmp.Or(properties.Attr("descr"), properties.Attr("title"))) })
		case "tbl":
			f.table(c.drawingRows(n, related))
		case "chart", "relIds":
			c.graphic(f, n, related)
		case "oleObj":
			c.objects++
		default:
			c.shapes(f, n, related, skip)
		}
	}
}

// placeholder returns the role that a slide's layout gives a shape, or "" if it has none.
func placeholder(shape *xmltree.Node) string {
	role := shape.Child("nvSpPr", "nvPr", "ph")
	if role == nil {
		return ""
	}
	return cmp.Or(role.Attr("type"), "obj")
}

// hasBullets reports whether a shape's paragraphs are a list unless they say otherwise.
func hasBullets(shape *xmltree.Node) bool {
	paragraphs := 0
	for p := range shape.Child("txBody").All("p") {
		if p.Find("t") != nil {
			paragraphs++
		}
	}
	return paragraphs > 1 && (placeholder(shape) == "body" || placeholder(shape) == "obj")
}

func (c *conversion) textBody(f *flow, body *xmltree.Node, related relations, bulleted bool) {
	var counts [listLevels]int
	for p := range body.All("p") {
		if p.Find("t") == nil {
			continue
		}
		properties := p.Child("pPr")
		level := levelIndex(properties.Int("lvl", 0))
		clear(counts[level+1:])
		var m marker
		switch scheme := properties.Child("buAutoNum"); {
		case scheme != nil:
			value := scheme.Int("startAt", 1) + counts[level]
			m = numberedMarker(level+1, autoNumber(scheme.Attr("type"), value), value)
			counts[level]++
		case properties.Child("buChar") != nil, properties.Child("buBlip") != nil, bulleted && properties.Child("buNone") == nil:
			m, counts[level] = marker{level: level + 1}, 0
		default:
			counts[level] = 0
		}
		f.paragraph("p", m, func() { c.drawingRuns(f, p, related) })
	}
	f.end()
}

// autoNumber writes a label in a scheme such as alphaLcParenR.
func autoNumber(scheme string, value int) string {
	label := strconv.Itoa(value)
	for prefix, format := range map[string]string{"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"} {
		if strings.HasPrefix(scheme, prefix) {
			label = numeral(value, format)
		}
	}
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + label + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return label + ")"
	}
	return label + "."
}

func (c *conversion) drawingRuns(f *flow, parent *xmltree.Node, related relations) {
	for n := range parent.Elements() {
		switch n.Name {
		case "r", "fld":
			properties := n.Child("rPr")
			baseline := properties.Int("baseline", 0)
			f.setStyle(textStyle{
				href: related.byID[properties.Child("hlinkClick").PrefixedAttr("id")].address,
				bold: isOn(properties.Attr("b")), italic: isOn(properties.Attr("i")),
				struck:      cmp.Or(properties.Attr("strike"), "noStrike") != "noStrike",
				superscript: baseline > 0, subscript: baseline < 0,
			})
			c.Body.Lines(n.Child("t").Text())
		case "br":
			c.Body.Void("br")
		case "oMath":
			f.setSpans()
			f.formula(n)
		default:
			c.drawingRuns(f, n, related)
		}
	}
}

// drawingText is the text of a text body on one line.
func drawingText(body *xmltree.Node) string {
	var text strings.Builder
	for p := range body.Descendants("p") {
		for n := range p.Elements() {
			switch n.Name {
			case "br":
				text.WriteString(" ")
			case "r", "fld":
				part := n.Child("t").Text()
				if n.Child("rPr").Int("baseline", 0) > 0 {
					part = markSuperscript(part)
				}
				text.WriteString(part)
			}
		}
		text.WriteString(" ")
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func (c *conversion) drawingRows(table *xmltree.Node, related relations) [][]tableCell {
	var rows [][]tableCell
	for tr := range table.All("tr") {
		var row []tableCell
		for tc := range tr.All("tc") {
			if !isOn(tc.Attr("hMerge")) && !isOn(tc.Attr("vMerge")) {
				row = append(row, tableCell{
					columns: tc.Int("gridSpan", 1), rows: tc.Int("rowSpan", 1),
					write: func(f *flow) { c.textBody(f, tc.Child("txBody"), related, false) },
				})
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// graphic writes a chart or a SmartArt diagram, each of which is a part of its own.
func (c *conversion) graphic(f *flow, reference *xmltree.Node, related relations) {
	part := related.byID[cmp.Or(reference.PrefixedAttr("dm"), reference.PrefixedAttr("id"))].part
	switch {
	case c.stopped():
	case !c.has(part):
		c.objects++
	case reference.Name == "chart":
		c.chart(f, c.tree(part))
	default:
		c.diagram(f, c.tree(part))
	}
}

// diagram lists the texts of a SmartArt diagram, each under its parent.
func (c *conversion) diagram(f *flow, data *xmltree.Node) {
	children, hasParent, points := map[string][]string{}, map[string]bool{}, map[string]*xmltree.Node{}
	for connection := range data.Child("cxnLst").All("cxn") {
		if cmp.Or(connection.Attr("type"), "parOf") == "parOf" {
			parent, child := connection.Attr("srcId"), connection.Attr("destId")
			children[parent], hasParent[child] = append(children[parent], child), true
		}
	}
	for point := range data.Child("ptLst").All("pt") {
		points[point.Attr("modelId")] = point
	}
	var write func(id string, level int)
	write = func(id string, level int) {
		point := points[id]
		if point == nil || level > listLevels {
			return
		}
		delete(points, id)
		if text := drawingText(point.Child("t")); text != "" {
			f.paragraph("p", marker{level: max(level, 1)}, func() { c.Body.Text(text) })
		}
		for _, child := range children[id] {
			write(child, level+1)
		}
	}
	// The second pass takes what no root leads to.
	for _, rootsOnly := range []bool{true, false} {
		for point := range data.Child("ptLst").All("pt") {
			if !rootsOnly || !hasParent[point.Attr("modelId")] {
				write(point.Attr("modelId"), 0)
			}
		}
	}
	f.end()
}
