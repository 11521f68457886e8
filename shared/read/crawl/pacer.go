package crawl

import (
	"context"
	"time"

	"foura-mcp/shared/fetch"
)

// A Pacer is a crawl's gate, for other ways of reading many pages of one site. It is safe for concurrent use.
type Pacer struct{ *gate }

// NewPacer uses the plan's Fetcher, Costs, MaxCredits and Timeout.
func NewPacer(ctx context.Context, plan Plan) Pacer {
	return Pacer{newGate(plan, deadlineOf(ctx, plan.Timeout))}
}

var _ fetch.Fetcher = Pacer{}

// TimeLeft is the time until fetching ends.
func (p Pacer) TimeLeft() time.Duration { return time.Until(p.deadline) }

// Stopped says why no more requests go out, or is empty.
func (p Pacer) Stopped() Stop {
	stop, _ := p.stopped()
	return stop
}
