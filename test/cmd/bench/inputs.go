package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const kilobyte, megabyte = 1000, 1000 * 1000

// sampleHTML is real HTML that every machine with Go has.
type sampleHTML string

func goDocumentation() (sampleHTML, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return "", fmt.Errorf("go env GOROOT: %w", err)
	}
	var pages strings.Builder
	for _, name := range []string{"go_spec.html", "go_mem.html", "asm.html"} {
		content, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "doc", name))
		if err != nil {
			return "", err
		}
		// The files lack the frame that Go's site puts around them.
		const frame = `<!doctype html><html lang="en"><head><title>%s</title></head><body><main>%s</main></body></html>`
		fmt.Fprintf(&pages, frame, name, content)
	}
	return sampleHTML(pages.String()), nil
}

func (h sampleHTML) cut(size int) string { return fit(string(h), size) }

var notProse = regexp.MustCompile(`<[^>]*>|&\w+;|[^A-Za-z.]`)

// words returns the sample's words, which need no escaping in any format.
func (h sampleHTML) words() prose {
	return strings.Fields(notProse.ReplaceAllString(string(h), " "))
}
