package convert

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"foura-mcp/shared/convert/document"
)

func TestFeedsInUTF16(t *testing.T) {
	const feed = "<rss><channel><item><title>Мельница у реки, Ёлка</title></item></channel></rss>"
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			for _, declaration := range []string{"", `<?xml version="1.0" encoding="UTF-16"?>`} {
				body, _ := unicode.UTF16(order, mark).NewEncoder().String(declaration + feed)
				for _, label := range []string{"", "text/xml", "application/rss+xml; charset=utf-8",
					"application/xml; charset=utf-16"} {
					wantText(t, mustConvert(t, served(body, label), document.Options{}), "- Мельница у реки, Ёлка")
				}
			}
		}
	}
}

func TestAGuessedEncodingIsNoted(t *testing.T) {
	for _, c := range []struct{ body, label, note string }{
		{testFile(t, "cp932.csv"), "text/csv", "a guess"},
		{"<p>caf\xE9", "text/html", "a guess"},
		{testFile(t, "cp932.csv"), "text/csv; charset=shift_jis", ""},
		{"<meta charset=latin1><p>caf\xE9", "text/html", ""},
		{"café", "text/plain", ""},
	} {
		wantNote(t, mustConvert(t, served(c.body, c.label), document.Options{}), c.note)
	}
}
