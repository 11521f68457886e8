// Package launch runs the built programs, so that tests meet them as a user does.
package launch

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

const (
	// Site passes the address guard without a DNS query. Only the mock API is ever asked for it.
	Site = "http://" + harness.PublicIP
	// Patience is how long anything may take, on a loaded machine, before it counts as hung.
	Patience = 2 * time.Minute
)

// Env returns the variables of a server that uses api. Those in more win.
func Env(t testing.TB, api *mockapi.API, more ...string) []string {
	return append([]string{"FOURA_API_BASE=" + api.Base, "FOURA_API_KEY=" + mockapi.Key,
		"FOURA_MCP_TOKENS=tester:" + harness.Token + ",other:" + harness.OtherToken,
		"FOURA_MCP_PAYLOADS_DIR=" + t.TempDir()}, more...)
}

// A Transport is one way to run the server.
type Transport struct {
	Name  string
	Start func(t testing.TB, env []string) *Server
}

// The ways there are.
var (
	OnServe    = Transport{"serve", Serve}
	OnStdio    = Transport{"stdio", Stdio}
	OnLambda   = Transport{"lambda", Lambda}
	Transports = []Transport{OnServe, OnStdio, OnLambda}
)

// A Server is a running program, and a client for it. It is stopped when the test ends.
type Server struct {
	*harness.Client
	Log     *harness.Buffer
	Process *os.Process
	// Pipe is set for stdio.
	Pipe *Pipe
	// Exited gives the exit status of serve or stdio.
	Exited <-chan int
}

func newServer(t testing.TB, url string) *Server {
	s := &Server{Client: harness.NewClient(t, url), Log: new(harness.Buffer)}
	s.HTTP.(*http.Transport).ResponseHeaderTimeout = Patience
	t.Cleanup(func() {
		if log := s.Log.String(); t.Failed() {
			t.Logf("the end of the server's log:\n%s", log[max(0, len(log)-1500):])
		}
	})
	return s
}

func (s *Server) run(t testing.TB, command *exec.Cmd, env []string) {
	t.Helper()
	command.Env, command.Stderr = env, s.Log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan int, 1)
	go func() {
		_ = command.Wait() // The status says all that matters.
		exited <- command.ProcessState.ExitCode()
		close(exited)
	}()
	s.Process, s.Exited = command.Process, exited
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-exited
	})
}

var welcome = regexp.MustCompile(`(http://127\.0\.0\.1:\d+/mcp)\s`)

// Serve runs `foura-mcp serve`.
func Serve(t testing.TB, env []string) *Server {
	t.Helper()
	return ServeWith(t, testenv.Command(t), env)
}

// ServeWith is Serve for another build of the program.
func ServeWith(t testing.TB, program string, env []string) *Server {
	t.Helper()
	s := newServer(t, "")
	command := exec.Command(program, "serve", "--port", "0")
	command.Stdout = s.Log
	s.run(t, command, env)
	Until(t, "serve prints its URL", func() bool { return welcome.MatchString(s.Log.String()) })
	s.URL = welcome.FindStringSubmatch(s.Log.String())[1]
	return s
}

// Send posts a message and returns the reply unread. Unlike Post, it suits any goroutine and any size.
// Headers alternate names and values.
func (s *Server) Send(ctx context.Context, message io.Reader, headers ...string) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, message)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.HTTP.RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

// Logged reports whether the server has written text.
func (s *Server) Logged(text string) bool { return strings.Contains(s.Log.String(), text) }

// Until waits for a condition.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	// Asking can be a whole call, so a long wait asks less often.
	const shortestPause, longestPause = 20 * time.Millisecond, 200 * time.Millisecond
	for start := time.Now(); !holds(); time.Sleep(min(shortestPause+time.Since(start)/5, longestPause)) {
		if time.Since(start) > Patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
