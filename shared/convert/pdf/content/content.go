// Package content runs the drawing operators of a PDF's pages, and collects what layout needs.
package content

import (
	"cmp"

	"foura-mcp/shared/convert/pdf/font"
	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

const (
	maxFormDepth   = 16
	maxSavedStates = 256
	// maxOperands bounds one array of strings and spacings.
	maxOperands = 1 << 16
	// glyphCost is the memory that a glyph takes while its page is laid out, if it is a word by itself.
	glyphCost = 400
)

// A Source is a page's dictionary, with the entries that it inherits.
type Source struct {
	Dict, Resources   *object.Dict
	MediaBox, CropBox object.Value
	Rotate            float64
}

// A Page is what was found on one page.
type Page struct {
	layout.Page
	// Comments are the notes that readers have stuck on it.
	Comments []string
	// Hidden are the glyphs that a viewer does not show.
	Hidden   []layout.Glyph
	Pictures []Picture
	// PictureShare is the part of the page that images cover.
	PictureShare float64
	// Known and Unknown count the glyphs, other than spaces, whose characters the fonts give and do not give.
	Known, Unknown int
	IsTagged       bool
	// Damage is why some of the content could not be read.
	Damage error
}

// graphicsState is the part of the state that places text and paints it.
type graphicsState struct {
	ink
	toPage                        Matrix
	font                          *font.Font
	size, stretch, leading, rise  float64
	characterSpacing, wordSpacing float64
}

// A Reader reads the pages of one file, and keeps its fonts between them. It is not safe for concurrent use.
type Reader struct {
	file  *object.File
	fonts map[*object.Dict]*font.Font
	// skippedForms holds the forms that are running, and those that add nothing, such as a logo on every page.
	skippedForms map[*object.Dict]bool
	// staleFields is set if the file says that its fields' appearances may not show their values.
	staleFields  bool
	hiddenLayers map[*object.Dict]bool
	tags         tags

	page Page
	marking
	graphicsState
	cursor, lineStart Matrix
	path              path
	patches           []patch
	drawings          []Picture
	images            int
	// style is added to that of every glyph.
	style layout.Style
	// glyphsHeld counts the last page's glyphs, whose memory is still reserved.
	glyphsHeld int
	// found counts the glyphs, rules and pictures so far.
	found int
}

// NewReader returns a reader for the file with this catalog.
func NewReader(file *object.File, catalog *object.Dict) *Reader {
	return &Reader{
		file: file, fonts: map[*object.Dict]*font.Font{}, skippedForms: map[*object.Dict]bool{},
		hiddenLayers: hiddenLayers(file, catalog), tags: readTags(file, catalog),
		staleFields: file.Bool(file.Dict(catalog.Get("AcroForm")).Get("NeedAppearances")),
	}
}

// Read reads one page. The result is valid until the next call.
func (r *Reader) Read(source Source) *Page {
	r.file.Release(r.glyphsHeld * glyphCost)
	r.page = Page{Page: layout.Page{Glyphs: r.page.Glyphs[:0], Rules: r.page.Rules[:0]}}
	r.patches, r.drawings, r.images = r.patches[:0], r.drawings[:0], 0
	r.page.IsTagged = r.tags.startPage(source.Dict)
	if source.Dict == nil {
		r.page.Damage = object.ErrDamaged
	}
	r.page.Bounds = everywhere
	for _, array := range [...]object.Value{source.MediaBox, source.CropBox} {
		if box := r.transformedBox(array, flipped).Within(r.page.Bounds); box.Area() > 0 {
			r.page.Bounds = box
		}
	}
	r.reset()
	var content []byte
	joined := 0
	for _, part := range r.file.OneOrMany(source.Dict.Get("Contents")) {
		if data := r.decode(r.file.Dict(part)); content == nil {
			content = data[:len(data):len(data)]
		} else if len(content)+len(data) < object.MaxStream && r.file.Reserve(len(data)) {
			joined += len(data)
			content = append(append(content, '\n'), data...)
		} else {
			r.file.Fail(object.ErrTooComplex)
		}
	}
	r.file.Release(joined)
	r.run(content, source.Resources, 0)
	r.readAnnotations(source)
	r.glyphsHeld = len(r.page.Glyphs)
	r.finishPictures()
	r.setAsideHidden()
	r.markBackdrops()
	return &r.page
}

func (r *Reader) reset() {
	// This size serves text that never chooses a font.
	const usualSize = 10
	r.graphicsState = graphicsState{toPage: flipped, font: r.fontFor(nil), size: usualSize, stretch: 1}
	r.ink, r.marking = ink{hasPlainColours: true, lineWidth: 1, clip: r.page.Bounds}, marking{}
	r.cursor, r.lineStart = identity, identity
}

func (r *Reader) decode(stream *object.Dict) []byte {
	data, err := r.file.Decode(stream)
	r.page.Damage = cmp.Or(r.page.Damage, err)
	return data
}

// operands are the tokens before an operator. An array's items are among them, without its brackets.
type operands []object.Token

func (o operands) at(i int) object.Token {
	if i < len(o) {
		return o[i]
	}
	return object.Token{}
}

func (o operands) number(i int) float64 { return o.at(i).Number }

func (o operands) matrix() Matrix {
	m := identity
	if len(o) == len(m) {
		for i := range m {
			m[i] = o[i].Number
		}
	}
	return m
}

func (r *Reader) run(content []byte, resources *object.Dict, depth int) {
	r.file.Reserve(len(content))
	defer r.file.Release(len(content))
	var (
		saved []graphicsState
		marks []markedContent
		given operands
	)
	resource := func(kind object.Name, name object.Token) *object.Dict {
		return r.file.Dict(r.file.Dict(resources.Get(kind)).Get(object.Name(name.Text)))
	}
	lexer := r.file.Lexer(content)
	for token := lexer.Next(); token.Kind != object.End; token = lexer.Next() {
		if token.Kind != object.KeywordToken {
			if token.Kind < object.ArrayStart && len(given) < maxOperands {
				given = append(given, token)
			}
			continue
		}
		switch string(token.Text) {
		case "q":
			if len(saved) < maxSavedStates {
				saved = append(saved, r.graphicsState)
			}
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				r.graphicsState, saved = saved[last], saved[:last]
			}
		case "cm":
			r.toPage = given.matrix().Times(r.toPage)
		case "g", "rg", "k":
			r.hasPlainColours = true
			r.setColour(given)
		case "sc", "scn":
			r.setColour(given)
		case "cs":
			r.setColourSpace(given.at(0), resources)
		case "gs":
			r.setParameters(resource("ExtGState", given.at(0)))
		case "sh":
			r.addPatch(r.clip, false)
		case "Tf":
			r.font, r.size = r.fontFor(resource("Font", given.at(0))), given.number(1)
		case "Do":
			r.drawObject(resource("XObject", given.at(0)), resources, depth+1)
		case "ID":
			lexer.SkipInlineImage()
			r.addImage(nil)
		case "BMC", "BDC":
			if len(marks) < maxSavedStates {
				marks = append(marks, r.beginMarkedContent(given, resource("Properties", given.at(1)), depth))
			}
		case "EMC":
			if last := len(marks) - 1; last >= 0 {
				r.endMarkedContent(marks[last])
				marks = marks[:last]
			}
		default:
			if c := token.Text[0]; c == 'T' || c == '\'' || c == '"' || token.Is("BT") {
				r.textOperation(token.Text, given)
			} else {
				r.pathOperation(token.Text, given)
			}
		}
		given = given[:0]
	}
}

