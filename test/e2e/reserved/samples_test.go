package reserved

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"codeberg.org/go-pdf/fpdf"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/test/fake/officefile"
	"foura-mcp/test/testenv"
)

// A sample is a kind of large input. Its maker is given about how many bytes to write, before any compression.
type sample struct {
	name        string
	contentType media.Type
	make        maker
}

type maker func(size int) string

// lines repeats a pattern between a head and a tail. Each § in it becomes another number.
func lines(head, pattern, tail string) maker {
	return func(size int) string {
		random, text := rand.New(rand.NewPCG(1, 2)), []byte(head)
		for len(text) < size {
			for i, part := range strings.Split(pattern, "§") {
				if i > 0 {
					text = strconv.AppendInt(text, random.Int64N(100_000), 10)
				}
				text = append(text, part...)
			}
		}
		return string(text) + tail
	}
}

func (m maker) gzipped(size int) string {
	var file bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&file, gzip.BestSpeed)
	_, _ = packer.Write([]byte(m(size)))
	_ = packer.Close()
	return file.String()
}

func (m maker) zipped(parts func(content string) officefile.Parts) maker {
	return func(size int) string { return parts(m(size)).Zip() }
}

func (m maker) openDocument(kind string) maker {
	return m.zipped(func(body string) officefile.Parts { return officefile.OpenDocument(kind, "", body) })
}

// pdfOf sets lines of text, that many to a page. A PDF takes far more work for each byte than other formats do.
func pdfOf(perPage int) maker {
	return func(size int) string {
		pdf := fpdf.New("P", "pt", "Letter", "")
		pdf.SetFont("Helvetica", "", 600/float64(perPage))
		for n, line := range strings.Split(lines("", "Oats and rye, § sacks from mill §.\n", "")(size/4), "\n") {
			if n%perPage == 0 {
				pdf.AddPage()
			}
			pdf.Text(50, 50+float64(n%perPage)*700/float64(perPage), line)
		}
		var file bytes.Buffer
		_ = pdf.Output(&file) // A broken file fails the plain read.
		return file.String()
	}
}

// inOldFormat makes a file of Office 97-2003, which takes about five bytes for each of its text.
func inOldFormat(write func(text string) string) maker {
	return func(size int) string { return write(lines("", "Oats § rye\n", "")(size / 5)) }
}

var (
	article = lines("<!doctype html><title>Mill</title><main>",
		`<h2>Part §</h2><p>Oats and rye, § sacks, as <a href="/sacks/§">the ledger</a> has them.</p>`, "</main>")
	columns = lines("", "oats  §  a  b  §  c  d\n", "")
	sitemap = lines(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`,
		"<url><loc>http://site.test/oats/§</loc></url>", "</urlset>")
)

var samples = []sample{
	{"article", media.HTML, article},
	{"table", media.HTML, lines("<title>Mill</title><table><tr><th>Grain<th>A<th>B", "<tr><td>oats<td>§<td>b", "")},
	{"listing", media.HTML, lines("<title>Mill</title><ul>",
		`<li class="sack"><h3><a href="/§">Oats §</a></h3><p class="price">$§.50</p></li>`, "</ul>")},
	{"windows-1252", media.HTML + "; charset=windows-1252", lines("", "<p>Oats \x80§ \x80\x80\x80\x80\x80\x80</p>",
		"")},
	{"xhtml", media.XHTML, article},
	{"csv", "text/csv", lines("grain,sacks,mill\n", "oats,§,\"mill §\"\n", "")},
	{"csv of one line", "text/csv", lines("grain\n", "oats,§,", "")},
	{"json", media.JSON, lines("[", `{"grain":"oats","sacks":§,"bins":[§,1]},`, "{}]")},
	{"json lines", "application/jsonl", lines("", `{"grain":"oats","sacks":§}`+"\n", "")},
	{"yaml", "application/yaml", lines("", "- grain: oats\n  sacks: §\n", "")},
	{"aligned columns", media.Plain, columns},
	{"one line", media.Plain, lines("# ", "oats [§] ", "")},
	{"headings", media.Markdown, lines("", "## Oats §\n\n[Rye](/§) and more of the same grain.\n\n", "")},
	{"gzipped columns", media.Gzip, columns.gzipped},
	{"gzipped page", media.Gzip, article.gzipped},
	{"sitemap", media.Sitemap, sitemap},
	{"rss", media.RSS, lines("<rss><channel><title>Mill</title>",
		"<item><title>Oats §</title><link>http://site.test/§</link><description>Rye</description></item>",
		"</channel></rss>")},
	{"atom", media.Atom, lines(`<feed xmlns="http://www.w3.org/2005/Atom"><title>Mill</title>`,
		`<entry><title>Oats §</title><link href="/§"/><summary>Rye</summary></entry>`, "</feed>")},
	{"pdf", media.PDF, pdfOf(50)},
	{"pdf of dense pages", media.PDF, pdfOf(1500)},
	{"docx", media.DOCX, lines("", "<w:p><w:r><w:t>Oats §</w:t></w:r></w:p>", "").zipped(officefile.Word)},
	{"pptx", media.PPTX, lines("", "<p:sp><p:txBody><a:p><a:r><a:t>Oats §</a:t></a:r></a:p></p:txBody></p:sp>", "").
		zipped(func(shapes string) officefile.Parts { return officefile.Slides(shapes) })},
	{"xlsx", media.XLSX, lines("<sheetData>", "<row><c><v>§</v></c><c><v>2.5</v></c></row>", "</sheetData>").
		zipped(func(rows string) officefile.Parts { return officefile.Workbook(officefile.Sheet{Content: rows}) })},
	{"doc", media.DOC, inOldFormat(officefile.OldWord)},
	{"xls", media.XLS, inOldFormat(officefile.OldWorkbook)},
	{"ppt", media.PPT, inOldFormat(officefile.OldSlides)},
	{"rtf", media.RTF, lines(`{\rtf1\ansi `, `\pard Oats and {\i rye} §\par `, "}")},
	{"epub", media.EPUB, lines("", "<p>Oats and <i>rye</i> §</p>", "").
		zipped(func(chapter string) officefile.Parts { return officefile.Book(chapter) })},
	{"odt", media.ODT, lines("", "<text:p>Oats §</text:p>", "").openDocument("text")},
	{"odp", media.ODP, lines("", "<draw:page><draw:frame><draw:text-box><text:p>Oats §</text:p></draw:text-box>"+
		"</draw:frame></draw:page>", "").openDocument("presentation")},
	{"ods", media.ODS, lines("<table:table>",
		"<table:table-row><table:table-cell><text:p>§</text:p></table:table-cell>"+
			"</table:table-row>", "</table:table>").openDocument("spreadsheet")},
}

// The types are read from the source of package media, and the table of converters is asked about each.
func TestEveryConverterHasASample(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Root(), "shared/convert/media/*.go"))
	converters := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			constant, ok := node.(*ast.ValueSpec)
			if !ok || fmt.Sprint(constant.Type) != "Type" || len(constant.Values) != 1 {
				continue
			}
			mediaType := media.Type(strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`))
			if convert.MemoryNeeded(&document.Source{Type: mediaType, Bytes: []byte("x"), Undecoded: true}) == 0 {
				continue
			}
			converters++
			if !slices.ContainsFunc(samples, func(s sample) bool { return s.contentType == mediaType }) {
				t.Errorf("%s has a converter, so add a large one to samples", mediaType)
			}
		}
	}
	if converters < 10 {
		t.Errorf("only %d converters were found", converters)
	}
}
