package pdf

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/encoding/charmap"
)

func fromUTF16(s string) string {
	units := make([]uint16, len(s)/2)
	for i := range units {
		units[i] = uint16(s[2*i])<<8 | uint16(s[2*i+1])
	}
	return string(utf16.Decode(units))
}

// fromDocEncoding decodes PDFDocEncoding, which is Latin-1 but for the codes from 128 to 160.
func fromDocEncoding(s string) string {
	differences := []rune("•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\uFFFD€")
	var text strings.Builder
	for _, c := range []byte(s) {
		if place := int(c) - 128; place >= 0 && place < len(differences) {
			text.WriteRune(differences[place])
		} else {
			text.WriteRune(rune(c))
		}
	}
	return text.String()
}

// fromBaseEncoding decodes one code of a simple font.
func fromBaseEncoding(encoding name, code byte) string {
	switch {
	case encoding == "MacRomanEncoding":
		return string(charmap.Macintosh.DecodeByte(code))
	case encoding == "WinAnsiEncoding" || code < 0xA0:
		return string(charmap.Windows1252.DecodeByte(code))
	}
	// Adobe's standard encoding, as far as running text uses it.
	if place := strings.IndexByte("\xA2\xA3\xA7\xA9\xAA\xAE\xAF\xB1\xB2\xB7\xBA\xBC\xD0\xFB", code); place >= 0 {
		return string([]rune("¢£§'“ﬁﬂ–†•”…—ß")[place])
	}
	return string(rune(code))
}

// printable spells out ligatures, makes all white space plain, and drops what cannot be shown.
func printable(s string) string {
	var text strings.Builder
	for _, c := range s {
		switch {
		case 'ﬀ' <= c && c <= 'ﬆ':
			text.WriteString([...]string{"ff", "fi", "fl", "ffi", "ffl", "st", "st"}[c-'ﬀ'])
		case unicode.IsSpace(c):
			text.WriteByte(' ')
		case !unicode.IsControl(c) && !unicode.Is(unicode.Co, c) && c != unicode.ReplacementChar && c != '\uFEFF':
			text.WriteRune(c)
		}
	}
	return text.String()
}

// glyphNames are the common names of the Adobe Glyph List that HTML has no entity for.
const glyphNames = " zero=0 one=1 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 " +
	"exclam=! quotedbl=\" numbersign=# percent=% ampersand=& quotesingle=' parenleft=( parenright=) " +
	"asterisk=* hyphen=- slash=/ semicolon=; less=< equal== greater=> question=? at=@ bracketleft=[ " +
	"backslash=\\ bracketright=] asciicircum=^ underscore=_ braceleft={ bar=| braceright=} asciitilde=~ " +
	"quoteleft=‘ quoteright=’ quotedblleft=“ quotedblright=” quotesinglbase=‚ quotedblbase=„ endash=– " +
	"emdash=— ellipsis=… guillemotleft=« guillemotright=» exclamdown=¡ questiondown=¿ sterling=£ Euro=€ " +
	"section=§ paragraph=¶ copyright=© registered=® trademark=™ degree=° plusminus=± multiply=× " +
	"periodcentered=· daggerdbl=‡ germandbls=ß ae=æ AE=Æ oe=œ OE=Œ dotlessi=ı lslash=ł Lslash=Ł " +
	"lessequal=≤ greaterequal=≥ notequal=≠ approxequal=≈ infinity=∞ arrowright=→ arrowleft=← element=∈ " +
	"space=\u00A0 ff=ff fi=fi fl=fl ffi=ffi ffl=ffl "

// fromGlyphName decodes a name such as "eacute", "uni00E9" or "f_i.alt". It returns "" for others.
func fromGlyphName(glyph name) string {
	const longestName = 64
	base, _, _ := strings.Cut(string(glyph[:min(len(glyph), longestName)]), ".")
	var text strings.Builder
	for part := range strings.SplitSeq(base, "_") {
		text.WriteString(fromGlyphPart(part))
	}
	return text.String()
}

func fromGlyphPart(part string) string {
	if len(part) <= 1 {
		return part
	}
	if _, rest, found := strings.Cut(glyphNames, " "+part+"="); found {
		text, _, _ := strings.Cut(rest, " ")
		return text
	}
	if digits, found := strings.CutPrefix(part, "u"); found {
		if code, err := strconv.ParseUint(strings.TrimPrefix(digits, "ni"), 16, 21); err == nil {
			return string(rune(code))
		}
	}
	if number, err := strconv.Atoi(strings.TrimPrefix(part, "afii")); err == nil {
		return fromCyrillicNumber(number)
	}
	// HTML names accented and Greek letters as Adobe does, but for four of the accents.
	for _, accent := range [...][2]string{{"dieresis", "uml"}, {"circumflex", "circ"}, {"cedilla", "cedil"}, {"ogonek", "ogon"}} {
		part = strings.Replace(part, accent[0], accent[1], 1)
	}
	if text := html.UnescapeString("&" + part + ";"); !strings.HasSuffix(text, ";") {
		return text
	}
	return ""
}

// fromCyrillicNumber decodes the numbers by which Adobe names the Russian alphabet.
func fromCyrillicNumber(number int) string {
	const firstUpper, firstLower = 10017, 10065
	alphabet := []rune("АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ")
	switch {
	case number >= firstUpper && number < firstUpper+len(alphabet):
		return string(alphabet[number-firstUpper])
	case number >= firstLower && number < firstLower+len(alphabet):
		return string(unicode.ToLower(alphabet[number-firstLower]))
	}
	return ""
}
