package foura

import (
	"context"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// RefuseBrowse turns away what FourA's browser cannot do. It belongs outside every Fetcher that looks up, sends or spends anything.
func RefuseBrowse(next fetch.Fetcher) fetch.Fetcher {
	return fetch.FetcherFunc(func(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
		if call.Request.Browse != nil {
			return nil, toolerr.New(toolerr.ServiceDisabled, toolerr.FromServer, "Screenshots, wait_for and steps need the built-in engine's browser, and this call goes through FourA").
				Then("Use foura_read without them, or ask the operator for a server with FOURA_MCP_BACKEND=direct and Chromium, and a token for it.")
		}
		return next.Fetch(ctx, call)
	})
}
