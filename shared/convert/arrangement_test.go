package convert

import (
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/test/fake/officefile"
)

// sheetOf makes a sheet of lines whose cells are parted by commas.
func sheetOf(text string) *document.Source {
	var rows strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		rows.WriteString("<row><c><is><t>" + strings.ReplaceAll(line, ",", "</t></is></c><c><is><t>") + "</t></is></c></row>")
	}
	return served(officefile.Workbook(officefile.Sheet{Content: "<sheetData>" + rows.String() + "</sheetData>"}).Zip(), "")
}

func TestEachTableOfASheetHasItsOwnHeader(t *testing.T) {
	wantParts(t, mustConvert(t, served(testFile(t, "two-tables.xlsx"), ""), document.Options{}),
		"| Season | Spring |\n\nClay stock\n\n| No | Clay | Kilos | Bin |\n| --- |")
	for cells, tables := range map[string]int{
		"Clay,Kilos\nBall,4\n\nGlaze,Litres\nAsh,2":       2,
		"Clay,Kilos,,Glaze,Litres\nBall,4,,Ash,2\nRaku,5": 2,
		"Clay,Kilos\nBall,4\n\nRed clays\nRaku,5\nRoof,6": 1,
		"Clay,Kilos\n\nBall,none\nRaku,5":                 1,
		"Clay,Bin\nBall,A\n\nRaku,B\nRoof,C":              1,
		"Clay,Kilos,,In,Out\nBall,4,,1,2\nRaku,5":         1,
	} {
		if got := string(mustConvert(t, sheetOf(cells), document.Options{}).Text); strings.Count(got, "\n| ---") != tables {
			t.Errorf("want %d tables, got\n%s", tables, got)
		}
	}
}

func TestShapesComeAsTheyAreSeen(t *testing.T) {
	wantParts(t, mustConvert(t, served(testFile(t, "columns.pptx"), ""), document.Options{}),
		"Allowed\n\nDry greenware\n\nForbidden\n\nWet pots")
	// Each shape is a letter, and then its left, top and width.
	for _, shapes := range []string{"f098 d543 b023 a008 e573 c043", "b206 d226 a001 c021"} {
		var drawing, frames string
		for s := range strings.FieldsSeq(shapes) {
			drawing += `<p:sp><p:spPr><a:xfrm><a:off x="` + s[1:2] + `" y="` + s[2:3] + `"/><a:ext cx="` + s[3:] +
				`" cy="1"/></a:xfrm>` +
				"</p:spPr><p:txBody>" + drawn("", s[:1]) + "</p:txBody></p:sp>"
			frames += `<draw:frame svg:x="` + s[1:2] + `cm" svg:y="` + s[2:3] + `cm" svg:width="` + s[3:] +
				`0mm" svg:height="1cm">` +
				"<draw:text-box><text:p>" + s[:1] + "</text:p></draw:text-box></draw:frame>"
		}
		want := "Slide1" + "abcdef"[:len(strings.Fields(shapes))]
		for _, file := range []officefile.Parts{officefile.Slides(drawing),
			officefile.OpenDocument("presentation", "", "<draw:page>"+frames+"</draw:page>")} {
			text := mustConvert(t, served(file.Zip(), ""), document.Options{Format: document.Text}).Text
			if got := strings.Join(strings.Fields(string(text)), ""); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}
