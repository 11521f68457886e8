package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/test/e2e/original/pipe"
	"foura-mcp/test/score"
	"foura-mcp/test/testenv"
)

// warmPages is how many of a set's pages each converter sees before it is timed.
const warmPages = 20

// A pageSet is some real pages, which each visits in turn.
type pageSet struct {
	name string
	each func(visit func(score.Page) error) error
}

// A converter turns a page into Markdown.
type converter struct {
	name    string
	extract func(score.Page) (score.Extraction, error)
}

// markdownTable compares our HTML converter with npm's.
func (b *bench) markdownTable(t *table) error {
	if !t.wantsAll() {
		return nil
	}
	t.columns = []string{"Page to Markdown", "Converter", "CPU a page, ms", "Times ours", "Shingle F1", "Word F1", "Characters"}
	sets, err := b.pageSets()
	if err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(memory.GCPercent)) // As in the server.
	converters := []converter{{"foura-mcp", func(page score.Page) (score.Extraction, error) { return page.Extract(context.Background(), "") }}}
	for _, rival := range [][2]string{{"readability", "Readability with turndown"}, {"defuddle", "defuddle"}} {
		node, err := startNodeConverter(rival[0])
		if err != nil {
			return err
		}
		defer node.stop()
		converters = append(converters, converter{rival[1], node.extract})
	}
	together := make([][]score.Extraction, len(converters))
	for _, set := range sets {
		results := make([][]score.Extraction, len(converters))
		for i, c := range converters {
			if results[i], err = b.convertSet(set, c); err != nil {
				return fmt.Errorf("%s on %s: %w", c.name, set.name, err)
			}
			together[i] = append(together[i], results[i]...)
		}
		addConverterRows(t, set.name, converters, results)
	}
	if len(sets) > 1 {
		addConverterRows(t, "All", converters, together)
	}
	return nil
}

// addConverterRows adds a row for each converter's results on the same pages. The first is ours.
func addConverterRows(t *table, name string, converters []converter, results [][]score.Extraction) {
	ours := score.MeansOf(results[0])
	hasKnownText := slices.ContainsFunc(results[0], func(e score.Extraction) bool { return e.Words.Wanted > 0 })
	for i, c := range converters {
		means := score.MeansOf(results[i])
		var label, ratio, shingleF1, wordF1 string
		if i == 0 {
			label = fmt.Sprintf("%s, %d pages", name, len(results[i]))
		} else {
			ratio = times(means.Milliseconds / ours.Milliseconds)
		}
		if hasKnownText {
			shingleF1, wordF1 = fmt.Sprintf("%.3f", means.ShingleF1), fmt.Sprintf("%.3f", means.WordF1)
		}
		t.row(label, c.name, figure(means.Milliseconds), ratio, shingleF1, wordF1, figure(means.MarkdownChars))
	}
}

func (b *bench) convertSet(set pageSet, c converter) ([]score.Extraction, error) {
	first := func(count int) (extractions []score.Extraction, err error) {
		enough := errors.New("enough pages")
		err = set.each(func(page score.Page) error {
			if len(extractions) == count {
				return enough
			}
			e, err := c.extract(page)
			extractions = append(extractions, e)
			return err
		})
		if errors.Is(err, enough) {
			err = nil
		}
		return extractions, err
	}
	if _, err := first(min(warmPages, b.mostPages/4)); err != nil {
		return nil, err
	}
	return first(b.mostPages)
}

// pageSets returns the sets under -pages, or else a sample of the manuals, whose main text is not known.
func (b *bench) pageSets() ([]pageSet, error) {
	if b.pages == "" {
		return []pageSet{{"Debian's manuals", b.eachSampledPage}}, b.needManuals()
	}
	const suffix = ".jsonl.gz"
	files, err := filepath.Glob(filepath.Join(b.pages, "*"+suffix))
	if len(files) == 0 {
		return nil, errors.Join(err, fmt.Errorf("%s has no %s file", b.pages, suffix))
	}
	var sets []pageSet
	for _, file := range files {
		sets = append(sets, pageSet{"`" + strings.TrimSuffix(filepath.Base(file), suffix) + "`",
			func(visit func(score.Page) error) error { return score.EachPage(file, visit) }})
	}
	return sets, nil
}

func (b *bench) eachSampledPage(visit func(score.Page) error) error {
	const step = 12
	for _, part := range [][2]string{{postgres, "*.html"}, {python, "library/*.html"}} {
		pages, err := b.manualPages(part[0], part[1])
		if err != nil {
			return err
		}
		// The others are let go, since a large heap would spare us the collector.
		var sample []manualPage
		for i := 0; i < len(pages); i += step {
			sample = append(sample, pages[i])
		}
		for _, page := range sample {
			if err := visit(score.Page{URL: mockedOrigin + page.path, HTML: page.html}); err != nil {
				return err
			}
		}
	}
	return nil
}

// A nodeConverter is a running converters/convert.mjs.
type nodeConverter struct {
	process *exec.Cmd
	lines   *pipe.Pipe
}

func startNodeConverter(name string) (*nodeConverter, error) {
	folder := filepath.Join(testenv.Root(), "test", "cmd", "bench", "converters")
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
		return nil, fmt.Errorf("%w the npm packages that make bench installs", errMissing)
	}
	process := exec.Command("node", filepath.Join(folder, "convert.mjs"), name)
	tie(process)
	lines, err := pipe.To(process)
	if err != nil {
		return nil, err
	}
	return &nodeConverter{process, lines}, process.Start()
}

func (n *nodeConverter) stop() {
	_ = n.process.Process.Kill()
	_ = n.process.Wait() // It was killed.
}

// extract scores the words of the HTML that the package kept. A page on which the package throws scores as empty.
func (n *nodeConverter) extract(page score.Page) (score.Extraction, error) {
	line, _ := json.Marshal(page) // It holds only strings.
	reply, err := n.lines.Exchange(append(line, '\n'))
	if err != nil {
		return score.Extraction{}, err
	}
	var result struct {
		HTML, Markdown, Error string
		Nanoseconds           time.Duration
	}
	if err := json.Unmarshal(reply, &result); err != nil {
		return score.Extraction{}, err
	}
	if result.Error != "" {
		fmt.Fprintf(os.Stderr, "%s failed on %s: %s\n", n.process.Args[2], page.URL, result.Error)
	}
	return page.Judge(result.Markdown, score.PlainText(result.HTML), result.Nanoseconds), nil
}
