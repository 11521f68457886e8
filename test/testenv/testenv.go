// Package testenv finds the programs that tests need, and has the plumbing that their stand-ins share.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// LackPrefix starts the message of a test that is skipped for lack of something. The rest names that thing.
const LackPrefix = "not installed: "

// Missing skips a test that lacks something, except in CI, where a skip would hide a gap.
// Name a thing the same way everywhere, since `make test` counts the skips by it.
func Missing(t testing.TB, thing string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s%s, and CI must run every test", LackPrefix, thing)
	}
	t.Skip(LackPrefix + thing)
}

// Program returns the path of a program that a test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// nodeVersion is the major version, or 0 if there is no Node.
var nodeVersion = sync.OnceValue(func() (major int) {
	version, _ := exec.Command("node", "--version").Output()
	_, _ = fmt.Sscanf(string(version), "v%d", &major)
	return major
})

// NodeCache is the variable that has Node keep compiled modules from one start to the next.
func NodeCache() string {
	return "NODE_COMPILE_CACHE=" + filepath.Join(Root(), "bin", "test", "node-cache")
}

// Node returns the path of Node, for a test that also needs the npm packages of its own folder.
func Node(t testing.TB) string {
	t.Helper()
	if nodeVersion() < 22 {
		Missing(t, "Node 22 or later")
	}
	if _, err := os.Stat("node_modules"); err != nil {
		Missing(t, "the tests' npm packages")
	}
	return Program(t, "node")
}
