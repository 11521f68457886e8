package direct

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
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
