package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"foura-mcp/test/score"
)

// pdfsCommand compares the PDF converter with poppler's pdftotext, by their words and their CPU time.
// Each path is a PDF, or a folder that is searched for them.
func pdfsCommand(flags *flag.FlagSet) scorer {
	folder := flags.String("save", "", "write each file's Markdown and notes into this `folder`")
	showWords := flags.Bool("words", false, "list the commonest words that only one of the programs gives")
	return func(ctx context.Context, out io.Writer, paths []string) error {
		pdfs, err := score.PDFs(ctx, paths...)
		if err == nil && *folder != "" {
			err = saveMarkdown(pdfs, *folder)
		}
		if err != nil {
			return err
		}
		return reportPDFs(out, pdfs, *showWords)
	}
}

func saveMarkdown(pdfs []score.PDF, folder string) error {
	for _, pdf := range pdfs {
		text := fmt.Appendf(pdf.Markdown.Text, "\n\nNotes: %q\n", pdf.Markdown.Notes.Texts())
		if err := os.WriteFile(filepath.Join(folder, pdf.Name+".md"), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func reportPDFs(out io.Writer, pdfs []score.PDF, showWords bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "file\tword F1\tCPU ms\tpdftotext ms\t")
	var sum float64
	var ours, theirs time.Duration
	for _, pdf := range pdfs {
		sum, ours, theirs = sum+pdf.Words.F1(), ours+pdf.Ours, theirs+pdf.Theirs
		remark := ""
		if pdf.Err != nil {
			remark = pdf.Err.Error()
		} else if showWords {
			remark = fmt.Sprintf("only ours %s; only theirs %s", commonest(pdf.Extra), commonest(pdf.Missing))
		}
		fmt.Fprintf(table, "%s\t%.3f\t%d\t%d\t%s\n", pdf.Name, pdf.Words.F1(),
			pdf.Ours.Milliseconds(), pdf.Theirs.Milliseconds(), remark)
	}
	fmt.Fprintf(table, "mean and totals of %d\t%.3f\t%d\t%d\t\n", len(pdfs), sum/float64(len(pdfs)),
		ours.Milliseconds(), theirs.Milliseconds())
	return table.Flush()
}

func commonest(counts map[string]int) string {
	const shown = 8
	sorted := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	for i, word := range sorted {
		sorted[i] = fmt.Sprintf("%s×%d", word, counts[word])
	}
	return fmt.Sprint(sorted[:min(len(sorted), shown)])
}
