package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"foura-mcp/test/e2e/original/pipe"
	"foura-mcp/test/score"
	"foura-mcp/test/testenv"
)

// A converter is a process that turns pages into Markdown: converters/ours or converters/convert.mjs.
type converter struct {
	name    string
	command *exec.Cmd
	// passes is how often it is timed on all the pages.
	passes int
	target target

	lines *pipe.Pipe
	// scores are those of the first pass, and means has each pass's milliseconds a page.
	scores []score.Extraction
	means  []float64
}

func (c *converter) rowName() string { return c.name + ": page to Markdown, ms" }

// meanOf the first passes compares like with like, which the medians of two converters need not.
func (c *converter) meanOf(passes int) (mean float64) {
	for _, milliseconds := range c.means[:passes] {
		mean += milliseconds / float64(passes)
	}
	return mean
}

// converterRows times our converter and the others. It leaves their scores for qualityTable.
func (c comparison) converterRows() error {
	folder := filepath.Join(testenv.Root(), "test", "cmd", "bench", "converters")
	node := func(name string) *exec.Cmd { return exec.Command("node", filepath.Join(folder, "convert.mjs"), name) }
	built := func(release string) *exec.Cmd { return exec.Command(filepath.Join(c.folder, release, "ours")) }
	passes := c.beside.rounds
	rivals := slices.DeleteFunc([]*converter{
		{name: "Readability", command: node("readability"), passes: 1, target: target{20, 60}},
		{name: "mdream", command: node("mdream"), passes: passes, target: target{0.3, 1}},
		{name: previousRelease, command: built(previousRelease), passes: passes, target: target{0.8, 1}},
	}, func(rival *converter) bool { return !c.wants(rival.rowName()) })
	if len(rivals) == 0 {
		return nil
	}
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
		return fmt.Errorf("%w the npm packages that make bench installs", errMissing)
	}
	missing := c.needPrevious()
	if missing != nil {
		rivals = slices.DeleteFunc(rivals, func(rival *converter) bool { return rival.name == previousRelease })
	}
	ours := &converter{name: "foura-mcp", command: built(""), passes: passes}
	c.converters = append([]*converter{ours}, rivals...)
	for _, each := range c.converters {
		if err := each.start(); err != nil {
			return err
		}
		defer each.stop()
	}
	for pass := range passes {
		if err := c.convertAll(pass); err != nil {
			return err
		}
	}
	for _, rival := range rivals {
		c.compare(rival.rowName(), ours.meanOf(rival.passes), rival.meanOf(rival.passes), rival.target)
	}
	return missing
}

// qualityTable says how well each converter of converterRows found the main text, where that is known.
func (b *bench) qualityTable(t *table) error {
	t.columns = []string{"Main content", "Shingle F1", "Word F1", "Characters"}
	if b.pages == "" {
		return nil
	}
	for _, c := range b.converters {
		means := score.MeansOf(c.scores)
		t.row(c.name, fmt.Sprintf("%.3f", means.ShingleF1), fmt.Sprintf("%.3f", means.WordF1),
			figure(means.MarkdownChars))
	}
	return nil
}

// convertAll makes one pass. The converters take turns at runs of pages: the machine's speed drifts within a whole pass,
// and between single pages, what a collector does in the background would be missed.
func (b *bench) convertAll(pass int) error {
	const runLength = 50
	active := slices.DeleteFunc(slices.Clone(b.converters), func(c *converter) bool { return pass >= c.passes })
	results := make([][]score.Extraction, len(active))
	var run []score.Page
	takeTurns := func() error {
		for i, c := range active {
			converted, err := c.convertRun(run, pass == 0, pass == 0 && results[i] == nil)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			results[i] = append(results[i], converted...)
		}
		run = run[:0]
		return nil
	}
	enough, count := errors.New("enough pages"), 0
	err := b.eachPage(func(page score.Page) error {
		if count == b.mostPages {
			return enough
		}
		if run, count = append(run, page), count+1; len(run) == runLength {
			return takeTurns()
		}
		return nil
	})
	if err == nil || errors.Is(err, enough) {
		err = takeTurns()
	}
	for i, c := range active {
		if c.means = append(c.means, score.MeansOf(results[i]).Milliseconds); pass == 0 {
			c.scores = results[i]
		}
	}
	return err
}

// convertRun first warms a cold process with a few of the pages.
func (c *converter) convertRun(pages []score.Page, isScored, isCold bool) (results []score.Extraction, err error) {
	const warmPages = 20
	if isCold {
		if _, err := c.convertRun(pages[:min(len(pages), warmPages)], false, false); err != nil {
			return nil, err
		}
	}
	for _, page := range pages {
		result, err := c.convert(page, isScored)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func (c *converter) start() (err error) {
	tie(c.command)
	c.command.Stderr = os.Stderr
	if c.lines, err = pipe.To(c.command); err != nil {
		return err
	}
	return c.command.Start()
}

func (c *converter) stop() {
	_ = c.command.Process.Kill()
	_ = c.command.Wait() // It was killed.
}

// convert scores a page on which the converter throws as empty.
func (c *converter) convert(page score.Page, isScored bool) (score.Extraction, error) {
	line, _ := json.Marshal(struct { // It holds only plain values.
		URL      string `json:"url"`
		HTML     string `json:"html"`
		IsScored bool   `json:"isScored"`
	}{page.URL, page.HTML, isScored})
	reply, err := c.lines.Exchange(append(line, '\n'))
	if err != nil {
		return score.Extraction{}, err
	}
	var result struct {
		// What it kept comes as Text or as HTML.
		Markdown, Text, HTML, Error string
		Nanoseconds                 time.Duration
	}
	if err := json.Unmarshal(reply, &result); err != nil || !isScored {
		return score.Extraction{CPU: result.Nanoseconds}, err
	}
	if result.Error != "" {
		fmt.Fprintf(os.Stderr, "%s failed on %s: %s\n", c.name, page.URL, result.Error)
	}
	return page.Judge(result.Markdown, cmp.Or(result.Text, score.PlainText(result.HTML)), result.Nanoseconds), nil
}
