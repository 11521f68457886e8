package office

import (
	"cmp"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/convert/xmltree"
)

// An odfReader reads an OpenDocument text, presentation or spreadsheet, which share one vocabulary.
type odfReader struct {
	*conversion
	// listStyles has the last list in each style, which the next may continue. That of headings has no name.
	listStyles map[string]*list
	// styles has how text in a style looks. The label "hidden" also marks a sheet or a slide.
	styles map[string]textStyle
	// changes has the tracked changes by id.
	changes map[string]change
	// inserting is set between the marks of a tracked insertion.
	inserting bool
	// floating has the notes and frames that the current paragraph anchors, to be written after it.
	floating []*xmltree.Node
	// pendingMark is a note's mark, waiting for the note's first paragraph.
	pendingMark string
}

func (c *conversion) readOpenDocument(mediaType media.Type) {
	c.ignore = func(name string) bool { return name == "binary-data" || name == "paragraph-properties" }
	if c.optionalTree("META-INF/manifest.xml").Find("encryption-data") != nil {
		c.fail(errEncrypted)
	}
	about := c.optionalTree("meta.xml").Child("meta")
	c.Properties = document.Properties{
		Title: about.Child("title").Line(), Author: cmp.Or(about.Child("initial-creator"), about.Child("creator")).Line(),
		Date: dateOf(about.Child("creation-date").Text()), Description: about.Child("description").Line(), Language: about.Child("language").Line(),
	}
	o := &odfReader{conversion: c, listStyles: map[string]*list{},
		styles: map[string]textStyle{}, changes: map[string]change{}}
	shared := c.optionalTree("styles.xml")
	for style := range shared.Child("styles").Elements() {
		o.addStyle(style)
	}
	// How many pages there are shows only at the end, so the range is checked then.
	const morePagesThanAny = 1 << 30
	chosen, _ := document.ParsePageRange(c.options.PageRange, morePagesThanAny)
	c.stream("content.xml", func(r *xmltree.Reader, _ *xmltree.Node) bool {
		o.readContent(r, mediaType, chosen)
		return !c.stopped()
	})
	if mediaType == media.ODT {
		o.readHeadersAndFooters(shared.Child("master-styles"))
	} else {
		c.choosePages(c.TotalPages)
	}
}

func (o *odfReader) readContent(r *xmltree.Reader, mediaType media.Type, chosen document.PageRange) {
	f := &flow{body: &o.Body}
	stoppedAt := 0
	for n := range r.Children() {
		switch {
		case n.Name == "automatic-styles":
			for style := range r.Children() {
				o.addStyle(r.Fill(style))
			}
		case n.Name == "body", n.Name == "text", n.Name == "presentation", n.Name == "spreadsheet", n.Name == "section":
			o.readContent(r, mediaType, chosen)
		case mediaType == media.ODT && !o.stopped():
			o.block(f, r.Fill(n))
		case n.Name == "page" || n.Name == "table":
			o.TotalPages++
			if chosen.Has(o.TotalPages) && !o.stopped() && o.options.Format != document.Metadata {
				o.page(r, f, n)
				stoppedAt = o.TotalPages
			}
		}
	}
	f.end()
	if stoppedAt > 0 {
		o.noteRest(map[media.Type]string{media.ODP: "slide", media.ODS: "sheet"}[mediaType], stoppedAt)
	}
}

func (o *odfReader) page(r *xmltree.Reader, f *flow, page *xmltree.Node) {
	isHidden := o.styles[page.Attr("style-name")].label != ""
	if page.Name == "table" {
		o.pageHeading("Sheet", o.TotalPages, page.Attr("name"), isHidden)
		o.sheet(r, f)
		return
	}
	var title *xmltree.Node
	for frame := range r.Fill(page).All("frame") {
		if title == nil && frame.Attr("class") == "title" {
			title = frame
		}
	}
	o.pageHeading("Slide", o.TotalPages, o.plainText(title), isHidden)
	arrange(page, openFrame)
	for shape := range page.Elements() {
		if shape != title {
			o.block(f, shape)
			f.end()
		}
	}
}

func (o *odfReader) addStyle(style *xmltree.Node) {
	if len(o.styles)+len(o.listStyles) > mostLists {
		return
	}
	switch style.Name {
	case "outline-style":
		o.listStyles[""] = newODFList(style)
	case "list-style":
		o.listStyles[style.Attr("name")] = newODFList(style)
	case "style":
		text := style.Child("text-properties")
		offset, _, _ := strings.Cut(text.Attr("text-position"), " ")
		l := textStyle{
			bold: text.Attr("font-weight") == "bold", italic: text.Attr("font-style") == "italic",
			struck:    cmp.Or(text.Attr("text-line-through-style"), "none") != "none",
			subscript: offset == "sub" || strings.HasPrefix(offset, "-"),
		}
		l.superscript = !l.subscript && offset != "" && offset != "0%"
		if text.Attr("display") == "none" || isOff(style.Child("table-properties").Attr("display")) ||
			style.Child("drawing-page-properties").Attr("visibility") == "hidden" {
			l.label = "hidden"
		}
		if l != (textStyle{}) {
			o.styles[style.Attr("name")] = l
		}
	}
}

var odfNumerals = map[string]string{"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}

func newODFList(style *xmltree.Node) *list {
	l := &list{counts: new([listLevels]count)}
	for level := range style.Elements() {
		number := level.Int("level", 0)
		if number < 1 || number > listLevels {
			continue
		}
		var numerals []string
		for shown := max(number-level.Int("display-levels", 1), 0); shown < number; shown++ {
			numerals = append(numerals, "%"+strconv.Itoa(shown+1))
		}
		format := odfNumerals[level.Attr("num-format")]
		if level.Name == "list-level-style-bullet" || level.Name == "list-level-style-image" {
			format = "bullet"
		}
		pattern := level.Attr("num-prefix") + strings.Join(numerals, ".") + level.Attr("num-suffix")
		if format == "none" || len(pattern) > longestPattern {
			pattern = ""
		}
		l.levels[number-1] = listLevel{format: format, pattern: pattern, start: level.Int("start-value", 1)}
	}
	return l
}

// readHeadersAndFooters gives each header and footer once.
func (o *odfReader) readHeadersAndFooters(masters *xmltree.Node) {
	seen := map[string]bool{}
	for master := range masters.Elements() {
		for margin := range master.Elements() {
			if o.isNewHeaderOrFooter(seen, o.plainText(margin)) {
				f := &flow{body: &o.Body}
				o.blocks(f, margin)
				f.end()
			}
		}
	}
}
