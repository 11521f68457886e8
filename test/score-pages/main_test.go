package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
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
	outcomes, err := scoreFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	report(&out, path, outcomes)
	for _, row := range []string{`all +2 +0.750 +1.000`, `even half +1 +1.000`, `odd half +1 +0.500`, `shop +1 +0.500 +1.000`} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row %q in:\n%s", row, out.String())
		}
	}
}

func TestReportNamesThePagesThatLoseMost(t *testing.T) {
	var out strings.Builder
	report(&out, "pages", []outcome{
		{id: "whole", words: overlap{got: 4, wanted: 4, shared: 4}},
		{id: "noted", words: overlap{got: 1, wanted: 4, shared: 1}, hasNote: true},
		{id: "silent", words: overlap{wanted: 4}},
	})
	for _, row := range []string{`all +3 +\S+ +0.467 +0.417 +\S+ +\S+ +1 +1 +0\n`, `0.000 +no note +silent.*\n.*0.400 +note +noted.*\n.*whole`} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row %q in:\n%s", row, out.String())
		}
	}
}

func TestRepeatedWordsMatchOnce(t *testing.T) {
	got := compare(lowerWords("Été, été; été_2"), lowerWords("été hiver"))
	if want := (overlap{got: 3, wanted: 2, shared: 1}); got != want || got.f1() != 0.4 {
		t.Errorf("got %+v with F1 %v, want %+v with 0.4", got, got.f1(), want)
	}
}
