package crawl

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"net/url"
	"slices"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/read/passage"
)

// keep archives a record and takes it in. The document is the record's, if that has been parsed.
func (c *crawl) keep(ctx context.Context, r *record, d *passage.Document) {
	// Most of a site's navigation is the same on every page.
	if r.isPage() {
		r.Links = slices.DeleteFunc(r.Links, func(link passage.Link) bool { return !c.isNew(link) })
	}
	c.archive.add(r)
	c.absorb(ctx, r, d)
}

// absorb adds what a record says to the frontier and the ranking.
func (c *crawl) absorb(ctx context.Context, r *record, d *passage.Document) {
	c.chargeMemory(ctx, max(len(r.Links), bytes.Count(r.Text, []byte("]("))))
	defer c.chargeMemory(ctx, 0)
	base, err := url.Parse(r.URL)
	if err != nil {
		return
	}
	f, known := c.frontier, len(c.frontier.targets)
	f.resolved = map[string]*target{}
	from := &target{series: new(series)}
	if r.Kind == pageRecord {
		from = f.markRead(cmp.Or(r.Asked, r.URL), base)
		from.isRead, from.isGone = r.isPage(), !r.isPage()
	}
	if r.isPage() {
		if d == nil {
			d = r.parse(ctx)
		}
		c.absorbText(ctx, r, d, from, base)
		f.followList(from, base, r, f.targets[known:])
	}
	for _, link := range r.Links {
		if ctx.Err() != nil {
			break
		}
		t := f.add(from, base, link)
		switch {
		case r.Kind == listRecord && t != nil:
			t.isListed = true
		case from.isGone && t != nil:
			t.takeOver(from)
			from.leadsTo = t
		case from.isGone:
			c.redirectedAway++
		}
	}
	// A list's items may all be worded alike, but each has a page of its own.
	if slices.ContainsFunc(f.targets[known:], func(t *target) bool { return t != from && !t.series.mayBeEndless }) {
		from.series.stale = 0
	}
	c.withoutNewLinks++
	if len(f.targets) > known {
		c.withoutNewLinks = 0
	}
}

func (c *crawl) absorbText(ctx context.Context, r *record, d *passage.Document, t *target, base *url.URL) {
	t.setTitle(d.Title())
	t.series.addPage(r.Text)
	if t.application != nil {
		t.application.addRoute(r.Text)
	}
	c.pages++
	notes := r.Notes
	if c.ranking != nil {
		c.ranking.Add(d, t.url)
		if d.Err() != nil {
			notes = append(slices.Clip(notes), "The time ran out before all of it was searched.")
		}
	}
	if len(notes) > 0 {
		c.warnings[t.url] = notes
	}
	for link := range d.Links() {
		if ctx.Err() != nil {
			return
		}
		c.frontier.add(t, base, link)
	}
}

// isNew reports whether no page's navigation has had this link before.
func (c *crawl) isNew(link passage.Link) bool {
	const mostRemembered = 200_000
	key := maphash.String(hashSeed, link.Address+" "+link.Label)
	isNew := !c.navigation[key]
	if len(c.navigation) < mostRemembered {
		c.navigation[key] = true
	}
	return isNew
}

// chargeMemory tells the budget what the crawl has grown to, and what the links that it is about to add may come to.
// It cannot wait for memory, since it holds open pages.
func (c *crawl) chargeMemory(ctx context.Context, newLinks int) {
	// The base is for the archive's compressor and the ranked passages.
	const base, bytesPerTarget = 2 << 20, 600
	size := base + c.archive.Cap() + bytesPerTarget*min(len(c.frontier.targets)+newLinks, mostTargets)
	memory.From(ctx).Settle(size - c.charged)
	c.charged = size
}
