package present

import (
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
)

const (
	// LongestMessage is the limit, in characters, of an error's message, a hint, and a call's notes together.
	LongestMessage = 2000
	longestFact    = 300
)

// Facts are parts of a status line. Their values may come from a page, so each is kept short and on one line.
type Facts []string

// Add appends a label and a value, unless the value is empty.
func (f *Facts) Add(label, value string) { f.add(label, value, longestFact) }

// AddLong is Add for a value that is of no use if it is cut, such as an address.
func (f *Facts) AddLong(label, value string) { f.add(label, value, LongestMessage) }

func (f *Facts) add(label, value string, limit int) {
	if value != "" {
		*f = append(*f, label+OneLine(chars.Clip(value, limit)))
	}
}

// OneLine turns line breaks and other control characters into spaces.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, text)
}

// StatusLine says all that a model needs to know about the call besides the body.
func (o *Output) StatusLine() string {
	line := make(Facts, 0, len(o.Facts)+len(o.Trailer)+4)
	if o.Err != nil {
		line.AddLong("Error "+string(o.Err.Code)+": ", o.Err.Message)
	}
	if status := o.ShownStatus(); status != 0 {
		line.Add("HTTP ", strconv.Itoa(status))
	}
	line = append(line, o.Facts...)
	line.AddLong("note: ", o.note())
	if o.Err == nil {
		line = append(line, o.Trailer...)
	} else {
		line.Add("request id ", o.Fields.Get("request_id").Text())
		if o.Err.RetryAfter != nil {
			line.Add("retry after ", string(rawjson.Float(*o.Err.RetryAfter))+" s")
		}
		line.AddLong("next: ", o.Err.Hint)
	}
	if len(line) == 0 {
		return "No status"
	}
	return strings.Join(line, " | ")
}
