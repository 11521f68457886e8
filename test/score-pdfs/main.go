// Command score-pdfs compares the PDF converter with poppler's pdftotext, by their words and their CPU time.
//
// Each argument is a PDF, or a folder that is searched for them.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
)

// An outcome is how the two programs did on one file.
type outcome struct {
	name       string
	difference difference
	// ours is the CPU time of the conversion to Markdown, and theirs that of the pdftotext process.
	ours, theirs time.Duration
	markdown     document.Result
	err          error
}

func main() {
	save := flag.String("save", "", "write each file's Markdown and notes into this `folder`")
	showWords := flag.Bool("words", false, "list the commonest words that only one of the programs gives")
	flag.Parse()
	if err := run(os.Stdout, flag.Args(), *save, *showWords); err != nil {
		fmt.Fprintln(os.Stderr, "score-pdfs:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, roots []string, save string, showWords bool) error {
	var outcomes []outcome
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.EqualFold(filepath.Ext(path), ".pdf") {
				return err
			}
			o, err := score(path)
			outcomes = append(outcomes, o)
			if err != nil || save == "" {
				return err
			}
			text := fmt.Appendf(o.markdown.Text, "\n\nNotes: %q\n", o.markdown.Notes)
			return os.WriteFile(filepath.Join(save, o.name+".md"), text, 0o644)
		})
		if err != nil {
			return err
		}
	}
	if len(outcomes) == 0 {
		return fmt.Errorf("found no PDF in %q; name files or folders", roots)
	}
	return report(out, outcomes, showWords)
}

func score(path string) (outcome, error) {
	body, err := os.ReadFile(path)
	if err != nil {
		return outcome{}, err
	}
	reference := exec.Command("pdftotext", "-q", path, "-")
	wanted, err := reference.Output()
	if reference.ProcessState == nil {
		return outcome{}, err
	}
	o := outcome{name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	o.theirs = reference.ProcessState.UserTime() + reference.ProcessState.SystemTime()

	source := document.NewSource(body, "application/pdf", true)
	runtime.GC()
	start := cpuTime()
	o.markdown, o.err = convert.Convert(context.Background(), source, document.Options{})
	o.ours = cpuTime() - start
	text, _ := convert.Convert(context.Background(), source, document.Options{Format: document.Text}) // It fails as Markdown did.
	o.difference = compare(words(pageMarker.ReplaceAllString(string(text.Text), "")), words(string(wanted)))
	return o, nil
}

// cpuTime is that of the whole process so far, so it counts the garbage collector too.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func report(out io.Writer, outcomes []outcome, showWords bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "file\tword F1\tCPU ms\tpdftotext ms\t")
	var sum float64
	var ours, theirs time.Duration
	for _, o := range outcomes {
		sum, ours, theirs = sum+o.difference.f1, ours+o.ours, theirs+o.theirs
		remark := ""
		if o.err != nil {
			remark = o.err.Error()
		} else if showWords {
			remark = fmt.Sprintf("only ours %s; only theirs %s", commonest(o.difference.extra), commonest(o.difference.missing))
		}
		fmt.Fprintf(table, "%s\t%.3f\t%d\t%d\t%s\n", o.name, o.difference.f1, o.ours.Milliseconds(), o.theirs.Milliseconds(), remark)
	}
	fmt.Fprintf(table, "mean and totals of %d\t%.3f\t%d\t%d\t\n", len(outcomes), sum/float64(len(outcomes)), ours.Milliseconds(), theirs.Milliseconds())
	return table.Flush()
}
