package signin

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/harness"
)

// A program is a running Node program, which must end once its input does.
type program struct {
	*exec.Cmd
	t      *testing.T
	in     io.Writer
	out    *bufio.Scanner
	output *harness.Buffer
}

func startNode(t *testing.T, args ...string) *program {
	t.Helper()
	p := &program{Cmd: launch.Node(t, args...), t: t, output: new(harness.Buffer)}
	p.Stderr = p.output
	in, inErr := p.StdinPipe()
	out, outErr := p.StdoutPipe()
	if err := errors.Join(inErr, outErr, p.Start()); err != nil {
		t.Fatal(err)
	}
	p.in, p.out = in, bufio.NewScanner(io.TeeReader(out, p.output))
	t.Cleanup(func() {
		// Node saves its compiled modules only if it ends by itself.
		if in.Close(); t.Failed() {
			_ = p.Process.Kill()
		}
		_ = p.Wait() // Its output is what counts.
		if t.Failed() {
			t.Logf("%s printed:\n%s", args[0], p.output)
		}
	})
	return p
}

// line returns the next line of output that has a phrase.
func (p *program) line(phrase string) string {
	p.t.Helper()
	for p.out.Scan() {
		if strings.Contains(p.out.Text(), phrase) {
			return strings.TrimSpace(p.out.Text())
		}
	}
	p.t.Fatalf("the program ended without printing %q", phrase)
	return ""
}

func (p *program) say(line string) { fmt.Fprintln(p.in, line) }
