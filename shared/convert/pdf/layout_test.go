package pdf_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

var (
	leftColumn  = []string{"The mill was built beside the river in", "the year of the flood, and it has gro-", "und the grain of the valley ever since", "for anyone who could pay the toll and"}
	rightColumn = []string{"carry the sacks away again. Its wheel", "was replaced twice, once in oak and", "once in iron, and it turns to this day", "whenever there is water enough."}
)

type layoutExample struct{ name, content, want string }

func layoutExamples() []layoutExample {
	columnsText := strings.Replace(strings.Join(slices.Concat(leftColumn, rightColumn), " "), "gro- ", "gro", 1)
	var across, grid string
	for i := range leftColumn {
		across += at(50, float64(100+12*i), leftColumn[i]) + at(240, float64(100+12*i), rightColumn[i])
	}
	for i := range 4 {
		grid += rule(50, float64(40+30*i), 350, float64(40+30*i)) + rule(float64(50+100*i), 40, float64(50+100*i), 130)
	}
	prices := cells(50, "Zone", "Day", "Night") + cells(64, "North", "", "25") + cells(78, "South", "15", "")
	const pricesText = "| Zone | Day | Night |\n| --- | --- | --- |\n| North |  | 25 |\n| South | 15 |  |"
	var undrawn strings.Builder
	for i := range 3 {
		y := float64(100 + 12*i)
		undrawn.WriteString(at(50, y, "the wheel is made of") + at(144.5, y, "oak") + at(163.4, y, "and it turns"))
	}
	overrun := cells(50, "Rye", "Dark grain.", "Makes heavy") + at(155, 62, "loaves that keep for a week") +
		cells(80, "Oats", "Soft grain.", "Makes the") + at(155, 92, "porridge that we eat all winter") + cells(110, "Spelt", "An old kind of wheat from the hills")
	return []layoutExample{
		{"columns drawn in turn", lines(50, 100, leftColumn...) + lines(240, 100, rightColumn...), columnsText},
		{"columns drawn from the right", lines(240, 100, rightColumn...) + lines(50, 100, leftColumn...), columnsText},
		{"columns drawn across", across, columnsText},
		{"columns between a title and a footer", sized(20, 150, 60, "The Mill") + across + at(50, 700, "Draft") + at(380, 700, "Seven"),
			"# The Mill\n\n" + columnsText + "\n\nDraft Seven"},
		{"table between paragraphs", at(55, 20, leftColumn[0]) + prices + at(55, 100, rightColumn[3]), leftColumn[0] + "\n\n" + pricesText + "\n\n" + rightColumn[3]},
		{"two tables with a caption between", prices + at(55, 100, "Menu") + at(55, 114, "Soup") + at(400, 114, "4.50") + at(55, 128, "Cake") + at(400, 128, "3.75"),
			pricesText + "\n\nMenu\n\n| Soup | 4.50 |\n| --- | --- |\n| Cake | 3.75 |"},
		{"sidebar", lines(50, 100, "Ann Miller", "River Lane", "Millbrook", "England") + lines(150, 100, rightColumn...),
			"Ann Miller\nRiver Lane\nMillbrook\nEngland\n\n" + strings.Join(rightColumn, " ")},
		{"table on its side", "0 1 -1 0 800 0 cm " + prices, pricesText},
		{"table drawn column by column", lines(50, 50, "Zone", "North", "South") + lines(150, 50, "Day", "", "15") + lines(250, 50, "Night", "25", ""), pricesText},
		{"numbers set right of their heading", cells(50, "Grain", "kg") + at(55, 64, "Rye") + at(200, 64, "12") + at(55, 78, "Oats") + at(205.56, 78, "7"),
			"| Grain | kg |\n| --- | --- |\n| Rye | 12 |\n| Oats | 7 |"},
		{"wrapped cell", cells(50, "Grain", "Use", "Price") + at(55, 70, "Rye") + lines(155, 70, "Dark and", "Heavy loaves") + at(255, 70, "4") + cells(102, "Oats", "Porridge", "3"),
			"| Grain | Use | Price |\n| --- | --- | --- |\n| Rye | Dark and Heavy loaves | 4 |\n| Oats | Porridge | 3 |"},
		{"ruled table", grid + cells(52, "Zone", "Day", "Night") + lines(55, 82, "Far", "North") + at(255, 88, "25") + cells(112, "South", "15"),
			strings.Replace(pricesText, "North", "Far North", 1)},
		{"ruled table with a turned heading", grid + cells(52, "Zone", "Day") + "BT/F 10 Tf 0 1 -1 0 270 733 Tm(Night)Tj ET " + cells(82, "North", "", "25") + cells(112, "South", "15"), pricesText},
		{"rules between the columns only", rule(50, 40, 350, 40) + rule(50, 54, 350, 54) + rule(150, 40, 150, 84) + rule(250, 40, 250, 84) + rule(50, 84, 350, 84) + prices, pricesText},
		{"prose in a frame", "40 600 400 150 re S " + lines(50, 100, rightColumn...), strings.Join(rightColumn, " ")},
		{"prose with wide spaces", "9 Tw " + lines(50, 100, rightColumn...), strings.Join(rightColumn, " ")},
		{"prose with wide spaces that line up", "12 Tw " + lines(50, 100, "one way to the mill", "one way to our farm", "and way to the ford"),
			"one way to the mill one way to our farm and way to the ford"},
		{"lists", at(50, 50, "\xB7") + at(70, 50, "Rye") + at(70, 62, "\xB7") + at(90, 62, "dark") + at(50, 74, "\xB7") + at(70, 74, "Oats") +
			at(50, 100, "3.") + at(80, 100, "Grind") + at(50, 112, "4.") + at(80, 112, "Sift"), "- Rye\n  - dark\n- Oats\n\n3. Grind\n4. Sift"},
		{"bullets that are shapes", "50 751 4 4 re f 50 739 4 4 re f " + lines(62, 50, "Rye", "Oats"), "- Rye\n- Oats"},
		{"address", lines(50, 50, "The Old Mill Company", "4 River Lane", "Millbrook"), "The Old Mill Company\n4 River Lane\nMillbrook"},
		{"compound at a line's end", lines(50, 50, "A well-known mill is always a well-", "known place"), "A well-known mill is always a well-known place"},
		{"running head over a table", cells(20, "Prices", "", "7") + prices, "Prices 7\n\n" + pricesText},
		{"spaces that are not drawn where the font changes", undrawn.String(), "the wheel is made of oak and it turns the wheel is made of oak and it turns the wheel is made of oak and it turns"},
		{"wide spaces in wrapped cells", overrun, "| Rye | Dark grain. Makes heavy loaves that keep for a week |\n| --- | --- |\n" +
			"| Oats | Soft grain. Makes the porridge that we eat all winter |\n| Spelt | An old kind of wheat from the hills |"},
		{"numbered listing", cells(50, "1", "int", "n = 0;") + cells(62, "2", "n +=", "4 ;") + cells(74, "3", "return", "n;"), "1 int n = 0;\n2 n += 4 ;\n3 return n;"},
		{"spaced-out title", "2.5 Tc " + at(50, 50, "ANNUAL REPORT"), "ANNUAL REPORT"},
	}
}

