package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
)

// worstShown is how many pages the report names.
const worstShown = 10

// report prints a row for the file, for each half of it and for each type of page, and then the
// pages that lose most of their text. Halves that score alike show that no few pages decide the result.
func report(out io.Writer, path string, outcomes []outcome) {
	var halves [2][]outcome
	byType := map[string][]outcome{}
	for i, o := range outcomes {
		halves[i%2] = append(halves[i%2], o)
		byType[o.pageType] = append(byType[o.pageType], o)
	}
	fmt.Fprintf(out, "%s\n%-15s %5s %10s %7s %6s %7s %7s %5s %13s %9s\n", path,
		"", "pages", "shingle F1", "word F1", "recall", "md/text", "mean ms", "notes", "silent losses", "refetched")
	printRow(out, "all", outcomes)
	printRow(out, "even half", halves[0])
	printRow(out, "odd half", halves[1])
	for _, pageType := range slices.Sorted(maps.Keys(byType)) {
		printRow(out, pageType, byType[pageType])
	}
	printWorst(out, outcomes)
}

// isSilentLoss reports whether half of a page's text is gone with nothing to say so.
func (o outcome) isSilentLoss() bool {
	return o.words.recall() < 0.5 && !o.hasNote
}

func printRow(out io.Writer, name string, outcomes []outcome) {
	var shinglePrecision, shingleRecall, wordF1, wordRecall, milliseconds mean
	var markdownSize, textSize, notes, silentLosses, refetched int
	for _, o := range outcomes {
		shinglePrecision.addRatio(o.shingles.shared, o.shingles.got)
		shingleRecall.addRatio(o.shingles.shared, o.shingles.wanted)
		wordF1.add(o.words.f1())
		wordRecall.add(o.words.recall())
		milliseconds.add(o.elapsed.Seconds() * 1000)
		markdownSize += o.markdownSize
		textSize += o.textSize
		if o.hasNote {
			notes++
		}
		if o.isSilentLoss() {
			silentLosses++
		}
		if o.refetched {
			refetched++
		}
	}
	fmt.Fprintf(out, "%-15s %5d %10.3f %7.3f %6.3f %7.2f %7.2f %5d %13d %9d\n", name, len(outcomes),
		harmonicMean(shinglePrecision.value(), shingleRecall.value()), wordF1.value(), wordRecall.value(),
		float64(markdownSize)/float64(max(textSize, 1)), milliseconds.value(), notes, silentLosses, refetched)
}

func printWorst(out io.Writer, outcomes []outcome) {
	worst := slices.SortedStableFunc(slices.Values(outcomes), func(a, b outcome) int {
		return cmp.Compare(a.words.recall(), b.words.recall())
	})
	fmt.Fprintln(out, "lowest recall")
	for _, o := range worst[:min(len(worst), worstShown)] {
		note := "no note"
		if o.hasNote {
			note = "note"
		}
		fmt.Fprintf(out, "  recall %.3f  F1 %.3f  %-7s  %s (%s)\n", o.words.recall(), o.words.f1(), note, o.id, o.pageType)
	}
	fmt.Fprintln(out)
}
