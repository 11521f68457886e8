package soak

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"foura-mcp/shared/app"
	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/server/funcurl"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
)

const tokens, servers = 5, 3

func token(n int) string { return fmt.Sprintf("soak-token-%d-0123456789", n%tokens) }

// A target is a running server, and the address by which it reaches the site.
type target struct {
	url, site string
	// onFourA is set if requests cost credits, and foura_proxy works without further settings.
	onFourA bool
	people  auth.People
}

// startServers runs the server three ways. They are in this process, where goroutines can be
// counted and the race detector sees them, and so they share their pools of buffers too.
func startServers(t *testing.T, api *mockapi.API, search *mocksearch.Mock) [servers]target {
	var list []string
	for n := range tokens {
		list = append(list, fmt.Sprintf("caller%d:%s", n, token(n)))
	}
	log, site, aws := calllog.NewText(io.Discard), newSite(), localaws.Start(t)
	t.Setenv("AWS_ENDPOINT_URL_LAMBDA", harness.Serve(t, newBrowserFunction(t)))
	build := func(config app.Config, backend, table string) *app.App {
		env := map[string]string{"FOURA_API_BASE": api.Base, "FOURA_API_KEY": mockapi.Key, "FOURA_MCP_BACKEND": backend,
			"FOURA_MCP_TOKENS": strings.Join(list, ","), "FOURA_MCP_PAYLOADS_DIR": t.TempDir(), "FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.1/32",
			"FOURA_MCP_STATE_DIR": t.TempDir(), "FOURA_MCP_STATE_TABLE": table, "FOURA_MCP_SIGN_IN": "token", "FOURA_MCP_SEARCH": search.Setting,
			"FOURA_MCP_BROWSER_FUNCTION": "browser"}
		config.Getenv = func(name string) string { return env[name] }
		config.Log, config.Network, config.AWS = log, harness.Network(t, site), aws.Clients()
		application, err := app.New(config)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(application.Close)
		return application
	}
	serve, engine := build(app.Config{}, "foura", ""), build(app.Config{}, "direct", "")
	function := build(app.Config{Freezes: true, Limit: present.Limit{Bytes: funcurl.MaxReplyBytes, Quoted: true}}, "foura", aws.NewTable().Name)
	functionURL := harness.FunctionURL(funcurl.Handler{HTTP: function, Log: log}.Invoke)
	return [servers]target{
		{url: harness.Serve(t, serve) + "/mcp", site: harness.Site, onFourA: true, people: serve.Directory.People},
		{url: harness.Serve(t, functionURL) + "/mcp", site: harness.Site, onFourA: true, people: function.Directory.People},
		{url: harness.Serve(t, engine) + "/mcp", site: harness.Serve(t, site), people: engine.Directory.People},
	}
}
