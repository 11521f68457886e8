package code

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
		dom.HasDeclaration(n.Attr("style"), "user-select", "none") || strings.Contains(class, "select-none") ||
		linksToOwnNumber(n) || leadsItsCell(n)
	// The element that holds all the code may be named after the numbers that it shows.
	isAllTheCode := n.Tag == atom.Code && n.Parent.Chars == n.Chars
	return isNamed && !isAllTheCode && holdsOnlyNumbers(n)
}

// linksToOwnNumber knows a line's number that is the link to that line.
func linksToOwnNumber(n *dom.Node) bool {
	return n.Tag == atom.A && n.First.IsText && n.Attr("id") == n.First.Data && n.Attr("href") == "#"+n.First.Data
}

// leadsItsCell knows a padded number that links to its own line, at the start of the cell that has the code.
func leadsItsCell(n *dom.Node) bool {
	return n.Tag == atom.A && n.Parent.Tag == atom.Td && n == n.Parent.First && !dom.LeavesPage(n) &&
		n.First != nil && strings.HasPrefix(n.First.Data, " ") && holdsOnlyNumbers(n)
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

// IsGutter reports whether a block is the column of line numbers that stands beside a block of code.
func IsGutter(n *dom.Node, class string) bool {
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

// namesGutter reports whether a cell is called a place for a line's number.
func namesGutter(cell *dom.Node) bool {
	class := dom.ClassOf(cell)
	return namesLineNumbers(class) || strings.Contains(class, "lines-num") || cell.Has("data-line-number")
}

const firstLineAttribute = "data-first-line"

// FirstLine is the number of the first line in a block of code, or 0 if the page does not number them.
func FirstLine(block *dom.Node) int {
	number := max(dom.LeadingNumber(block.Attr(firstLineAttribute), 0), 0)
	for n := dom.FirstElement(block); n != nil && number == 0 && n.Parent.First.Chars <= n.Chars; n = dom.FirstElement(n) {
		number = numberInID(n)
	}
	return number
}

// numberInID reads the ids that forges give to lines, such as "L12" and "LC12", or a bare number.
func numberInID(n *dom.Node) int {
	digits, isLine := strings.CutPrefix(n.Attr("id"), "L")
	if !isLine && (n.Chars == 0 || !linksToOwnNumber(n)) {
		return 0
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(digits, "C"))
	return max(number, 0)
}
