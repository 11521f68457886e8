package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// A Client speaks MCP by hand, so that tests see exactly what is on the wire.
type Client struct {
	URL   string
	Token string
	// HTTP sends the requests. Replace it to go through something else, such as a Lambda event.
	HTTP http.RoundTripper
	t    testing.TB
}

// NewClient returns a client that uses Token.
func NewClient(t testing.TB, url string) *Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	t.Cleanup(transport.CloseIdleConnections)
	return &Client{URL: url, Token: Token, HTTP: transport, t: t}
}

// For returns the client for use in a subtest.
func (c Client) For(t testing.TB) *Client {
	c.t = t
	return &c
}

// As returns the client with another credential.
func (c Client) As(token string) *Client {
	c.Token = token
	return &c
}

// A Response is an HTTP response, and its body read as a JSON-RPC message if it is one.
type Response struct {
	Status int         `json:"-"`
	Header http.Header `json:"-"`
	Body   string      `json:"-"`

	ID     json.RawMessage
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
		Data    json.RawMessage
	}
}

// Do sends a request with the token. Headers alternate names and values, and an empty value removes one.
func (c *Client) Do(method, url, body string, headers ...string) *Response {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		switch name, value := headers[i], headers[i+1]; {
		case name == "Host":
			request.Host = value
		case value == "":
			request.Header.Del(name)
		default:
			request.Header.Set(name, value)
		}
	}
	answer, err := c.HTTP.RoundTrip(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	response := &Response{Status: answer.StatusCode, Header: answer.Header, Body: string(text)}
	if len(text) > 0 && (answer.Header.Get("Content-Type") != "application/json" || text[0] == '[' && !json.Valid(text) ||
		text[0] != '[' && json.Unmarshal(text, response) != nil) {
		c.t.Fatalf("the reply is not JSON: %d %v %.300s", answer.StatusCode, answer.Header, text)
	}
	return response
}

// Post sends a body to the endpoint.
func (c *Client) Post(body string, headers ...string) *Response {
	c.t.Helper()
	return c.Do(http.MethodPost, c.URL, body, headers...)
}

// Request sends one JSON-RPC request.
func (c *Client) Request(method, params string) *Response {
	c.t.Helper()
	return c.Post(Message(1, method, params))
}

// Call calls a tool, and checks what must hold for every result.
func (c *Client) Call(tool, arguments string, a ...any) *Result {
	c.t.Helper()
	if len(a) > 0 {
		arguments = fmt.Sprintf(arguments, a...)
	}
	response := c.Post(ToolCall(1, tool, arguments), "MCP-Protocol-Version", "2025-11-25")
	if response.Status != http.StatusOK || response.Result == nil {
		c.t.Fatalf("%s gave no result: %d %.300s", tool, response.Status, response.Body)
	}
	return CheckResult(c.t, tool, response.Result)
}

// Message writes a JSON-RPC request.
func Message(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)
}

// ToolCall writes a tools/call request.
func ToolCall(id int, tool, arguments string) string {
	return Message(id, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

// Quote writes text as a JSON string.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.TrimSpace(quoted.String())
}

// Target writes the arguments that send a tool to a URL. More are members to add to the request, each ending in a comma.
func Target(tool, url string, more ...string) string {
	request := "{" + strings.Join(more, "") + `"url":` + Quote(url) + "}"
	if tool == "foura_proxy" {
		return `{"request":` + request + "}"
	}
	return request
}
