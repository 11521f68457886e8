package meter

import (
	"context"
	"errors"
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
