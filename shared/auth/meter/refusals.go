package meter

import (
	"fmt"
	"math"
	"time"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/toolerr"
)

// A shortfall is a hold that a budget has no room for.
type shortfall struct {
	budget  policy.Budget
	isTotal bool
	// left is negative if the budget was overshot. running is what other calls have been charged, and may partly get back.
	left, running policy.Credits
	// plainHold is that of the cheapest request.
	hold, plainHold policy.Credits
}

func (s shortfall) refusal(at time.Time) *toolerr.Error {
	whose, reason := "This token's budget", toolerr.ReasonTokenBudget
	if s.isTotal {
		whose, reason = "The budget that all of this server's tokens share", toolerr.ReasonTotalBudget
	}
	resets := s.budget.Period.End(at)
	refusal := toolerr.New(toolerr.PlanLimitBudget, toolerr.FromRequest,
		"%s, %s credits a %s, has %s left, and this request must reserve %s. It resets at %s",
		whose, s.budget.Credits, s.budget.Period, max(s.left, 0), s.hold, resets.Format(time.RFC3339))
	refusal.ResetsAt = resets
	return refusal.Because(reason).Then(s.hint())
}

func (s shortfall) hint() string {
	const canRaise = "the server's operator can raise the budget."
	switch {
	case s.left+s.running >= s.hold:
		return fmt.Sprintf("Calls that are still running have reserved %s, and may use less: see budget_left when they end. Otherwise, %s", s.running, canRaise)
	case s.left >= s.plainHold:
		return fmt.Sprintf("Do not retry this request. A plain fetch with foura_read or foura_single reserves only %s, and %s", s.plainHold, canRaise)
	}
	return "Do not retry before it resets. Pages that are stored can still be read, and " + canRaise
}

func overRate(rate policy.Rate, now time.Time) *toolerr.Error {
	refusal := toolerr.New(toolerr.RateLimited, toolerr.FromRequest, "This token has made its %d tool calls for this minute", int(rate))
	refusal.RetryAfter = new(math.Ceil(now.Truncate(time.Minute).Add(time.Minute).Sub(now).Seconds()))
	return refusal.Because(toolerr.ReasonTokenRate).Then("Wait for retryAfter seconds, then call again.")
}

// unavailable does not give the cause, which may name the AWS account.
func unavailable() *toolerr.Error {
	refusal := toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer, "This token has limits, and the state that counts them cannot be reached")
	return refusal.Because(toolerr.ReasonStateUnavailable).Then("Try again in a minute. If it goes on, tell the server's operator, whose log says why.")
}
