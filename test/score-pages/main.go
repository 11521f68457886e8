// Command score-pages measures the HTML converter against pages whose main text is known.
//
// Each argument is a gzipped file with one JSON object a line: id, type, url, html and text.
package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
)

type sample struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	URL  string `json:"url"`
	HTML string `json:"html"`
	Text string `json:"text"`
}

// outcome is how the conversion of one sample went.
type outcome struct {
	id, pageType    string
	shingles, words overlap
	// elapsed is the time that the conversion to Markdown took.
	elapsed                time.Duration
	markdownSize, textSize int
	hasNote                bool
	// refetched is set if the page was taken for a shell, a bot check or a redirect, which costs another request.
	refetched bool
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
	markdown, markdownErr := html.FromHTML(context.Background(), source, document.Options{URL: s.URL})
	elapsed := time.Since(start)
	result, err := html.FromHTML(context.Background(), source, document.Options{URL: s.URL, Format: document.Text})
	return outcome{
		id:           s.ID,
		pageType:     s.Type,
		shingles:     compare(shingles(string(result.Text)), shingles(s.Text)),
		words:        compare(lowerWords(string(result.Text)), lowerWords(s.Text)),
		elapsed:      elapsed,
		markdownSize: len(markdown.Text),
		textSize:     len(result.Text),
		hasNote:      len(result.Notes) > 0,
		refetched:    result.Shell || result.BotCheck || result.Redirect != "",
	}, errors.Join(markdownErr, err)
}
