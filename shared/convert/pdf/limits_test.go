package pdf_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf"
	"foura-mcp/shared/convert/pdf/object"
)

// formBomb draws a billion glyphs from three forms, each drawn a thousand times by the last.
func formBomb() []byte {
	drawNext := strings.Repeat("/X Do ", 1000)
	form := func(next int) string {
		return stream(fmt.Sprintf("/Subtype/Form/Resources<</XObject<</X %d 0 R>>>>", next), drawNext)
	}
	return onePage(stream("", drawNext), courier, form(6), form(7), stream("/Subtype/Form", "(a)Tj"))
}

func flateBomb() string {
	return stream("/Filter[/FlateDecode/FlateDecode]", deflated(deflated(strings.Repeat(" ", object.MaxStream+1))))
}

func TestRefusals(t *testing.T) {
	tests := []struct {
		name   string
		source []byte
		kind   error
		want   string
	}{
		{"no character map", onePage(showing("<00010002>Tj"), composite), document.ErrUnreadable, "fonts do not say"},
		{"unknown filter", onePage(stream("/Filter/OddDecode", "x"), courier), document.ErrUnreadable, "OddDecode"},
		{"corrupt content", onePage(stream("/Filter/FlateDecode", "xx\xFF\xFF"), courier), document.ErrUnreadable, "damaged"},
		{"password", testFile(t, "locked-aes-256"), document.ErrUnreadable, "password"},
		{"compression bomb", onePage(flateBomb(), courier), document.ErrTooLarge, "too large"},
		{"form bomb", formBomb(), document.ErrTooLarge, "too large"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, err := pdf.Read(t.Context(), test.source, document.Options{})
			if !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %v and %q", err, test.kind, test.want)
			}
		})
	}
}

func TestPagesPastALimitAreNamedAndUnreadOnesCostNothing(t *testing.T) {
	source := build("<</Kids[<</Contents 3 0 R>><</Contents 4 0 R>><</Contents 3 0 R>>]>>", showing("(fine)Tj"), flateBomb())
	wantNotes(t, mustRead(t, source, document.Options{}), `lacks pages 2-3. Ask for page_range "2-3"`)
	if result := mustRead(t, source, document.Options{PageRange: "1,3"}); len(result.Notes) > 0 || strings.Count(string(result.Text), "fine") != 2 {
		t.Errorf("got %q and %q", result.Text, result.Notes)
	}
}

func TestAFileThatIsCutOffSaysWhatItLacks(t *testing.T) {
	whole := string(pages("", "", "", at(50, 50, "one"), "", at(50, 50, "two")+at(50, 90, "lost"), "", at(50, 50, "three")))
	start, _, _ := strings.Cut(whole, "lost")
	result := mustRead(t, []byte(start), document.Options{})
	if result.TotalPages != 3 || !strings.Contains(string(result.Text), "two") {
		t.Errorf("got %q of %d pages", result.Text, result.TotalPages)
	}
	wantNotes(t, result, "missing from pages 2-3", "damaged")
}

// expiring is a context that ends after it has been looked at a number of times.
type expiring struct {
	context.Context
	looks int
}

func (c *expiring) Err() error {
	if c.looks--; c.looks < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestContextStopsAPageMidway(t *testing.T) {
	if _, err := pdf.Read(&expiring{t.Context(), 5}, formBomb(), document.Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

// The files were encrypted by qpdf, with an empty user password.
func TestEncryption(t *testing.T) {
	for _, file := range []string{"open-rc4-40", "open-rc4-128", "open-aes-128", "open-aes-256"} {
		if result := mustRead(t, testFile(t, file), document.Options{}); !strings.HasSuffix(string(result.Text), "Open to all") || result.Title != "Notice" {
			t.Errorf("%s: got %+v", file, result)
		}
	}
}

// Allocation follows the work, and unlike time it does not depend on the machine's load.
func TestTenTimesThePagesOrRowsCostAboutTenTimesAsMuch(t *testing.T) {
	table := func(rows int) (content string) {
		for i := range rows {
			content += cells(float64(20+12*i), "Rye flour", "12", "4.50")
		}
		return content
	}
	for name, sample := range map[string]func(size int) []byte{
		"pages": func(size int) []byte { return pages("", "", slices.Repeat([]string{"", table(10)}, size)...) },
		"rows":  func(size int) []byte { return pages("", "", "", table(size)) },
	} {
		allocated := func(size int) float64 {
			source := sample(size)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			mustRead(t, source, document.Options{})
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		allocated(1) // The first conversion loads the font tables.
		if ratio := allocated(500) / allocated(50); ratio > 16 {
			t.Errorf("ten times the %s cost %.1f times as much", name, ratio)
		}
	}
}

func checkInvariants(t *testing.T, source []byte) {
	t.Helper()
	markup, err := pdf.Read(t.Context(), source, document.Options{FullPage: true})
	switch {
	case err != nil && !errors.Is(err, document.ErrUnreadable) && !errors.Is(err, document.ErrTooLarge):
		t.Errorf("the error %v has no type", err)
	case err == nil && (!utf8.Valid(markup.Body.HTML()) || markup.TotalPages == 0):
		t.Errorf("got %q of %d pages", markup.Body.HTML(), markup.TotalPages)
	}
}

func FuzzContent(f *testing.F) {
	for _, e := range layoutExamples() {
		f.Add(e.content)
	}
	f.Add("q 0 1 -1 0 0 0 cm 9 9 4 4 re f/Span<</ActualText(x)>>BDC BT/F 9 Tf 3 Ts[(a\xC8)-300(b)]TJ ET EMC Q BI ID x EI/X Do")
	f.Fuzz(func(t *testing.T, content string) { checkInvariants(t, pages("", "<</Subtype/Image>>", "", content)) })
}

func FuzzFile(f *testing.F) {
	for _, name := range []string{"form", "gbk", "pages", "open-rc4-128"} {
		f.Add(testFile(f, name))
	}
	f.Add(outlined())
	f.Add(filledForm(""))
	f.Fuzz(checkInvariants)
}
