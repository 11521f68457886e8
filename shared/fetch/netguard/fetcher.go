package netguard

import (
	"context"
	"errors"
	"time"

	"foura-mcp/shared/fetch"
)

// Protect returns a Fetcher that checks every address that a call names before next sees it.
func (g *Guard) Protect(next fetch.Fetcher) fetch.Fetcher {
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		if err := g.checkRequest(ctx, call.Request); err != nil {
			return nil, err
		}
		return next.Fetch(ctx, call)
	})
}

func (g *Guard) checkRequest(ctx context.Context, request *fetch.Request) error {
	if seconds := request.Target().DNSCacheTimeoutSec; seconds != nil {
		ctx = WithDNSAge(ctx, time.Duration(*seconds)*time.Second)
	}
	_, err := g.CheckURL(ctx, request.Target().URL)
	if request.Proxy != "" {
		return errors.Join(g.CheckProxy(ctx, request.Proxy), err)
	}
	return err
}
