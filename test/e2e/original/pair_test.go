package original_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"foura-mcp/test/e2e/original"
	"foura-mcp/test/e2e/original/pipe"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// target is an address, so that neither server asks DNS. The mock answers for it, and nothing dials it.
const target = "http://" + harness.PublicIP + "/page"

// A pair is both servers on one mock API.
type pair struct {
	api          *mockapi.API
	theirs, ours server
}

// One pair serves every check, since the original takes longer to start than to answer.
func TestBesideTheOriginal(t *testing.T) {
	p := startPair(t)
	for _, check := range []struct {
		name string
		run  func(*testing.T, *pair)
	}{
		{"every argument reaches the API alike", checkEveryArgument},
		{"arguments that we treat differently", checkDifferentArguments},
		{"cookies come back as the browser gave them", checkCookies},
		{"refusals by the API", checkRefusals}, {"errors inside a 200", checkErrorsInsideA200},
		{"successes", checkSuccesses}, {"offload_large", checkOffloading},
		{"prompts", checkPrompts}, {"resources", checkResources}, {"annotations", checkAnnotations},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, p) })
	}
}

func startPair(t *testing.T) *pair {
	t.Helper()
	testenv.Node(t)
	installed, err := original.Find()
	if err != nil {
		t.Fatal(err)
	}
	api := mockapi.Start(t, nil)
	env := func() []string {
		return []string{"FOURA_API_KEY=" + mockapi.Key, "FOURA_MCP_PAYLOADS_DIR=" + t.TempDir()}
	}
	theirs, err := installed.Stdio(api.Base, env()...)
	if err != nil {
		t.Fatal(err)
	}
	ours := exec.Command(testenv.Command(t), "stdio")
	ours.Env = append(env(), "FOURA_API_BASE="+api.Base)
	return &pair{api: api, theirs: start(t, theirs), ours: start(t, ours)}
}

type server struct{ *pipe.Pipe }

func start(t *testing.T, command *exec.Cmd) server {
	t.Helper()
	lines, err := pipe.To(command)
	if err != nil {
		t.Fatal(err)
	}
	log := new(harness.Buffer)
	command.Stderr = log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	s, greeted := server{lines}, false
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait() // Its status says only that it was killed.
		if !greeted {
			t.Logf("%s wrote:\n%s", command, log)
		}
	})
	if name := harness.Lookup(s.ask(t, "initialize", pipe.Hello), "result.serverInfo.name"); name != "foura-mcp" {
		t.Fatalf("%s calls itself %q", command, name)
	}
	greeted = true
	return s
}

// send returns the whole JSON-RPC reply.
func (s server) send(t *testing.T, message string) json.RawMessage {
	t.Helper()
	var line bytes.Buffer
	if err := json.Compact(&line, []byte(message)); err != nil {
		t.Fatalf("%v in %s", err, message)
	}
	reply, err := s.Exchange(append(line.Bytes(), '\n'))
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Clone(reply)
}

func (s server) ask(t *testing.T, method, params string) json.RawMessage {
	t.Helper()
	return s.send(t, harness.Message(1, method, params))
}

func decode[T any](t *testing.T, text json.RawMessage, path string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(harness.Lookup(text, path)), &value); err != nil {
		t.Fatalf("%s: %v in %.300s", path, err, text)
	}
	return value
}
