//go:build linux

// Ours converts pages for the benchmark as convert.mjs does, with this project's converter.
// The benchmark also builds it inside an earlier release, so it may use only what that has too.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"runtime/debug"
	"syscall"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
)

func main() {
	debug.SetGCPercent(memory.GCPercent) // As in the server.
	for pages, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); pages.More(); {
		var page struct {
			URL, HTML string
			IsScored  bool
		}
		if err := pages.Decode(&page); err != nil {
			log.Fatal(err)
		}
		source, options := []byte(page.HTML), document.Options{URL: page.URL}
		start := cpuNanoseconds()
		markdown, err := html.FromHTML(context.Background(), source, options)
		answer := struct {
			Nanoseconds    int64
			Markdown, Text string
		}{Nanoseconds: cpuNanoseconds() - start, Markdown: string(markdown.Text)}
		if err == nil && page.IsScored {
			var text document.Result
			options.Format = document.Text
			text, err = html.FromHTML(context.Background(), source, options)
			answer.Text = string(text.Text)
		}
		if err := errors.Join(err, answers.Encode(answer)); err != nil {
			log.Fatal(err)
		}
	}
}

func cpuNanoseconds() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
	return usage.Utime.Nano() + usage.Stime.Nano()
}
