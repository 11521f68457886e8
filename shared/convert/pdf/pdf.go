// Package pdf restates a PDF as simple HTML, within fixed limits of time and memory.
//
// Its parts build on one another: object reads the file, font decodes strings, content finds what a page
// draws, layout finds its paragraphs and tables, and raster redraws its pictures. They stand in for the PDF libraries,
// which trust a file's counts and references: a few hundred bytes can make those loop for ever or end the process.
package pdf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf/content"
	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

var (
	errNoPages  = errors.New("the PDF is damaged: it has no pages")
	errNoText   = errors.New("the PDF has no text: it may be a scan, and its pictures are not ones that can be shown")
	errUnmapped = errors.New("the PDF's fonts do not say which characters they draw")
)

// StartingMemory is what to reserve before Read, which reserves the rest from ctx's memory.Arena as it goes.
const StartingMemory = object.StartingMemory

// Read converts the pages that options.PageRange picks. Its errors are ctx's own, or wrap one of
// document.ErrUnreadable, ErrTooLarge and ErrPageRange.
func Read(ctx context.Context, source []byte, options document.Options) (*document.Markup, error) {
	markup, err := read(ctx, source, options)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil, errors.Is(err, document.ErrPageRange):
		return markup, err
	case errors.Is(err, object.ErrTooComplex):
		return nil, fmt.Errorf("%w: %w", document.ErrTooLarge, err)
	}
	return nil, fmt.Errorf("%w: %w", document.ErrUnreadable, err)
}

func read(ctx context.Context, source []byte, options document.Options) (*document.Markup, error) {
	file, err := object.Open(ctx, source)
	if err != nil {
		return nil, err
	}
	catalog := file.Dict(file.Trailer.Get("Root"))
	sources := pagesOf(file, catalog)
	markup := &document.Markup{Properties: propertiesOf(file, catalog), TotalPages: len(sources)}
	switch {
	case file.Err() != nil:
		return nil, file.Err()
	case len(sources) == 0:
		return nil, errNoPages
	}
	chosen, err := document.ParsePageRange(options.PageRange, len(sources))
	if err != nil || options.Format == document.Metadata {
		return markup, err
	}
	outline := outlineOf(file, catalog)
	c := conversion{file: file, reader: content.NewReader(file, catalog), format: options.Format,
		isFullPage: options.FullPage}
	c.seen = map[logo]bool{}
	for i, source := range sources {
		if chosen.Has(i + 1) {
			c.readPage(i+1, source, outline[source.Dict])
		}
	}
	if err := c.failure(len(c.pages) == len(sources)); err != nil {
		return nil, err
	}
	write(&markup.Body, c.pages, options.FullPage)
	markup.IsCut = len(c.unread) > 0
	markup.Images, markup.Notes = c.images, append(c.notes(), catalogNotes(file, catalog)...)
	return markup, nil
}

// A page is what is kept of one until all are read, since headings are told by the type of the whole.
type page struct {
	number int
	// hidden is what a viewer does not show.
	blocks, hidden []layout.Block
	// marks stand for the pictures.
	marks []string
	// titles are the entries of the outline that lead here.
	titles   []title
	links    []layout.Link
	comments []string
	isTagged bool
}

// A conversion gathers the pages, and what there is to say about them.
type conversion struct {
	file       *object.File
	reader     *content.Reader
	format     document.Format
	isFullPage bool

	pages []page
	// textSize and textParts measure the pages so far.
	textSize, textParts int
	known, unknown      int
	damage              error
	gallery

	// These list page numbers.
	unread, damaged, withComments, withUnknown, allHidden, blank []int
}

