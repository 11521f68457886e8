package clientconfig

import (
	"fmt"
	"strings"
)

// ConnectorSteps says how to connect the clients that take only a URL and then sign in.
// The proof is what to do on the consent page, as in "paste the invitation". They call from their makers' servers,
// so a local URL is of no use to them.
func ConnectorSteps(url, proof string) string {
	if !strings.HasPrefix(url, "https:") {
		url = "this server's public https:// address"
	}
	return fmt.Sprintf(`
# claude.ai: open Settings > Connectors > Add custom connector
Enter %[1]s and choose Connect. On the page that opens, %[2]s.

# ChatGPT: switch on developer mode in Settings > Apps, and create an app
Enter %[1]s and choose OAuth. On the page that opens, %[2]s.
`, url, proof)
}

// EditorSteps is ConnectorSteps for the clients that run on the user's own machine.
func EditorSteps(url, proof string) string {
	return fmt.Sprintf(`
# Claude Code, Cursor or VS Code: add a remote (HTTP) MCP server, with no header
Enter %s and sign in when it asks; in Claude Code, run /mcp. On the page that opens, %s.
`, url, proof)
}
