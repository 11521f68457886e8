package crawl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/url"

	"github.com/klauspost/compress/gzip"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/read"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/store/payload"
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

// Store keeps the crawl, and returns the payload whose URI a later Plan takes as its URL.
// The payload's own body is the site's map, which foura_read can page through and search.
func (r Result) Store(ctx context.Context) (*payload.Payload, error) {
	archive, err := r.payloads.Put(ctx, payload.About{Body: payload.Content{Type: string(media.Gzip), Undecoded: true}}, r.archive, nil)
	if err != nil {
		return nil, err
	}
	about := payload.About{URL: r.URL, Body: payload.Content{Type: string(media.Plain)}, CrawlArchive: archive.URI}
	return r.payloads.Put(ctx, about, r.siteMap, nil)
}

// resume replays the archive of the earlier crawl that the plan's URL names.
func (c *crawl) resume(ctx context.Context) error {
	earlier, err := c.Payloads.Open(ctx, c.URL)
	if err != nil {
		return read.StoreError(err, c.URL)
	}
	if earlier.CrawlArchive == "" {
		return toolerr.Invalid("url is a stored page, not a stored crawl").Then("Pass it to foura_read, or crawl the page's own URL.")
	}
	archive, err := c.Payloads.Open(ctx, earlier.CrawlArchive)
	if err != nil {
		return read.StoreError(err, c.URL)
	}
	loading, arena := memory.Fork(ctx)
	defer arena.Release()
	stored, err := archive.ReadBody(loading)
	if err != nil {
		return read.StoreError(err, c.URL)
	}
	c.archive.Write(stored)
	return c.replay(ctx)
}

func (c *crawl) replay(ctx context.Context) error {
	for r, err := range records(c.archive.Bytes()) {
		switch {
		case err != nil:
			return toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer, "The stored crawl is damaged: %v", err).Then("Crawl the site's URL again.")
		case r.Kind == siteRecord:
			err = c.reopen(r)
		default:
			if r.isPage() {
				c.route.learn(r.Step)
			}
			c.absorb(ctx, r, nil)
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	c.withoutNewLinks, c.redirectedAway = 0, 0
	return nil
}

func (c *crawl) reopen(site *record) error {
	start, err := url.Parse(site.URL)
	if err != nil {
		return err
	}
	if c.Filter.Include == nil && c.Filter.Exclude == nil {
		c.Filter = site.Filter
	}
	c.obey(parseRobots(originOf(start), site.Text))
	c.route.step = site.Step
	c.open(start)
	return nil
}
