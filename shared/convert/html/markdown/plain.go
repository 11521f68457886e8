package markdown

import (
	"context"
	"net/url"
	"strings"

	"foura-mcp/shared/convert/html/dom"
)

// A Plain gives small parts of a page as the text format writes them. It is not safe for concurrent use.
type Plain struct{ r renderer }

// NewPlain leaves out the nodes with a mark in omit.
func NewPlain(ctx context.Context, d *dom.Page, base *url.URL, omit dom.Mark) *Plain {
	return &Plain{newRenderer(ctx, d, base, omit)}
}

// Text is that of the siblings from first up to end, with a line for each block.
func (p *Plain) Text(first, end *dom.Node) string {
	return p.written(false, func() { p.r.siblings(first, end) })
}

func (p *Plain) written(inCell bool, write func()) string {
	r := &p.r
	r.writer = writer{out: r.out[:0], limit: MaxOutput, layout: layout{inCell: inCell, lineBreak: "\n"}}
	r.headings = r.headings[:0]
	write()
	r.endLine()
	return strings.TrimSpace(strings.ToValidUTF8(string(r.out), ""))
}

// A Cell is what stands in one column of a table's row.
type Cell struct {
	// Node is nil for a cell that has only text.
	Node *dom.Node
	Text string
	// IsFromAbove and IsFromLeft are set where a cell spans from another row or column.
	IsFromAbove, IsFromLeft bool
}

// Rows visits a table's rows until visit returns false. The cells are valid only during the visit.
func (p *Plain) Rows(table *dom.Node, visit func(row *dom.Node, isHeader bool, cells []Cell) bool) {
	r := &p.r
	g := grid{rows: r.splitTable(table).rows, omit: r.omit & dom.Hidden}
	if !g.measure() {
		r.doc.Note(spansIgnoredNote)
	}
	var cells []Cell
	for i, row := range g.rows {
		cells = cells[:0]
		g.place(i, func(c *placedCell) {
			switch {
			case c.isCarried:
			case c.node == nil:
				c.written = p.written(true, func() { r.text(c.source) })
			default:
				c.written = p.written(true, func() { r.styled(c.node, r.byRole) })
			}
			first := g.column(c.start)
			for column := len(cells); column < g.column(c.end); column++ {
				cell := Cell{Node: c.node, Text: c.written, IsFromAbove: c.isCarried, IsFromLeft: column > first}
				if column < first {
					cell = Cell{}
				}
				cells = append(cells, cell)
			}
		})
		if r.ctx.Err() != nil || !visit(row, r.isHeaderRow(row), cells) {
			return
		}
	}
}

// ImageAddress is where an img element's picture can be fetched, or "".
func (p *Plain) ImageAddress(image *dom.Node) string { return imageAddress(image, p.r.base) }
