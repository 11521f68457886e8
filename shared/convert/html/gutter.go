package html

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"
)

// This file finds the line numbers that highlighters set beside code. A name alone is never enough:
// what is dropped holds nothing but numbers.

// isLineNumber reports whether an element inside code numbers its lines.
func isLineNumber(n *node, class string) bool {
	if n.chars == 0 {
		return false
	}
	isNamed := class == "ln" || class == "lnt" || class == "lnr" || namesLineNumbers(class) ||
		hasDeclaration(n.attr("style"), "user-select", "none") || strings.Contains(class, "select-none")
	// The element that holds all the code may be named after the numbers that it shows.
	isAllTheCode := n.tag == atom.Code && n.parent.chars == n.chars
	return isNamed && !isAllTheCode && holdsOnlyNumbers(n)
}

func namesLineNumbers(class string) bool {
	if len(class) < len("gutter") {
		return false
	}
	class = strings.ToLower(class)
	for _, name := range [...]string{"lineno", "linenum", "linenr", "line-num", "line_num", "line-no", "ln-num", "gutter", "blob-num", "-nums"} {
		if strings.Contains(class, name) {
			return true
		}
	}
	return false
}

func holdsOnlyNumbers(n *node) bool {
	return n.find(unreadable, func(part *node) bool {
		return part.isText && strings.TrimLeft(part.data, "0123456789.:| \t\n\u00A0") != ""
	}) == nil
}

// isGutter reports whether a block is the column of line numbers that stands beside a block of code.
func isGutter(n *node, class string) bool {
	if n.chars == 0 || n.is(tableCell) || !strings.Contains(class, "ine") && !strings.Contains(class, "gutter") || !namesLineNumbers(class) {
		return false
	}
	// Both a page's grid and the code's own wrapper can have such a name, so code must be a neighbour.
	const nearest = 4
	hasCode, count := false, 0
	for sibling := n.parent.first; sibling != nil && count < nearest; sibling = sibling.next {
		if !sibling.isText {
			inner := firstElement(sibling)
			hasCode = hasCode || sibling != n && (sibling.tag == atom.Pre || sibling.tag == atom.Code || inner != nil && inner.tag == atom.Pre)
			count++
		}
	}
	return hasCode && holdsOnlyNumbers(n)
}

// numberedCode gives the code of a table that has line numbers in one column and code in the other,
// either all in one row or a row for each line.
func (r *renderer) numberedCode(rows []*node) (code, language string, found bool) {
	var text strings.Builder
	for i, row := range rows {
		numbers := firstElement(row)
		if numbers == nil || numbers.tag != atom.Td {
			return "", "", false
		}
		cell := numbers.next
		if cell != nil && cell.isBlank() {
			cell = cell.next
		}
		if cell == nil || cell.tag != atom.Td || nextWithText(cell) != nil || !holdsOnlyNumbers(numbers) {
			return "", "", false
		}
		pre := cell.find(r.omit, tagged(atom.Pre))
		isNamed := namesLineNumbers(classOf(numbers)) || numbers.has("data-line-number")
		if !isNamed && (len(rows) > 1 || pre == nil || !countsUp(numbers.rawText(unreadable))) || isNamed && pre == nil && !namesCode(cell) {
			return "", "", false
		}
		if pre != nil && pre.chars == cell.chars {
			cell = pre
		}
		if i == 0 {
			language = codeLanguage(cell)
		}
		text.WriteString(strings.TrimSuffix(r.codeText(cell), "\n"))
		text.WriteByte('\n')
	}
	return text.String(), language, len(rows) > 0
}

func namesCode(cell *node) bool {
	class := classOf(cell)
	return strings.Contains(class, "code") || strings.Contains(class, "line") || cell.find(0, tagged(atom.Code)) != nil
}

// countsUp reports whether a text is a run of consecutive numbers.
func countsUp(text string) bool {
	previous := -1
	for field := range strings.FieldsSeq(text) {
		number, err := strconv.Atoi(field)
		if err != nil || previous >= 0 && number != previous+1 {
			return false
		}
		previous = number
	}
	return previous >= 0
}
