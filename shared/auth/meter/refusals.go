package meter

import (
	"math"
	"time"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/toolerr"
)

func overBudget(budget policy.Budget, isTotal bool, left, hold policy.Credits, at time.Time) *toolerr.Error {
	whose, reason := "This token's budget", toolerr.ReasonTokenBudget
	if isTotal {
		whose, reason = "The budget that all of this server's tokens share", toolerr.ReasonTotalBudget
	}
	resets := budget.Period.End(at)
	refusal := toolerr.New(toolerr.PlanLimitBudget, toolerr.FromRequest,
		"%s, %s credits a %s, has %s left, and this request must reserve %s. It resets at %s",
		whose, budget.Credits, budget.Period, left, hold, resets.Format(time.RFC3339))
	refusal.ResetsAt = resets
	hint := "Do not retry before it resets. Pages that are stored can still be read, and the server's operator can raise the budget."
	if left >= policy.DefaultHolds["single"] {
		hint = "Do not retry this request. A plain fetch with foura_read or foura_single reserves less, and the server's operator can raise the budget."
	}
	return refusal.Because(reason).Then(hint)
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
