package app

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"

	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/state"
)

// newSignIn returns nil if sign-in is off.
func (a *App) newSignIn(c Config) (*oauth.Server, error) {
	if a.Env.SignIn.Mode == oauth.Off {
		return nil, nil
	}
	if a.Env.StateTable == "" && a.Env.StateDir == "" {
		return nil, fmt.Errorf("sign-in needs a state, and %w", state.ErrNoFolder)
	}
	transport := func(dial func(ctx context.Context, network, address string) (net.Conn, error)) *http.Transport {
		transport := fetch.NewTransport()
		transport.DialContext, transport.TLSClientConfig = dial, &tls.Config{RootCAs: c.Roots}
		return transport
	}
	// Strangers choose the documents, so this is the guard that exempts no network.
	guard := a.api.guard
	return oauth.New(oauth.Config{Settings: a.Env.SignIn, Directory: a.Directory, Log: c.Log,
		Guarded: transport(guard.DialContext), Trusted: transport(guard.DialTrusted)}), nil
}
