// Package code finds the source files and diffs that pages lay out as tables or rows, and gives the text of code.
package code

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// Restate turns each listing on a page into plain pre elements, with whatever interrupts it between them.
func Restate(doc *dom.Page) {
	const mostReadings = 2
	r := restater{budget: mostReadings * int(doc.Body.Chars)}
	r.visit(doc.Body)
	if r.hasChanged {
		doc.Resurvey()
	}
}

type restater struct {
	hasChanged bool
	// budget is how much more text may be read in vain, since what looks like a listing can nest.
	budget int
	// wholeFile is a text area that a forge lays over the lines of a file, of which it may draw only the first.
	wholeFile *dom.Node
}

func (r *restater) visit(n *dom.Node) {
	switch {
	case n.IsText, n.Chars == 0, n.Tag == atom.Math, n.Tag == atom.A, n.Tag == atom.Nav:
		return
	case n.Tag == atom.Pre:
		if n.Has("readonly") {
			r.wholeFile = n
		}
		// A highlighter may mark the lines that a snippet adds or removes, and leave their signs to a style sheet.
		if inner := dom.OnlyChild(n); inner != nil && inner.Tag == atom.Code && holdsSignedLine(inner) {
			r.replace(n, readRows(inner), true)
		}
		return
	case n.Tag == atom.Table && r.budget > 0 && mayListCode(n) && r.replaceIfListing(n, readTable(n)),
		n.Tag != atom.Table && r.budget > 0 && holdsLines(n) && r.replaceIfListing(n, readRows(n)):
		return
	case r.budget > 0 && r.isPreformatted(n):
		r.replace(n, []row{{lines: []line{{cell: n, text: Text(n, dom.Unreadable|dom.Hidden, nil)}}}}, false)
		return
	}
	for child := range n.Children(dom.Unreadable) {
		r.visit(child)
	}
}

// isPreformatted reports whether a style shows an element's lines and indentation, as it does those of a pre.
func (r *restater) isPreformatted(n *dom.Node) bool {
	if !n.Looks(dom.KeepsSpace|dom.KeepsLines) || n.Is(dom.Heading|dom.TableRowGroup) || n.Tag == atom.Tr || n.Tag == atom.Body {
		return false
	}
	// Only its own text is looked at, so that the search is made once for each text.
	hasBreak := false
	for child := range n.Children(dom.Unreadable) {
		if child.Is(dom.Block) {
			return false
		}
		isInner := child.Tag == atom.Br || child.IsText && strings.Contains(child.Data, "\n")
		hasBreak = hasBreak || isInner
	}
	if !hasBreak {
		return false
	}
	r.budget -= int(n.Chars)
	text := strings.TrimSpace(n.RawText(dom.Unreadable))
	if n.Looks(dom.KeepsSpace) {
		return strings.Contains(text, "\n")
	}
	// Much prose is set to keep its line breaks, but not with indentation. The source's own indents every line.
	isIndented := strings.Contains(text, "\n  ") || strings.Contains(text, "\n\t")
	return isIndented && n.Linked == 0 && !strings.HasPrefix(n.RawText(dom.Unreadable), "\n ") && !dom.EndsSentence(text)
}

// mayListCode looks at the first rows of a table only, since most tables are not listings.
func mayListCode(table *dom.Node) bool {
	const sample = 10 // A diff may begin with its columns, the two versions' names and a hunk's.
	seen, hasCode := 0, false
	eachRow(table, func(tr *dom.Node) bool {
		seen++
		hasCode = len(readCells(tr).lines) > 0 || readColumns(tr) != nil
		return !hasCode && seen < sample
	})
	return hasCode
}

func eachRow(table *dom.Node, visit func(*dom.Node) bool) bool {
	for child := range table.Children(dom.Unreadable) {
		if child.Is(dom.TableRowGroup) && !eachRow(child, visit) || !child.Is(dom.TableRowGroup) && !child.IsBlank() && !visit(child) {
			return false
		}
	}
	return true
}

func readTable(table *dom.Node) (rows []row) {
	eachRow(table, func(tr *dom.Node) bool {
		switch {
		case tr.Parent.Tag == atom.Thead && (dom.IsCalled(tr.Parent, "sr", "hidden") || tr.Parent.Marked(dom.Hidden)):
		case tr.Marked(dom.Hidden) || tr.Tag != atom.Tr:
			rows = append(rows, row{others: []*dom.Node{tr}})
		default:
			if columns := readColumns(tr); columns != nil {
				rows = append(rows, columns...)
			} else {
				rows = append(rows, readCells(tr))
			}
		}
		return true
	})
	return rows
}

// holdsLines reports whether one of an element's first children is a line of code.
func holdsLines(n *dom.Node) bool {
	const sample = 3
	if n.Linked > n.Chars/2 || n.First.Next == nil && n.First.IsText {
		return false
	}
	child := dom.FirstElement(n)
	for i := 0; i < sample && child != nil; i++ {
		if isLine(child) {
			return true
		}
		child = dom.NextElement(child.Next)
	}
	return false
}

