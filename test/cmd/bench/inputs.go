package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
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
		fmt.Fprintf(&pages, `<!doctype html><html lang="en"><head><title>%s</title></head><body><main>%s</main></body></html>`, name, content)
	}
	return sampleHTML(pages.String()), nil
}

// cut repeats the sample as often as it takes, and returns the first size bytes.
func (h sampleHTML) cut(size int) string {
	return prefix(strings.Repeat(string(h), size/len(h)+1), size)
}

// prefix cuts text between characters.
func prefix(text string, size int) string {
	return strings.ToValidUTF8(text[:min(size, len(text))], "")
}

// nonASCII turns the letters outside tags into Cyrillic and Chinese, of two and three bytes.
func nonASCII(page string) string {
	inTag := false
	return prefix(strings.Map(func(r rune) rune {
		switch inTag = r == '<' || inTag && r != '>'; {
		case inTag || r > unicode.MaxASCII || !unicode.IsLetter(r):
			return r
		case r < 'n':
			return '一' + r
		}
		return 'а' + r - 'a'
	}, page), len(page))
}

var notProse = regexp.MustCompile(`<[^>]*>|&\w+;|[^A-Za-z.]`)

// words returns the sample's words, which need no escaping in any format.
func (h sampleHTML) words() []string {
	return strings.Fields(notProse.ReplaceAllString(string(h), " "))
}

// records makes a JSON list of small objects, of about this size.
func records(words []string, size int) document {
	type record struct {
		ID     int      `json:"id"`
		Name   string   `json:"name"`
		Price  float64  `json:"price"`
		Active bool     `json:"active"`
		Tags   []string `json:"tags"`
	}
	var list bytes.Buffer
	encoder := json.NewEncoder(&list)
	encoder.SetEscapeHTML(false)
	for i, separator := 0, "["; list.Len() < size; i, separator = i+1, "," {
		list.WriteString(separator)
		at := 4 * i % (len(words) - 4)
		_ = encoder.Encode(record{i, words[at], float64(i) / 4, i%3 == 0, words[at+1 : at+4]}) // Nothing in it can fail.
		list.Truncate(list.Len() - len("\n"))
	}
	return document{"application/json", list.String() + "]"}
}
