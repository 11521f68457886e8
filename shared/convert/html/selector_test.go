package html

import (
	"errors"
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/selector"
)

func pick(random *rand.Rand, choices ...string) string {
	return choices[random.Intn(len(choices))]
}

func randomElements(random *rand.Rand, depth int, count *int) string {
	var out strings.Builder
	for range random.Intn(6 - depth) {
		*count++
		tag := pick(random, "div", "section", "x-y")
		fmt.Fprintf(&out, `<%s id=%d %s>%s%s</%[1]s>`, tag, *count, pick(random, "", "class=a", "lang=de"), pick(random, "", "rye"), randomElements(random, depth+1, count))
	}
	return out.String()
}

func randomSelector(random *rand.Rand, depth int) string {
	css := pick(random, "div", "section", "x-y", "*", ".a", "[lang]")
	switch random.Intn(4) {
	case 0:
		css += pick(random, ":nth-child", ":nth-last-child", ":nth-of-type", ":NTH-last-of-type") + pick(random, "(2)", "(odd)", "(2n)", "(-n + 2)", "(3n-1)", "(n+2)")
	case 1:
		css += pick(random, ":first-child", ":last-child", ":only-child", ":first-of-type", ":last-of-type", ":only-of-type", ":empty", ":contains(rye)", ":containsOwn(rye)", ":lang(de)") + pick(random, "", ".a")
	case 2:
		if depth == 0 {
			css += ":not(" + randomSelector(random, depth+1) + ")" + pick(random, "", ":has(.a)", ":haschild(div, x-y)")
		}
	}
	if random.Intn(2) == 0 {
		css += pick(random, " ", " > ", "+", " ~ ", ", ") + randomSelector(random, depth)
	}
	return css
}

func TestSelectorsMatchAsCascadiaDoes(t *testing.T) {
	forRandomPages(t, func(random *rand.Rand) {
		source, css := "<body>"+randomElements(random, 0, new(int)), "body "+randomSelector(random, 0)
		reference, err := html.Parse(strings.NewReader(source))
		if err != nil {
			t.Fatal(err)
		}
		var want, got []string
		matches := cascadia.MustCompile(css).MatchAll(reference)
		for _, match := range matches {
			if !slices.ContainsFunc(slices.Collect(match.Ancestors()), func(n *html.Node) bool { return slices.Contains(matches, n) }) {
				want = append(want, match.Data+fmt.Sprint(match.Attr[:min(len(match.Attr), 1)]))
			}
		}
		doc, err := dom.Parse(t.Context(), []byte(source), true)
		if err != nil {
			t.Fatal(err)
		}
		selected, err := selector.Select(t.Context(), doc.Root, css)
		if err != nil && !errors.Is(err, document.ErrNoMatch) {
			t.Fatalf("%s: %v", css, err)
		}
		for _, n := range selected {
			var id []html.Attribute
			if n.Has("id") {
				id = []html.Attribute{{Key: "id", Val: n.Attr("id")}}
			}
			got = append(got, n.Name()+fmt.Sprint(id))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s in %s\ngot  %v\nwant %v", css, source, got, want)
		}
	})
}

func TestSelectorsThatCascadiaLacks(t *testing.T) {
	const source = `<h2>1</h2><p>2</p><div><p><b>3</b></p></div><div><b>4</b></div>`
	for css, want := range map[string]string{
		"div:has(> b)":           "4",
		"div:has(p b, i)":        "3",
		":has(+ p)":              "1",
		"body > :has(~ div>b)":   "1 2 3",
		":is(h2, div) :where(b)": "3 4",
	} {
		checkEqual(t, dom.OneLine(convert(t, source, document.Options{Format: document.Text, Selector: css}).Text), want)
	}
}

// Counting the siblings again for each row would take many seconds.
func TestPositionInALongTable(t *testing.T) {
	source := "<table>" + strings.Repeat("<tr><td>a", 39_999) + "<tr><td>b"
	checkEqual(t, convert(t, source, document.Options{Selector: "tr:nth-child(40000):not(:nth-last-of-type(2))"}).Text, "b")
}

func BenchmarkPosition(b *testing.B) {
	for rows := 400; rows <= 40_000; rows *= 10 {
		source := []byte("<table>" + strings.Repeat("<tr><td>a", rows))
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				if _, err := FromHTML(b.Context(), source, document.Options{Selector: "tr:nth-child(even)"}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
