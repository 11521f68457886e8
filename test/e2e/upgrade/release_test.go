// Package upgrade stores what users store with each earlier release, and opens it with today's code.
package upgrade

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"foura-mcp/test/testenv"
)

// The commits of 0.1.0 and 0.2.0.
const (
	firstRelease  = "4159f66cf7516c00af377fb4d8ef31d32436e816"
	secondRelease = "4dc87901f34e98c55a6b1ec224dc90f97e11c3bc"
)

// run runs a program, and returns its output. A nil env means the test's own.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, env
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", filepath.Base(program), strings.Join(args, " "), err, output)
	}
	return string(output)
}

// buildRelease builds a commit's command from this repository's history. The program is kept, since its source cannot change.
func buildRelease(t *testing.T, commit string) string {
	root := testenv.Root()
	program := filepath.Join(root, "bin", "test", "upgrade", commit)
	if _, err := os.Stat(program); err == nil {
		return program
	}
	git := testenv.Program(t, "git")
	if exec.Command(git, "-C", root, "cat-file", "-e", commit).Run() != nil {
		// CI may well be given a shallow clone or an export. A whole clone without the commit means that it was lost.
		shallow, _ := exec.Command(git, "-C", root, "rev-parse", "--is-shallow-repository").Output()
		if os.Getenv("CI") == "true" && string(shallow) == "false\n" {
			t.Fatalf("the history has no commit %s", commit)
		}
		t.Skip("needs the git history back to 0.1.0, which `git fetch --unshallow` gets")
	}
	source := t.TempDir()
	archive := filepath.Join(source, "source.tar")
	run(t, root, nil, git, "archive", "--output", archive, commit)
	run(t, source, nil, testenv.Program(t, "tar"), "-xf", archive)
	// Built as `make build` is, it shares the libraries in Go's cache, and is found there itself from any folder.
	// Optimising would only make the build slower.
	run(t, source, append(os.Environ(), "CGO_ENABLED=0"), "go", "build", "-trimpath", "-buildvcs=false",
		"-gcflags=foura-mcp/...=-N -l -dwarf=false", "-ldflags=-s -w", "-o", program, "./cmd/foura-mcp")
	return program
}
