package direct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
)

// An attemptReport sums up the failed attempts of a rotation, as FourA's field of that name does.
type attemptReport struct {
	total   int
	counts  map[verdict]int
	vendors []string
	last    string
	// untrusted counts the exits whose own certificate was refused.
	untrusted int
}

func (r *attemptReport) add(judged verdict, reply *fetch.Reply) {
	r.total++
	r.counts[judged]++
	if reply.Cause == fetch.UntrustedProxy {
		r.untrusted++
	}
	r.last = cmp.Or(reply.Failure(), fmt.Sprintf("HTTP %d", reply.Status()))
	if vendor := reply.Fields.Get("defense").Get("vendor").Text(); vendor != "" && !slices.Contains(r.vendors, vendor) {
		r.vendors = append(r.vendors, vendor)
	}
}

func (r *attemptReport) failure(timedOut bool, limit time.Duration) failure {
	failed := failure{fetch.NoAnswer, "No exit got an acceptable response"}
	if timedOut {
		failed = failure{fetch.TimedOut, fmt.Sprintf("The rotation timed out after %d ms", limit.Milliseconds())}
	}
	switch {
	case r.counts[defended]+r.counts[contentRejected]+r.counts[statusRejected] > 0:
		failed.cause = fetch.ExitsRejected
	case r.untrusted > 0 && r.untrusted == r.total:
		failed.cause = fetch.UntrustedProxy
	}
	return failed
}

func (r *attemptReport) value() rawjson.Value {
	report := rawjson.Object{{Name: "total", Value: rawjson.Int(r.total)}}
	var summary []string
	for _, kind := range []verdict{noResponse, defended, contentRejected, statusRejected, otherFailure} {
		report.Set(string(kind), rawjson.Int(r.counts[kind]))
		if r.counts[kind] > 0 {
			summary = append(summary, fmt.Sprintf("%d %s", r.counts[kind], kind))
		}
	}
	report.Set("vendors", rawjson.Of(append([]string{}, r.vendors...)))
	report.SetText("summary", fmt.Sprintf("%d attempt(s): %s. The last: %s", r.total, strings.Join(summary, ", "), r.last))
	return report.Value()
}
