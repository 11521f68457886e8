package clients

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"foura-mcp/test/e2e/clients/launch"
)

// bearer adds a token to each request.
type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func goSDK(t *testing.T, to endpoint, version string) requester {
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: to.URL, HTTPClient: &http.Client{Transport: bearer(to.Token)}}
	if to.URL == "" {
		command := exec.Command(to.Command, "stdio")
		command.Env = to.Env
		transport = &mcp.CommandTransport{Command: command, TerminateDuration: launch.Patience}
	}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).
		Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := client.Close(); err != nil {
			t.Errorf("closing the session: %v", err)
		}
	})
	if agreed := client.InitializeResult().ProtocolVersion; agreed != version {
		t.Fatalf("agreed on %s, not %s", agreed, version)
	}
	return func(method string, p params) (json.RawMessage, error) {
		ctx, cancel := context.WithTimeout(t.Context(), launch.Patience)
		defer cancel()
		switch method {
		case "tools/list":
			return asJSON(client.ListTools(ctx, nil))
		case "tools/call":
			return asJSON(client.CallTool(ctx, &mcp.CallToolParams{Name: p.Name, Arguments: p.Arguments}))
		case "prompts/list":
			return asJSON(client.ListPrompts(ctx, nil))
		case "prompts/get":
			get := &mcp.GetPromptParams{Name: p.Name}
			if err := json.Unmarshal(p.Arguments, &get.Arguments); err != nil {
				return nil, err
			}
			return asJSON(client.GetPrompt(ctx, get))
		case "resources/read":
			return asJSON(client.ReadResource(ctx, &mcp.ReadResourceParams{URI: p.URI}))
		}
		return nil, errors.ErrUnsupported
	}
}

func asJSON(result mcp.Result, err error) (json.RawMessage, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}
