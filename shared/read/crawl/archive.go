package crawl

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/url"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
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
	// Asked is the address that led to URL. A site's has only the origin, and release 0.2.0 left that out.
	Asked  string       `json:"asked,omitempty"`
	Code   toolerr.Code `json:"code,omitempty"`
	Step   ladder.Step  `json:"step,omitzero"`
	Filter Filter       `json:"filter,omitzero"`

	Title     string             `json:"title,omitempty"`
	Type      media.Type         `json:"type,omitempty"`
	Text      text               `json:"text,omitempty"`
	Unchanged bool               `json:"unchanged,omitempty"`
	Headings  []document.Heading `json:"headings,omitempty"`
	Anchors   []document.Anchor  `json:"anchors,omitempty"`
	Notes     []string           `json:"notes,omitempty"`
	// Links are those of a list, or of a page's navigation.
	Links    []passage.Link `json:"links,omitempty"`
	NextPage string         `json:"next_page,omitempty"`
	// HadHeaders is set if the page was fetched with the caller's headers.
	HadHeaders bool `json:"had_headers,omitempty"`
}

// A text is a record's. That of a page is the page's own memory, until the record is archived.
type text []byte

func (t *text) UnmarshalText(unquoted []byte) error {
	*t = bytes.Clone(unquoted)
	return nil
}

func (r *record) isPage() bool { return r.Type != "" }

func (r *record) parse(ctx context.Context) *passage.Document {
	return passage.Parse(ctx, document.Result{
		Text: r.Text, Type: r.Type, Unchanged: r.Unchanged, Title: r.Title, Headings: r.Headings, Anchors: r.Anchors,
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
	// The text is escaped piece by piece, since a whole copy of a large page would take several times its size.
	const piece = 64 << 10
	rest := *r
	rest.Text = nil
	line, _ := json.Marshal(rest) // A record has nothing that JSON cannot hold, and a Buffer takes everything.
	line = append(line[:len(line)-len("}")], `,"text":"`...)
	for left := r.Text; len(left) > 0; line = line[:0] {
		end := min(piece, len(left))
		for end < len(left) && !utf8.RuneStart(left[end]) {
			end++
		}
		line, left = rawjson.AppendEscaped(line, left[:end]), left[end:]
		_, _ = a.writer.Write(line)
	}
	_, _ = a.writer.Write(append(line, "\"}\n"...))
}

func (a *archive) finish() []byte {
	if a.writer != nil {
		_ = a.writer.Close()
	}
	return a.Bytes()
}

// replayFactor is the memory that decoding a record and ranking its text take, in multiples of its JSON.
const replayFactor = 10

// A reservingReader reserves memory for the record that is being read.
type reservingReader struct {
	io.Reader
	ctx  context.Context
	size int
}

func (r *reservingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.size += n
	return n, cmp.Or(memory.From(r.ctx).Reserve(r.ctx, replayFactor*r.size), r.ctx.Err(), err)
}

// records yields an archive's records. ctx's Arena is left with a reservation for the largest.
func records(ctx context.Context, stored []byte) iter.Seq2[*record, error] {
	return func(yield func(*record, error) bool) {
		lines, err := gzip.NewReader(bytes.NewReader(stored))
		if err != nil {
			yield(nil, err)
			return
		}
		reserving := &reservingReader{Reader: lines, ctx: ctx}
		for decoder := json.NewDecoder(reserving); ; reserving.size = 0 {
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
		return toolerr.Invalid("url is a stored page, not a stored crawl").Then("Crawl the page's own URL. foura_read takes this one.")
	}
	loading, arena := memory.Fork(ctx)
	defer arena.Release()
	stored, err := readArchive(loading, earlier)
	if err != nil {
		return err
	}
	c.archive.Write(stored)
	return c.replay(ctx, loading)
}

// replay takes in the archive's records, each in the memory of loading's Arena.
func (c *crawl) replay(ctx, loading context.Context) error {
	for r, err := range records(loading, c.archive.Bytes()) {
		switch {
		case err != nil:
			return damaged(ctx, err)
		case r.HadHeaders && !c.isSignedIn() && c.MaxPages > 0:
			return toolerr.Invalid("This crawl was made with headers, which are never stored").
				Then("Give the same headers again, or max_pages 0 to fetch nothing.")
		case r.Kind == siteRecord:
			err = c.reopen(r)
		default:
			if r.isPage() {
				c.route.learn(r)
			}
			c.absorb(ctx, r, nil)
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	c.withoutNewLinks, c.redirectedAway = 0, 0
	// The caller wants more, so what was skipped gets another chance.
	for _, s := range c.frontier.series {
		s.stale = 0
	}
	return nil
}

// damaged explains why an archive's records ended early.
func damaged(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return err
	}
	return toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer, "The stored crawl is damaged: %v", err).
		Then("Crawl the site's URL again.")
}

// readArchive returns a stored crawl's records, in a buffer of ctx's Arena.
func readArchive(ctx context.Context, stored *payload.Payload) ([]byte, error) {
	archive, err := stored.OpenArchive(ctx)
	if err != nil {
		return nil, read.StoreError(err, stored.URI)
	}
	records, err := archive.ReadBody(ctx)
	return records, read.StoreError(err, stored.URI)
}

func (c *crawl) reopen(site *record) error {
	start, err := url.Parse(site.URL)
	if err != nil {
		return err
	}
	if c.Filter.Include == nil && c.Filter.Exclude == nil {
		c.Filter = site.Filter
	}
	c.obey(parseRobots(originOf(start), string(site.Text)))
	c.route.step, c.givenOrigin = site.Step, cmp.Or(site.Asked, site.URL)
	c.open(start)
	return nil
}
