package soak

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"foura-mcp/shared/app"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/server/funcurl"
	"foura-mcp/shared/tool/present"
	"foura-mcp/test/harness"
	"foura-mcp/test/mockapi"
)

const tokens = 5

func token(n int) string { return fmt.Sprintf("soak-token-%d-0123456789", n%tokens) }

// A target is a running server, and the address by which it reaches the site.
type target struct {
	url, site string
	// rotates is set if foura_proxy works without further settings.
	rotates bool
}

// startServers runs the server three ways. They are in this process, where goroutines can be
// counted and the race detector sees them, and so they share their pools of buffers too.
func startServers(t *testing.T, api *mockapi.API) []target {
	var list []string
	for n := range tokens {
		list = append(list, fmt.Sprintf("caller%d:%s", n, token(n)))
	}
	log, site := calllog.NewText(io.Discard), newSite()
	build := func(backend string, limit present.Limit) http.Handler {
		env := map[string]string{"FOURA_API_BASE": api.Base, "FOURA_API_KEY": mockapi.Key, "FOURA_MCP_BACKEND": backend,
			"FOURA_MCP_TOKENS": strings.Join(list, ","), "FOURA_MCP_PAYLOADS_DIR": t.TempDir(), "FOURA_MCP_ALLOWED_NETWORKS": "127.0.0.1/32"}
		application, err := app.New(app.Config{Getenv: func(name string) string { return env[name] }, Log: log, Limit: limit, Network: harness.Network(t, site)})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(application.Close)
		return application
	}
	listen := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	function := funcurl.Handler{HTTP: build("foura", present.Limit{Bytes: funcurl.MaxReplyBytes, Quoted: true}), Log: log}
	return []target{
		{url: listen(build("foura", present.Limit{})) + "/mcp", site: harness.Site, rotates: true},
		{url: listen(harness.FunctionURL(function.Invoke)) + "/mcp", site: harness.Site, rotates: true},
		{url: listen(build("direct", present.Limit{})) + "/mcp", site: listen(site)},
	}
}
