package calllog

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"

	"foura-mcp/shared/base/parallel"
)

// Panic logs a recovered panic. Only the runtime's own messages are known to hold no secret.
func (l *Log) Panic(ctx context.Context, cause any) {
	stack := debug.Stack()
	if relayed, ok := cause.(*parallel.Panic); ok {
		cause, stack = relayed.Cause, relayed.Stack
	}
	what := fmt.Sprintf("%T", cause)
	if err, ok := cause.(runtime.Error); ok {
		what = err.Error()
	}
	l.write(ctx, slog.LevelError, "panic", []slog.Attr{slog.String("cause", what), slog.String("stack", string(stack))})
}
