package pdf

import (
	"fmt"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf/font"
	"foura-mcp/shared/convert/pdf/object"
)

// notes says what the text lacks, and how to get it.
func (c *conversion) notes() []string {
	var notes []string
	add := func(pages []int, format string, more ...any) {
		if len(pages) > 0 {
			notes = append(notes, fmt.Sprintf(format, append([]any{namePages(pages)}, more...)...))
		}
	}
	add(c.unread, "The PDF is too large or complex to read at once, so this lacks %s. Ask for page_range %q.", asRange(c.unread))
	add(c.damaged, "Text may be missing from %s, because %v.", c.damage)
	add(c.withUnknown, "On %s, characters that the fonts do not identify are shown as %s (%d in all).", font.Unknown, c.unknown)
	add(c.withComments, "There are readers' comments on %s. To see them, ask for full_page.")
	add(c.allHidden, "All the text on %s is hidden from readers. To see it, ask for full_page.")
	add(c.blank, "There is no text on %s.")
	add(c.withDrawings, "What is drawn as shapes on %s, such as a chart or outlined letters, was not read and cannot be shown.")
	add(c.unshown, "Any text in a picture on %s is missing: it is damaged, too large, or in a coding that cannot be shown.")
	next := asRange(c.later[:min(len(c.later), mostScans)])
	if c.format != document.Pictures {
		add(c.withImages, "The pictures on %s, marked [Image], were not read. To see them, ask for format screenshot with page_range.")
		add(c.shown, "The images are scans of %s, in order: read the text from them.")
		add(c.later, "This lacks the scans of %s. To see the next, ask for page_range %q.", next)
		return notes
	}
	add(c.shown, "The images are the pictures on %s, in order.")
	add(c.later, "This lacks the pictures on %s. To see the next, ask for page_range %q.", next)
	if len(c.shown)+len(c.unshown) == 0 {
		notes = append(notes, "These pages have no pictures to show. To read their text, leave out format.")
	}
	return notes
}

// catalogNotes names the content that is not on the pages.
func catalogNotes(file *object.File, catalog *object.Dict) []string {
	var notes []string
	if file.Bool(catalog.Get("NeedsRendering")) {
		notes = append(notes, "The PDF is an XFA form, whose content is not on its pages and was not read.")
	}
	attached := file.Dict(file.Dict(catalog.Get("Names")).Get("EmbeddedFiles"))
	if len(file.Array(attached.Get("Names")))+len(file.Array(attached.Get("Kids"))) > 0 {
		notes = append(notes, "The PDF has attached files, which were not read.")
	}
	return notes
}

// mostSpans bounds the length of a note.
const mostSpans = 20

// spansOf writes the first runs of ascending page numbers as "3" or "5-7", and counts the pages left over.
func spansOf(pages []int) (spans []string, leftOver int) {
	for len(pages) > 0 && len(spans) < mostSpans {
		last := 0
		for last+1 < len(pages) && pages[last+1] == pages[last]+1 {
			last++
		}
		span := strconv.Itoa(pages[0])
		if last > 0 {
			span += "-" + strconv.Itoa(pages[last])
		}
		spans, pages = append(spans, span), pages[last+1:]
	}
	return spans, len(pages)
}

func asRange(pages []int) string {
	spans, _ := spansOf(pages)
	return strings.Join(spans, ",")
}

func namePages(pages []int) string {
	spans, leftOver := spansOf(pages)
	switch {
	case len(pages) == 1:
		return "page " + spans[0]
	case leftOver > 0:
		return fmt.Sprintf("pages %s and %d more", strings.Join(spans, ", "), leftOver)
	}
	return "pages " + strings.Join(spans, ", ")
}
