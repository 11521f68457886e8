package pdf

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"
)

// glyph is what one code draws. Its width is a fraction of the font size.
type glyph struct {
	text  string
	width float64
}

// font maps the codes in a string to glyphs.
type font struct {
	codeLength int
	toUnicode  codeRanges[string]
	// encoding and names serve the codes that toUnicode lacks.
	encoding     name
	names        map[int]name
	widths       codeRanges[float64]
	defaultWidth float64
	// guessesWidths is set for the standard fonts, whose widths a PDF may leave out.
	guessesWidths bool
	glyphs        map[int]glyph
}

type codeRange[T any] struct {
	first, last int
	value       T
}

// codeRanges keeps ranges whole, so that a claim of billions of codes costs nothing.
type codeRanges[T any] []codeRange[T]

func (r *codeRanges[T]) add(b *budget, first, last int, value T) {
	if b.keep(2 * itemCost) {
		*r = append(*r, codeRange[T]{first, last, value})
	}
}

func (r *codeRanges[T]) sort() {
	slices.SortFunc(*r, func(a, b codeRange[T]) int { return cmp.Compare(a.first, b.first) })
}

func (r *codeRanges[T]) find(code int) (codeRange[T], bool) {
	ranges := *r
	after := sort.Search(len(ranges), func(i int) bool { return ranges[i].first > code })
	if after == 0 || ranges[after-1].last < code {
		return codeRange[T]{}, false
	}
	return ranges[after-1], true
}

func (f *file) readFont(d *dict) *font {
	ft := &font{codeLength: 1, encoding: f.name(d.get("Encoding")), names: map[int]name{}, glyphs: map[int]glyph{}}
	f.keep(2 * dictCost)
	f.readToUnicode(ft, f.dict(d.get("ToUnicode")))
	if descendants := f.array(d.get("DescendantFonts")); len(descendants) > 0 {
		ft.codeLength = 2
		f.readCompositeWidths(ft, f.dict(descendants[0]))
	} else {
		f.readSimpleWidths(ft, d)
		f.readGlyphNames(ft, d)
	}
	ft.toUnicode.sort()
	ft.widths.sort()
	return ft
}

func (ft *font) glyph(b *budget, code int) glyph {
	g, known := ft.glyphs[code]
	if !known {
		g = glyph{printable(ft.text(code)), ft.defaultWidth}
		if r, found := ft.widths.find(code); found {
			g.width = r.value
		}
		b.keep(2*itemCost + len(g.text))
		ft.glyphs[code] = g
	}
	return g
}

func (ft *font) text(code int) string {
	if r, found := ft.toUnicode.find(code); found && r.value != "" {
		text := []rune(r.value)
		text[len(text)-1] += rune(code - r.first)
		return string(text)
	}
	if glyphName, found := ft.names[code]; found {
		text := fromGlyphName(glyphName)
		// Bitmap fonts from TeX name each glyph after its code.
		if text != "" || !strings.HasPrefix(string(glyphName), "a") {
			return text
		}
	}
	switch {
	case ft.codeLength == 1:
		return fromBaseEncoding(ft.encoding, byte(code))
	case strings.HasPrefix(string(ft.encoding), "Uni"):
		return string(rune(code))
	}
	return ""
}

func codeOf(s string) int {
	code := 0
	for i := range min(len(s), 4) {
		code = code<<8 | int(s[i])
	}
	return code
}

func (f *file) readToUnicode(ft *font, cmap *dict) {
	const longestBlock, longestText = 3 << 16, 64
	code := func(v value) int { return codeOf(f.bytes(v)) }
	add := func(first, last int, target value) {
		units := f.bytes(target)
		if len(units) == 1 {
			units = "\x00" + units
		}
		ft.toUnicode.add(&f.budget, first, last, fromUTF16(units[:min(len(units), longestText)]))
	}
	f.parser(f.decode(cmap)).operations(longestBlock, func(operator keyword, operands []value) {
		for ; operator == "endbfchar" && len(operands) >= 2; operands = operands[2:] {
			add(code(operands[0]), code(operands[0]), operands[1])
		}
		for ; operator == "endbfrange" && len(operands) >= 3; operands = operands[3:] {
			first := code(operands[0])
			targets, isList := operands[2].([]value)
			if !isList {
				add(first, code(operands[1]), operands[2])
			}
			for i, target := range targets {
				add(first+i, first+i, target)
			}
		}
	})
}

// glyphUnit is the size of the unit in which widths are given.
const glyphUnit = 0.001

func (f *file) addWidths(ft *font, first int, widths []value, unit float64) {
	for i, width := range widths {
		ft.widths.add(&f.budget, first+i, first+i, f.number(width)*unit)
	}
}

func (f *file) readSimpleWidths(ft *font, d *dict) {
	unit := glyphUnit
	if matrix := f.array(d.get("FontMatrix")); len(matrix) > 0 {
		unit = f.number(matrix[0])
	}
	f.addWidths(ft, int(f.number(d.get("FirstChar"))), f.array(d.get("Widths")), unit)
	ft.defaultWidth, ft.guessesWidths = 0.5, len(ft.widths) == 0
	if strings.HasPrefix(string(f.name(d.get("BaseFont"))), "Courier") {
		ft.defaultWidth, ft.guessesWidths = 0.6, false
	}
}

func (f *file) readCompositeWidths(ft *font, d *dict) {
	ft.defaultWidth = cmp.Or(f.number(d.get("DW"))*glyphUnit, 1)
	for items := f.array(d.get("W")); len(items) >= 2; {
		first := int(f.number(items[0]))
		if _, isRange := f.resolve(items[1]).(float64); isRange && len(items) >= 3 {
			ft.widths.add(&f.budget, first, int(f.number(items[1])), f.number(items[2])*glyphUnit)
			items = items[3:]
		} else {
			f.addWidths(ft, first, f.array(items[1]), glyphUnit)
			items = items[2:]
		}
	}
}

func (f *file) readGlyphNames(ft *font, d *dict) {
	setName := func(code int, glyphName name) {
		if f.keep(2*itemCost + len(glyphName)) {
			ft.names[code] = glyphName
		}
	}
	// An embedded Type 1 font lists its own encoding, as "dup 12 /fi put", before its cipher text.
	if d.get("Encoding") == nil && len(ft.toUnicode) == 0 {
		program := f.decode(f.dict(f.dict(d.get("FontDescriptor")).get("FontFile")))
		header, _, _ := bytes.Cut(program, []byte("eexec"))
		f.parser(header).operations(2, func(operator keyword, operands []value) {
			if operator == "put" && len(operands) == 2 {
				setName(int(f.number(operands[0])), f.name(operands[1]))
			}
		})
	}
	encoding := f.dict(d.get("Encoding"))
	ft.encoding = cmp.Or(ft.encoding, f.name(encoding.get("BaseEncoding")))
	code := 0
	for _, item := range f.array(encoding.get("Differences")) {
		if glyphName := f.name(item); glyphName != "" {
			setName(code, glyphName)
			code++
		} else {
			code = int(f.number(item))
		}
	}
}
