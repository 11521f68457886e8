package chromium

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"foura-mcp/test/testenv"
)

// procDir is a process's folder in /proc.
type procDir string

// read returns "" once the process has ended.
func (p procDir) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(string(p), name))
	return string(content)
}

// processesUsing finds Chromium and the janitor, which name dir in their arguments, and all that they started.
func processesUsing(dir string) []procDir {
	all, _ := filepath.Glob("/proc/[0-9]*")
	var found []procDir
	for _, path := range all {
		for p := procDir(path); p != "/proc"; p = p.parent() {
			if strings.Contains(p.read("cmdline"), dir) {
				found = append(found, procDir(path))
				break
			}
		}
	}
	return found
}

func (p procDir) parent() procDir {
	_, after, _ := strings.Cut(p.read("status"), "\nPPid:\t")
	id, _, _ := strings.Cut(after, "\n")
	return procDir(filepath.Join("/proc", id))
}

func awaitEnd(t *testing.T, processes []procDir) {
	t.Helper()
	eventually(t, "the processes are gone", func() bool {
		return !slices.ContainsFunc(processes, func(p procDir) bool { return p.read("cmdline") != "" })
	})
}

func TestCloseEndsCallsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	b := ownBrowser(t, Config{})
	wait := spin(t.Context(), t, b)
	dir := current(b).Dir
	if _, err := os.Stat(filepath.Join(dir, "profile")); err != nil || len(processesUsing(dir)) < 3 {
		t.Fatalf("profile: %v; processes: %v", err, processesUsing(dir))
	}

	processes := processesUsing(dir)
	b.Close()
	if err := wait(); !errors.Is(err, errClosed) {
		t.Errorf("the call in flight gave %v", err)
	}
	if _, err := render(t, b, request(t, html("x"))); !errors.Is(err, errClosed) {
		t.Errorf("a later call gave %v", err)
	}
	awaitEnd(t, processes)
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder: %v", err)
	}
}

// startOwner runs this program again, as a user other than root and with a secret in its
// environment. It returns once that program's Chromium is stuck in a page.
func startOwner(t *testing.T, secret string) (owner *exec.Cmd, tempDir string) {
	testenv.Browser(t)
	// t.TempDir is closed to other users, and too long a path for Chromium's socket.
	tempDir, err := os.MkdirTemp("", "owner")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(tempDir) })
	handler, running := spinningSite()

	owner = exec.CommandContext(t.Context(), "/proc/self/exe")
	owner.Dir, owner.Stderr = "/", t.Output()
	owner.Env = []string{
		"PATH=" + os.Getenv("PATH"), "TMPDIR=" + tempDir, "FOURA_API_KEY=" + secret,
		renderVariable + "=" + request(t, handler).URL,
	}
	if os.Getuid() == 0 {
		const nobody = 65534
		owner.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		err = os.Chown(tempDir, nobody, nobody)
	}
	if err := errors.Join(err, owner.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = owner.Wait() })
	receive(t, "the page runs", running)
	return owner, tempDir
}

func TestChromiumOfAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	const secret = "not-for-the-browser"
	owner, tempDir := startOwner(t, secret)

	t.Run("is sandboxed", func(t *testing.T) {
		var confined int
		for _, p := range processesUsing(tempDir) {
			arguments := p.read("cmdline")
			if strings.Contains(arguments, "--no-sandbox") {
				t.Errorf("started as %s", arguments)
			}
			if strings.Contains(arguments, "--type=renderer") && strings.Contains(p.read("status"), "Seccomp:\t2") {
				confined++
			}
		}
		if confined == 0 {
			t.Error("no renderer is under a system call filter")
		}
	})

	t.Run("inherits no secret", func(t *testing.T) {
		var each []string
		for _, p := range processesUsing(tempDir) {
			each = append(each, p.read("environ"))
		}
		environments := strings.Join(each, "\n")
		// The launcher sets the other variable, which shows whose environment was read.
		if strings.Contains(environments, secret) || !strings.Contains(environments, "XDG_CACHE_HOME=") {
			t.Errorf("the environments are %q", environments)
		}
	})

	t.Run("leaves nothing when its owner is killed", func(t *testing.T) {
		processes := processesUsing(tempDir)
		if err := owner.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		awaitEnd(t, processes)
		if left, err := os.ReadDir(tempDir); err != nil || len(left) > 0 {
			t.Errorf("left %v, error %v", left, err)
		}
	})
}

func TestAPageStartsNoMailProgram(t *testing.T) {
	bin := t.TempDir()
	started := filepath.Join(bin, "started")
	if err := os.WriteFile(filepath.Join(bin, "xdg-email"), []byte("#!/bin/sh\ntouch "+started), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	for body, mustRender := range map[string]bool{
		`<iframe src="mailto:someone@localhost"></iframe>`:       true,
		`<script>location = "mailto:someone@localhost"</script>`: false,
	} {
		// An unguarded Chromium starts one program in its life, and takes a moment to do so.
		req := request(t, html(`<script>setTimeout(() => {}, 500)</script>`+body))
		if _, err := render(t, ownBrowser(t, Config{}), req); mustRender && err != nil {
			t.Errorf("%s gave the error %v", body, err)
		}
		if os.Remove(started) == nil {
			t.Errorf("%s started the mail program", body)
		}
	}
}
