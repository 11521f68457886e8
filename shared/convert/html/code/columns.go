package code

import (
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// readColumns reads a diff that is one row of a table, with a pre for each column: numbers, signs and one or two texts.
// Only their places tie the lines of one column to those of the next. It returns nil for any other row.
func readColumns(tr *dom.Node) (rows []row) {
	var marks []string
	var texts [][]string
	for cell := range tr.Children(dom.Unreadable) {
		if cell.IsBlank() || cell.Chars == 0 && !dom.IsCalled(cell, "difftxt") {
			continue
		}
		pre := dom.FirstElement(cell)
		if pre == nil || pre.Tag != atom.Pre || pre.Chars != cell.Chars || !dom.IsCalled(cell, "diffln", "diffsep", "difftxt") {
			return nil
		}
		text := strings.TrimPrefix(Text(pre, dom.Unreadable|dom.Hidden, nil), "\n")
		lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		if dom.IsCalled(cell, "diffsep") {
			marks = lines
		} else if dom.IsCalled(cell, "difftxt") {
			texts = append(texts, lines)
		}
	}
	if marks == nil || len(texts) == 0 || len(texts) > 2 {
		return nil
	}
	before, after := texts[0], texts[len(texts)-1]
	for i := range max(len(before), len(after), len(marks)) {
		one := func(column []string, sign byte) line {
			return line{cell: tr, text: lineAt(column, i), sign: sign, isMarked: true}
		}
		switch strings.TrimSpace(lineAt(marks, i)) {
		case "+", ">":
			rows = append(rows, row{lines: []line{one(after, added)}})
		case "-", "<":
			rows = append(rows, row{lines: []line{one(before, removed)}})
		case "|":
			rows = append(rows, row{lines: []line{one(before, removed), one(after, added)}})
		default:
			rows = append(rows, row{lines: []line{one(before, unchanged)}})
		}
	}
	return rows
}

func lineAt(column []string, index int) string {
	if index < len(column) {
		return column[index]
	}
	return ""
}