func (c *conversion) readPage(number int, source content.Source, titles []title) {
	// These leave the last page room within the limits of the markup.
	const mostText, mostParts = document.MaxMarkupBytes / 2, document.MaxMarkupNodes / 4
	if c.file.Err() != nil || c.textSize > mostText || c.textParts > mostParts {
		c.unread = append(c.unread, number)
		return
	}
	found := c.reader.Read(source)
	marks := c.markPictures(number, found)
	blocks := layout.Arrange(&found.Page, c.file.Spend)
	hidden := layout.Arrange(&layout.Page{Glyphs: found.Hidden}, c.file.Spend)
	c.reserveFor(slices.Concat(blocks, hidden))
	if c.file.Err() != nil {
		c.unread = append(c.unread, number)
		return
	}
	if len(found.Comments) > 0 && !c.isFullPage {
		c.withComments, found.Comments = append(c.withComments, number), nil
	}
	if c.format == document.Pictures {
		blocks, hidden = slices.DeleteFunc(blocks, func(b layout.Block) bool { return b.Kind != layout.Picture }), nil
	} else if len(hidden) > 0 && len(blocks) == 0 && !c.isFullPage {
		c.allHidden = append(c.allHidden, number)
	}
	c.pages = append(c.pages, page{number, blocks, hidden, marks, titles, found.Links, found.Comments, found.IsTagged})
	c.known, c.unknown = c.known+found.Known, c.unknown+found.Unknown
	if found.Unknown > 0 {
		c.withUnknown = append(c.withUnknown, number)
	}
	switch {
	case found.Damage != nil:
		c.damaged, c.damage = append(c.damaged, number), found.Damage
	case isScan(found), c.format == document.Pictures:
		c.showPictures(number, found, source.Rotate)
	case found.Known+found.Unknown == 0:
		c.blank = append(c.blank, number)
	}
}

// reserveFor accounts for the blocks of a page.
func (c *conversion) reserveFor(blocks []layout.Block) {
	const partCost = 4 * object.ItemCost
	size, parts := 0, 1
	add := func(text layout.Text) {
		parts += max(len(text), 1)
		for _, span := range text {
			size += len(span.Text) + len(span.URL)
			parts += strings.Count(span.Text, "\n")
		}
	}
	for _, block := range blocks {
		add(block.Text)
		for _, row := range block.Rows {
			for _, cell := range row {
				add(cell.Text)
			}
		}
	}
	c.textSize, c.textParts = c.textSize+size, c.textParts+parts
	// The text is held again as markup.
	c.file.Reserve(2*size + parts*partCost)
}

// failure gives the reason why there is nothing to show, if so.
func (c *conversion) failure(isWhole bool) error {
	hasComments := func(p page) bool { return len(p.comments) > 0 }
	switch {
	case len(c.pages) == 0:
		return fmt.Errorf("%w at page %d, though page_range may get other pages", c.file.Err(), c.unread[0])
	case len(c.images) > 0, c.format == document.Pictures:
		return nil
	case c.unknown > 0 && c.known*4 < c.unknown:
		return errUnmapped
	case c.known > 0, len(c.withComments) > 0, slices.ContainsFunc(c.pages, hasComments):
		return nil
	case c.damage != nil:
		return c.damage
	case isWhole && len(c.later) == 0:
		return errNoText
	}
	return nil
}

// pagesOf lists each page once, whatever the tree's counts claim and wherever its branches lead.
// A page that the file has lost is listed with no dictionary.
func pagesOf(file *object.File, catalog *object.Dict) []content.Source {
	var pages []content.Source
	seen := map[*object.Dict]bool{}
	var descend func(node *object.Dict, source content.Source, depth int)
	descend = func(node *object.Dict, source content.Source, depth int) {
		if seen[node] || depth > object.MaxNesting || !file.Reserve(4*object.ItemCost) {
			return
		}
		seen[node] = node != nil
		source.Dict = node
		source.Resources = cmp.Or(file.Dict(node.Get("Resources")), source.Resources)
		if box := node.Get("MediaBox"); box != nil {
			source.MediaBox = box
		}
		if box := node.Get("CropBox"); box != nil {
			source.CropBox = box
		}
		if rotate := node.Get("Rotate"); rotate != nil {
			source.Rotate = file.Number(rotate)
		}
		if node.Get("Kids") == nil {
			pages = append(pages, source)
		}
		for _, kid := range file.Array(node.Get("Kids")) {
			descend(file.Dict(kid), source, depth+1)
		}
	}
	if root := file.Dict(catalog.Get("Pages")); root != nil {
		descend(root, content.Source{}, 0)
	}
	return pages
}

func propertiesOf(file *object.File, catalog *object.Dict) document.Properties {
	info := file.Dict(file.Trailer.Get("Info"))
	return document.Properties{
		Title:       file.Text(info.Get("Title")),
		Author:      file.Text(info.Get("Author")),
		Description: file.Text(info.Get("Subject")),
		Language:    file.Text(catalog.Get("Lang")),
		Date:        isoDate(file.Text(info.Get("CreationDate"))),
	}
}

func isoDate(stamp string) string {
	const dateLayout = "20060102"
	stamp = strings.TrimPrefix(stamp, "D:")
	date, err := time.Parse(dateLayout, stamp[:min(len(stamp), len(dateLayout))])
	if err != nil {
		return ""
	}
	return date.Format(time.DateOnly)
}
