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
	// bought is the part of owed that went on fixed prices.
	bought   policy.Credits
	searches int64
	// needsRate is true until the call has been counted against the caller's rate, or refused.
	needsRate bool
	// overBudget is true if a budget refused the last request.
	overBudget bool
	// halted refuses every later request.
	halted   *toolerr.Error
	finished bool
}

// An account is an item of the ledger that a call is charged to.
type account struct {
	key    state.Key
	budget policy.Budget
	// marked is what the call's mark holds, or zero if there is no mark.
	// Each write requires the value that it knows, so a write that the SDK repeats is counted once.
	marked int64
}

func (a *account) charged() policy.Credits { return chargeIn(a.marked) }

// limits reports whether the account's budget can refuse a hold. What is free is never refused.
func (a *account) limits(hold policy.Credits) bool { return a.budget.Applies() && hold > 0 }

// Begin starts to meter a tool call. It does not touch the state.
func (m *Meter) Begin(caller *auth.Principal) *Call {
	c := &Call{meter: m, caller: caller, began: time.Now(), needsRate: caller.Rules.Rate.Applies()}
	if c.isExempt() || !c.needsRate && !c.hasBudget() {
		return c
	}
	c.mark = newMark(callMark, c.began)
	c.accounts = []*account{{key: usageKey(caller.ID, c.began), budget: caller.Rules.Budget}}
	if m.config.Total.Applies() {
		c.accounts = append(c.accounts, &account{key: totalKey(c.began), budget: m.config.Total})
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
	for service, usual := range policy.DefaultHolds {
		hold, isMetered := c.meter.config.Holds[service]
		if !isMetered && c.isExempt() {
			hold = usual // A caller's own key goes to FourA, even beside the free built-in engine.
		}
		costs[fetch.Service(service)] = hold.Float()
	}
	if c.meter.config.BuysRenders && !c.isExempt() {
		costs[fetch.Browser] = max(costs[fetch.Browser], costs[policy.Render])
	}
	return costs
}

// Buy comes before the use of a service that has a fixed price in the Holds, and charges that price.
// A service that has none is free, and meets only the caller's rate. Call refund if the service billed nothing.
func (c *Call) Buy(ctx context.Context, service string) (refund func(), err error) {
	price := c.meter.config.Holds[service]
	if c.isExempt() && price > 0 {
		return nil, toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer,
			"The operator pays for this, so it is only for this server's own tokens")
	}
	if refusal := c.reserve(ctx, price); refusal != nil {
		return nil, refusal
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bought += price
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.owed, c.bought = c.owed-price, c.bought-price
	}, nil
}

// Bought returns what Buy has charged.
func (c *Call) Bought() policy.Credits {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bought
}

// CountSearch adds a search, paid or free, to the caller's usage.
func (c *Call) CountSearch() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.searches++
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
	if reply.API.HasCredits {
		return policy.CreditsOf(reply.API.Credits)
	}
	turnedAway := reply.API.Status >= http.StatusBadRequest && reply.API.Status < http.StatusInternalServerError ||
		reply.API.Status == http.StatusServiceUnavailable
	if turnedAway {
		return 0
	}
	return hold
}

// ShowIn puts so many purchases of a service among a reply's credits, where tools and the log count them.
// They are then no longer part of Bought. The reply must not pass through Fetcher afterwards.
func (c *Call) ShowIn(reply *fetch.Reply, service string, purchases int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for price := c.meter.config.Holds[service]; purchases > 0 && price > 0; purchases-- {
		c.bought -= price
		reply.API.Credits, reply.API.HasCredits = reply.API.Credits+price.Float(), true
	}
}
