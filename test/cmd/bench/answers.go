package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"foura-mcp/test/score"
	"foura-mcp/test/testenv"
)

// answerTable compares what one crawl returns for a question with the page that holds the answer.
func (b *bench) answerTable(t *table) error {
	if !t.wantsAll() {
		return nil
	}
	t.columns = []string{"Characters to answer a question", "Answered", "One crawl", "The page with the answer", "Ratio"}
	if err := b.needManuals(); err != nil {
		return err
	}
	answers, err := score.Ask(context.Background(), filepath.Join(testenv.Root(), "test", "cmd", "score", "questions", "questions.jsonl"), score.Options{Root: "/"})
	if err != nil {
		return err
	}
	addRow := func(name string, answers []score.Answer) {
		tally := score.TallyOf(answers)
		t.row(name, fmt.Sprintf("%d of %d", tally.Answered, len(answers)), strconv.Itoa(tally.Returned), strconv.Itoa(tally.PageChars), times(tally.TimesFewer()))
	}
	for _, name := range []string{postgres, python} {
		addRow("`"+name+"`", slices.DeleteFunc(slices.Clone(answers), func(a score.Answer) bool { return a.Package != name }))
	}
	addRow("Both", answers)
	return nil
}
