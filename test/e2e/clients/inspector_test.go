package clients

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

// inspector runs the Inspector's command line once for each request.
func inspector(t *testing.T, to endpoint, version string) requester {
	args := []string{"node_modules/.bin/mcp-inspector", "--cli", to.URL, "--header", "Authorization: Bearer " + to.Token, "--stored-auth-only"}
	if to.URL == "" {
		args = append(args[:2], to.Command, "stdio")
		for _, variable := range to.Env {
			args = append(args, "-e", variable)
		}
	}
	era := map[string]string{handshakeEra: "legacy", statelessEra: "modern"}[version]
	args = append(args, "--protocol-era", era, "--format", "json", "--connect-timeout", "0")
	launch.Node(t) // Skips now, rather than from inside a subtest.

	return func(method string, p params) (json.RawMessage, error) {
		command := launch.Node(t, append(args, "--method", method)...)
		if method == "tools/list" {
			command.Args = append(command.Args, "--strict")
		} else {
			command.Args = append(command.Args, "--tool-name", p.Name, "--tool-args-json", string(p.Arguments))
		}
		command.Env = append(command.Env, "MCP_INSPECTOR_SECRET_STORE=memory") // Not the user's keychain.
		var stderr bytes.Buffer
		command.Stderr = &stderr
		output, _ := command.Output() // A failed tool is a failed command too.

		const toolFailed = 5
		result, want := json.RawMessage(harness.Lookup(output, "result")), 0
		if harness.Lookup(result, "isError") == "true" {
			want = toolFailed
		}
		// The strict check only prints its warnings.
		if command.ProcessState.ExitCode() != want || method == "tools/list" && stderr.Len() > 0 {
			return nil, fmt.Errorf("%v: %s %.300s", command.ProcessState, &stderr, output)
		}
		return result, nil
	}
}

// A call takes about a second, so each transport meets each code once, in one era and from one tool,
// and each scenario is played once.
func TestInspector(t *testing.T) {
	t.Parallel()
	eras := []string{handshakeEra, statelessEra}
	for n := range len(launch.Transports) * len(eras) {
		transport, era := launch.Transports[n/len(eras)], eras[n%len(eras)]
		t.Run(era+"/"+transport.Name, func(t *testing.T) {
			t.Parallel()
			s := open(t, plain, transport, inspector, era)
			for i := n % len(eras); i < len(failures); i += len(eras) {
				t.Run(failures[i].code, func(t *testing.T) { failures[i].meet(t, s, pageTools[(i+n)%len(pageTools)]) })
			}
			for i := n; i < len(plain.scenarios); i += len(launch.Transports) * len(eras) {
				// The Inspector will not call a tool that is not listed.
				if c := plain.scenarios[i]; c.tool != "foura_interact" {
					c.play(t, s)
				}
			}
			meetOddSuccess(t, s, pageTools[n%len(pageTools)])
		})
	}
	for n, kind := range specialSetups {
		client{"inspector", eras[n%len(eras)], inspector}.playOn(t, n, kind)
	}
}
