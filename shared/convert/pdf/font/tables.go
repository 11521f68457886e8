package font

import (
	"compress/gzip"
	"embed"
	"io"
	"strconv"
	"strings"
	"sync"
)

//go:embed data/*.gz
var data embed.FS

// lines unpacks one of the tables that data/README.md describes.
func lines(table string) []string {
	var text []byte
	packed, err := data.Open("data/" + table + ".txt.gz")
	if err == nil {
		var unpacked io.Reader
		if unpacked, err = gzip.NewReader(packed); err == nil {
			text, err = io.ReadAll(unpacked)
		}
	}
	if err != nil {
		panic(err) // The tables are part of the program.
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// lazyTables gives a function for each table, which loads it on the first call.
func lazyTables[T any](load func(table string) T, tables ...string) map[string]func() T {
	loaders := map[string]func() T{}
	for _, table := range tables {
		loaders[table] = sync.OnceValue(func() T { return load(table) })
	}
	return loaders
}

var (
	// collections give the text of each CID in Adobe's character collections.
	collections = lazyTables(lines, "GB1", "CNS1", "Japan1", "Korea1")
	cffStrings  = sync.OnceValue(func() []string { return lines("cff-strings") })

	standardFonts = lazyTables(loadMetrics, "Helvetica", "Helvetica-Bold", "Times", "Times-Bold", "Times-Italic",
		"Times-BoldItalic", "Symbol", "ZapfDingbats")

	glyphList = sync.OnceValue(func() map[string]string {
		entries := lines("glyphlist")
		texts := make(map[string]string, len(entries))
		for _, entry := range entries {
			name, text, _ := strings.Cut(entry, " ")
			texts[name] = text
		}
		for entry := range strings.FieldsSeq(texGlyphs) {
			name, text, _ := strings.Cut(entry, "=")
			texts[name] = text
		}
		return texts
	})
)

// metrics describe a standard font, which a PDF may use without describing it.
type metrics struct {
	// texts is the font's own encoding.
	texts  [256]string
	widths map[string]float64
}

func loadMetrics(table string) *metrics {
	m := &metrics{widths: map[string]float64{}}
	for _, entry := range lines(table) {
		fields := strings.Fields(entry)
		code, _ := strconv.Atoi(fields[0])
		width, _ := strconv.ParseFloat(fields[1], 64)
		text := fromGlyphName(fields[2], table)
		m.widths[text] = width * glyphUnit
		if code >= 0 {
			m.texts[code] = text
		}
	}
	return m
}

// standardMetrics returns those of the standard font that is most like the named one.
func standardMetrics(fontName string) *metrics {
	table, style := "Helvetica", ""
	if strings.Contains(fontName, "Bold") {
		style = "Bold"
	}
	switch {
	case strings.HasPrefix(fontName, "Symbol"):
		table, style = "Symbol", ""
	case strings.Contains(fontName, "Dingbats"):
		table, style = "ZapfDingbats", ""
	case strings.Contains(fontName, "Times") && strings.Contains(fontName, "Italic"):
		table, style = "Times", style+"Italic"
	case strings.Contains(fontName, "Times"):
		table = "Times"
	}
	return standardFonts[strings.TrimSuffix(table+"-"+style, "-")]()
}
