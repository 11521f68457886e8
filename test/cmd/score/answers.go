package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"

	"foura-mcp/test/score"
)

// answersCommand measures how often one foura_crawl of a manual returns the answer to a question.
// Each file has one JSON object a line: package, question, keywords and answer. The manuals are Debian's packages,
// served on loopback and crawled by the built-in engine.
func answersCommand(flags *flag.FlagSet) scorer {
	var options score.Options
	flags.StringVar(&options.Root, "root", "/", "the `folder` that the packages are installed or unpacked in")
	flags.StringVar(&options.Match, "match", "", "ask only the questions that contain this `text`, and print the results")
	flags.BoolVar(&options.Keywords, "keywords", false, "send each question's keywords too")
	flags.IntVar(&options.MaxChars, "max-chars", 0, "the `limit` of each result, in place of the tool's default")
	return eachFile(func(ctx context.Context, out io.Writer, path string) error {
		return scoreAnswers(ctx, out, path, options)
	})
}

func scoreAnswers(ctx context.Context, out io.Writer, path string, options score.Options) error {
	answers, err := score.Ask(ctx, path, options)
	if err != nil {
		return err
	}
	byPackage := map[string][]score.Answer{}
	for _, a := range answers {
		byPackage[a.Package] = append(byPackage[a.Package], a)
		if options.Match != "" {
			fmt.Fprintf(out, "%s\n%s\n\n", a.Text, a.Result)
		}
	}
	fmt.Fprintf(out, "%s\n%-20s %9s %8s %6s %8s %10s %10s %11s %7s %14s\n", path,
		"", "questions", "answered", "first", "fetched", "mean chars", "page chars", "times fewer", "warned", "misses warned")
	printTally(out, "all", answers)
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		printTally(out, name, byPackage[name])
	}
	for _, a := range answers {
		switch {
		case a.Rank > 0:
		case a.WasFetched:
			fmt.Fprintln(out, "not quoted: ", a.Text)
		default:
			fmt.Fprintln(out, "not fetched:", a.Text)
		}
	}
	return nil
}

func printTally(out io.Writer, name string, answers []score.Answer) {
	t := score.TallyOf(answers)
	fmt.Fprintf(out, "%-20s %9d %8d %6d %8d %10d %10d %11.1f %7d %14d\n", name, len(answers),
		t.Answered, t.First, t.Fetched, t.Returned, t.PageChars, t.TimesFewer(), t.Warned, t.MissesWarned)
}
