package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/base/version"
	"foura-mcp/test/testenv"
)

const docsPage = "docs/performance.md"

// A table prints Markdown a row at a time, so that a long run shows its progress.
type table struct {
	name    string
	columns []string
	// only picks tables and rows by name. Nil picks all.
	only *regexp.Regexp
	text strings.Builder
}

// wantsAll reports whether the whole table was asked for.
func (t *table) wantsAll() bool { return t.only == nil || t.only.FindString(t.name) == t.name }

// wants reports whether any of these rows was asked for.
func (t *table) wants(rows ...string) bool {
	return t.wantsAll() || slices.ContainsFunc(rows, t.only.MatchString)
}

func (t *table) row(name string, cells ...string) {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := line(append([]string{name}, cells...))
	if t.text.Len() == 0 {
		text = line(t.columns) + "|---" + strings.Repeat("|--:", len(t.columns)-1) + "|\n" + text
	}
	t.text.WriteString(text)
	fmt.Print(text)
}

// finish ends a table. With -write, a whole one goes into the docs.
func (b *bench) finish(t *table) error {
	if t.text.Len() == 0 {
		return nil
	}
	fmt.Println()
	if !b.write || !t.wantsAll() {
		return nil
	}
	file := filepath.Join(testenv.Root(), docsPage)
	page, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if page, err = t.putInto(page); err != nil {
		return err
	}
	return os.WriteFile(file, page, 0o644)
}

// putInto replaces the table of a page that has the same first heading.
func (t *table) putInto(page []byte) ([]byte, error) {
	old := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(t.columns[0]) + ` \|.*\n(\|.*\n)+`)
	if !old.Match(page) {
		return nil, fmt.Errorf("%s has no table headed %q", docsPage, t.columns[0])
	}
	return old.ReplaceAllLiteral(page, []byte(t.text.String())), nil
}

// figure writes three significant digits, or every digit of a larger number.
func figure(value float64) string {
	return strconv.FormatFloat(value, 'f', min(3, max(0, 2-int(math.Floor(math.Log10(max(value, 0.001)))))), 64)
}

// times rounds down, so that a ratio is never flattered.
func times(ratio float64) string {
	if ratio < 2 {
		return fmt.Sprintf("%.2fx", math.Floor(ratio*100)/100)
	}
	return fmt.Sprintf("%.1fx", math.Floor(ratio*10)/10)
}

func sizeName(size int) string {
	if size >= megabyte {
		return fmt.Sprintf("%.3g MB", float64(size)/megabyte)
	}
	return fmt.Sprintf("%.0f KB", float64(size)/kilobyte)
}

func (b *bench) settingTable() *table {
	t := &table{name: "setting", columns: []string{"Measured with", ""}}
	load, _ := os.ReadFile("/proc/loadavg")
	processor := cmp.Or(procField("/proc/cpuinfo", "model name"), "An unnamed CPU")
	t.row("Machine", fmt.Sprintf("%s, %d cores, %s, Linux, load %s",
		processor, runtime.NumCPU(), runtime.GOARCH, strings.Split(string(load), " ")[0]))
	t.row("This server", fmt.Sprintf("%s on %s", version.Number, runtime.Version()))
	t.row("The original", fmt.Sprintf("`%s` %s on Node %s", b.original.Name, b.original.Version,
		b.original.NodeVersion))
	return t
}
