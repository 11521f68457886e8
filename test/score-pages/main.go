// Command score-pages measures package page against pages whose main text is known.
//
// Each argument is a gzipped file with one JSON object a line: type, url, html and text.
package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
)

type sample struct {
	Type string `json:"type"`
	URL  string `json:"url"`
	HTML string `json:"html"`
	Text string `json:"text"`
}

// outcome is how the conversion of one sample went.
type outcome struct {
	pageType        string
	shingles, words overlap
	elapsed         time.Duration
	shell           bool
}

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: score-pages FILE.jsonl.gz...")
		os.Exit(2)
	}
	for _, path := range os.Args[1:] {
		outcomes, err := scoreFile(path)
		if err != nil {
			fmt.Fprintf(os.Stderr, "score-pages: %s: %v\n", path, err)
			os.Exit(1)
		}
		report(os.Stdout, path, outcomes)
	}
}

func scoreFile(path string) ([]outcome, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	var outcomes []outcome
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var s sample
		if err := decoder.Decode(&s); err != nil {
			return nil, err
		}
		scored, err := score(s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.URL, err)
		}
		outcomes = append(outcomes, scored)
	}
	return outcomes, nil
}

func score(s sample) (outcome, error) {
	source := []byte(s.HTML)
	start := time.Now()
	_, markdownErr := html.FromHTML(context.Background(), source, document.Options{URL: s.URL})
	elapsed := time.Since(start)
	result, err := html.FromHTML(context.Background(), source, document.Options{URL: s.URL, Format: document.Text})
	return outcome{
		pageType: s.Type,
		shingles: compare(shingles(string(result.Text)), shingles(s.Text)),
		words:    compare(lowerWords(string(result.Text)), lowerWords(s.Text)),
		elapsed:  elapsed,
		shell:    result.Shell,
	}, errors.Join(markdownErr, err)
}

// report prints a row for the file, for each half of it, and for each type of page. Rules are
// tuned on the even half, so the odd half shows how they do on pages they have not seen.
func report(out io.Writer, path string, outcomes []outcome) {
	var halves [2][]outcome
	byType := map[string][]outcome{}
	for i, o := range outcomes {
		halves[i%2] = append(halves[i%2], o)
		byType[o.pageType] = append(byType[o.pageType], o)
	}
	fmt.Fprintf(out, "%s\n%-15s %5s %10s %7s %7s %6s\n", path, "", "pages", "shingle F1", "word F1", "mean ms", "shells")
	printRow(out, "all", outcomes)
	printRow(out, "even half", halves[0])
	printRow(out, "odd half", halves[1])
	for _, pageType := range slices.Sorted(maps.Keys(byType)) {
		printRow(out, pageType, byType[pageType])
	}
}

func printRow(out io.Writer, name string, outcomes []outcome) {
	var precision, recall, wordF1, milliseconds mean
	shells := 0
	for _, o := range outcomes {
		precision.addRatio(o.shingles.shared, o.shingles.got)
		recall.addRatio(o.shingles.shared, o.shingles.wanted)
		wordF1.add(o.words.f1())
		milliseconds.add(o.elapsed.Seconds() * 1000)
		if o.shell {
			shells++
		}
	}
	fmt.Fprintf(out, "%-15s %5d %10.3f %7.3f %7.2f %6d\n", name, len(outcomes),
		harmonicMean(precision.value(), recall.value()), wordF1.value(), milliseconds.value(), shells)
}