func TestLayout(t *testing.T) {
	examples := []example{{"empty cells", testFile(t, "empty-cells"), "| Zone | Standard | Express | Overnight |\n| --- | --- | --- | --- |\n" +
		"| North | 5.00 |  | 25.00 |\n| South |  | 15.00 | 35.00 |\n| East | 7.00 | 17.00 | 37.00 |"}}
	for _, e := range layoutExamples() {
		examples = append(examples, example{e.name, pages("", "", "", e.content), e.want})
	}
	check(t, document.Markdown, examples)
}

func TestEveryValueOfARandomTableStaysUnderItsHeading(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		width, height := 3+random.IntN(4), 3+random.IntN(8)
		pitch, isFlushRight := float64(12+random.IntN(14)), random.IntN(2) == 0
		var drawn, want []string
		for y := range height {
			row := make([]string, width)
			for x := range row {
				left := float64(50 + 80*x)
				switch {
				case y == 0 || x == 0:
					row[x] = fmt.Sprintf("Name%c%c", 'a'+x, 'a'+y)
				case random.IntN(4) > 0 || x == 1+y%(width-1):
					row[x] = fmt.Sprint(random.IntN(1 << random.IntN(16)))
					if isFlushRight {
						left += 38 - 5.56*float64(len(row[x]))
					}
				}
				drawn = append(drawn, at(left, 50+pitch*float64(y), row[x]))
			}
			want = append(want, "| "+strings.Join(row, " | ")+" |")
		}
		if seed%3 == 0 {
			random.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
		}
		want = slices.Insert(want, 1, "|"+strings.Repeat(" --- |", width))
		got := string(mustRead(t, pages("", "", "", strings.Join(drawn, "")), document.Options{}).Text)
		if got != "[Page 1]\n\n"+strings.Join(want, "\n") {
			t.Fatalf("seed %d: got\n%s\nwant\n%s", seed, got, strings.Join(want, "\n"))
		}
	}
}

