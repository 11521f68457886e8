package jsondoc

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"foura-mcp/shared/read/passage"
)

func parse(t *testing.T, text string) Document {
	t.Helper()
	document, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return document
}

// repeated joins count copies of a format, each filled in with its number.
func repeated(count int, format string) string {
	var parts []string
	for i := range count {
		parts = append(parts, fmt.Sprintf(format, i))
	}
	return strings.Join(parts, ",\n")
}

func TestPointer(t *testing.T) {
	const text = "{\n\"a/{b}\": [1, {\"c~d\": 2}],\n\"50%25\": 3, \"\\u00e9\": 4}"
	document := parse(t, text)
	for pointer, want := range map[string]string{
		"/a~1{b}/1/c~0d": "2", "/a~1%7Bb%7D/0": "1", "/50%25": "3", "/%C3%A9": "4", "/": text,
		"/a~1{b}/2": "missing after /a~1{b}", "/nothing/0": "missing after ", "/é/0": "missing after /é",
	} {
		value, reached, found := document.At(pointer)
		if got := string(value.Text); found && got != want || !found && "missing after "+reached != want {
			t.Errorf("%s gave %s, %q, %v", pointer, got, reached, found)
		}
	}
	if string(document.Text) != text {
		t.Error("the text was changed")
	}
}

func TestOutline(t *testing.T) {
	document := parse(t, `{"items": [{"id": 1, "tags": [], "by": null}, {"id": 2, "tags": ["a", "b"], "by": {"full name": "Ann"}, "pinned": true}],
		"paths": {`+repeated(50, `"/p%d": {"get": {"summary": "Read"}}`)+`}}`)
	const want = `. object
.items array of 2
.items[] object
.items[].id number 1
.items[].tags array of 0 to 2
.items[].tags[] string "a"
.items[].by null or object
.items[].by["full name"] string "Ann"
.items[].pinned boolean true (in 1 of 2)
.paths object of 50 keys ("/p0", "/p1", "/p2", …)
.paths[] object
.paths[].get object
.paths[].get.summary string "Read"`
	if lines, isWhole := document.Outline(t.Context(), 3000); strings.Join(lines, "\n") != want || !isWhole {
		t.Errorf("got:\n%s", strings.Join(lines, "\n"))
	}
	if lines, isWhole := document.Outline(t.Context(), 90); len(lines) != 3 || !strings.HasPrefix(lines[2], ".paths ") || isWhole {
		t.Errorf("the outer paths did not come first: %q", lines)
	}
}

func TestAQueryGivesWholeValues(t *testing.T) {
	padding := strings.Repeat("lorem ipsum ", 150)
	document := parse(t, `{"issues": [`+repeated(30_000, `{"title": "Sack %d leaks", "by": {"name": "ann"}}`)+`,
		{"title": "Sack on fire", "by": {"name": "bob"}}],
		"paths": {"/kilns": {"post": {"summary": "Light a kiln", "body": {"fuel": "oak"}, "responses": {"ok": "`+padding+`"}},
		"get": {"summary": "List kilns", "responses": {"ok": "`+padding+`"}}}}}`)
	for _, test := range []struct {
		query, path, has string
		limit            int
	}{
		{"bob's sack", ".issues[30000]", `{"title":"Sack on fire","by":{"name":"bob"}}`, 6000},
		{"light a kiln", `.paths["/kilns"].post`, padding, 6000},
		{"light a kiln", `.paths["/kilns"].post`, `"body":{"fuel":"oak"},"responses":"(left out)"`, 300},
	} {
		answer := document.Best(t.Context(), passage.NewQuery(test.query), test.limit)
		lines := strings.Split(string(answer.Text), "\n")
		if len(lines) != 2 || lines[0] != test.path || !json.Valid([]byte(lines[1])) || !strings.Contains(lines[1], test.has) || len(answer.Text) > test.limit {
			t.Errorf("%s gave %.300s", test.query, answer.Text)
		}
	}
	if answer := document.Best(t.Context(), passage.NewQuery("leaks"), 500); len(answer.Notes) != 1 || !strings.Contains(answer.Notes[0], "no room") {
		t.Errorf("the notes are %q", answer.Notes)
	}
}

func TestNextPage(t *testing.T) {
	for text, want := range map[string]Onward{
		`{"next": "https://a.test/?page=2"}`:                                        {Address: "https://a.test/?page=2"},
		`{"_links": {"next": {"href": "/p/2"}}}`:                                    {Address: "/p/2"},
		`{"@odata.nextLink": "People?$skip=8"}`:                                     {Address: "People?$skip=8"},
		`{"meta": {"pagination": {"next_page_url": "?p=2"}}}`:                       {Address: "?p=2"},
		`{"links": [{"rel": "self", "href": "/1"}, {"rel": "next", "href": "/2"}]}`: {Address: "/2"},
		`{"continue": {"gapcontinue": "A&B", "continue": "-||"}}`:                   {Address: "?action=query&continue=-%7C%7C&gapcontinue=A%26B", Cursor: ".continue"},
		`{"has_more": true}`:                                                        {Cursor: ".has_more"},
		`{"meta": {"next_cursor": "abc"}}`:                                          {Cursor: ".meta.next_cursor"},
		`{"next": null, "has_more": false, "nextPageToken": ""}`:                    {},
		`{"next": "2.0.0", "dist-tags": {"next": "/x"}, "items": [{"next": "/y"}]}`: {},
	} {
		if got := parse(t, text).NextPage("https://a.test/api?action=query&clcontinue=old"); got != want {
			t.Errorf("%s gave %+v", text, got)
		}
	}
}

func TestWrappedList(t *testing.T) {
	for text, want := range map[string]string{
		`{"next": "/p/2", "results": [{"n": 1}, {"n": 2}]}`:           "/results",
		`{"data": {"a/b c": [[10, 20], [30, 40]], "type": "matrix"}}`: "/data/a~1b%20c",
		`{"cats": [{"n": 1}], "dogs": [{"n": 2}]}`:                    "",
		`{"tags": ["red", "tall"]}`:                                   "",
		`{"title": "The kiln is cold again", "labels": [{"n":1}]}`:    "",
		`[{"rows": [{"n": 1}]}]`:                                      "",
	} {
		if got := parse(t, text).WrappedList(); got != want {
			t.Errorf("%s gave %q", text, got)
		}
	}
}
