package font

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"foura-mcp/shared/convert/pdf/object"
)

const longestCode = 4

type codeRange[T any] struct {
	first, last int
	value       T
}

// codeRanges keeps ranges whole, so that a claim of billions of codes costs nothing.
type codeRanges[T any] []codeRange[T]

func (r *codeRanges[T]) add(file *object.File, first, last int, value T) {
	if file.Reserve(2 * object.ItemCost) {
		*r = append(*r, codeRange[T]{first, last, value})
	}
}

func (r *codeRanges[T]) sort() {
	slices.SortStableFunc(*r, func(a, b codeRange[T]) int { return cmp.Compare(a.first, b.first) })
}

// find returns the value of a code's range, and how far into the range the code is.
func (r *codeRanges[T]) find(code int) (value T, offset int, found bool) {
	// A short range may lie within a long one, so the nearest few are tried.
	const mostTried = 8
	ranges := *r
	after := sort.Search(len(ranges), func(i int) bool { return ranges[i].first > code })
	for _, candidate := range slices.Backward(ranges[max(after-mostTried, 0):after]) {
		if code <= candidate.last {
			return candidate.value, code - candidate.first, true
		}
	}
	return value, 0, false
}

func codeOf(code []byte) int {
	number := 0
	for _, c := range code[:min(len(code), longestCode)] {
		number = number<<8 | int(c)
	}
	return number
}

// A cmap is an embedded character map, from codes to text or to CIDs.
type cmap struct {
	texts codeRanges[string]
	cids  codeRanges[int]
	// lengths gives the length of a code by its first byte, or zero.
	lengths [256]uint8
	// base names the predefined map that this one extends.
	base    string
	hasText bool
}

func readCMap(file *object.File, stream *object.Dict) *cmap {
	m := &cmap{}
	source, _ := file.Decode(stream) // The codes that are lost are counted as unknown.
	lexer := file.Lexer(source)
	var previous object.Token
	for token := lexer.Next(); token.Kind != object.End; token = lexer.Next() {
		if token.Is("usecmap") {
			m.base = string(previous.Text)
		}
		if token.Kind == object.KeywordToken && strings.HasPrefix(string(token.Text), "begin") {
			m.readSection(file, lexer, string(token.Text))
		}
		previous = token
	}
	m.texts.sort()
	m.cids.sort()
	return m
}

func (m *cmap) readSection(file *object.File, lexer *object.Lexer, section string) {
	isRange := strings.HasSuffix(section, "range")
	if !isRange && !strings.HasSuffix(section, "char") {
		return
	}
	for low := lexer.Next(); low.Kind == object.StringToken && len(low.Text) > 0; low = lexer.Next() {
		high := low
		if isRange {
			high = lexer.Next()
		}
		first, last := codeOf(low.Text), codeOf(high.Text)
		if section == "begincodespacerange" {
			for lead := int(low.Text[0]); len(high.Text) > 0 && lead <= int(high.Text[0]); lead++ {
				m.lengths[lead] = uint8(min(len(low.Text), longestCode))
			}
			continue
		}
		switch target := lexer.Next(); {
		case strings.HasPrefix(section, "begincid"):
			m.cids.add(file, first, last, int(target.Number))
		case target.Kind == object.StringToken:
			m.addText(file, first, last, target.Text)
		case target.Kind == object.ArrayStart:
			for item := lexer.Next(); item.Kind == object.StringToken; item = lexer.Next() {
				m.addText(file, first, first, item.Text)
				first++
			}
		}
	}
}

func (m *cmap) addText(file *object.File, first, last int, units []byte) {
	const longestText = 64
	if len(units) == 1 {
		units = []byte{0, units[0]}
	}
	m.hasText = m.hasText || len(units) > 0
	m.texts.add(file, first, last, object.FromUTF16(string(units[:min(len(units), longestText)])))
}

func (m *cmap) text(code int) string {
	text, offset, found := m.texts.find(code)
	if found && text == "" && m.hasText {
		return invisible // Another glyph has the text of the whole cluster.
	}
	if text == "" || offset == 0 {
		return text
	}
	letters := []rune(text)
	letters[len(letters)-1] += rune(offset)
	return string(letters)
}

// A charset is a predefined CMap whose codes are those of a well-known character encoding.
type charset struct {
	encoding encoding.Encoding
	// length gives the length of a code from its first two bytes.
	length func(first, second byte) int
	// highBit is set in each byte first, which turns a code of ISO 2022 into one of EUC.
	highBit byte
}

// predefinedCharset returns nil for Identity, whose codes are CIDs, and for a name that it does not know.
func predefinedCharset(name string) *charset {
	has := func(part string) bool { return strings.Contains(name, part) }
	twoBytes := func(_, _ byte) int { return 2 }
	switch {
	case has("UCS2"), has("UTF16"):
		return &charset{encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), length: utf16Length}
	case has("UTF32"):
		return &charset{encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), length: func(_, _ byte) int { return 4 }}
	case has("UTF8"):
		return &charset{encoding: unicode.UTF8, length: utf8Length}
	case has("RKSJ"):
		return &charset{encoding: japanese.ShiftJIS, length: shiftJISLength}
	case has("B5"):
		return &charset{encoding: traditionalchinese.Big5, length: eucLength}
	case name == "GB-H", name == "GB-V":
		return &charset{simplifiedchinese.GB18030, twoBytes, 0x80}
	case name == "KSC-H", name == "KSC-V":
		return &charset{korean.EUCKR, twoBytes, 0x80}
	case name == "H", name == "V":
		return &charset{japanese.EUCJP, twoBytes, 0x80}
	case strings.HasPrefix(name, "GB") && !has("GBT"):
		return &charset{encoding: simplifiedchinese.GB18030, length: eucLength}
	case strings.HasPrefix(name, "KSC") && !has("Johab"):
		return &charset{encoding: korean.EUCKR, length: eucLength}
	case strings.HasPrefix(name, "EUC"):
		return &charset{encoding: japanese.EUCJP, length: eucLength}
	}
	return nil
}

func (c *charset) decode(code []byte) string {
	code = slices.Clone(code)
	for i := range code {
		code[i] |= c.highBit
	}
	text, _ := c.encoding.NewDecoder().Bytes(code) // A bad code decodes to the replacement character.
	return string(text)
}

func utf16Length(first, _ byte) int {
	if 0xD8 <= first && first <= 0xDB { // A high surrogate.
		return 4
	}
	return 2
}

func utf8Length(first, _ byte) int {
	return int("\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x01\x02\x02\x03\x04"[first>>4])
}

func shiftJISLength(first, _ byte) int {
	if first <= 0x80 || 0xA0 <= first && first <= 0xDF { // ASCII and half-width katakana.
		return 1
	}
	return 2
}

func eucLength(first, second byte) int {
	switch {
	case first <= 0x80:
		return 1
	case '0' <= second && second <= '9': // Only in GB 18030.
		return 4
	}
	return 2
}
