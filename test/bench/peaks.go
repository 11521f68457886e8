package main

import (
	"fmt"
	"strconv"
	"strings"

	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/foura"
	"foura-mcp/test/harness"
)

// peaks prints the Lambda binary's peak memory, each time in a new process.
func (b *bench) peaks() error {
	t := b.newTable("peaks", "Peak memory of the Lambda binary", "Page", "Calls", "One call, MB", "All calls, MB")
	defer t.end()
	t.note("A reply at the limit is within 0.2%% of %d MiB as the API sends it. As bytes, each takes up to four characters. "+
		"A page too large to come as bytes is fetched again as text. The stand-in for S3 is in another process.", foura.MaxReplyBytes>>20)

	ofSize := func(size int) func() string { return func() string { return b.corpus.cut(size) } }
	article := func() string { return b.corpus.nearest(longArticle) }
	asText := func() string {
		return b.atLimit(func(piece string) int { return len(harness.Quote(piece)) - len(`""`) })
	}
	asBytes := func() string { return b.atLimit(sizeAsNumbers) }
	inline := func(url, page string) call { return fetch("foura_single", url, has("structuredContent.data", page)) }
	stored := func(url, page string) call { return fetch("foura_single", url, isStored(page)) }
	buffer := func(url, page string) call { return fetch("foura_single", url, isStored(page), `"returnBuffer":true,`) }
	read := func(url, page string) call { return fetch("foura_read", url, drawnFrom(page)) }
	refused := func(url, _ string) call {
		return fetch("foura_read", url, mentions("structuredContent.error", "for conversion"))
	}
	const fewCalls = 3
	for _, row := range []struct {
		name  string
		page  func() string
		call  func(url, page string) call
		calls int
	}{
		{"Typical: foura_single", ofSize(usualPage), inline, b.memoryCalls},
		{"Typical: foura_read", article, read, b.memoryCalls},
		{"Large: foura_single", ofSize(4 * megabyte), inline, b.memoryCalls},
		{"Large: foura_read", ofSize(4 * megabyte), read, fewCalls},
		{"At the limit: foura_single", asText, stored, fewCalls},
		{"At the limit: returnBuffer", asBytes, buffer, fewCalls},
		{"At the limit: foura_read", asBytes, read, fewCalls},
		{"At the limit: foura_read, too large to convert", asText, refused, fewCalls},
		{"At the limit: foura_read, the largest it converts", ofSize(direct.MaxPageBytes), read, fewCalls},
	} {
		if !t.wanted(row.name) {
			continue
		}
		page := row.page()
		c := row.call(b.site.publish(htmlDocument(page)), page)
		var first float64
		last, err := b.peak(ourLambda, func(s *server) (err error) {
			if err := s.repeat(c, 1); err != nil {
				return err
			}
			if first, err = s.peakMegabytes(); err != nil {
				return err
			}
			return s.repeat(c, row.calls-1)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		t.row(row.name, sizeName(len(page)), strconv.Itoa(row.calls), figure(first), figure(last))
	}
	return nil
}

// atLimit returns about the longest page whose encoding leaves room for the rest of an API reply.
func (b *bench) atLimit(encodedSize func(string) int) string {
	const step, otherFields = 16 * kilobyte, 4 * kilobyte
	rest := b.corpus.cut(foura.MaxReplyBytes)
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
