package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/server"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/tools"
)

// unlistedHost is on no allowlist. It is only ever a header's value.
const unlistedHost = "doctor.invalid"

func (d *doctor) checks() []check {
	_, unknown := auth.NewToken("")
	checks := []check{
		{name: "connect", run: d.connect, essential: true},
		{name: "health", run: d.health},
		{name: "401 header", run: d.challenge},
		{name: "wrong Host", run: d.wrongHost},
		{name: "wrong Origin", run: d.refusal(request{origin: "https://" + unlistedHost}, http.StatusForbidden, "Origin https://"+unlistedHost)},
		{name: "preflight", run: d.preflight},
		{name: "GET", run: d.refusal(request{method: http.MethodGet}, http.StatusMethodNotAllowed, "Method not allowed")},
		{name: "DELETE", run: d.refusal(request{method: http.MethodDelete}, http.StatusMethodNotAllowed, "Method not allowed")},
		{name: "large request", run: d.refusal(request{body: ping + strings.Repeat(" ", server.MaxRequestBytes+1-len(ping))},
			http.StatusRequestEntityTooLarge, "")},
		{name: "wrong version", run: d.refusal(request{protocol: "1999-01-01"}, http.StatusBadRequest, "Unsupported MCP-Protocol-Version")},
		{name: "wrong token", run: d.refusal(request{token: unknown}, http.StatusUnauthorized, "")},
		{name: "wrong path", run: d.wrongPath},
		{name: "sign-in", run: d.signIn},
		{name: "initialize", run: d.initialize, essential: true},
		{name: "notification", run: d.notification},
		{name: "not JSON", run: d.refusal(request{token: d.Token, body: "{"}, http.StatusBadRequest, "Parse error")},
		{name: "not JSON-RPC", run: d.refusal(request{token: d.Token, body: "{}"}, http.StatusBadRequest, "Invalid request")},
		{name: "tools", run: d.tools},
		{name: "state", run: d.state},
		{name: "browser", run: d.browser},
	}
	if d.Fetch != "" {
		checks = append(checks, check{name: "fetch", run: d.fetch})
	}
	return checks
}

// expect sends a request, and has judge describe the reply if it is the wanted one.
func (d *doctor) expect(ctx context.Context, r request, wanted string, judge func(*reply) (detail string, ok bool)) (string, error) {
	got, err := d.send(ctx, r)
	if err != nil {
		return "", err
	}
	if detail, ok := judge(got); ok {
		return detail, nil
	}
	return "", got.unexpected(wanted)
}

func (d *doctor) refusal(r request, status int, message string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		return d.expect(ctx, r, "a JSON-RPC "+strconv.Itoa(status), func(got *reply) (string, bool) {
			return "refused with " + strconv.Itoa(status), got.refuses(status, message)
		})
	}
}

// connect relies on the gate's order: a request that gets as far as the 401 had an allowed Host.
func (d *doctor) connect(ctx context.Context) (string, error) {
	return d.expect(ctx, request{}, "a JSON-RPC 401", func(got *reply) (string, bool) {
		return "the server allows the Host that it sees, and asks for a token", got.refuses(http.StatusUnauthorized, "")
	})
}

func (d *doctor) health(ctx context.Context) (string, error) {
	return d.expect(ctx, request{method: http.MethodGet, path: "/healthz"}, "the health report", func(got *reply) (string, bool) {
		var health struct{ Name, Version string }
		ok := got.status == http.StatusOK && json.Unmarshal(got.body, &health) == nil && health.Name == version.Name
		return health.Name + " " + health.Version, ok
	})
}

func (d *doctor) wrongHost(ctx context.Context) (string, error) {
	return d.expect(ctx, request{host: unlistedHost}, "403", func(got *reply) (string, bool) {
		if got.Error == nil {
			// A Function URL routes by Host, so AWS never lets this one through.
			return fmt.Sprintf("refused with %d before it reached the server", got.status), got.status/100 == 4 && got.status != http.StatusTooManyRequests
		}
		return "refused with 403", got.refuses(http.StatusForbidden, "Host "+unlistedHost)
	})
}

