package html

import (
	"fmt"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

const pageURL = "https://example.com/dir/page"

// converted is a result with its text as a string.
type converted struct {
	document.Result
	Text string
}

func convert(t *testing.T, source string, opts document.Options) converted {
	t.Helper()
	result, err := FromHTML(t.Context(), []byte(source), opts)
	if err != nil {
		t.Fatalf("FromHTML(%.200q, %+v): %v", source, opts, err)
	}
	return converted{result, string(result.Text)}
}

func checkEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// checkNote wants one note with these words in it, or no note if there are no words.
func checkNote(t *testing.T, got converted, words string) {
	t.Helper()
	if len(got.Notes) != min(len(words), 1) || !strings.Contains(fmt.Sprint(got.Notes), words) {
		t.Errorf("got the notes %q, want %q", got.Notes, words)
	}
}

func checkParts(t *testing.T, got string, kept, dropped []string) {
	t.Helper()
	for _, part := range kept {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, got)
		}
	}
	for _, part := range dropped {
		if strings.Contains(got, part) {
			t.Errorf("%q should not be in:\n%.2000s", part, got)
		}
	}
}

// paragraphs makes prose in which "topic 1" to "topic count" can be looked for.
func paragraphs(topic string, count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, "<p>%s %d is explained here in a sentence that is long enough to count as running text.</p>", topic, i+1)
	}
	return out.String()
}

// site puts content between a menu and a footer.
func site(head, content string) string {
	return `<!doctype html><html><head><title>Site</title>` + head + `</head><body>
		<nav><a href="/">Home</a> <a href="/about">About us</a></nav>` + content +
		`<footer>All rights reserved</footer></body></html>`
}
