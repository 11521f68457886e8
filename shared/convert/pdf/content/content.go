// Package content runs the drawing operators of a PDF's pages, and collects what layout needs.
package content

import (
	"cmp"
	"math"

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
	Dict, Resources *object.Dict
	MediaBox        object.Value
	Rotate          float64
}

// A Page is what was found on one page.
type Page struct {
	layout.Page
	// Comments are the notes that readers have stuck on it.
	Comments []string
	// PictureShare is the part of the page that images cover. Picture is set if one image does nearly all of that.
	Picture      *object.Dict
	PictureShare float64
	// Known and Unknown count the glyphs, other than spaces, whose characters the fonts give and do not give.
	Known, Unknown int
	// Damage is why some of the content could not be read.
	Damage error
}

// graphicsState is the part of the state that places text.
type graphicsState struct {
	toPage                        matrix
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
	staleFields bool

	page   Page
	bounds layout.Box
	graphicsState
	cursor, lineStart matrix
	path              path
	// largest is the page's largest image so far.
	largest      *object.Dict
	largestShare float64
	// style is added to that of every glyph.
	style layout.Style
	// found counts the glyphs, rules and pictures so far.
	found int
}

// NewReader returns a reader for the file with this catalog.
func NewReader(file *object.File, catalog *object.Dict) *Reader {
	return &Reader{
		file: file, fonts: map[*object.Dict]*font.Font{}, skippedForms: map[*object.Dict]bool{},
		staleFields: file.Resolve(file.Dict(catalog.Get("AcroForm")).Get("NeedAppearances")) == object.Value(object.Keyword("true")),
	}
}

// Read reads one page. The result is valid until the next call.
func (r *Reader) Read(source Source) *Page {
	r.file.Release(len(r.page.Glyphs) * glyphCost)
	r.page = Page{Page: layout.Page{Glyphs: r.page.Glyphs[:0], Rules: r.page.Rules[:0]}}
	r.largest, r.largestShare = nil, 0
	if source.Dict == nil {
		r.page.Damage = object.ErrDamaged
	}
	r.reset()
	r.bounds = r.box(source.MediaBox)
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
	return &r.page
}

func (r *Reader) reset() {
	// This size serves text that never chooses a font. A PDF's y axis points up.
	const usualSize = 10
	r.graphicsState = graphicsState{toPage: matrix{1, 0, 0, -1, 0, 0}, font: r.fontFor(nil), size: usualSize, stretch: 1}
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

func (o operands) matrix() matrix {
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
			r.toPage = given.matrix().times(r.toPage)
		case "Tf":
			r.font, r.size = r.fontFor(resource("Font", given.at(0))), given.number(1)
		case "Do":
			r.drawObject(resource("XObject", given.at(0)), resources, depth+1)
		case "ID":
			lexer.SkipInlineImage()
			r.addPicture(nil)
		case "BMC", "BDC":
			if len(marks) < maxSavedStates {
				marks = append(marks, r.beginMarkedContent(given, resource("Properties", given.at(1))))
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
	switch r.file.Name(stream.Get("Subtype")) {
	case "Image":
		r.addPicture(stream)
	case "Form":
		r.runForm(stream, resources, depth)
	}
}

func (r *Reader) runForm(form, resources *object.Dict, depth int) {
	const formCost = 1 << 10
	if depth > maxFormDepth || r.skippedForms[form] || !r.file.Spend(formCost) {
		return
	}
	outer, found := r.graphicsState, r.found
	r.toPage = r.matrix(form.Get("Matrix")).times(r.toPage)
	r.skippedForms[form] = true
	r.run(r.decode(form), cmp.Or(r.file.Dict(form.Get("Resources")), resources), depth)
	r.graphicsState, r.skippedForms[form] = outer, found == r.found && r.page.Damage == nil
}

// addPicture notes an image, which fills the unit square. An inline one has no stream.
func (r *Reader) addPicture(stream *object.Dict) {
	r.found++
	share := 1.0
	if pageArea := (r.bounds.X1 - r.bounds.X0) * (r.bounds.Y1 - r.bounds.Y0); pageArea > 0 {
		share = math.Abs(r.toPage[0]*r.toPage[3]-r.toPage[1]*r.toPage[2]) / pageArea
	}
	if share > r.largestShare {
		r.largest, r.largestShare = stream, share
	}
	r.page.PictureShare += share
	// A scan in strips or in layers is not shown by any one of them.
	const nearlyAll = 0.9
	r.page.Picture = nil
	if r.largestShare >= nearlyAll*r.page.PictureShare {
		r.page.Picture = r.largest
	}
}
