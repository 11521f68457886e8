package feed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/convert/xmltree"
)

// An entry is an item of a feed, or an address in a sitemap.
type entry struct {
	title, link, date string
	// attachment is the address of a podcast's episode or the like.
	attachment string
	// base is the entry's xml:base.
	base string
	// element has the fields that the others were taken from, and the rest.
	element *xmltree.Node
}

// A header is what a feed says about itself.
type header struct {
	document.Properties
	// root is the name of the root element.
	root string
	// base is its xml:base, and next the address of the feed's next page.
	base, next string
}

// parse calls visit for each entry until that returns false. It fills in the header as it goes.
func (h *header) parse(ctx context.Context, text []byte, visit func(entry) bool) error {
	reader := xmltree.NewReader(ctx, withoutControls{bytes.NewReader(media.WithoutDeclaration(text))})
	reader.BeLenient()
	root := reader.Root()
	if root != nil {
		h.root, h.base, h.Language = root.Name, root.Attr("base"), root.Attr("lang")
		h.parseChannel(reader, root, visit)
	}
	err := reader.Err()
	if err == nil || errors.Is(err, document.ErrTooLarge) || ctx.Err() != nil {
		return err
	}
	return fmt.Errorf("%w: the XML is damaged (%.100s)", document.ErrUnreadable, err.Error())
}

// parseChannel returns false if visit did.
func (h *header) parseChannel(reader *xmltree.Reader, channel *xmltree.Node, visit func(entry) bool) bool {
	for element := range reader.Children() {
		switch element.Name {
		case "channel":
			if !h.parseChannel(reader, element, visit) {
				return false
			}
		case "item", "entry", "url", "sitemap":
			reader.Fill(element)
			if reader.Err() != nil || !visit(newEntry(element)) {
				return false
			}
		case "link":
			if element.Attr("rel") == "next" {
				h.next = element.Attr("href")
			}
		default:
			h.takeField(reader.Fill(element), element.Prefix == channel.Prefix)
		}
	}
	return true
}

// takeField keeps a field of the feed itself. An extension's field, such as itunes:title, is not its own.
func (h *header) takeField(field *xmltree.Node, isOwn bool) {
	switch {
	case isOwn && field.Name == "title":
		h.Title = plainText(field)
	case isOwn && (field.Name == "description" || field.Name == "subtitle" || field.Name == "tagline"):
		h.Description = plainText(field)
	case field.Name == "language":
		h.Language = field.Line()
	case field.Name == "author", field.Name == "creator":
		h.Author = cmp.Or(h.Author, cmp.Or(field.Child("name"), field).Line())
	case field.Name == "updated", field.Name == "lastBuildDate", field.Name == "pubDate", field.Name == "date":
		h.Date = formatDay(field.Line())
	}
}

func newEntry(element *xmltree.Node) entry {
	e := entry{element: element, base: element.Attr("base")}
	var published, updated, id string
	for field := range element.Elements() {
		isOwn := field.Prefix == element.Prefix
		switch field.Name {
		case "title":
			if isOwn || e.title == "" {
				e.title = cmp.Or(plainText(field), e.title)
			}
		case "link", "loc":
			e.takeLink(field)
		case "enclosure":
			e.attachment = cmp.Or(e.attachment, field.Attr("url"))
		case "guid", "id":
			if isAddress(field.Line()) && field.Attr("isPermaLink") != "false" {
				id = field.Line()
			}
		case "pubDate", "pubdate", "published", "issued", "date":
			published = cmp.Or(published, field.Line())
		case "updated", "modified", "lastmod":
			updated = field.Line()
		case "news":
			e.title, published = plainText(field.Child("title")), field.Child("publication_date").Line()
		}
	}
	e.link, e.date = cmp.Or(e.link, id, element.Attr("about")), cmp.Or(published, updated)
	return e
}

func (e *entry) takeLink(field *xmltree.Node) {
	href, relation := strings.TrimSpace(field.Attr("href")), field.Attr("rel")
	switch {
	case href == "":
		e.link = cmp.Or(field.Line(), e.link)
	case relation == "enclosure":
		e.attachment = cmp.Or(e.attachment, href)
	case relation == "" || relation == "alternate":
		e.link = cmp.Or(e.link, href)
	}
}

func isAddress(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

// withoutControls turns the control characters that XML forbids, and feeds often have, into spaces.
type withoutControls struct{ io.Reader }

func (r withoutControls) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	for i, c := range buffer[:n] {
		if c < ' ' && c != '\n' && c != '\t' {
			buffer[i] = ' '
		}
	}
	return n, err
}

// MaxSitemapURLs is the most addresses that the protocol allows in one sitemap.
const MaxSitemapURLs = 50_000

// A Sitemap has addresses as the file gives them, in its order. They share no memory with the file.
type Sitemap struct {
	Pages []string
	// Sitemaps are the members of an index.
	Sitemaps []string
}

// ParseSitemap reads the first MaxSitemapURLs addresses of a sitemap in any form that the protocol has: XML,
// an index, a feed or a list of addresses, gzipped or not. A damaged one gives an error, and what came before the damage.
func ParseSitemap(ctx context.Context, source *document.Source) (Sitemap, error) {
	if source.Type == media.Gzip {
		content, err := media.Gunzip(ctx, source.Bytes)
		if err != nil {
			return Sitemap{}, fmt.Errorf("%w: %w", document.ErrUnreadable, err)
		}
		source = document.NewSource(content, "", true)
	}
	var sitemap Sitemap
	add := func(list *[]string, address string) (more bool) {
		if address != "" {
			*list = append(*list, address)
		}
		return len(sitemap.Pages)+len(sitemap.Sitemaps) < MaxSitemapURLs
	}
	switch {
	case source.Type.IsFeed():
		err := new(header).parse(ctx, source.Text(), func(e entry) bool {
			if e.element.Name == "sitemap" {
				return add(&sitemap.Sitemaps, e.link)
			}
			return add(&sitemap.Pages, e.link)
		})
		return sitemap, err
	case source.Type == media.Plain:
		for line := range strings.Lines(string(media.WithoutBOM(source.Text()))) {
			address := strings.TrimSpace(line)
			if isAddress(address) && !add(&sitemap.Pages, strings.Clone(address)) {
				break
			}
		}
		return sitemap, nil
	}
	return sitemap, fmt.Errorf("%w: a body of type %.100s is not a sitemap", document.ErrUnreadable, source.Type)
}
