// Command score-pages measures the HTML converter against pages whose main text is known.
//
// Each argument is a gzipped file with one JSON object a line: id, type, url, html and text.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"foura-mcp/test/score"
)

// worstShown is how many pages the report names.
const worstShown = 10

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: score-pages FILE.jsonl.gz...")
		os.Exit(2)
	}
	for _, path := range os.Args[1:] {
		if err := scoreFile(context.Background(), os.Stdout, path); err != nil {
			fmt.Fprintf(os.Stderr, "score-pages: %s: %v\n", path, err)
			os.Exit(1)
		}
	}
}

func scoreFile(ctx context.Context, out io.Writer, path string) error {
	var extractions []score.Extraction
	err := score.EachPage(path, func(page score.Page) error {
		e, err := page.Extract(ctx)
		extractions = append(extractions, e)
		return err
	})
	if err == nil {
		report(out, path, extractions)
	}
	return err
}

// report prints a row for the file and for each type of page, and then the pages that lose most of their text.
func report(out io.Writer, path string, extractions []score.Extraction) {
	byType := map[string][]score.Extraction{}
	for _, e := range extractions {
		byType[e.Type] = append(byType[e.Type], e)
	}
	fmt.Fprintf(out, "%s\n%-15s %5s %10s %7s %6s %7s %7s %5s %13s %9s\n", path,
		"", "pages", "shingle F1", "word F1", "recall", "md/text", "CPU ms", "notes", "silent losses", "refetched")
	printRow(out, "all", extractions)
	for _, pageType := range slices.Sorted(maps.Keys(byType)) {
		printRow(out, pageType, byType[pageType])
	}
	printWorst(out, extractions)
}

func printRow(out io.Writer, name string, extractions []score.Extraction) {
	var notes, silentLosses, refetched int
	for _, e := range extractions {
		if e.HasNote {
			notes++
		} else if e.Words.Recall() < 0.5 {
			silentLosses++
		}
		if e.Refetched {
			refetched++
		}
	}
	means := score.MeansOf(extractions)
	fmt.Fprintf(out, "%-15s %5d %10.3f %7.3f %6.3f %7.2f %7.2f %5d %13d %9d\n", name, len(extractions),
		means.ShingleF1, means.WordF1, means.WordRecall, means.MarkdownChars/max(means.TextChars, 1), means.Milliseconds, notes, silentLosses, refetched)
}

func printWorst(out io.Writer, extractions []score.Extraction) {
	worst := slices.SortedStableFunc(slices.Values(extractions), func(a, b score.Extraction) int {
		return cmp.Compare(a.Words.Recall(), b.Words.Recall())
	})
	fmt.Fprintln(out, "lowest recall")
	for _, e := range worst[:min(len(worst), worstShown)] {
		note := "no note"
		if e.HasNote {
			note = "note"
		}
		fmt.Fprintf(out, "  recall %.3f  F1 %.3f  %-7s  %s (%s)\n", e.Words.Recall(), e.Words.F1(), note, e.ID, e.Type)
	}
	fmt.Fprintln(out)
}
