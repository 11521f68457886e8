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

func TestReport(t *testing.T) {
	var packed bytes.Buffer
	lines := gzip.NewWriter(&packed)
	_, _ = lines.Write([]byte(`{"type":"news","html":"<p>a b c d e","text":"a b c d e"}
		{"type":"shop","html":"<p>a b c d X","text":"a b c d x"}`))
	lines.Close()
	path := filepath.Join(t.TempDir(), "pages.jsonl.gz")
	if err := os.WriteFile(path, packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := scoreFile(t.Context(), &out, path); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{`all +2 +0.750 +1.000`, `news +1 +1.000`, `shop +1 +0.500 +1.000`} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row %q in:\n%s", row, out.String())
		}
	}
}

func TestReportNamesThePagesThatLoseMost(t *testing.T) {
	var out strings.Builder
	report(&out, "pages", []score.Extraction{
		{ID: "whole", Words: score.Overlap{Got: 4, Wanted: 4, Shared: 4}},
		{ID: "noted", Words: score.Overlap{Got: 1, Wanted: 4, Shared: 1}, HasNote: true},
		{ID: "silent", Words: score.Overlap{Wanted: 4}},
	})
	for _, row := range []string{`all +3 +\S+ +0.467 +0.417 +\S+ +\S+ +1 +1 +0\n`, `0.000 +no note +silent.*\n.*0.400 +note +noted.*\n.*whole`} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row %q in:\n%s", row, out.String())
		}
	}
}
