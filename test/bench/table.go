package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"

	"foura-mcp/shared/base/version"
)

// A table prints Markdown a row at a time, so that a long run shows its progress.
type table struct {
	// wanted reports whether any of these rows was asked for.
	wanted  func(rows ...string) bool
	columns []string
	notes   []string
	begun   bool
}

func (b *bench) newTable(name string, columns ...string) *table {
	return &table{columns: columns, wanted: func(rows ...string) bool { return b.wants(name, rows...) }}
}

func (t *table) row(cells ...string) {
	if !t.begun {
		t.begun = true
		t.row(t.columns...)
		fmt.Println("|---" + strings.Repeat("|--:", len(t.columns)-1) + "|")
	}
	fmt.Println("| " + strings.Join(cells, " | ") + " |")
}

// note adds a paragraph under the table.
func (t *table) note(format string, a ...any) { t.notes = append(t.notes, fmt.Sprintf(format, a...)) }

func (t *table) end() {
	if !t.begun {
		return
	}
	fmt.Println()
	for _, note := range t.notes {
		fmt.Print(note, "\n\n")
	}
}

// figure writes three significant digits, or every digit of a larger number.
func figure(value float64) string {
	return strconv.FormatFloat(value, 'f', min(3, max(0, 2-int(math.Floor(math.Log10(max(value, 0.001)))))), 64)
}

// times rounds down, so that a missed target never looks met.
func times(ratio float64) string { return fmt.Sprintf("%.1fx", math.Floor(ratio*10)/10) }

func sizeName(size int) string {
	if size >= megabyte {
		return fmt.Sprintf("%.3g MB", float64(size)/megabyte)
	}
	return fmt.Sprintf("%.0f KB", float64(size)/kilobyte)
}

func (b *bench) printSetting() {
	firstWord := func(file string) string {
		text, _ := os.ReadFile(file)
		word, _, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
		return word
	}
	fmt.Printf("- Machine: %s, %d cores, %s, Linux %s; load average %s at the end, this run included\n",
		cmp.Or(procField("/proc/cpuinfo", "model name"), "unnamed CPU"), runtime.NumCPU(), runtime.GOARCH,
		firstWord("/proc/sys/kernel/osrelease"), firstWord("/proc/loadavg"))
	fmt.Printf("- Versions: %s %s on %s; %s %s on Node %s\n",
		version.Name, version.Number, runtime.Version(), b.original.Name, b.original.Version, b.original.NodeVersion)
	fmt.Printf("- Pages: %s, from a mock API on loopback\n", b.corpus.source)
	fmt.Printf("- Medians of %d starts and of %d interleaved rounds (%d in the wide and engine tables), after %d calls to warm up\n",
		b.starts, b.rounds, b.wideRounds, b.warmCalls)
}
