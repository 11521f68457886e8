package meter

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/state"
	"foura-mcp/shared/toolerr"
)

// A Call meters one tool call. Its Fetcher is safe for concurrent use, and Finish comes after the last request.
// All of it is counted on the day on which it began.
type Call struct {
	meter  *Meter
	caller *auth.Principal
	began  time.Time
	// accounts are the caller's, then the total's if there is one. A caller without limits has none.
	accounts []*account
	mark     string

	mu sync.Mutex
	// owed is what finished requests cost, plus the holds of those that are running.
	owed policy.Credits
	// needsRate is true until the call has been counted against the caller's rate, or refused.
	needsRate bool
	// halted refuses every later request.
	halted   *toolerr.Error
	finished bool
}

// An account is an item of the ledger that a call is charged to.
type account struct {
	key    state.Key
	budget policy.Budget
	// marked is what the call's mark holds: one more than the charge, or zero if there is no mark.
	// Each write requires the value that it knows, so a write that the SDK repeats is counted once.
	marked int64
}

func (a *account) charged() policy.Credits { return policy.Credits(max(a.marked-1, 0)) }

// limits reports whether the account's budget can refuse a hold. What is free is never refused.
func (a *account) limits(hold policy.Credits) bool { return a.budget.Applies() && hold > 0 }

// Begin starts to meter a tool call. It does not touch the state.
func (m *Meter) Begin(caller *auth.Principal) *Call {
	c := &Call{meter: m, caller: caller, began: time.Now(), needsRate: caller.Rules.Rate.Applies()}
	if c.isExempt() || !c.needsRate && !c.hasBudget() {
		return c
	}
	c.mark = newMark(c.began)
	c.accounts = []*account{{key: usageKey(caller.ID, c.began), budget: caller.Rules.Budget}}
	if m.config.Total.Applies() {
		c.accounts = append(c.accounts, &account{key: m.totalKey(c.began), budget: m.config.Total})
	}
	return c
}

// isExempt is true of passthrough callers. They spend their own credits, and anyone can be one.
func (c *Call) isExempt() bool { return c.caller.OwnKey != "" }

func (c *Call) hasBudget() bool {
	return c.caller.Rules.Budget.Applies() || c.meter.config.Total.Applies()
}

// Fetcher returns next, with each request reserved before it is sent and settled afterwards.
func (c *Call) Fetcher(next fetch.Fetcher) fetch.Fetcher {
	if c.isExempt() {
		return next
	}
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		hold := c.meter.config.Holds[string(call.Service)]
		if refusal := c.reserve(ctx, hold); refusal != nil {
			return nil, refusal
		}
		reply, err := next.Fetch(ctx, call)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.owed += cost(reply, err, hold) - hold
		return reply, err
	})
}

// Costs returns the credits that a request to each service is expected to take at most.
func (c *Call) Costs() map[fetch.Service]float64 {
	costs := map[fetch.Service]float64{}
	for service, hold := range c.meter.config.Holds {
		costs[fetch.Service(service)] = hold.Float()
	}
	return costs
}

// CheckRate is for a tool that is about to make a request without the Fetcher.
func (c *Call) CheckRate(ctx context.Context) error {
	if refusal := c.reserve(ctx, 0); refusal != nil {
		return refusal
	}
	return nil
}

// cost is what FourA reported. If it may have done the work without saying so, the hold stands.
func cost(reply *fetch.Reply, err error, hold policy.Credits) policy.Credits {
	if reply == nil {
		failure, named := errors.AsType[*toolerr.Error](err)
		if named && !failure.Sent {
			return 0
		}
		return hold
	}
	if credits, reported := reply.Credits(); reported {
		return policy.CreditsOf(credits)
	}
	turnedAway := reply.APIStatus >= http.StatusBadRequest && reply.APIStatus < http.StatusInternalServerError ||
		reply.APIStatus == http.StatusServiceUnavailable
	if turnedAway {
		return 0
	}
	return hold
}

// reserve charges a hold, or says why not.
func (c *Call) reserve(ctx context.Context, hold policy.Credits) *toolerr.Error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.halted != nil {
		return c.halted
	}
	if c.needsRate || hold > 0 && c.hasBudget() {
		ctx, cancel := lingering(ctx, writeTimeout)
		defer cancel()
		refusal, err := c.charge(ctx, hold)
		c.needsRate = false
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
	if err := c.openTotal(ctx); err != nil {
		return nil, err
	}
	target := c.owed + hold
	marked := int64(target) + 1
	for range mostAttempts {
		now := time.Now()
		changes := make([]state.Change, len(c.accounts))
		for i, account := range c.accounts {
			changes[i] = c.moving(account, target)
			changes[i].Set[c.mark] = marked
			if account.limits(hold) {
				changes[i].Require = append(changes[i].Require, c.room(account, target))
			}
		}
		c.sign(&changes[0])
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

func (c *Call) openTotal(ctx context.Context) error {
	if !c.meter.config.Total.Applies() {
		return nil
	}
	return c.meter.openTotal(ctx, c.began)
}

// moving returns the change that takes an account's charge to a target.
func (c *Call) moving(a *account, target policy.Credits) state.Change {
	change := spending(a.key, c.began, target-a.charged())
	change.Require = []state.Range{{Counter: c.mark, Min: a.marked, Max: a.marked}}
	return change
}

// room is the spending at which the account can still take the target.
func (c *Call) room(a *account, target policy.Credits) state.Range {
	return state.Range{Counter: spentIn(a.budget.Period, c.began), Max: int64(a.budget.Credits - (target - a.charged()))}
}

// sign notes on the caller's item who they are and when they called.
func (c *Call) sign(change *state.Change) {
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
			left := policy.Credits(room.Max-found[i][room.Counter]) + hold
			return overBudget(account.budget, i > 0, max(left, 0), hold, c.began)
		}
	}
	if c.needsRate && !c.rateRoom(now).Holds(found[0]) {
		c.halted = overRate(c.caller.Rules.Rate, now)
		return c.halted
	}
	return nil
}
