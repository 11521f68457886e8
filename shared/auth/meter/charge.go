package meter

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/state"
	"foura-mcp/shared/toolerr"
)

// reserve charges a hold, or says why not.
func (c *Call) reserve(ctx context.Context, hold policy.Credits) *toolerr.Error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.halted != nil {
		return c.halted
	}
	if c.needsRate || hold > 0 && c.hasBudget() {
		ctx, cancel := detached(ctx, writeTimeout)
		defer cancel()
		refusal, err := c.charge(ctx, hold)
		// After a budget's refusal, a cheaper request of the same call must still meet the rate.
		c.overBudget = refusal != nil && refusal.Code == toolerr.PlanLimitBudget
		c.needsRate = c.needsRate && c.overBudget
		if err != nil {
			c.meter.config.Log.Error("limits cannot be checked; refusing the call", "token", c.caller.Name, "error", err)
			c.halted = unavailable()
			return c.halted
		}
		if refusal != nil {
			return refusal
		}
	}
	c.owed += hold
	return nil
}

// charge brings every account to what is owed plus a hold, if all of them have room.
func (c *Call) charge(ctx context.Context, hold policy.Credits) (*toolerr.Error, error) {
	if err := c.meter.openTotal(ctx, c.began); err != nil {
		return nil, err
	}
	target := c.owed + hold
	marked := markFor(target)
	for range mostAttempts {
		now := time.Now()
		changes := make([]state.Change, len(c.accounts))
		for i, account := range c.accounts {
			changes[i] = c.changeTo(account, target)
			changes[i].Set[c.mark] = marked
			if account.limits(hold) {
				changes[i].Require = append(changes[i].Require, c.room(account, target))
			}
		}
		c.label(&changes[0])
		c.countRate(&changes[0], now)
		_, err := c.meter.count(ctx, changes...)
		refused, wasRefused := errors.AsType[*state.RefusedError](err)
		if err != nil && !wasRefused {
			return nil, err
		}
		landed := err == nil || marked != c.accounts[0].marked && refused.Found[0][c.mark] == marked
		if landed {
			for _, account := range c.accounts {
				account.marked = marked
			}
			return nil, nil
		}
		// With no refusal to explain, room was made since the write, and it is tried again.
		if refusal := c.explain(refused.Found, hold, now); refusal != nil {
			return refusal, nil
		}
	}
	return nil, errUnsettled
}

// changeTo returns the change that takes an account's charge to a target.
func (c *Call) changeTo(a *account, target policy.Credits) state.Change {
	change := spending(a.key, c.began, target-a.charged())
	change.Require = []state.Range{{Counter: c.mark, Min: a.marked, Max: a.marked}}
	return change
}

// room is the spending at which the account can still take the target.
func (c *Call) room(a *account, target policy.Credits) state.Range {
	return state.Range{Counter: spentIn(a.budget.Period, c.began), Max: int64(a.budget.Credits - (target - a.charged()))}
}

// label notes on the caller's item who they are and when they called.
func (c *Call) label(change *state.Change) {
	change.Data, change.Set[lastUse] = c.caller.Name, c.began.Unix()
}

func (c *Call) rateRoom(now time.Time) state.Range {
	return state.Range{Counter: inMinute(callsInMinute, now), Max: int64(c.caller.Rules.Rate) - 1}
}

func (c *Call) countRate(change *state.Change, now time.Time) {
	if c.needsRate {
		room := c.rateRoom(now)
		change.Require, change.Add[room.Counter] = append(change.Require, room), 1
	}
}

// explain finds the limit that refused a charge. A budget comes first, since waiting a minute would not help.
func (c *Call) explain(found []state.Counters, hold policy.Credits, now time.Time) *toolerr.Error {
	for i, account := range c.accounts {
		room := c.room(account, c.owed+hold)
		if account.limits(hold) && found[i] != nil && !room.Holds(found[i]) {
			return shortfall{budget: account.budget, isTotal: i > 0, hold: hold, plainHold: c.meter.config.Holds[string(fetch.Single)],
				left:    policy.Credits(room.Max-found[i][room.Counter]) + hold,
				running: runningCharges(found[i], now) - account.charged()}.refusal(c.began)
		}
	}
	if c.needsRate && !c.rateRoom(now).Holds(found[0]) {
		c.halted = overRate(c.caller.Rules.Rate, now)
		return c.halted
	}
	return nil
}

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
		return fmt.Sprintf("Do not retry this request. A plain fetch, with no proxy or browser, reserves only %s, and %s",
			s.plainHold, canRaise)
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

// totalKey names the item that counts what everyone spent in a month. It is written only while there is a total budget.
func totalKey(at time.Time) state.Key {
	return state.Key{Kind: "total", ID: at.UTC().Format(monthLayout)}
}

// openTotal brings the total's item up to date, once a month in each process. It does nothing without a total budget.
func (m *Meter) openTotal(ctx context.Context, at time.Time) error {
	if !m.config.Total.Applies() {
		return nil
	}
	select {
	case m.opening <- struct{}{}:
		defer func() { <-m.opening }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if m.openedTotal == totalKey(at) {
		return nil
	}
	err := m.addUncounted(ctx, at)
	if err == nil {
		m.openedTotal = totalKey(at)
	}
	return err
}

// addUncounted adds to the total what was spent while there was no total budget.
func (m *Meter) addUncounted(ctx context.Context, at time.Time) error {
	total, err := m.config.Store.Get(ctx, totalKey(at))
	if err != nil && !errors.Is(err, state.ErrNotFound) {
		return err
	}
	usages, err := ReadMonth(ctx, m.config.Store, at)
	if err != nil {
		return err
	}
	change := spending(totalKey(at), at, 0)
	for counter := range change.Add {
		counted := total.Counters[counter]
		missing := -counted
		for _, usage := range usages {
			// Running calls are left out, since the two items of one may be settled a moment apart.
			missing += max(usage.counters[counter]-int64(runningCharges(usage.counters, at)), 0)
		}
		if missing > 0 {
			change.Add[counter] = missing
			change.Require = append(change.Require, state.Range{Counter: counter, Min: counted, Max: counted})
		}
	}
	if len(change.Require) == 0 {
		return nil
	}
	// If the total has moved, the process that moved it had brought it up to date first.
	_, err = m.config.Store.Count(ctx, change)
	if _, moved := errors.AsType[*state.RefusedError](err); moved {
		return nil
	}
	return err
}
