package tools

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
)

// longestRemark limits an entry's note and its error, since twenty of each have to fit.
const longestRemark = 500

// A result is an entry as the caller gets it. It has only what a model needs, since it is repeated for each page.
type result struct {
	URL        string       `json:"url"`
	Title      string       `json:"title,omitempty"`
	Snippet    string       `json:"snippet,omitempty"`
	Date       string       `json:"date,omitempty"`
	Status     int          `json:"status,omitempty"`
	Age        *int         `json:"age,omitempty"`
	Code       toolerr.Code `json:"code,omitempty"`
	Error      string       `json:"error,omitempty"`
	Reason     string       `json:"reason,omitempty"`
	Retryable  *bool        `json:"retryable,omitempty"`
	RetryAfter *float64     `json:"retryAfter,omitempty"`
	Hint       string       `json:"hint,omitempty"`
	Note       string       `json:"note,omitempty"`
	NextPage   string       `json:"next_page,omitempty"`
	Selector   string       `json:"selector,omitempty"`
	Records    int          `json:"total_records,omitempty"`
	TotalChars int          `json:"total_chars,omitempty"`
	NextOffset int          `json:"next_offset,omitempty"`
	URI        string       `json:"offloaded_resource_uri,omitempty"`
	Data       *string      `json:"data,omitempty"`
}

func (e entry) result(offered offer.Set) result {
	notes := offered.Tailor(strings.Join(slices.Concat(e.notes, e.taken.notes), " "))
	r := result{URL: e.url, URI: e.uri, Age: e.age, Note: chars.Clip(notes, longestRemark)}
	if e.err != nil {
		r.Status, r.Code, r.Reason = e.err.Status, e.err.Code, e.err.Reason
		r.Error = chars.Clip(e.err.Message, longestRemark)
		r.Retryable, r.RetryAfter, r.Hint = &e.err.Retryable, e.err.RetryAfter, e.err.For(offered).Hint
		return r
	}
	r.Data, r.NextOffset = new(string(e.taken.text)), e.taken.nextOffset()
	r.Selector, r.Records = e.selector, e.records
	// Each passage of an answer is under its headings, which say what the page is.
	if e.taken.kind != answer || len(e.taken.passages) == 0 {
		r.Title, r.NextPage = e.title, e.nextPage
	}
	if r.NextOffset != 0 {
		r.TotalChars = e.taken.total
	}
	return r
}

// appendText writes a result for the clients that show only text.
func (r result) appendText(text []byte, number int) []byte {
	var line present.Facts
	line.AddLong("", r.URL)
	line.Add("title: ", r.Title)
	line.Add("", r.Date)
	if r.Age != nil {
		line.Add("cached, age ", strconv.Itoa(*r.Age)+" s")
	}
	if r.Code != "" {
		line.AddLong("Error "+string(r.Code)+": ", r.Error)
	}
	if r.RetryAfter != nil {
		line.Add("retry after ", string(rawjson.Float(*r.RetryAfter))+" s")
	}
	line.Add("next: ", r.Hint)
	line.AddLong("note: ", r.Note)
	if r.Records > 0 {
		line.Add("records: ", strconv.Itoa(r.Records))
	}
	line.AddLong("selector: ", r.Selector)
	line.AddLong("next page: ", r.NextPage)
	line.Add("stored at ", r.URI)
	if r.NextOffset != 0 {
		line.Add("", fmt.Sprintf("goes on at offset %d of %d", r.NextOffset, r.TotalChars))
	}
	if len(text) > 0 {
		text = append(text, "\n\n"...)
	}
	text = fmt.Appendf(text, "[%d] %s", number, strings.Join(line, " | "))
	if r.Snippet != "" {
		text = append(append(text, '\n'), r.Snippet...)
	}
	if r.Data != nil && *r.Data != "" {
		text = append(append(text, '\n'), *r.Data...)
	}
	return text
}

// showResults adds the results that list makes of the entries, with the credits that they cost and how many failed.
func showResults(call *toolkit.Call, out *present.Output, entries []entry, list func([]entry) []result) (failures int) {
	credits, isAnyStored := call.Meter.Bought().Float(), false
	for _, e := range entries {
		credits, isAnyStored = credits+e.credits, isAnyStored || e.uri != ""
		if e.err != nil {
			failures++
		}
	}
	if len(entries) > 0 {
		out.Facts.Add("pages read: ", strconv.Itoa(len(entries)-failures))
	}
	if len(entries) > 0 || credits > 0 {
		showCredits(out, credits)
	}
	if failures > 0 {
		out.AddNote(fmt.Sprintf("%d of %d pages could not be read; each has its own code and error.",
			failures, len(entries)))
	}
	out.Set("results", list(entries))

	// The text has less room, so it shares that out again, and every page still gets its part.
	for i, r := range list(sharing(entries, textRoom(call, len(entries)))) {
		out.Text = r.appendText(out.Text, i+1)
	}
	const howToReadOn = "To read on in a page, call foura_read with its stored address as url, " +
		"and an offset or a query."
	if isAnyStored {
		out.GoOn = func(int, bool) string { return howToReadOn }
	}
	return failures
}
