package score

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Question is about the manual in a Debian package. Expected is a sentence of that manual which answers it.
// Keywords are a model's guess at its words, made from the question alone.
type Question struct {
	Package  string `json:"package"`
	Text     string `json:"question"`
	Keywords string `json:"keywords"`
	Expected string `json:"answer"`
}

// An Answer is how one crawl for a question went.
type Answer struct {
	Question
	// Result is what a client that shows only a result's content would show.
	Result string
	// Rank is the place of the passage that has the answer, from 1, or 0 if none has.
	Rank int
	// WasFetched is set if the crawl read a page that has the answer.
	WasFetched bool
	// IsWarned is set if the note says that the result may not answer the question.
	IsWarned bool
	// Returned and PageChars count the characters of the result's data, and of the page that it quotes the answer from.
	Returned, PageChars int
}

// Options say which questions to ask, and how.
type Options struct {
	// Root is the folder that the packages are installed or unpacked in, and Match a text that a question must contain.
	Root, Match string
	Keywords    bool
	// MaxChars is the tool's default when zero.
	MaxChars int
}

// Ask puts the questions of a file that has one a line in JSON to their manuals.
// Each manual is served on loopback, and crawled by the built-in engine.
func Ask(ctx context.Context, path string, options Options) ([]Answer, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := newRunner(ctx, options.Root)
	if err != nil {
		return nil, err
	}
	defer r.close()
	var answers []Answer
	for decoder := json.NewDecoder(file); decoder.More(); {
		var q Question
		if err := decoder.Decode(&q); err != nil {
			return nil, err
		}
		if !strings.Contains(q.Text, options.Match) {
			continue
		}
		if !options.Keywords {
			q.Keywords = ""
		}
		a, err := r.ask(ctx, q, options.MaxChars)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", q.Text, err)
		}
		answers = append(answers, a)
	}
	return answers, nil
}

var (
	linkAddress = regexp.MustCompile(`\]\([^)\s]*\)`)
	warning     = regexp.MustCompile(`may not answer|Nothing that was read|Nothing on the pages`)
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
func judge(q Question, data string) (a Answer, cited string) {
	a = Answer{Question: q, Returned: utf8.RuneCountInString(data)}
	citations := citation.FindAllStringSubmatch(data, -1)
	for i, passage := range citation.Split(data, -1)[1:] {
		if strings.Contains(comparableText(passage), comparableText(q.Expected)) {
			a.Rank = i + 1
			return a, citations[i][1]
		}
	}
	return a, ""
}

// A Tally sums up answers. Its sizes are means over the questions that were answered, since only they have a page to compare with.
type Tally struct {
	Answered, First, Fetched int
	// Warned counts the right answers that carry a warning, and MissesWarned the others that do.
	Warned, MissesWarned int
	Returned, PageChars  int
}

// TallyOf returns the tally of some answers.
func TallyOf(answers []Answer) Tally {
	var t Tally
	for _, a := range answers {
		if a.WasFetched || a.Rank > 0 {
			t.Fetched++
		}
		if a.IsWarned && a.Rank > 0 {
			t.Warned++
		} else if a.IsWarned {
			t.MissesWarned++
		}
		if a.Rank == 1 {
			t.First++
		}
		if a.Rank > 0 {
			t.Answered, t.Returned, t.PageChars = t.Answered+1, t.Returned+a.Returned, t.PageChars+a.PageChars
		}
	}
	t.Returned, t.PageChars = t.Returned/max(t.Answered, 1), t.PageChars/max(t.Answered, 1)
	return t
}

// TimesFewer is how many times longer the pages are than the results.
func (t Tally) TimesFewer() float64 { return float64(t.PageChars) / float64(max(t.Returned, 1)) }
