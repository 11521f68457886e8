package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"codeberg.org/go-pdf/fpdf"

	"foura-mcp/test/fake/officefile"
)

// prose is a supply of real words.
type prose []string

const wordsInLine, linesOnPage, linesOnSlide = 10, 50, 10

// line returns the words of the nth line. The supply starts again when it runs out.
func (p prose) line(n int) []string {
	at := n * wordsInLine % (len(p) - wordsInLine)
	return p[at : at+wordsInLine]
}

// lines writes a range of lines by a pattern, in which {words}, {word} and {n} stand for a line's words,
// its first word and its number.
func (p prose) lines(from, to int, pattern string) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		words := p.line(n)
		filler := strings.NewReplacer("{words}", strings.Join(words, " "), "{word}", words[0], "{n}", fmt.Sprint(n))
		text.WriteString(filler.Replace(pattern))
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
	// name is the extension of its files.
	name, contentType string
	write             func(p prose, lines int) string
}

const binaryType, jsonType = "application/octet-stream", "application/json"

var (
	pdfFormat  = format{"pdf", "application/pdf", typeset}
	wordFormat = format{"docx", binaryType, func(p prose, lines int) string {
		return officefile.Word(p.lines(0, lines, `<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>{n}</w:t></w:r>`+
			`<w:r><w:t xml:space="preserve"> {words}</w:t></w:r></w:p>`)).Zip()
	}}
	excelFormat = format{"xlsx", binaryType, func(p prose, lines int) string {
		rows := p.lines(0, lines,
			`<row><c><v>{n}</v></c><c t="inlineStr"><is><t>{words}</t></is></c><c><v>{n}.25</v></c><c><v>7</v></c></row>`)
		sheet := officefile.Sheet{Attributes: `name="Rows"`, Content: "<sheetData>" + rows + "</sheetData>"}
		return officefile.Workbook(sheet).Zip()
	}}
)

var formats = []format{
	pdfFormat,
	wordFormat,
	excelFormat,
	{"pptx", binaryType, func(p prose, lines int) string {
		const paragraph = "<a:p><a:r><a:t>{words}</a:t></a:r></a:p>"
		slides := p.groups(lines, linesOnSlide, "<p:sp><p:txBody>", paragraph, "</p:txBody></p:sp>")
		return officefile.Slides(slides...).Zip()
	}},
	oldFormat("doc", officefile.OldWord),
	oldFormat("xls", officefile.OldWorkbook),
	oldFormat("ppt", officefile.OldSlides),
	{"rtf", "application/rtf", func(p prose, lines int) string {
		return `{\rtf1\ansi ` + p.lines(0, lines, `\pard {\b {n}} {words}\par `) + "}"
	}},
}

func oldFormat(name string, write func(text string) string) format {
	return format{name, binaryType, func(p prose, lines int) string { return write(p.lines(0, lines, "{words}\n")) }}
}

// documentCalls reads each format. The small one is the file of median size under -documents, if there is any.
func (b *bench) documentCalls() ([]sizedCall, error) {
	files := map[string][]string{}
	if b.documents != "" {
		err := filepath.WalkDir(b.documents, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			file, err := os.ReadFile(name)
			extension := strings.ToLower(filepath.Ext(name))
			files[extension] = append(files[extension], string(file))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	var calls []sizedCall
	for _, f := range formats {
		found := files["."+f.name]
		slices.SortStableFunc(found, func(a, b string) int { return len(a) - len(b) })
		calls = append(calls, sizedCall{"`." + f.name + "`", func(s size) call {
			if s == small && found != nil {
				return read(b.site.publish(document{f.contentType, found[len(found)/2]}), isLong(1))
			}
			return b.readWhole(f, pick(s, fewLines, manyLines))
		}})
	}
	return calls, nil
}

// readWhole reads a generated document. It checks the first part's words, and that the whole can have every line.
func (b *bench) readWhole(f format, lines int) call {
	const shortestLine = 4 * wordsInLine
	return read(b.site.publish(f.document(b.words, lines)), all(drawnFrom(string(b.html)), isLong(lines*shortestLine)))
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
