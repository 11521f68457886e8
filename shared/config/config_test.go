package config

import (
	"log/slog"
	"strings"
	"testing"
)

type variables map[string]string

func load(t *testing.T, given variables) (*Settings, error) {
	env, err := ReadEnv(func(name string) string { return given[name] })
	if err != nil {
		return nil, err
	}
	source, err := NewSource(env, nil, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	return source.Get(t.Context())
}

func TestAllowlists(t *testing.T) {
	for _, c := range []struct{ hosts, origins, allowed, refused string }{
		{"", "", "localhost LOCALHOST:3076 127.0.0.1:1 [::1] [::1]:80 http://localhost:5173 https://127.0.0.1 http://[::1]:3 https://claude.ai https://app.cursor.sh https://app.cursor.com https://chatgpt.com",
			"localhost.evil.test 127.0.0.2 localhost:80@evil.test http://claude.ai https://claude.ai:8443 https://claude.ai.evil.test http://localhost.evil.test http://localhost@evil.test ftp://localhost"},
		{" MCP.Example.com:443 ,,\r\n::1, b.test ", "HTTPS://App.test/ ,http://b.test:8080,\nhttps://c.test:443, vscode-webview://abc",
			"mcp.example.com mcp.example.com:8443 [::1]:1 b.test https://app.test http://b.test:8080 https://c.test vscode-webview://abc",
			"localhost example.com https://claude.ai http://localhost http://b.test https://app.test/path https://app.test,https://evil.test"},
	} {
		settings, err := load(t, variables{AllowedHosts.Variable: c.hosts, AllowedOrigins.Variable: c.origins})
		if err != nil {
			t.Fatal(err)
		}
		for want, values := range map[bool]string{true: c.allowed, false: c.refused} {
			for value := range strings.FieldsSeq(values) {
				allow := settings.Hosts.Allow
				if strings.Contains(value, "://") {
					allow = settings.Origins.Allow
				}
				if allow(value) != want {
					t.Errorf("with %q and %q, %s is allowed: %v", c.hosts, c.origins, value, !want)
				}
			}
		}
	}
}

func TestABadSettingIsNamedAndNoSecretIsQuoted(t *testing.T) {
	for variable, values := range map[string][]string{
		"FOURA_MCP_ALLOWED_HOSTS":    {"*", "*.example.com", "https://example.com", "example.com/mcp", "a.test b.test", "bücher.test", ".example.com"},
		"FOURA_MCP_ALLOWED_ORIGINS":  {"*", "claude.ai", "https://*.example.com", "https://example.com/app", "https://u@example.com", "https://a.test:99999"},
		"FOURA_MCP_TOKENS":           {"s3cret"},
		"FOURA_API_KEY":              {"s3cret\nmore"},
		"FOURA_MCP_PROXIES":          {"u:s3cret@host:80", "ftp://u:s3cret@host", "http://u:s3cret@host#Germany", "http://u:s3cret#x@host"},
		"FOURA_MCP_BACKEND":          {"builtin"},
		"FOURA_API_BASE":             {"api.foura.ai"},
		"FOURA_MCP_PASSTHROUGH":      {"maybe"},
		"FOURA_MCP_ALLOWED_NETWORKS": {"10.0.0.0/33", "intranet"},
		"FOURA_MCP_MAX_CONCURRENCY":  {"0", "many"},
	} {
		for _, value := range values {
			given := variables{"FOURA_MCP_BACKEND": " Direct "}
			given[variable] = value
			if _, err := load(t, given); err == nil || !strings.Contains(err.Error(), variable) || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("%s=%q: %v", variable, value, err)
			}
		}
	}
}

// Any allowlist entry that is accepted must be able to match.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"a.test:80", "[::1]:80", "::1", "https://A.test:443/", "name:token", "socks5://u:p@h:1#de", "10.0.0.0/8", "null"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, variable := range []string{"FOURA_MCP_ALLOWED_NETWORKS", APIKey.Variable, ClientTokens.Variable, Proxies.Variable, AllowedHosts.Variable, AllowedOrigins.Variable} {
			settings, err := load(t, variables{"FOURA_MCP_BACKEND": "direct", variable: value})
			if err != nil {
				continue
			}
			for _, host := range settings.Hosts {
				if !settings.Hosts.Allow(host + ":443") {
					t.Errorf("the host %q can never match", host)
				}
			}
			for _, origin := range settings.Origins {
				if !settings.Origins.Allow(origin) {
					t.Errorf("the origin %q can never match", origin)
				}
			}
		}
	})
}
