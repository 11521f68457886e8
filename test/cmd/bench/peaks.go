package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/foura"
	"foura-mcp/test/harness"
)

// patient keeps a call from running out of time on a busy machine.
const patient = `"timeout_ms":120000,`

// peakTable gives the Lambda binary's peak memory over three calls, each time in a new process.
func (b *bench) peakTable(t *table) error {
	const calls = 3
	t.columns = []string{"Peak memory on Lambda", "MB"}
	if err := b.needManuals(); err != nil {
		return err
	}
	words := prose(b.html.words())
	readPage := func(page string) call { return read(b.site.publish(htmlDocument(page)), drawnFrom(page), patient) }
	store := func(page string, more ...string) call {
		return fetch("foura_single", b.site.publish(htmlDocument(page)), isStored(page), more...)
	}
	// The inputs are made only when their row is wanted, since some are very large.
	for _, row := range []struct {
		name string
		call func() call
	}{
		{"`foura_single`, 100 KB", func() call { return b.pageCall(usualPage) }},
		{"`foura_read`, 100 KB", func() call { return readPage(b.html.cut(usualPage)) }},
		{"`foura_read`, 4 MB", func() call { return readPage(b.html.cut(4 * megabyte)) }},
		{"200-page crawl of Python's manual", func() call { return crawl(mockedOrigin+"/"+python+"/index.html", 200, pythonQuestion, patient) }},
		{"A PDF of 1,000 pages", func() call { return b.readWhole(pdfFormat, words, 1000*linesOnPage) }},
		{"A Word file of 100,000 paragraphs", func() call { return b.readWhole(wordFormat, words, 100_000) }},
		{"An Excel file of 320,000 cells", func() call { return b.readWhole(excelFormat, words, 80_000) }},
		{"8 `urls`, each a dense table of 5.5 MB", func() call {
			table := "<table>" + words.lines(0, 90_000, "<tr><td>{n}</td><td>97</td><td>b</td><td>c</td><td>d</td></tr>")
			return readAll(slices.Repeat([]string{b.site.publish(htmlDocument(prefix(table, 5500*kilobyte)))}, 8), patient)
		}},
		{"The API's largest reply: `foura_single`", func() call { return store(b.atLimit(sizeAsString)) }},
		{"The API's largest reply: `returnBuffer`", func() call { return store(b.atLimit(sizeAsNumbers), `"returnBuffer":true,`) }},
		{"The API's largest reply: `foura_read`", func() call { return readPage(b.atLimit(sizeAsNumbers)) }},
		{"The largest page that is converted, 32 MiB", func() call { return readPage(b.html.cut(direct.MaxPageBytes)) }},
	} {
		if !t.wants(row.name) {
			continue
		}
		c := row.call()
		megabytes, err := b.peak(ourLambda, func(s *server) error { return s.repeat(c, calls) })
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		t.row(row.name, figure(megabytes))
	}
	return nil
}

// atLimit returns about the longest page whose encoding leaves room for the rest of an API reply.
func (b *bench) atLimit(encodedSize func(string) int) string {
	const step, otherFields = 16 * kilobyte, 4 * kilobyte
	rest := b.html.cut(foura.MaxReplyBytes)
	var page strings.Builder
	for room := foura.MaxReplyBytes - otherFields; ; {
		piece := prefix(rest, step)
		if room -= encodedSize(piece); room < 0 {
			return page.String()
		}
		page.WriteString(piece)
		rest = rest[len(piece):]
	}
}

func sizeAsNumbers(text string) (size int) {
	for _, b := range []byte(text) {
		size += len(strconv.Itoa(int(b))) + len(",")
	}
	return size
}

func sizeAsString(text string) int { return len(harness.Quote(text)) - len(`""`) }
