// Command score-answers measures how often one foura_crawl of a manual returns the answer to a question.
//
// Each argument is a file with one JSON object a line: package, question and answer. The manuals are
// Debian's packages, served on loopback and crawled by the built-in engine with the tool's defaults.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// startPages says where each package puts the first page of its manual.
var startPages = map[string]string{
	"apache2-doc":         "usr/share/doc/apache2-doc/manual/en/index.html",
	"debian-reference-en": "usr/share/debian-reference/index.en.html",
	"debian-faq":          "usr/share/doc/debian/FAQ/index.en.html",
	"debian-policy":       "usr/share/doc/debian-policy/policy.html/index.html",
	"exim4-doc-html":      "usr/share/doc/exim4-doc-html/spec_html/index.html",
	"postfix-doc":         "usr/share/doc/postfix/html/index.html",
	"zsh-doc":             "usr/share/doc/zsh-common/html/index.html",
	"git-doc":             "usr/share/doc/git-doc/index.html",
	"mkdocs-doc":          "usr/share/doc/mkdocs/html/index.html",
	"postgresql-doc-15":   "usr/share/doc/postgresql-doc-15/html/index.html",
	"python3.11-doc":      "usr/share/doc/python3.11/html/index.html",
	"sqlite3-doc":         "usr/share/doc/sqlite3/index.html",
	"valgrind":            "usr/share/doc/valgrind/html/index.html",
}

type question struct {
	Package  string `json:"package"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// An outcome is how one question went.
type outcome struct {
	question
	// rank is the place of the passage that has the answer, from 1, or 0 if none has.
	rank int
	// wasFetched is set if the crawl read a page that has the answer.
	wasFetched bool
	// returned and pageChars count the characters of the result, and of the page that it quotes the answer from.
	returned, pageChars int
}

func main() {
	root := flag.String("root", "/", "the folder that the packages are installed or unpacked in")
	match := flag.String("match", "", "ask only the questions that contain this, and print the results")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: score-answers [-root FOLDER] [-match TEXT] FILE.jsonl...")
		os.Exit(2)
	}
	for _, path := range flag.Args() {
		if err := scoreFile(context.Background(), os.Stdout, path, *root, *match); err != nil {
			fmt.Fprintf(os.Stderr, "score-answers: %s: %v\n", path, err)
			os.Exit(1)
		}
	}
}

func scoreFile(ctx context.Context, out io.Writer, path, root, match string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := newRunner(ctx, root)
	if err != nil {
		return err
	}
	defer r.close()
	var outcomes []outcome
	for decoder := json.NewDecoder(file); decoder.More(); {
		var q question
		if err := decoder.Decode(&q); err != nil {
			return err
		}
		if !strings.Contains(q.Question, match) {
			continue
		}
		o, text, err := r.ask(ctx, q)
		if err != nil {
			return fmt.Errorf("%s: %w", q.Question, err)
		}
		if match != "" {
			fmt.Fprintf(out, "%s\n%s\n\n", q.Question, text)
		}
		outcomes = append(outcomes, o)
	}
	report(out, path, outcomes)
	return nil
}

var (
	linkAddress = regexp.MustCompile(`\]\([^)\s]*\)`)
	citation    = regexp.MustCompile(`(?m)^\[(http://[^\]#]*)[^\]]*\]`)
)

// comparableText keeps only the letters and digits of a text, without its link addresses.
func comparableText(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, linkAddress.ReplaceAllString(text, ""))
}

// judge finds the answer in a result's data, and returns the URL that is cited for it.
func judge(q question, data string) (o outcome, cited string) {
	o = outcome{question: q, returned: utf8.RuneCountInString(data)}
	citations := citation.FindAllStringSubmatch(data, -1)
	for i, passage := range citation.Split(data, -1)[1:] {
		if strings.Contains(comparableText(passage), comparableText(q.Answer)) {
			o.rank = i + 1
			return o, citations[i][1]
		}
	}
	return o, ""
}

func report(out io.Writer, path string, outcomes []outcome) {
	fmt.Fprintf(out, "%s\n%-20s %9s %8s %6s %8s %10s %10s %11s\n", path, "", "questions", "answered", "first", "fetched", "mean chars", "page chars", "times fewer")
	printRow(out, "all", outcomes)
	var packages []string
	for _, o := range outcomes {
		packages = append(packages, o.Package)
	}
	slices.Sort(packages)
	for _, name := range slices.Compact(packages) {
		printRow(out, name, slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.Package != name }))
	}
	for _, o := range outcomes {
		switch {
		case o.rank > 0:
		case o.wasFetched:
			fmt.Fprintln(out, "not quoted: ", o.Question)
		default:
			fmt.Fprintln(out, "not fetched:", o.Question)
		}
	}
}

// printRow compares sizes over the questions that were answered, since only they have a page to compare with.
func printRow(out io.Writer, name string, outcomes []outcome) {
	var answered, first, fetched, returned, pageChars int
	for _, o := range outcomes {
		if o.wasFetched || o.rank > 0 {
			fetched++
		}
		if o.rank == 1 {
			first++
		}
		if o.rank > 0 {
			answered, returned, pageChars = answered+1, returned+o.returned, pageChars+o.pageChars
		}
	}
	fmt.Fprintf(out, "%-20s %9d %8d %6d %8d %10d %10d %11.1f\n", name, len(outcomes), answered, first, fetched,
		returned/max(answered, 1), pageChars/max(answered, 1), float64(pageChars)/float64(max(returned, 1)))
}
