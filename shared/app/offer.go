package app

import (
	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/config"
)

// offerFor returns what can work for a caller. It follows the routes of fetcherFor.
func (a *App) offerFor(caller *auth.Principal, settings *config.Settings) offer.Set {
	offered := offer.Read | offer.Crawl | offer.Single
	if caller.OwnKey != "" || a.Env.Backend == config.FourA {
		offered |= offer.FourA | offer.Proxy | offer.Browser | offer.Auto
	}
	if caller.OwnKey == "" && a.hasBrowser {
		offered |= offer.OwnBrowser | offer.Interact | offer.Browser
	}
	if caller.OwnKey == "" && settings.Search != nil {
		offered |= offer.Search
	}
	if len(settings.Exits) > 0 {
		offered |= offer.Proxy | offer.Auto
	}
	return offered
}
