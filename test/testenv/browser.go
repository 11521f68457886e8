package testenv

import (
	"testing"

	"foura-mcp/shared/fetch/direct/launcher"
)

// Browser returns the path of the Chromium that the server would choose.
func Browser(t testing.TB) string {
	t.Helper()
	path := launcher.Find("")
	if path == "" {
		Missing(t, "chromium")
	}
	return path
}
