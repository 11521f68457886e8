// Package numfmt shows numbers and dates as a spreadsheet's format codes say, in English and with a decimal point.
package numfmt

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// longestCode is Excel's own limit.
const longestCode = 255

// A Format is a parsed code. A nil Format is General. It is safe for concurrent use.
type Format struct {
	// numbers are the sections for positive numbers, negative ones and zero, unless they have conditions.
	numbers []section
	text    *section
}

type section struct {
	tokens []token
	// operator and bound are a condition, such as [>=100].
	operator string
	bound    float64
	isDate   bool
}

type token struct {
	kind kind
	// text is a literal's own, a date part's letters in lower case, and else the code's character.
	text string
}

type kind int

const (
	literal kind = iota
	digit
	point
	comma
	percent
	exponent
	slash
	general
	textValue
	datePart
	elapsed
	meridiem
)

// builtIn has the formats that a file names by number. Those that follow the reader's locale give dates in ISO 8601.
var builtIn = [...]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 5: "$#,##0;($#,##0)", 6: "$#,##0;($#,##0)", 7: "$#,##0.00;($#,##0.00)",
	8: "$#,##0.00;($#,##0.00)", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 14: "yyyy-mm-dd", 15: "d-mmm-yy",
	16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm",
	32: "h:mm", 33: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
	41: "#,##0;(#,##0);-", 42: "$#,##0;$(#,##0);$-", 43: "#,##0.00;(#,##0.00);-", 44: "$#,##0.00;$(#,##0.00);$-",
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
}

// BuiltIn returns the code of a format that has a fixed number, or "" for General.
func BuiltIn(id int) string {
	switch {
	case id >= 0 && id < len(builtIn) && builtIn[id] != "":
		return builtIn[id]
	case id >= 27 && id <= 36, id >= 50 && id <= 58: // The dates of East Asian locales.
		return builtIn[14]
	}
	return ""
}

// Parse reads a code such as `#,##0.00 "kg";(0)`. What it does not understand is shown as it stands.
func Parse(code string) *Format {
	if code == "" || utf8.RuneCountInString(code) > longestCode {
		return nil
	}
	sections := []section{{}}
	for code != "" {
		if code[0] == ';' {
			sections, code = append(sections, section{}), code[1:]
		} else {
			code = sections[len(sections)-1].take(code)
		}
	}
	const textSection = 3
	f := &Format{}
	for i, s := range sections {
		if i == textSection || s.has(textValue) {
			f.text = &s
		} else {
			f.numbers = append(f.numbers, s)
		}
	}
	return f
}

func (s *section) has(k kind) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.kind == k })
}

func (s *section) add(k kind, text string) {
	s.tokens = append(s.tokens, token{k, text})
	s.isDate = s.isDate || k == datePart || k == elapsed
}

var signs = map[byte]kind{'0': digit, '#': digit, '?': digit, '.': point, ',': comma, '%': percent, '/': slash, '@': textValue}

// take adds the token that a code starts with, and returns the rest.
func (s *section) take(code string) (rest string) {
	lower := strings.Map(lowerASCII, code)
	for word, k := range map[string]kind{"general": general, "am/pm": meridiem, "a/p": meridiem, "e+": exponent, "e-": exponent} {
		if strings.HasPrefix(lower, word) {
			s.add(k, code[:len(word)])
			return code[len(word):]
		}
	}
	first, rest := cutRune(code)
	k, isSign := signs[code[0]]
	switch {
	case isSign:
	case first == `"`:
		first, rest, _ = strings.Cut(rest, `"`)
	case first == `\`:
		first, rest = cutRune(rest)
	case first == "_", first == "*":
		// These pad with the width of the next character, or with copies of it.
		_, rest = cutRune(rest)
		return rest
	case first == "[":
		first, rest, _ = strings.Cut(rest, "]")
		s.takeBracket(first)
		return rest
	case strings.ContainsAny(lower[:1], "ymdhseg"), strings.HasPrefix(lower, "aaa"):
		length := len(lower) - len(strings.TrimLeft(lower, lower[:1]))
		k, first, rest = datePart, lower[:length], code[length:]
	}
	s.add(k, first)
	return rest
}

func lowerASCII(c rune) rune {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func cutRune(text string) (first, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size], text[size:]
}

// takeBracket reads a currency, a condition or a unit of elapsed time. Colours and locales change no text here.
func (s *section) takeBracket(inside string) {
	lower, bound := strings.ToLower(inside), strings.TrimLeft(inside, "<=>")
	switch {
	case strings.HasPrefix(inside, "$"):
		currency, _, _ := strings.Cut(inside[1:], "-")
		s.add(literal, currency)
	case bound != inside:
		s.operator = inside[:len(inside)-len(bound)]
		s.bound, _ = strconv.ParseFloat(strings.TrimSpace(bound), 64) // A bad bound counts as 0.
	case lower != "" && strings.ContainsAny(lower[:1], "hms") && strings.Trim(lower, lower[:1]) == "":
		s.add(elapsed, lower)
	}
}

// Text shows the text of a cell.
func (f *Format) Text(value string) string {
	if f == nil || f.text == nil || len(f.text.tokens) == 0 {
		return value
	}
	var out strings.Builder
	for _, t := range f.text.tokens {
		if t.kind == textValue {
			out.WriteString(value)
			value = "" // More copies could make a long text huge.
		} else {
			out.WriteString(t.text)
		}
	}
	return out.String()
}

// Number shows a number. Dates count days from 1900, or from 1904 in some workbooks.
func (f *Format) Number(value float64, from1904 bool) string {
	if f == nil || len(f.numbers) == 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return shortest(value)
	}
	s, hasOwnSign := f.choose(value)
	if s.isDate {
		return s.date(value, from1904)
	}
	text := strings.TrimSpace(s.number(math.Abs(value)))
	// What rounds to zero has no sign.
	beforeBar, _, _ := strings.Cut(text, "/")
	if value < 0 && !hasOwnSign && strings.ContainsAny(beforeBar, "123456789") {
		return "-" + text
	}
	return text
}

// choose picks the section for a number. One that is only for negative numbers shows their sign in its own way.
func (f *Format) choose(value float64) (_ *section, hasOwnSign bool) {
	const negative, zero = 1, 2
	last := len(f.numbers) - 1
	for i := range f.numbers {
		s := &f.numbers[i]
		switch {
		case s.operator != "":
			if s.holdsFor(value) {
				return s, s.operator[0] == '<' && s.operator != "<>" && s.bound <= 0
			}
		case i == 0 && (last == 0 || value > 0 || value == 0 && last < zero):
			return s, false
		case i == negative && (value < 0 || last == negative):
			return s, f.numbers[0].operator == "" || last > negative || f.numbers[0].bound == 0
		case i == zero:
			return s, false
		}
	}
	return &section{tokens: []token{{kind: general}}}, false
}

func (s *section) holdsFor(value float64) bool {
	return value < s.bound && strings.Contains(s.operator, "<") ||
		value == s.bound && strings.Contains(s.operator, "=") ||
		value > s.bound && strings.Contains(s.operator, ">")
}
