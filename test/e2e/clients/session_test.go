// Package clients drives the built server with the clients that people use.
package clients

import (
	"encoding/json"
	"net/http"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// The two protocol eras.
const handshakeEra, statelessEra = "2025-11-25", "2026-07-28"

// An endpoint is what a user puts in a client's configuration: a URL and a token, or a command.
type endpoint struct {
	URL     string   `json:"url,omitempty"`
	Token   string   `json:"token,omitempty"`
	Command string   `json:"command,omitempty"`
	Env     []string `json:"env,omitempty"`
}

type params struct {
	Name      string          `json:"name,omitempty"`
	URI       string          `json:"uri,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// A requester has a client make one request, and returns the result as the client understood it.
type requester func(method string, p params) (json.RawMessage, error)

// A connector connects a client until the test ends.
type connector func(t *testing.T, to endpoint, version string) requester

// A session is one client connected to a server of its own, and what stands behind that server.
type session struct {
	transport string
	request   requester

	api    *mockapi.API
	search *mocksearch.Mock
	aws    *localaws.AWS
	// site is the address by which the server reaches the site.
	site string
}

// open also lists the tools, because only a client that has done so holds results to their schemas.
func open(t *testing.T, kind *setup, transport launch.Transport, connect connector, version string) *session {
	s := &session{transport: transport.Name, site: launch.Site,
		api: mockapi.Start(t, site), search: mocksearch.SearXNG(t, hits...), aws: localaws.Start(t)}
	to := endpoint{Token: harness.Token, Env: launch.Env(t, s.api, append(s.aws.Env(), "FOURA_MCP_SEARCH="+s.search.Setting)...)}
	if transport.Name == "lambda" {
		to.Env = append(to.Env, "FOURA_MCP_PAYLOADS_BUCKET="+s.aws.NewBucket())
	}
	if kind.prepare != nil {
		kind.prepare(t, s, &to)
	}
	if transport.Name == "stdio" { // There the client starts the server.
		to.Command = testenv.Command(t)
	} else {
		to.URL = transport.Start(t, to.Env).URL
	}
	s.request = connect(t, to, version)
	checkToolList(t, s.must(t, "tools/list", params{}), kind == withBrowser)
	return s
}

func (s *session) must(t *testing.T, method string, p params) json.RawMessage {
	t.Helper()
	result, err := s.request(method, p)
	if err != nil {
		t.Fatalf("the client refused %s %s: %.1000v", method, p.Name, err)
	}
	return result
}

func (s *session) call(t *testing.T, tool, arguments string) *harness.Result {
	t.Helper()
	return harness.CheckResult(t, tool, s.must(t, "tools/call", params{Name: tool, Arguments: json.RawMessage(arguments)}))
}

// script has the API answer with handler until the test ends.
func (s *session) script(t *testing.T, handler http.HandlerFunc) {
	s.api.Script(handler)
	s.api.Requests()
	t.Cleanup(func() { s.api.Script(nil) })
}
