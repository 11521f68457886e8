package present

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch"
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

// addList adds the strings of a field that is an array.
func (f *Facts) addList(label string, list rawjson.Value, separator string) {
	var items []string
	for _, item := range list.Elements() {
		items = append(items, item.Text())
	}
	f.AddLong(label, strings.Join(items, separator))
}

// statusLine says all that a model needs to know about the call besides the body, from the fields of the result.
func (o *Output) statusLine() string {
	var line Facts
	field, reply := o.Fields.Get, cmp.Or(o.Reply, &fetch.Reply{Exit: o.Fields.Get("proxy").Text()})
	if o.Err != nil {
		line.AddLong("Error "+string(o.Err.Code)+": ", o.Err.Message)
	}
	if status := o.ShownStatus(); status != 0 {
		line.Add("HTTP ", strconv.Itoa(status))
	}
	if reply.Challenged {
		line.Add("", "unsolved bot check: the body may be the check and not the page")
	}
	if reply.Status/100 == 3 {
		line.AddLong("redirects to ", reply.Header("location"))
	}
	line.Add("", string(media.Declared(o.ContentType)))
	line.Add("", field("url").Text())
	line.Add("title: ", field("title").Text())
	line.Add("pages: ", field("total_pages").Scalar())
	line.Add("records: ", field("total_records").Scalar())
	line.AddLong("selector: ", field("selector").Text())
	line.AddLong("next page: ", field("next_page").Text())
	line.addList("via ", field("via"), ", ")
	if age := field("age"); age != nil {
		line.Add("cached, age ", age.Scalar()+" s")
	}
	line.addRoute(reply)
	line = append(line, o.Facts...)
	if credits := field("credits").Scalar(); credits != "0" {
		line.Add("credits ", credits)
	}
	line.addList("steps done: ", field("steps"), "; ")
	line.addList("controls: ", field("controls"), "; ")
	session := o.Session
	if field("steps") != nil {
		line, session = append(line, session...), nil // The next steps need it, after a failure too.
	}
	if left := field("budget_left"); left != nil {
		line.Add("budget left ", left.Scalar()+" credits")
	}
	line.AddLong("note: ", o.note())
	if o.Err == nil {
		return cmp.Or(strings.Join(append(line, session...), " | "), "No status")
	}
	line.Add("request id ", field("request_id").Text())
	if o.Err.RetryAfter != nil {
		line.Add("retry after ", string(rawjson.Float(*o.Err.RetryAfter))+" s")
	}
	line.AddLong("next: ", o.Err.Hint)
	return strings.Join(line, " | ")
}

func (f *Facts) addRoute(reply *fetch.Reply) {
	f.Add("rung ", reply.Rung)
	f.Add("exit ", cmp.Or(reply.Exit, reply.SessionExit))
	f.Add("country ", reply.ExitCountry)
	f.Add("exit class ", cmp.Or(reply.API.ExitClass, reply.ExitClass))
	if reply.Seconds != nil && *reply.Seconds > 0 {
		f.Add("", strconv.FormatFloat(*reply.Seconds, 'f', 3, 64)+" s")
	}
	f.Add("", reply.Report.Summary)
}
