package pdf_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestSyntaxAndOperators(t *testing.T) {
	check(t, document.Text, []example{
		{"kerning and spaces", onePage(showing("[(W)80(or)-30(d)-300(two)]TJ"), courier), "Word two"},
		{"placed glyphs", onePage(showing("(a)Tj 6 0 Td(b)Tj 9 0 Td(c)Tj"), courier), "ab c"},
		{"spaces made by character spacing", onePage(showing("(on)Tj 4 Tc(et)Tj"), courier), "one t"},
		{"lines and paragraphs", onePage(showing(`12 TL(A)Tj(B)' 0 -30 TD(C)Tj 0 0(D)"`), courier), "A\nB\n\nC\n\nD"},
		{"superscript", onePage(showing("(1840)Tj/F 7 Tf 24 4 Td(2)Tj"), courier), "1840^2"},
		{"rotated", onePage(showing("0 1 -1 0 0 0 Tm(a)Tj 6 0 Td(b)Tj 0 -12 Td(C)Tj"), courier), "ab\nC"},
		{"saved state", onePage(showing("q 1 0 0 1 0 12 cm(a)Tj Q 6 0 Td(B)Tj"), courier), "a\nB"},
		{"escapes", onePage(showing("(\\(a\\) (b)\\040c\\\nd)Tj<65 6>Tj"), courier), "(a) (b) cde`"},
		{"inline image", onePage(showing("BI/W 1 ID (\xFFEI( EI (a)Tj"), courier), "a"},
		{"glyph names", onePage(showing("(abcdefg)Tj"), "<</Encoding<</Differences[97/fi/udieresis/uni0416/afii10071/f_l.alt/seven/#41]>>>>"), "fiüЖёfl7A"},
		{"Mac encoding", onePage(showing("(\x8E)Tj"), "<</Encoding/MacRomanEncoding>>"), "é"},
		{"embedded encoding", onePage(showing("(\x0Cn)Tj"), "<</FontDescriptor<</FontFile 5 0 R>>>>", stream("", "dup 12 /fi put dup 110 /n put eexec (")), "fin"},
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
	})
}

func predefined(encoding, ordering string) string {
	return "<</Encoding/" + encoding + "/DescendantFonts[<</CIDSystemInfo<</Ordering(" + ordering + ")>>>>]>>"
}

func unhex(digits string) string {
	data, _ := hex.DecodeString(strings.ReplaceAll(digits, " ", ""))
	return string(data)
}

var (
	// cffFont gives the codes 2 and 3 to "element", a string of its own, and to "section", a standard one.
	cffFont = unhex("01000401 0001010102 41 0001010105 aa0f af10 0001010108") + "element" + unhex("00 0187 0066 00 02 0203")
	// trueTypeFont maps é and ê to the glyphs 5 and 6.
	trueTypeFont = unhex("00010000 0001 000000000000") + "cmap" + unhex("00000000 0000001c 00000000"+
		"0000 0001 0003 0001 0000000c 0004 0018 0000 0002 000000000000 00ea 0000 00e9 ff1c 0000")
)

func TestFonts(t *testing.T) {
	const embedded = "<</FontDescriptor<</FontFile3 5 0 R>>>>"
	check(t, document.Text, []example{
		{"GBK", testFile(t, "gbk"), "水车磨坊"},
		{"Shift JIS with ASCII", onePage(showing("<41 9085 8ed4 b1>Tj"), predefined("90ms-RKSJ-H", "Japan1")), "A水車ｱ"},
		{"JIS", onePage(showing("<3f65>Tj"), predefined("H", "Japan1")), "水"},
		{"Big5", onePage(showing("<a4f4 a8ae>Tj"), predefined("ETen-B5-H", "CNS1")), "水車"},
		{"Korean", onePage(showing("<c7d1 b1db>Tj"), predefined("KSCms-UHC-H", "Korea1")), "한글"},
		{"UTF-16", onePage(showing("<6c34 d840dc0b>Tj"), predefined("UniGB-UTF16-H", "GB1")), "水𠀋"},
		{"CIDs of a collection", onePage(showing("<034b 034d>Tj"), predefined("Identity-H", "Japan1")), "あい"},
		{"vertical lines from the right", onePage(showing("100 700 Td<034b 034d>Tj -12 0 Td<034f 0351>Tj"), predefined("Identity-V", "Japan1")), "あいうえ"},
		{"embedded map of mixed lengths", onePage(showing("<41 8001>Tj"), predefined("X/Encoding 5 0 R", "Japan1"),
			stream("", "begincodespacerange<00><7f><8000><ffff>endcodespacerange begincidrange<20><7e>1<8000><80ff>842 endcidrange")), "Aあ"},
		{"CFF encoding", onePage(showing("(\x02\x03)Tj"), embedded, stream("", cffFont)), "∈§"},
		{"TrueType map", onePage(showing("<00050006>Tj"), "<</Encoding/Identity-H/DescendantFonts[<</FontDescriptor<</FontFile2 5 0 R>>>>]>>", stream("", trueTypeFont)), "éê"},
		{"Symbol", onePage(showing("(a\xB3b)Tj"), "<</BaseFont/Symbol>>"), "α≥β"},
		{"Dingbats", onePage(showing("(4)Tj"), "<</BaseFont/ZapfDingbats>>"), "✔"},
		{"Wingdings", onePage(showing("(\xFC)Tj"), "<</BaseFont/Wingdings-Regular/Encoding/WinAnsiEncoding>>"), "✓"},
		{"TeX's signs", onePage(showing("(abcd)Tj"), "<</FirstChar 97/Widths[0 700 900 300]/Encoding<</Differences[97/negationslash/equal/summationdisplay/prime]>>>>"), "≠∑′"},
		{"TeX's accents", onePage(showing("[(f\xC8)450(ur)]TJ"), helvetica), "für"},
		{"actual text", onePage(showing("(a)Tj/Span<</ActualText<FEFF00660069>>>BDC(?)Tj EMC(n)Tj"), courier), "afin"},
		{"standard widths", onePage(showing("(ill)Tj 6.66 0 Td(WWW)Tj 32 0 Td(x)Tj"), helvetica), "illWWW x"},
	})
}

