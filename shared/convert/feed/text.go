package feed

import (
	"strings"
	"time"

	"golang.org/x/net/html"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/xmltree"
)

// plainText returns a title or a summary as one line without tags. Atom says whether a field holds HTML,
// but RSS does not: there, only an end tag shows that "<b>" is markup and not part of the title.
func plainText(field *xmltree.Node) string {
	text := field.Line()
	switch {
	case field.Attr("type") == "text", field.Attr("type") == "xhtml":
		return text
	case field.Attr("type") != "html" && !strings.Contains(text, "</") && !strings.Contains(text, "/>"):
		return unescaped(text)
	}
	var words strings.Builder
	for token := range dom.Tokens([]byte(text)) {
		words.WriteString(token.Text)
		if token.Tag == "p" || token.Tag == "br" || token.Tag == "li" || token.Tag == "div" {
			words.WriteByte(' ')
		}
	}
	return dom.OneLine(words.String())
}

// unescaped resolves the entities that feeds escape twice. Without a semicolon, "&copy" is part of an address.
func unescaped(text string) string {
	if strings.Contains(text, ";") {
		return html.UnescapeString(text)
	}
	return text
}

// dateLayouts are the forms of RFC 822 and ISO 8601 that feeds use, after the name of the day.
var dateLayouts = []string{
	time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700",
	"2 Jan 2006 15:04:05 -0700", "2 Jan 2006 15:04:05 MST", "2 Jan 2006 15:04 -0700", "2 Jan 2006 15:04 MST",
	"2 Jan 06 15:04:05 -0700", "2 Jan 06 15:04:05 MST", "2 January 2006 15:04:05 -0700", "2 January 2006 15:04:05 MST",
}

// reformat rewrites a date in its own time zone. One that it does not understand stays as it is.
func reformat(date, layout string) string {
	_, stamp, hasWeekday := strings.Cut(date, ", ")
	if !hasWeekday {
		stamp = date
	}
	for _, known := range dateLayouts {
		parsed, err := time.ParseInLocation(known, stamp, time.UTC)
		if err == nil {
			return parsed.Format(layout)
		}
	}
	return date
}

func formatDay(date string) string { return reformat(date, time.DateOnly) }

func formatMinute(date string) string { return reformat(date, "2006-01-02 15:04 MST") }
