package main

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

// A shell runs programs with only the variables that a test gives it.
type shell struct {
	t     *testing.T
	env   []string
	dir   string
	input io.Reader
}

// newShell starts with every remote address on a closed loopback port.
func newShell(t *testing.T) shell {
	return shell{t: t, dir: t.TempDir(), env: []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"),
		"AWS_ENDPOINT_URL=http://127.0.0.1:1", "AWS_EC2_METADATA_DISABLED=true", "FOURA_API_BASE=http://127.0.0.1:1",
		"FOURA_MCP_ALLOWED_NETWORKS=127.0.0.1"}}
}

// newAccount returns a shell that reaches a local AWS, and the stage that is this test's own.
func newAccount(t *testing.T) (_ shell, _ *localaws.AWS, stage string) {
	aws := localaws.Start(t)
	return newShell(t).with(aws.Env()...).with("FOURA_MCP_SSM_PREFIX=" + aws.Prefix), aws, strings.TrimPrefix(aws.Prefix, "/foura-mcp/")
}

func (s shell) with(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

func (s shell) piping(input string) shell {
	s.input = strings.NewReader(input)
	return s
}

func (s shell) in(dir string) shell {
	s.dir = dir
	return s
}

type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr harness.Buffer
}

func (s shell) command(program string, args ...string) *process {
	ctx, cancel := context.WithTimeout(s.t.Context(), 8*time.Minute) // Enough for a first build.
	s.t.Cleanup(cancel)
	p := &process{Cmd: exec.CommandContext(ctx, program, args...), t: s.t}
	p.Env, p.Dir, p.Stdin, p.Stdout, p.Stderr = s.env, s.dir, s.input, &p.stdout, &p.stderr
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	if err := p.Start(); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = p.Wait() }) // The test's context has ended it by then.
	return p
}

func (s shell) start(args ...string) *process {
	s.t.Helper()
	return s.command(testenv.Command(s.t), args...).start()
}

func (s shell) run(args ...string) *process { return s.start(args...).wait() }

func (s shell) runProgram(program string, args ...string) *process {
	return s.command(program, args...).start().wait()
}

func (p *process) wait() *process {
	_ = p.Wait() // Callers look at the exit code.
	return p
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) output() string { return p.stdout.String() + p.stderr.String() }

// passes wants exit code 0, and each text on standard output.
func (p *process) passes(texts ...string) *process {
	p.t.Helper()
	return p.exits(0, p.stdout.String(), texts)
}

// fails wants exit code 1, and each text on either stream.
func (p *process) fails(texts ...string) *process {
	p.t.Helper()
	return p.exits(1, p.output(), texts)
}

func (p *process) exits(code int, output string, texts []string) *process {
	p.t.Helper()
	if p.ProcessState.ExitCode() != code {
		p.t.Fatalf("%q: %v, want code %d:\n%.3000s", p.Args[1:], p.ProcessState, code, p.output())
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			p.t.Errorf("%q did not print %q:\n%.3000s", p.Args[1:], text, p.output())
		}
	}
	return p
}

func (p *process) omits(texts ...string) *process {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.output(), text) {
			p.t.Errorf("%q printed %q:\n%.3000s", p.Args[1:], text, p.output())
		}
	}
	return p
}

// find waits for a pattern in the output, and returns its group.
func (p *process) find(pattern string) string {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(p.output()); match != nil {
			return match[len(match)-1]
		}
	}
	p.t.Fatalf("%q did not print %s:\n%s", p.Args[1:], pattern, p.output())
	return ""
}

func (p *process) url() string   { return p.find(`URL: +(\S+)\n`) }
func (p *process) token() string { return p.find(`Token: +(\S+)\s`) }

func (s shell) serve() *process { return s.start("serve", "--port", "0") }

// heldSite keeps one request waiting until release is closed.
func heldSite(t *testing.T) (url string, arrived, release chan struct{}) {
	arrived, release = make(chan struct{}), make(chan struct{})
	return harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		select {
		case <-release:
			_, _ = io.WriteString(w, "worth the wait")
		case <-r.Context().Done():
		}
	})), arrived, release
}

const (
	direct  = "FOURA_MCP_BACKEND=direct"
	article = `<!doctype html><title>Tides</title><nav><a href="/about">About us</a></nav>` +
		`<article><h1>Tides</h1><p>The moon pulls the sea twice a day, and the <b>spring tide</b> follows the full moon.</p></article>`
)

func articleSite(t *testing.T) string {
	return harness.Serve(t, harness.Page(http.StatusOK, "text/html", article))
}
