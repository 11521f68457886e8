package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"codeberg.org/go-pdf/fpdf"

	"foura-mcp/shared/convert/document"
)

const reportText = "[Page 1]\n\nAnnual report\nCafé sales\n\n[Page 2]\n\nSecond page"

func pdfSource(body []byte) *document.Source {
	return document.NewSource(body, "application/pdf", true)
}

func writePDF(t testing.TB, doc *fpdf.Fpdf) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := doc.Output(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// reportPDF draws reportText, with the words of its first line placed apart and no space between.
func reportPDF(t testing.TB, prepare func(*fpdf.Fpdf)) []byte {
	t.Helper()
	doc := fpdf.New("P", "pt", "A4", "")
	if prepare != nil {
		prepare(doc)
	}
	doc.SetTitle("Résumé", true)
	doc.SetAuthor("Ann", false)
	doc.SetCreationDate(time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC))
	doc.SetFont("Helvetica", "", 12)
	doc.AddPage()
	doc.Text(50, 50, "Annual")
	doc.Text(50+doc.GetStringWidth("Annual "), 50, "report")
	doc.Text(50, 64, "Caf\xE9 sales")
	doc.LinkString(50, 50, 10, 10, "https://example.com/more")
	doc.AddPage()
	doc.Text(50, 50, "Second page")
	return writePDF(t, doc)
}

func TestPDFFormats(t *testing.T) {
	source := reportPDF(t, nil)
	for format, want := range map[document.Format]string{
		document.Markdown: reportText, document.Text: reportText,
		document.Links:    "[https://example.com/more](https://example.com/more)",
		document.Metadata: `{"title":"Résumé","author":"Ann","date":"2020-01-02","pages":2}`,
	} {
		got, err := Convert(t.Context(), pdfSource(source), document.Options{Format: format})
		if err != nil || string(got.Text) != want || got.Title != "Résumé" {
			t.Errorf("%s: got %+v, %v; want %q", format, got, err, want)
		}
	}
}

func TestUnreadablePDF(t *testing.T) {
	drawing := fpdf.New("P", "pt", "A4", "")
	drawing.AddPage()
	drawing.Line(0, 0, 9, 9)
	for reason, source := range map[string][]byte{
		"not a PDF": []byte("\x00<html>"),
		"damaged":   []byte("%PDF-1.7\n\x00\x01"),
		"no text":   writePDF(t, drawing),
		"password":  reportPDF(t, func(doc *fpdf.Fpdf) { doc.SetProtection(0, "secret", "owner") }),
	} {
		_, err := Convert(t.Context(), pdfSource(source), document.Options{})
		if err == nil || !strings.Contains(err.Error(), document.ErrUnreadable.Error()) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want ErrUnreadable and %q", err, reason)
		}
	}
}

func TestPDFWithEndedContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Convert(ctx, pdfSource(reportPDF(t, nil)), document.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkPDFPages(b *testing.B) {
	for _, pages := range []int{10, 100, 1000} {
		doc := fpdf.New("P", "pt", "A4", "")
		doc.SetFont("Helvetica", "", 12)
		for range pages {
			doc.AddPage()
			doc.MultiCell(0, 14, strings.Repeat("A sentence of ordinary words. ", 80), "", "L", false)
		}
		source := pdfSource(writePDF(b, doc))
		b.Run(fmt.Sprint(pages), func(b *testing.B) {
			for b.Loop() {
				if _, err := Convert(b.Context(), source, document.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzPDF(f *testing.F) {
	f.Add(reportPDF(f, nil))
	f.Add(reportPDF(f, func(doc *fpdf.Fpdf) { doc.SetCompression(false) }))
	f.Add(reportPDF(f, func(doc *fpdf.Fpdf) { doc.SetProtection(0, "", "owner") }))
	f.Add([]byte(`%PDF-1.7
		1 0 obj<</Type/Catalog/Pages<</Contents 2 0 R/Resources<</XObject<</X 2 0 R>>/Font<<
		/A<</ToUnicode 3 0 R/DescendantFonts[<</W[1 2 500 3[600]]>>]>>/B<</Encoding<</Differences[97/uni00E9/f_i]>>>>>>>>>>>>
		2 0 obj<</Subtype/Form>>stream q BT/A 9 Tf[<0001>-300<0002>]TJ/B 9 Tf(ab\051)' ET/X Do Q BI ID x EI endstream
		3 0 obj<<>>stream <0001><0009><0041>endbfrange <0002><0062>endbfchar endstream
		4 0 obj<</Type/ObjStm/First 4>>stream
5 0 <</Title(a)>>endstream trailer<</Info 5 0 R>>`))
	f.Fuzz(func(t *testing.T, source []byte) {
		for _, format := range []document.Format{document.Text, document.Links, document.Metadata} {
			result, err := Convert(t.Context(), pdfSource(source), document.Options{Format: format})
			if !utf8.Valid(result.Text) {
				t.Errorf("got %q", result.Text)
			}
			// An empty body is given as it is, whatever its type.
			if format == document.Text && err == nil && len(source) > 0 && (len(result.Text) == 0 || bytes.ContainsRune(result.Text, 0)) {
				t.Errorf("got %q and no error", result.Text)
			}
		}
	})
}
