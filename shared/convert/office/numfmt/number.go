package numfmt

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// precision is how many digits a spreadsheet keeps. Those beyond are the noise of binary fractions.
const precision = 15

// shortest is the General format, as a column that is wide enough shows it.
func shortest(value float64) string {
	const smallest, largest = 1e-9, 1e21
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', precision-1, 64), 64) // At worst it is infinite.
	if size := math.Abs(rounded); size != 0 && (size < smallest || size >= largest) {
		return strconv.FormatFloat(rounded, 'E', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// decimalDigits returns a positive number's digits, and how many of them stand before the point.
func decimalDigits(value float64) (digits string, whole int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(value, 'e', precision-1, 64), "e")
	whole, _ = strconv.Atoi(power) // FormatFloat wrote it.
	return strings.Replace(mantissa, ".", "", 1), whole + 1
}

// round gives the digits of value times ten to the power of shift. It rounds in decimal, so that 1.005 becomes 1.01.
func round(value float64, shift, places int) (whole, fraction string) {
	digits, before := decimalDigits(value)
	kept := before + shift + places
	switch {
	case kept < 0:
		digits = ""
	case kept < len(digits):
		number, _ := strconv.ParseInt(digits[:kept+1], 10, 64) // Fifteen digits fit.
		digits = strconv.FormatInt((number+5)/10, 10)
	default:
		digits += strings.Repeat("0", kept-len(digits))
	}
	digits = strings.Repeat("0", max(places-len(digits), 0)) + digits
	return strings.TrimLeft(digits[:len(digits)-places], "0"), digits[len(digits)-places:]
}

func (s *section) number(value float64) string {
	if index(s.tokens, general) < len(s.tokens) {
		var out strings.Builder
		for _, t := range s.tokens {
			if t.kind == general {
				t.text = shortest(value)
			}
			out.WriteString(t.text)
		}
		return out.String()
	}
	bar := index(s.tokens, slash)
	if bar > 0 && bar < len(s.tokens)-1 && s.tokens[bar-1].kind == digit {
		return commonFraction(value, s.tokens[:bar], s.tokens[bar+1:])
	}
	return decimal(value, s.tokens)
}

// index returns the place of the first token of a kind, or the number of tokens if there is none.
func index(tokens []token, k kind) int {
	found := slices.IndexFunc(tokens, func(t token) bool { return t.kind == k })
	if found < 0 {
		return len(tokens)
	}
	return found
}

func count(tokens []token, k kind) int {
	n := 0
	for _, t := range tokens {
		if t.kind == k {
			n++
		}
	}
	return n
}

func decimal(value float64, tokens []token) string {
	const digitsPerComma, digitsPerPercent = 3, 2
	end := index(tokens, exponent)
	mantissa, power := tokens[:end], tokens[end:]
	at := index(mantissa, point)
	before, after := mantissa[:at], mantissa[at:]
	places := count(after, digit)

	// A comma between digits groups thousands. One after them divides by a thousand.
	shift, isGrouped := digitsPerPercent*count(tokens, percent), false
	for _, part := range [][]token{before, after} {
		commas := 0
		for _, t := range part[index(part, digit):] {
			switch t.kind {
			case comma:
				commas++
			case digit:
				isGrouped, commas = isGrouped || commas > 0, 0
			}
		}
		shift -= digitsPerComma * commas
	}
	suffix := ""
	if len(power) > 0 {
		scale := exponentOf(value, shift, before, places)
		shift -= scale
		suffix = exponentText(scale, power)
	}
	whole, fraction := round(value, shift, places)
	if index(mantissa, digit) == len(mantissa) {
		whole = ""
	}
	return fillWhole(before, whole, isGrouped) + fillFraction(after, fraction) + suffix
}

// exponentOf picks the power of ten. With ##0 before the point it is a multiple of three, as engineers write it.
func exponentOf(value float64, shift int, before []token, places int) int {
	if value == 0 {
		return 0
	}
	width := max(count(before, digit), 1)
	_, size := decimalDigits(value)
	step, scale := 1, size+shift-width
	if width > 1 && before[index(before, digit)].text == "#" {
		step = width
		scale = step * int(math.Floor(float64(size+shift-1)/float64(step)))
	}
	if whole, _ := round(value, shift-scale, places); len(whole) > width {
		scale += step
	}
	return scale
}

func exponentText(scale int, tokens []token) string {
	letter, sign := tokens[0].text[:1], strings.TrimPrefix(tokens[0].text[1:], "-")
	if scale < 0 {
		sign, scale = "-", -scale
	}
	return letter + sign + fillWhole(tokens[1:], strconv.Itoa(scale), false)
}

// fillWhole puts digits into their places from the right. The first place takes all that are left over.
func fillWhole(tokens []token, digits string, isGrouped bool) string {
	const groupSize = 3
	var reversed []string
	written := 0
	put := func(d string) {
		if isGrouped && written > 0 && written%groupSize == 0 {
			reversed = append(reversed, ",")
		}
		reversed = append(reversed, d)
		written++
	}
	putNext := func() {
		put(digits[len(digits)-1:])
		digits = digits[:len(digits)-1]
	}
	first := index(tokens, digit)
	for first == len(tokens) && digits != "" {
		putNext()
	}
	for i, t := range slices.Backward(tokens) {
		switch {
		case t.kind == comma && i > first:
		case t.kind != digit:
			reversed = append(reversed, t.text)
		case digits != "":
			putNext()
		case t.text == "0":
			put("0")
		}
		for i == first && digits != "" {
			putNext()
		}
	}
	slices.Reverse(reversed)
	return strings.Join(reversed, "")
}

// fillFraction puts digits into their places from the left. Only a 0 in the code shows a zero at the end.
func fillFraction(tokens []token, digits string) string {
	var out strings.Builder
	for _, t := range tokens {
		switch t.kind {
		case comma:
		case digit:
			if t.text == "0" || strings.Trim(digits, "0") != "" {
				out.WriteString(digits[:1])
			}
			digits = digits[1:]
		default:
			out.WriteString(t.text)
		}
	}
	return out.String()
}

// commonFraction shows a code such as "# ?/?" or "?/16", given the tokens on each side of its bar.
func commonFraction(value float64, left, right []token) string {
	for len(left) > 0 && left[len(left)-1].kind == digit {
		left = left[:len(left)-1]
	}
	places := ""
	for len(right) > 0 && (right[0].kind == digit || len(right[0].text) == 1 && strings.ContainsAny(right[0].text, "123456789")) {
		places, right = places+right[0].text, right[1:]
	}
	whole, suffix := 0.0, fillFraction(right, strings.Repeat("0", len(right)))
	isMixed := count(left, digit) > 0
	if isMixed {
		whole, value = math.Modf(value)
	}
	denominator := denominatorFor(value, places)
	numerator := math.Round(value * denominator)
	if isMixed && (numerator == 0 || numerator == denominator) {
		return strings.TrimSpace(fillWhole(left, shortest(whole+numerator/denominator), false)) + suffix
	}
	return fmt.Sprintf("%s%s/%.0f%s", fillWhole(left, strings.TrimLeft(shortest(whole), "0"), false), shortest(numerator), denominator, suffix)
}

// denominatorFor returns the one that the code names, or else the best one that fits its places.
func denominatorFor(value float64, places string) float64 {
	const mostPlaces = 3
	fixed, err := strconv.Atoi(places)
	if err == nil && fixed > 0 {
		return float64(fixed)
	}
	miss := func(denominator float64) float64 { return math.Abs(value - math.Round(value*denominator)/denominator) }
	const noise = 1e-12
	best, limit := 1.0, math.Pow10(min(len(places), mostPlaces))
	for denominator := 2.0; denominator < limit && miss(best) > noise; denominator++ {
		if miss(denominator) < miss(best)-noise {
			best = denominator
		}
	}
	return best
}
