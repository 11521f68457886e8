package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"foura-mcp/test/score"
	"foura-mcp/test/testenv"
)

// answerTable compares what one crawl returns for a question with the page that holds the answer.
func (b *bench) answerTable(t *table) error {
	if !t.wantsAll() {
		return nil
	}
	t.columns = []string{"Answered", "Characters, one crawl", "The page with the answer", "Ratio"}
	if err := b.needManuals(); err != nil {
		return err
	}
	questions := filepath.Join(testenv.Root(), "test", "cmd", "score", "questions", "questions.jsonl")
	answers, err := score.Ask(context.Background(), questions, score.Options{Root: "/"})
	if err != nil {
		return err
	}
	tally := score.TallyOf(answers)
	t.row(fmt.Sprintf("%d of %d", tally.Answered, len(answers)),
		strconv.Itoa(tally.Returned), strconv.Itoa(tally.PageChars), times(tally.TimesFewer()))
	return nil
}
