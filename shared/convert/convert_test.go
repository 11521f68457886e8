package convert

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/toolerr"
)

// compoundFile looks like a file of Office 97-2003 with one stream.
func compoundFile(stream string) string {
	name, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(stream)
	return "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1" + strings.Repeat("\x00", 100) + name + "\x00\x00"
}

// asText is what is left of a body that FourA decoded as UTF-8.
func asText(body, contentType string) *document.Source {
	return document.NewSource([]byte(string([]rune(body))), contentType, false)
}

func TestContentCountsForMoreThanItsLabel(t *testing.T) {
	for _, c := range []struct {
		label, body string
		want        media.Type
	}{
		{"application/pdf", "<!doctype html><p>Sign in", media.HTML},
		{"application/pdf", "\r\njunk%PDF-1.7", media.PDF},
		{"application/vnd.ms-excel", "a,b\n1,2", media.Plain},
		{"application/rss+xml", "<html><body>Gone", media.XHTML},
		{"application/rss+xml", "<error>Gone</error>", media.XML},
		{"text/xml", "<feed><product/></feed>", "text/xml"},
		{"text/plain", "<html>source", media.Plain},
		{"text/html; charset=utf-8", gzipped("a"), media.Gzip},
		{"text/html", "<p>a stray \x00 and \xFF", media.HTML},
		{"application/vnd.ms-excel", "caf\xE9,b\n1,2", media.Plain},
		{"application/zip", "\xFF\xFF\xFF", media.Zip},
		{"", "<rss><channel><title>a\x08", media.RSS},
		{"", "BMW, Audi", media.Plain},
		{"text/plain", compoundFile("Workbook"), media.XLS},
	} {
		source := served(c.body, c.label)
		if source.Type != c.want || c.want.IsBinary() && source.IsText {
			t.Errorf("%.20q as %s: got %s, text %v; want %s", c.body, c.label, source.Type, source.IsText, c.want)
		}
	}
}

func TestCharsets(t *testing.T) {
	const declared = `<?xml version='1.0' encoding = 'windows-1251'?><a>Мельница</a>`
	cyrillic, _ := charmap.Windows1251.NewEncoder().String(declared)
	for _, label := range []string{"application/xml", "text/xml; charset=utf-8", "text/xml; charset=iso-8859-1", "text/plain"} {
		wantText(t, mustConvert(t, served(cyrillic, label), document.Options{}), declared)
		wantText(t, mustConvert(t, served(declared, label), document.Options{}), declared)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		`<?xml version="1.0" encoding="UTF-16"?><rss><channel><item><title>Мельница</title></item></channel></rss>`)
	wantText(t, mustConvert(t, served(wide, "text/xml"), document.Options{}), "- Мельница")

	late := testFile(t, "late-charset.html")
	want, _ := charmap.Windows1251.NewDecoder().String(late)
	wantText(t, mustConvert(t, served(late, "text/html"), document.Options{Format: document.Raw}), want)
}

func TestUnreadableFormatsAreNamed(t *testing.T) {
	for name, body := range map[string]string{
		"password": compoundFile("EncryptedPackage"), "zip archive": "PK\x03\x04\x14\x00", "audio/mpeg": "ID3\x03\x00\x00",
		"gzip file that holds a zip": gzipped("PK\x03\x04\x14\x00"),
	} {
		hint := wantRefusal(t, served(body, "application/octet-stream"), document.Options{}, toolerr.ReasonUnsupportedContent, name)
		if strings.Contains(hint, "foura_read") {
			t.Errorf("%s: the hint leads back to the same error: %s", name, hint)
		}
	}
	hint := wantRefusal(t, asText("ID3\x03\x00\x00\xFF", "audio/mpeg"), document.Options{}, toolerr.ReasonUnsupportedContent, "audio")
	if strings.Contains(hint, "foura_read") {
		t.Errorf("the hint leads to another error: %s", hint)
	}
}

func TestBinaryDataFetchedAsTextIsRefused(t *testing.T) {
	for _, body := range []string{testFile(t, "sitemap.xml.gz"), "%PDF-1.7\n\xE2\xE3", "\x89PNG\r\n\x1A\n\x00\x00\x00\rIHDR\xFF\xFE\xFD"} {
		for _, label := range []string{"", "text/plain; charset=utf-8", "application/octet-stream"} {
			for _, format := range []document.Format{document.Markdown, document.Raw} {
				wantRefusal(t, asText(body, label), document.Options{Format: format}, toolerr.ReasonUnsupportedContent, "fetched as text")
			}
		}
	}
}

func TestDataPassesThroughWithNotes(t *testing.T) {
	for label, body := range map[string]string{"application/json": `{"a":"<b>"}`, "text/csv": "a,b\r\n1,2", "application/xml": "<a/>"} {
		if !PassesThrough(media.Type(label)) {
			t.Errorf("%s does not pass through", label)
		}
		for phrase, options := range map[string]document.Options{
			"": {Format: document.Text, FullPage: true}, "selector": {Selector: "a"}, "format: links": {Format: document.Links},
			"format: metadata": {Format: document.Metadata}, "page_range": {PageRange: "1"}, "keep_urls": {KeepURLs: document.NoURLs},
		} {
			result := mustConvert(t, served(body, label), options)
			wantText(t, result, body)
			wantNote(t, result, phrase)
		}
	}
	wantNote(t, mustConvert(t, served("<p>a", "text/html"), document.Options{PageRange: "1"}), "page_range")
	wantNote(t, mustConvert(t, served("<p>a", "text/html"), document.Options{Format: document.Metadata, Selector: "p"}), "selector")

	unpacked := mustConvert(t, served(gzipped("a,b\n"), "application/gzip"), document.Options{})
	if !bytes.Equal(unpacked.Text, []byte("a,b\n")) || unpacked.Unchanged {
		t.Errorf("got %+v", unpacked)
	}
}

func TestLinksAndPropertiesOfProse(t *testing.T) {
	const readme = "---\ntitle: \"The mill\"\nauthor: Ann\n---\n# Heading\n[![Build](badge.svg)](https://ci.example/run) ![Logo](logo.png)\n" +
		"Read [the guide](docs/guide.md \"Guide\") or [Mill](https://w.example/Mill_(grinding)), or see <https://a.example/x>.\n" +
		"[spec]: https://b.example/spec\n[^1]: A note (see https://c.example/y).\n"
	source := served(readme, "text/markdown")
	if result := mustConvert(t, source, document.Options{}); !result.Unchanged || result.Title != "The mill" {
		t.Errorf("got %+v", result)
	}
	links := mustConvert(t, source, document.Options{Format: document.Links})
	wantParts(t, links, "[Build](https://ci.example/run)", "[the guide](https://example.com/dir/docs/guide.md)",
		"[Mill](https://w.example/Mill_(grinding))", "https://a.example/x", "[spec](https://b.example/spec)", "https://c.example/y")
	if lines := bytes.Count(links.Text, []byte("\n")) + 1; lines != 6 {
		t.Errorf("got %d links:\n%s", lines, links.Text)
	}
	wantText(t, mustConvert(t, source, document.Options{Format: document.Metadata}), `{"title":"The mill","author":"Ann"}`)
	wantText(t, mustConvert(t, served("# Mill\ntext", "text/plain"), document.Options{Format: document.Metadata, URL: documentURL + ".md"}), `{"title":"Mill"}`)
	wantNote(t, mustConvert(t, source, document.Options{Selector: "h1"}), "selector")
}
