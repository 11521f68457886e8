package convert

import (
	"fmt"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/toolerr"
	"foura-mcp/test/fake/officefile"
)

func shape(role string, paragraphs ...string) string {
	return "<p:sp><p:nvSpPr><p:nvPr>" + role + "</p:nvPr></p:nvSpPr><p:txBody>" + strings.Join(paragraphs, "") + "</p:txBody></p:sp>"
}

func drawn(properties, text string) string {
	return "<a:p>" + properties + "<a:r><a:t>" + text + "</a:t></a:r></a:p>"
}

func drawnCell(attributes, text string) string {
	return "<a:tc " + attributes + "><a:txBody>" + drawn("", text) + "</a:txBody></a:tc>"
}

func deck() officefile.Parts {
	footer := shape(`<p:ph type="ftr"/>`, drawn("", "Confidential")) + shape(`<p:ph type="sldNum"/>`, drawn("", "7"))
	return officefile.Slides(
		shape("<p:ph/>", drawn("", "Oats"), drawn(`<a:pPr lvl="1"><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr>`, "Rolled"))+
			shape(`<p:ph type="title"/>`, drawn("", "Grains"))+footer,
		"<p:grpSp><p:graphicFrame><a:tbl><a:tr>"+drawnCell("", "Zone")+drawnCell("", "Price")+"</a:tr><a:tr>"+drawnCell(`rowSpan="2"`, "North")+drawnCell("", "1")+
			"</a:tr><a:tr>"+drawnCell(`vMerge="1"`, "")+drawnCell("", "2")+"</a:tr></a:tbl></p:graphicFrame></p:grpSp>"+footer,
		"",
	).With(officefile.Parts{
		"ppt/slide1.xml":          `<p:sld show="0"><p:cSld><p:spTree><c:chart r:id="chart.xml"/><dgm:relIds r:dm="diagram.xml"/></p:spTree></p:cSld></p:sld>`,
		"ppt/notes-slide3.xml":    "<p:notes>" + shape(`<p:ph type="body"/>`, drawn("", "Smile.")) + footer + "</p:notes>",
		"ppt/comments-slide3.xml": `<p:cmLst><p:cm authorId="0"><p:text>Too long</p:text></p:cm></p:cmLst>`,
		"ppt/authors.xml":         `<p:cmAuthorLst><p:cmAuthor id="0" name="Editor"/></p:cmAuthorLst>`,
		"ppt/chart.xml": `<c:chartSpace><c:chart><c:title><c:rich>` + drawn("", "Share") + `</c:rich></c:title><c:ser><c:tx><c:v>Oats</c:v></c:tx>
			<c:cat><c:pt idx="0"><c:v>May</c:v></c:pt><c:pt idx="1"><c:v>June</c:v></c:pt></c:cat>
			<c:val><c:formatCode>0%</c:formatCode><c:pt idx="1"><c:v>0.25</c:v></c:pt></c:val></c:ser></c:chart></c:chartSpace>`,
		"ppt/diagram.xml": `<dgm:dataModel><dgm:ptLst><dgm:pt modelId="2"><dgm:t>` + drawn("", "Hand") + `</dgm:t></dgm:pt><dgm:pt modelId="0"/>
			<dgm:pt modelId="1"><dgm:t>` + drawn("", "Miller") + `</dgm:t></dgm:pt></dgm:ptLst>
			<dgm:cxnLst><dgm:cxn srcId="0" destId="1"/><dgm:cxn srcId="1" destId="2"/><dgm:cxn srcId="2" destId="1"/></dgm:cxnLst></dgm:dataModel>`,
	})
}

func TestSlides(t *testing.T) {
	const second = "## Slide 2\n\n| Zone | Price |\n| --- | --- |\n| North | 1 |\n| North | 2 |"
	source := served(deck().Zip(), "application/zip")
	wantText(t, mustConvert(t, source, document.Options{}),
		"## Slide 1: Grains\n\n- Oats\n\n  3. Rolled\n\nConfidential\n\nSpeaker notes:\n\n> Smile.\n\nComment: (Editor) Too long\n\n"+second+
			"\n\n## Slide 3 (hidden)\n\nChart: Share\n\n|  | Oats |\n| --- | --- |\n| May |  |\n| June | 25% |\n\n- Miller\n  - Hand")

	part := mustConvert(t, source, document.Options{PageRange: " 2 "})
	wantText(t, part, second+"\n\nConfidential")
	if part.TotalPages != 3 || len(part.Headings) != 1 {
		t.Errorf("got %d pages and the headings %v", part.TotalPages, part.Headings)
	}
	wantRefusal(t, source, document.Options{PageRange: "4"}, "", "has 3")
	wantRefusal(t, source, document.Options{PageRange: "3-2"}, "", "not a page")
	wantText(t, mustConvert(t, source, document.Options{Format: document.Metadata}), `{"title":"The mill","author":"The miller","pages":3}`)
	wantText(t, mustConvert(t, source, document.Options{Selector: "blockquote", Format: document.Text}), "Smile.")
}

