package chromium

import (
	"context"
	"time"
)

// limits say when each kind of waiting is given up.
type limits struct {
	// neverIdle ends the wait for a page that never rests.
	neverIdle time.Duration
	// unfinished takes its place while the page is plainly waiting for its content.
	unfinished time.Duration
	// placeholder ends the wait for a placeholder or a bot check that still has work under way.
	placeholder time.Duration
	// stalled ends the wait for the rest of a document that has stopped arriving.
	stalled time.Duration
	// target ends a step's wait for its target in a page that has settled.
	target time.Duration
	// rest ends a wait for words or a selector, in a page that has done nothing for that long.
	rest time.Duration
	// frame is how long an inner frame may take to answer. An advert must not hold up the page.
	frame time.Duration
	// A fifth of a call's time is kept back for reading the page, within these bounds.
	minReading, maxReading time.Duration
}

var defaultLimits = limits{
	neverIdle:   2500 * time.Millisecond,
	unfinished:  6 * time.Second,
	placeholder: 10 * time.Second,
	stalled:     5 * time.Second,
	target:      5 * time.Second,
	rest:        8 * time.Second,
	frame:       3 * time.Second,
	minReading:  300 * time.Millisecond,
	maxReading:  3 * time.Second,
}

// lastWait is when every wait must end, so that the page can still be read before the deadline.
func (l limits) lastWait(deadline time.Time) time.Time {
	return deadline.Add(-min(max(time.Until(deadline)/5, l.minReading), l.maxReading))
}

const (
	// pollEvery and pollAtLeastEvery bound the pause between two looks at a page.
	pollEvery, pollAtLeastEvery = 10 * time.Millisecond, 100 * time.Millisecond
	// The pause is 1/pollSlowdown of the time waited so far, because each look walks the whole DOM.
	pollSlowdown = 15
)

// poll calls try with the current window until it is done. A try that loses its document is made again.
func (v *visit) poll(ctx context.Context, try func(*window) (done bool, err error)) error {
	for start := time.Now(); ; {
		w, err := v.current(ctx)
		if err != nil {
			return err
		}
		done, err := try(w)
		if err != nil && !isGone(err) || err == nil && done {
			return err
		}
		if err := sleep(ctx, min(max(time.Since(start)/pollSlowdown, pollEvery), pollAtLeastEvery)); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
