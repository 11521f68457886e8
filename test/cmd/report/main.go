// report reads `go test -json` and prints what plain `go test` does, then the skips by reason, then the totals.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"foura-mcp/test/testenv"
)

type event struct{ Action, Package, Test, Output string }

// A testID with an empty test stands for the package itself.
type testID struct{ pkg, test string }

type report struct {
	out io.Writer
	// running has the output so far of each test that has not ended.
	running        map[testID][]string
	passed, failed int
	// skips counts the skipped tests by reason.
	skips map[string]int
	// explained has the packages with a failed test, so that the package's own failure is not counted too.
	explained map[string]bool
}

func main() {
	if !summarize(os.Stdin, os.Stdout) {
		os.Exit(1)
	}
}

// summarize reports whether some tests ran and none failed.
func summarize(in io.Reader, out io.Writer) bool {
	r := &report{out: out, running: map[testID][]string{}, skips: map[string]int{}, explained: map[string]bool{}}
	for events := json.NewDecoder(in); events.More(); {
		var e event
		if err := events.Decode(&e); err != nil {
			fmt.Fprintln(out, "unreadable test output:", err)
			r.failed++
			break
		}
		r.add(e)
	}
	// A test that never ended, as on a timeout, has its output left over.
	for id := range r.running {
		r.fail(id)
	}
	skipped := r.printSkips()
	fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", r.passed, r.failed, skipped)
	return r.failed == 0 && r.passed > 0
}

func (r *report) add(e event) {
	id := testID{e.Package, e.Test}
	lines := r.running[id]
	switch e.Action {
	case "build-output":
		fmt.Fprint(r.out, e.Output)
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") {
			r.running[id] = append(lines, e.Output)
		}
	case "fail":
		r.fail(id)
	case "pass":
		delete(r.running, id)
		if e.Test != "" {
			r.passed++
		} else if len(lines) > 0 {
			fmt.Fprint(r.out, lines[len(lines)-1])
		}
	case "skip":
		delete(r.running, id)
		if e.Test != "" {
			r.skips[skipReason(lines)]++
		}
	}
}

// fail counts a test, or a package that failed with no test to blame, as when it does not build.
func (r *report) fail(id testID) {
	fmt.Fprint(r.out, strings.Join(r.running[id], ""))
	delete(r.running, id)
	if id.test != "" || !r.explained[id.pkg] {
		r.failed++
	}
	r.explained[id.pkg] = true
}

var loggedLine = regexp.MustCompile(`^\s+\S+\.go:\d+: (.+)`)

// skipReason is the first line of the last thing that the test logged.
func skipReason(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if match := loggedLine.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	return "no reason given"
}

// printSkips gives one line to all that is not installed, and one to each other reason. It returns the total.
func (r *report) printSkips() (total int) {
	var lacking []string
	forLack := 0
	byCount := func(a, b string) int { return cmp.Or(r.skips[b]-r.skips[a], cmp.Compare(a, b)) }
	for _, reason := range slices.SortedFunc(maps.Keys(r.skips), byCount) {
		count := r.skips[reason]
		total += count
		if thing, isLack := strings.CutPrefix(reason, testenv.LackPrefix); isLack {
			lacking, forLack = append(lacking, fmt.Sprintf("%s (%d)", thing, count)), forLack+count
		} else {
			fmt.Fprintf(r.out, "%4d skipped: %s\n", count, reason)
		}
	}
	if forLack > 0 {
		fmt.Fprintf(r.out, "%4d skipped for lack of %s\n     On Debian, .ci/run installs these.\n", forLack, strings.Join(lacking, ", "))
	}
	return total
}
