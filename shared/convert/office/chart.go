package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/office/numfmt"
	"foura-mcp/shared/convert/xmltree"
)

// chart writes a chart's titles, and a table of the values that it keeps: a row for each category, a column for each series.
func (c *conversion) chart(f *flow, space *xmltree.Node) {
	chart := space.Child("chart")
	var axes []string
	for title := range chart.Child("plotArea").Descendants("title") {
		axes = append(axes, chartText(title))
	}
	caption := joinNonEmpty(": ", "Chart", chartText(chart.Child("title")))
	if names := joinNonEmpty("; ", axes...); names != "" {
		caption += " (axes: " + names + ")"
	}
	f.paragraph("p", marker{}, func() { c.Body.Text(caption) })

	table := newGrid()
	from1904 := readToggle(space.Child("date1904"), false)
	column, categories := 0, ""
	for series := range chart.Descendants("ser") {
		// The series of a scatter chart may each have their own.
		own := cmp.Or(series.Child("cat"), series.Child("xVal"))
		if own != nil && pointsText(own) != categories {
			categories = pointsText(own)
			column = table.addCategories(own, column, from1904)
		}
		for _, values := range []*xmltree.Node{cmp.Or(series.Child("val"), series.Child("yVal")), series.Child("bubbleSize")} {
			if values != nil {
				table.set(position{0, column}, cmp.Or(chartText(series.Child("tx")), "Value"))
				table.addPoints(values, column, from1904)
				column++
			}
		}
	}
	if len(table.cells) == 0 {
		c.objects++
	}
	table.write(f)
}

// chartText reads a text that is either typed in or taken from a cell.
func chartText(n *xmltree.Node) string {
	return cmp.Or(drawingText(n.Find("rich")), n.Find("v").Line())
}

func pointsText(data *xmltree.Node) string {
	var text strings.Builder
	for value := range data.Descendants("v") {
		text.WriteString(value.Text() + "\n")
	}
	return text.String()
}

// addCategories fills a column for each level of categories, the outermost first, and returns the next column.
func (g *grid) addCategories(categories *xmltree.Node, column int, from1904 bool) int {
	levels := slices.Collect(categories.Descendants("lvl"))
	if levels == nil {
		levels = append(levels, categories)
	}
	for i, level := range levels {
		g.addPoints(level, column+len(levels)-1-i, from1904)
	}
	return column + len(levels)
}

func (g *grid) addPoints(data *xmltree.Node, column int, from1904 bool) {
	code := data.Find("formatCode")
	format, isNumeric := numfmt.Parse(code.Text()), code != nil || data.Find("numCache") != nil
	for point := range data.Descendants("pt") {
		text := point.Child("v").Text()
		number, err := strconv.ParseFloat(text, 64)
		if isNumeric && err == nil {
			text = format.Number(number, from1904)
		}
		g.set(position{max(point.Int("idx", 0), 0) + 1, column}, text)
	}
}
