// Package pipe talks to a stdio MCP server, one request at a time.
package pipe

import (
	"bufio"
	"cmp"
	"io"
	"os/exec"
	"time"
)

// Hello is the parameters of an initialize request.
const Hello = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"comparison","version":"1"}}`

// Patience is how long a server may take over one request.
const Patience = 2 * time.Minute

// A Pipe is a server's standard input and output.
type Pipe struct {
	in    io.WriteCloser
	out   io.ReadCloser
	lines *bufio.Scanner
}

// To connects to a command that has not started yet.
func To(command *exec.Cmd) (*Pipe, error) {
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(out)
	lines.Buffer(make([]byte, 64<<10), 256<<20)
	return &Pipe{in: in, out: out, lines: lines}, nil
}

// Exchange sends a line, with its line break, and returns the next. That is valid until the next call.
func (p *Pipe) Exchange(line []byte) ([]byte, error) {
	defer time.AfterFunc(Patience, func() { p.out.Close() }).Stop()
	if _, err := p.in.Write(line); err != nil {
		return nil, err
	}
	if !p.lines.Scan() {
		return nil, cmp.Or(p.lines.Err(), io.ErrUnexpectedEOF)
	}
	return p.lines.Bytes(), nil
}
