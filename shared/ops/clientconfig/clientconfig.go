// Package clientconfig writes what a user pastes into an MCP client.
package clientconfig

import (
	"encoding/json"
	"fmt"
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
		`  -d '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"foura_single","arguments":{"url":"https://example.com/"}}}'`
}

func shellWord(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
