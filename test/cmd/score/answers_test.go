package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"foura-mcp/test/score"
)

func TestScoreTellsAnsweredFromNotQuotedAndNotFetched(t *testing.T) {
	root := t.TempDir()
	folder := filepath.Join(root, "usr/share/doc/valgrind/html")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"index.html": `<h1>Mill</h1><p>See <a href="hoist.html">the hoist</a>.`,
		"hoist.html": `<h1>Hoist</h1><p>It lifts <a href="/">two</a> sacks.<h1>Bins</h1><p>They hold rye.`,
		"q.jsonl": `{"package":"valgrind","question":"What does the hoist lift?","answer":"lifts two sacks"}
			{"package":"valgrind","question":"hoist","answer":"hold rye"}
			{"package":"valgrind","question":"wheel","answer":"five metres"}`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := scoreAnswers(t.Context(), &out, filepath.Join(folder, "q.jsonl"), score.Options{Root: root}); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`(?s)all +3 +1 +1 +2 +[1-9]\d+ +[1-9]\d+ +[\d.]+ +0 +1\n.*not quoted:  hoist\nnot fetched: wheel`).MatchString(out.String()) {
		t.Errorf("got:\n%s", out.String())
	}
}
