package clients

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

// A script is a Node program that answers each line of JSON with another. Loading a client and warming it up take
// far longer than using it, so one process serves every test, an exchange at a time.
type script struct {
	args, env []string

	mu      sync.Mutex
	program *exec.Cmd
	in      io.WriteCloser
	answers *json.Decoder
	stderr  harness.Buffer
	home    string
}

var (
	bridge         = &script{args: []string{"bridge.mjs"}}
	conformanceCLI = &script{args: []string{"commands.mjs", "conformance"}}
	// It must not use the user's keychain.
	inspectorCLI = &script{args: []string{"commands.mjs", "inspector"}, env: []string{"MCP_INSPECTOR_SECRET_STORE=memory"}}
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // Some tests then wait for a script while others work.
	status := m.Run()
	if err := errors.Join(bridge.stop(), conformanceCLI.stop(), inspectorCLI.stop()); err != nil {
		fmt.Println(err)
		status = 1
	}
	os.Exit(status)
}

// start runs the program unless it is running.
func (s *script) start(t *testing.T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.program != nil {
		return
	}
	program := launch.NodeCommand(context.Background(), t, s.args...)
	home, err := os.MkdirTemp("", "home")
	program.Env, program.Stderr = slices.Concat(program.Env, s.env, []string{"HOME=" + home}), &s.stderr
	in, inErr := program.StdinPipe()
	out, outErr := program.StdoutPipe()
	if err := errors.Join(err, inErr, outErr, program.Start()); err != nil {
		t.Fatal(err)
	}
	s.program, s.in, s.answers, s.home = program, in, json.NewDecoder(out), home
}

func (s *script) exchange(request, answer any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.killIfHung().Stop()
	return errors.Join(json.NewEncoder(s.in).Encode(request), s.answers.Decode(answer))
}

func (s *script) killIfHung() *time.Timer {
	return time.AfterFunc(2*launch.Patience, func() { _ = s.program.Process.Kill() })
}

func (s *script) stop() error {
	if s.program == nil {
		return nil
	}
	defer os.RemoveAll(s.home)
	defer s.killIfHung().Stop()
	s.in.Close()
	defer func() {
	}()
	if err := s.program.Wait(); err != nil {
		log := s.stderr.String()
		return fmt.Errorf("%s ended with %w: %s", s.args, err, log[max(0, len(log)-3000):])
	}
	return nil
}

// An outcome is how one run of a command ended.
type outcome struct {
	Status         int
	Stdout, Stderr string
}

// run runs a command of commands.mjs.
func (s *script) run(args ...string) (ended outcome, err error) {
	err = s.exchange(args, &ended)
	return ended, err
}

// A connection is what bridge.mjs needs to connect a client.
type connection struct {
	SDK      int      `json:"sdk"`
	Version  string   `json:"version"`
	Endpoint endpoint `json:"endpoint"`
}

// askBridge has the client of that name do something.
func askBridge[Params any](client, method string, p Params) (json.RawMessage, error) {
	request := struct {
		Client string `json:"client"`
		Method string `json:"method"`
		Params Params `json:"params"`
	}{client, method, p}
	var answer struct {
		Result json.RawMessage
		Error  string
	}
	if err := bridge.exchange(request, &answer); err != nil {
		return nil, err
	}
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	return answer.Result, nil
}

// typeScript connects with that major version of the TypeScript SDK.
func typeScript(major int) connector {
	return func(t *testing.T, to endpoint, version string) requester {
		bridge.start(t)
		if _, err := askBridge(t.Name(), "connect", connection{major, version, to}); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if _, err := askBridge(t.Name(), "close", params{}); err != nil {
				t.Errorf("closing the client: %v", err)
			}
		})
		return func(method string, p params) (json.RawMessage, error) { return askBridge(t.Name(), method, p) }
	}
}
