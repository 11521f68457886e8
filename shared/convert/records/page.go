// Package records finds a page's lists and tables, and gives one object for each item or row. It does no I/O.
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
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/extract"
	"foura-mcp/shared/convert/html/markdown"
	"foura-mcp/shared/convert/html/pager"
	"foura-mcp/shared/convert/records/rows"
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
	// hasOneSubject is set for an article or a product, whose lists are mostly beside the point.
	hasOneSubject, isThread, hasNextPage bool
	plain                                *markdown.Plain
	out                                  *rows.Writer
	notes                                []string
	isIncomplete                         bool
	// tables are those that hold data. headings has the heading that each stands under, and places where it stands.
	tables   []*dom.Node
	headings map[*dom.Node]string
	places   map[*dom.Node]place
}

// A list is a set of elements that could be the records, or of tables whose rows could.
type list struct {
	elements []*dom.Node
	isTables bool
	// items are selectors for an element by itself.
	items []string
	// size counts the records, and example tells a reader what they are.
	size    int
	example string
	score   float64
	// canBeMain is set if the page may be about this list, and mayBeAside if it has a subject of its own too.
	canBeMain, mayBeAside bool
}

func sortLists(lists []list) {
	slices.SortStableFunc(lists, func(a, b list) int { return cmp.Compare(b.score, a.score) })
}

// FromPage gives a result the records of a surveyed page.
func FromPage(
	ctx context.Context, doc *dom.Page, genre extract.Genre, base *url.URL,
	options document.Options, result *document.Result,
) error {
	fields, err := parseFields(options.Fields)
	if err != nil {
		return err
	}
	extract.Reveal(doc, genre)
	dom.Measure(doc.Body, unseen)
	p := &page{
		ctx: ctx, doc: doc, base: base, options: options, isDocument: options.IsRestated,
		plain: markdown.NewPlain(ctx, doc, base, unseen), out: rows.NewWriter(doc.Size, true),
		hasOneSubject: options.Selector == "" && extract.HasOneSubject(doc, genre),
		isThread:      genre.IsThread(), hasNextPage: result.NextPage != "",
		headings: map[*dom.Node]string{}, places: map[*dom.Node]place{},
	}
	p.tables = p.findTables()
	if result.Selector = options.Selector; result.Selector == "" {
		result.Selector = p.chooseList()
	}
	if result.Selector != "" {
		elements, err := p.matches(result.Selector)
		if len(elements) == 1 && options.Selector != "" {
			if inner := p.listInside(elements[0]); inner != "" {
				result.Selector = inner
				elements, err = p.matches(inner)
			}
		}
		if err != nil {
			return err
		}
		p.write(elements, fields)
		if len(elements) > 0 && !p.hasNextPage && !p.isDocument {
			result.Notes = append(result.Notes, noteOnButton(pager.MoreButtonAfter(elements[len(elements)-1]))...)
		}
	}
	result.Notes.Add(p.notes...)
	result.Notes.Add(doc.Notes...)
	result.IsIncomplete = p.isIncomplete || doc.IsCut()
	p.out.Finish(result)
	return ctx.Err()
}

func noteOnButton(label string) note.List {
	if label == "" {
		return nil
	}
	text := fmt.Sprintf("The list seems to go on behind the button %q, which has no address. ", chars.Clip(label, 40))
	return note.List{{Kind: note.MoreBehindButton, Text: text + "foura_interact can press it."}}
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
				title, heading = chars.Clip(dom.OneLine(heading.RawText(unseen)), rows.LongestKey), nil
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
	if l.Width < 2 || len(l.Body) == 0 {
		return len(l.Header) > 0 && l.Header[0].IsHeader && len(l.Body) > 1
	}
	return len(l.Header) > 0 && l.Header[0].IsHeader ||
		len(l.Body) > 2 && 4*table.Linked < table.Chars && int(table.Chars) < longestValue*l.Width*countRows(table)
}

