package layout

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

func classOf(c rune) bidi.Class {
	properties, _ := bidi.LookupRune(c)
	return properties.Class()
}

func isRightToLeft(c rune) bool {
	const firstHebrew = 0x590
	return c >= firstHebrew && (classOf(c) == bidi.R || classOf(c) == bidi.AL)
}

// rightToLeftBalance is the number of right-to-left letters less the number of other letters.
func rightToLeftBalance(text string) int {
	balance := 0
	for _, c := range text {
		if isRightToLeft(c) {
			balance++
		} else if unicode.IsLetter(c) {
			balance--
		}
	}
	return balance
}

// visualOrder turns round the letters of a right-to-left ligature, to stand as the rest of its line does.
func visualOrder(text string) string {
	const longestLetter = 2
	if len(text) <= longestLetter || !strings.ContainsFunc(text, isRightToLeft) {
		return text
	}
	letters := []rune(text)
	first, end := slices.IndexFunc(letters, isRightToLeft), len(letters)
	for !isRightToLeft(letters[end-1]) && classOf(letters[end-1]) != bidi.NSM {
		end--
	}
	slices.Reverse(letters[first:end])
	if strings.TrimSpace(string(letters[end:])) == "" {
		return string(letters[end:]) + string(letters[:end])
	}
	return string(letters)
}

// A letter is a character of a line, with the span that it is from and its level in Unicode's bidirectional algorithm.
type letter struct {
	char        rune
	span, level int
}

// logicalOrder puts a line that runs from left to right into the order of reading. It undoes Unicode's
// bidirectional algorithm, which the libraries only apply.
func logicalOrder(line Text, inRightToLeftPage bool) Text {
	has := func(is func(rune) bool) bool {
		return slices.ContainsFunc(line, func(s Span) bool { return strings.ContainsFunc(s.Text, is) })
	}
	// A label such as "3." has no direction of its own.
	isLabel := inRightToLeftPage && len(line) == 1 && strings.HasPrefix(line[0].Text, ".") && !has(unicode.IsLetter)
	if !isLabel && !has(isRightToLeft) {
		return line
	}
	var letters []letter
	for i, span := range line {
		for _, c := range span.Text {
			letters = append(letters, letter{char: c, span: i})
		}
	}
	assignLevels(letters, inRightToLeftPage || rightToLeftBalance(line.String()) > 0)
	for level := 2; level > 0; level-- {
		for start := 0; start < len(letters); start++ {
			end := start
			for end < len(letters) && letters[end].level >= level {
				end++
			}
			slices.Reverse(letters[start:end])
			start = end
		}
	}
	mirrorBrackets(letters)
	var text textBuilder
	for _, l := range letters {
		span := line[l.span]
		span.Text = string(l.char)
		text.add(span)
	}
	return text.finish()
}

// assignLevels gives level 1 to what reads from right to left, and 2 to what reads the other way within that.
func assignLevels(letters []letter, isRightToLeftLine bool) {
	const neutral, latin, reversed, number = 0, 1, 2, 3
	kinds := make([]int, len(letters)+1)
	isDigit := func(i int) bool { return 0 <= i && i < len(letters) && unicode.IsDigit(letters[i].char) }
	for i, l := range slices.Backward(letters) {
		switch class := classOf(l.char); {
		case class == bidi.L:
			kinds[i] = latin
		case class == bidi.R, class == bidi.AL:
			kinds[i] = reversed
		case class == bidi.NSM && kinds[i+1] == reversed:
			kinds[i] = reversed
		case isDigit(i), (class == bidi.CS || class == bidi.ES) && isDigit(i-1) && isDigit(i+1),
			class == bidi.ET && (isDigit(i-1) || isDigit(i+1)):
			kinds[i] = number
		}
	}
	outer, latinLevel := latin, 0
	if isRightToLeftLine {
		outer, latinLevel = reversed, 2
	}
	// Each stretch between two letters takes their direction if they agree, and else that of the line.
	before, start := outer, 0
	for end, after := range kinds {
		if end == len(letters) {
			after = outer
		} else if after == neutral || after == number {
			continue
		}
		// A number goes with the Latin word to its left, as in "Windows 10".
		latinUntil := start
		if before == latin && isRightToLeftLine {
			for i := start; i < end && (kinds[i] == number || i == start); i++ {
				if kinds[i] == number {
					latinUntil = i + 1
				}
			}
		}
		isReversed := before == after && after == reversed || before != after && outer == reversed
		for i := start; i < min(end+1, len(letters)); i++ {
			switch {
			case i == end && after == reversed:
				letters[i].level = 1
			case i == end || !isReversed || i < latinUntil:
				letters[i].level = latinLevel
			case kinds[i] == number:
				letters[i].level = 2
			default:
				letters[i].level = 1
			}
		}
		before, start = after, end+1
	}
}

// mirrorBrackets mirrors right-to-left brackets that open the wrong way. Some programs record a bracket's
// meaning, and others its shape.
func mirrorBrackets(letters []letter) {
	const brackets = "()[]{}"
	place := func(l letter) int {
		if l.level != 1 {
			return -1
		}
		return strings.IndexRune(brackets, l.char)
	}
	// A true opening bracket has a space before it and none after it.
	wrong := 0
	for i, l := range letters {
		if place(l) < 0 {
			continue
		}
		spaceBefore, spaceAfter := i == 0 || letters[i-1].char == ' ', i+1 == len(letters) || letters[i+1].char == ' '
		if isOpening := place(l)%2 == 0; spaceBefore != spaceAfter && isOpening == spaceAfter {
			wrong++
		} else if spaceBefore != spaceAfter {
			wrong--
		}
	}
	for i, l := range letters {
		if wrong > 0 && place(l) >= 0 {
			letters[i].char = rune(brackets[place(l)^1])
		}
	}
}

// readsBackwards reports whether words are mostly in a script that runs against the rest of the page.
func (a *arranger) readsBackwards(words []*word) bool {
	balance := 0
	for _, w := range words {
		balance += rightToLeftBalance(w.text)
	}
	return balance != 0 && balance > 0 != a.isMirrored
}

// orderColumns puts first the column that a table's own script starts with.
func (a *arranger) orderColumns(table *Block, words []*word) {
	if a.readsBackwards(words) && !a.isMirrored {
		for _, row := range table.Rows {
			slices.Reverse(row)
		}
	}
}
