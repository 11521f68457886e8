package records

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/markdown"
	"foura-mcp/shared/convert/records/rows"
)

func isTable(n *dom.Node) bool {
	role := n.Attr("role")
	return n.Tag == atom.Table || role == "table" || role == "grid"
}

// eachRow visits a table's rows until visit returns false. A row's cells are valid only during its visit.
func (p *page) eachRow(table *dom.Node, visit func(*dom.Node, rows.Row) bool) {
	var cells []rows.Cell
	isFirst := true
	p.plain.Rows(table, func(element *dom.Node, isHeader bool, placed []markdown.Cell) bool {
		isBolder := isFirst && isAllBold(element) && !isAllBold(nextShown(element))
		r := rows.Row{IsHeader: isHeader || isBolder, IsSpanning: len(placed) > 1}
		r.IsFact = !isHeader && len(placed) == 2 && placed[0].Node != nil && placed[0].Node.Tag == atom.Th
		cells, isFirst = cells[:0], false
		for i, c := range placed {
			r.IsSpanning = r.IsSpanning && (i == 0 || c.IsFromLeft)
			// A sheet's merged cell comes as copies.
			r.HasWideCell = r.HasWideCell || c.IsFromLeft || p.isDocument && i > 0 && c.Text == placed[i-1].Text
			r.Continues = r.Continues || c.IsFromAbove
			cells = append(cells, rows.Cell{Text: c.Text, Link: p.cellLink(c)})
		}
		if r.Cells = cells; r.IsSpanning {
			r.Cells = cells[:1]
		}
		return visit(element, r)
	})
}

func isAllBold(row *dom.Node) bool {
	if row == nil {
		return false
	}
	var bold int32
	row.Walk(unseen, func(n *dom.Node) bool {
		isBold := n.Tag == atom.B || n.Tag == atom.Strong
		if isBold {
			bold += n.Chars
		}
		return !isBold
	})
	return bold > 0 && bold == row.Chars && row.Linked == 0
}

// cellLink is the address of a cell's first link, if links are a good part of the cell.
func (p *page) cellLink(c markdown.Cell) string {
	if c.Node == nil || p.options.KeepURLs == document.NoURLs ||
		4*c.Node.Linked < c.Node.Chars && !startsWithLink(c.Node) {
		return ""
	}
	link := c.Node.Find(unseen, func(n *dom.Node) bool { return isLink(n) && (n.Chars > 0 || c.Node.Chars == 0) })
	return p.address(link)
}

func isLink(n *dom.Node) bool {
	return n.Tag == atom.A && dom.LeavesPage(n) && !dom.HasScheme(n.Attr("href"), "javascript:")
}

func startsWithLink(n *dom.Node) bool {
	first := n.Find(unseen, func(n *dom.Node) bool { return n.Chars > 0 && (n.IsText || isLink(n)) })
	return first != nil && !first.IsText
}

// layoutOfTable reads only the first rows.
func (p *page) layoutOfTable(table *dom.Node) rows.Layout {
	var sample []rows.Row
	p.eachRow(table, func(_ *dom.Node, r rows.Row) bool {
		if r.Filled() > 0 {
			r.Cells = slices.Clone(r.Cells)
			sample = append(sample, r)
		}
		return len(sample) < rows.SampleRows
	})
	return rows.LayoutOf(sample, !p.isDocument)
}

// tableLists makes one list of each run of tables with the same header, as a table over many pages is.
// A workbook's sheets stay apart.
func (p *page) tableLists(tables []*dom.Node) (lists []list) {
	var lastNames string
	for _, table := range tables {
		l := p.layoutOfTable(table)
		if len(l.Body) == 0 && !p.isDocument {
			continue
		}
		names := strings.Join(slices.Concat(l.Names...), "\n")
		isSheet := p.isDocument && strings.HasPrefix(p.headings[table], "Sheet ")
		if names == "" || names != lastNames || isSheet {
			lists = append(lists, list{isTables: true, example: strings.Join(slices.Concat(l.Names...), ", ")})
		}
		last := &lists[len(lists)-1]
		last.elements, lastNames = append(last.elements, table), names
		size := countRows(table) - len(l.Header) - len(l.Titles)
		last.size += size
		last.canBeMain = last.canBeMain || p.places[table] == inContent
		if heading, _, _ := strings.Cut(p.headings[table], ":"); !isSheet || !strings.HasSuffix(heading, "(hidden)") {
			last.score += p.tableScore(table, size)
		}
	}
	return lists
}

func countRows(table *dom.Node) (size int) {
	table.Walk(unseen, func(n *dom.Node) bool {
		isRow := n.Tag == atom.Tr || n.Attr("role") == "row"
		if isRow && n.Chars > 0 {
			size++
		}
		return !isRow
	})
	return size
}

// tablesAround returns the tables with a header whose rows these elements are, or nil if any is something else.
func (p *page) tablesAround(elements []*dom.Node) (tables []*dom.Node) {
	for _, n := range elements {
		table := dom.Enclosing(n, isTable)
		if _, holdsData := p.headings[table]; !holdsData || n.Tag != atom.Tr && !n.Is(dom.TableRowGroup) {
			return nil
		}
		if len(tables) == 0 || tables[len(tables)-1] != table {
			tables = append(tables, table)
		}
	}
	return tables
}

// bodyRows returns the rows of tables, less their headers.
func (p *page) bodyRows(tables []*dom.Node) (items []item) {
	for _, table := range tables {
		l := p.layoutOfTable(table)
		skipped := len(l.Titles) + len(l.Header)
		p.eachRow(table, func(element *dom.Node, r rows.Row) bool {
			if r.Filled() > 0 {
				if skipped--; skipped < 0 {
					items = append(items, item{element})
				}
			}
			return true
		})
	}
	return items
}

// writeTables writes the rows of tables, or only those in chosen if that is not nil.
func (p *page) writeTables(tables []*dom.Node, chosen map[*dom.Node]bool) {
	hasSections := slices.ContainsFunc(tables, func(t *dom.Node) bool { return p.headings[t] != p.headings[tables[0]] })
	for _, table := range tables {
		s := rows.Sheet{Writer: p.out, TrustsMarkup: !p.isDocument}
		if hasSections {
			s.Section = p.headings[table]
		}
		heads := 0
		if chosen != nil {
			l := p.layoutOfTable(table)
			heads = len(l.Titles) + len(l.Header)
		}
		p.eachRow(table, func(element *dom.Node, r rows.Row) bool {
			if r.Filled() > 0 {
				heads--
			}
			return chosen != nil && heads < 0 && !chosen[element] && !chosen[element.Parent] || s.AddRow(r)
		})
		for _, remark := range s.Flush().Texts() {
			p.note(remark)
		}
	}
}

func hasOneRow(table *dom.Node) bool { return countRows(table) == 1 }
