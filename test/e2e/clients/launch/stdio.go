package launch

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/testenv"
)

// A Pipe is the client's end of `foura-mcp stdio`.
type Pipe struct {
	In, Out *os.File
	lines   *bufio.Reader
}

// Stdio runs `foura-mcp stdio`. Its client takes one request at a time.
func Stdio(t testing.TB, env []string) *Server {
	t.Helper()
	stdin, in := pipe(t)
	out, stdout := pipe(t)
	s := newServer(t, "stdio:")
	s.Pipe = &Pipe{In: in, Out: out, lines: bufio.NewReaderSize(out, 1<<20)}
	s.HTTP = s.Pipe
	command := exec.Command(testenv.Command(t), "stdio")
	command.Stdin, command.Stdout = stdin, stdout
	s.run(t, command, env)
	stdin.Close()
	stdout.Close()
	return s
}

func pipe(t testing.TB) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.Close()
		w.Close()
	})
	return r, w
}

// WriteLine sends one message.
func (p *Pipe) WriteLine(message io.Reader) error {
	_ = p.In.SetWriteDeadline(time.Now().Add(Patience))
	_, err := io.Copy(p.In, io.MultiReader(message, strings.NewReader("\n")))
	return err
}

// ReadLine returns the next reply.
func (p *Pipe) ReadLine() ([]byte, error) {
	_ = p.Out.SetReadDeadline(time.Now().Add(Patience))
	return p.lines.ReadBytes('\n')
}

// RoundTrip lets an HTTP client use the pipe.
func (p *Pipe) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := p.WriteLine(r.Body); err != nil {
		return nil, err
	}
	line, err := p.ReadLine()
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(bytes.NewReader(line))}, nil
}
