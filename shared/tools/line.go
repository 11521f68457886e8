package tools

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/media"
)

const (
	longestMessage = 2000
	longestFact    = 300
)

// facts are the parts of a status line.
type facts []string

// add appends a fact unless its value is empty. The value may come from a page, so it is kept short and on one line.
func (f *facts) add(before, value, after string, limit int) {
	if value != "" {
		*f = append(*f, before+flatten(chars.Clip(value, limit))+after)
	}
}

func flatten(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, text)
}

// statusLine says all that a model needs to know about the call besides the body.
func (c *call) statusLine() string {
	line := make(facts, 0, 8)
	field := c.reply.Fields.Get
	if c.err != nil {
		line.add("Error "+string(c.err.Code)+": ", c.err.Message, "", longestMessage)
	}
	if status := c.loggedStatus(); status != 0 {
		line = append(line, "HTTP "+strconv.Itoa(status))
	}
	if c.reply.Challenged() {
		line = append(line, "unsolved bot check: the body may be the check and not the page")
	}
	if c.status/100 == 3 {
		line.add("redirects to ", c.reply.Header("location"), "", longestMessage)
	}
	line.add("", string(media.Declared(c.contentType)), "", longestFact)
	line.add("", c.own.Get("url").Text(), "", longestFact)
	line.add("title: ", c.title, "", longestFact)
	line.add("via ", joined(c.own.Get("via").Elements(), ", ", rawjson.Value.Text), "", longestFact)
	line.add("rung ", field("meta").Members().Get("rung").Text(), "", longestFact)

	session := field("session").Members()
	line.add("exit ", cmp.Or(c.own.Get("proxy").Text(), field("proxy").Text(), session.Get("proxy").Text()), "", longestFact)
	line.add("country ", field("exitCountry").Text(), "", longestFact)
	line.add("exit class ", cmp.Or(c.own.Get("exitClass").Text(), field("exitClass").Text()), "", longestFact)
	if seconds, ok := field("total_time").Float(); ok && seconds > 0 {
		line.add("", strconv.FormatFloat(seconds, 'f', 3, 64), " s", longestFact)
	}
	if c.credits != 0 {
		line.add("credits ", string(rawjson.Float(c.credits)), "", longestFact)
	}
	line.add("", field("attemptReport").Members().Get("summary").Text(), "", longestFact)
	line.add("note: ", c.note(), "", longestMessage)

	if c.err == nil {
		line.addSession(append(session, c.reply.Fields...))
	} else {
		line.add("request id ", c.requestID, "", longestFact)
		if c.err.RetryAfter != nil {
			line.add("retry after ", string(rawjson.Float(*c.err.RetryAfter)), " s", longestFact)
		}
		line.add("next: ", c.err.Hint, "", longestMessage)
	}
	if len(line) == 0 {
		return "No status"
	}
	return strings.Join(line, " | ")
}

// addSession gives what it takes to replay a browser's visit.
func (f *facts) addSession(fields rawjson.Object) {
	cookies := joined(fields.Get("cookies").Elements(), "; ", func(cookie rawjson.Value) string {
		members := cookie.Members()
		return members.Get("name").Text() + "=" + members.Get("value").Text()
	})
	if cookies == "" {
		return
	}
	// Half a cookie is of no use.
	if len(cookies) > longestMessage {
		cookies = "too long to show here; see structuredContent"
	}
	f.add("user agent: ", fields.Get("userAgent").Text(), "", longestFact)
	f.add("cookies: ", cookies, "", longestMessage)
}

func joined(values []rawjson.Value, separator string, text func(rawjson.Value) string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = text(value)
	}
	return strings.Join(texts, separator)
}
