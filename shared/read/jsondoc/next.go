package jsondoc

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/base/rawjson"
)

// These names are in lower case, without their punctuation.
var (
	nextNames = []string{
		"next", "nexturl", "nexturi", "nexthref", "nextlink", "nextpage", "nextpageurl", "nextpageuri",
		"nextpagelink", "nextrecordsurl", "odatanextlink", "hydranext",
	}
	// wrapperNames hold what a reply says about its pages.
	wrapperNames = []string{
		"links", "link", "paging", "pagination", "pager", "page", "pages", "pageinfo", "meta", "metadata",
		"info", "urls", "view", "hydraview", "d", "data", "result", "response",
	}
	cursorNames = []string{
		"hasmore", "hasnext", "hasnextpage", "nextcursor", "nexttoken", "nextpagetoken", "nextoffset",
		"continue", "continuationtoken",
	}
)

// An Onward is what a reply says about the page after it.
type Onward struct {
	// Address may be relative.
	Address string
	// Cursor is the path of a member that says that there is more, but gives no address.
	Cursor string
}

// NextPage looks in the usual members of the reply from an address.
func (d Document) NextPage(address string) (onward Onward) {
	if d.Kind() == rawjson.KindObject {
		onward.search(d, "", 0)
	}
	if onward.Address == "" && onward.Cursor == ".continue" {
		onward.Address = continued(address, rawjson.Value(d.Text).Get("continue"))
	}
	return onward
}

// continued follows MediaWiki's API, where the next request is the first one with the members of "continue" added.
func continued(address string, parameters rawjson.Value) string {
	asked, err := url.Parse(address)
	if err != nil || parameters.Get("continue") == nil {
		return ""
	}
	query, err := url.ParseQuery(asked.RawQuery)
	if err != nil || !query.Has("action") {
		return "" // The request was in a body, or would not come out whole.
	}
	for name := range query {
		if strings.HasSuffix(name, "continue") {
			query.Del(name)
		}
	}
	for _, member := range parameters.Members() {
		query.Set(member.Name, cmp.Or(member.Value.Text(), strings.Trim(string(member.Value), `"`)))
	}
	return "?" + query.Encode()
}

func (o *Onward) search(object Document, path string, depth int) {
	const deepest = 2
	for key, value := range object.Children() {
		name := plainName(key)
		isNext, isWrapper := slices.Contains(nextNames, name), slices.Contains(wrapperNames, name)
		switch {
		case o.Address != "":
			return
		case isNext && addressIn(value.Text) != "":
			o.Address = addressIn(value.Text)
		case isNext && name != "next" || slices.Contains(cursorNames, name):
			if !slices.Contains([]string{"null", "false", `""`, "0", "{}"},
				string(value.Text[:min(len(value.Text), 6)])) {
				o.Cursor = memberPath(path, key.Text())
			}
		case isWrapper && value.Kind() == rawjson.KindObject && depth < deepest:
			o.search(value, memberPath(path, key.Text()), depth+1)
		case name == "links" || name == "link":
			for _, link := range rawjson.Value(value.Text).Children() {
				if link.Get("rel").Text() == "next" || link.Get("relation").Text() == "next" {
					o.Address = addressIn(link)
				}
			}
		}
	}
}

func plainName(key rawjson.Value) string {
	const longest = 40
	return string(bytes.Map(func(c rune) rune {
		if c |= 0x20; c < 'a' || c > 'z' {
			return -1
		}
		return c
	}, key[:min(len(key), longest)]))
}

// addressIn returns the address that a string or a link object holds. A cursor or a version is none.
func addressIn(value rawjson.Value) string {
	for _, place := range []rawjson.Value{value, value.Get("href"), value.Get("url"), value.Get("uri"),
		value.Get("link")} {
		text := strings.TrimSpace(place.Text())
		for _, start := range []string{"http://", "https://", "/", "?"} {
			if strings.HasPrefix(text, start) {
				return text
			}
		}
		if _, query, _ := strings.Cut(text, "?"); strings.Contains(query, "=") && !strings.Contains(text, " ") {
			return text
		}
	}
	return ""
}
