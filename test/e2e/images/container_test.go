//go:build images

package images

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"foura-mcp/test/harness"
)

// An image is a target of the Dockerfile, as ./build made it.
type image struct {
	root   string
	config struct {
		User                 string
		Env, Entrypoint, Cmd []string
		Volumes              map[string]struct{}
		Healthcheck          struct{ Test []string }
	}
}

func run(t *testing.T, args ...string) string {
	t.Helper()
	var complaint bytes.Buffer
	command := exec.Command(args[0], args[1:]...)
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args, err, &complaint)
	}
	return strings.TrimSpace(string(output))
}

func mount(t *testing.T, target string) *image {
	name := run(t, "buildah", "from", "--pull-never", "localhost/foura-mcp-"+target)
	t.Cleanup(func() { run(t, "buildah", "rm", name) })
	i := &image{root: run(t, "buildah", "mount", name)}
	var inspected struct{ Docker struct{ Config any } }
	inspected.Docker.Config = &i.config
	if err := json.Unmarshal([]byte(run(t, "buildah", "inspect", name)), &inspected); err != nil {
		t.Fatal(err)
	}
	return i
}

// noNamespaces is the part of Docker's default seccomp profile that keeps Chromium from its sandbox.
// clone3 hides its flags, so it is reported as missing, and the C library falls back to clone.
var noNamespaces = func() string {
	rules := `{"names":["unshare","setns"],"action":"SCMP_ACT_ERRNO"},
		{"names":["clone3"],"action":"SCMP_ACT_ERRNO","errnoRet":38}`
	for _, flag := range []int{syscall.CLONE_NEWUSER, syscall.CLONE_NEWPID, syscall.CLONE_NEWNET, syscall.CLONE_NEWNS} {
		rules += fmt.Sprintf(`,{"names":["clone"],"action":"SCMP_ACT_ERRNO",
			"args":[{"index":0,"value":%d,"valueTwo":%[1]d,"op":"SCMP_CMP_MASKED_EQ"}]}`, flag)
	}
	return rules
}()

// lambdasRules are a reconstruction from public reports, like the limits in specification.
var lambdasRules = noNamespaces + `,{"names":["prctl","ptrace"],"action":"SCMP_ACT_ERRNO"}`

// specification is for the OCI runtime: a read-only root, no /dev/shm, no capability, 512 MB in /tmp, and 1,024
// files and processes.
const specification = `{"ociVersion":"1.0.2","root":{"path":%q,"readonly":true},
	"process":{"cwd":"/","user":{"uid":%s,"gid":%s},"args":%s,"env":%s,"noNewPrivileges":true,"capabilities":{},
		"rlimits":[{"type":"RLIMIT_NOFILE","soft":1024,"hard":1024},{"type":"RLIMIT_NPROC","soft":1024,"hard":1024}]},
	"mounts":[{"destination":"/proc","type":"proc","source":"proc"},
		{"destination":"/dev","type":"tmpfs","source":"tmpfs","options":["mode=755"]},
		{"destination":"/tmp","type":"tmpfs","source":"tmpfs","options":["mode=1777","size=512m"]}%s],
	"linux":{"namespaces":[{"type":"pid"},{"type":"mount"},{"type":"ipc"}],
		"seccomp":{"defaultAction":"SCMP_ACT_ALLOW","syscalls":[%s]}}}`

// A launch is one run of an image. It shares the test's network.
type launch struct {
	args, env []string
	// binds are this machine's files, by their paths in the container.
	binds   map[string]string
	seccomp string
}

func (i *image) command(t *testing.T, l launch) *exec.Cmd {
	user, group, _ := strings.Cut(i.config.User, ":")
	if user == "" || user == "0" {
		t.Fatal("the image runs as root")
	}
	mounts := ""
	for inside, outside := range l.binds {
		mounts += fmt.Sprintf(`,{"destination":%q,"type":"bind","source":%q,"options":["bind"]}`, inside, outside)
	}
	args, _ := json.Marshal(l.args)
	env, _ := json.Marshal(append(l.env, i.config.Env...))
	bundle := t.TempDir()
	text := fmt.Appendf(nil, specification, i.root, user, group, args, env, mounts, l.seccomp)
	if err := os.WriteFile(filepath.Join(bundle, "config.json"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	return exec.Command("runc", "--root", t.TempDir(), "run", "--bundle", bundle, rand.Text())
}

// A container is a launch that serves until it is stopped.
type container struct {
	runtime *exec.Cmd
	log     harness.Buffer
}

func (i *image) start(t *testing.T, l launch, addresses ...string) *container {
	c := &container{runtime: i.command(t, l)}
	c.runtime.Stdout, c.runtime.Stderr = &c.log, &c.log
	if err := c.runtime.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _ = c.stop(syscall.SIGKILL); t.Failed() {
			t.Log(c.log.String())
		}
	})
	for deadline := time.Now().Add(time.Minute); len(addresses) > 0; time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", addresses[0]); err == nil {
			conn.Close()
			addresses = addresses[1:]
		} else if time.Now().After(deadline) || strings.Contains(c.log.String(), "runc run failed") {
			t.Fatal(err)
		}
	}
	return c
}

// processes are those in the container, its first one first.
func (c *container) processes() []int {
	pids := []int{c.runtime.Process.Pid}
	for n := 0; n < len(pids); n++ {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pids[n]))
		for _, list := range lists {
			children, _ := os.ReadFile(list) // A thread may have ended.
			for child := range strings.FieldsSeq(string(children)) {
				pid, _ := strconv.Atoi(child)
				pids = append(pids, pid)
			}
		}
	}
	return pids[1:]
}

// commandLines are those of its processes, one to a line.
func (c *container) commandLines() (text string) {
	for _, pid := range c.processes() {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		text += string(line) + "\n"
	}
	return text
}

// freeze stops every process for a while, as Lambda does between invocations.
func (c *container) freeze(duration time.Duration) {
	pids := c.processes()
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGSTOP)
	}
	time.Sleep(duration)
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGCONT)
	}
}

// stop signals the first process, whose end is that of all.
func (c *container) stop(signal syscall.Signal) error {
	if c.runtime.ProcessState != nil {
		return nil
	}
	if pids := c.processes(); len(pids) > 0 {
		_ = syscall.Kill(pids[0], signal)
	}
	return c.runtime.Wait()
}
