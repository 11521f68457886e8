package records

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/markdown"
)

// unseen marks what is never a value.
const unseen = dom.Unreadable | dom.Hidden

// A page is a web page, or a document that was restated as one, while its records are read.
type page struct {
	ctx        context.Context
	doc        *dom.Page
	base       *url.URL
	options    document.Options
	isDocument bool
	plain      *markdown.Plain
	out        *Writer
	notes      []string
	// headings has the heading that each table stands under.
	headings map[*dom.Node]string
}

// An item is the siblings that make one record. Most records are one element.
type item []*dom.Node

// A list is a set of elements that could be the records, or of tables whose rows could.
type list struct {
	elements []*dom.Node
	isTables bool
	// item is a selector for an element by itself.
	item string
	// size counts the records, and example tells a reader what they are.
	size    int
	example string
	score   float64
}

// FromPage gives a result the records of a surveyed page.
func FromPage(ctx context.Context, doc *dom.Page, base *url.URL, options document.Options, result *document.Result) error {
	dom.Measure(doc.Body, unseen)
	p := &page{
		ctx: ctx, doc: doc, base: base, options: options, isDocument: options.IsRestated,
		plain: markdown.NewPlain(ctx, doc, base, unseen), out: NewWriter(doc.Size), headings: map[*dom.Node]string{},
	}
	tables := p.findTables()
	result.Selector = options.Selector
	if result.Selector == "" {
		result.Selector = p.chooseList(p.tableLists(tables))
	}
	if result.Selector != "" {
		elements, err := p.matches(result.Selector)
		if err != nil {
			return err
		}
		p.write(elements)
	}
	result.Notes.Add(p.notes...)
	result.Notes.Add(doc.Notes...)
	result.IsIncomplete = doc.IsCut()
	p.out.Finish(result)
	return ctx.Err()
}

func (p *page) note(text string) {
	const mostNotes = 8
	if len(p.notes) < mostNotes && !slices.Contains(p.notes, text) {
		p.notes = append(p.notes, text)
	}
}

func (p *page) address(link *dom.Node) string {
	if link == nil {
		return ""
	}
	return dom.Resolve(p.base, link.Attr("href"))
}

// findTables returns the tables that hold data, and not those that lay out the page.
func (p *page) findTables() (tables []*dom.Node) {
	var heading *dom.Node
	var title string
	p.doc.Body.Walk(unseen, func(n *dom.Node) bool {
		switch {
		case n.Is(dom.Heading):
			heading = n
		case isTable(n) && n.Chars > 0 && (p.isDocument || p.holdsData(n)):
			if heading != nil {
				title, heading = chars.Clip(dom.OneLine(heading.RawText(unseen)), longestKey), nil
			}
			tables, p.headings[n] = append(tables, n), title
			return false
		}
		return !n.Is(dom.Heading)
	})
	return tables
}

// holdsData is true of a table with a header, and of a grid of short plain values.
func (p *page) holdsData(table *dom.Node) bool {
	const longestValue = 100
	if table.Attr("role") == "presentation" {
		return false
	}
	isNested := func(n *dom.Node) bool { return n != table && n.Tag == atom.Table }
	if nested := table.Find(unseen, isNested); nested != nil {
		first := table.Find(unseen, dom.OfKind(dom.TableCell))
		if first == nil || first.Tag != atom.Th || 2*nested.Chars > table.Chars {
			return false
		}
	}
	l := p.layoutOfTable(table)
	if l.width < 2 || len(l.body) == 0 {
		return len(l.header) > 0 && l.header[0].isHeader && len(l.body) > 1
	}
	return len(l.header) > 0 && l.header[0].isHeader ||
		len(l.body) > 1 && 4*table.Linked < table.Chars && int(table.Chars) < longestValue*l.width*countRows(table)
}

func (p *page) tableScore(table *dom.Node, rows int) float64 {
	return math.Sqrt(float64(rows) * float64(table.Chars))
}

// chooseList returns the selector of the main list, or "". It notes the others.
func (p *page) chooseList(lists []list) string {
	const mostOthers, longestExample = 4, 50
	slices.SortStableFunc(lists, func(a, b list) int { return cmp.Compare(b.score, a.score) })
	if len(lists) == 0 {
		p.note("No table was found, so there are no records.")
		return ""
	}
	var others []string
	for _, l := range lists[1:min(len(lists), 1+mostOthers)] {
		others = append(others, fmt.Sprintf("`%s` (%d: %s)", p.selectorFor(l), l.size, chars.Clip(l.example, longestExample)))
	}
	if more := len(lists) - 1 - len(others); more > 0 {
		others = append(others, fmt.Sprintf("and %d more", more))
	}
	if others != nil {
		p.note("Other lists, for selector: " + strings.Join(others, "; ") + ".")
	}
	return p.selectorFor(lists[0])
}

func (p *page) write(elements []*dom.Node) {
	if fields, _ := parseFields(p.options.Fields); fields != nil {
		var items []item
		for _, n := range elements {
			items = append(items, item{n})
		}
		p.writeFields(items, fields)
		return
	}
	if slices.ContainsFunc(elements, func(n *dom.Node) bool { return !isTable(n) }) {
		p.note("The selector matches more than tables, so there are no records.")
		return
	}
	p.writeTables(elements, nil)
}
