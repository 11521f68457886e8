// Package font tells which characters the codes in a PDF's strings stand for, and how wide they are.
package font

import (
	"cmp"
	"strings"
	"sync"

	"foura-mcp/shared/base/lazy"
	"foura-mcp/shared/convert/pdf/object"
)

// Unknown is the text of a glyph whose character the font does not give.
const Unknown = "\uFFFD"

// glyphUnit is the unit in which a PDF gives widths, as a fraction of the font size.
const glyphUnit = 0.001

// A Glyph is what one code draws. Its width is a fraction of the font size.
type Glyph struct {
	Text  string
	Width float64
}

// A Font maps codes to glyphs. It reads its embedded program only if nothing else explains a code.
// It is not safe for concurrent use.
type Font struct {
	IsBold, IsItalic, IsMonospaced, IsMath, IsVertical bool
	// IsDrawn is set for a Type 3 font, whose glyphs may have colours and a scale of their own.
	IsDrawn bool
	// Scale is the height of the letters at size 1. It differs from 1 only in Type 3 fonts.
	Scale float64

	file       *object.File
	name       string
	descriptor *object.Dict
	toUnicode  *cmap
	widths     codeRanges[float64]
	// defaultWidth is that of the codes that widths lacks.
	defaultWidth float64
	trueType     func() trueType

	// One of these two is set.
	simple    *simple
	composite *composite
}

var (
	boldName       = lazy.Regexp(`(?i)bold|black|heavy|demi|-medi$|^(cm|sf|ec)(ss)?bx|^cmb\d`)
	italicName     = lazy.Regexp(`(?i)ital|oblique|[-,](bold|semibold|light)?it$|^(cm|sf|ec)(bx)?(ti|sl)`)
	monospacedName = lazy.Regexp(
		`(?i)courier|mono($|[^t])|consol|menlo|typewriter|nimbusmon|^(cm|sf|ec|tx|t1x)(sl|i)?tt`)
	// TeX draws the lines, corners and arrowheads of diagrams with these fonts.
	drawingName = lazy.Regexp(`^(LINEW?10|LCIRCLEW?10|XY[A-Z]{4})`)
	mathName    = lazy.Regexp(`(?i)math|^(cmmi|cmsy|cmex|msam|msbm|eufm|r?[tp]xmi|[tp]xsy|mtmi|mtsy)`)
)

// Read reads a font's dictionary. A nil one gives a font like Helvetica.
func Read(file *object.File, dict *object.Dict) *Font {
	const fontCost = 4 << 10
	file.Reserve(fontCost)
	f := &Font{file: file, Scale: 1, toUnicode: readCMap(file, file.Dict(dict.Get("ToUnicode")))}
	described := dict
	descendants := file.OneOrMany(dict.Get("DescendantFonts"))
	if len(descendants) > 0 {
		described = file.Dict(descendants[0])
	}
	f.descriptor = file.Dict(described.Get("FontDescriptor"))
	f.name = glyphName([]byte(file.Name(described.Get("BaseFont"))))
	if _, name, isSubset := strings.Cut(f.name, "+"); isSubset {
		f.name = name
	}
	const semibold = 600
	f.IsBold = boldName().MatchString(f.name) || file.Number(f.descriptor.Get("FontWeight")) >= semibold
	f.IsItalic, f.IsDrawn = italicName().MatchString(f.name), file.Name(dict.Get("Subtype")) == "Type3"
	f.IsMonospaced = monospacedName().MatchString(f.name)
	f.IsMath = mathName().MatchString(f.name)
	f.trueType = sync.OnceValue(func() trueType { return readTrueType(file, f.program("FontFile2")) })
	if len(descendants) > 0 {
		f.readComposite(dict, described)
	} else {
		f.readSimple(dict)
	}
	f.widths.sort()
	return f
}

// Next returns the first glyph of a string that is not empty, and the length of its code.
func (f *Font) Next(codes []byte) (glyph Glyph, length int) {
	if f.simple != nil {
		known := &f.simple.glyphs[codes[0]]
		if *known == nil {
			*known = f.simpleGlyph(codes[0])
		}
		return **known, 1
	}
	length = min(f.composite.codeLength(codes), len(codes))
	code := codeOf(codes[:length])
	glyph, found := f.composite.glyphs[code]
	if !found {
		glyph = f.compositeGlyph(codes[:length])
		f.composite.glyphs[code] = glyph
	}
	return glyph, length
}

// firstUsable asks each source in turn for a code's text.
func (f *Font) firstUsable(sources ...func() string) string {
	for _, source := range sources {
		if text := f.withoutPrivateUse(source()); isUsable(text) {
			f.file.Reserve(2*object.ItemCost + len(text))
			return Printable(text)
		}
	}
	f.file.Reserve(2 * object.ItemCost)
	return Unknown
}

// withoutPrivateUse decodes the two blocks of private characters whose use is common.
func (f *Font) withoutPrivateUse(text string) string {
	// Adobe's small capitals and old-style digits follow the order of Latin-1.
	const pictureCodes, adobeVariants = 0xF000, 0xF700
	switch letters := []rune(text); {
	case len(letters) != 1:
	case letters[0]&^0xFF == pictureCodes:
		return fromPictureFont(f.name, byte(letters[0]))
	case letters[0]&^0xFF == adobeVariants:
		return string(letters[0] - adobeVariants)
	}
	return text
}

func (f *Font) width(code int) float64 {
	if width, _, found := f.widths.find(code); found {
		return width
	}
	return f.defaultWidth
}

func (f *Font) addWidths(first int, widths []object.Value, unit float64) {
	for i, width := range widths {
		f.widths.add(f.file, first+i, first+i, f.file.Number(width)*unit)
	}
}

func (f *Font) program(key object.Name) table {
	program, _ := f.file.Decode(f.file.Dict(f.descriptor.Get(key))) // The codes that are lost are counted as unknown.
	return program
}

// letterOfGlyph looks a glyph up in the embedded TrueType program.
func (f *Font) letterOfGlyph(glyph int) string {
	return string(cmp.Or(f.trueType().letters[glyph], '\uFFFD'))
}
