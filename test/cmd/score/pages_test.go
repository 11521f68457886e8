package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"foura-mcp/test/score"
)

// Of the ids in these tests, only "f" is held out.
func TestPagesAreScoredByPartAndType(t *testing.T) {
	var packed bytes.Buffer
	lines := gzip.NewWriter(&packed)
	_, _ = lines.Write([]byte(`{"id":"a","type":"news","html":"<p>a b c d e","text":"a b c d e"}
		{"id":"f","type":"shop","html":"<p>a b c d X","text":"a b c d x"}`))
	lines.Close()
	path := filepath.Join(t.TempDir(), "pages.jsonl.gz")
	if err := os.WriteFile(path, packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := scorePages(t.Context(), &out, path, ""); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{
		`tuning +1 +1.0000`, `held out +1 +0.5000 +1.0000`,
		`all +2 +0.7500 +1.0000`, `all: news +1 +1.0000`, `all: shop +1 +0.5000 +1.0000`,
	} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row %q in:\n%s", row, out.String())
		}
	}
}

func TestReportNamesTheTuningPagesThatLoseMost(t *testing.T) {
	var out strings.Builder
	reportPages(&out, "pages", []score.Extraction{
		{ID: "a", Words: score.Overlap{Got: 4, Wanted: 4, Shared: 4}},
		{ID: "b", Words: score.Overlap{Got: 1, Wanted: 4, Shared: 1}, HasNote: true},
		{ID: "c", Words: score.Overlap{Wanted: 4}},
		{ID: "f", Words: score.Overlap{Wanted: 4}},
	})
	for _, row := range []string{
		`tuning +3 +\S+ +0.4667 +0.4167 +\S+ +\S+ +1 +1 +0\n`,
		`tuning part\n.*0.0000 +no note +c .*\n.*0.4000 +note +b .*\n.* a .*\n\n$`,
	} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row %q in:\n%s", row, out.String())
		}
	}
}
