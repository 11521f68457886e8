package clients

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

// inspector runs the Inspector's command line once for each request.
func inspector(t *testing.T, to endpoint, version string) requester {
	args := []string{to.URL, "--header", "Authorization: Bearer " + to.Token, "--stored-auth-only"}
	if to.URL == "" {
		args = []string{to.Command, "stdio"}
		for _, variable := range to.Env {
			args = append(args, "-e", variable)
		}
	}
	era := map[string]string{handshakeEra: "legacy", statelessEra: "modern"}[version]
	args = append(args, "--protocol-era", era, "--format", "json", "--connect-timeout", "0")
	inspectorCLI.start(t)

	return func(method string, p params) (json.RawMessage, error) {
		request := []string{"--method", method, "--tool-name", p.Name, "--tool-args-json", string(p.Arguments)}
		if method == "tools/list" {
			request = []string{"--method", method, "--strict"}
		}
		ended, err := inspectorCLI.run(slices.Concat(args, request)...)
		if err != nil {
			return nil, err
		}

		const toolFailed = 5
		result, want := json.RawMessage(harness.Lookup([]byte(ended.Stdout), "result")), 0
		if harness.Lookup(result, "isError") == "true" {
			want = toolFailed
		}
		// The strict check only prints its warnings.
		if ended.Status != want || method == "tools/list" && ended.Stderr != "" {
			return nil, fmt.Errorf("status %d: %s %.300s", ended.Status, ended.Stderr, ended.Stdout)
		}
		return result, nil
	}
}

// Each call connects anew, so each transport meets each code once, in one era and from one tool,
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
