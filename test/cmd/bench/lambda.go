package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"foura-mcp/test/fake/emulator"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const functionURL = "https://" + harness.FunctionHost + "/mcp"

// bootstrap notes the function's process id, which the emulator keeps to itself.
const bootstrap = "#!/bin/sh\necho $$ >\"$0.pid\"\nexec \"$FUNCTION\"\n"

// startLambda runs the function in AWS's emulator, which starts its process at the first event.
func (b *bench) startLambda(s *server, env []string, log io.Writer) error {
	script := filepath.Join(s.folder, "bootstrap")
	if err := os.WriteFile(script, []byte(bootstrap), 0o700); err != nil {
		return err
	}
	function, err := emulate(script, slices.Concat(b.awsEnv, env, []string{"FUNCTION=" + b.binary(s.kind, "mcp"),
		"AWS_LAMBDA_FUNCTION_MEMORY_SIZE=" + strconv.Itoa(testenv.LambdaMemory())}), log)
	if err != nil {
		return err
	}
	front := withHost{harness.FunctionURL(function.Invoke)}
	s.started, s.stop = time.Now(), function.Stop
	s.connect = func() (link, error) { return lambdaLink{front, s.credential}, nil }
	s.pid = func() int {
		text, _ := os.ReadFile(script + ".pid") // Without it, reading the process's figures fails.
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		return pid
	}
	return nil
}

func emulate(bootstrap string, env []string, log io.Writer) (*emulator.Function, error) {
	program, err := exec.LookPath(emulator.Program)
	if err != nil {
		return nil, fmt.Errorf("%w %s, which make bench installs", errMissing, emulator.Program)
	}
	return emulator.Start(program, bootstrap, env, log)
}

// startBrowserFunction runs that function in an emulator of its own, and returns the variables that lead to it.
func (b *bench) startBrowserFunction() (variables []string, stop func(), err error) {
	env := append([]string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + b.folder}, directEngine...)
	function, err := emulate(filepath.Join(b.folder, "browser"), env, io.Discard)
	if err != nil {
		return nil, nil, err
	}
	endpoint := harness.Serve(untilExit{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		event, _ := io.ReadAll(r.Body) // The function refuses part of one.
		answer, err := function.Invoke(r.Context(), event)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
		_, _ = w.Write(answer)
	}))
	return []string{"FOURA_MCP_BROWSER_FUNCTION=browser", "AWS_ENDPOINT_URL_LAMBDA=" + endpoint}, function.Stop, nil
}

// withHost fills in the Host header, as a network client does.
type withHost struct{ next http.RoundTripper }

func (w withHost) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Host = r.URL.Host
	return w.next.RoundTrip(r)
}

// A lambdaLink sends each request as a Function URL's event. Its elapsed times include the emulator's work.
type lambdaLink struct {
	front      http.RoundTripper
	credential string
}

func (lambdaLink) wrap(message string) []byte { return []byte(message) }

func (l lambdaLink) Exchange(message []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, functionURL,
		bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + l.credential}, "Content-Type": {jsonType},
		"Mcp-Protocol-Version": {protocolVersion}}
	response, err := l.front.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func (lambdaLink) close() {}