func TestOverprintedTextAppearsOnce(t *testing.T) {
	check(t, document.Text, []example{
		{"whole line", pages("", "", "", at(50, 50, "All good")+at(50.3, 50, "All good")+at(50, 50.3, "All good")), "All good"},
		{"letter by letter", onePage(showing("[(a)570(a)(l)570(l)(l)570(l)]TJ"), courier), "all"},
	})
}

func TestRightToLeft(t *testing.T) {
	// The letters from a on stand for the Hebrew alphabet.
	hebrew := func(visual string) []byte {
		return onePage(showing("("+visual+")Tj"), "<</BaseFont/Courier/ToUnicode 5 0 R>>", stream("", "beginbfrange<61><7a><05d0>endbfrange"))
	}
	marked := func(operations string) []byte {
		return onePage(showing(operations), "<</FirstChar 97/Widths[600 600]/ToUnicode 5 0 R>>", stream("", "beginbfrange<61><62><05d0><6d><6d><05b8>endbfrange"))
	}
	check(t, document.Text, []example{
		{"joined Arabic forms", testFile(t, "arabic"), "تفتح الطاحونة في الصباح"},
		{"vowel mark, drawn from the left", marked("(b)Tj 7 0 Td(m)Tj -1 0 Td(a)Tj"), "א\u05B8ב"},
		{"vowel mark, drawn from the right", marked("6 0 Td(a)Tj -1 0 Td(m)Tj -5 0 Td(b)Tj"), "א\u05B8ב"},
		{"numbers", hebrew(".fed 25% 8:30 cba"), "אבג 8:30 25% דהו."},
		{"Latin within", hebrew("ihgfed GO 10 cba"), "אבג GO 10 דהוזחט"},
		{"within Latin", hebrew("HE SAID dc ba TO US"), "HE SAID אב גד TO US"},
		{"brackets by shape", hebrew("fe (dc) ba"), "אב (גד) הו"},
		{"brackets by meaning", hebrew(`fe \)dc\( ba`), "אב (גד) הו"},
	})
}

func TestUnknownCharactersAreShownAndNoted(t *testing.T) {
	result := mustRead(t, onePage(showing("(Price: 1a5)Tj"), "<</Encoding<</Differences[97/g123]>>>>"), document.Options{})
	if !strings.HasSuffix(string(result.Text), "1\uFFFD5") {
		t.Errorf("got %q", result.Text)
	}
	wantNotes(t, result, "On page 1", "(1 in all)")
}

func FuzzFonts(f *testing.F) {
	f.Add(cffFont)
	f.Add(trueTypeFont)
	f.Add("dup 1 /fi put eexec")
	f.Add("/H usecmap begincodespacerange<00><7f>endcodespacerange begincidchar<01>5 endcidchar beginbfrange<00><09>[<41>]endbfrange")
	f.Fuzz(func(t *testing.T, program string) {
		for _, font := range []string{
			"<</FontDescriptor<</FontFile 5 0 R/FontFile2 5 0 R/FontFile3 5 0 R>>>>",
			"<</Encoding 5 0 R/ToUnicode 5 0 R/DescendantFonts[<</CIDToGIDMap 5 0 R/FontDescriptor<</FontFile2 5 0 R>>>>]>>",
		} {
			checkInvariants(t, onePage(showing("<000102030005ff41>Tj"), font, stream("", program)))
		}
	})
}
