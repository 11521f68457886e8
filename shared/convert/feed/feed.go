// Package feed reads RSS, Atom, sitemaps and indexes of sitemaps.
package feed

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/xmltree"
)

// Read gives a list of titles, dates and links. With Options.FullPage it gives all that each entry holds.
func Read(ctx context.Context, source *document.Source, options document.Options) (*document.Markup, error) {
	w := writer{Markup: &document.Markup{}, options: options}
	w.Body.MaxBytes = markupLimit(len(source.Text()))
	err := w.header.parse(ctx, source.Text(), w.add)
	switch {
	case err != nil && w.entries == 0:
		return nil, err
	case err != nil:
		w.Notes = append(w.Notes, w.damageNote(err))
	}
	w.finish()
	return w.Markup, nil
}

// markupLimit leaves room for addresses that grow when they are made absolute.
func markupLimit(size int) int { return 256<<10 + 2*size }

// Memory is the most that reading and rendering a feed takes, in bytes, before any overall limit.
func Memory(source *document.Source) int { return MemoryFor(len(source.Bytes)) }

// MemoryFor is Memory for a feed of a given size.
func MemoryFor(size int) int {
	// Only a tag that is all empty attributes takes the full factor.
	const base, perByte = 4 << 20, 128
	return base + perByte*size
}

// A writer turns entries into markup as they are parsed.
type writer struct {
	*document.Markup
	header  header
	options document.Options
	// base is the address that links are relative to, or nil.
	base    *url.URL
	entries int
	// hasMore is set if an entry has text that the list leaves out.
	hasMore bool
}

func (w *writer) isSitemap() bool {
	return w.header.root == "urlset" || w.header.root == "sitemapindex"
}

func (w *writer) date(e entry) string {
	if w.isSitemap() {
		return formatDay(e.date)
	}
	return formatMinute(e.date)
}

// setBase needs the header.
func (w *writer) setBase() { w.base = applyBase(applyBase(nil, w.options.URL), w.header.base) }

func (w *writer) nextPage() string { return w.address(entry{}, w.header.next) }

func (w *writer) damageNote(err error) string {
	return fmt.Sprintf("Only the first %d entries could be read (%v).", w.entries, err)
}

func (w *writer) start() {
	w.setBase()
	if w.header.Title != "" {
		w.Body.Element("h1", w.header.Title)
	}
	if w.header.Description != "" && w.header.Description != w.header.Title {
		w.Body.Element("p", w.header.Description)
	}
	if w.header.root == "sitemapindex" {
		w.Body.Element("p", "An index of sitemaps. Read each for its pages.")
	}
	list := "ul"
	if w.options.FullPage && !w.isSitemap() {
		list = "div"
	}
	w.Body.Open(list)
}

func (w *writer) add(e entry) (more bool) {
	if w.entries == 0 {
		w.start()
	}
	w.entries++
	if w.options.FullPage && !w.isSitemap() {
		w.writeWhole(e)
	} else {
		w.writeLine(e)
	}
	return !w.Body.Full()
}

func (w *writer) finish() {
	if w.entries == 0 {
		w.start()
	}
	w.Body.Close()
	if w.entries == 0 {
		w.Body.Element("p", "There are no entries.")
	}
	if w.hasMore && w.options.Format != document.Links {
		w.Notes = append(w.Notes, "Only titles, dates and links are listed. Pass full_page: true for each entry's text and other fields.")
	}
	w.Properties, w.NextPage = w.header.Properties, w.nextPage()
}

func (w *writer) writeLine(e entry) {
	const longestStandIn = 100
	link, date := w.address(e, e.link), w.date(e)
	if e.title == "" {
		// The posts of a microblog have only a text.
		e.title = chars.Clip(plainText(contentField(e)), longestStandIn)
	}
	w.Body.Open("li")
	w.writeLink(e.title, link)
	if date != "" {
		w.Body.Text(" (" + date + ")")
	}
	if e.attachment != "" {
		w.Body.Text(", ")
		w.writeLink("attachment", w.address(e, e.attachment))
	}
	for field := range e.element.Elements() {
		switch {
		case w.options.FullPage:
			w.writeField(field, " · ")
		case !w.isSitemap() && !slices.Contains(listedFields, field.Name) && field.Line() != "":
			w.hasMore = true
		}
	}
	w.Body.Close()
}

// writeLink gives an address that has no title once, as text, unless the options are after link elements.
func (w *writer) writeLink(title, address string) {
	wantsElements := w.options.Format == document.Links || w.options.Format == document.HTML || w.options.Selector != ""
	switch {
	case title == "" && !wantsElements:
		w.Body.Text(address)
	case w.isSitemap() && !wantsElements:
		w.Body.Text(address + " " + title)
	default:
		w.Body.Element("a", cmp.Or(title, address), "href", address)
	}
}

var (
	// listedFields are those that a line of the list shows, and those that mean nothing to a reader.
	listedFields = []string{
		"title", "link", "loc", "enclosure", "guid", "id", "pubDate", "pubdate", "published", "issued", "date",
		"updated", "modified", "lastmod",
	}
	// contentFields hold an entry's text, the fullest first.
	contentFields = []string{"encoded", "content", "description", "summary"}
)

func contentField(e entry) *xmltree.Node {
	for _, name := range contentFields {
		for field := range e.element.All(name) {
			// A media:content element describes a file.
			if field.Attr("url") == "" && field.Line() != "" {
				return field
			}
		}
	}
	return nil
}

// applyBase applies an xml:base, unless it is not a usable address.
func applyBase(outer *url.URL, reference string) *url.URL {
	// Each relative link repeats the base.
	const longestBase = 2048
	if reference == "" || len(reference) > longestBase {
		return outer
	}
	base, err := weburl.Parse(outer, reference)
	if err != nil {
		return outer
	}
	base.User = nil // A password must not spread to every link.
	return base
}

// address makes a reference in an entry absolute, if it can.
func (w *writer) address(e entry, reference string) string {
	if reference == "" {
		return ""
	}
	return cmp.Or(weburl.Resolve(applyBase(w.base, e.base), reference), reference)
}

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
