package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"foura-mcp/test/score"
)

// eachPage visits the pages under -pages, or else a sample of the manuals, whose main text is not known.
// It keeps none, since all of them take hundreds of megabytes.
func (b *bench) eachPage(visit func(score.Page) error) error {
	if b.pages == "" {
		return b.eachSampledPage(visit)
	}
	files, err := filepath.Glob(filepath.Join(b.pages, "*.jsonl.gz"))
	if len(files) == 0 {
		return errors.Join(err, fmt.Errorf("%s has no .jsonl.gz file", b.pages))
	}
	for _, file := range files {
		if err := score.EachPage(file, visit); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) eachSampledPage(visit func(score.Page) error) error {
	const step = 12
	for _, part := range [][2]string{{postgres, "*.html"}, {python, "library/*.html"}} {
		pages, err := b.manualPages(part[0], part[1])
		if err != nil {
			return err
		}
		for i := 0; i < len(pages); i += step {
			if err := visit(score.Page{URL: mockedOrigin + pages[i].path, HTML: pages[i].html}); err != nil {
				return err
			}
		}
	}
	return nil
}

// choosePages finds the pages nearest to each of pageSizes, and cuts or repeats them to it. It passes over those that
// would then be all ASCII, as few real pages are.
func (b *bench) choosePages() error {
	const ofEachSize = 3
	nearest := map[int][]string{}
	err := b.eachPage(func(page score.Page) error {
		for _, size := range pageSizes {
			if start := prefix(page.HTML, size); utf8.RuneCountInString(start) == len(start) {
				continue
			}
			distance := func(page string) int { return max(len(page)-size, size-len(page)) }
			pages := slices.Concat(nearest[size], []string{page.HTML})
			slices.SortStableFunc(pages, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
			nearest[size] = pages[:min(len(pages), ofEachSize)]
		}
		return nil
	})
	for _, size := range pageSizes {
		if err == nil && len(nearest[size]) == 0 {
			err = errors.New("every page starts with ASCII alone")
		}
		for i, page := range nearest[size] {
			nearest[size][i] = fit(page, size)
		}
	}
	b.realPages = nearest
	return err
}

// fit repeats a page as often as it takes, and returns the first size bytes.
func fit(page string, size int) string { return prefix(strings.Repeat(page, size/len(page)+1), size) }

// prefix cuts text between characters.
func prefix(text string, size int) string {
	return strings.ToValidUTF8(text[:min(size, len(text))], "")
}
