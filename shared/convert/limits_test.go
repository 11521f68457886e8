package convert

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/toolerr"
	"foura-mcp/test/fake/officefile"
)

// redeclared changes a field in the directory entry of word/document.xml.
func redeclared(file string, field int, value uint32) string {
	const headerSize = 46
	changed := []byte(file)
	binary.LittleEndian.PutUint32(changed[strings.LastIndex(file, "word/document.xml")-headerSize+field:], value)
	return string(changed)
}

func TestDamagedAndOversizedFiles(t *testing.T) {
	const flagsField, checksumField, sizeField = 8, 16, 24
	whole := officefile.Word(strings.Repeat(paragraph("", "Oats"), 100)).Zip()
	slideless := deck()
	delete(slideless, "ppt/slide2.xml")
	repeated := officefile.Book("<!--" + strings.Repeat("x", 100_000) + "-->")
	repeated["book/book.opf"] = strings.Replace(repeated["book/book.opf"], "<spine>", "<spine>"+strings.Repeat(`<itemref idref="c1"/>`, 100), 1)

	for _, c := range []struct{ file, reason, phrase string }{
		{whole[:len(whole)-30], toolerr.ReasonUnreadableContent, "a Word document that is damaged"},
		{redeclared(whole, checksumField, 1), toolerr.ReasonUnreadableContent, "checksum"},
		{redeclared(whole, sizeField, 100), toolerr.ReasonUnreadableContent, "damaged"},
		{redeclared(whole, flagsField, 1), toolerr.ReasonUnreadableContent, "encrypted"},
		{officefile.Word("<w:p>&<").Zip(), toolerr.ReasonUnreadableContent, "damaged"},
		{slideless.Zip(), toolerr.ReasonUnreadableContent, `"ppt/slide2.xml" is missing`},
		{priceList().With(officefile.Parts{"xl/strings.xml": "<sst/>"}).Zip(), toolerr.ReasonUnreadableContent, "missing"},
		{redeclared(whole, sizeField, 1<<30), toolerr.ReasonTooLarge, "compressed more than"},
		{officefile.Word(strings.Repeat("<w:p>", 1000)).Zip(), toolerr.ReasonTooLarge, "nested"},
		{repeated.Zip(), toolerr.ReasonTooLarge, "over and over"},
		{whole + strings.Repeat("PK\x01\x02", 20_000), toolerr.ReasonTooLarge, "20000 parts"},
		{officefile.Parts{"notes/word/document.xml": "<a/>"}.Zip(), toolerr.ReasonUnsupportedContent, "zip archive"},
	} {
		wantRefusal(t, served(c.file, ""), document.Options{}, c.reason, c.phrase)
	}
	wantRefusal(t, asText(whole, "application/octet-stream"), document.Options{}, toolerr.ReasonUnsupportedContent, "a Word document, and was fetched as text")
}

// growing makes a file of each format with a given number of rows, slides or the like.
var growing = map[string]func(size int) string{
	"doc": func(size int) string { return officefile.OldWord(strings.Repeat("Oats\n", size)) },
	"xls": func(size int) string { return officefile.OldWorkbook(strings.Repeat("Oats Rye\n", size)) },
	"ppt": func(size int) string { return officefile.OldSlides(strings.Repeat("Oats\n", size)) },
	"rtf": func(size int) string {
		return `{\rtf1` + strings.Repeat(`\intbl Oats\cell{\b Rye}\cell\row`, size) + "}"
	},
	"docx": func(size int) string {
		return officefile.Word(strings.Repeat(listed(1, 1, "Oats"), size) + "<w:tbl>" +
			strings.Repeat("<w:tr>"+wordCell("<w:vMerge/>", "")+plainCell("Rye")+"</w:tr>", size) + "</w:tbl>").With(wordParts).Zip()
	},
	"pptx": func(size int) string {
		return officefile.Slides(slices.Repeat([]string{shape("", drawn("", "Oats"))}, size/10)...).Zip()
	},
	"xlsx": func(size int) string {
		rows := strings.Repeat("<row><c><v>1</v></c><c><v>2.5</v></c></row>", size)
		return officefile.Workbook(officefile.Sheet{Content: "<sheetData>" + rows + "</sheetData>"}).Zip()
	},
	"epub": func(size int) string {
		return officefile.Book(strings.Repeat("<p>Oats and <i>rye</i></p>", size)).Zip()
	},
	"ods": func(size int) string {
		row := "<table:table-row>" + strings.Repeat("<table:table-cell><text:p>1</text:p></table:table-cell>", 2) + "</table:table-row>"
		return officefile.OpenDocument("spreadsheet", "", "<table:table>"+strings.Repeat(row, size)+"</table:table>").Zip()
	},
	"sitemap": func(size int) string { return gzipped(sitemapOf(size)) },
}

