// Package metadata reads what a page declares about itself: its title, author and dates, and the product that it sells.
package metadata

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

// Page is what a page says about itself.
type Page struct {
	document.Properties
	Canonical string            `json:"canonical,omitempty"`
	OpenGraph map[string]string `json:"openGraph,omitempty"`
	JSONLD    []json.RawMessage `json:"jsonLd,omitempty"`
}

func Title(d *dom.Page) string {
	for _, n := range d.Declarations {
		if n.Tag == atom.Title && n.First != nil {
			if title := dom.OneLine(n.First.Data); title != "" {
				return title
			}
		}
	}
	if title := Value(d, "og:title"); title != "" {
		return title
	}
	// A headline that lacks its end tag can hold the whole page.
	if headline := d.Body.Find(dom.Unreadable|dom.Hidden, dom.Tagged(atom.H1)); headline != nil && headline.Chars <= dom.LongestHeadline {
		return dom.OneLine(headline.RawText(dom.Unreadable | dom.Hidden))
	}
	return ""
}

func metaName(n *dom.Node) string {
	if n.Tag != atom.Meta {
		return ""
	}
	return strings.ToLower(cmp.Or(n.Attr("property"), n.Attr("name"), n.Attr("itemprop")))
}

// Value returns the content of the first of names that the page declares.
func Value(d *dom.Page, names ...string) string {
	for _, name := range names {
		for _, n := range d.Declarations {
			if metaName(n) == name && n.Attr("content") != "" {
				return dom.OneLine(n.Attr("content"))
			}
		}
	}
	return ""
}

func Of(d *dom.Page, base *url.URL) Page {
	data := Page{
		Properties: document.Properties{
			Title:       Title(d),
			Description: Value(d, "description", "og:description", "twitter:description"),
			Language:    cmp.Or(d.Root.Attr("lang"), Value(d, "og:locale")),
		},
		OpenGraph: map[string]string{},
	}
	var work creativeWork
	for _, n := range d.Declarations {
		property, isOpenGraph := strings.CutPrefix(metaName(n), "og:")
		switch {
		case isOpenGraph && data.OpenGraph[property] == "":
			data.OpenGraph[property] = dom.OneLine(n.Attr("content"))
		case n.Tag == atom.Link && data.Canonical == "" && strings.EqualFold(n.Attr("rel"), "canonical"):
			data.Canonical = dom.Resolve(base, n.Attr("href"))
		case dom.IsLinkedData(n) && n.First != nil:
			if block := withVisibleEscapes(n.First.Data); json.Valid(block) {
				data.JSONLD = append(data.JSONLD, block)
				work.fillFrom(block)
			}
		}
	}
	data.Author = cmp.Or(Value(d, "author", "dc.creator", "citation_author"), work.author, Value(d, "article:author"))
	data.Date = cmp.Or(Value(d, "article:published_time", "datepublished", "date", "dc.date"), work.date)
	if data.Date == "" {
		if stamp := d.Body.Find(dom.Unreadable, dom.Tagged(atom.Time)); stamp != nil {
			data.Date = stamp.Attr("datetime")
		}
	}
	return data
}

// creativeWork is the first author and date that a page's JSON-LD gives.
type creativeWork struct {
	author, date string
}

// maxWorkDescription bounds the JSON-LD that is decoded, which takes many times its size in memory.
const maxWorkDescription = 1 << 20

func (w *creativeWork) fillFrom(block json.RawMessage) {
	type thing struct {
		Author        json.RawMessage `json:"author"`
		DatePublished string          `json:"datePublished"`
	}
	type graph struct {
		thing
		Members []thing `json:"@graph"`
	}
	type person struct {
		Name string `json:"name"`
	}
	if len(block) > maxWorkDescription {
		return
	}
	for _, top := range oneOrMany[graph](block) {
		for _, item := range append([]thing{top.thing}, top.Members...) {
			names := oneOrMany[string](item.Author)
			for _, author := range oneOrMany[person](item.Author) {
				if author.Name != "" {
					names = append(names, author.Name)
				}
			}
			w.author = cmp.Or(w.author, strings.Join(names, ", "))
			w.date = cmp.Or(w.date, item.DatePublished)
		}
	}
}

// oneOrMany decodes a JSON-LD value, which may be a T or a list of them. Any other shape gives nil.
func oneOrMany[T any](value json.RawMessage) []T {
	var many []T
	if bytes.HasPrefix(bytes.TrimSpace(value), []byte("[")) {
		if json.Unmarshal(value, &many) == nil {
			return many
		}
		return nil
	}
	var one T
	if len(value) > 0 && json.Unmarshal(value, &one) == nil {
		return []T{one}
	}
	return nil
}

var escapeRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\\\|(?:\\u[0-9a-fA-F]{4})+`) })

// withVisibleEscapes takes out of JSON the invisible characters that it spells as escapes.
func withVisibleEscapes(block string) []byte {
	return escapeRun().ReplaceAllFunc([]byte(block), func(run []byte) []byte {
		var text string
		if json.Unmarshal(slices.Concat([]byte(`"`), run, []byte(`"`)), &text) != nil || chars.VisibleString(text) == text {
			return run
		}
		quoted, _ := json.Marshal(chars.VisibleString(text)) // A string always encodes.
		return quoted[1 : len(quoted)-1]
	})
}
