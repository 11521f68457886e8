// Package app puts the parts together, the same way for Lambda, serve and stdio.
package app

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/fair"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/config"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/fetch/search"
	"foura-mcp/shared/server"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/store/state"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/tools"
)

// Config sets up an App.
type Config struct {
	Getenv func(name string) string
	// Environ is the whole environment, as os.Environ gives it, in which to look for misspelt variables.
	Environ []string
	// Freezes means that the process is stopped between calls, as on Lambda.
	Freezes bool
	Log     *calllog.Log
	// Limit is the largest HTTP reply. Zero means the server's default.
	Limit present.Limit
	// AWS reaches SSM, S3 and DynamoDB. Zero means by the AWS CLI's conventions.
	AWS *awsclient.Clients
	// Network resolves and dials targets, and dials the FourA API. Zero means the system's. Its Allowed is not used.
	Network netguard.Config
	// Roots are the certificate authorities to trust. Zero means the system's.
	Roots *x509.CertPool
}

// An App is the whole server.
type App struct {
	*server.Server
	Env      *config.Env
	Settings *config.Source
	// Directory knows who may call. Its People.Store is the server's state.
	Directory *auth.Directory
	Tools     *toolkit.Registry
	// Memory is what the process should stay within, and Budget the part of it that calls share.
	Memory memory.Size
	Budget *memory.Budget
	backends
}

// New checks the environment and builds the server. It touches no network.
func New(c Config) (*App, error) {
	variables := &config.Variables{Getenv: c.Getenv}
	c.Getenv = variables.Get
	env, err := config.ReadEnv(c.Getenv)
	if err != nil {
		return nil, err
	}
	if c.AWS == nil {
		c.AWS = awsclient.New()
	}
	a := &App{Env: env}
	if a.Settings, err = config.NewSource(env, c.AWS.Parameters, c.Log.Logger); err != nil {
		return nil, err
	}

	store, err := newStore(c, env)
	if err != nil {
		return nil, err
	}
	a.Directory = auth.NewDirectory(store, c.Log.Logger)
	a.backends = newBackends(c, env, a.Settings)
	a.Memory = memory.Size(env.MemoryMB) << 20
	if a.Memory == 0 {
		a.Memory = memory.Available()
	}
	a.Budget = a.Memory.Budget()

	var payloads payload.Blobs = &payload.Disk{Dir: env.PayloadsDir}
	if env.PayloadsBucket != "" {
		payloads = payload.S3{Bucket: env.PayloadsBucket, Client: c.AWS.S3}
	}
	searcher := search.New(search.Config{BraveBase: env.SearchBase, Dial: c.Network.Dial})
	a.Tools = &toolkit.Registry{Config: toolkit.Config{
		Tools:        tools.List(tools.Config{Search: searcher}),
		Instructions: tools.Instructions, Enabled: env.Tools, OfferFor: a.offerFor,
		Access: fmt.Sprint(env.Backend, env.AllowedNetworks), FetcherFor: a.fetcherFor, Meter: newMeter(c, env, store),
		Payloads: payloads, Log: c.Log, Slots: fair.NewSlots(env.MaxConcurrency),
	}}
	signIn, err := a.newSignIn(c)
	if err != nil {
		return nil, err
	}
	a.Server = server.New(server.Config{Settings: a.Settings, Directory: a.Directory, SignIn: signIn,
		Tools: a.Tools, Memory: a.Budget, Log: c.Log, Limit: c.Limit})
	// This comes last, when every variable has been read.
	if err := variables.CheckSpelling(c.Environ); err != nil {
		return nil, err
	}
	return a, nil
}

// Close records the last calls' usage, and stops the browser if one was started.
func (a *App) Close() {
	a.Tools.Meter.Close()
	if a.engine != nil {
		a.engine.Close()
	}
}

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

func newStore(c Config, env *config.Env) (state.Store, error) {
	if env.StateTable != "" {
		return state.Table{Name: env.StateTable, Client: c.AWS.DynamoDB}, nil
	}
	if env.StateDir == "" && (env.Budget.Applies() || env.TotalBudget.Applies() || env.Rate.Applies()) {
		return nil, fmt.Errorf("a budget or a rate needs a state, and %w", state.ErrNoFolder)
	}
	return &state.File{Dir: env.StateDir}, nil
}

func newMeter(c Config, env *config.Env, store state.Store) *meter.Meter {
	holds := env.Holds
	if env.Backend == config.Direct {
		holds = holds.WithoutFourA() // The built-in engine costs no credits.
	}
	return meter.New(meter.Config{Store: store, Log: c.Log.Logger, Total: env.TotalBudget, Holds: holds,
		BuysRenders: env.BrowserFunction != "", Freezes: c.Freezes})
}
