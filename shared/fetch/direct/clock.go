package direct

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"sync"
	"time"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/netguard"
)

const defaultConnectTimeout = 5 * time.Second

// A timeout says which of a request's limits ran out.
type timeout struct {
	limit time.Duration
	phase string
}

func (t timeout) Error() string {
	return fmt.Sprintf("Operation timed out after %d ms %s", t.limit.Milliseconds(), t.phase)
}

// A clock ends its context when one of a request's time limits runs out.
type clock struct {
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu                                  sync.Mutex
	whole, connect, firstByte, response *time.Timer
	connected                           bool
}

func startClock(ctx context.Context, request *fetch.Request) *clock {
	if seconds := request.DNSCacheTimeoutSec; seconds != nil {
		ctx = netguard.WithDNSAge(ctx, time.Duration(*seconds)*time.Second)
	}
	c := new(clock)
	ctx, c.cancel = context.WithCancelCause(ctx)
	c.set(&c.whole, timeout{request.TimeoutMS.Or(fetch.Single.DefaultTimeout()), "in all"})
	c.ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) {
			c.set(&c.response, timeout{})
			c.set(&c.connect, timeout{request.ConnectTimeoutMS.Or(defaultConnectTimeout), "while connecting"})
		},
		GotConn: func(httptrace.GotConnInfo) {
			c.set(&c.connect, timeout{})
			c.set(&c.firstByte, timeout{request.AcceptTimeoutMS.Or(0), "waiting for the first byte"})
			c.set(&c.response, timeout{request.ServerResponseTimeoutMS.Or(0), "waiting for the whole response"})
			c.mu.Lock()
			defer c.mu.Unlock()
			c.connected = true
		},
		GotFirstResponseByte: func() { c.set(&c.firstByte, timeout{}) },
	})
	return c
}

// set replaces a timer. A limit of zero only stops it.
func (c *clock) set(timer **time.Timer, t timeout) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if *timer != nil {
		(*timer).Stop()
	}
	if t.limit > 0 {
		*timer = time.AfterFunc(t.limit, func() { c.cancel(t) })
	}
}

func (c *clock) stop() {
	for _, timer := range []**time.Timer{&c.whole, &c.connect, &c.firstByte, &c.response} {
		c.set(timer, timeout{})
	}
	c.cancel(nil)
}

// expiry is the limit that ran out, or nil.
func (c *clock) expiry() error {
	if t, ok := errors.AsType[timeout](context.Cause(c.ctx)); ok {
		return t
	}
	return nil
}

// mayHaveSent reports whether there ever was a connection to write the request to.
func (c *clock) mayHaveSent() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.connected
}
