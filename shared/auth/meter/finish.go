package meter

import (
	"context"
	"errors"
	"sync"
	"time"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
	"foura-mcp/shared/toolerr"
)

// A Receipt is what a finished call learns from the meter.
type Receipt struct {
	// Refusal takes the place of the call's result, if the caller was over their rate.
	Refusal *toolerr.Error
	// Left is the least that any of the caller's budgets has left. It is nil if there is none, or if that is unknown.
	Left *policy.Credits
	// TotalUsed is the percentage of the total budget that is spent. It is nil likewise.
	TotalUsed *float64
}

// Finish settles the call and counts it, even if ctx is cancelled. A second Finish does nothing.
func (c *Call) Finish(ctx context.Context, failed bool) Receipt {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isExempt() || c.finished {
		return Receipt{}
	}
	c.finished = true
	if len(c.accounts) == 0 {
		call := entry{id: c.caller.ID, name: c.caller.Name, last: c.began, Day: Day{Calls: 1, Searches: c.searches,
			Credits: c.owed}}
		if failed {
			call.Errors = 1
		}
		c.meter.backlog.add(ctx, call)
		return Receipt{}
	}

	// Waiting for the rate would not help a call that a budget refused.
	c.needsRate = c.needsRate && !c.overBudget
	timeout := writeTimeout
	if c.halted != nil && c.halted.Code == toolerr.ServiceUnavailable {
		timeout = flushTimeout // The caller has waited once already.
	}
	ctx, cancel := detached(ctx, timeout)
	defer cancel()
	// The accounts are settled side by side, and not in a transaction, which would not return their counters.
	settled := make([]state.Counters, len(c.accounts))
	var writes sync.WaitGroup
	for i, account := range c.accounts {
		writes.Go(func() {
			var err error
			settled[i], err = c.settle(ctx, account, failed)
			if err != nil {
				c.meter.config.Log.Warn("a call cannot be settled; its holds stay charged", "token", c.caller.Name, "error", err)
			}
		})
	}
	writes.Wait()
	return c.receipt(settled)
}

func (c *Call) countCall(change *state.Change, failed bool) {
	c.label(change)
	change.Add[onDay(callsOnDay, c.began)] = 1
	if c.searches > 0 {
		change.Add[onDay(searchesOnDay, c.began)] = c.searches
	}
	if failed {
		change.Add[onDay(errorsOnDay, c.began)] = 1
	}
}

// settle brings an account to what is owed, and removes the call's mark. Only the caller's own account counts the call.
func (c *Call) settle(ctx context.Context, a *account, failed bool) (state.Counters, error) {
	isOwn := a == c.accounts[0]
	if !isOwn {
		if err := c.meter.openTotal(ctx, c.began); err != nil {
			return nil, err
		}
	}
	for range mostAttempts {
		now := time.Now()
		change := c.changeTo(a, c.owed)
		change.Remove = []string{c.mark}
		if isOwn {
			c.countCall(&change, failed || c.isOverRate())
			// A call that made no request has not met the rate yet.
			c.countRate(&change, now)
		}
		var counters state.Counters
		var err error
		if a.marked == 0 {
			// With no mark to remove, a repeat would look like the first attempt.
			counters, err = c.meter.countOnce(ctx, change, newMark(writeMark, now))
		} else {
			counters, err = c.meter.count(ctx, change)
		}
		refused, wasRefused := errors.AsType[*state.RefusedError](err)
		if !wasRefused {
			return counters, err
		}
		switch found := refused.Found[0]; {
		case a.marked != 0 && found[c.mark] == 0:
			return found, nil // The SDK repeated a write that had landed.
		case found[c.mark] != a.marked:
			a.marked = found[c.mark] // A charge landed, although its answer never came.
		case isOwn && c.needsRate:
			c.needsRate, c.halted = false, overRate(c.caller.Rules.Rate, now)
		}
	}
	return nil, errUnsettled
}

func (c *Call) isOverRate() bool { return c.halted != nil && c.halted.Code == toolerr.RateLimited }

func (c *Call) receipt(settled []state.Counters) Receipt {
	var receipt Receipt
	if c.isOverRate() {
		receipt.Refusal = c.halted
	}
	for i, account := range c.accounts {
		if !account.budget.Applies() {
			continue
		}
		if settled[i] == nil {
			return Receipt{Refusal: receipt.Refusal}
		}
		spent := policy.Credits(settled[i][spentIn(account.budget.Period, c.began)])
		left := max(account.budget.Credits-spent, 0)
		if receipt.Left == nil || left < *receipt.Left {
			receipt.Left = &left
		}
		if i > 0 {
			receipt.TotalUsed = new(float64(100 * spent / max(account.budget.Credits, 1)))
		}
	}
	return receipt
}
