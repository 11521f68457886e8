package font

import (
	"bytes"

	"foura-mcp/shared/convert/pdf/object"
)

// A table is part of an embedded font program. Whatever lies outside it reads as zero.
type table []byte

func (t table) from(offset int) table {
	if offset < 0 || offset > len(t) {
		return nil
	}
	return t[offset:]
}

// number reads a big-endian number of up to four bytes.
func (t table) number(offset, size int) int {
	rest := t.from(offset)
	if size > len(rest) {
		return 0
	}
	return codeOf(rest[:size])
}

// type1Encoding reads the glyph names that a Type 1 font lists, as "dup 12 /fi put", before its cipher text.
func type1Encoding(file *object.File, program []byte) map[int]string {
	names := map[int]string{}
	header, _, _ := bytes.Cut(program, []byte("eexec"))
	_, header, _ = bytes.Cut(header, []byte("dup "))
	lexer := file.Lexer(header)
	var code, name object.Token
	for token := lexer.Next(); token.Kind != object.End; token = lexer.Next() {
		if token.Is("put") && code.Kind == object.NumberToken && name.Kind == object.NameToken {
			names[int(byte(code.Number))] = glyphName(name.Text)
		}
		code, name = name, token
	}
	return names
}

func glyphName(name []byte) string { return string(name[:min(len(name), longestName)]) }

// cffIndex splits an INDEX of the Compact Font Format into its items, and returns what follows it.
func cffIndex(t table) (items []table, rest table) {
	count, offsetSize := t.number(0, 2), t.number(2, 1)
	if count == 0 {
		return nil, t.from(2)
	}
	// Offsets count from 1.
	contents := t.from(3 + (count+1)*offsetSize - 1)
	end := 0
	for i := range count {
		start := t.number(3+i*offsetSize, offsetSize)
		end = t.number(3+(i+1)*offsetSize, offsetSize)
		if start > end || end > len(contents) {
			return items, nil
		}
		items = append(items, contents[start:end])
	}
	return items, contents.from(end)
}

// cffOffsets gives the last integer before each one-byte operator of a DICT.
func cffOffsets(dict table) (operands [22]int) {
	const escape, shortInteger, longInteger, realNumber = 12, 28, 29, 30
	operand := 0
	for i := 0; i < len(dict); i++ {
		switch c := int(dict[i]); {
		case c == escape:
			i++
		case c < len(operands):
			operands[c] = operand
		case c == shortInteger:
			operand, i = dict.number(i+1, 2), i+2
		case c == longInteger:
			operand, i = dict.number(i+1, 4), i+4
		case c == realNumber:
			for i++; i < len(dict) && dict[i]&0xF != 0xF; {
				i++
			}
		case c <= 246:
			operand = c - 139
		default: // Two bytes. The negative ones are no offsets, so their value does not matter.
			operand, i = (c-247)<<8+dict.number(i+1, 1)+108, i+1
		}
	}
	return operands
}

// cffEncoding reads the glyph names of a CFF font's own encoding. It is empty if that is the standard one.
func cffEncoding(font table) map[int]string {
	const charsetOperator, encodingOperator, lastPredefined, hasSupplement = 15, 16, 1, 0x80
	_, rest := cffIndex(font.from(font.number(2, 1)))
	topDicts, rest := cffIndex(rest)
	ownStrings, _ := cffIndex(rest)
	if len(topDicts) == 0 {
		return nil
	}
	offsets := cffOffsets(topDicts[0])
	if offsets[encodingOperator] <= lastPredefined {
		return nil
	}
	names := map[int]string{}
	setName := func(code, stringID int) {
		if own := stringID - len(cffStrings()); own < 0 {
			names[code] = cffStrings()[stringID]
		} else if own < len(ownStrings) {
			names[code] = glyphName(ownStrings[own])
		}
	}
	encoding, stringIDs := font.from(offsets[encodingOperator]), cffCharset(font, offsets[charsetOperator])
	format, count := encoding.number(0, 1), encoding.number(1, 1)
	// An entry is a code, and in format 1 also the number of codes that follow it.
	extra := format & 1
	for i := range count {
		first := encoding.number(2+i*(1+extra), 1)
		for code := first; code <= first+encoding.number(3+i*(1+extra), extra) && len(stringIDs) > 0; code++ {
			setName(code, stringIDs[0])
			stringIDs = stringIDs[1:]
		}
	}
	if format&hasSupplement != 0 {
		supplement := encoding.from(2 + count*(1+extra))
		for i := range supplement.number(0, 1) {
			setName(supplement.number(1+3*i, 1), supplement.number(2+3*i, 2))
		}
	}
	return names
}

