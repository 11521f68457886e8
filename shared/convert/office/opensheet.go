package office

import (
	"cmp"
	"strings"

	"foura-mcp/shared/convert/xmltree"
)

// An odfSheet is a sheet that is being read.
type odfSheet struct {
	*grid
	reader   *odfReader
	next     position
	comments []odfComment
	// extras are the charts, pictures and text boxes.
	extras    []*xmltree.Node
	hasHidden bool
}

type odfComment struct {
	at   position
	text string
}

func (o *odfReader) sheet(r *xmltree.Reader, f *flow) {
	s := &odfSheet{grid: newGrid(), reader: o}
	s.readRows(r)
	if s.hasHidden {
		o.note(hiddenCellsNote, o.TotalPages)
	}
	o.isCut = s.isFull()
	o.writeSheet(f, o.TotalPages, s.grid)
	for _, comment := range s.comments {
		o.cellComment(comment.at.String(), s.cells[comment.at], comment.text)
	}
	for _, extra := range s.extras {
		o.block(f, extra)
	}
	f.end()
}

func (s *odfSheet) readRows(r *xmltree.Reader) {
	for n := range r.Children() {
		s.hasHidden = s.hasHidden || n.Attr("visibility") == "collapse" || n.Attr("visibility") == "filter"
		switch {
		case s.isFull():
			return
		case n.Name == "table-row":
			s.readRow(r.Fill(n))
		case n.Name == "shapes":
			s.addExtra(r.Fill(n))
		default:
			s.readRows(r)
		}
	}
}

// readRow takes the text that the sheet shows, which the file holds beside each value.
func (s *odfSheet) readRow(row *xmltree.Node) {
	rows := max(row.Int("number-rows-repeated", 1), 1)
	s.next.column = 0
	for cell := range row.Elements() {
		at, columns := s.next, max(cell.Int("number-columns-repeated", 1), 1)
		s.next.column += columns
		var lines []string
		for n := range cell.Elements() {
			switch n.Name {
			case "p":
				lines = append(lines, s.reader.plainText(n))
			case "annotation":
				s.addComment(at, n)
			default:
				s.addExtra(n)
			}
		}
		text := strings.TrimSpace(strings.Join(lines, "\n"))
		if lines == nil {
			// Some programs save only the value, and leave its text to the viewer.
			text = cmp.Or(cell.Attr("value"), cell.Attr("date-value"), cell.Attr("time-value"), cell.Attr("boolean-value"), cell.Attr("string-value"))
		}
		for i := 0; text != "" && i < rows*columns && !s.isFull(); i++ {
			s.set(position{at.row + i/columns, at.column + i%columns}, text)
		}
		s.link(at, cell.Find("a").Attr("href"))
		s.setFont(at, s.reader.styles[cell.Attr("style-name")])
		last := position{at.row + cell.Int("number-rows-spanned", 1) - 1, at.column + cell.Int("number-columns-spanned", 1) - 1}
		if last != at && text != "" && !s.isFull() {
			s.merges = append(s.merges, area{at, last})
		}
	}
	s.next.row += rows
}

// Comments and extras count towards the size of the grid, which bounds them.
func (s *odfSheet) addComment(at position, n *xmltree.Node) {
	const overhead = 64
	text := byline(n.Child("creator").Line(), n.Child("date").Text()) + s.reader.plainText(n)
	s.comments = append(s.comments, odfComment{at, text})
	s.size += overhead + len(text)
}

func (s *odfSheet) addExtra(n *xmltree.Node) {
	const perNode = 64
	s.extras = append(s.extras, n)
	s.size += perNode * countNodes(n)
}

func countNodes(n *xmltree.Node) int {
	count := 1
	for _, child := range n.Children {
		count += countNodes(child)
	}
	return count
}