// All that a conversion allocates is more than it ever holds, and grows as its work does.
func TestCostGrowsWithSizeAndStaysWithinTheReservation(t *testing.T) {
	for name, makeFile := range growing {
		allocated := func(size int) int {
			source := served(makeFile(size), "")
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			wantNote(t, mustConvert(t, source, document.Options{}), "")
			runtime.ReadMemStats(&after)
			total := int(after.TotalAlloc - before.TotalAlloc)
			if total > MemoryNeeded(source) {
				t.Errorf("%s of %d took %d bytes, but reserved %d", name, size, total, MemoryNeeded(source))
			}
			return total
		}
		if small, large := allocated(200), allocated(2000); large > 15*small {
			t.Errorf("%s: ten times the size took %d bytes against %d", name, large, small)
		}
	}
}

func TestAnEndedContextStopsEveryFormat(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, makeFile := range growing {
		if _, err := Convert(ctx, served(makeFile(10), ""), document.Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func BenchmarkDocuments(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(growing)) {
		for _, size := range []int{1000, 10_000} {
			source := served(growing[name](size), "")
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					mustConvert(b, source, document.Options{})
				}
			})
		}
	}
}

// wantTextOrTypedError holds for any input.
func wantTextOrTypedError(t *testing.T, body string, options document.Options) {
	result, err := Convert(t.Context(), served(body, ""), options)
	_, isTyped := errors.AsType[*toolerr.Error](err)
	if err != nil && !isTyped || !utf8.Valid(result.Text) {
		t.Errorf("got %q and %v", result.Text, err)
	}
}

// FuzzOfficePart changes one part of a file, since a changed zip file would only fail its checksum.
func FuzzOfficePart(f *testing.F) {
	files := []officefile.Parts{deck(), priceList(), book(), openText, openSheets, openSlides}
	for _, c := range wordCases {
		files = append(files, officefile.Word(c.body).With(c.parts))
	}
	for i, file := range files {
		for name, content := range file {
			if !strings.Contains(name, "docProps") && name != "_rels/.rels" {
				f.Add(uint8(i), name, content)
			}
		}
	}
	f.Fuzz(func(t *testing.T, i uint8, name, content string) {
		file := maps.Clone(files[int(i)%len(files)])
		if file[name] != "" {
			wantTextOrTypedError(t, file.With(officefile.Parts{name: content}).Zip(), document.Options{})
		}
	})
}

func FuzzBody(f *testing.F) {
	for _, seed := range []string{podcast, atomFeed, rdfFeed, sitemapIndex, gzipped(sitemapOf(1)), book().Zip(), "---\ntitle: a\n---\n[a](b) http://c\n[d]: /e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if strings.HasPrefix(body, "%PDF") {
			t.Skip("PDFs have a fuzz test of their own")
		}
		for _, options := range []document.Options{{URL: documentURL}, {FullPage: true}, {Format: document.Links}} {
			wantTextOrTypedError(t, body, options)
		}
	})
}
