package font

import (
	"cmp"
	"strings"
	"sync"
	"unicode/utf8"

	"foura-mcp/shared/convert/pdf/object"
)

// composite is the part of a font whose codes may be longer than a byte, and lead to character ids (CIDs).
type composite struct {
	// embedded is the font's own map from codes to CIDs, and charset the predefined one, if it has one.
	embedded   *cmap
	charset    *charset
	isIdentity bool
	// collection names the set of characters that the CIDs count, such as Japan1.
	collection string
	// glyphIDs maps CIDs to the glyphs of a TrueType program. If it is empty they are the same.
	glyphIDs func() table
	// unicodeCodes is set if the font says that its codes are Unicode already.
	unicodeCodes bool
	glyphs       map[int]Glyph
}

func (f *Font) readComposite(dict, descendant *object.Dict) {
	file := f.file
	stream := file.Dict(dict.Get("Encoding"))
	embedded := readCMap(file, stream)
	name := cmp.Or(string(file.Name(dict.Get("Encoding"))), embedded.base, string(file.Name(stream.Get("UseCMap"))))
	f.IsVertical = name == "V" || strings.HasSuffix(name, "-V") || file.Number(stream.Get("WMode")) == 1
	f.composite = &composite{
		embedded:     embedded,
		charset:      predefinedCharset(name),
		isIdentity:   strings.HasPrefix(name, "Identity") || name == "" && len(embedded.cids) == 0,
		collection:   file.Bytes(file.Dict(descendant.Get("CIDSystemInfo")).Get("Ordering")),
		unicodeCodes: strings.HasPrefix(string(file.Name(dict.Get("ToUnicode"))), "Identity"),
		glyphs:       map[int]Glyph{},
		glyphIDs: sync.OnceValue(func() table {
			ids, _ := file.Decode(file.Dict(descendant.Get("CIDToGIDMap")))
			file.Reserve(len(ids))
			return ids
		}),
	}
	f.defaultWidth = 1
	if descendant.Get("DW") != nil {
		f.defaultWidth = file.Number(descendant.Get("DW")) * glyphUnit
	}
	for items := file.Array(descendant.Get("W")); len(items) >= 2; {
		first := int(file.Number(items[0]))
		if last, isRange := file.Resolve(items[1]).(float64); isRange && len(items) >= 3 {
			f.widths.add(file, first, int(last), file.Number(items[2])*glyphUnit)
			items = items[3:]
		} else {
			f.addWidths(first, file.Array(items[1]), glyphUnit)
			items = items[2:]
		}
	}
}

func (c *composite) codeLength(codes []byte) int {
	if length := c.embedded.lengths[codes[0]]; length > 0 {
		return int(length)
	}
	if c.charset != nil {
		return c.charset.length(codes[0], codes[min(1, len(codes)-1)])
	}
	return 2
}

func (f *Font) compositeGlyph(codeBytes []byte) Glyph {
	c, code := f.composite, codeOf(codeBytes)
	cid, offset, hasCID := c.embedded.cids.find(code)
	cid += offset
	if !hasCID && c.isIdentity {
		cid, hasCID = code, true
	}
	text := f.firstUsable(
		func() string { return f.toUnicode.text(code) },
		func() string {
			switch {
			case c.unicodeCodes:
				return string(rune(code))
			case hasCID:
				return f.textOfCID(cid)
			case c.charset != nil:
				return c.charset.decode(codeBytes)
			}
			return ""
		},
	)
	switch {
	case f.IsVertical:
		return Glyph{text, 1}
	case hasCID:
		return Glyph{text, f.width(cid)}
	}
	return Glyph{text, f.widthWithoutCID(text, len(codeBytes))}
}

func (f *Font) textOfCID(cid int) string {
	if collection := collections[f.composite.collection]; collection != nil {
		if texts := collection(); 0 <= cid && cid < len(texts) {
			return texts[cid]
		}
		return ""
	}
	if ids := f.composite.glyphIDs(); len(ids) > 0 {
		return f.letterOfGlyph(ids.number(2*cid, 2))
	}
	return f.letterOfGlyph(cid)
}

// widthWithoutCID serves the predefined encodings. Every collection has ASCII as its first CIDs, and
// ideographs fill a square.
func (f *Font) widthWithoutCID(text string, codeLength int) float64 {
	const halfWidth = 0.5
	letter, _ := utf8.DecodeRuneInString(text)
	if width, _, found := f.widths.find(int(letter - ' ' + 1)); found && letter <= '~' {
		return width
	}
	if codeLength == 1 || letter <= 'ÿ' {
		return halfWidth
	}
	return cmp.Or(f.defaultWidth, 1)
}
