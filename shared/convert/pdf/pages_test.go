package pdf_test

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/toolerr"
)

func TestPageRange(t *testing.T) {
	source := testFile(t, "pages")
	for _, format := range []document.Format{document.Markdown, document.Text} {
		result := mustRead(t, source, document.Options{PageRange: " 2 - 3", Format: format})
		if string(result.Text) != "[Page 2]\n\noats\n\n[Page 3]\n\nrye" || result.TotalPages != 6 {
			t.Errorf("%s: got %q of %d pages", format, result.Text, result.TotalPages)
		}
	}
	anchors := mustRead(t, source, document.Options{PageRange: "2-3"}).Anchors
	if !slices.Contains(anchors, document.Anchor{ID: "page=3", Offset: len("[Page 2]\n\noats\n\n")}) {
		t.Errorf("#page=3 is not among %v", anchors)
	}
	_, err := read(t, source, document.Options{PageRange: "7"})
	if failure, ok := errors.AsType[*toolerr.Error](err); !ok || failure.Code != toolerr.BadRequest || !strings.Contains(err.Error(), "6") {
		t.Errorf("got %v", err)
	}
}

func outlined() []byte {
	const outline = "/Names<</Dests<</Kids[<</Names[(b)<</D[7 0 R/Fit]>>]>>]>>>>" +
		"/Outlines<</First<</Title(Grains)/Dest[5 0 R/Fit]/First<</Title(Winter rye)/A<</D(b)>>>>>>>>"
	return pages(outline, "", "", at(50, 50, "1 Grains")+at(50, 80, "Winter rye"), "", at(50, 50, "1.1 Winter rye")+at(50, 80, "Sown late."))
}

func TestHeadings(t *testing.T) {
	check(t, document.Markdown, []example{
		{"from the outline", outlined(), "# 1 Grains\n\nWinter rye\n\n[Page 2]\n\n## 1.1 Winter rye\n\nSown late."},
		{"from the type size", pages("", "", "", sized(20, 50, 50, "Grains")+sized(14, 50, 80, "Rye")+at(50, 100, "It is sown late in the year.")),
			"# Grains\n\n## Rye\n\nIt is sown late in the year."},
	})
}

func TestLinksAndComments(t *testing.T) {
	source := pages("", "", "/Annots[<</Subtype/Link/Rect[68 745 120 760]/A<</URI(https://example.com/prices)>>>><</Subtype/Text/Contents(Out of date)>>]",
		at(50, 50, "See our prices today"))
	const text = "[Page 1]\n\nSee [our prices](https://example.com/prices) today"
	result := mustRead(t, source, document.Options{})
	wantNotes(t, result, "comments on page 1", "full_page")
	if whole := mustRead(t, source, document.Options{FullPage: true}); string(result.Text) != text || string(whole.Text) != text+"\n\nComment: Out of date" {
		t.Errorf("got %q, and with full_page %q", result.Text, whole.Text)
	}
}

func filledForm(catalog string) []byte {
	const widget = "<</Subtype/Widget/Rect[100 "
	return pages(catalog, stream("/Subtype/Form/BBox[0 0 100 14]", "BT/F 10 Tf 2 4 Td($1,200.00)Tj ET"), "/Annots["+
		widget+"746 200 760]/FT/Tx/V(1200)/AP<</N 4 0 R>>>>"+
		widget+"706 200 720]/Parent<</FT/Ch/V(r)/Opt[[(o)(Oats)][(r)(Rye)]]>>>>"+
		widget+"666 112 680]/FT/Btn/AS/Yes>>"+widget+"626 112 640]/FT/Btn/AS/Off>>"+
		widget+"586 200 600]/FT/Tx/V(secret)/Ff 8192>>"+widget+"546 200 560]/FT/Tx/V(hidden)/F 2>>]",
		at(50, 50, "Sum:")+at(50, 90, "Grain:")+at(50, 130, "Paid:")+at(50, 170, "Sent:"))
}

func TestFormValues(t *testing.T) {
	check(t, document.Text, []example{
		{"text field", testFile(t, "form"), "Grain: Spelt"},
		{"each kind", filledForm(""), "Sum:\t$1,200.00\nGrain:\tRye\nPaid:\t☒\nSent:\t☐"},
		{"stale appearance", filledForm("/AcroForm<</NeedAppearances true>>"), "Sum:\t1200\nGrain:\tRye\nPaid:\t☒\nSent:\t☐"},
	})
}

func TestScans(t *testing.T) {
	var picture bytes.Buffer
	if err := jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)), nil); err != nil {
		t.Fatal(err)
	}
	// scanned has a page of text, a blank one, and six scans.
	scanned := func(filter, data string) []byte {
		return pages("", stream("/Subtype/Image/Filter/"+filter, data),
			append([]string{"", at(50, 50, "Cover"), "", ""}, slices.Repeat([]string{"", "600 0 0 800 0 0 cm/X Do"}, 6)...)...)
	}
	padded := func(size int) string { return picture.String() + strings.Repeat("\x00", size) }
	tests := []struct {
		name, pageRange string
		source          []byte
		images          int
		notes           []string
	}{
		{"a few at a time", "", scanned("DCTDecode", padded(0)), 4, []string{"no text on page 2", "scans of pages 3-6", `page_range "7-8"`}},
		{"the next ones", "7-8", scanned("DCTDecode", padded(0)), 2, []string{"scans of pages 7-8"}},
		{"as many as fit", "", scanned("DCTDecode", padded(1_500_000)), 2, []string{"scans of pages 3-4", `page_range "5-8"`}},
		{"corrupt", "", scanned("DCTDecode", "no JPEG"), 0, []string{"pages 3-8 is missing"}},
		{"in another coding", "", scanned("JBIG2Decode", "x"), 0, []string{"pages 3-8 is missing"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			result := mustRead(t, test.source, document.Options{PageRange: test.pageRange})
			wantNotes(t, result, test.notes...)
			if len(result.Images) != test.images || test.images > 0 && !bytes.HasPrefix(result.Images[0].Bytes, picture.Bytes()) {
				t.Errorf("got %d images, want %d of the page's JPEG", len(result.Images), test.images)
			}
		})
	}
}
