package font

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding/charmap"

	"foura-mcp/shared/convert/pdf/object"
)

// simple is the part of a font whose codes are single bytes.
type simple struct {
	baseEncoding object.Name
	differences  map[int]string
	// builtIn gives the glyph names of the embedded program's own encoding.
	builtIn func() map[int]string
	glyphs  [256]*Glyph
}

func (f *Font) readSimple(dict *object.Dict) {
	file := f.file
	encoding := file.Dict(dict.Get("Encoding"))
	f.simple = &simple{
		baseEncoding: cmp.Or(file.Name(dict.Get("Encoding")), file.Name(encoding.Get("BaseEncoding"))),
		differences:  map[int]string{},
		builtIn:      sync.OnceValue(f.builtInEncoding),
	}
	code := 0
	for _, item := range file.Array(encoding.Get("Differences")) {
		name := file.Name(item)
		if name == "" {
			code = int(file.Number(item))
		} else if file.Reserve(2 * object.ItemCost) {
			f.simple.differences[code] = string(name)
			code++
		}
	}
	unit := glyphUnit
	if matrix := file.Array(dict.Get("FontMatrix")); len(matrix) > 0 {
		unit = file.Number(matrix[0])
	}
	f.addWidths(int(file.Number(dict.Get("FirstChar"))), file.Array(dict.Get("Widths")), unit)
	f.defaultWidth = file.Number(f.descriptor.Get("MissingWidth")) * unit
	if unit != glyphUnit {
		f.Scale = f.scaleFromWidths()
	}
}

// scaleFromWidths estimates the size of a Type 3 font, whose glyphs may be drawn at any scale.
func (f *Font) scaleFromWidths() float64 {
	const usualWidth, leastUsual, mostUsual = 0.55, 0.2, 1.5
	sum, count := 0.0, 0.0
	for _, width := range f.widths {
		if width.value != 0 {
			sum, count = sum+math.Abs(width.value), count+1
		}
	}
	if count == 0 || leastUsual < sum/count && sum/count < mostUsual {
		return 1
	}
	return sum / count / usualWidth
}

func (f *Font) builtInEncoding() map[int]string {
	names := cffEncoding(f.program("FontFile3"))
	if len(names) == 0 {
		names = type1Encoding(f.file, f.program("FontFile"))
	}
	f.file.Reserve(len(names) * 2 * object.ItemCost)
	return names
}

func (f *Font) simpleGlyph(code byte) *Glyph {
	const typewriterWidth, usualWidth = 0.6, 0.5
	glyph := &Glyph{Width: f.width(int(code))}
	glyph.Text = f.firstUsable(
		func() string { return f.toUnicode.text(int(code)) },
		func() string { return f.encodedText(code) },
	)
	switch {
	case len(f.widths) > 0:
	case f.IsMonospaced:
		glyph.Width = typewriterWidth
	default:
		widths := standardMetrics(f.name).widths
		glyph.Width = cmp.Or(widths[glyph.Text], widths[f.encodedText(code)], usualWidth)
	}
	return glyph
}

func (f *Font) encodedText(code byte) string {
	const symbolicFlag = 4
	s := f.simple
	if drawingName().MatchString(f.name) {
		return invisible
	}
	if name, found := s.differences[int(code)]; found {
		return cmp.Or(fromGlyphName(name, f.name), f.fromNumberedName(name, code))
	}
	switch {
	case strings.HasPrefix(f.name, "Wingdings"), strings.HasPrefix(f.name, "Webdings"):
		return fromPictureFont(f.name, code)
	case s.baseEncoding == "MacRomanEncoding":
		return string(charmap.Macintosh.DecodeByte(code))
	case s.baseEncoding == "WinAnsiEncoding" && code == '\x7F':
		return "•"
	case s.baseEncoding == "WinAnsiEncoding" && code == '\xAD':
		return "-"
	case s.baseEncoding == "WinAnsiEncoding":
		return string(charmap.Windows1252.DecodeByte(code))
	case len(s.builtIn()) > 0:
		return fromGlyphName(s.builtIn()[int(code)], f.name)
	case len(f.trueType().letters) > 0 && f.trueType().glyphs[int(code)] != 0:
		return f.letterOfGlyph(f.trueType().glyphs[int(code)])
	case f.descriptor.Get("FontFile2") != nil && int(f.file.Number(f.descriptor.Get("Flags")))&symbolicFlag != 0 &&
		f.trueType().glyphs[1] != 0 && f.trueType().glyphs[2] != 0:
		// A subset that numbers its glyphs in order of use has codes that say nothing.
		return ""
	case code == '\'' || code == '`':
		return string(rune(code))
	}
	return cmp.Or(standardMetrics(f.name).texts[code], string(charmap.Windows1252.DecodeByte(code)))
}

// fromNumberedName decodes a name that only repeats its code, such as "a65" in the bitmap fonts of TeX.
func (f *Font) fromNumberedName(name string, code byte) string {
	// The low codes are ligatures and quotes, in TeX's old encoding (11 to 15) or in its new one.
	const firstLow, low = 11, "ﬀﬁﬂﬃﬄ“”„«»–—\u200B0ıȷﬀﬁﬂﬃﬄ"
	digits := strings.TrimLeft(name, "acCG#")
	isCode := digits == strconv.Itoa(int(code)) || strings.EqualFold(digits, strconv.FormatInt(int64(code), 16))
	switch {
	case len(name) == 1:
		return name
	case !isCode || code < firstLow:
		return ""
	case code < ' ':
		return string([]rune(low)[code-firstLow])
	case code == '\xFF':
		return "ß"
	case code == '\x88':
		return "•"
	}
	return string(rune(code))
}
