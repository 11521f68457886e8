package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/foura"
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
	readPage := func(page string) call { return read(b.site.publish(htmlDocument(page)), drawnFrom(page), patient) }
	// The inputs are made only when their row is wanted, since some are very large.
	for _, row := range []struct {
		name string
		call func() call
	}{
		{"A page of 100 KB", func() call { return readPage(b.realPages[usualPage][0]) }},
		{"A 200-page crawl", func() call { return crawlManual(python, 200, patient) }},
		{"A PDF of 1,000 pages", func() call { return b.readWhole(pdfFormat, 1000*linesOnPage) }},
		{"A workbook of 320,000 cells", func() call { return b.readWhole(excelFormat, 80_000) }},
		{"8 `urls`, each a 5.5 MB table", func() call {
			table := "<table>" + b.words.lines(0, 90_000,
				"<tr><td>{n}</td><td>97</td><td>b</td><td>c</td><td>d</td></tr>")
			return readAll(slices.Repeat([]string{b.site.publish(htmlDocument(prefix(table, 5500*kilobyte)))}, 8),
				patient)
		}},
		{"The API's largest reply, 64 MiB", func() call { return readPage(b.atLimit()) }},
		{"The largest page converted, 32 MiB", func() call { return readPage(b.html.cut(direct.MaxPageBytes)) }},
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

// atLimit returns about the longest page whose bytes, as numbers, leave room for the rest of an API reply.
func (b *bench) atLimit() string {
	const step, otherFields = 16 * kilobyte, 4 * kilobyte
	rest := b.html.cut(foura.MaxReplyBytes)
	var page strings.Builder
	for room := foura.MaxReplyBytes - otherFields; ; {
		piece := prefix(rest, step)
		if room -= sizeAsNumbers(piece); room < 0 {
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
