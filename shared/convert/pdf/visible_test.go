package pdf_test

import (
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

// drawnWith is a page with more resources, and with a layer that is off.
func drawnWith(content string) []byte {
	const resources = "/CropBox[0 0 500 800]/Resources<</Font<</F 3 0 R>>/XObject<</X 4 0 R>>/Properties<</Off 4 0 R>>" +
		"/ColorSpace<</Ink[/Separation]>>/ExtGState<</Clear<</ca 0>>/Marker<</BM/Multiply>>>>>>"
	return pages("/OCProperties<</D<</OFF[4 0 R]>>>>", stream("/Subtype/Image", ""), resources,
		content+" "+at(50, 400, "Shown"))
}

func TestWhatAViewerDoesNotShowIsLeftOut(t *testing.T) {
	const sentence = "The fee for members is only 15 euro a year."
	secret := at(50, 50, sentence)
	for name, content := range map[string]string{
		"off the page":         at(700, 50, sentence),
		"outside the crop box": at(520, 50, sentence),
		"clipped":              "q 0 0 600 700 re W n " + secret + "Q",
		"not painted":          "q 3 Tr " + secret + "Q",
		"transparent":          "q/Clear gs " + secret + "Q",
		"white on paper":       "q 0 0 0 0 k " + secret + "Q",
		"red on red":           "q 1 0 0 rg 40 740 300 30 re f " + secret + "Q",
		"painted over":         secret + "40 740 300 30 re f",
		"tiny":                 sized(0.5, 50, 50, sentence),
		"in a layer":           "/OC/Off BDC " + secret + "EMC",
	} {
		result := mustRead(t, drawnWith(content), document.Options{})
		whole := mustRead(t, drawnWith(content), document.Options{FullPage: true})
		if string(result.Text) != "[Page 1]\n\nShown" || !strings.Contains(string(whole.Text), "[hidden: "+sentence+"]") {
			t.Errorf("%s: got %q, and with full_page %q", name, result.Text, whole.Text)
		}
		wantNotes(t, result, "hidden from readers")
	}
	wantNotes(t, mustRead(t, pages("", "", "", "1 g "+at(50, 50, "15")), document.Options{}),
		"All the text on page 1 is hidden")
}

func TestWhatOnlyLooksHiddenStays(t *testing.T) {
	text := at(50, 50, "Rye")
	var examples []example
	for name, content := range map[string]string{
		"white on black":     "q 40 740 100 30 re f 1 g " + text + "Q",
		"white on a shading": "q/S sh 1 g " + text + "Q",
		"white on a band":    "q 20 w 40 753 m 200 753 l S 1 g " + text + "Q",
		"in full ink":        "q/Ink cs 1 scn " + text + "Q",
		"highlighted":        text + "q/Marker gs 1 1 0 rg 40 740 100 30 re f Q",
		"in a frame":         text + "40 740 100 30 re 42 742 96 26 re f*",
		"underlined":         text + rule(50, 52, 68, 52),
		"under a chart line": text + rule(20, 47, 400, 47),
		"a scan's text":      "q 30 0 0 20 45 745 cm 3 0 0 3 0 -1 cm/X Do Q q 3 Tr " + sized(30, 50, 50, "Rye") + "Q",
	} {
		examples = append(examples, example{name, drawnWith(content), "Rye"})
	}
	for _, e := range examples {
		result := mustRead(t, e.source, document.Options{Format: document.Text})
		if string(result.Text) != "[Page 1]\n\nRye\n\nShown" || len(result.Notes) > 0 {
			t.Errorf("%s: got %q and %q", e.name, result.Text, result.Notes)
		}
	}
}

func TestStruckText(t *testing.T) {
	text := at(50, 50, "Pay") + at(70, 50, "200 now") + at(112, 50, "350")
	const want = "Pay ~~200 now~~ 350"
	check(t, document.Markdown, []example{
		{"by a line", pages("", "", "", text+rule(70, 47, 108, 47)), want},
		{"by a bar", pages("", "", "", text+"70 752.5 38 0.7 re f"), want},
		{"on its side", pages("", "", "", "0 1 -1 0 800 0 cm "+text+rule(70, 47, 108, 47)), want},
		{"by a reader", pages("", "", "/Annots[<</Subtype/StrikeOut/QuadPoints[70 759 108 759 70 748 108 748]>>]", text),
			want},
	})
}

func TestFilesFromRealPrograms(t *testing.T) {
	for name, parts := range map[string][]string{
		"struck":        {"is ~~200~~ 350 euro. The hirer is ~~not~~ liable"},
		"off-page":      {"The fee is 22 euro."},
		"overflow":      {"| Stoneware clay with co… | Northpit | 25 |", "… | Redhill | 12 |"},
		"bold-headings": {"# 4.2.1 Cooling the load\n", "# 4.2.2 Opening the door\n"},
		"grouped-rows": {"\n| Large | Loads of 40 kilos or more, which need two members to stack them |",
			"\n| Small | Loads of less"},
		"picture": {"below.\n\n[Image]\n\nPlease"},
	} {
		got := string(mustRead(t, testFile(t, name), document.Options{}).Text)
		for _, part := range parts {
			if !strings.Contains(got, part) || strings.Contains(got, "15 euro") {
				t.Errorf("%s: want %q, got\n%s", name, part, got)
			}
		}
	}
}
