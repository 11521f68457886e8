package main

import (
	"bytes"
	"context"
	"errors"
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

	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/fake/emulator"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const functionURL = "https://" + harness.FunctionHost + "/mcp"

// bootstrap notes the function's process id, which the emulator keeps to itself.
const bootstrap = "#!/bin/sh\necho $$ >\"$0.pid\"\nexec \"$FUNCTION\"\n"

// startLambda runs the function in AWS's emulator, which starts its process at the first event.
func (b *bench) startLambda(s *server, env []string, log io.Writer) error {
	program, err := exec.LookPath(emulator.Program)
	if err != nil {
		return fmt.Errorf("%w %s, which make bench installs", errMissing, emulator.Program)
	}
	script := filepath.Join(s.folder, "bootstrap")
	if err := os.WriteFile(script, []byte(bootstrap), 0o700); err != nil {
		return err
	}
	function, err := emulator.Start(program, script, slices.Concat(b.awsEnv, env, []string{
		"FUNCTION=" + filepath.Join(b.folder, "mcp"), "AWS_LAMBDA_FUNCTION_MEMORY_SIZE=" + strconv.Itoa(testenv.LambdaMemory())}), log)
	if err != nil {
		return err
	}
	front := withHost{harness.FunctionURL(function.Invoke)}
	s.started, s.stop = time.Now(), function.Stop
	s.connect = func() (link, error) { return lambdaLink{front, s.credential}, nil }
	s.signIn = func() (string, error) {
		answer := oauthclient.New(functionURL, front).SignIn(s.credential)
		if answer.AccessToken == "" {
			return "", errors.New("signing in ended with " + answer.String())
		}
		return answer.AccessToken, nil
	}
	s.pid = func() int {
		text, _ := os.ReadFile(script + ".pid") // Without it, reading the process's figures fails.
		pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		return pid
	}
	return nil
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
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, functionURL, bytes.NewReader(message))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + l.credential}, "Content-Type": {"application/json"}, "Mcp-Protocol-Version": {protocolVersion}}
	response, err := l.front.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func (lambdaLink) close() {}
