package crawl

import (
	"context"
	"net/url"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/read"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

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
