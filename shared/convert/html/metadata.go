package html

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
)

// pageMetadata is what a page says about itself.
type pageMetadata struct {
	document.Properties
	Canonical string            `json:"canonical,omitempty"`
	OpenGraph map[string]string `json:"openGraph,omitempty"`
	JSONLD    []json.RawMessage `json:"jsonLd,omitempty"`
}

func isLinkedData(n *node) bool {
	return n.tag == atom.Script && strings.Contains(n.attr("type"), "ld+json")
}

func (d *page) title() string {
	for _, n := range d.declarations {
		if n.tag == atom.Title && n.first != nil {
			if title := oneLine(n.first.data); title != "" {
				return title
			}
		}
	}
	if title := d.meta("og:title"); title != "" {
		return title
	}
	// A headline that lacks its end tag can hold the whole page.
	if headline := d.body.find(unreadable, tagged(atom.H1)); headline != nil && headline.chars <= longestHeading {
		return oneLine(headline.rawText(unreadable))
	}
	return ""
}

func metaName(n *node) string {
	if n.tag != atom.Meta {
		return ""
	}
	return strings.ToLower(cmp.Or(n.attr("property"), n.attr("name"), n.attr("itemprop")))
}

// meta returns the content of the first of names that the page declares.
func (d *page) meta(names ...string) string {
	for _, name := range names {
		for _, n := range d.declarations {
			if metaName(n) == name && n.attr("content") != "" {
				return oneLine(n.attr("content"))
			}
		}
	}
	return ""
}

func (d *page) metadata(base *url.URL) pageMetadata {
	data := pageMetadata{
		Properties: document.Properties{
			Title:       d.title(),
			Description: d.meta("description", "og:description", "twitter:description"),
			Language:    cmp.Or(d.root.attr("lang"), d.meta("og:locale")),
		},
		OpenGraph: map[string]string{},
	}
	var work creativeWork
	for _, n := range d.declarations {
		property, isOpenGraph := strings.CutPrefix(metaName(n), "og:")
		switch {
		case isOpenGraph && data.OpenGraph[property] == "":
			data.OpenGraph[property] = oneLine(n.attr("content"))
		case n.tag == atom.Link && data.Canonical == "" && strings.EqualFold(n.attr("rel"), "canonical"):
			data.Canonical = resolve(base, n.attr("href"))
		case isLinkedData(n) && n.first != nil:
			if block := []byte(n.first.data); json.Valid(block) {
				data.JSONLD = append(data.JSONLD, block)
				work.fillFrom(block)
			}
		}
	}
	data.Author = cmp.Or(d.meta("author", "dc.creator", "citation_author"), work.author, d.meta("article:author"))
	data.Date = cmp.Or(d.meta("article:published_time", "datepublished", "date", "dc.date"), work.date)
	if data.Date == "" {
		if stamp := d.body.find(unreadable, tagged(atom.Time)); stamp != nil {
			data.Date = stamp.attr("datetime")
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
