package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

// typeScript connects with that major version of the TypeScript SDK.
func typeScript(major int) connector {
	return func(t *testing.T, to endpoint, version string) requester {
		where, _ := json.Marshal(to)
		bridge := launch.Node(t, "bridge.mjs", fmt.Sprintf(`{"sdk":%d,"version":%q,"endpoint":%s}`, major, version, where))
		stderr := new(harness.Buffer)
		bridge.Stderr = stderr
		in, inErr := bridge.StdinPipe()
		out, outErr := bridge.StdoutPipe()
		if err := errors.Join(inErr, outErr, bridge.Start()); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			in.Close()
			if err := bridge.Wait(); err != nil {
				t.Errorf("the client ended with %v: %s", err, stderr)
			}
		})
		requests, answers := json.NewEncoder(in), json.NewDecoder(out)
		return func(method string, p params) (json.RawMessage, error) {
			request := struct {
				Method string `json:"method"`
				Params params `json:"params"`
			}{method, p}
			var answer struct {
				Result json.RawMessage
				Error  string
			}
			if err := errors.Join(requests.Encode(request), answers.Decode(&answer)); err != nil {
				return nil, err
			}
			if answer.Error != "" {
				return nil, errors.New(answer.Error)
			}
			return answer.Result, nil
		}
	}
}
