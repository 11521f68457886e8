package crawl

import (
	"context"
	"math"
	"net/url"
	"time"

	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/read"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/toolerr"
)

// A largePage, in bytes, is not worth searching for the navigation that the start has shown.
const largePage = 512 << 10

// A route is what a crawl has learnt about getting the site's pages.
type route struct {
	// step is where the ladder starts. candidate is another step that the last page needed.
	step, candidate ladder.Step
	// skipsClimbing is set once a page was refused at every step, as one behind a login is.
	skipsClimbing bool
}

// learn adopts a step that two pages in a row needed. One odd page must not make all the others dear.
// A hash route needs a browser whatever the site is like.
func (r *route) learn(page *record) {
	if weburl.HashRoute(page.Asked) != "" {
		return
	}
	step := page.Step
	if step.Service == r.candidate.Service {
		r.step = step
	}
	r.candidate = step
}

// fetcher returns the Fetcher for one page. Where climbing has been futile, a refusal is taken as final.
func (r route) fetcher(next fetch.Fetcher) fetch.Fetcher {
	if !r.skipsClimbing {
		return next
	}
	current := next
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		reply, err := current.Fetch(ctx, call)
		if failure := toolerr.Classify(call, reply, err); failure != nil && failure.Code == toolerr.Forbidden {
			current = only(next, "")
		}
		return reply, err
	})
}

// A visit is the reading of one target. Its page stays open until the crawl has taken it in.
type visit struct {
	// target is nil for the start.
	target     *target
	started    time.Time
	isFinished bool
	// page is nil if reading it panicked. record and document are nil unless it gave a text.
	page     *read.Page
	record   *record
	document *passage.Document
}

// startVisit reads a target in the background, and sends the visit to done.
func (c *crawl) startVisit(ctx context.Context, t *target, done chan<- *visit) *visit {
	// A page that hangs must not use up the whole crawl's time.
	const longestPage = 30 * time.Second
	v, by := &visit{target: t, started: time.Now()}, c.route
	if t.application != nil {
		by.step.Service = fetch.Browser
	}
	request := read.Request{URL: t.url, Timeout: min(longestPage, c.timeLeft()), MayFollow: c.mayFollow(t)}
	c.asked++
	c.visits.Go(func() {
		defer func() { done <- v }()
		c.read(ctx, v, by, request)
	})
	return v
}

// read gets a page. It touches none of the crawl's changing state, so that several can run at once.
func (c *crawl) read(ctx context.Context, v *visit, by route, request read.Request) {
	request.Start, request.LinksBelow, request.Headers = by.step, largePage, c.headersFor(request.URL)
	if v.target == nil {
		request.LinksBelow = math.MaxInt
	}
	if c.KeepURLs == document.AllURLs {
		request.KeepURLs = c.KeepURLs
	}
	page := read.Reader{Fetcher: by.fetcher(c.gate), Cache: c.Cache}.Read(ctx, request)
	if page.Err == nil && page.Redirect == "" {
		var err error
		var links []passage.Link
		for _, link := range page.Links {
			links = append(links, passage.Link{Address: link.Address, Label: link.Label})
		}
		v.document, err = page.Structure(ctx)
		page.Err = toolerr.Of(err)
		v.record = &record{
			Kind: pageRecord, URL: page.URL, Asked: request.URL, Step: page.Step, Title: page.Title, Type: page.Type, Text: page.Text,
			Unchanged: page.Unchanged, Headings: page.Headings, Anchors: page.Anchors, Notes: page.AllNotes(), Links: links,
			NextPage: page.NextPage, HadHeaders: c.headersFor(page.URL) != nil,
		}
	}
	v.page = page
}

// mayFollow lets a redirect be followed at once if it leads to another spelling of the same address.
// Any other goes back to the frontier, which knows what has been read.
func (c *crawl) mayFollow(t *target) func(*url.URL) bool {
	s, robots := c.frontier.scope, c.robots
	return func(next *url.URL) bool { return s.hasHost(next) && keyOf(next) == t.key && robots.Allows(next) }
}

// finish takes in a visit's outcome.
func (c *crawl) finish(ctx context.Context, v *visit) {
	t, page := v.target, v.page
	defer func() {
		page.Close()
		// The visit is remembered for a while, and would keep the page's memory from the collector.
		v.page, v.record, v.document = nil, nil, nil
	}()
	stop, _ := c.gate.stopped()
	switch {
	case page.Err != nil && (c.isOutOfTime(ctx) || stop != "" && page.Err.Source != toolerr.FromTarget),
		len(page.Text) > largePage && (ctx.Err() != nil || c.archive.Len() >= largestArchive):
		// The crawl's own limits cut it short, so it is still to be read.
		t.isTaken = false
		c.asked--
	case page.Err != nil && t.application != nil && page.Err.Code == toolerr.ServiceDisabled:
		t.isTaken, c.frontier.lacksBrowser = false, true
		c.asked--
	case page.Err != nil:
		c.fail(ctx, v)
	case page.Redirect != "":
		c.redirect(ctx, t, page.Redirect)
	default:
		address, err := url.Parse(page.URL)
		if err != nil || !c.frontier.scope.hasHost(address) {
			c.redirect(ctx, t, page.URL) // A browser follows redirects by itself.
			return
		}
		c.route.learn(v.record)
		c.countRead(page)
		c.keep(ctx, v.record, v.document)
	}
}

func (c *crawl) countRead(page *read.Page) {
	c.pagesRead, c.rateLimited = c.pagesRead+1, 0
	if page.Age != nil {
		c.pagesCached, c.oldest = c.pagesCached+1, max(c.oldest, *page.Age)
	}
}

func (c *crawl) fail(ctx context.Context, v *visit) {
	code := v.page.Err.Code
	v.target.isGone = true
	c.failed = append(c.failed, Failure{URL: v.target.url, Code: code})
	c.route.skipsClimbing = c.route.skipsClimbing || code == toolerr.Forbidden && v.page.Err.Reason != toolerr.ReasonBotCheck
	if code == toolerr.RateLimited {
		c.rateLimited++
	}
	if v.page.Err.Source == toolerr.FromTarget && !code.IsTransient() {
		c.keep(ctx, &record{Kind: pageRecord, URL: v.target.url, Code: code}, nil)
	}
}

// redirect puts the address that a target leads to in its place.
func (c *crawl) redirect(ctx context.Context, t *target, location string) {
	// A redirect is no page, but a site that has nothing else must not keep the crawl going.
	if c.redirects < c.MaxPages {
		c.asked--
	}
	c.redirects++
	c.keep(ctx, &record{Kind: pageRecord, URL: t.url, Links: []passage.Link{{Address: location}}}, nil)
	for next, hops := t.leadsTo, 0; next != nil && hops < c.redirects; next, hops = next.leadsTo, hops+1 {
		if next == t {
			c.failed = append(c.failed, Failure{URL: t.url, Code: toolerr.UpstreamClientError})
			return
		}
	}
}
