// Command score measures the quality of results on inputs whose right answer is known.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
)

const usage = `usage:
  score pages [-without RULE] FILE.jsonl.gz...              main content, against each page's known text
  score pdfs [-save FOLDER] [-words] PDF-OR-FOLDER...       words and CPU time, against pdftotext
  score answers [-keywords] [-root FOLDER] FILE.jsonl...    questions that one crawl of a manual answers
  score layout [-save FOLDER] FOLDER...                     text, headings and tables of NAME.pdf, against NAME.md
  score lists FILE.jsonl.gz...                              records of held-out pages, against their labels
`

// A scorer writes its report on the files at some paths.
type scorer func(ctx context.Context, out io.Writer, paths []string) error

// subcommands each declare their flags, and return a scorer that reads them.
var subcommands = map[string]func(*flag.FlagSet) scorer{
	"pages":   pagesCommand,
	"pdfs":    pdfsCommand,
	"layout":  layoutCommand,
	"answers": answersCommand,
	"lists":   listsCommand,
}

func main() {
	if len(os.Args) < 2 || subcommands[os.Args[1]] == nil {
		exitWithUsage()
	}
	flags := flag.NewFlagSet("score "+os.Args[1], flag.ExitOnError)
	run := subcommands[os.Args[1]](flags)
	if flags.Parse(os.Args[2:]) != nil || flags.NArg() == 0 {
		exitWithUsage()
	}
	if err := run(context.Background(), os.Stdout, flags.Args()); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", flags.Name(), err)
		os.Exit(1)
	}
}

func exitWithUsage() {
	fmt.Fprint(os.Stderr, usage)
	os.Exit(2)
}

// eachFile makes a scorer that reports on one file at a time.
func eachFile(scoreFile func(ctx context.Context, out io.Writer, path string) error) scorer {
	return func(ctx context.Context, out io.Writer, paths []string) error {
		for _, path := range paths {
			if err := scoreFile(ctx, out, path); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		return nil
	}
}
