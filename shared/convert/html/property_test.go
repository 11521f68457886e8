package html

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/quick"
	"unicode/utf8"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/selector"
)

var (
	linkLine   = regexp.MustCompile(`^\[(\\.|[^\\\[\]])*\]\(\S+\)$`)
	escapedOne = regexp.MustCompile(`\\.`)
	numbered   = regexp.MustCompile(`w\d+`)
)

func checkInvariants(t *testing.T, format document.Format, result document.Result, err error) {
	t.Helper()
	if err != nil {
		if !errors.Is(err, document.ErrUnreadable) && !errors.Is(err, document.ErrNoMatch) {
			t.Errorf("%s: untyped error %v", format, err)
		}
		return
	}
	if !utf8.Valid(result.Text) || !utf8.ValidString(result.Title) {
		t.Errorf("%s: invalid UTF-8 in %+v", format, result)
	}
	if format == document.Metadata && !json.Valid(result.Text) {
		t.Errorf("invalid JSON %q", result.Text)
	}
	for line := range strings.Lines(string(result.Text)) {
		if format == document.Links && !linkLine.MatchString(strings.TrimSuffix(line, "\n")) {
			t.Errorf("%q is not one link", line)
		}
	}
}

func forRandomPages(t *testing.T, check func(random *rand.Rand)) {
	t.Helper()
	holds := func(seed int64) bool {
		check(rand.New(rand.NewSource(seed)))
		return !t.Failed()
	}
	if err := quick.Check(holds, &quick.Config{MaxCount: 500, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

// tagSoup makes misnested markup around the words w0, w1 and so on.
func tagSoup(random *rand.Rand) (source string, words []string) {
	tags := strings.Fields("div p b a ul ol li table tr td th pre code h2 blockquote br span nav dl dd main")
	for i := range random.Intn(60) {
		switch tag := tags[random.Intn(len(tags))]; random.Intn(3) {
		case 0:
			source += "<" + tag + ` href="/x">`
		case 1:
			source += "</" + tag + ">"
		default:
			words = append(words, fmt.Sprint("w", i))
			source += " " + words[len(words)-1] + " "
		}
	}
	return source, words
}

// punctuation makes HTML text out of the characters that mean something in Markdown.
func punctuation(random *rand.Rand) string {
	pieces := []string{"`", "```", "|", `\`, "[", "]", "(", ")", "](", "\n", "&#13;", " ", "&lt;", "!", "<span></span>", "x"}
	text := []string{"x"}
	for range random.Intn(12) {
		text = append(text, pieces[random.Intn(len(pieces))])
	}
	return strings.Join(text, "")
}

func TestFullPageKeepsEachWordOnce(t *testing.T) {
	forRandomPages(t, func(random *rand.Rand) {
		source, want := tagSoup(random)
		slices.Sort(want)
		for _, format := range []document.Format{document.Markdown, document.Text} {
			got := numbered.FindAllString(convert(t, source, document.Options{Format: format, FullPage: true}).Text, -1)
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("%s of %q has %v", format, source, got)
			}
		}
	})
}

func TestPageWithWordsHasMainContent(t *testing.T) {
	forRandomPages(t, func(random *rand.Rand) {
		source, words := tagSoup(random)
		if got := convert(t, source, document.Options{}).Text; len(words) > 0 && !numbered.MatchString(got) {
			t.Errorf("%q gave %q", source, got)
		}
	})
}

func TestTextCannotLeaveALink(t *testing.T) {
	forRandomPages(t, func(random *rand.Rand) {
		source := `<a href="https://example.com/` + punctuation(random) + `">` + punctuation(random) + "</a>"
		for _, format := range []document.Format{document.Markdown, document.Links} {
			if got := convert(t, source, document.Options{Format: format}).Text; !linkLine.MatchString(got) {
				t.Errorf("%q gave %q", source, got)
			}
		}
	})
}

func TestTextCannotLeaveACell(t *testing.T) {
	forRandomPages(t, func(random *rand.Rand) {
		source := "<table><tr><td>" + punctuation(random) + "<td>b<tr><td><code>" + punctuation(random) + "</code><td>d</table>"
		got := convert(t, source, document.Options{}).Text
		if bare := escapedOne.ReplaceAllString(got, ""); strings.Count(bare, "|") != 9 || strings.Count(bare, "\n") != 2 {
			t.Errorf("%q gave %q", source, got)
		}
	})
}

func TestTextCannotLeaveAFence(t *testing.T) {
	forRandomPages(t, func(random *rand.Rand) {
		source := "<pre>" + punctuation(random) + "</pre>"
		got := convert(t, source, document.Options{}).Text
		if fence, _, _ := strings.Cut(got, "\n"); strings.Count(got, fence) != 2 || !strings.HasSuffix(got, "\n"+fence) {
			t.Errorf("%q gave %q", source, got)
		}
	})
}

func FuzzFromHTML(f *testing.F) {
	f.Add(site(`<base href="/a/"><script type="application/ld+json">{"author":"A"}</script>`, paragraphs("Tide", 5)), "")
	f.Add(`<table><tr><td rowspan=9 colspan=9>a<br>|<td><pre>b</pre><tr><td><a href="(">]</a></table>`, "td > a, pre")
	f.Add("<div id=root hidden><h1>$5</h1><svg><title/></svg><math><annotation>\xFF\x00</math><script>", ":not(p) ~ *")
	f.Fuzz(func(t *testing.T, source, css string) {
		if selector.Check(css) != nil {
			css = ""
		}
		for _, format := range formats {
			result, err := FromHTML(t.Context(), []byte(source), document.Options{Format: format, Selector: css, URL: pageURL})
			checkInvariants(t, format, result, err)
		}
	})
}
