package ladder

import (
	"context"
	"math/rand/v2"
	"time"

	"foura-mcp/shared/toolerr"
)

const (
	maxAttempts = 3
	firstWait   = 500 * time.Millisecond
	maxWait     = 30 * time.Second
)

// pause waits before another attempt. It reports false, at once, if that attempt should not be made.
func pause(ctx context.Context, failure *toolerr.Error, attempts int, left time.Duration) bool {
	if !failure.Retryable || !failure.Code.IsTransient() || failure.HoldsForCall() || attempts == maxAttempts {
		return false
	}
	backoff := firstWait << (attempts - 1)
	wait := backoff + rand.N(backoff)
	if seconds := failure.RetryAfter; seconds != nil {
		// Coming back sooner than asked would only be refused again.
		if *seconds > maxWait.Seconds() {
			return false
		}
		wait = time.Duration(*seconds * float64(time.Second))
	}
	if wait+leastUsefulTime > left {
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
