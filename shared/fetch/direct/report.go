package direct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/fetch"
)

// failedAttempts are those of one rotation.
type failedAttempts struct {
	total   int
	counts  map[verdict]int
	vendors []string
	last    string
	// untrusted counts the exits whose own certificate was refused.
	untrusted int
}

func (r *failedAttempts) add(judged verdict, reply *fetch.Reply) {
	r.total++
	r.counts[judged]++
	if reply.Cause == fetch.UntrustedProxy {
		r.untrusted++
	}
	r.last = cmp.Or(reply.Failure, fmt.Sprintf("HTTP %d", reply.Status))
	if reply.Challenged && !slices.Contains(r.vendors, reply.Vendor) {
		r.vendors = append(r.vendors, reply.Vendor)
	}
}

func (r *failedAttempts) failure(timedOut bool, limit time.Duration) failure {
	failed := failure{fetch.NoAnswer, "No exit got an acceptable response"}
	if timedOut {
		failed = failure{fetch.TimedOut, fmt.Sprintf("The rotation timed out after %d ms", limit.Milliseconds())}
	}
	switch {
	case r.report().WasRejected():
		failed.cause = fetch.ExitsRejected
	case r.untrusted > 0 && r.untrusted == r.total:
		failed.cause = fetch.UntrustedProxy
	}
	return failed
}

func (r *failedAttempts) report() fetch.AttemptReport {
	var summary []string
	for _, kind := range []verdict{noResponse, defended, contentRejected, statusRejected, otherFailure} {
		if r.counts[kind] > 0 {
			summary = append(summary, fmt.Sprintf("%d %s", r.counts[kind], kind))
		}
	}
	return fetch.AttemptReport{
		Total: r.total, NoResponse: r.counts[noResponse], Defense: r.counts[defended],
		ContentRejected: r.counts[contentRejected], StatusRejected: r.counts[statusRejected],
		Other: r.counts[otherFailure], Vendors: append([]string{}, r.vendors...),
		Summary: fmt.Sprintf("%d attempt(s): %s. The last: %s", r.total, strings.Join(summary, ", "), r.last),
	}
}
