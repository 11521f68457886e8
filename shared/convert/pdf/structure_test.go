package pdf_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

// withBold adds the font /B to a document that pages made.
func withBold(source []byte) []byte {
	return bytes.Replace(source, []byte("/Font<<"), []byte("/Font<</B<</BaseFont/Helvetica-Bold>>"), 1)
}

func bold(drawn string) string { return strings.ReplaceAll(drawn, "BT/F", "BT/B") }

func headingsIn(t *testing.T, source []byte) (texts []string) {
	t.Helper()
	for _, heading := range mustRead(t, withBold(source), document.Options{}).Headings {
		texts = append(texts, heading.Text)
	}
	return texts
}

func TestHeadingsByStyle(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{bold(at(50, 290, "Winter rye")), "Winter rye"},
		{at(50, 290, "WINTER RYE"), "WINTER RYE"},
		{"q 0 0.4 0.8 rg " + at(50, 290, "Winter rye") + "Q ", "Winter rye"},
		{at(50, 290, "2.1 Winter rye"), "2.1 Winter rye"},
		{bold(lines(50, 278, "2.1 Winter rye and the other grains", "that are sown late")),
			"2.1 Winter rye and the other grains that are sown late"},
		{sized(16, 90, 262, "Winter Rye and") + sized(16, 100, 288, "Other Grains"), "Winter Rye and Other Grains"},
		{sized(30, 50, 255, "4") + sized(16, 50, 288, "Winter rye"), "4 Winter rye"},
		{at(50, 290, "Winter rye"), ""},
		{bold(at(50, 290, "Table 3: Winter rye")), ""},
		{bold(at(50, 290, "Do not sow it early.")), ""},
		{bold(at(50, 298, "Winter rye.")) + at(108, 298, "It is sown late, and then"), ""},
		{bold(cells(260, "Grain", "Sacks")) + cells(274, "Rye", "4") + cells(288, "Oats", "5"), ""},
	} {
		source := pages("", "", "", lines(50, 170, leftColumn...)+c.content+lines(50, 310, rightColumn...))
		if got := strings.Join(headingsIn(t, source), "|"); got != c.want {
			t.Errorf("got %q, want %q, from\n%s", got, c.want, c.content)
		}
	}
}

func TestTagsComeBeforeStyles(t *testing.T) {
	const tree = "/StructTreeRoot<</RoleMap<</Chapter/H1>>/ParentTree<</Kids[<</Nums[7[<</S/Chapter>><</S/Span/P<</S/H2>>>><</S/P>>]]>>]>>>>"
	tagged := func(id int, content string) string { return fmt.Sprintf("/P<</MCID %d>>BDC %s EMC ", id, content) }
	source := pages(tree, "", "/StructParents 7", tagged(0, at(50, 200, "Grains"))+tagged(1, at(50, 212, "Rye"))+
		tagged(2, lines(50, 224, rightColumn...)+sized(20, 50, 320, "A Large Quotation")))
	check(t, document.Markdown, []example{
		{"tagged", source, "# Grains\n\n## Rye\n\n" + strings.Join(rightColumn, " ") + "\n\nA Large Quotation"},
	})
}

func TestRunningHeadsComeOnce(t *testing.T) {
	var contents []string
	for i := range 3 {
		contents = append(contents, "", at(50, 30, "Mill accounts")+at(50, 70, fmt.Sprint("Invoice 100", i))+
			lines(50, 300, rightColumn...)+at(300, 780, fmt.Sprint("- ", 41+i, " -")))
	}
	for isWhole, want := range map[bool][]int{false: {1, 3, 0}, true: {3, 3, 3}} {
		text := string(mustRead(t, pages("", "", contents...),
			document.Options{Format: document.Text, FullPage: isWhole}).Text)
		got := []int{strings.Count(text, "Mill accounts"), strings.Count(text, "Invoice 100"), strings.Count(text, "- 4")}
		if !slices.Equal(got, want) {
			t.Errorf("full_page %v: got\n%s", isWhole, text)
		}
	}
}

func TestTablesKeepTheirHeadersAndRows(t *testing.T) {
	const header, first, second = "| Clay | Maker | Colour |\n| --- | --- | --- |", "\n| Stoneware | Northpit | Buff |", "\n| Porcelain | Eastbank | White |"
	top, one, two := cells(200, "Clay", "Maker", "Colour"), cells(220, "Stoneware", "Northpit", "Buff"),
		cells(240, "Porcelain", "Eastbank", "White")
	ruled := func(ys ...float64) (content string) {
		for _, y := range ys {
			content += rule(50, y, 350, y)
		}
		return content
	}
	sides := func(top, bottom float64) (content string) {
		for x := 50.0; x <= 350; x += 100 {
			content += rule(x, top, x, bottom)
		}
		return content
	}
	centred := at(55, 226, "Stoneware") + lines(155, 220, "Northpit", "And Sons") + at(255, 226, "Buff")
	low := "q 1 0 0 1 0 -500 cm " + bold(top) + one + two + "Q"
	check(t, document.Markdown, []example{
		{"one row", pages("", "", "", top+one+ruled(188, 206, 226)), header + first},
		{"header above the frame", withBold(pages("", "", "", bold(top)+one+two+ruled(208, 228, 248)+sides(208, 248))),
			header + first + second},
		{"rules between groups", pages("", "", "",
			top+one+two+cells(260, "Raku", "Redhill", "Grey")+cells(280, "Ball", "Redhill", "Blue")+
				ruled(188, 208, 248, 288)+sides(188, 288)),
			header + first + second + "\n| Raku | Redhill | Grey |\n| Ball | Redhill | Blue |"},
		{"centred cells", pages("", "", "", top+centred+cells(252, "Porcelain", "Eastbank", "White")+ruled(206, 238, 258)),
			header + "\n| Stoneware | Northpit And Sons | Buff |" + second},
		{"words that run on", withBold(pages("", "", "", low, "", one+two+cells(260, "Raku", "Redhill", "Grey"))),
			header + first + second + "\n\n[Page 2]\n\n" + header + first + second + "\n| Raku | Redhill | Grey |"},
	})
}
