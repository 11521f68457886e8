package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Root is the checkout's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// LambdaMemory is what the template gives the function, in MiB.
func LambdaMemory() (size int) {
	template, _ := os.ReadFile(filepath.Join(Root(), "template.yaml"))
	_, value, _ := strings.Cut(string(template), "MemorySize:")
	if _, err := fmt.Sscan(value, &size); err != nil {
		panic("the template gives no MemorySize")
	}
	return size
}

var (
	command   = sync.OnceValues(func() (string, error) { return build("cmd/foura-mcp", "foura-mcp") })
	bootstrap = sync.OnceValues(func() (string, error) { return build("functions/mcp", "bootstrap") })
)

// Command builds foura-mcp, once for all the tests of a package, and returns its path.
func Command(t testing.TB) string { return built(t, command) }

// Bootstrap does the same for the Lambda function.
func Bootstrap(t testing.TB) string { return built(t, bootstrap) }

func built(t testing.TB, build func() (string, error)) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build writes under bin, where the go command leaves a program alone if it is up to date.
// Packages are tested at the same time, so each has its own folder.
func build(pkg, name string) (string, error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	path := filepath.Join(Root(), "bin", "test", filepath.Base(here), name)
	compile := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-tags", "lambda.norpc", "-o", path, "./"+pkg)
	compile.Dir = Root()
	if output, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return path, nil
}
