// Package crawl reads the pages of one site, the most promising first, to answer a query or to map the site.
package crawl

import (
	"context"
	"net/url"
	"slices"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/parallel"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/read/cache"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// A Plan says what to crawl, and within which limits.
type Plan struct {
	// Fetcher is the caller's way out, and Costs are the most credits that a request to each service is expected to take.
	Fetcher fetch.Fetcher
	Costs   map[fetch.Service]float64
	// Allows reports whether the caller may fetch an address. Nil allows all.
	Allows func(address string) bool

	Payloads payload.Store
	// Cache is as in read.Reader.
	Cache *cache.Cache
	// Headers go only to the origin that the crawl was begun with, and are never stored.
	Headers fetch.Headers
	// HasSession says that the Fetcher sends the cookies of a browser session.
	HasSession bool

	// URL is where to start, or the URI of a stored crawl.
	URL string
	// Query is empty for a map of the site.
	Query, Keywords string
	// Filter is the earlier crawl's if it is zero.
	Filter   Filter
	KeepURLs document.KeepURLs

	// MaxPages counts the pages that this call asks for, whether it gets them or not.
	MaxPages   int
	MaxChars   int
	MaxCredits float64
	Timeout    time.Duration
}

// A Progress is told how many pages are done, and the address of the latest.
type Progress func(done int, address string)

type progressKey struct{}

// WithProgress has a crawl under ctx report each page.
func WithProgress(ctx context.Context, progress Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, progress)
}

// A crawl is the state of one call. Only the gate, and what never changes, is shared with the goroutines that fetch.
type crawl struct {
	Plan
	deadline time.Time
	gate     *gate
	robots   *robotsFile
	route    route
	visits   parallel.Group

	// givenOrigin is that of the first call's URL, and start is the page that it led to.
	givenOrigin, start string
	frontier           *frontier
	// query is shared by the frontier and the ranking, which is nil for a map.
	query      *passage.Query
	ranking    *passage.Ranking
	archive    archive
	navigation map[uint64]bool
	// warnings are the notes of pages, by URL.
	warnings map[string][]string
	charged  int

	// pages counts those of earlier calls too.
	asked, pagesRead, pages   int
	failed                    []Failure
	redirects, redirectedAway int
	// listsMissed names each list that was not read in full, and why.
	listsMissed []string
	// pagesCached counts those of pagesRead that were copies, and oldest is the greatest of their ages.
	pagesCached, oldest int
	// withoutNewLinks and rateLimited count the latest pages in a row.
	withoutNewLinks, rateLimited int
}

// Run crawls. It returns an error only if there is nothing to show, and even then the Result has the credits.
func Run(ctx context.Context, plan Plan) (Result, error) {
	c := &crawl{Plan: plan, navigation: map[uint64]bool{}, warnings: map[string][]string{}}
	c.deadline = deadlineOf(ctx, plan.Timeout)
	c.gate = newGate(plan, c.deadline)
	c.query = passage.NewQuery(plan.Query).AddKeywords(plan.Keywords)
	if plan.Query != "" {
		c.ranking = passage.NewRanking(c.query)
		c.ranking.NoAddresses = plan.KeepURLs == document.NoURLs
	}
	var err error
	if payload.IsURI(plan.URL) {
		err = c.resume(ctx)
	} else {
		err = c.begin(ctx)
	}
	if err != nil {
		return Result{Credits: c.gate.credits()}, err
	}
	return c.result(c.explore(ctx)), nil
}

// deadlineOf is when fetching ends. On Lambda that may be before the timeout, so that the result can still be stored.
func deadlineOf(ctx context.Context, timeout time.Duration) time.Time {
	within, cancel := fetch.Within(ctx, timeout)
	defer cancel()
	latest, _ := within.Deadline()
	return time.Now().Add(min(timeout, time.Until(latest)))
}

func (c *crawl) timeLeft() time.Duration { return max(time.Millisecond, time.Until(c.deadline)) }

// isOutOfTime allows for a request's own timeout, which can come a little before the deadline.
func (c *crawl) isOutOfTime(ctx context.Context) bool {
	const slack = 100 * time.Millisecond
	return ctx.Err() != nil || c.timeLeft() < slack
}