func holdsSignedLine(code *dom.Node) bool {
	for child := range code.Children(dom.Unreadable) {
		if child.Keys != 0 && child.HasClass(isLineClass) && isChange(signByClass(child)) {
			return true
		}
	}
	return false
}

func isChange(sign byte) bool { return sign == added || sign == removed || sign == changed }

// isLine reports whether an element may be one line of a listing.
func isLine(n *dom.Node) bool {
	if n.Tag != atom.Div && n.Tag != atom.Li && (n.Tag != atom.Span || n.Parent.Tag != atom.Code) {
		return false
	}
	if n.Tag != atom.Span && !n.Marked(dom.HoldsVerbatim|dom.HoldsHeading|dom.HoldsReference) {
		only := dom.OnlyChild(n)
		if n.Looks(dom.KeepsSpace) || only != nil && (only.Tag == atom.Code || only.Looks(dom.KeepsSpace)) {
			return true
		}
	}
	return n.Keys != 0 && n.HasClass(func(class string) bool {
		switch class {
		case "diff", "line_holder", "head", "hunk", "ctx", "add", "del":
			return true
		}
		return isLineClass(class) || namesCodeLine(class)
	})
}

// namesCodeLine knows the classes that stand for nothing but a line of code.
func namesCodeLine(class string) bool {
	switch class {
	case "pre", "code-line", "token-line", "cm-line", "ace_line", "view-line", "react-code-text", "li1", "li2":
		return true
	}
	return false
}

// readRows reads a listing whose lines are the children of one element.
func readRows(container *dom.Node) (rows []row) {
	var last *dom.Node
	for child := range container.Children(dom.Unreadable) {
		isEmptyLine := child.First == nil && last != nil && child.Tag == last.Tag && dom.ClassOf(child) == dom.ClassOf(last)
		switch {
		case child.IsBlank():
		case child.Marked(dom.Hidden) || child.IsText:
			rows = append(rows, row{others: []*dom.Node{child}})
		case dom.IsCalled(child, "block") && dom.IsCalled(child, "chunk"):
			// gitweb sets the old lines beside the new ones, and gives what is unchanged on both sides.
			for side := range child.Children(dom.Unreadable) {
				if !dom.IsCalled(child, "ctx") || dom.IsCalled(side, "old") {
					rows = append(rows, readRows(side)...)
				}
			}
		case !isEmptyLine && !isLine(child):
			rows = append(rows, row{others: []*dom.Node{child}})
		case strings.Contains(dom.ClassOf(child), "line_holder"):
			rows = append(rows, readCells(child))
		default:
			last = child
			l := line{cell: child}
			l.readCode(child, true)
			rows = append(rows, row{lines: []line{l}})
		}
	}
	return rows
}

// replaceIfListing asks for more than a name, since a table of data can have a number and a code too.
func (r *restater) replaceIfListing(n *dom.Node, rows []row) bool {
	r.budget -= int(n.Chars)
	var lines, others, changes, signed, counted, last int
	var isNamed, isIndented, isMarked, keepsSpace bool
	for _, row := range rows {
		if len(row.lines) == 0 && slices.ContainsFunc(row.others, func(n *dom.Node) bool { return n.Chars > 0 }) {
			others++
		}
		for _, l := range row.lines {
			lines++
			if isChange(l.sign) {
				changes++
			}
			if l.startsWithSign() {
				signed++
			}
			if l.number == last+1 || last == 0 && l.number > 0 {
				counted++
			}
			last = l.number
			isNamed = isNamed || l.hasGutter || l.cell.HasClass(namesCodeLine)
			isMarked = isMarked || l.isMarked && isChange(l.sign)
			isIndented = isIndented || strings.HasPrefix(l.text, "  ") || strings.HasPrefix(l.text, "\t")
			keepsSpace = keepsSpace || l.cell.Looks(dom.KeepsSpace) && !l.cell.Marked(dom.HoldsPicture) || holdsOneBlock(l.cell)
		}
	}
	isDiff := changes > 0 && (isMarked || isNamed || signed == changes)
	isTable := n.Tag == atom.Table
	isSource := isNamed && (isTable || lines > 1) || isTable && counted == lines && (keepsSpace || isIndented) && others == 0 ||
		!isTable && lines > 1 && others == 0 && (isIndented && n.Linked == 0 || keepsSpace && n.Linked == 0)
	if lines < others || !isDiff && !isSource || !isDiff && slices.ContainsFunc(rows, func(r row) bool { return len(r.lines) > 1 }) {
		return false
	}
	r.replace(n, rows, isDiff)
	return true
}

func (l line) startsWithSign() bool {
	return (l.sign == added || l.sign == removed) && !l.isMarked && l.text != "" && l.text[0] == l.sign
}

