package code

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// This file reads one row of a listing: its line numbers, its signs and its code.

// The signs of a diff's lines. A header is a hunk's or a file's.
const (
	added, removed, unchanged, header = '+', '-', ' ', '@'
	// changed is added on the right of a side-by-side diff, and removed on the left.
	changed = '!'
)

// A line is one line of code, or several if a single cell holds them all.
type line struct {
	cell *dom.Node
	text string
	// number and sign are 0 where there is none.
	number int
	sign   byte
	// isMarked is set if the page draws the sign apart from the text. hasGutter is set by a named place for a number.
	isMarked, hasGutter bool
}

// A row holds one line, or two in a side-by-side diff, or none.
type row struct {
	lines []line
	// others are its parts that are not code, such as a review's comment or the commit in a blame.
	others []*dom.Node
}

// readCells reads a row whose numbers and code stand in cells of their own.
func readCells(tr *dom.Node) (r row) {
	var next line
	var mixed *dom.Node
	var visit func(parent *dom.Node)
	visit = func(parent *dom.Node) {
		for cell := range parent.Children(dom.Unreadable | dom.Hidden) {
			switch {
			case cell.IsText:
			case marksWords(cell):
				mixed = cell
			case isCodeCell(cell, next):
				next.cell = cell
				r.lines, next = append(r.lines, next), line{}
			case holdsOnlyNumbers(cell) && (cell.Is(dom.TableCell) || !holdsCodeCell(cell)), cell.Chars <= longestSign && signOf(cell) != 0:
				next.readGutter(cell)
			case !cell.Is(dom.TableCell) && holdsCodeCell(cell):
				visit(cell)
			default:
				r.others = append(r.others, cell)
			}
		}
	}
	visit(tr)
	for i := range r.lines {
		r.lines[i].readCode(tr, len(r.lines) == 1)
	}
	if mixed != nil {
		r.lines = append(r.lines, version(mixed, removed, added), version(mixed, added, removed))
	}
	if len(r.lines) > 2 {
		return row{others: []*dom.Node{tr}}
	}
	return r
}

// marksWords reports whether a cell is a line of a wiki's inline diff, which has the old and the new words in one.
func marksWords(cell *dom.Node) bool {
	if cell.Tag != atom.Td || cell.Keys != 0 && cell.Has("class") {
		return false
	}
	for child := range cell.Children(dom.Unreadable) {
		if child.Tag == atom.Span && strings.HasPrefix(dom.ClassOf(child), "diff-") && isChange(signByClass(child)) {
			return true
		}
	}
	return false
}

// version gives the old or the new line of such a cell, without the other's words.
func version(cell *dom.Node, sign, other byte) line {
	text := Text(cell, dom.Unreadable|dom.Hidden, func(part *dom.Node) (string, bool) { return "", signByClass(part) == other })
	return line{cell: cell, text: text, sign: sign, isMarked: text != ""}
}

func holdsCodeCell(n *dom.Node) bool {
	for child := range n.Children(dom.Unreadable) {
		if !child.IsText && isCodeCell(child, line{}) {
			return true
		}
	}
	return false
}

// isCodeCell judges a cell by its name, or after a line's number by what it holds.
func isCodeCell(cell *dom.Node, before line) bool {
	if namesGutter(cell) {
		return false
	}
	isNamed := cell.HasClass(func(class string) bool {
		switch class {
		case "lines", "line_content", "line-content", "diff-text-cell", "diff-context", "diff-addedline", "diff-deletedline",
			"ctx", "add", "del", "changed", "hunk", "head", "add_dark", "del_dark", "changed_dark", "ctx_dark":
			return true
		}
		return class == "code" || class == "source" && cell.First != nil && leadsItsCell(cell.First) || strings.HasSuffix(class, "-code") && cell.Is(dom.TableCell) && !isSignClass(class)
	})
	only := dom.OnlyChild(cell)
	return isNamed || (before.hasGutter || before.number > 0) && (cell.Looks(dom.KeepsSpace|dom.KeepsLines) ||
		only != nil && dom.IsCode(only) || cell.Is(dom.TableCell) && !holdsOnlyNumbers(cell) && holdsOneBlock(cell))
}

// holdsOneBlock reports whether all of a cell's text is in one pre.
func holdsOneBlock(cell *dom.Node) bool {
	pre := cell.Find(dom.Unreadable, dom.Tagged(atom.Pre))
	return pre != nil && pre.Chars == cell.Chars
}

