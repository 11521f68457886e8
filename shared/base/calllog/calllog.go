// Package calllog writes the one line that each tool call leaves behind.
package calllog

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"

	"foura-mcp/shared/base/parallel"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/toolerr"
)

// A Call is what may be logged about a tool call. It has no place for a URL, a header or a body.
type Call struct {
	Token  string
	Tool   string
	Method string
	Host   string
	// FinalHost is where the redirects ended, as far as the backend tells.
	FinalHost string
	Err       *toolerr.Error
	Status    int
	Duration  time.Duration
	Bytes     int
	Credits   float64
	RequestID string
	// TotalBudgetUsed is a percentage, or nil if there is no total budget.
	TotalBudgetUsed *float64
}

// Log is the server's log.
type Log struct {
	*slog.Logger
	// function is the metrics' dimension. Empty means no metrics.
	function string
}

// NewText returns a log for people to read.
func NewText(w io.Writer) *Log { return &Log{Logger: slog.New(slog.NewTextHandler(w, nil))} }

// NewLambda returns a JSON log whose call lines CloudWatch also reads as metrics of the named function.
func NewLambda(w io.Writer, function string) *Log {
	return &Log{Logger: slog.New(slog.NewJSONHandler(w, nil)), function: function}
}

// Call logs a finished call.
func (l *Log) Call(ctx context.Context, call *Call) {
	code, source := "ok", toolerr.Source("")
	if call.Err != nil {
		code, source = string(call.Err.Code), call.Err.Source
	}
	attrs := append(make([]slog.Attr, 0, 20),
		slog.String("token", call.Token), slog.String("tool", call.Tool), slog.String("host", call.Host),
		slog.String("code", code), slog.Int("status", call.Status), slog.Int64("duration_ms", call.Duration.Milliseconds()),
		slog.Int("bytes", call.Bytes), slog.Any("credits", number(call.Credits)))
	if call.Method != "" {
		attrs = append(attrs, slog.String("method", call.Method))
	}
	if call.FinalHost != "" {
		attrs = append(attrs, slog.String("final_host", call.FinalHost))
	}
	metrics := callMetrics
	if call.TotalBudgetUsed != nil {
		attrs, metrics = append(attrs, slog.Any("total_budget_used", number(*call.TotalBudgetUsed))), callMetrics+","+budgetMetric
	}
	if source != "" {
		attrs = append(attrs, slog.String("source", string(source)))
	}
	if call.Err != nil && call.Err.Reason != "" {
		attrs = append(attrs, slog.String("reason", call.Err.Reason))
	}
	if call.RequestID != "" {
		attrs = append(attrs, slog.String("request_id", call.RequestID))
	}
	if l.function != "" {
		// A fault is the operator's to look into, unlike a missing page or a bad argument.
		isFault := (source == toolerr.FromAPI || source == toolerr.FromServer) && call.Err.Reason != toolerr.ReasonCancelled
		attrs = append(attrs, slog.String("function", l.function), slog.Int("calls", 1),
			slog.Int("errors", count(call.Err != nil)), slog.Int("faults", count(isFault)), slog.Any("_aws", metadata(time.Now(), metrics)))
	}
	l.write(ctx, slog.LevelInfo, "call", attrs)
}

// Refusal logs a request that was turned away before it reached a tool.
func (l *Log) Refusal(ctx context.Context, status int, cause string, more ...slog.Attr) {
	l.write(ctx, slog.LevelWarn, "refused", append([]slog.Attr{slog.Int("status", status), slog.String("cause", cause)}, more...))
}

func (l *Log) write(ctx context.Context, level slog.Level, message string, attrs []slog.Attr) {
	if invocation, ok := lambdacontext.FromContext(ctx); ok {
		attrs = append(attrs, slog.String("lambda_request_id", invocation.AwsRequestID))
	}
	// A record made by hand spares the stack walk that LogAttrs does on every call.
	record := slog.NewRecord(time.Now(), level, message, 0)
	record.AddAttrs(attrs...)
	_ = l.Handler().Handle(ctx, record) // There is nowhere to report a broken log.
}

// number keeps whole amounts as integers, which slog writes without encoding/json.
func number(f float64) slog.Value {
	if whole := int64(f); float64(whole) == f {
		return slog.Int64Value(whole)
	}
	return slog.Float64Value(f)
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

// The metrics. A line may declare only those that it has.
const (
	callMetrics = `{"Name":"calls","Unit":"Count"},{"Name":"errors","Unit":"Count"},{"Name":"faults","Unit":"Count"},` +
		`{"Name":"duration_ms","Unit":"Milliseconds"},{"Name":"credits","Unit":"Count"}`
	budgetMetric = `{"Name":"total_budget_used","Unit":"Percent"}`
)

// metadata declares the metrics in CloudWatch's embedded metric format:
// https://docs.aws.amazon.com/AmazonCloudWatch/latest/monitoring/CloudWatch_Embedded_Metric_Format_Specification.html
func metadata(now time.Time, metrics string) rawjson.Value {
	return rawjson.Value(`{"Timestamp":` + string(rawjson.Int(int(now.UnixMilli()))) +
		`,"CloudWatchMetrics":[{"Namespace":"` + version.Name + `","Dimensions":[["function"]],"Metrics":[` + metrics + `]}]}`)
}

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
