package clients

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

// converse starts a program that answers each line of JSON with another, until the test ends.
// The function that it returns is not safe for concurrent use.
func converse(t *testing.T, program *exec.Cmd) (exchange func(request, answer any) error) {
	stderr := new(harness.Buffer)
	program.Stderr = stderr
	in, inErr := program.StdinPipe()
	out, outErr := program.StdoutPipe()
	if err := errors.Join(inErr, outErr, program.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		in.Close()
		if err := program.Wait(); err != nil {
			t.Errorf("the client ended with %v: %s", err, stderr)
		}
	})
	requests, answers := json.NewEncoder(in), json.NewDecoder(out)
	return func(request, answer any) error { return errors.Join(requests.Encode(request), answers.Decode(answer)) }
}

// An outcome is how one run of a command ended.
type outcome struct {
	Status         int
	Stdout, Stderr string
}

// loadCommand loads one of the commands in commands.mjs, and returns a function that runs it, one run at a time.
func loadCommand(t *testing.T, name string, env ...string) func(args ...string) (outcome, error) {
	program := launch.Node(t, "commands.mjs", name)
	program.Env = append(program.Env, env...)
	exchange := converse(t, program)
	return func(args ...string) (ended outcome, err error) {
		err = exchange(args, &ended)
		return ended, err
	}
}

// typeScript connects with that major version of the TypeScript SDK.
func typeScript(major int) connector {
	return func(t *testing.T, to endpoint, version string) requester {
		where, _ := json.Marshal(to)
		settings := fmt.Sprintf(`{"sdk":%d,"version":%q,"endpoint":%s}`, major, version, where)
		exchange := converse(t, launch.Node(t, "bridge.mjs", settings))
		return func(method string, p params) (json.RawMessage, error) {
			request := struct {
				Method string `json:"method"`
				Params params `json:"params"`
			}{method, p}
			var answer struct {
				Result json.RawMessage
				Error  string
			}
			if err := exchange(request, &answer); err != nil {
				return nil, err
			}
			if answer.Error != "" {
				return nil, errors.New(answer.Error)
			}
			return answer.Result, nil
		}
	}
}
