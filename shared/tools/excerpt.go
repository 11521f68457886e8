package tools

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"unicode"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/read"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/toolerr"
)

const (
	// defaultChars fits clients' limit of about 25,000 tokens even at one token a character.
	defaultChars = 20_000
	// defaultAnswerChars is the default with a query.
	defaultAnswerChars = 6000
	// openingChars is how much of a page stands in for an outline that it does not have.
	openingChars = 1000
)

// An excerpt says which part of a page's text to show. At most one of Query, Find and outline is set.
type excerpt struct {
	Query    string `json:"query"`
	Keywords string `json:"keywords"`
	Find     string `json:"find"`
	MaxChars int    `json:"max_chars"`
	Offset   int    `json:"offset"`
	outline  bool
	// fragment is the URL's, without its "#".
	fragment string
}

func (e excerpt) check() error {
	switch {
	case e.Query != "" && e.Find != "":
		return toolerr.Invalid("Give query, which ranks passages, or find, which matches a phrase, but not both")
	case e.outline && (e.Query != "" || e.Find != ""):
		return toolerr.Invalid("format: outline lists all headings, so it takes neither query nor find")
	case e.Offset != 0 && (e.Query != "" || e.outline):
		return toolerr.Invalid("offset does not go with query or format: outline, which cover the whole page").
			Then("To read from an offset, pass only url and offset.")
	}
	return nil
}

func (e excerpt) limit() int {
	if e.Query != "" {
		return cmp.Or(e.MaxChars, defaultAnswerChars)
	}
	return cmp.Or(e.MaxChars, defaultChars)
}

// isPart reports whether the excerpt can be had without looking at the whole text.
func (e excerpt) isPart() bool {
	return e.Query == "" && e.Find == "" && !e.outline && (e.fragment == "" || e.Offset != 0)
}

// take selects at most limit characters of a page. The selection does not share the page's memory.
// It also returns the page that it used, which is the full page if only that fits a query.
func (e excerpt) take(ctx context.Context, page *read.Page, limit int) (taken selection, used *read.Page, err error) {
	if e.isPart() {
		taken, err = takePart(ctx, page, e.Offset, limit)
		return taken, page, err
	}
	if taken, isData := e.takeFromData(ctx, page, limit); isData {
		return taken, page, nil
	}
	structure, err := page.Structure(ctx)
	switch {
	case err != nil:
		return taken, page, err
	case e.Query != "":
		taken, page = takeAnswer(ctx, page, structure, e, limit)
	case e.Find != "" && page.Crawl() != nil:
		taken, err = takeCrawlMatches(ctx, page, structure, e, limit)
		return taken, page, err
	case e.Find != "":
		taken = takeMatches(page, structure, e.Find, e.Offset, limit)
	case e.outline:
		taken = takeOutline(page, structure, limit)
	default:
		taken, err = takeSection(ctx, page, structure, e.fragment, limit)
		return taken, page, err
	}
	if e.fragment != "" {
		taken.notes = append(taken.notes, "This covers the whole page, not only the URL's #fragment.")
	}
	if err := structure.Err(); err != nil {
		return selection{}, page, err
	}
	return taken, page, nil
}

func takePart(ctx context.Context, page *read.Page, offset, limit int) (selection, error) {
	if page.Type == media.JSONLines {
		return takeLines(ctx, page, offset, limit)
	}
	part, total, err := page.Part(ctx, offset, limit)
	return selection{kind: stretch, text: bytes.Clone(part), start: offset, end: offset + chars.Count(part), total: total}, err
}

func takeSection(ctx context.Context, page *read.Page, structure *passage.Document, fragment string, limit int) (selection, error) {
	found, isKnown := structure.Lines(fragment, page.IsAsFetched())
	if !isKnown {
		found, isKnown = structure.Section(fragment)
	}
	if isKnown {
		taken, err := takePart(ctx, page, found.Offset, min(limit, found.Size))
		taken.sectionEnd = found.Offset + found.Size
		return taken, err
	}
	const longestFragment = 80
	taken, err := takePart(ctx, page, 0, limit)
	note := fmt.Sprintf("No section has the fragment #%s, so this is the page from its start; format: outline lists the sections.", chars.Clip(fragment, longestFragment))
	if format := document.Format(page.View.Format); format != document.Markdown && format != document.Text {
		note = fmt.Sprintf("A #fragment selects a section only in markdown and text, so this is the whole page as %s.", format)
	}
	taken.notes = []string{note}
	return taken, err
}

func takeMatches(page *read.Page, structure *passage.Document, phrase string, offset, limit int) selection {
	found := structure.Find(phrase, offset, limit)
	taken := selection{kind: matchList, text: found.Text, matches: found.Matches, start: offset, end: found.Next, total: chars.Count(page.Text)}
	if len(found.Matches) == 0 {
		taken.notes = []string{"The phrase was not found" + whereSearched(page)}
	}
	return taken
}

// takeAnswer looks in the whole page if nothing in its main content fits. It returns the page that it used.
func takeAnswer(ctx context.Context, page *read.Page, structure *passage.Document, query excerpt, limit int) (selection, *read.Page) {
	taken := bestPassages(page, structure, query, limit)
	if len(taken.text) > 0 || structure.Err() != nil {
		return taken, page
	}
	searched := page
	if whole := page.FullPage(ctx); whole != nil {
		if wholeStructure, err := whole.Structure(ctx); err == nil {
			searched, taken = whole, bestPassages(whole, wholeStructure, query, limit)
		}
	}
	if len(taken.text) > 0 {
		const note = "Nothing in the main content fits the query, so these passages and offsets are those of the whole page."
		return taken.withNote(note), searched
	}
	instead := takeOutline(page, structure, limit)
	instead.kind, instead.passages = answer, taken.passages
	if instead.notes == nil {
		instead.notes = []string{"This is the page's outline instead."}
	}
	instead.notes = append(instead.notes, taken.notes...)
	return instead.withNote("Nothing fits the query" + whereSearched(searched)), page
}

func bestPassages(page *read.Page, structure *passage.Document, e excerpt, limit int) selection {
	ranking := passage.NewRanking(passage.NewQuery(e.Query).AddKeywords(e.Keywords))
	ranking.Add(structure, "")
	total := chars.Count(page.Text)
	var best func(limit int) selection
	best = func(limit int) selection {
		found := ranking.Best(limit)
		return selection{kind: answer, text: found.Text, passages: found.Passages, total: total, notes: found.Notes, retake: best}
	}
	return best(limit)
}

func takeOutline(page *read.Page, structure *passage.Document, limit int) selection {
	text, omitted := structure.Outline(limit)
	taken := selection{kind: outline, text: text, total: chars.Count(page.Text)}
	switch {
	case omitted > 0:
		taken.notes = []string{fmt.Sprintf("This outline leaves out %d headings; raise max_chars to see them.", omitted)}
	case len(text) == 0:
		taken.text = bytes.Clone(bytes.TrimRightFunc(chars.Slice(page.Text, 0, min(limit, openingChars)), unicode.IsSpace))
		taken.notes = []string{"The page has no headings for an outline, so this is its start."}
	}
	return taken
}

// whereSearched ends a sentence about a search that found nothing.
func whereSearched(page *read.Page) string {
	if !page.IsMainContent() {
		return "."
	}
	return " in the main content; full_page searches everything."
}