func TestNoWordOfARandomPageIsLost(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		place := func(steps int, step float64) float64 { return 40 + step*float64(random.IntN(steps)) }
		content, count := "", 1+random.IntN(80)
		for i := range count {
			content += sized(float64(8+2*random.IntN(3)), place(8, 60), place(30, 14), fmt.Sprintf("W%03d", i))
		}
		for range random.IntN(12) {
			x, y := place(8, 60)-4, place(30, 14)+3
			content += rule(x, y, x+place(8, 60)-40, y) + rule(x, y, x, y+place(30, 14)-40)
		}
		got := string(mustRead(t, pages("", "", "", content), document.Options{Format: document.Text}).Text)
		for i := range count {
			if !strings.Contains(got, fmt.Sprintf("W%03d", i)) {
				t.Fatalf("seed %d: word %d is not in\n%s", seed, i, got)
			}
		}
	}
}

func TestATableThatRunsOnKeepsItsHeader(t *testing.T) {
	const header = "| Zone | Day | Night |\n| --- | --- | --- |\n"
	first := cells(50, "Zone", "Day", "Night") + cells(64, "North", "5", "25") + cells(78, "South", "15", "35") + at(300, 780, "1")
	second := cells(50, "East", "7", "27") + cells(64, "West", "8", "28") + cells(78, "Centre", "9", "29")
	other := cells(50, "Grain", "Sacks", "Tons") + cells(64, "Rye", "40", "2") + cells(78, "Oats", "20", "1")
	got := string(mustRead(t, pages("", "", "", first, "", second, "", second, "", other), document.Options{}).Text)
	if strings.Count(got, header+"| East | 7 | 27 |") != 2 || !strings.Contains(got, "[Page 4]\n\n| Grain |") {
		t.Errorf("got\n%s", got)
	}
}

func TestARunningHeadIsNoHeading(t *testing.T) {
	content := at(50, 20, "1610") + at(400, 20, "kmeans") + lines(50, 60, rightColumn...) + at(50, 160, "kmeans") + at(200, 160, "Clustering")
	source := pages("/Outlines<</First<</Title(kmeans)/Dest[5 0 R]>>>>", "", "", content)
	headings := mustRead(t, source, document.Options{}).Headings
	if len(headings) != 1 || headings[0].Text != "kmeans Clustering" {
		t.Errorf("got the headings %v", headings)
	}
}
