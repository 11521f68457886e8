// Package ladder gets a page by the cheapest step that works. It waits out transient
// faults, and goes on to a proxy or a browser when the site asks for one.
package ladder

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// leastUsefulTime is the time below which a request is not worth starting.
const leastUsefulTime = 100 * time.Millisecond

// A Plan says what to get.
type Plan struct {
	Fetcher fetch.Fetcher
	// Request is as foura_single takes it.
	Request *fetch.Request
	// Timeout is for all steps together.
	Timeout time.Duration
	// Start is the step to begin with, for a site that is known to need it. Zero means the cheapest.
	Start Step
	// SkipDirect leaves out the steps that use no proxy.
	SkipDirect bool
	// Inspect looks at the body of each successful reply.
	Inspect func(ctx context.Context, reply *fetch.Reply) Finding
}

// A Step is a service, and the proxy exit that it goes through, if any.
type Step struct {
	Service fetch.Service
	Exit    string
}

// A Finding is what a successful reply turns out to be.
type Finding int

// The findings. A Shell is empty until a browser runs its scripts.
const (
	RealPage Finding = iota
	Shell
	BotCheck
)

// FindingOf reads the finding from a converted page. One that leads on to another is taken as it is.
func FindingOf(page document.Result) Finding {
	switch {
	case page.BotCheck:
		return BotCheck
	case page.Shell && page.Redirect == "":
		return Shell
	}
	return RealPage
}

// An Outcome is the best attempt, and what all of them took.
type Outcome struct {
	Attempt
	// Via lists the steps taken, each once however often it was retried.
	Via      []fetch.Service
	Attempts int
	Credits  float64
	// Notes say why later steps did not improve on this attempt.
	Notes []string
}

// Run carries out the plan.
func Run(ctx context.Context, plan Plan) Outcome {
	got := runOnce(ctx, plan)
	isTooLarge := got.Err != nil && got.Err.Reason == toolerr.ReasonTooLarge && got.Err.Source == toolerr.FromAPI
	if !isTooLarge || !plan.Request.ReturnBuffer {
		return got
	}
	// FourA spells each byte in up to four, so the page may still fit as text.
	plan.Request = new(*plan.Request)
	plan.Request.ReturnBuffer = false
	asText := runOnce(ctx, plan)
	asText.Credits += got.Credits
	return asText
}

func runOnce(ctx context.Context, plan Plan) Outcome {
	l := &ladder{Plan: plan, deadline: time.Now().Add(plan.Timeout)}
	if deadline, ok := ctx.Deadline(); ok && deadline.Before(l.deadline) {
		l.deadline = deadline
	}
	l.climb(ctx)
	switch {
	case l.outcome.isShell:
		l.outcome.Notes = append([]string{"The page seems to need JavaScript, so this may not be all of it."}, l.outcome.Notes...)
	case l.outcome.Err == nil:
		l.outcome.Notes = nil
	}
	if l.outcome.isBlocked() && l.outcome.Err.Source == toolerr.FromTarget && l.outcome.Err.Reason != toolerr.ReasonCheckFailed {
		// The usual hint names the next step, which has been taken or cannot be.
		l.outcome.Err.Hint = toolerr.HintEveryRouteRefused
	}
	return l.outcome
}

type ladder struct {
	Plan
	deadline time.Time
	outcome  Outcome
}

// climb takes the steps in order: a direct request, a proxy, a browser, and a browser behind a proxy.
// It leaves out those that the last outcome shows to be of no use.
func (l *ladder) climb(ctx context.Context) {
	var last Attempt
	switch {
	case l.Start.Service == fetch.Browser:
		last = l.step(ctx, l.browser(l.Start.Exit), true)
		if last.isBlocked() {
			l.browseThroughExit(ctx, "")
		}
		return
	case l.Start.Service != fetch.Proxy && !l.SkipDirect:
		last = l.step(ctx, l.single(), true)
		// Once the target has seen such a request, it must not see it again.
		if !last.isShell && !last.isBlocked() || !l.Request.Idempotent() {
			return
		}
	}
	if !last.isShell {
		last = l.step(ctx, l.proxy(), true)
		if last.isFinal() {
			return
		}
	}
	if request := l.Request; request.Method != "" && request.Method != http.MethodGet || request.Data != nil {
		return // A browser can only GET.
	}

	exit, hasProxies := last.Exit, last.Err == nil || last.Err.Code != toolerr.ServiceDisabled
	// An exit that got the shell is the route most likely to get the page.
	if !l.SkipDirect && (exit == "" || !last.isShell) {
		last = l.step(ctx, l.browser(""), true)
		if !last.isBlocked() || !hasProxies {
			return
		}
	}
	l.browseThroughExit(ctx, exit)
}

