package clients

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

const statelessVersion = "2026-07-28"

// A specification is one version's JSON schema.
type specification struct {
	version string
	// schema takes an object whose members are named for the definitions that they must fit.
	schema *jsonschema.Resolved
}

// specifications returns one for each supported version. The two from 2024 are held to that of
// 2025-03-26, which only adds to them, since theirs is in no package.
func specifications(t *testing.T) (all []specification) {
	output, err := launch.Node(t, "schemas.mjs").Output()
	var schemas map[string]*jsonschema.Schema
	if err := cmp.Or(err, json.Unmarshal(output, &schemas)); err != nil {
		t.Fatal(err)
	}
	resolved := map[string]*jsonschema.Resolved{}
	for version, schema := range schemas {
		schema.Properties = map[string]*jsonschema.Schema{}
		schema.AdditionalProperties = &jsonschema.Schema{Not: new(jsonschema.Schema)}
		for name := range schema.Defs {
			schema.Properties[name] = &jsonschema.Schema{Ref: "#/$defs/" + name}
		}
		for name := range schema.Definitions {
			schema.Properties[name] = &jsonschema.Schema{Ref: "#/definitions/" + name}
		}
		if resolved[version], err = schema.Resolve(nil); err != nil {
			t.Fatal(err)
		}
		if resolved[version].Validate(map[string]any{"CallToolResult": map[string]any{}}) == nil {
			t.Fatalf("the schema of %s takes a result with no content", version)
		}
	}
	for _, version := range []string{"2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", statelessVersion} {
		all = append(all, specification{version, resolved[max(version, "2025-03-26")]})
	}
	return all
}

// check validates a value against one of the specification's definitions.
func (s specification) check(t *testing.T, definition, value string) {
	t.Helper()
	var instance any
	if err := json.Unmarshal([]byte(value), &instance); err != nil {
		t.Fatalf("%v: %.200s", err, value)
	}
	if err := s.schema.Validate(map[string]any{definition: instance}); err != nil {
		t.Errorf("not a valid %s: %.300s\n%.400v", definition, value, err)
	}
}

// send makes a request as a client of this version does. Members are those of its params, each ending in a comma.
func (s specification) send(c *harness.Client, method, name, members string, headers ...string) *harness.Response {
	if s.version >= "2025-06-18" {
		headers = append(headers, "MCP-Protocol-Version", s.version)
	}
	if s.version == statelessVersion {
		headers = append(headers, "Mcp-Method", method, "Mcp-Name", name)
		members += `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	}
	return c.Post(harness.Message(1, method, "{"+strings.TrimSuffix(members, ",")+"}"), headers...)
}

func TestEveryReplyFitsItsVersionsSchema(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/long", harness.Page(200, "text/plain", strings.Repeat("word ", 20_000)))
	site.Handle("/image", harness.Page(200, "image/gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;"))
	for _, spec := range specifications(t) {
		for _, transport := range launch.Transports[:2] {
			t.Run(spec.version+" "+transport.Name, func(t *testing.T) {
				t.Parallel()
				server := transport.Start(t, launch.Env(t, mockapi.Start(t, site)))
				checkResults(t, spec, server.Client)
				checkErrors(t, spec, server)
			})
		}
	}
}

func checkResults(t *testing.T, spec specification, c *harness.Client) {
	ask := func(definition, method, name, members string) json.RawMessage {
		t.Helper()
		reply := spec.send(c, method, name, members)
		spec.check(t, "JSONRPCMessage", reply.Body)
		spec.check(t, definition, string(reply.Result))
		return reply.Result
	}
	call := func(tool, arguments string) json.RawMessage {
		t.Helper()
		return ask("CallToolResult", "tools/call", tool, fmt.Sprintf(`"name":%q,"arguments":%s,`, tool, arguments))
	}
	if spec.version == statelessVersion {
		ask("DiscoverResult", "server/discover", "", "")
	} else {
		ask("InitializeResult", "initialize", "", `"protocolVersion":"`+spec.version+`","capabilities":{},"clientInfo":{"name":"test","version":"1"},`)
		ask("EmptyResult", "ping", "", "")
	}
	ask("ListToolsResult", "tools/list", "", "")
	ask("ListPromptsResult", "prompts/list", "", "")
	ask("ListResourcesResult", "resources/list", "", "")
	ask("ListResourceTemplatesResult", "resources/templates/list", "", "")
	ask("GetPromptResult", "prompts/get", "extract_article", `"name":"extract_article","arguments":{"url":"https://example.com/"},`)
	call("foura_read", harness.Target("foura_read", launch.Site+"/image"))
	call("foura_read", harness.Target("foura_read", launch.Site+"/missing"))

	for _, more := range []string{"", `"returnBuffer":true,`} {
		stored := call("foura_single", harness.Target("foura_single", launch.Site+"/long", `"offload_large":true,`, more))
		uri, hasLink := harness.Lookup(stored, "structuredContent.offloaded_resource_uri"), harness.Lookup(stored, "content.1.type") == "resource_link"
		if hasLink != (spec.version >= "2025-06-18") || !strings.Contains(harness.Lookup(stored, "content.0.text"), uri) {
			t.Errorf("the link or the URI is wrong for this version: %.300s", stored)
		}
		ask("ReadResourceResult", "resources/read", uri, fmt.Sprintf(`"uri":%q,`, uri))
	}
}

func checkErrors(t *testing.T, spec specification, server *launch.Server) {
	const missing = "foura-mcp://payload/00000000-0000-4000-8000-000000000000"
	missingCode := -32002
	if spec.version == statelessVersion {
		missingCode = -32602
	}
	replies := map[*harness.Response]int{
		spec.send(server.Client, "resources/read", missing, fmt.Sprintf(`"uri":%q,`, missing)): missingCode,
		spec.send(server.Client, "tools/call", "none", `"name":"none",`):                       -32602,
		spec.send(server.Client, "no/such", "", ""):                                            -32601,
	}
	if server.Pipe == nil {
		replies[spec.send(server.As("stranger"), "tools/list", "", "")] = -32001
		replies[spec.send(server.Client, "tools/list", "", "", "Host", "elsewhere.test")] = -32000
		replies[spec.send(server.Client, "tools/list", "", "", "Origin", "https://elsewhere.test")] = -32000
	}
	for reply, code := range replies {
		if spec.check(t, "JSONRPCMessage", reply.Body); reply.Error == nil || reply.Error.Code != code || string(reply.ID) != "1" {
			t.Errorf("want error %d for id 1, got %.300s", code, reply.Body)
		}
	}

	// The older schemas have no form for an error whose id cannot be known. JSON-RPC's is null.
	unreadable := server.Post("{", "MCP-Protocol-Version", spec.version)
	if spec.version >= "2025-11-25" {
		spec.check(t, "JSONRPCMessage", unreadable.Body)
	} else if string(unreadable.ID) != "null" {
		t.Errorf("got %s", unreadable.Body)
	}
}
