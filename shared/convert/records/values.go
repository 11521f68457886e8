package records

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/money"
	"foura-mcp/shared/convert/html/dom"
)

// A kind is what a value plainly is.
type kind int8

const (
	words kind = iota
	amount
	date
)

const (
	// longestAmount is the most text that a price takes with its currency, or a range of two.
	longestAmount = 24
	// longestPhrase is the most that a price or a date takes with some words around it.
	longestPhrase = 64
	separators    = " \n\t\u00A0,;|·•-–—/"
)

func kindOf(text string) kind {
	const mostLetters = 24
	switch {
	case len(text) > longestPhrase:
	case money.HasAmount(text) && count([]rune(text), unicode.IsLetter) <= mostLetters:
		return amount
	case isDate(text):
		return date
	}
	return words
}

// isBare reports whether an amount has no words but its currency.
func isBare(text string) bool {
	const longestCode = 3
	return count([]rune(text), unicode.IsLetter) <= longestCode && !strings.ContainsAny(text, "%/")
}

// datePattern is compiled on first use, to spare the start.
var datePattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		month = `\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)` +
			`(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?`
		numeric = `\b\d{4}[-/.年]\d\d?[-/.月]\d\d?|\b\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d\b|\b\d\d?/\d\d?/\d\d\b`
		recent  = `\d ?[a-z]{1,7} ago\b|\b(?:to|yester|mon|tues|wednes|thurs|fri|satur|sun)day,? (?:at )?\d\d?:\d\d`
		spelled = month + ` \d{1,4}|\d(?:st|nd|rd|th)?[ -]` + month + `|\b\d\d?\.? \pL{3,10}\.? (?:19|20)\d\d\b`
	)
	return regexp.MustCompile(`(?i)` + numeric + "|" + spelled + "|" + recent)
})

// isDate is true of a text that is mostly a date, or a time since.
func isDate(text string) bool {
	const mostOtherBytes = 24
	return mentionsDate(text) && len(text)-len(datePattern().FindString(text)) <= mostOtherBytes
}

// mentionsDate is true of a short line with a date in it.
func mentionsDate(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) <= longestPhrase && strings.ContainsAny(text, "0123456789") && mayBeDate(text) &&
		datePattern().MatchString(text)
}

// dateSigns has a part of each date that is not all numbers.
var dateSigns = strings.Fields("19 20 ago day jan feb mar apr may jun jul aug sep oct nov dec 年 月")

// mayBeDate spares datePattern most prices and names, over which it took a quarter of the time for a list.
func mayBeDate(text string) bool {
	lower := strings.ToLower(text)
	return strings.Count(text, "-")+strings.Count(text, "/")+strings.Count(text, ".") >= 2 ||
		slices.ContainsFunc(dateSigns, func(sign string) bool { return strings.Contains(lower, sign) })
}

func isTime(n *dom.Node) bool {
	return n.Tag == atom.Time || n.Has("datetime") && !isStruck(n) && n.Tag != atom.Ins
}

// isStruck is false for nil.
func isStruck(n *dom.Node) bool {
	return n != nil && (n.Tag == atom.Del || n.Tag == atom.S || n.Tag == atom.Strike ||
		strings.Contains(n.Attr("style"), "line-through") || dom.IsCalled(n, "strike", "strikethrough", "through"))
}

// isRatingIcon is true of stars that say their number only to a screen reader.
func isRatingIcon(n *dom.Node) bool {
	label := n.Attr("aria-label")
	return len(label) <= longestPhrase && strings.ContainsFunc(label, unicode.IsDigit) &&
		dom.HasWord(label, "stars", "rated", "rating")
}

// isLigature is true of a word that a font draws as an icon.
func isLigature(n *dom.Node) bool {
	class := n.Attr("class")
	return strings.Contains(class, "material-icons") || strings.Contains(class, "material-symbols")
}

// withCents puts an amount on one line, and joins to it the cents that are raised or stand apart.
func withCents(text string) string {
	text = strings.TrimRight(dom.OneLine(text), separators)
	at := len(text) - len(" 99")
	if at > 1 && (text[at] == '^' || text[at] == ' ') && digitsOf(text[at:]) == text[at+1:] {
		switch whole := text[:at]; {
		case strings.HasSuffix(whole, "."):
			return whole + text[at+1:]
		case dom.IsDigit(whole[at-1]) && !strings.Contains(whole, "."):
			return whole + "." + text[at+1:]
		}
	}
	return strings.ReplaceAll(text, "^", "")
}

// trimSeparators drops what only parts some words from their neighbours. A minus sign stays.
func trimSeparators(text string) string {
	trimmed := strings.Trim(text, separators)
	switch opens, closes := strings.Count(trimmed, "("), strings.Count(trimmed, ")"); {
	case opens > closes:
		trimmed = strings.Trim(trimmed, separators+"(")
	case closes > opens:
		trimmed = strings.Trim(trimmed, separators+")")
	}
	if strings.HasPrefix(text, "-"+trimmed) && strings.ContainsFunc(trimmed, unicode.IsDigit) {
		return "-" + trimmed
	}
	return strings.TrimLeft(trimmed, ": ")
}

func isLabel(text string) bool {
	const longest, mostWords = 32, 4
	return len(text) <= longest && len(strings.Fields(text)) <= mostWords &&
		strings.ContainsFunc(text, unicode.IsLetter) &&
		!strings.ContainsAny(text, ":,\n")
}

// asKey spells a name in lower case, with its words joined by underscores.
func asKey(name string) string {
	var parted strings.Builder
	last := ' '
	for _, c := range name {
		if unicode.IsUpper(c) && unicode.IsLower(last) {
			parted.WriteByte(' ')
		}
		parted.WriteRune(unicode.ToLower(c))
		last = c
	}
	return strings.Join(strings.FieldsFunc(parted.String(), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !unicode.IsMark(c)
	}), "_")
}

func count[T any](items []T, wanted func(T) bool) (n int) {
	for _, item := range items {
		n += points(wanted(item))
	}
	return n
}

func points(isSo bool) int {
	if isSo {
		return 1
	}
	return 0
}

// around returns the node itself or its nearest ancestor that is wanted, or nil.
func around(n *dom.Node, wanted func(*dom.Node) bool) *dom.Node {
	if wanted(n) {
		return n
	}
	return dom.Enclosing(n, wanted)
}
