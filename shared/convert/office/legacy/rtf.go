package legacy

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"foura-mcp/shared/convert/document"
)

// An rtfGroup is the state between a pair of braces, which starts as a copy of the one around it.
type rtfGroup struct {
	runStyle
	paragraph paragraphStyle
	font      int
	// fallbacks is how many characters follow a Unicode one, for readers that do not know those.
	fallbacks int
	// Text goes to collected if that is set, and else to the story. It goes nowhere if isSkipped is set.
	story     *story
	collected *strings.Builder
	isSkipped bool
	// table names the group, such as that of fonts or a picture, whose text is no part of the story.
	table string
	// end is called when this very group closes.
	end func()
}

// An rtfReader reads Rich Text Format.
type rtfReader struct {
	*wordParts
	rest []byte
	rtfGroup
	outer []rtfGroup
	// pending is text in the font's code page, and units is text that is decoded, both still to be written.
	pending []byte
	units   []uint16
	// toSkip counts the fallbacks that are left. isOptional is set after the mark of a group that may be skipped.
	toSkip     int
	isOptional bool

	codePage, defaultFont int
	fontPages             map[int]int
	about                 document.Properties
	date                  [3]int
	// label waits for the end of its paragraph, and author for its comment.
	label, author string
	// property is the name of the last one of a shape, and description that of the current picture.
	property, description string
	noteCount             int
	isEndnote             bool
	// cells describe the current row at each of two depths, and cell the next one.
	cells [2][]cellShape
	cell  cellShape
}

func (f *file) restateRTF(source []byte) {
	const deepest = 200
	body := f.newStory()
	r := &rtfReader{wordParts: f.newWordParts(), rest: source, fontPages: map[int]int{}}
	r.story, r.fallbacks = body, 1
	isUTF8 := utf8.Valid(source)
	for len(r.rest) > 0 && f.err == nil {
		c, size := rune(r.rest[0]), 1
		if isUTF8 {
			c, size = utf8.DecodeRune(r.rest)
		}
		r.rest = r.rest[size:]
		switch {
		case c == '\\':
			r.control()
		case c == '{' && len(r.outer) == deepest:
			f.fail(errors.New("its groups are nested too deeply"))
		case c == '{':
			r.flush()
			r.outer, r.end, r.toSkip = append(r.outer, r.rtfGroup), nil, 0
			f.spend(1)
		case c == '}' && len(r.outer) > 0:
			r.closeGroup()
		case c == '\r', c == '\n', c == 0:
		case size > 1:
			r.addUnits(utf16.AppendRune(nil, c)...)
		default:
			r.addByte(byte(c))
		}
	}
	if len(r.outer) > 0 {
		r.flush()
		body.endParagraph(r.paragraph)
		body.text("[The file breaks off here.]", runStyle{})
	}
	f.addProperties(r.about)
	r.finish(body)
}

func (r *rtfReader) closeGroup() {
	r.flush()
	last := len(r.outer) - 1
	if last == 0 || r.story != r.outer[last].story {
		r.story.endParagraph(r.takeParagraph())
	}
	if r.end != nil {
		r.end()
	}
	r.rtfGroup, r.outer, r.toSkip, r.isOptional = r.outer[last], r.outer[:last], 0, false
}

func (r *rtfReader) addByte(c byte) {
	if r.toSkip > 0 {
		r.toSkip--
	} else if !r.isSkipped && (r.table == "" || r.collected != nil) {
		r.pending = append(r.pending, c)
	}
}

func (r *rtfReader) addUnits(units ...uint16) {
	if !r.isSkipped {
		r.decodePending()
		r.units = append(r.units, units...)
	}
}

func (r *rtfReader) decodePending() {
	const symbolFont, privateUseBlock = 42, 0xF000
	page := cmp.Or(r.fontPages[r.font], r.codePage)
	switch {
	case page == symbolFont && r.table == "":
		for _, c := range r.pending {
			r.units = append(r.units, privateUseBlock|uint16(c))
		}
	case bytes.ContainsFunc(r.pending, func(c rune) bool { return c >= utf8.RuneSelf }):
		r.units = append(r.units, utf16.Encode([]rune(decodeCodePage(page, r.pending)))...)
	default:
		r.units = append(r.units, data(r.pending).units(false)...)
	}
	r.pending = r.pending[:0]
}

// flush writes the text so far, before its style changes.
func (r *rtfReader) flush() {
	if len(r.pending)+len(r.units) == 0 {
		return
	}
	r.decodePending()
	if r.collected != nil {
		r.collected.WriteString(textOf(r.units))
	} else if r.table == "" {
		r.story.symbolsAndText(r.units, "Symbol", r.runStyle)
	}
	r.units = r.units[:0]
}

// control reads what follows a backslash.
func (r *rtfReader) control() {
	length := 0
	for length < len(r.rest) && 'a' <= r.rest[length]|0x20 && r.rest[length]|0x20 <= 'z' {
		length++
	}
	if length == 0 {
		r.controlSymbol()
		return
	}
	end := length
	for end < len(r.rest) && ('0' <= r.rest[end] && r.rest[end] <= '9' || end == length && r.rest[end] == '-') {
		end++
	}
	word, number := string(r.rest[:length]), int64(1)
	if end > length {
		number, _ = strconv.ParseInt(string(r.rest[length:end]), 10, 32) // One out of range is clamped.
	}
	r.rest = bytes.TrimPrefix(r.rest[end:], []byte(" "))
	isOptional := r.isOptional
	r.isOptional = false
	switch sign, isSign := rtfSigns[word]; {
	case word == "bin":
		r.rest = data(r.rest).from(max(int(number), 0))
	case r.isSkipped:
	case word == "u":
		r.addUnits(uint16(number))
		r.toSkip = r.fallbacks
	case word == "uc":
		r.fallbacks = int(number)
	case isSign:
		r.addUnits(uint16(sign))
	default:
		r.flush()
		if !r.startDestination(word) && !r.setProperty(word, int(number)) && isOptional {
			r.isSkipped = true
		}
	}
}

var rtfSigns = map[string]rune{
	"tab": '\t', "emdash": '—', "endash": '–', "bullet": '•', "lquote": '‘', "rquote": '’', "ldblquote": '“',
	"rdblquote": '”', "emspace": ' ', "enspace": ' ', "qmspace": ' ',
}

func (r *rtfReader) controlSymbol() {
	c := data(r.rest).u8(0)
	r.rest = data(r.rest).from(1)
	switch c {
	case '\'':
		code, _ := strconv.ParseUint(string(data(r.rest).slice(0, 2)), 16, 8) // A bad code is 0, which is dropped.
		r.rest = data(r.rest).from(2)
		r.addByte(byte(code))
	case '\\', '{', '}':
		r.addByte(byte(c))
	case '~':
		r.addUnits('\u00A0')
	case '_':
		r.addUnits('-')
	case '*':
		r.isOptional = true
	case '\r', '\n':
		if r.flush(); !r.isSkipped {
			r.setProperty("par", 1)
		}
	}
}

func (r *rtfReader) takeParagraph() paragraphStyle {
	p := r.paragraph
	p.label, r.label = r.label, ""
	return p
}
