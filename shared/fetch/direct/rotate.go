package direct

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/exits"
	"foura-mcp/shared/toolerr"
)

const defaultMaxTries = 5

func errNoProxies() error {
	return toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer, "The built-in engine has no proxies").
		Then("The operator can add some with FOURA_MCP_PROXIES, a comma list such as http://user:password@host:8080#DE.")
}

// rotate tries each eligible exit once, until one gets an acceptable response.
func (e *Engine) rotate(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	if len(call.Exits) == 0 {
		return nil, errNoProxies()
	}
	start, request := time.Now(), call.Request
	candidates := e.health.order(eligible(call.Exits, request))
	if len(candidates) == 0 {
		const noneLeft = "No configured proxy is left after exitCountries and ignoreProxies"
		reply := failedRotation(failure{fetch.NoAnswer, noneLeft}, start)
		reply.Unsent, reply.Code, reply.WantedCountries = true, string(toolerr.NoEligibleProxy), request.ExitCountries
		return reply, nil
	}

	failed := failedAttempts{counts: map[verdict]int{}}
	unsent := true
	for _, exit := range candidates[:min(len(candidates), cmp.Or(request.MaxTries, defaultMaxTries))] {
		left := call.Timeout() - time.Since(start)
		if left < time.Millisecond {
			break
		}
		attempt := *request.Inner
		attempt.TimeoutMS = fetch.MillisOf(min(left, attempt.TimeoutMS.Or(fetch.Single.DefaultTimeout())))
		reply, judged, err := e.send(ctx, &attempt, e.through(exit))
		if err != nil {
			return nil, err
		}
		// A site's certificate is the same from every exit, and no fault of this one.
		isFinal := judged == accepted || reply.Cause == fetch.UntrustedSite
		e.health.record(exit, isFinal)
		unsent = unsent && reply.Unsent
		if isFinal || !unsent && !request.Idempotent() {
			reply.Exit, reply.ExitClass, reply.RotationSeconds = exit.ID, request.ExitClass, secondsSince(start)
			if request.ExitCountries != nil {
				reply.ExitCountry = exit.Country
			}
			return reply, nil
		}
		failed.add(judged, reply)
		reply.Body.Free(memory.From(ctx)) // Only the winner's body is needed.
	}
	reply := failedRotation(failed.failure(time.Since(start) >= call.Timeout()-time.Millisecond, call.Timeout()), start)
	reply.Unsent, reply.Report = unsent, failed.report()
	return reply, nil
}

func eligible(all []exits.Exit, request *fetch.Request) []exits.Exit {
	ignored := map[string]bool{}
	for _, entry := range request.IgnoreProxies {
		ignored[strings.ToUpper(entry)] = true
		if exit, err := exits.Parse(entry); err == nil {
			ignored[exit.Name()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(exit exits.Exit) bool {
		withoutUser := exits.Exit{URL: &url.URL{Scheme: exit.URL.Scheme, Host: exit.URL.Host}}
		return ignored[exit.ID] || ignored[exit.Name()] || ignored[withoutUser.Name()] ||
			request.ExitCountries != nil && !slices.Contains(request.ExitCountries, exit.Country)
	})
}

func failedRotation(f failure, start time.Time) *fetch.Reply {
	return &fetch.Reply{NoStatus: true, Failure: f.message, Cause: f.cause, RotationSeconds: secondsSince(start)}
}

// health spreads calls over the exits, and remembers which ones just failed. It is safe for concurrent use.
type health struct {
	mu       sync.Mutex
	turn     int
	failedAt map[string]time.Time
}

// order puts the exits that failed in the last minute at the end, the latest last.
func (h *health) order(candidates []exits.Exit) []exits.Exit {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now().Round(0)
	maps.DeleteFunc(h.failedAt, func(_ string, at time.Time) bool { return now.Sub(at) > time.Minute })
	first := h.turn % max(1, len(candidates))
	h.turn++
	candidates = slices.Concat(candidates[first:], candidates[:first])
	slices.SortStableFunc(candidates, func(a, b exits.Exit) int { return h.failedAt[a.ID].Compare(h.failedAt[b.ID]) })
	return candidates
}

func (h *health) record(exit exits.Exit, worked bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failedAt == nil {
		h.failedAt = map[string]time.Time{}
	}
	if worked {
		delete(h.failedAt, exit.ID)
	} else {
		h.failedAt[exit.ID] = time.Now().Round(0) // Wall-clock time, which goes on while Lambda is frozen.
	}
}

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
