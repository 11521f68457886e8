package app

import (
	"foura-mcp/shared/config"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/foura"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/tool"
)

// backends are the ways to fetch, each behind its address guard.
type backends struct {
	// api is FourA, and main is what the server's own callers get: api or the engine.
	api, main fetch.Fetcher
	// engine is nil unless it is the backend.
	engine *direct.Engine
}

func newBackends(c Config, env *config.Env, settings *config.Source) backends {
	// FourA fetches from its own network, so no private address is ever right for it.
	c.Network.Allowed = nil
	client := foura.New(foura.Config{Base: env.APIBase, OnRejected: settings.KeyRejected, Dial: c.Network.Dial, Roots: c.Roots})
	api := netguard.New(c.Network).Protect(client)
	if env.Backend != config.Direct {
		return backends{api: api, main: api}
	}
	c.Network.Allowed = env.AllowedNetworks
	guard := netguard.New(c.Network)
	engine := direct.New(direct.Config{Guard: guard, Chromium: env.Chromium, Roots: c.Roots})
	return backends{api: api, main: guard.Protect(engine), engine: engine}
}

// fetcherFor makes a caller's one way out. Every upstream request of every tool goes through it.
func (a *App) fetcherFor(session tool.Session) fetch.Fetcher {
	// Someone who brings a key gets neither the stored key nor the built-in engine.
	if key := session.Principal.OwnKey; key != "" {
		return fetch.WithAccess(a.api, key, nil)
	}
	return fetch.WithAccess(a.main, session.Settings.Key, session.Settings.Exits)
}
