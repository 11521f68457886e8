package convert

import (
	"fmt"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/test/fake/officefile"
)

func run(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }

func paragraph(properties, text string) string {
	return "<w:p><w:pPr>" + properties + "</w:pPr>" + run(text) + "</w:p>"
}

func listed(list, level int, text string) string {
	return paragraph(fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, list), text)
}

func wordCell(properties, content string) string {
	return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + content + "</w:tc>"
}

func plainCell(text string) string { return wordCell("", paragraph("", text)) }

func fieldMark(kind string) string { return `<w:r><w:fldChar w:fldCharType="` + kind + `"/></w:r>` }

var wordParts = officefile.Parts{
	"word/styles.xml": `<w:styles><w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style>
		<w:style w:styleId="Clause"><w:basedOn w:val="Titre2"/><w:pPr><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr></w:style>
		<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style></w:styles>`,
	"word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="0">
		<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
		<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>
		<w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum>
		<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Article %1"/></w:lvl></w:abstractNum>
		<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>
		<w:num w:numId="3"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>`,
}

var wordCases = []struct {
	name, body string
	parts      officefile.Parts
	want       string
}{
	{"headings", paragraph(`<w:pStyle w:val="Titre2"/>`, "Oats") + paragraph(`<w:pStyle w:val="Clause"/>`, "Rye") +
		paragraph(`<w:outlineLvl w:val="2"/>`, "Spelt") + paragraph(`<w:pStyle w:val="Loop"/>`, "# &lt;b&gt;"), wordParts,
		"## Oats\n\n## Article IV Rye\n\n### Spelt\n\n\\# \\<b>"},
	{"lists", listed(1, 0, "a") + listed(1, 1, "b") + listed(1, 2, "c") + listed(1, 1, "d") + paragraph("", "e") + listed(1, 0, "f") +
		listed(1, 1, "g") + paragraph("", "h") + listed(3, 0, "i"), wordParts,
		"1. a\n   - 1(a) b\n     - c\n   - 1(b) d\n\ne\n\n2. f\n   - 2(a) g\n\nh\n\n1. i"},
	{"runs", `<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Bo</w:t></w:r><w:r><w:rPr><w:b/></w:rPr><w:t>ld</w:t></w:r>
		<w:r><w:rPr><w:b w:val="0"/></w:rPr><w:tab/><w:t>10</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>
		<w:r><w:br/><w:sym w:font="Symbol" w:char="F0B3"/><w:t>5 </w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>unseen</w:t></w:r></w:p>`, nil,
		"**Bold** 10^6\n≥5 [hidden: unseen]"},
	{"links and fields", `<w:p><w:hyperlink r:id="` + officefile.Link + `" w:anchor="a">` + run("one") + "</w:hyperlink>" + run(" and ") + fieldMark("begin") +
		`<w:r><w:instrText> HYPERLINK "https://example.com/two" \o "tip"</w:instrText></w:r>` + fieldMark("separate") + run("two") + fieldMark("end") +
		`<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>` + run(" never ended") + "</w:p>", nil,
		"[one](https://example.com/guide#a) and [two](https://example.com/two)☒ never ended"},
	{"tracked changes", "<w:sdt><w:sdtContent><w:p>" + run("Pay ") + "<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>" + run("45") +
		"</w:ins></w:p></w:sdtContent></w:sdt>", nil, "Pay [deleted: 30][inserted: 45]"},
	{"merged cells", "<w:tbl><w:tr>" + plainCell("Zone") + wordCell(`<w:gridSpan w:val="2"/>`, paragraph("", "Price")) + "</w:tr><w:tr>" +
		wordCell(`<w:vMerge w:val="restart"/>`, paragraph("", "North")) + wordCell("", "<w:p/>") + plainCell("25") + "</w:tr><w:tr>" +
		wordCell("<w:vMerge/>", "<w:p/>") + wordCell("", listed(1, 0, "a")+listed(1, 0, "b")) + plainCell("9") + "</w:tr>" +
		`<w:tr><w:trPr><w:gridBefore w:val="2"/></w:trPr>` + wordCell("", "<w:tbl><w:tr>"+plainCell("x")+plainCell("y")+"</w:tr></w:tbl>") + "</w:tr></w:tbl>", wordParts,
		"| Zone | Price | Price |\n| --- | --- | --- |\n| North |  | 25 |\n| North | 1. a<br>2. b | 9 |\n|  |  | x ; y |"},
	{"text box", "<w:p>" + run("Before ") + "<w:r><mc:AlternateContent><mc:Choice><w:drawing><w:txbxContent>" + paragraph("", "Boxed") +
		"</w:txbxContent></w:drawing></mc:Choice><mc:Fallback><w:pict><w:txbxContent>" + paragraph("", "Boxed") +
		"</w:txbxContent></w:pict></mc:Fallback></mc:AlternateContent></w:r>" + run("after") + "</w:p>", nil, "Before after\n\nBoxed"},
	{"equation", `<w:p><m:oMath><m:f><m:num><m:rad><m:deg/><m:e><m:r><m:t>a</m:t></m:r></m:e></m:rad></m:num><m:den><m:sSup><m:e><m:d><m:e><m:r><m:t>b+1</m:t></m:r></m:e></m:d></m:e>
		<m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:den></m:f></m:oMath></w:p>`, nil, `$\frac{\sqrt{a}}{{(b+1)}^{2}}$`},
	{"operators and marks", `<w:p><m:oMath><m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub>` + run("i=1") + "</m:sub><m:sup/><m:e><m:acc><m:e>" +
		run("x") + `</m:e></m:acc></m:e></m:nary><m:sPre><m:sup>` + run("14") + "</m:sup><m:e>" + run("C") + "</m:e></m:sPre><m:bar><m:e>" + run("y") +
		"</m:e></m:bar><m:del>" + run("z") + "</m:del></m:oMath></w:p>", nil, `$\sum _{i=1}{\hat{x}}{}^{14}{C}\underline{y}$`},
	{"cases", `<w:p><m:oMath><m:d><m:dPr><m:begChr m:val="{"/><m:endChr m:val=""/></m:dPr><m:e><m:eqArr><m:e>` + run("1,&amp; if ") + run("x") +
		"</m:e><m:e><m:m><m:mr><m:e/><m:e>" + run("2") + "</m:e></m:mr></m:m></m:e></m:eqArr></m:e></m:d></m:oMath><m:oMath/></w:p>", nil,
		`$\{\begin{matrix}1, if x \\ \begin{matrix} & 2\end{matrix}\end{matrix}$`},
	{"equation in code", `<w:p><w:pPr><w:pStyle w:val="C"/></w:pPr>` + run("y = ") + "<m:oMath><m:f><m:num>" + run("sin\u2061x") + "</m:num><m:den>" +
		run("2") + "</m:den></m:f></m:oMath></w:p>",
		officefile.Parts{"word/styles.xml": `<w:styles><w:style w:styleId="C"><w:name w:val="code"/></w:style></w:styles>`},
		"```\ny = \\frac{sin x}{2}\n```"},
	{"notes and margins", "<w:p>" + run("1840") + `<w:r><w:footnoteReference w:id="7"/><w:commentReference w:id="7"/></w:r></w:p>`, officefile.Parts{
		"word/footnotes.xml": `<w:footnotes><w:footnote w:type="separator" w:id="0"><w:p/></w:footnote><w:footnote w:id="7">` + paragraph("", "Or so.") + "</w:footnote></w:footnotes>",
		"word/comments.xml":  `<w:comments><w:comment w:id="7" w:author="Editor" w:date="2024-01-02T03:04:05Z">` + paragraph("", "Sure?") + "</w:comment></w:comments>",
		"word/header1.xml":   "<w:hdr>" + paragraph("", "Draft") + "</w:hdr>", "word/footer1.xml": "<w:ftr>" + paragraph("", "- 1 -") + "</w:ftr>",
	}, "1840[^1][^c1]\n\n## Footnotes\n\n[^1] Or so.\n\n## Comments\n\n[^c1] (Editor, 2024-01-02) Sure?\n\n## Page headers and footers\n\nDraft"},
	{"imported HTML", `<w:altChunk r:id="chunk.html"/>` + paragraph("", "After"), officefile.Parts{"word/chunk.html": "<h1>In<b>side"}, "# Inside\n\nAfter"},
}

func TestWord(t *testing.T) {
	for _, c := range wordCases {
		t.Run(c.name, func(t *testing.T) {
			result := mustConvert(t, served(officefile.Word(c.body).With(c.parts).Zip(), "text/html"), document.Options{})
			wantText(t, result, c.want)
			wantNote(t, result, "")
		})
	}
}

func TestWhatWordCannotSayIsNoted(t *testing.T) {
	file := officefile.Word(`<w:p><w:r><w:drawing><wp:inline><wp:docPr descr="A wheel"/><a:graphic><pic:pic/></a:graphic></wp:inline></w:drawing><w:object/></w:r></w:p>`)
	result := mustConvert(t, served(file.Zip(), ""), document.Options{PageRange: "2"})
	wantText(t, result, "[Image: A wheel]")
	wantNote(t, result, "1 picture and 1 embedded object")
	wantNote(t, result, "page_range was not applied")
	wantNote(t, mustConvert(t, served(officefile.Word("<w:p/>").Zip(), ""), document.Options{}), "no text")
}
