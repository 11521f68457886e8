package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"

	"foura-mcp/shared/convert/html/extract"
	"foura-mcp/test/score"
)

// worstShown is how many pages the report names.
const worstShown = 10

// pagesCommand measures the HTML converter against pages whose main text is known.
// Each file is gzipped, with one JSON object a line: id, type, url, html and text.
func pagesCommand(flags *flag.FlagSet) scorer {
	without := flags.String("without", "", "switch off the extraction `rule` of this name")
	return eachFile(func(ctx context.Context, out io.Writer, path string) error {
		if *without != "" && !extract.IsRule(*without) {
			return fmt.Errorf("no rule is called %q", *without)
		}
		return scorePages(ctx, out, path, *without)
	})
}

func scorePages(ctx context.Context, out io.Writer, path, withoutRule string) error {
	var extractions []score.Extraction
	err := score.EachPage(path, func(page score.Page) error {
		e, err := page.Extract(ctx, withoutRule)
		extractions = append(extractions, e)
		return err
	})
	if err == nil {
		reportPages(out, path, extractions)
	}
	return err
}

// reportPages scores each part of a set, and then names the pages that lose most of their text.
// It names no held-out page, since that would invite a rule made for it.
func reportPages(out io.Writer, path string, extractions []score.Extraction) {
	var tuning, heldOut []score.Extraction
	for _, e := range extractions {
		if score.HeldOut(e.ID) {
			heldOut = append(heldOut, e)
		} else {
			tuning = append(tuning, e)
		}
	}
	fmt.Fprintf(out, "%s\n%-24s %5s %10s %7s %6s %7s %7s %5s %13s %9s\n", path,
		"", "pages", "shingle F1", "word F1", "recall", "md/text", "CPU ms", "notes", "silent losses", "refetched")
	printPart(out, "tuning", tuning)
	printPart(out, "held out", heldOut)
	printPart(out, "all", extractions)
	printWorst(out, tuning)
}

// printPart prints a row for the part, and one for each type of page if it has several.
func printPart(out io.Writer, name string, extractions []score.Extraction) {
	printMeans(out, name, extractions)
	byType := map[string][]score.Extraction{}
	for _, e := range extractions {
		byType[e.Type] = append(byType[e.Type], e)
	}
	if len(byType) < 2 {
		return
	}
	for _, pageType := range slices.Sorted(maps.Keys(byType)) {
		printMeans(out, name+": "+pageType, byType[pageType])
	}
}

func printMeans(out io.Writer, name string, extractions []score.Extraction) {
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
	fmt.Fprintf(out, "%-24s %5d %10.4f %7.4f %6.4f %7.2f %7.2f %5d %13d %9d\n", name, len(extractions),
		means.ShingleF1, means.WordF1, means.WordRecall, means.MarkdownChars/max(means.TextChars, 1),
		means.Milliseconds, notes, silentLosses, refetched)
}

func printWorst(out io.Writer, tuning []score.Extraction) {
	worst := slices.SortedStableFunc(slices.Values(tuning), func(a, b score.Extraction) int {
		return cmp.Compare(a.Words.Recall(), b.Words.Recall())
	})
	fmt.Fprintln(out, "lowest recall in the tuning part")
	for _, e := range worst[:min(len(worst), worstShown)] {
		note := "no note"
		if e.HasNote {
			note = "note"
		}
		fmt.Fprintf(out, "  recall %.4f  F1 %.4f  %-7s  %s (%s)\n", e.Words.Recall(), e.Words.F1(), note, e.ID, e.Type)
	}
	fmt.Fprintln(out)
}