// browseThroughExit is the last step. If no exit is known yet, it finds one first.
func (l *ladder) browseThroughExit(ctx context.Context, exit string) {
	if exit == "" {
		exit = l.step(ctx, l.anyExit(), false).Exit
	}
	if exit != "" {
		l.step(ctx, l.browser(exit), true)
	}
}

// step makes a call, with its retries. Only a step that wants the page can become the outcome.
func (l *ladder) step(ctx context.Context, call fetch.Call, wantsPage bool) Attempt {
	isFirst := l.outcome.Attempts == 0
	if !isFirst && (ctx.Err() != nil || time.Until(l.deadline) < leastUsefulTime) {
		if l.outcome.Notes == nil {
			l.outcome.Notes = []string{fmt.Sprintf("No time was left for the %s step.", call.Service)}
		}
		return Attempt{Err: toolerr.Classify(&call, nil, context.DeadlineExceeded)}
	}
	attempt := l.try(ctx, call)
	for n := 1; attempt.Err != nil && !attempt.isBlocked() && pause(ctx, attempt.Err, n, time.Until(l.deadline)); n++ {
		attempt = l.try(ctx, call)
	}
	if attempt.Err == nil && wantsPage {
		switch l.Inspect(ctx, attempt.Reply) {
		case Shell:
			attempt.isShell = call.Service != fetch.Browser
		case BotCheck:
			attempt.Err = unsolvedCheck(&call, attempt.Reply)
		}
	}

	isOff := attempt.Err != nil && attempt.Err.Code == toolerr.ServiceDisabled
	if !isOff || isFirst {
		l.outcome.Via = append(l.outcome.Via, call.Service)
	}
	switch {
	case isFirst, wantsPage && attempt.improvesOn(l.outcome.Attempt):
		l.outcome.Attempt = attempt
	case attempt.Err != nil:
		l.note(call.Service, attempt.Err)
	}
	return attempt
}

func (l *ladder) note(service fetch.Service, failure *toolerr.Error) {
	l.outcome.Notes = append(l.outcome.Notes, fmt.Sprintf("The %s step failed (%v).", service, failure))
	if failure.Code == toolerr.ServiceDisabled || failure.Code.IsPlanLimit() {
		l.outcome.Notes = append(l.outcome.Notes, failure.Hint)
	}
}

func (l *ladder) try(ctx context.Context, call fetch.Call) Attempt {
	request := *call.Request
	request.TimeoutMS = fetch.MillisOf(l.timeFor(call.Service))
	call.Request = &request
	ctx, cancel := fetch.WithMargin(ctx, call.Timeout())
	defer cancel()

	reply, err := l.Fetcher.Fetch(ctx, &call)
	attempt := Attempt{Step: Step{call.Service, request.Proxy}, Reply: reply, Err: toolerr.Classify(&call, reply, err)}
	l.outcome.Attempts++
	if reply == nil {
		return attempt
	}
	l.outcome.Credits += reply.API.Credits
	if call.Service == fetch.Proxy {
		attempt.Exit = reply.Exit
	}
	// A check page is not the page, whatever its status, unless the caller's own rules passed it.
	if reply.Challenged && attempt.isAnswer() && (attempt.Err != nil || !request.HasChecks()) {
		attempt.Err = unsolvedCheck(&call, reply)
	}
	return attempt
}

func unsolvedCheck(call *fetch.Call, reply *fetch.Reply) *toolerr.Error {
	check := toolerr.New(toolerr.Forbidden, toolerr.FromTarget, "The site answered with a bot check that was not solved")
	check.Status = reply.Status
	return toolerr.Classify(call, reply, check.Because(toolerr.ReasonBotCheck))
}
