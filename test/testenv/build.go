package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// root is found at the start, since a test may change its folder. A source file's own path would not do under -trimpath.
var root = func() string {
	folder, _ := os.Getwd()
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
	}
	return folder
}()

// Root is the checkout's folder.
func Root() string { return root }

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
	command   = sync.OnceValues(func() (string, error) { return build("cmd/foura-mcp") })
	bootstrap = sync.OnceValues(func() (string, error) { return build("functions/mcp") })
)

// Command returns the path of foura-mcp, built from the checkout.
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

// build finds a program in TEST_PROGRAMS, where the Makefile builds it once for all packages. Under a plain `go test`
// it builds under bin, where the go command leaves a program alone if it is up to date.
// Packages are tested at the same time, so each then has its own folder.
func build(pkg string) (string, error) {
	name := filepath.Base(pkg)
	if folder := os.Getenv("TEST_PROGRAMS"); folder != "" {
		path := filepath.Join(folder, name)
		_, err := os.Stat(path) // This also tells `go test` that a cached result depends on the program.
		return path, err
	}
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	path := filepath.Join(Root(), "bin", "test", filepath.Base(here), name)
	compile := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-tags", "lambda.norpc", "-o", path, "./"+pkg)
	compile.Dir = Root()
	if output, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return path, nil
}