func (l *line) readGutter(cell *dom.Node) {
	l.hasGutter = l.hasGutter || namesGutter(cell)
	cell.Walk(dom.Unreadable, func(n *dom.Node) bool {
		written := cmp.Or(n.Attr("data-line-number"), n.Attr("data-line-num"), n.Attr("data-linenumber"))
		l.hasGutter = l.hasGutter || written != ""
		if n.IsText && n.Chars > 0 {
			written = n.Data
		}
		l.number = cmp.Or(l.number, max(dom.LeadingNumber(written, 0), 0))
		return l.number == 0
	})
	if sign := signOf(cell); sign != 0 {
		l.sign, l.isMarked = sign, true
	}
}

// longestSign is the size of a minus sign in UTF-8.
const longestSign = 3

// signOf reads the sign in a cell that holds nothing else, whether it is text or an attribute that a rule draws.
func signOf(cell *dom.Node) (sign byte) {
	cell.Walk(dom.Unreadable, func(n *dom.Node) bool {
		written := drawnSign(n)
		if n.IsText {
			written = strings.TrimSpace(n.Data)
		}
		sign = cmp.Or(sign, signs[written])
		return n.Tag != atom.Button
	})
	return sign
}

var signs = map[string]byte{"+": added, "-": removed, "−": removed, " ": unchanged}

func drawnSign(n *dom.Node) string {
	return cmp.Or(n.Attr("data-type-marker"), n.Attr("data-code-marker"), n.Attr("data-marker"))
}

// readCode takes a line's text, and its sign from the cell or the wrappers inside it. A lone cell may have the row's.
func (l *line) readCode(row *dom.Node, isAlone bool) {
	var marker *dom.Node
	n := l.cell
	for depth := 0; n != nil && depth < 3; depth++ {
		sign := signs[drawnSign(n)]
		if n.Chars <= 1 && strings.Contains(dom.ClassOf(n), "text-marker") {
			marker, sign = n, signOf(n)
		}
		if sign != 0 && !l.isMarked {
			l.sign, l.isMarked = sign, true
		}
		l.number = cmp.Or(l.number, numberInID(n))
		// Classes further in mark the words that changed, or are a highlighter's.
		if depth == 0 || n.Tag == atom.Code {
			l.sign = cmp.Or(l.sign, signByClass(n))
		}
		n = firstPart(n)
	}
	if rowSign := signByClass(row); isAlone || rowSign == header {
		l.sign = cmp.Or(l.sign, rowSign)
	}
	holder := l.cell
	// The line breaks around a lone element are those of the page's source.
	if only := dom.OnlyChild(holder); only != nil && !only.IsText && !leadsItsCell(only) &&
		(isSourceBreak(holder.First) || isSourceBreak(only.Next)) {
		holder = only
	}
	text := Text(holder, dom.Unreadable|dom.Hidden, func(part *dom.Node) (string, bool) { return "", part == marker })
	l.text = strings.TrimSuffix(text, "\n")
	if l.cell.Chars == 0 && l.cell.First != nil && leadsItsCell(l.cell.First) {
		l.text = "" // It is all padding for a number that is not there.
	}
	if first := dom.FirstElement(l.cell); first != nil && isLineNumber(first, dom.ClassOf(first)) {
		l.readGutter(first)
		l.hasGutter = l.hasGutter || leadsItsCell(first)
		if first.Next != nil && first.Next.IsText && strings.HasPrefix(first.Next.Data, " ") {
			l.text = strings.TrimPrefix(l.text, " ")
		}
	}
}

func isSourceBreak(n *dom.Node) bool {
	return n != nil && n.IsBlank() && strings.Contains(n.Data, "\n")
}

// firstPart is the first child element, past any button.
func firstPart(n *dom.Node) *dom.Node {
	part := dom.FirstElement(n)
	for part != nil && part.Tag == atom.Button {
		part = dom.NextElement(part.Next)
	}
	return part
}

func isSignClass(class string) bool { return signInClass(class) != 0 }

func signByClass(n *dom.Node) (sign byte) {
	for class := range dom.Classes(dom.ClassOf(n)) {
		sign = cmp.Or(sign, signInClass(class))
	}
	return cmp.Or(sign, signInClass(n.Attr("data-line-type")))
}

// signInClass knows the classes of Gitea, GitHub, GitLab, MediaWiki, cgit, gitweb, hgweb and Shiki.
func signInClass(class string) byte {
	switch class {
	case "add", "added", "addition", "ins", "insert", "new", "add-code", "blob-code-addition", "diff-addedline":
		return added
	case "del", "delete", "deleted", "deletion", "rem", "remove", "removed", "old", "del-code", "blob-code-deletion", "diff-deletedline":
		return removed
	case "ctx", "same-code", "blob-code-context", "diff-context":
		return unchanged
	case "changed", "replace":
		return changed
	case "head", "header", "hunk", "match", "tag-code", "blob-code-hunk", "chunk_header", "extended_header", "from_file", "to_file":
		return header
	}
	return 0
}
