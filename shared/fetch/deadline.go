package fetch

import (
	"context"
	"time"
)

const (
	// FinishingTime is what a call has, once its fetching has timed out, to convert and store what it got.
	FinishingTime = 2 * time.Second
	// finishingShare divides the time of a call that is too short to spare FinishingTime.
	finishingShare = 4
)

// Margin is the time that a backend gets, beyond a timeout, to report that timeout itself.
func Margin(timeout time.Duration) time.Duration { return timeout/50 + time.Second }

// WithMargin ends ctx that much after timeout.
func WithMargin(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, timeout+Margin(timeout))
}

// Within is WithMargin for all of a call's fetching. It also ends before ctx does, which on Lambda may be
// sooner, so that what was fetched can still be converted and stored.
func Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		if left -= min(FinishingTime, left/finishingShare); left < timeout+Margin(timeout) {
			return context.WithTimeout(ctx, left)
		}
	}
	return WithMargin(ctx, timeout)
}
