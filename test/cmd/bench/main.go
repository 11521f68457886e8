// Bench measures this server's speed and memory, beside the original's and other programs', and prints the tables of
// docs/performance.md. It fails only if it cannot run or a reply is wrong, never over a figure.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

	"foura-mcp/test/e2e/original"
)

// folderVariable tells the copy of this program inside the namespace where the binaries are.
const folderVariable = "FOURA_BENCH_FOLDER"

type options struct {
	quick, write bool
	only         *regexp.Regexp
	// pages and documents are folders of real inputs, or empty.
	pages, documents string
}

// effort is how long each figure is measured.
type effort struct {
	// warmCalls lets the original's compiler finish before anything is timed.
	warmCalls, starts int
	// beside is for comparisons with other servers, and alone for our own calls.
	beside, alone pace
	// memoryCalls is the number of calls at each size before a peak is read.
	memoryCalls int
	// mostPages caps the pages that are converted.
	mostPages int
}

// A pace is how many turns each server gets at a call, and how long a turn lasts at least.
type pace struct {
	rounds int
	turn   time.Duration
}

var (
	fullEffort = effort{warmCalls: 3000, starts: 11, memoryCalls: 64, mostPages: math.MaxInt,
		beside: pace{5, 250 * time.Millisecond}, alone: pace{3, 100 * time.Millisecond}}
	quickEffort = effort{warmCalls: 500, starts: 3, memoryCalls: 16, mostPages: 40,
		beside: pace{1, 100 * time.Millisecond}, alone: pace{1, 30 * time.Millisecond}}
)

// tables are measured in this order. PDFs are converted in this process, so they come first, while its heap is small.
var tables = []struct {
	name    string
	measure func(*bench, *table) error
}{
	{"pdfs", (*bench).pdfTable},
	{"answers", (*bench).answerTable},
	{"floors", (*bench).floorTable},
	{"quality", (*bench).qualityTable},
	{"original", (*bench).originalTable},
	{"calls", (*bench).callTable},
	{"waits", (*bench).waitTable},
	{"peaks", (*bench).peakTable},
}

func main() {
	var o options
	var names []string
	for _, t := range tables {
		names = append(names, t.name)
	}
	flag.BoolVar(&o.quick, "quick", false, "measure briefly; the Node programs are then not fully warm")
	flag.BoolVar(&o.write, "write", false, "also put the tables into "+docsPage)
	flag.StringVar(&o.pages, "pages", "",
		"use the pages in this `folder`'s .jsonl.gz files, as \"score pages\" reads them, instead of Debian's manuals")
	flag.StringVar(&o.documents, "documents", "",
		"read the PDFs and office files under this `folder`, instead of generated ones alone")
	flag.Func("only",
		"measure only the tables ("+strings.Join(names, ", ")+") or the rows whose name matches this `regexp`",
		func(pattern string) (err error) {
			o.only, err = regexp.Compile(pattern)
			return err
		})
	flag.Parse()

	var err error
	if folder := os.Getenv(folderVariable); folder != "" {
		err = run(o, folder)
	} else {
		err = buildAndIsolate()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// buildAndIsolate builds while modules can still be downloaded, then runs this program again with no network.
func buildAndIsolate() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	inner := exec.Command(self, os.Args[1:]...)
	if err := isolate(inner); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
	if err := build(folder); err != nil {
		return err
	}
	inner.Env, inner.Stdout, inner.Stderr = append(os.Environ(), folderVariable+"="+folder), os.Stdout, os.Stderr
	if err := inner.Start(); err != nil {
		return fmt.Errorf("making a network namespace, which needs root or unprivileged user namespaces: %w", err)
	}
	defer endGroup(inner)
	go func() { _ = inner.Process.Signal(<-stop) }()
	return inner.Wait()
}

func run(o options, folder string) error {
	if o.write && o.quick {
		return errors.New("-quick is too rough for -write")
	}
	if err := errors.Join(original.CheckIsolated(), raiseLoopback()); err != nil {
		return err
	}
	b, err := newBench(o, folder)
	if err != nil {
		return err
	}
	for _, each := range tables {
		t := &table{name: each.name, only: o.only}
		err := each.measure(b, t)
		if errors.Is(err, errMissing) {
			fmt.Printf("\nThe table %q is missing or incomplete: %v.\n\n", each.name, err)
			continue
		}
		if err == nil {
			err = b.finish(t)
		}
		if err != nil {
			return fmt.Errorf("the table %q: %w", each.name, err)
		}
	}
	return b.finish(b.settingTable())
}
