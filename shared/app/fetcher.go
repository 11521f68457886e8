package app

import (
	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/config"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/foura"
	"foura-mcp/shared/fetch/netguard"
)

// A backend is a way to fetch, and the address guard that must stand before it.
type backend struct {
	fetcher fetch.Fetcher
	guard   *netguard.Guard
}

type backends struct {
	// api is FourA, and main is what the server's own callers get: api or the engine.
	api, main backend
	// engine is nil unless it is the backend.
	engine *direct.Engine
}

func newBackends(c Config, env *config.Env, settings *config.Source) backends {
	// FourA fetches from its own network, so no private address is ever right for it.
	c.Network.Allowed = nil
	client := foura.New(foura.Config{Base: env.APIBase, OnRejected: settings.KeyRejected, Dial: c.Network.Dial, Roots: c.Roots})
	api := backend{client, netguard.New(c.Network)}
	if env.Backend != config.Direct {
		return backends{api: api, main: api}
	}
	c.Network.Allowed = env.AllowedNetworks
	guard := netguard.New(c.Network)
	engine := direct.New(direct.Config{Guard: guard, Chromium: env.Chromium, Roots: c.Roots})
	return backends{api: api, main: backend{engine, guard}, engine: engine}
}

// fetcherFor makes the Fetcher that every upstream request of a tool call goes through.
// The caller's rules come first, then the address guard, and the meter last, so that a refused request costs nothing.
func (a *App) fetcherFor(caller *auth.Principal, settings *config.Settings, metered *meter.Call) fetch.Fetcher {
	chosen, key, exits := a.main, settings.Key, settings.Exits
	// Someone who brings a key gets neither the stored key nor the built-in engine.
	if caller.OwnKey != "" {
		chosen, key, exits = a.api, caller.OwnKey, nil
	}
	fetcher := caller.Rules.Enforce(chosen.guard.Protect(metered.Fetcher(fetch.WithAccess(chosen.fetcher, key, exits))))
	if chosen.guard == a.api.guard {
		return foura.RefuseBrowse(fetcher)
	}
	return fetcher
}
