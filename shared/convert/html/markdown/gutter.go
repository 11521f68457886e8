package markdown

import (
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// This file finds the line numbers that highlighters set beside code. A name alone is never enough:
// what is dropped holds nothing but numbers.

// isLineNumber reports whether an element inside code numbers its lines.
func isLineNumber(n *dom.Node, class string) bool {
	if n.Chars == 0 {
		return false
	}
	isNamed := class == "ln" || class == "lnt" || class == "lnr" || namesLineNumbers(class) ||
		dom.HasDeclaration(n.Attr("style"), "user-select", "none") || strings.Contains(class, "select-none")
	// The element that holds all the code may be named after the numbers that it shows.
	isAllTheCode := n.Tag == atom.Code && n.Parent.Chars == n.Chars
	return isNamed && !isAllTheCode && holdsOnlyNumbers(n)
}

func namesLineNumbers(class string) bool {
	if len(class) < len("gutter") {
		return false
	}
	class = strings.ToLower(class)
	names := []string{"lineno", "linenum", "linenr", "line-num", "line_num", "line-no", "ln-num", "gutter", "blob-num", "-nums"}
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(class, name) })
}

func holdsOnlyNumbers(n *dom.Node) bool {
	return n.Find(dom.Unreadable, func(part *dom.Node) bool {
		return part.IsText && strings.TrimLeft(part.Data, "0123456789.:| \t\n\u00A0") != ""
	}) == nil
}

// isGutter reports whether a block is the column of line numbers that stands beside a block of code.
func isGutter(n *dom.Node, class string) bool {
	if n.Chars == 0 || n.Is(dom.TableCell) || !strings.Contains(class, "ine") && !strings.Contains(class, "gutter") || !namesLineNumbers(class) {
		return false
	}
	// Both a page's grid and the code's own wrapper can have such a name, so code must be a neighbour.
	const nearest = 4
	hasCode, count := false, 0
	for sibling := n.Parent.First; sibling != nil && count < nearest; sibling = sibling.Next {
		if !sibling.IsText {
			inner := dom.FirstElement(sibling)
			hasCode = hasCode || sibling != n && (sibling.Tag == atom.Pre || sibling.Tag == atom.Code || inner != nil && inner.Tag == atom.Pre)
			count++
		}
	}
	return hasCode && holdsOnlyNumbers(n)
}

// numberedCode gives the code of a table that has line numbers in one column and code in the other,
// either all in one row or a row for each line.
func (r *renderer) numberedCode(rows []*dom.Node) (code, language string, found bool) {
	var text strings.Builder
	for i, row := range rows {
		numbers := dom.FirstElement(row)
		if numbers == nil || numbers.Tag != atom.Td {
			return "", "", false
		}
		cell := numbers.Next
		if cell != nil && cell.IsBlank() {
			cell = cell.Next
		}
		if cell == nil || cell.Tag != atom.Td || nextWithText(cell) != nil || !holdsOnlyNumbers(numbers) {
			return "", "", false
		}
		pre := cell.Find(r.omit, dom.Tagged(atom.Pre))
		isNamed := namesLineNumbers(dom.ClassOf(numbers)) || numbers.Has("data-line-number")
		if !isNamed && (len(rows) > 1 || pre == nil || !countsUp(numbers.RawText(dom.Unreadable))) || isNamed && pre == nil && !namesCode(cell) {
			return "", "", false
		}
		if pre != nil && pre.Chars == cell.Chars {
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

func namesCode(cell *dom.Node) bool {
	class := dom.ClassOf(cell)
	return strings.Contains(class, "code") || strings.Contains(class, "line") || cell.Find(0, dom.Tagged(atom.Code)) != nil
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