// cffCharset gives the string ids of the glyphs from 1 on, as far as an encoding can reach.
func cffCharset(font table, offset int) []int {
	const reach, lastPredefined = 256, 2
	charset := font.from(offset)
	if offset <= lastPredefined {
		charset = table{1, 0, 1, reach - 1} // One range, in the order of the standard strings.
	}
	// The format is also the size of the count that follows each id.
	countSize := min(charset.number(0, 1), 2)
	var ids []int
	for at := 1; len(ids) < reach; at += 2 + countSize {
		for i := range min(charset.number(at+2, countSize)+1, reach) {
			ids = append(ids, charset.number(at, 2)+i)
		}
	}
	return ids
}

// A trueType holds what the character maps of a TrueType font say.
type trueType struct {
	// letters gives the character of each glyph, and glyphs the glyph of each code of a simple font.
	letters map[int]rune
	glyphs  map[int]int
}

func readTrueType(file *object.File, font table) trueType {
	const directory, entrySize, symbolBase = 12, 16, 0xF000
	const unicodePlatform, windowsPlatform, symbolEncoding = 0, 3, 0
	const mostTables, mostMaps = 64, 8
	var maps table
	for i := range min(font.number(4, 2), mostTables) {
		if entry := font.from(directory + i*entrySize); bytes.HasPrefix(entry, []byte("cmap")) {
			maps = font.from(entry.number(8, 4))
		}
	}
	result := trueType{letters: map[int]rune{}, glyphs: map[int]int{}}
	for i := range min(maps.number(2, 2), mostMaps) {
		entry := maps.from(4 + 8*i)
		platform := entry.number(0, 2)
		isUnicode := platform == unicodePlatform || platform == windowsPlatform && entry.number(2, 2) != symbolEncoding
		eachMapping(file, maps.from(entry.number(4, 4)), func(code, glyph int) {
			switch {
			case glyph == 0:
			case isUnicode && result.letters[glyph] == 0 && file.Reserve(object.ItemCost):
				result.letters[glyph] = rune(code)
			case !isUnicode && code&^symbolBase < 256:
				result.glyphs[code&^symbolBase] = glyph
			}
		})
	}
	return result
}

// eachMapping goes through one subtable of a TrueType cmap.
func eachMapping(file *object.File, t table, visit func(code, glyph int)) {
	const byteArray, segments, trimmedArray, groups, lastGlyph = 0, 4, 6, 12, 0xFFFF
	each := func(first, last int, glyph func(code int) int) {
		for code := first; code <= min(last, first+lastGlyph) && file.Spend(object.ItemCost); code++ {
			visit(code, glyph(code)&lastGlyph)
		}
	}
	switch t.number(0, 2) {
	case byteArray:
		each(0, 255, func(code int) int { return t.number(6+code, 1) })
	case trimmedArray:
		first := t.number(6, 2)
		each(first, first+t.number(8, 2)-1, func(code int) int { return t.number(10+2*(code-first), 2) })
	case segments:
		// Four arrays of this size follow the header: ends, starts, deltas and offsets.
		size := t.number(6, 2)
		for at := 0; at < min(size, len(t)); at += 2 {
			first, delta, offsets := t.number(16+size+at, 2), t.number(16+2*size+at, 2), t.from(16+3*size+at)
			each(first, t.number(14+at, 2), func(code int) int {
				if offset := offsets.number(0, 2); offset != 0 {
					return offsets.number(offset+2*(code-first), 2) + delta
				}
				return code + delta
			})
		}
	case groups:
		for i := range min(t.number(12, 4), len(t)/12) {
			group := t.from(16 + 12*i)
			first := group.number(0, 4)
			each(first, group.number(4, 4), func(code int) int { return group.number(8, 4) + code - first })
		}
	}
}
