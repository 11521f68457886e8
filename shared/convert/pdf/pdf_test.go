package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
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
	const page = "<</Kids[<</Contents 3 0 R>>]/Resources<</Font<</F 4 0 R>>/XObject<</X 5 0 R>>>>>>"
	return build(append([]string{page, content, font}, more...)...)
}

func showing(operations string) string {
	return stream("", "BT /F 10 Tf "+operations+" ET")
}

const (
	courier   = "<</BaseFont/Courier>>"
	composite = "<</Encoding/Identity-H/ToUnicode 5 0 R/DescendantFonts[<</W[1[500 500]3 4000000000 500]>>]>>"
)

func TestText(t *testing.T) {
	tests := []struct {
		name   string
		source []byte
		want   string
	}{
		{"kerning and spaces", onePage(showing("[(W)80(or)-30(d)-300(two)]TJ"), courier), "Word two"},
		{"placed glyphs", onePage(showing("(a)Tj 6 0 Td(b)Tj 9 0 Td(c)Tj"), courier), "ab c"},
		{"spaces made by character spacing", onePage(showing("(on)Tj 4 Tc(et)Tj"), courier), "one t"},
		{"lines and paragraphs", onePage(showing(`12 TL(a)Tj(b)' 0 -30 TD(c)Tj 0 0(d)"`), courier), "a\nb\n\nc\n\nd"},
		{"superscript", onePage(showing("(m)Tj 6 3 Td(2)Tj"), courier), "m2"},
		{"rotated", onePage(showing("0 1 -1 0 0 0 Tm(a)Tj 6 0 Td(b)Tj 0 -12 Td(c)Tj"), courier), "ab\nc"},
		{"saved state", onePage(showing("q 1 0 0 1 0 12 cm(a)Tj Q(b)Tj"), courier), "a\nb"},
		{"escapes", onePage(showing("(\\(a\\) (b)\\040c\\\nd)Tj<65 6>Tj"), courier), "(a) (b) cde`"},
		{"inline image", onePage(showing("BI/W 1 ID (\xFFEI( EI (a)Tj"), courier), "a"},
		{"glyph names", onePage(showing("(abcdefg)Tj"), "<</Encoding<</Differences[97/fi/udieresis/uni0416/afii10071/f_l.alt/seven/#41]>>>>"), "fiüЖёfl7A"},
		{"Mac encoding", onePage(showing("(\x8E)Tj"), "<</Encoding/MacRomanEncoding>>"), "é"},
		{"embedded encoding", onePage(showing("(\x0Cn)Tj"), "<</FontDescriptor<</FontFile 5 0 R>>>>", stream("", "dup 12 /fi put eexec (")), "fin"},
		{"character map", onePage(showing("<0001000200030005>Tj"), composite,
			stream("", "beginbfchar<0001><FB01>endbfchar beginbfrange<0002><0003>[<4E2D><D83DDE00>]<0004><FFFFFFFF><0061>endbfrange")), "fi中😀b"},
		{"chained filters", onePage(stream("/Filter[/ASCIIHexDecode/FlateDecode]", fmt.Sprintf("%x>", deflated("(a)Tj"))), courier), "a"},
		{"ASCII85", onePage(stream("/Filter/ASCII85Decode", `-t+Q(C&~>`), courier), "a"},
		{"object stream", build("null", stream("/Type/ObjStm/N 1/First 4", "2 0 <</Contents 4 0 R>>"), stream("", "(a)Tj")), "a"},
		{"later version of an object", append(onePage(showing("(old)Tj"), courier), "3 0 obj "+showing("(new)Tj")...), "new"},

		{"wrong length", onePage("<</Length 99999999999>>stream\n(a)Tj\nendstream", courier), "a"},
		{"length that is its own stream", onePage("<</Length 3 0 R>>stream\n(a)Tj\nendstream", courier), "a"},
		{"unfinished string", onePage(stream("", "(a)Tj <4"), courier), "a"},
		{"cycle in the page tree", build("<</Count 9999999999/Parent 2 0 R/Kids[2 0 R 3 0 R 3 0 R]>>", "<</Contents 4 0 R>>", stream("", "(a)Tj")), "a"},
		{"form that draws itself", onePage(stream("", "/X Do"), courier, stream("/Subtype/Form", "(a)Tj /X Do /X Do")), "a"},
		{"huge counts", onePage(showing("(a)Tj"), courier, stream("/Type/XRef/Size 9999999999/Prev 0", ""), stream("/Type/ObjStm/N 9999999999/First 9999999999", "")), "a"},
		{"deep nesting", onePage(showing("(a)Tj"+strings.Repeat("[<<", 50_000)), courier), "a"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if doc, err := Read(t.Context(), test.source); err != nil || doc.Text != test.want {
				t.Errorf("got %q, %v; want %q", doc.Text, err, test.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	tests := []struct {
		name   string
		source []byte
		want   string
	}{
		{"no character map", onePage(showing("<00010002>Tj"), composite), errUnmapped.Error()},
		{"unknown filter", onePage(stream("/Filter/LZWDecode", "x"), courier), "LZWDecode"},
		{"compression bomb", onePage(stream("/Filter/FlateDecode", deflated(strings.Repeat(" ", maxStream+1))), courier), errTooComplex.Error()},
		{"endless array", build("[" + strings.Repeat("/", maxMemory/itemCost)), errTooComplex.Error()},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if _, err := Read(t.Context(), test.source); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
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

// formBomb draws a billion glyphs from three forms, each drawn a thousand times by the last.
func formBomb() []byte {
	drawNext := strings.Repeat("/X Do ", 1000)
	form := func(next int) string {
		return stream(fmt.Sprintf("/Subtype/Form/Resources<</XObject<</X %d 0 R>>>>", next), drawNext)
	}
	return onePage(stream("", drawNext), courier, form(6), form(7), stream("/Subtype/Form", "(a)Tj"))
}

func TestContextStopsAPageMidway(t *testing.T) {
	if _, err := Read(&expiring{t.Context(), 5}, formBomb()); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestWorkLimitStopsAPageMidway(t *testing.T) {
	f := open(t.Context(), formBomb())
	f.work = maxWork - 1<<20
	f.eachPage(f.dict(f.trailer.get("Root")), newTextReader(f).readPage)
	if !errors.Is(f.err, errTooComplex) {
		t.Errorf("got %v", f.err)
	}
}

// The files were encrypted by qpdf, the open ones with an empty user password.
func TestEncryption(t *testing.T) {
	for file, wantErr := range map[string]error{
		"open-rc4-40": nil, "open-rc4-128": nil, "open-aes-128": nil, "open-aes-256": nil, "locked-aes-256": errEncrypted,
	} {
		source, err := os.ReadFile("testdata/" + file + ".pdf")
		if err != nil {
			t.Fatal(err)
		}
		doc, err := Read(t.Context(), source)
		if !errors.Is(err, wantErr) || err == nil && (doc.Text != "Open to all" || doc.Title != "Notice") {
			t.Errorf("%s: got %+v, %v", file, doc, err)
		}
	}
}