func (r *Reader) fontFor(dict *object.Dict) *font.Font {
	if r.fonts[dict] == nil {
		r.fonts[dict] = font.Read(r.file, dict)
	}
	return r.fonts[dict]
}

func (r *Reader) drawObject(stream, resources *object.Dict, depth int) {
	outer := r.marking
	r.inHiddenLayer = r.inHiddenLayer || r.isHiddenLayer(r.file.Dict(stream.Get("OC")))
	switch r.file.Name(stream.Get("Subtype")) {
	case "Image":
		r.addImage(stream)
	case "Form":
		r.runForm(stream, resources, depth)
	}
	r.marking = outer
}

func (r *Reader) runForm(form, resources *object.Dict, depth int) {
	const formCost = 1 << 10
	if depth > maxFormDepth || !r.file.Spend(formCost) {
		return
	}
	toPage, clip := r.matrix(form.Get("Matrix")).Times(r.toPage), r.clip
	if own := r.transformedBox(form.Get("BBox"), identity); own.Area() > 0 {
		clip = clip.Within(toPage.Bounds(own))
	}
	if r.skippedForms[form] {
		r.addPatch(clip, false) // It may be the background of white text.
		return
	}
	outer, found := r.graphicsState, r.found
	r.toPage, r.clip, r.inSeeThroughForm = toPage, clip, r.isSeeThrough()
	r.skippedForms[form] = true
	r.run(r.decode(form), cmp.Or(r.file.Dict(form.Get("Resources")), resources), depth)
	r.graphicsState, r.skippedForms[form] = outer, found == r.found && r.page.Damage == nil
}