func (d *doctor) preflight(ctx context.Context) (string, error) {
	return d.expect(ctx, request{method: http.MethodOptions}, "2xx with CORS headers", func(got *reply) (string, bool) {
		return "answered with " + strconv.Itoa(got.status), got.status/100 == 2 && got.header.Get("Access-Control-Allow-Headers") != ""
	})
}

func (d *doctor) initialize(ctx context.Context) (string, error) {
	var result struct{ ProtocolVersion string }
	err := d.call(ctx, "initialize", fmt.Sprintf(`{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"doctor","version":%q}}`,
		protocol, version.Number), &result)
	return "the token is good; protocol " + result.ProtocolVersion, err
}

func (d *doctor) notification(ctx context.Context) (string, error) {
	r := request{token: d.Token, body: `{"jsonrpc":"2.0","method":"notifications/initialized"}`}
	return d.expect(ctx, r, "202 with no body", func(got *reply) (string, bool) {
		return "202 with no body", got.status == http.StatusAccepted && len(got.body) == 0
	})
}

func (d *doctor) tools(ctx context.Context) (string, error) {
	var result struct {
		Tools []struct {
			Name        string
			InputSchema struct{ Properties map[string]json.RawMessage }
		}
	}
	if err := d.call(ctx, "tools/list", "{}", &result); err != nil {
		return "", err
	}
	var names []string
	for _, tool := range result.Tools {
		names = append(names, tool.Name)
		if tool.Name == tools.Read.Name {
			d.hasRead, d.hasBrowser = true, tool.InputSchema.Properties["wait_for"] != nil
		}
	}
	if names == nil {
		return "", &problem{"the server lists none",
			"Add a tool that can work here, such as read, to FOURA_MCP_TOOLS or the Tools parameter."}
	}
	return strings.Join(names, ", "), nil
}

// withoutRead is the outcome of a check that needs foura_read, on a server whose operator has left it out.
const withoutRead = "not checked, since the server does not offer foura_read"

func (d *doctor) state(ctx context.Context) (string, error) {
	details := map[string]string{
		"table":  "the server can read and write its table",
		"file":   "the server can read and write its file",
		"none":   "the server has none, so it keeps no usage and only its settings' tokens work",
		"unused": "not checked, since this is a FourA key of your own and not a token",
	}
	got, err := d.send(ctx, request{method: http.MethodGet, path: server.StatePath, token: d.Token})
	if err != nil {
		return "", err
	}
	var report struct{ State string }
	switch {
	case got.status == http.StatusOK && json.Unmarshal(got.body, &report) == nil && details[report.State] != "":
		return details[report.State], nil
	case got.refuses(http.StatusServiceUnavailable, ""):
		return "", &problem{got.Error.Message, "Check that FOURA_MCP_STATE_TABLE exists and that the server's role may use it, or that FOURA_MCP_STATE_DIR can be written."}
	}
	return "", got.unexpected("a report on the state")
}

func (d *doctor) fetch(ctx context.Context) (string, error) {
	if !d.hasRead {
		return withoutRead, nil
	}
	var result struct {
		IsError           bool
		StructuredContent struct {
			Code        toolerr.Code
			Error, Hint string
			Status      int
			Credits     float64
			TotalChars  int `json:"total_chars"`
		}
	}
	params := fmt.Sprintf(`{"name":%q,"arguments":{"url":%s}}`, tools.Read.Name, rawjson.String(d.Fetch))
	if err := d.call(ctx, "tools/call", params, &result); err != nil {
		return "", err
	}
	page := result.StructuredContent
	if page.Code == toolerr.AuthFailed {
		page.Hint = "Store a valid FourA key with `foura-mcp key set`, or in FOURA_API_KEY for `serve`."
	}
	if result.IsError {
		return "", &problem{string(page.Code) + ": " + page.Error, cmp.Or(page.Hint, "Read the server's log.")}
	}
	return fmt.Sprintf("status %d, %d characters, %g credits", page.Status, page.TotalChars, page.Credits), nil
}