// begin reads robots.txt, the start page and the site's lists. The start's redirects decide which site that is.
func (c *crawl) begin(ctx context.Context) error {
	start, err := weburl.Parse(nil, c.URL)
	if err != nil {
		return toolerr.Invalid("The URL %v", err)
	}
	if c.MaxPages == 0 {
		return toolerr.Invalid("max_pages can be 0 only if url is a stored crawl")
	}
	c.givenOrigin = originOf(start)
	if err := c.checkRobots(ctx, start); err != nil {
		return err
	}
	var v visit
	first := start.String() + weburl.HashRoute(c.URL)
	c.read(ctx, &v, c.route, read.Request{URL: first, Timeout: c.timeLeft(), MayFollow: func(next *url.URL) bool {
		err = c.checkRobots(ctx, next)
		return err == nil
	}})
	defer v.page.Close()
	if err != nil {
		return err
	}
	if v.page.Err != nil {
		return v.page.Err
	}
	c.route.step = v.page.Step
	start, err = url.Parse(v.page.URL)
	if err != nil {
		return err
	}
	if c.robots.origin != originOf(start) || c.robots.wasRefused && c.route.step.Service != fetch.Single {
		// Reading robots.txt again may wait for memory, so the page lets go of its own until then.
		v.record.Text, v.document = slices.Clone(v.record.Text), nil
		v.page.Close()
		if err := c.loadRobots(ctx, start); err != nil {
			return err
		}
		if err := memory.From(v.page.In(ctx)).Reserve(ctx, replayFactor*len(v.record.Text)); err != nil {
			return err
		}
	}

	c.open(start)
	c.chargeMemory(ctx, len(v.record.Links))
	c.archive.add(&record{Kind: siteRecord, URL: c.start, Asked: c.givenOrigin,
		Text: text(c.robots.text), Step: c.route.step, Filter: c.Filter})
	c.asked = 1
	c.countRead(v.page)
	c.keep(ctx, v.record, v.document)
	v.page.Close()
	c.report(ctx, c.start)
	if c.MaxPages > 1 || c.ranking == nil {
		c.readLists(ctx)
	}
	return nil
}

// checkRobots checks an address on the way to the start page against the robots.txt of its origin.
func (c *crawl) checkRobots(ctx context.Context, address *url.URL) error {
	if c.robots == nil || c.robots.origin != originOf(address) {
		if err := c.loadRobots(ctx, address); err != nil {
			return err
		}
	}
	if !c.robots.Allows(address) {
		return toolerr.New(toolerr.Forbidden, toolerr.FromTarget, "The site's robots.txt does not allow this address to be crawled").
			Because("robots_txt").Then("Start from a part of the site that it allows. foura_read can read the one page.")
	}
	return nil
}

func (c *crawl) open(start *url.URL) {
	passes := c.Filter.compile()
	c.start = start.String()
	c.frontier = newFrontier(newScope(start), c.query, c.robots.File, func(address *url.URL) refusal {
		switch {
		case c.Allows != nil && !c.Allows(address.String()):
			return bySiteRules
		case !passes(address):
			return byFilter
		case c.isSignedIn() && mayAct(address):
			return asActions
		}
		return ""
	})
}

const (
	// slowPageWait is how long the crawl waits for a page's links before it chooses further pages without them.
	slowPageWait = 1500 * time.Millisecond
	// mostWithoutNewLinks pages in a row without a new link end a map.
	mostWithoutNewLinks = 8
	// mostRateLimited pages in a row that stay refused with 429 end a crawl.
	mostRateLimited = 3
)

// explore reads pages until something stops it, and then waits for those in flight.
func (c *crawl) explore(ctx context.Context) Stop {
	// The reader would stop short of a context's deadline, to leave time that this one already allows for.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(c.timeLeft(), cancel).Stop()

	done := make(chan *visit, mostAtOnce)
	// started are the visits from the oldest unfinished one on. Choosing far ahead of a slow page, which is
	// often a large index, would spend a small crawl's pages before it had seen the best links.
	var started []*visit
	lookahead, running := max(mostAtOnce, c.MaxPages/5), 0
	for {
		stop := c.reasonToStop(ctx)
		var skipSlowPage <-chan time.Time
		if stop == "" && running < mostAtOnce {
			if len(started) >= lookahead {
				skipSlowPage = time.After(time.Until(started[0].started.Add(slowPageWait)))
			} else if t := c.frontier.next(); t != nil {
				started, running = append(started, c.startVisit(ctx, t, done)), running+1
				continue
			}
		}
		if running == 0 {
			return stop
		}
		select {
		case v := <-done:
			if v.page == nil {
				cancel()
				c.visits.Wait() // It raises the visit's panic.
			}
			c.finish(ctx, v)
			c.report(ctx, v.target.url)
			v.isFinished, running = true, running-1
		case <-skipSlowPage:
			started = started[1:]
		}
		unfinished := slices.IndexFunc(started, func(v *visit) bool { return !v.isFinished })
		if unfinished < 0 {
			unfinished = len(started)
		}
		started = started[unfinished:]
	}
}

func (c *crawl) report(ctx context.Context, address string) {
	if progress, ok := ctx.Value(progressKey{}).(Progress); ok {
		progress(c.pagesRead+len(c.failed), address)
	}
}

func (c *crawl) reasonToStop(ctx context.Context) Stop {
	stop, _ := c.gate.stopped()
	switch {
	case c.asked >= c.MaxPages:
		return MaxPages
	case stop != "":
		return stop
	case c.isOutOfTime(ctx):
		return Deadline
	case c.rateLimited >= mostRateLimited:
		return RateLimited
	case c.archive.Len() >= largestArchive:
		return TooLarge
	case c.ranking == nil && (c.withoutNewLinks >= mostWithoutNewLinks || !payload.IsURI(c.URL) && c.frontier.isMostlyListed()):
		return Mapped
	}
	return ""
}
