// Package office reads the formats that are zip files of XML: Word, PowerPoint, Excel, OpenDocument and EPUB.
// It also reads their forerunners, which package legacy restates as such XML.
//
// It stands in for excelize, which reads one of them, holds whole sheets in memory and slows every start.
package office

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/convert/office/legacy"
)

// Read restates a document as markup. Options.PageRange picks the slides of a presentation and the sheets of a workbook.
func Read(ctx context.Context, source *document.Source, options document.Options) (*document.Markup, error) {
	files, err := openSource(ctx, source)
	if err != nil {
		return nil, describeError(source.Type, err)
	}
	c := &conversion{Markup: &document.Markup{}, archive: files, options: options}
	c.Body.MaxBytes = memoryFor(files.textSize) / document.RenderingFactor
	switch source.Type {
	case media.DOCX, media.DOC, media.RTF:
		c.readWord()
	case media.PPTX, media.PPT:
		c.readPresentation()
	case media.XLSX, media.XLS:
		c.readWorkbook()
	case media.EPUB:
		c.readBook()
	default:
		c.readOpenDocument(source.Type)
	}
	if c.err != nil {
		return nil, describeError(source.Type, c.err)
	}
	c.noteOmissions()
	c.IsCut = c.isCut
	return c.Markup, nil
}

// Memory is the most that reading and rendering a document takes, in bytes, before any overall limit.
// It goes by the sizes that the file declares, which reading then holds it to.
func Memory(source *document.Source) int {
	if source.Type.IsLegacyOffice() {
		return memoryFor(legacy.TextSize(source))
	}
	files, err := openArchive(context.Background(), source.Bytes)
	if err != nil {
		return memoryFor(0)
	}
	return memoryFor(files.textSize)
}

func memoryFor(textSize int) int {
	// The base has room for the longest directory of a zip file. Only XML that is all tiny elements takes the full factor.
	const base, perByte = 12 << 20, 64
	return base + perByte*textSize
}

// A conversion is the state of reading one document.
type conversion struct {
	*document.Markup
	*archive
	options document.Options
	// pictures and objects count what has no text to give.
	pictures, objects int
	// isCut is set once a sheet was too long to read to its end.
	isCut bool
}

// choosePages sets the number of pages, and returns those to read. Metadata needs none, which ok reports.
func (c *conversion) choosePages(total int) (_ document.PageRange, ok bool) {
	c.TotalPages = total
	pages, err := document.ParsePageRange(c.options.PageRange, total)
	c.fail(err)
	return pages, c.err == nil && c.options.Format != document.Metadata
}

// stopped reports whether there is no point in reading on.
func (c *conversion) stopped() bool { return c.err != nil || c.isCut || c.Body.Full() }

func (c *conversion) note(format string, args ...any) {
	const mostNotes = 10
	if len(c.Notes) < mostNotes {
		c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
	}
}

// noteRest says how to get the pages that had no room.
func (c *conversion) noteRest(unit string, last int) {
	if c.stopped() && last < c.TotalPages {
		c.Notes = append(c.Notes, fmt.Sprintf(`The text stops in %s %d. Pass page_range: "%d-" for the ones after it.`, unit, last, last+1))
	}
}

// picture counts a picture, and writes its description if it has one.
func (c *conversion) picture(description string) {
	c.pictures++
	description = strings.TrimSpace(description)
	if description != "" {
		c.Body.Text(" [Image: " + description + "] ")
	}
}

func (c *conversion) noteOmissions() {
	var omitted []string
	if c.pictures > 0 {
		omitted = append(omitted, pluralise(c.pictures, "picture"))
	}
	if c.objects > 0 {
		omitted = append(omitted, pluralise(c.objects, "embedded object"))
	}
	if omitted != nil {
		c.Notes = append(c.Notes, "The document has "+strings.Join(omitted, " and ")+", whose content is not in the text.")
	}
}

func pluralise(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// dateOf cuts a time stamp of ISO 8601 to its date.
func dateOf(stamp string) string {
	date, _, _ := strings.Cut(strings.TrimSpace(stamp), "T")
	return date
}

// joinNonEmpty may change the slice that it is given.
func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
