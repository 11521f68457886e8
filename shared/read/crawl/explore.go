package crawl

import (
	"context"
	"slices"
	"time"

	"foura-mcp/shared/store/payload"
)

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
