// Package clientconfig writes what a user pastes into an MCP client.
package clientconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"time"
)

// An Endpoint is a server and a credential for it.
type Endpoint struct{ URL, Token string }

const serverName = "foura"

// callTimeout is how long a client is told to wait. It is above foura_auto's 180 s and the Lambda's own timeout.
const callTimeout = 240 * time.Second

type httpServer struct {
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	// TimeoutMS is Claude Code's. Without it, that client waits 60 s for an HTTP reply to begin.
	TimeoutMS int64 `json:"timeout,omitempty"`
}

type localServer struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

func (e Endpoint) bearer() string { return "Bearer " + e.Token }

func (e Endpoint) server(kind string) httpServer {
	return httpServer{Type: kind, URL: e.URL, Headers: map[string]string{"Authorization": e.bearer()}}
}

func (e Endpoint) claudeCodeServer() httpServer {
	server := e.server("http")
	server.TimeoutMS = callTimeout.Milliseconds()
	return server
}

// claudeCodeCommand uses add-json, since that takes a whole entry, timeout included.
func (e Endpoint) claudeCodeCommand() string {
	entry, _ := json.Marshal(e.claudeCodeServer()) // Strings and numbers always encode.
	return "claude mcp add-json --scope user " + serverName + " " + shellWord(string(entry))
}

func document[T any](section string, server T) string {
	text, _ := json.MarshalIndent(map[string]map[string]T{section: {serverName: server}}, "", "  ") // Strings always encode.
	return string(text)
}

// JSON is the form that Claude Code's .mcp.json and Cursor both read.
func (e Endpoint) JSON() string { return document("mcpServers", e.claudeCodeServer()) }

// A Client is one program's configuration, and where it goes.
type Client struct{ Name, Where, Text string }

// Clients returns the configuration for each client that we know.
func (e Endpoint) Clients() []Client {
	return []Client{
		{"Claude Code", "run this", e.claudeCodeCommand()},
		{"Cursor", "add to ~/.cursor/mcp.json", document("mcpServers", e.server(""))},
		{"VS Code", `add to the file that "MCP: Open User Configuration" opens`, document("servers", e.server("http"))},
		{"Codex", "add to ~/.codex/config.toml",
			fmt.Sprintf("[mcp_servers.%s]\nurl = %q\nhttp_headers = { Authorization = %q }\ntool_timeout_sec = %.0f",
				serverName, e.URL, e.bearer(), callTimeout.Seconds())},
		{"Claude Desktop", "add to claude_desktop_config.json (needs Node.js)", document("mcpServers", e.mcpRemote())},
	}
}

// mcpRemote puts the header's value in a variable, because Claude Desktop on Windows splits arguments at spaces.
func (e Endpoint) mcpRemote() localServer {
	args := []string{"-y", "mcp-remote", e.URL, "--transport", "http-only", "--header", "Authorization:${FOURA_AUTH}"}
	if strings.HasPrefix(e.URL, "http:") {
		args = append(args, "--allow-http")
	}
	return localServer{Command: "npx", Args: args, Env: map[string]string{"FOURA_AUTH": e.bearer()}}
}

// Curl is a command that fetches a page.
func (e Endpoint) Curl() string {
	return "curl -s " + shellWord(e.URL) + " -H " + shellWord("Authorization: "+e.bearer()) + ` -H 'Content-Type: application/json' \` + "\n" +
		`  -d '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"foura_read","arguments":{"url":"https://example.com/"}}}'`
}

func shellWord(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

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

// ParseURL completes an endpoint's address as people type it, without a scheme or without /mcp.
// Its errors quote nothing, in case a token was pasted in the wrong place.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(WithScheme(text))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return nil, errors.New("the URL must look like https://HOST/mcp")
	case u.User != nil || u.RawQuery != "":
		return nil, errors.New("the URL must have no user name or query: the token travels in a header")
	}
	base := strings.TrimSuffix(path.Join("/", u.Path), "/mcp")
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: path.Join("/", base, "mcp")}, nil
}

// WithScheme puts https before an address that starts with a host, or http if that is this machine.
// It leaves a bare word alone, which may be a secret and must not be looked up in DNS.
func WithScheme(text string) string {
	text = strings.TrimSpace(text)
	switch u, err := url.Parse("https://" + text); {
	case err != nil || u.User != nil || strings.HasSuffix(u.Host, ":"): // The last is a scheme, read as a host.
		return text
	case IsLoopback(u):
		return "http://" + text
	case strings.ContainsAny(u.Host, ".:"):
		return "https://" + text
	}
	return text
}

// IsLoopback reports whether a URL names this machine.
func IsLoopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname()) // A name gives the zero address.
	return address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
