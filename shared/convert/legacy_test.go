package convert

import (
	"math/rand/v2"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/toolerr"
)

// oldFile reads one of the files that LibreOffice saved for these tests.
func oldFile(t testing.TB, name string) string {
	if name != "talk.ppt" {
		return testFile(t, name)
	}
	content, err := media.Gunzip(t.Context(), []byte(testFile(t, name+".gz")))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestOldFormats(t *testing.T) {
	const terms = "# Hire terms\n\nThe café deposit is 350 euro."
	const hire = "# Hire terms\n\nThe café deposit is ~~200~~ **350** € \\<net>[^1]. [hidden: Draft] Печь 窯 " +
		"[The kiln](https://example.com/kiln)\n\n1. Book\n   - (a) By post\n2. Pay\n\nBring:\n\nBoxed remark\n\n- Gloves\n\n" +
		"| Zone | Day | Night |\n| --- | --- | --- |\n| North | 5 |  |\n| North | Closed | Closed |\n| South | a ; b | 7 |\n\n" +
		"End.\n\n## Footnotes\n\n[^1] Paid in advance.\n\n## Page headers and footers\n\nHill Lane Studio"
	const secondSlide = "## Slide 2 (hidden)\n\n| Zone | Price |\n| --- | --- |\n| North | 5 |"
	for name, want := range map[string]string{
		"terms.doc": terms, "terms.rtf": terms, "hire.doc": hire, "hire.rtf": hire,
		"prices.xls": "## Sheet 1: Prices\n\n| Zone | From^{1} | Share | [Price](https://example.com/kiln) |\n| --- | --- | --- | --- |\n" +
			"| North | 2 Jan 2024 | 7.3% | ~~-12.34~~ |\n| North | ПечьZone | #DIV/0! | -24.68 |\n\nComment on D2 (-12.34): Agreed\n\n" +
			"## Sheet 2 (hidden): Long\n\n" + strings.Repeat("ab ", 3000) + "窯\nAfter",
		"talk.ppt": "## Slide 1: What may go in\n\nAllowed\n\n- Dry greenware\n- Бисквит\n\nForbidden\n\n" +
			"[Wet pots](https://example.com/kiln)\n\nSpeaker notes:\n\n> Smile.\n\n" + secondSlide,
	} {
		wantText(t, mustConvert(t, served(oldFile(t, name), "application/msword"), document.Options{}), want)
	}
	wantParts(t, mustConvert(t, served(oldFile(t, "stock.xls"), ""), document.Options{}), "| Porcelain | Eastbank | 10 |")
	wantNote(t, mustConvert(t, served(oldFile(t, "prices.xls"), ""), document.Options{}), "Sheet 1 has hidden rows")
	wantText(t, mustConvert(t, served(oldFile(t, "talk.ppt"), ""), document.Options{PageRange: "2"}), secondSlide)
	for _, name := range []string{"hire.doc", "hire.rtf"} {
		wantParts(t, mustConvert(t, served(oldFile(t, name), ""), document.Options{Format: document.Metadata}),
			`"title":"Hire terms"`)
	}
}

func TestRTF(t *testing.T) {
	for markup, want := range map[string]string{
		`\ansicpg1251 \'cf\'e5\'f7\'fc \{a\}\~\\`:                            "Печь {a} \\",
		`{\fonttbl{\f1\fcharset128 Mincho;}}\f1\'97\'71`:                     "窯",
		`\uc2\u-10179\'3f\'3f\u-8704??!`:                                     "😀!",
		`a{\*\unknown b}{\pict\bin2 }}}c\line d`:                             "ac\nd",
		`{\deleted 30}{\revised 45}`:                                         "[deleted: 30][inserted: 45]",
		`{\pntext 3.\tab}Grind\par{\pntext 4.\tab}Sift\par`:                  "3. Grind\n4. Sift",
		`\trowd\cellx9\cellx900\intbl a\cell b\cell\row\intbl c\cell d\cell`: "a\tb\nc\td",
		`Cut {\b short`: "Cut short\n\n[The file breaks off here.]",
	} {
		wantText(t, mustConvert(t, served(`{\rtf1 `+markup+"}", "text/plain"), document.Options{Format: document.Text}), want)
	}
}

func TestOlderVersionsAndPasswordsAreRefused(t *testing.T) {
	changed := func(name, old, changed string) string {
		if !strings.Contains(oldFile(t, name), old) {
			t.Fatalf("%s lacks %q", name, old)
		}
		return strings.Replace(oldFile(t, name), old, changed, 1)
	}
	word := oldFile(t, "terms.doc")
	_, afterSignature, _ := strings.Cut(word, "\xEC\xA5")
	header := "\xEC\xA5" + afterSignature[:10]
	for _, c := range []struct{ file, phrase string }{
		{changed("terms.doc", header, "\xDC\xA5\x65\x00"+header[4:]), "before 1997"},
		{changed("stock.xls", "\x09\x08\x10\x00\x00\x06\x05", "\x09\x08\x10\x00\x00\x05\x05"), "before 1997"},
		{"\x09\x04\x06\x00\x00\x00\x10\x00", "before 1997"},
		{changed("terms.doc", header, header[:11]+string(rune(header[11]|1))), "password"},
		{changed("stock.xls", "\xE1\x00\x02\x00", "\x2F\x00\x02\x00"), "password"},
		{changed("talk.ppt", "\x5F\xC0\x91\xE3", "\xDF\xC4\xD1\xF3"), "password"},
		{word[:len(word)/2], "(.doc) that is damaged"},
	} {
		wantRefusal(t, served(c.file, "application/msword"), document.Options{}, toolerr.ReasonUnreadableContent, c.phrase)
	}
}

var oldFiles = []string{"hire.doc", "hire.rtf", "prices.xls", "talk.ppt"}

// damage overwrites bytes at places that a seed picks. It spares the runs of equal bytes that pad a file.
func damage(file string, seed uint64, patch []byte) string {
	changed, random := []byte(file), rand.New(rand.NewPCG(seed, 0))
	for len(patch) > 0 {
		at := random.IntN(len(changed) - 4)
		if file[at] != file[at+3] || random.IntN(1000) == 0 {
			patch = patch[copy(changed[at:], patch[:min(len(patch), 1+random.IntN(4))]):]
		}
	}
	return string(changed)
}

func TestDamagedOldFilesGiveTextOrAnError(t *testing.T) {
	for _, name := range oldFiles {
		file := oldFile(t, name)
		for seed := range uint64(40) {
			wantTextOrTypedError(t, damage(file, seed, []byte(strings.Repeat("\xFF\x00\x7F\x01", 10))), document.Options{})
		}
	}
}

func FuzzOldFile(f *testing.F) {
	var files []string
	for i, name := range oldFiles {
		files = append(files, oldFile(f, name))
		f.Add(uint8(i), uint64(i), []byte("\xFF\xFF\xFF\x7F\x00\x00"))
	}
	f.Fuzz(func(t *testing.T, i uint8, seed uint64, patch []byte) {
		wantTextOrTypedError(t, damage(files[int(i)%len(files)], seed, patch), document.Options{})
	})
}

func FuzzRTF(f *testing.F) {
	f.Add(`{\fonttbl{\f1\fcharset2 S;}}{\stylesheet{\s1 heading 1;}}\s1 a\par\trowd\clvmrg\cellx9\intbl\itap2 b\nestcell\nestrow\cell\row`)
	f.Add(`{\field{\*\fldinst HYPERLINK "h"}{\fldrslt\u99?}}{\footnote\ftnalt a}{\header{\shptxt{\pict{\sn a}{\sv b}}}}{\listtext 1.}\bin1 `)
	f.Fuzz(func(t *testing.T, markup string) { wantTextOrTypedError(t, `{\rtf1`+markup+"}", document.Options{}) })
}