// replace gives n a pre for each run of lines.
func (r *restater) replace(n *dom.Node, rows []row, isDiff bool) {
	var parts []*dom.Node
	var run []row
	flush := func() {
		if len(run) > 0 && isDiff {
			parts = append(parts, newBlock(diffText(run, n), "diff", 0))
		} else if len(run) > 0 {
			parts = append(parts, r.sourceBlock(run))
		}
		run = nil
	}
	for _, row := range rows {
		for i, other := range row.others {
			// Both sides of a diff may say the same, such as "Line 12:".
			if other.Chars > 0 && (i == 0 || !isSameText(other, row.others[i-1])) {
				flush()
				parts = append(parts, other)
			}
		}
		if len(row.lines) > 0 {
			run = append(run, row)
		}
	}
	flush()
	for _, part := range parts {
		part.Walk(0, func(inner *dom.Node) bool {
			isTablePart := inner.Tag == atom.Tr || inner.Is(dom.TableCell)
			if isTablePart {
				inner.Tag = atom.Div
			}
			return isTablePart
		})
	}
	if !n.Is(dom.TableCell) && n.Tag != atom.Li && n.Tag != atom.Dd && n.Tag != atom.Main && n.Tag != atom.Body {
		n.Tag = atom.Div
	}
	n.SetChildren(parts...)
	r.hasChanged = true
}

func isSameText(a, b *dom.Node) bool {
	return a.Chars == b.Chars && a.RawText(dom.Unreadable) == b.RawText(dom.Unreadable)
}

func (r *restater) sourceBlock(rows []row) *dom.Node {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(row.lines[0].text)
		text.WriteByte('\n')
	}
	first, whole := rows[0].lines[0], text.String()
	if r.wholeFile != nil && r.wholeFile.First != nil && first.number == 1 && strings.HasPrefix(r.wholeFile.First.Data, first.text) {
		whole = r.wholeFile.First.Data
		r.wholeFile.SetChildren()
	}
	return newBlock(whole, Language(cmp.Or(first.cell.Find(dom.Unreadable, dom.Tagged(atom.Pre)), first.cell)), first.number)
}

func newBlock(text, language string, firstLine int) *dom.Node {
	pre := dom.NewElement(atom.Pre, dom.NewText(text))
	if language != "" {
		pre.SetAttr("class", "language-"+language)
	}
	if firstLine > 0 {
		pre.SetAttr(firstLineAttribute, strconv.Itoa(firstLine))
	}
	return pre
}

// diffText writes rows as a unified diff. In each run of changes, what was removed comes before what was added.
func diffText(rows []row, around *dom.Node) string {
	var text, additions strings.Builder
	// Some forges put the sign in the text of every line, and others in none.
	hasSigns, hasNames := true, false
	for _, r := range rows {
		for _, l := range r.lines {
			hasSigns = hasSigns && (!isChange(l.sign) || l.startsWithSign())
			hasNames = hasNames || l.sign == header && !strings.HasPrefix(l.text, "@@") && strings.Contains(l.text, "/")
		}
	}
	if !hasNames {
		text.WriteString(fileNames(around))
	}
	for _, r := range rows {
		for _, l := range r.unified() {
			to := &text
			if l.sign == added && len(r.lines) > 1 {
				to = &additions
			} else if l.sign != removed {
				text.WriteString(additions.String())
				additions.Reset()
			}
			switch {
			case l.sign == header:
				l.text = strings.ReplaceAll(strings.TrimSpace(l.text), "\n\n", "\n")
			case !hasSigns:
				to.WriteByte(cmp.Or(l.sign, unchanged))
			}
			if l.sign != header || l.text != "" {
				to.WriteString(l.text + "\n")
			}
		}
	}
	return text.String() + additions.String()
}

// unified gives the lines of a row as they would stand one below the other.
func (r row) unified() []line {
	if len(r.lines) == 1 {
		return r.lines
	}
	left, right := r.lines[0], r.lines[1]
	if left.sign == header || !isChange(left.sign) && !isChange(right.sign) && left.text == right.text {
		return r.lines[:1]
	}
	left.sign, right.sign = removed, added
	// The empty half of a row has no number, unlike an empty line.
	return slices.DeleteFunc([]line{left, right}, func(l line) bool { return l.text == "" && l.number == 0 && !l.isMarked })
}

// fileNames gives a diff's header, if one of the elements around it says which file it is of.
func fileNames(n *dom.Node) string {
	const farthest = 6
	var before, after string
	for i := 0; i < farthest && n != nil && before == ""; i, n = i+1, n.Parent {
		label, isLabel := strings.CutPrefix(n.Attr("aria-label"), "Diff for: ")
		if !isLabel {
			label = ""
		}
		before = n.Attr("data-old-filename")
		after = cmp.Or(n.Attr("data-new-filename"), after, n.Attr("data-path"), n.Attr("data-tagsearch-path"), label)
	}
	if after == "" {
		return ""
	}
	return "--- a/" + dom.OneLine(cmp.Or(before, after)) + "\n+++ b/" + dom.OneLine(after) + "\n"
}