// tableScore is on the scale of a group's.
func (p *page) tableScore(table *dom.Node, size int) float64 {
	const weight = 1.5
	score := weight * math.Sqrt(float64(size)*float64(min(int(table.Chars), size*fullRecord)))
	if p.places[table] != inContent {
		score *= besideWeight
	}
	return score
}

// findLists returns the lists in a part of the page, with the best first.
func (p *page) findLists(root *dom.Node) (lists []list) {
	if !p.isDocument {
		lists = append(p.survey(root).lists(), p.indexLists(root)...)
	}
	tables := slices.DeleteFunc(slices.Clone(p.tables), func(table *dom.Node) bool { return !root.Holds(table) })
	lists = append(lists, p.tableLists(tables)...)
	sortLists(lists)
	return lists
}

// chooseList returns the selector of the main list, or "". It notes the others.
func (p *page) chooseList() (chosen string) {
	const mostOthers, longestExample = 4, 40
	lists := p.findLists(p.doc.Body)
	// A small list must not pass for the main one because a far larger one was not sure enough.
	main := slices.IndexFunc(lists, func(l list) bool { return l.canBeMain && 3*l.score >= lists[0].score })
	if main >= 0 {
		if chosen = p.selectorFor(lists[main]); lists[main].mayBeAside {
			p.note("This may be only a list beside the page's subject, such as an article or a product. " +
				"Read the page without format for that.")
		}
		lists = slices.Delete(lists, main, main+1)
	}
	var others []string
	for _, l := range lists[:min(len(lists), mostOthers)] {
		example := cmp.Or(l.example, dom.OneLine(l.elements[0].RawText(unseen)))
		example = chars.Clip(example, longestExample)
		others = append(others, fmt.Sprintf("`%s` (%d: %q)", p.selectorFor(l), l.size, example))
	}
	if more := len(lists) - len(others); more > 0 {
		others = append(others, "and more")
	}
	switch {
	case main < 0 && p.isDocument:
		p.note("The document has no table, so there are no records.")
	case main < 0:
		p.note("The page has no main list or table, so there are no records. If scripts add one, render it first.")
	}
	if others != nil {
		p.note("Other lists, to pass as selector: " + strings.Join(others, "; ") + ".")
	}
	return chosen
}

// listInside returns the selector of the list that fills an element, or "" if the element is itself a record.
func (p *page) listInside(holder *dom.Node) string {
	if isTable(holder) || holder.Tag == atom.Pre {
		return ""
	}
	for _, l := range p.findLists(holder) {
		var length int32
		for _, n := range slices.Concat(itemsOf(l.elements)...) {
			length += n.Chars
		}
		if l.size > 2 && 3*length > 2*holder.Chars || l.isTables && 2*length > holder.Chars {
			return p.selectorFor(l)
		}
	}
	if holder.Is(dom.List) {
		return p.pathTo(holder) + " > li"
	}
	return ""
}

// write gives the records of the elements that a selector picked.
func (p *page) write(elements []*dom.Node, fields []field) {
	areTables := !slices.ContainsFunc(elements, func(n *dom.Node) bool { return !isTable(n) })
	// Some pages lay out each record as a table of its own.
	if areTables && len(elements) > 1 && !p.isDocument && 2*count(elements, hasOneRow) > len(elements) {
		areTables = false
	}
	switch tables := p.tablesAround(elements); {
	case len(elements) == 0:
		p.note("What the selector matches is hidden or empty, so there are no records.")
	case len(elements) == 1 && fields == nil && entriesOf(elements[0]) != nil:
		p.writeIndex(entriesOf(elements[0]))
	case areTables && fields == nil:
		p.writeTables(elements, nil)
	case areTables:
		p.writeFields(p.bodyRows(elements), fields)
	case fields != nil:
		p.writeFields(itemsOf(elements), fields)
	case tables != nil:
		p.writeTables(tables, setOf(elements))
	default:
		p.writeItems(itemsOf(elements))
	}
}
