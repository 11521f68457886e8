package fetch

import (
	"context"
	"time"
)

// WithMargin ends ctx a little after timeout, so that a backend's own account of a timeout can still arrive.
func WithMargin(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, timeout+timeout/50+time.Second)
}
