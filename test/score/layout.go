package score

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"
)

var (
	pageOrImageMark = regexp.MustCompile(`\\?\[(Page \d+|Image[^\]]*)\\?\]`)
	headingLine     = regexp.MustCompile(`(?m)^#{1,6} (.*)$`)
	markupTag       = regexp.MustCompile(`</?(table|thead|tbody|tr|td|th|br|sup|sub)\b[^>]*>`)
	htmlRow         = regexp.MustCompile(`(?s)<tr\b.*?</tr>`)
	htmlCell        = regexp.MustCompile(`(?s)<t[dh]\b.*?</t[dh]>`)
)

// A Layout is how near a page's Markdown comes to a reference, judged on letters and digits alone.
type Layout struct {
	// Text is the similarity by insertions and deletions.
	Text float64
	// Headings are their texts, at any level. Tables are the pairs of unlike cells that are neighbours in a row.
	Headings, Tables Sets
}

// Sets are the distinct items that a result has, and those that it should have.
type Sets struct{ Got, Wanted []string }

// F1 is 0 if the sets share nothing.
func (s Sets) F1() float64 { return compare(s.Got, s.Wanted).F1() }

// CompareLayout scores Markdown. Tables on either side may be Markdown or HTML.
func CompareLayout(got, wanted string) Layout {
	got, wanted = pageOrImageMark.ReplaceAllString(got, ""), pageOrImageMark.ReplaceAllString(wanted, "")
	return Layout{
		Text:     similarity([]rune(lettersAndDigits(got)), []rune(lettersAndDigits(wanted))),
		Headings: Sets{headingsOf(got), headingsOf(wanted)},
		Tables:   Sets{neighbours(got), neighbours(wanted)},
	}
}

func lettersAndDigits(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, norm.NFKC.String(html.UnescapeString(markupTag.ReplaceAllString(text, ""))))
}

// similarity is the share of both texts that their longest common subsequence takes.
func similarity(a, b []rune) float64 {
	if len(a)+len(b) == 0 {
		return 1
	}
	longest := make([]int, len(b)+1)
	for _, c := range a {
		diagonal := 0
		for j, d := range b {
			if c == d {
				diagonal++
			}
			diagonal, longest[j+1] = longest[j+1], max(diagonal, longest[j], longest[j+1])
		}
	}
	return 2 * float64(longest[len(b)]) / float64(len(a)+len(b))
}

func headingsOf(markdown string) (headings []string) {
	for _, match := range headingLine.FindAllStringSubmatch(markdown, -1) {
		headings = append(headings, lettersAndDigits(match[1]))
	}
	return distinct(headings)
}

func neighbours(markdown string) (pairs []string) {
	var rows [][]string
	for _, row := range htmlRow.FindAllString(markdown, -1) {
		rows = append(rows, htmlCell.FindAllString(row, -1))
	}
	for line := range strings.Lines(markdown) {
		if strings.HasPrefix(line, "|") {
			rows = append(rows, strings.Split(strings.ReplaceAll(line, `\|`, ""), "|"))
		}
	}
	for _, row := range rows {
		before := ""
		for _, cell := range row {
			if cell = lettersAndDigits(cell); cell != "" {
				if before != "" && before != cell {
					pairs = append(pairs, before+"|"+cell)
				}
				before = cell
			}
		}
	}
	return distinct(pairs)
}

func distinct(items []string) []string {
	slices.Sort(items)
	return slices.DeleteFunc(slices.Compact(items), func(item string) bool { return item == "" })
}
