package config_test

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"foura-mcp/shared/config"
)

func TestAMisspeltVariableIsNamedWithTheNearest(t *testing.T) {
	for entry, nearest := range map[string]string{
		"FOURA_MCP_BUGDET=5/day":         "FOURA_MCP_BUDGET",
		"foura_mcp_rate=5":               "FOURA_MCP_RATE",
		"FOURA_MCP_BLOCK_SITES=a.test":   "FOURA_MCP_BLOCKED_SITES",
		"FOURA_MCP_API_KEY=s3cret":       "FOURA_API_KEY",
		"FOURA_MCP_BUDGET=5/day":         "",
		"FOURA_MCP_BUGDET=":              "",
		"FOURA_MCP_TOKEN=s3cret":         "",
		"FOURA_MCP_SERVICE_HOST=x":       "",
		"FOURA_MCP_PORT_3076_TCP_ADDR=x": "",
		"FOURA_OTHER=x":                  "",
	} {
		name, value, _ := strings.Cut(entry, "=")
		variables := config.Variables{Getenv: func(asked string) string { return map[string]string{name: value}[asked] }}
		if _, err := config.ReadEnv(variables.Get); err != nil {
			t.Fatal(err)
		}
		err := variables.CheckSpelling([]string{"PATH=/bin", entry})
		if (err == nil) != (nearest == "") || err != nil && (!strings.HasSuffix(err.Error(), " "+nearest) || strings.Contains(err.Error(), value)) {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestABadLimitIsRefusedByName(t *testing.T) {
	for name, value := range map[string]string{"FOURA_MCP_BUDGET": "5000", "FOURA_MCP_TOTAL_BUDGET": "5/week", "FOURA_MCP_RATE": "0",
		"FOURA_MCP_HOLDS": "read:2", "FOURA_MCP_ALLOWED_SITES": "a.test/docs", "FOURA_MCP_BLOCKED_SITES": "*"} {
		if err := config.CheckVariable(name, value); err == nil || !strings.Contains(err.Error(), value) {
			t.Errorf("%s=%s: %v", name, value, err)
		}
	}
}

func TestTheStateIsNotInACache(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("these are Linux's folders")
	}
	for want, env := range map[string]map[string]string{
		"":                          {"XDG_CACHE_HOME": "/cache"},
		"/h/.local/state/foura-mcp": {"HOME": "/h", "XDG_STATE_HOME": "relative"},
		"/x/foura-mcp":              {"HOME": "/h", "XDG_STATE_HOME": "/x"},
		"/mine":                     {"HOME": "/h", config.StateDirVariable: " /mine\n"},
	} {
		if got := config.StateDir(func(name string) string { return env[name] }); got != filepath.FromSlash(want) {
			t.Errorf("%v: %q", env, got)
		}
	}
}
