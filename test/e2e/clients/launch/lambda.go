package launch

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/test/fake/emulator"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// wrapper notes the function's process id, which the emulator keeps to itself.
const wrapper = "#!/bin/sh\necho $$ >>\"$0.pids\"\nexec \"$BOOTSTRAP\"\n"

// Lambda runs the function in AWS's emulator, behind a stand-in for its URL.
// The test fails if the emulator ever has to start the function again.
func Lambda(t testing.TB, env []string) *Server {
	t.Helper()
	program, script := testenv.Program(t, emulator.Program), filepath.Join(t.TempDir(), "bootstrap")
	if err := os.WriteFile(script, []byte(wrapper), 0o700); err != nil {
		t.Fatal(err)
	}
	s := newServer(t, "")
	env = append(slices.Clip(env), "BOOTSTRAP="+testenv.Bootstrap(t), "AWS_LAMBDA_FUNCTION_MEMORY_SIZE="+strconv.Itoa(testenv.LambdaMemory()))
	function, err := emulator.Start(program, script, env, s.Log)
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(harness.FunctionURL(function.Invoke))
	s.URL = front.URL + "/mcp"
	t.Cleanup(func() {
		if pids, _ := os.ReadFile(script + ".pids"); bytes.Count(pids, []byte("\n")) > 1 {
			t.Error("the function crashed or timed out, and was started again")
		}
		function.Stop()
		front.Close()
	})

	// The first event starts the process. This one loads no settings.
	s.Do(http.MethodGet, front.URL+"/healthz", "")
	pids, _ := os.ReadFile(script + ".pids")
	pid, err := strconv.Atoi(strings.TrimSpace(string(pids)))
	if err == nil {
		s.Process, err = os.FindProcess(pid)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}
