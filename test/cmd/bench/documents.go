package main

import (
	"fmt"
	"strings"

	"codeberg.org/go-pdf/fpdf"

	"foura-mcp/test/fake/officefile"
)

// prose is a supply of real words.
type prose []string

const wordsInLine, linesOnPage, linesOnSlide, linesInChapter = 10, 50, 10, 500

// line returns the words of the nth line. The supply starts again when it runs out.
func (p prose) line(n int) []string {
	at := n * wordsInLine % (len(p) - wordsInLine)
	return p[at : at+wordsInLine]
}

// lines writes a range of lines by a pattern, in which {words}, {word} and {n} stand for a line's words, its first word and its number.
func (p prose) lines(from, to int, pattern string) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		text.WriteString(strings.NewReplacer("{words}", strings.Join(p.line(n), " "), "{word}", p.line(n)[0], "{n}", fmt.Sprint(n)).Replace(pattern))
	}
	return text.String()
}

// groups writes so many lines in groups of a size, each between two texts.
func (p prose) groups(lines, size int, before, pattern, after string) (groups []string) {
	for from := 0; from < lines; from += size {
		groups = append(groups, before+p.lines(from, from+size, pattern)+after)
	}
	return groups
}

// A format makes a document of so many lines. A line is a paragraph, row or entry with ten words.
type format struct {
	name, contentType string
	write             func(p prose, lines int) string
}

const binaryType, xmlType = "application/octet-stream", "application/xml"

var (
	pdfFormat  = format{"PDF", "application/pdf", typeset}
	wordFormat = format{"Word", binaryType, func(p prose, lines int) string {
		return officefile.Word(p.lines(0, lines, `<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>{n}</w:t></w:r><w:r><w:t xml:space="preserve"> {words}</w:t></w:r></w:p>`)).Zip()
	}}
	excelFormat = format{"Excel", binaryType, func(p prose, lines int) string {
		rows := p.lines(0, lines, `<row><c><v>{n}</v></c><c t="inlineStr"><is><t>{words}</t></is></c><c><v>{n}.25</v></c><c><v>7</v></c></row>`)
		return officefile.Workbook(officefile.Sheet{Attributes: `name="Rows"`, Content: "<sheetData>" + rows + "</sheetData>"}).Zip()
	}}
)

var formats = []format{
	{"HTML", htmlType, func(p prose, lines int) string {
		return "<title>Prose</title><main>" + strings.Join(p.groups(lines, linesOnPage, "<h2>Section</h2>", `<p>{words} <a href="/{n}">{n}</a></p>`, ""), "")
	}},
	pdfFormat,
	wordFormat,
	{"PowerPoint", binaryType, func(p prose, lines int) string {
		return officefile.Slides(p.groups(lines, linesOnSlide, "<p:sp><p:txBody>", "<a:p><a:r><a:t>{words}</a:t></a:r></a:p>", "</p:txBody></p:sp>")...).Zip()
	}},
	excelFormat,
	{"OpenDocument text", binaryType, func(p prose, lines int) string {
		return officefile.OpenDocument("text", "", p.lines(0, lines, "<text:p><text:span>{n}</text:span> {words}</text:p>")).Zip()
	}},
	{"OpenDocument slides", binaryType, func(p prose, lines int) string {
		slides := p.groups(lines, linesOnSlide, "<draw:page><draw:frame><draw:text-box>", "<text:p>{words}</text:p>", "</draw:text-box></draw:frame></draw:page>")
		return officefile.OpenDocument("presentation", "", strings.Join(slides, "")).Zip()
	}},
	{"OpenDocument sheet", binaryType, func(p prose, lines int) string {
		cell := func(text string) string { return "<table:table-cell><text:p>" + text + "</text:p></table:table-cell>" }
		rows := p.lines(0, lines, "<table:table-row>"+cell("{n}")+cell("{words}")+cell("{n}.25")+cell("7")+"</table:table-row>")
		return officefile.OpenDocument("spreadsheet", "", "<table:table>"+rows+"</table:table>").Zip()
	}},
	{"EPUB", binaryType, func(p prose, lines int) string {
		return officefile.Book(p.groups(lines, min(lines, linesInChapter), "<h1>Chapter</h1>", "<p><i>{n}</i> {words}</p>", "")...).Zip()
	}},
	{"RSS", xmlType, func(p prose, lines int) string {
		return `<rss version="2.0"><channel><title>Prose</title>` + p.lines(0, lines,
			"<item><title>{words}</title><link>https://example.com/{n}</link><pubDate>Tue, 02 Jan 2024 15:04:05 GMT</pubDate></item>") + "</channel></rss>"
	}},
	{"Sitemap", xmlType, func(p prose, lines int) string {
		return `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` +
			p.lines(0, lines, "<url><loc>https://example.com/{word}/{n}</loc><lastmod>2024-01-02</lastmod></url>") + "</urlset>"
	}},
	{"Markdown", "text/markdown", func(p prose, lines int) string {
		return strings.Join(p.groups(lines, linesOnPage, "## Section\n\n", "{words} [{n}](/{n})\n\n", ""), "")
	}},
	{"CSV", "text/csv", func(p prose, lines int) string { return p.lines(0, lines, "{n},{words},{n}.25,7\n") }},
}

func (f format) document(p prose, lines int) document {
	return document{f.contentType, f.write(p, lines)}
}

func typeset(p prose, lines int) string {
	pdf := fpdf.New("P", "mm", "A4", "")
	pdf.SetFont("Helvetica", "", 10)
	for n := range lines {
		if n%linesOnPage == 0 {
			pdf.AddPage()
		}
		pdf.Text(15, float64(20+5*(n%linesOnPage)), strings.Join(p.line(n), " "))
	}
	var file strings.Builder
	_ = pdf.Output(&file) // A broken file would fail the check of its text.
	return file.String()
}