func priceList() officefile.Parts {
	inline := func(reference, text string) string {
		return `<c r="` + reference + `" t="inlineStr"><is><t>` + text + "</t></is></c>"
	}
	return officefile.Workbook(officefile.Sheet{Attributes: `name="Prices"`, Content: `<sheetData>
		<row r="2">` + inline("B2", "Price list") + `</row>
		<row r="4">` + inline("B4", "Zone") + inline("C4", "From") + inline("XFD4", "Price") + `</row>
		<row><c r="B5" t="s"><v>0</v></c><c s="1"><v>45293</v></c><c r="XFD5" s="2"><v>-1234.5</v></c></row>
		<row r="6" hidden="1"><c r="XFD6"><f>A1*3</f><v>0.30000000000000004</v></c></row>
		<row r="1048576"><c r="B1048576" t="b"><v>1</v></c><c t="e"><v>#N/A</v></c><c r="XFD1048576"><f>SUM(A:A)</f></c></row></sheetData>
		<mergeCells><mergeCell ref="B2:XFD2"/><mergeCell ref="B5:B6"/></mergeCells><hyperlinks><hyperlink ref="C4" r:id="` + officefile.Link + `"/></hyperlinks>`,
	}, officefile.Sheet{Attributes: `name="Costs" state="hidden"`, Content: "<sheetData><row><c><v>1</v></c><c><v>2</v></c></row></sheetData>"},
	).With(officefile.Parts{
		"xl/strings.xml": "<sst><si><r><t>North_x000D_\n</t></r><r><t>a|b</t></r><rPh><t>guide</t></rPh></si></sst>",
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$€-2] #,##0.00"/></numFmts><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
			<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"xl/comments-sheet1.xml": `<comments><commentList><comment ref="C5"><text><t>Agreed</t></text></comment></commentList></comments>`,
	})
}

func TestWorkbook(t *testing.T) {
	const costs = "## Sheet 2 (hidden): Costs\n\n| 1 | 2 |\n| --- | --- |"
	source := served(priceList().Zip(), "application/vnd.ms-excel")
	result := mustConvert(t, source, document.Options{})
	wantText(t, result, "## Sheet 1: Prices\n\nPrice list\n\n| Zone | [From](https://example.com/guide) | Price |\n| --- | --- | --- |\n"+
		"| North<br>a\\|b | 2024-01-02 | -€ 1,234.50 |\n| North<br>a\\|b |  | 0.3 |\n| TRUE | #N/A | =SUM(A:A) |\n\nComment on C5 (2024-01-02): Agreed\n\n"+costs)
	wantNote(t, result, "Sheet 1 has hidden rows")
	wantNote(t, result, "without their values")
	wantText(t, mustConvert(t, source, document.Options{PageRange: "2-"}), costs)
}

func TestASheetThatOutgrowsItsFileIsCutWithANote(t *testing.T) {
	sheet := officefile.Sheet{Content: "<sheetData>" + strings.Repeat(`<row><c><v>1</v></c><c t="s"><v>0</v></c></row>`, 300) + "</sheetData>"}
	file := officefile.Workbook(sheet, sheet).With(officefile.Parts{"xl/strings.xml": "<sst><si><t>" + strings.Repeat("x", 30_000) + "</t></si></sst>"})
	result := mustConvert(t, served(file.Zip(), ""), document.Options{})
	wantNote(t, result, fmt.Sprintf("Sheet 1 is too long, and is given only as far as row %d.", strings.Count(string(result.Text), "x |")))
	wantNote(t, result, `page_range: "2-"`)
}

func book() officefile.Parts {
	return officefile.Book(
		`<h1>One</h1><script src="a.js"/><p>In 1840<a href="part%202.xhtml#n1">1</a><a id="x"/> it <a href="`+officefile.Link+`">opened</a>.<img src="a.png"/><ul><li>Left open`,
		`<style>p{}</style><h1>Two</h1><p id="n1"><![CDATA[a < b]]></p>`)
}

