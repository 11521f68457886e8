package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"foura-mcp/test/e2e/original/pipe"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

const clientTokens = "bench:" + harness.Token

// A kind is a program and the way to reach it.
type kind string

const (
	ourLambda      kind = "Lambda"
	ourHTTP        kind = "HTTP"
	ourStdio       kind = "stdio"
	originalHTTP   kind = "Original HTTP"
	originalStdio  kind = "Original stdio"
	previousLambda kind = "Previous Lambda"
	previousHTTP   kind = "Previous HTTP"
)

var ourKinds = []kind{ourLambda, ourHTTP, ourStdio}

// A server is a running process.
type server struct {
	kind    kind
	started time.Time
	// folder holds its log, its state and its stored bodies.
	folder string
	// credential is what each new link sends, over HTTP and to Lambda.
	credential string
	// connect returns a link, which the caller closes.
	connect func() (link, error)
	// pid is known once the server has answered.
	pid  func() int
	stop func()
}

// start runs a server with these variables added. It does not wait for it to be ready.
func (b *bench) start(k kind, env []string) (*server, error) {
	folder, err := os.MkdirTemp(b.folder, "server")
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(folder, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s := &server{kind: k, folder: folder, credential: harness.Token}
	// Of two variables with one name, the later counts.
	env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "FOURA_API_BASE=" + b.apiBase,
		"FOURA_MCP_PAYLOADS_DIR=" + filepath.Join(folder, "payloads")}, env...)
	if k == ourLambda || k == previousLambda {
		return s, b.startLambda(s, env, log)
	}
	command, err := b.command(k)
	if err != nil {
		return nil, err
	}
	command.Env, command.Stderr = append(command.Env, env...), log
	exited := make(chan struct{})
	switch k {
	case ourStdio, originalStdio:
		err = s.overStdio(command)
	case originalHTTP:
		s.credential = mockapi.Key
		fallthrough
	default:
		command.Stdout = log
		err = s.overHTTP(command, exited)
	}
	if err != nil {
		return nil, err
	}
	return s, s.run(command, exited)
}

func (b *bench) binary(k kind, name string) string {
	if k == previousHTTP || k == previousLambda {
		return filepath.Join(b.folder, previousRelease, name)
	}
	return filepath.Join(b.folder, name)
}

func (b *bench) command(k kind) (*exec.Cmd, error) {
	const key = "FOURA_API_KEY=" + mockapi.Key
	command := exec.Command(b.binary(k, "foura-mcp"))
	switch k {
	case originalHTTP:
		return b.original.HTTP(b.apiBase)
	case originalStdio:
		return b.original.Stdio(b.apiBase, key)
	case ourHTTP, previousHTTP:
		command.Args, command.Env = append(command.Args, "serve"), []string{key, "FOURA_MCP_TOKENS=" + clientTokens}
	default:
		command.Args, command.Env = append(command.Args, "stdio"), []string{key}
	}
	return command, nil
}

func (s *server) overStdio(command *exec.Cmd) error {
	lines, err := pipe.To(command)
	s.connect = func() (link, error) { return stdioLink{lines}, nil }
	return err
}

func (s *server) overHTTP(command *exec.Cmd, exited <-chan struct{}) error {
	free, err := listen()
	if err != nil {
		return err
	}
	address := free.Addr().(*net.TCPAddr)
	command.Env = append(command.Env, "PORT="+strconv.Itoa(address.Port))
	s.connect = func() (link, error) { return dialHTTP(address, s.credential, exited) }
	return free.Close()
}

// run starts the command, and closes exited when it ends.
func (s *server) run(command *exec.Cmd, exited chan struct{}) error {
	tie(command)
	s.started = time.Now()
	if err := command.Start(); err != nil {
		return err
	}
	go func() {
		_ = command.Wait() // An early exit shows as a failed call, with the log.
		close(exited)
	}()
	s.pid = func() int { return command.Process.Pid }
	s.stop = func() {
		_ = command.Process.Signal(os.Interrupt)
		defer time.AfterFunc(5*time.Second, func() { _ = command.Process.Kill() }).Stop()
		<-exited
		_ = os.RemoveAll(s.folder) // The whole run's folder goes at the end anyway.
	}
	return nil
}

// blame names the server in an error, and adds the end of its log.
func (s *server) blame(err error) error {
	if err == nil {
		return nil
	}
	log, _ := os.ReadFile(filepath.Join(s.folder, "log"))
	return fmt.Errorf("%s: %w\nits log ends:\n%s", s.kind, err, log[max(0, len(log)-600):])
}

// peakMegabytes is the most memory that the process has had resident.
func (s *server) peakMegabytes() (float64, error) {
	var kibibytes float64
	_, err := fmt.Sscanf(procField(fmt.Sprintf("/proc/%d/status", s.pid()), "VmHWM"), "%f kB", &kibibytes)
	return kibibytes * 1024 / 1e6, s.blame(err)
}

// procField returns a value from a file of "name: value" lines, or "".
func procField(file, name string) string {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
