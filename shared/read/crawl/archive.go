package crawl

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"github.com/klauspost/compress/gzip"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/toolerr"
)

// largestArchive, compressed, is where a crawl stops so that it fits a small Lambda.
const largestArchive = 24 << 20

type recordKind string

const (
	// A siteRecord comes first, and has the start's URL and the text of robots.txt.
	siteRecord recordKind = "site"
	listRecord recordKind = "list"
	// A pageRecord has a page, or the Code of a failure that will not pass, or neither if the address only led elsewhere.
	pageRecord recordKind = "page"
)

// A record is one thing that a crawl found out. Replaying the records gives back its state, for any query.
// They are stored, so fields are only added.
type record struct {
	Kind recordKind `json:"kind"`
	URL  string     `json:"url"`
	// Asked is the address that led to URL.
	Asked  string       `json:"asked,omitempty"`
	Code   toolerr.Code `json:"code,omitempty"`
	Step   ladder.Step  `json:"step,omitzero"`
	Filter Filter       `json:"filter,omitzero"`

	Title     string             `json:"title,omitempty"`
	Type      media.Type         `json:"type,omitempty"`
	Text      string             `json:"text,omitempty"`
	Unchanged bool               `json:"unchanged,omitempty"`
	Headings  []document.Heading `json:"headings,omitempty"`
	Anchors   []document.Anchor  `json:"anchors,omitempty"`
	Notes     []string           `json:"notes,omitempty"`
	// Links are those of a list, or of a page's navigation.
	Links []passage.Link `json:"links,omitempty"`

	sitemaps []string
}

func (r *record) isPage() bool { return r.Type != "" }

func (r *record) parse() *passage.Document {
	return passage.Parse(document.Result{
		Text: []byte(r.Text), Type: r.Type, Unchanged: r.Unchanged, Title: r.Title, Headings: r.Headings, Anchors: r.Anchors,
	})
}

// An archive is a crawl's records as gzipped lines of JSON. A later call appends a gzip member of its own.
type archive struct {
	bytes.Buffer
	// writer is nil until something is added.
	writer *gzip.Writer
}

func (a *archive) add(r *record) {
	if a.writer == nil {
		a.writer, _ = gzip.NewWriterLevel(&a.Buffer, gzip.BestSpeed) // The level is valid.
	}
	_ = json.NewEncoder(a.writer).Encode(r) // A Buffer takes everything.
}

func (a *archive) finish() []byte {
	if a.writer != nil {
		_ = a.writer.Close()
	}
	return a.Bytes()
}

func records(stored []byte) iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		lines, err := gzip.NewReader(bytes.NewReader(stored))
		if err != nil {
			yield(nil, err)
			return
		}
		for decoder := json.NewDecoder(lines); ; {
			r := new(record)
			err := decoder.Decode(r)
			if errors.Is(err, io.EOF) || !yield(r, err) || err != nil {
				return
			}
		}
	}
}
