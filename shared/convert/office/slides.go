package office

import (
	"cmp"
	"fmt"
	"slices"

	"foura-mcp/shared/convert/xmltree"
)

const speakerNotesLabel = "Speaker notes:"

// A slideReader reads a PPTX file.
type slideReader struct {
	*conversion
	// authors has the names of those who comment, by id.
	authors map[string]string
	// footers has the footers that were written, which most slides repeat.
	footers map[string]bool
	// layouts has the places of the placeholders of each layout that was needed.
	layouts map[string]map[string]frame
}

func (c *conversion) readPresentation() {
	main := c.mainPart()
	related := c.relationsOf(main)
	slides := slices.Collect(c.tree(main).Child("sldIdLst").All("sldId"))
	chosen, ok := c.choosePages(len(slides))
	if !ok {
		return
	}
	s := slideReader{conversion: c, authors: map[string]string{}, footers: map[string]bool{}}
	s.layouts = map[string]map[string]frame{}
	c.ignore = func(name string) bool { return name != "spPr" && isFormatting(name) || name == "custGeom" }
	for _, kind := range []string{"commentAuthors", "authors"} {
		for author := range c.tree(related.first(kind)).Elements() {
			s.authors[author.Attr("id")] = author.Attr("name")
		}
	}
	for i, slide := range slides {
		if chosen.Has(i+1) && !c.stopped() {
			s.slide(i+1, cmp.Or(related.byID[slide.PrefixedAttr("id")].part, "slide"))
			c.noteRest("slide", i+1)
		}
	}
}

// pageHeading starts a slide or a sheet with its number, by which it is cited and chosen.
func (c *conversion) pageHeading(unit string, number int, name string, isHidden bool) {
	heading := fmt.Sprint(unit, " ", number)
	if isHidden {
		heading += " (hidden)"
	}
	c.Body.Element("h2", joinNonEmpty(": ", heading, name))
}

func (s *slideReader) slide(number int, part string) {
	slide, related := s.tree(part), s.relationsOf(part)
	var title *xmltree.Node
	for shape := range slide.Descendants("sp") {
		if role := placeholder(shape); title == nil && (role == "title" || role == "ctrTitle") {
			title = shape
		}
	}
	s.pageHeading("Slide", number, drawingText(title), isOff(slide.Attr("show")))
	if number == 1 {
		s.Properties.Title = cmp.Or(s.Properties.Title, drawingText(title))
	}
	s.arrangeSlide(slide.Child("cSld", "spTree"), title, related.first("slideLayout"))
	// A title with a link or an equation is written again, in full.
	if title.Find("hlinkClick") != nil || title.Find("oMath") != nil {
		title = nil
	}
	f := &flow{body: &s.Body}
	s.shapes(f, slide.Child("cSld", "spTree"), related, func(shape *xmltree.Node) bool { return shape == title || s.isRepeated(shape) })
	s.speakerNotes(f, related.first("notesSlide"))
	for _, comments := range related.byKind["comments"] {
		s.comments(s.tree(comments))
	}
}

// isRepeated picks slide numbers, and footers that an earlier slide had.
func (s *slideReader) isRepeated(shape *xmltree.Node) bool {
	switch placeholder(shape) {
	case "sldNum":
		return true
	case "ftr", "dt", "hdr":
		text := drawingText(shape)
		seen := s.footers[text]
		s.footers[text] = true
		return seen
	}
	return false
}

func (s *slideReader) speakerNotes(f *flow, part string) {
	label := speakerNotesLabel
	for shape := range s.tree(part).Descendants("sp") {
		role := placeholder(shape)
		if role != "body" && role != "" || drawingText(shape) == "" {
			continue
		}
		s.Body.Element("p", label)
		label = ""
		s.Body.Open("blockquote")
		s.textBody(f, shape.Child("txBody"), s.relationsOf(part), false)
		s.Body.Close()
	}
}

// comments reads both the old kind, which has plain text, and the new one, which has replies.
func (s *slideReader) comments(list *xmltree.Node) {
	for comment := range list.Elements() {
		text := cmp.Or(comment.Child("text").Line(), drawingText(comment.Child("txBody")))
		if text != "" {
			who := byline(s.authors[comment.Attr("authorId")], cmp.Or(comment.Attr("dt"), comment.Attr("created")))
			s.Body.Element("p", "Comment: "+who+text)
		}
		s.comments(comment.Child("replyLst"))
	}
}
