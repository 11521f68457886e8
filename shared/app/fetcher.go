package app

import (
	"context"
	"sync/atomic"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/config"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/direct/remote"
	"foura-mcp/shared/fetch/foura"
	"foura-mcp/shared/fetch/netguard"
)

// A backend is a way to fetch, and the address guard that must stand before it.
type backend struct {
	fetcher fetch.Fetcher
	guard   *netguard.Guard
}

type backends struct {
	api backend
	// engine is nil unless it is the backend, or lends FourA its browser.
	engine      *direct.Engine
	engineGuard *netguard.Guard
	// hasBrowser is set if the engine found a Chromium, or has the browser function.
	hasBrowser bool
}

func newBackends(c Config, env *config.Env, settings *config.Source) backends {
	// FourA fetches from its own network, so no private address is ever right for it.
	c.Network.Allowed = nil
	client := foura.New(foura.Config{Base: env.APIBase, OnRejected: settings.KeyRejected,
		Dial: c.Network.Dial, Roots: c.Roots})
	api := backend{client, netguard.New(c.Network)}
	if !env.HasEngine() {
		return backends{api: api}
	}
	c.Network.Allowed = env.AllowedNetworks
	engine := direct.Config{Guard: netguard.New(c.Network), Chromium: env.Chromium, Roots: c.Roots}
	if env.BrowserFunction != "" {
		engine.Browser = remote.New(remote.Config{Function: env.BrowserFunction, NewRequest: c.AWS.LambdaRequest})
	}
	built := direct.New(engine)
	return backends{api: api, engine: built, engineGuard: engine.Guard, hasBrowser: built.HasBrowser()}
}

// fetcherFor makes the Fetcher that every upstream request of a tool call goes through.
// The caller's rules come first, then the address guard, and the meter last, so that a refused request costs nothing.
func (a *App) fetcherFor(caller *auth.Principal, settings *config.Settings, metered *meter.Call) fetch.Fetcher {
	throughAPI := func(key string) fetch.Fetcher {
		return caller.Rules.Enforce(a.api.guard.Protect(metered.Fetcher(fetch.WithAccess(a.api.fetcher, key, nil))))
	}
	switch {
	// Someone who brings a key gets neither the stored key nor the built-in engine.
	case caller.OwnKey != "":
		return foura.RefuseBrowse(throughAPI(caller.OwnKey))
	case a.engine == nil:
		return foura.RefuseBrowse(throughAPI(settings.Key))
	}
	unguarded := meterEngine(metered, fetch.WithAccess(a.engine, "", settings.Exits))
	engine := caller.Rules.Enforce(a.engineGuard.Protect(unguarded))
	others := engine
	if a.Env.Backend == config.FourA {
		others = throughAPI(settings.Key)
	}
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		switch request := call.Request; {
		case direct.IsSelfTest(call):
			return unguarded.Fetch(ctx, call)
		// A session's cookies stay with the address that got them, and FourA never sees them.
		case request.Browse != nil, request.Session != nil:
			return engine.Fetch(ctx, call)
		}
		return others.Fetch(ctx, call)
	})
}

// meterEngine holds the built-in engine to the caller's rate. It is free, but for each call of the browser function.
func meterEngine(metered *meter.Call, engine fetch.Fetcher) fetch.Fetcher {
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		if _, err := metered.Buy(ctx, ""); err != nil {
			return nil, err
		}
		var renders atomic.Int64
		reply, err := engine.Fetch(remote.WithBuyer(ctx, func(ctx context.Context) (func(), error) {
			refund, err := metered.Buy(ctx, policy.Render)
			if err != nil {
				return nil, err
			}
			renders.Add(1)
			return func() { renders.Add(-1); refund() }, nil
		}), call)
		if reply != nil {
			metered.ShowIn(reply, policy.Render, int(renders.Load()))
		}
		return reply, err
	})
}
