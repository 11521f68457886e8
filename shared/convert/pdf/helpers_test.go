package pdf_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"os"
	"strings"
	"testing"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
)

// build numbers the objects from 2, after a catalog whose page tree is the first of them.
func build(objects ...string) []byte {
	out := []byte("%PDF-1.7\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n")
	for i, body := range objects {
		out = fmt.Appendf(out, "%d 0 obj %s endobj\n", i+2, body)
	}
	return out
}

func stream(entries, data string) string {
	return fmt.Sprintf("<<%s/Length %d>>stream\n%s\nendstream", entries, len(data), data)
}

func deflated(data string) string {
	var out bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&out, zlib.BestSpeed)
	_, _ = writer.Write([]byte(data))
	writer.Close()
	return out.String()
}

// onePage has the font /F as object 4. More objects follow from 5, which is also the form /X.
func onePage(content, font string, more ...string) []byte {
	const page = "<</MediaBox[-600 -800 600 800]/Kids[<</Contents 3 0 R>>]/Resources<</Font<</F 4 0 R>>/XObject<</X 5 0 R>>>>>>"
	return build(append([]string{page, content, font}, more...)...)
}

func showing(operations string) string {
	return stream("", "BT /F 10 Tf "+operations+" ET")
}

const (
	courier   = "<</BaseFont/Courier>>"
	composite = "<</Encoding/Identity-H/ToUnicode 5 0 R/DescendantFonts[<</W[1[500 500]3 4000000000 500]>>]>>"
)

const helvetica = "<</BaseFont/Helvetica>>"

// pages makes a document with the font /F and the picture /X, from each page's own entries and content.
func pages(catalog, picture string, entriesAndContents ...string) []byte {
	objects, kids := []string{"", helvetica, picture}, ""
	for i := 0; i < len(entriesAndContents); i += 2 {
		kids += fmt.Sprintf("%d 0 R ", 5+i)
		objects = append(objects, fmt.Sprintf("<</Contents %d 0 R%s>>", 6+i, entriesAndContents[i]), stream("", entriesAndContents[i+1]))
	}
	objects[0] = "<</MediaBox[0 0 600 800]/Kids[" + kids + "]/Resources<</Font<</F 3 0 R>>/XObject<</X 4 0 R>>>>>>"
	return bytes.Replace(build(objects...), []byte("/Type/Catalog"), []byte("/Type/Catalog"+catalog), 1)
}

// at draws text in 10 points, at a distance from the top left corner.
func at(x, y float64, text string) string { return sized(10, x, y, text) }

func sized(size, x, y float64, text string) string {
	return fmt.Sprintf("BT/F %g Tf %g %g Td(%s)Tj ET\n", size, x, 800-y, text)
}

// lines draws one under another.
func lines(x, y float64, texts ...string) (content string) {
	for i, text := range texts {
		content += at(x, y+12*float64(i), text)
	}
	return content
}

// cells draws a row in columns that are 100 points wide.
func cells(y float64, texts ...string) (content string) {
	for i, text := range texts {
		content += at(55+100*float64(i), y, text)
	}
	return content
}

func rule(x0, y0, x1, y1 float64) string {
	return fmt.Sprintf("%g %g m %g %g l S\n", x0, 800-y0, x1, 800-y1)
}

func testFile(t testing.TB, name string) []byte {
	t.Helper()
	source, err := os.ReadFile("testdata/" + name + ".pdf")
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func read(t testing.TB, source []byte, options document.Options) (document.Result, error) {
	return convert.Convert(t.Context(), document.NewSource(source, "application/pdf", true), options)
}

func mustRead(t testing.TB, source []byte, options document.Options) document.Result {
	t.Helper()
	result, err := read(t, source, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

type example struct {
	name   string
	source []byte
	want   string
}

// check compares all that follows the marker of page 1, and expects no notes.
func check(t *testing.T, format document.Format, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			result := mustRead(t, e.source, document.Options{Format: format})
			if got := strings.TrimPrefix(string(result.Text), "[Page 1]\n\n"); got != e.want || len(result.Notes) > 0 {
				t.Errorf("got\n%s\nwith notes %q, want\n%s", got, result.Notes, e.want)
			}
		})
	}
}

func wantNotes(t *testing.T, result document.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(result.Notes.Texts(), " "), part) {
			t.Errorf("the notes %q lack %q", result.Notes, part)
		}
	}
}
