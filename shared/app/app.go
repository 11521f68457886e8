// Package app puts the parts together, the same way for Lambda, serve and stdio.
package app

import (
	"crypto/x509"

	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/config"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/foura"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/server"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/tools"
)

// Config sets up an App.
type Config struct {
	Getenv func(name string) string
	Log    *calllog.Log
	// Limit is the largest HTTP reply. Zero means the server's default.
	Limit tools.Limit
	// AWS reaches SSM and S3. Zero means by the AWS CLI's conventions.
	AWS *awsclient.Clients
	// Network resolves and dials targets. Zero means the system's. Its Allowed is not used.
	Network netguard.Config
	// Roots are the certificate authorities that the built-in engine trusts. Zero means the system's.
	Roots *x509.CertPool
	// OnOverlap is told of each tool call that starts while another runs. Zero means nobody is.
	OnOverlap func()
}

// An App is the whole server.
type App struct {
	*server.Server
	Env      *config.Env
	Settings *config.Source
	Tools    *tools.Toolbox
	engine   *direct.Engine
}

// New checks the environment and builds the server. It touches no network.
func New(c Config) (*App, error) {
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

	// FourA fetches from its own network, so no private address is ever right for it.
	c.Network.Allowed = nil
	api := tools.Route{Backend: foura.New(env.APIBase, a.Settings.KeyRejected), Guard: netguard.New(c.Network)}
	main := api
	if env.Backend == config.Direct {
		c.Network.Allowed = env.AllowedNetworks
		main.Guard = netguard.New(c.Network)
		a.engine = direct.New(direct.Config{Guard: main.Guard, Chromium: env.Chromium, Roots: c.Roots})
		main.Backend = a.engine
	}

	var blobs payload.Blobs = &payload.Disk{Dir: env.PayloadsDir}
	if env.PayloadsBucket != "" {
		blobs = payload.S3{Bucket: env.PayloadsBucket, Client: c.AWS.S3}
	}
	a.Tools = tools.New(tools.Config{Main: main, Passthrough: api, Payloads: payload.Store{Blobs: blobs}, Log: c.Log,
		MaxConcurrency: env.MaxConcurrency, OnOverlap: c.OnOverlap})
	a.Server = server.New(server.Config{Settings: a.Settings, Tools: a.Tools, Log: c.Log, Limit: c.Limit})
	return a, nil
}

// Close stops the browser, if one was started.
func (a *App) Close() {
	if a.engine != nil {
		a.engine.Close()
	}
}