func TestBook(t *testing.T) {
	result := mustConvert(t, served(book().Zip(), ""), document.Options{})
	wantText(t, result, "# One\n\nIn 1840[1] it [opened](https://example.com/guide).\n\n- Left open\n\n# Two\n\na < b")
	wantNote(t, result, "1 picture")

	locked := func(part string) *document.Source {
		return served(book().With(officefile.Parts{"META-INF/encryption.xml": `<encryption><CipherReference URI="` + part + `"/></encryption>`}).Zip(), "")
	}
	mustConvert(t, locked("book/font.otf"), document.Options{})
	wantRefusal(t, locked("book/part%202.xhtml"), document.Options{}, toolerr.ReasonUnreadableContent, "DRM")
}

var (
	openText = officefile.OpenDocument("text", `<style:style style:name="T1"><style:text-properties fo:font-weight="bold"/></style:style>
		<text:list-style style:name="L1"><text:list-level-style-number text:level="1" style:num-format="a" style:num-suffix=")"/></text:list-style>`,
		`<text:tracked-changes><text:changed-region text:id="1"><text:deletion><text:p>30</text:p></text:deletion></text:changed-region></text:tracked-changes>
		<text:h text:outline-level="2">Terms</text:h><text:p>Pay<text:s/><text:change text:change-id="1"/> <text:span text:style-name="T1">45</text:span><text:note>
		<text:note-citation>1</text:note-citation><text:note-body><text:p>Net.</text:p></text:note-body></text:note></text:p>
		<text:list text:style-name="L1"><text:list-item><text:p>Oats</text:p></text:list-item></text:list>`)
	openSheets = officefile.OpenDocument("spreadsheet", `<style:style style:name="ta2"><style:table-properties table:display="false"/></style:style>`,
		`<table:table table:name="Empty"/><table:table table:name="Costs" table:style-name="ta2"><table:table-row table:number-rows-repeated="2">
		<table:table-cell table:number-columns-repeated="2" office:value="1"><text:p>1,00 €</text:p></table:table-cell></table:table-row>
		<table:table-row table:number-rows-repeated="1048574"><table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>`)
	openSlides = officefile.OpenDocument("presentation", "", `<draw:page><draw:frame presentation:class="title"><draw:text-box><text:p>Grains</text:p></draw:text-box></draw:frame>
		<presentation:notes><draw:frame><draw:text-box><text:p>Smile.</text:p></draw:text-box></draw:frame></presentation:notes></draw:page>`)
)

func TestOpenDocument(t *testing.T) {
	wantText(t, mustConvert(t, served(openText.Zip(), ""), document.Options{}), "## Terms\n\nPay [deleted: 30] **45**[^1]\n\n[^1] Net.\n\n- a) Oats")
	wantText(t, mustConvert(t, served(openSlides.Zip(), ""), document.Options{}), "## Slide 1: Grains\n\nSpeaker notes: Smile.")
	sheets := served(openSheets.Zip(), "")
	wantText(t, mustConvert(t, sheets, document.Options{PageRange: "2"}), "## Sheet 2 (hidden): Costs\n\n| 1,00 € | 1,00 € |\n| --- | --- |\n| 1,00 € | 1,00 € |")
	wantRefusal(t, sheets, document.Options{PageRange: "3"}, "", "has 2")
}

func TestCellsKeepTheirMeaning(t *testing.T) {
	workbook := officefile.Workbook(officefile.Sheet{Content: `<sheetData><row><c t="s"><v>0</v></c><c s="1"><v>99</v></c><c><v>7</v></c></row></sheetData>`}).With(officefile.Parts{
		"xl/strings.xml": `<sst><si><r><t>1840</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r></si></sst>`,
		"xl/styles.xml":  `<styleSheet><fonts><font/><font><strike/></font></fonts><cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs></styleSheet>`,
	})
	open := officefile.OpenDocument("spreadsheet",
		`<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
		<style:style style:name="old"><style:text-properties style:text-line-through-style="solid"/></style:style>`,
		`<table:table><table:table-row><table:table-cell><text:p>1840<text:span text:style-name="up">1</text:span></text:p></table:table-cell>
		<table:table-cell table:style-name="old"><text:p>99</text:p></table:table-cell><table:table-cell office:value="7"/></table:table-row></table:table>`)
	for _, file := range []officefile.Parts{workbook, open} {
		wantParts(t, mustConvert(t, served(file.Zip(), ""), document.Options{}), "| 1840^{1} | ~~99~~ | 7 |")
	}
}
