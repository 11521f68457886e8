package read

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/read/jsondoc"
)

// largestJoin is the size of the largest single page.
const largestJoin = 32 << 20

// The reasons why a page cannot be joined to those before it.
var (
	ErrEmptyPage  = errors.New("it is empty")
	ErrUnlikePage = errors.New("it is another kind of content than the first")
	ErrJoinFull   = fmt.Errorf("the pages would pass the limit of %d MiB", largestJoin>>20)
)

// A joint is the way in which pages are put together.
type joint int

const (
	asText joint = iota
	// asLines is for records and JSON Lines, asArray for JSON arrays, and asPages for any other JSON.
	asLines
	asArray
	asPages
)

// A Join makes one Page of the pages of a list. It keeps none of their memory, and charges its own to the call.
// The zero value is empty. It is not safe for concurrent use.
type Join struct {
	page    Page
	joint   joint
	text    []byte
	pages   int
	charged int
}

// Add appends a page that was read with Request.DefersJQ. It adds nothing if it fails.
func (j *Join) Add(ctx context.Context, page *Page) error {
	value, kind, err := jointOf(ctx, page)
	switch {
	case err != nil:
		return err
	case j.pages == 0:
		j.start(page, kind)
	case len(bytes.TrimSpace(page.Text)) == 0, kind == asArray && value.Len() == 0:
		return ErrEmptyPage
	case kind != j.joint || kind == asText && page.Type != j.page.Type:
		return ErrUnlikePage
	case len(j.text)+len(page.Text) > largestJoin:
		return ErrJoinFull
	}
	j.pages++
	if page.Age != nil && (j.page.Age == nil || *page.Age > *j.page.Age) {
		j.page.Age = page.Age
	}
	j.page.TotalRecords += page.TotalRecords
	j.page.IsIncomplete = j.page.IsIncomplete || page.IsIncomplete
	switch {
	case kind == asArray:
		for _, element := range value.Children() {
			j.text = element.AppendCompact(j.separated(","))
		}
	case kind != asText:
		j.text = bytes.TrimSpace(value.AppendCompact(j.separated("\n")))
	case j.pages == 1:
		j.text = append(j.text, page.Text...)
	default:
		j.text = fmt.Appendf(bytes.TrimRight(j.text, "\n"), "\n\n[Continued at %s]\n\n%s", page.URL, page.Text)
	}
	// It cannot wait for memory while the page is open.
	memory.From(ctx).Settle(cap(j.text) - j.charged)
	j.charged = cap(j.text)
	return nil
}

func (j *Join) separated(separator string) []byte {
	if len(j.text) == 0 {
		return j.text
	}
	return append(j.text, separator...)
}

func jointOf(ctx context.Context, page *Page) (value jsondoc.Document, _ joint, err error) {
	value, isJSON := page.JSON()
	if !isJSON && page.View.JQ != "" && len(page.Text) > 0 {
		if value, err = page.Data(ctx); err != nil {
			return value, asText, err
		}
		isJSON = true
	}
	switch {
	case !isJSON:
		return value, asText, nil
	case value.IsLines:
		return value, asLines, nil
	case value.Kind() == rawjson.KindArray:
		return value, asArray, nil
	}
	return value, asPages, nil
}

// start takes over what describes the first page.
func (j *Join) start(first *Page, kind joint) {
	j.joint = kind
	j.page = Page{
		URL: first.URL, Status: first.Status, ContentType: first.ContentType, Via: first.Via, Step: first.Step,
		RequestID: first.RequestID, FetchNotes: first.AllNotes(), View: first.View, HasText: true,
		payloads: first.payloads,
		Result:   document.Result{Type: first.Type, Title: first.Title, Selector: first.Selector, Unchanged: true},
	}
	j.page.View.Pointer = "" // Each page has been cut down to it.
	switch {
	case kind == asLines && !isJSONLines(first.Type):
		j.page.Type = media.JSONLines
	case kind == asArray:
		j.page.Type = media.JSON
	case kind == asPages:
		j.page.Type = JSONPages
	}
}

// Page returns the pages as one, whose source is their joined text. Its jq has yet to run.
func (j *Join) Page(nextPage string) *Page {
	page := j.page
	page.Text, page.NextPage, page.isJoined = j.text, nextPage, true
	switch {
	case j.joint == asArray:
		page.Text = slices.Concat([]byte("["), j.text, []byte("]"))
	case j.joint == asPages && j.pages == 1:
		page.Type = media.JSON
	}
	page.Source = &document.Source{Bytes: page.Text, Type: page.Type, IsText: true}
	return &page
}
