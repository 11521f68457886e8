package crawl

import (
	"context"
	"maps"
	"math"
	"sync"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

const (
	// mostAtOnce is how many requests a crawl has in flight, until the site asks it to slow down.
	mostAtOnce = 4
	// firstGap is the time between requests after a 429. Each further one doubles it, up to longestGap.
	firstGap   = 250 * time.Millisecond
	longestGap = 8 * time.Second
)

// A gate is the Fetcher that all of a crawl's requests go through. It paces them, and keeps them within
// the crawl's credits by holding the expected cost of each while it is in flight. It is safe for concurrent use.
type gate struct {
	next       fetch.Fetcher
	maxCredits float64
	deadline   time.Time

	mu sync.Mutex
	// costs rise if a reply reports more than was expected.
	costs map[fetch.Service]float64
	// spent is what replies reported. held is for requests in flight, and lost for those whose reply never came.
	spent, held, lost float64
	inFlight, atOnce  int
	gap               time.Duration
	notBefore         time.Time
	// stop is why no more requests go out, if so, and refusal is the error that they get.
	stop    Stop
	refusal *toolerr.Error
	// changed is closed, and replaced, when a request ends.
	changed chan struct{}
}

func newGate(plan Plan, deadline time.Time) *gate {
	g := &gate{next: plan.Fetcher, maxCredits: plan.MaxCredits, deadline: deadline,
		costs: map[fetch.Service]float64{}, atOnce: mostAtOnce, changed: make(chan struct{})}
	maps.Copy(g.costs, plan.Costs)
	return g
}

func (g *gate) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	hold, err := g.enter(ctx, call.Service)
	if err != nil {
		return nil, err
	}
	reply, err := g.next.Fetch(ctx, call)
	g.leave(call.Service, hold, reply, toolerr.Classify(call, reply, err))
	return reply, err
}

// enter waits for a request's turn, and returns the credits that it holds.
func (g *gate) enter(ctx context.Context, service fetch.Service) (float64, error) {
	for ctx.Err() == nil {
		g.mu.Lock()
		hold, wait, changed := g.costs[service], time.Until(g.notBefore), g.changed
		fits := g.spent+g.lost+g.held+hold <= g.maxCredits
		switch {
		case g.stop != "":
		case memory.From(ctx).IsOverrun():
			g.stop = TooLarge
			g.refusal = toolerr.New(toolerr.AtCapacity, toolerr.FromServer, "This token's calls hold all of the server's memory").
				Then("Go on once its other crawls have ended.")
		case wait > 0 && g.notBefore.After(g.deadline):
			g.stop = Deadline
			if g.atOnce == 1 {
				g.stop = RateLimited
			}
			g.refusal = toolerr.New(toolerr.RateLimited, toolerr.FromRequest, "The site wants no request for %v, which is past the deadline", wait.Round(time.Second)).
				Then("Wait, or raise timeout_ms.")
			g.refusal.RetryAfter = new(math.Ceil(wait.Seconds()))
		case !fits && g.inFlight == 0:
			g.stop = MaxCredits
			g.refusal = toolerr.New(toolerr.PlanLimitBudget, toolerr.FromRequest, "A %s request may cost %v credits, and max_credits leaves %v",
				service, hold, max(0, g.maxCredits-g.spent-g.lost)).Then("Raise max_credits.")
		}
		if g.stop != "" {
			refusal := *g.refusal
			g.mu.Unlock()
			return 0, &refusal
		}
		if fits && wait <= 0 && g.inFlight < g.atOnce {
			g.inFlight, g.held, g.notBefore = g.inFlight+1, g.held+hold, time.Now().Add(g.gap)
			g.mu.Unlock()
			return hold, nil
		}
		g.mu.Unlock()
		var turn <-chan time.Time
		if wait > 0 {
			turn = time.After(wait)
		}
		select {
		case <-turn:
		case <-changed:
		case <-ctx.Done():
		}
	}
	return 0, ctx.Err()
}

func (g *gate) leave(service fetch.Service, hold float64, reply *fetch.Reply, failure *toolerr.Error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inFlight, g.held = g.inFlight-1, g.held-hold
	close(g.changed)
	g.changed = make(chan struct{})
	if reply != nil {
		credits := reply.API.Credits
		g.spent, g.costs[service] = g.spent+credits, max(g.costs[service], credits)
	} else if failure != nil && (failure.Code == toolerr.UpstreamError || failure.Sent) {
		g.lost += hold // It may have been charged for.
	}
	switch {
	case failure == nil:
	case failure.Code.IsPlanLimit() || failure.Code == toolerr.AuthFailed || failure.HoldsForCall():
		refusal := *failure
		g.stop, g.refusal = Stop(failure.Code), &refusal
	case failure.Code == toolerr.RateLimited:
		g.slowDown(failure.RetryAfter)
	}
}

func (g *gate) slowDown(retryAfter *float64) {
	// The requests that were in flight together are all refused for one reason.
	if g.inFlight == 0 {
		g.gap = max(g.gap, min(2*g.gap, longestGap))
	}
	g.atOnce, g.gap = 1, max(g.gap, firstGap)
	wait := g.gap
	if retryAfter != nil {
		wait = max(wait, time.Duration(min(*retryAfter, time.Hour.Seconds())*float64(time.Second)))
	}
	if until := time.Now().Add(wait); until.After(g.notBefore) {
		g.notBefore = until
	}
}

// keepGap spaces requests as robots.txt asks.
func (g *gate) keepGap(gap time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.gap = max(g.gap, gap)
}

// stopped says why no more requests go out, or nothing.
func (g *gate) stopped() (Stop, *toolerr.Error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.stop, g.refusal
}

// requestsLeft estimates how many more requests the credits and the time allow, up to most.
func (g *gate) requestsLeft(service fetch.Service, most int) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	if cost := g.costs[service]; cost > 0 {
		most = min(most, int((g.maxCredits-g.spent)/cost))
	}
	if g.gap > 0 {
		most = min(most, int(time.Until(g.deadline)/g.gap))
	}
	return most
}

func (g *gate) credits() float64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.spent
}
