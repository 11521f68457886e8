package score

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
	"unicode/utf8"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
)

// A Page is a web page. Text is its main text, if that is known.
type Page struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	URL  string `json:"url"`
	HTML string `json:"html"`
	Text string `json:"text"`
}

// EachPage visits the pages in a gzipped file that has one a line, in JSON.
func EachPage(path string, visit func(Page) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var page Page
		if err := decoder.Decode(&page); err != nil {
			return err
		}
		if err := visit(page); err != nil {
			return fmt.Errorf("%s: %w", page.URL, err)
		}
	}
	return nil
}

// An Extraction is how a converter did on one page.
type Extraction struct {
	ID, Type        string
	Shingles, Words Overlap
	// CPU is the time that the conversion to Markdown took.
	CPU                      time.Duration
	MarkdownChars, TextChars int
	HasNote                  bool
	// Refetched is set if the page was taken for a shell, a bot check or a redirect, which costs another request.
	Refetched bool
}

// Judge scores any converter's result for the page.
func (p Page) Judge(markdown, text string, cpu time.Duration) Extraction {
	return Extraction{
		ID: p.ID, Type: p.Type, CPU: cpu,
		Shingles:      compare(shingles(text), shingles(p.Text)),
		Words:         compare(lowerWords(text), lowerWords(p.Text)),
		MarkdownChars: utf8.RuneCountInString(markdown),
		TextChars:     utf8.RuneCountInString(text),
	}
}

// Extract scores our converter on the page. Nothing else in the process may run meanwhile, or its CPU time counts too.
func (p Page) Extract(ctx context.Context, withoutRule string) (Extraction, error) {
	source := []byte(p.HTML)
	var markdown document.Result
	var markdownErr error
	options := document.Options{URL: p.URL, WithoutRule: withoutRule}
	cpu := cpuDuring(func() { markdown, markdownErr = html.FromHTML(ctx, source, options) })
	options.Format = document.Text
	text, err := html.FromHTML(ctx, source, options)
	e := p.Judge(string(markdown.Text), string(text.Text), cpu)
	e.HasNote, e.Refetched = len(text.Notes) > 0, text.Shell || text.BotCheck || text.Redirect != ""
	return e, errors.Join(markdownErr, err)
}

// Means sum up the extractions of many pages.
type Means struct {
	// ShingleF1 is the F1 of the mean precision and mean recall of runs of four words. WordF1 is the mean of each page's.
	ShingleF1, WordF1, WordRecall          float64
	Milliseconds, MarkdownChars, TextChars float64
}

// MeansOf returns the means of some extractions.
func MeansOf(extractions []Extraction) Means {
	var precision, recall, wordF1, wordRecall, milliseconds, markdownChars, textChars mean
	for _, e := range extractions {
		precision.addRatio(e.Shingles.Shared, e.Shingles.Got)
		recall.addRatio(e.Shingles.Shared, e.Shingles.Wanted)
		wordF1.add(e.Words.F1())
		wordRecall.add(e.Words.Recall())
		milliseconds.add(e.CPU.Seconds() * 1000)
		markdownChars.add(float64(e.MarkdownChars))
		textChars.add(float64(e.TextChars))
	}
	return Means{harmonicMean(precision.value(), recall.value()), wordF1.value(), wordRecall.value(),
		milliseconds.value(), markdownChars.value(), textChars.value()}
}

// PlainText returns all the text of the HTML that another converter kept, written as ours is.
func PlainText(kept string) string {
	// It fails only when its context ends or a selector is wrong.
	result, _ := html.FromHTML(context.Background(), []byte(kept), document.Options{Format: document.Text, FullPage: true})
	return string(result.Text)
}
