package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	pageMarker = regexp.MustCompile(`(?m)^\[Page \d+\]$`)
	// Chinese and Japanese have no spaces, so each of their characters counts as a word.
	wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\p{Han}\p{Hiragana}\p{Katakana}\p{P}\p{S}\p{Z}\p{C}]+`)
)

func words(text string) []string {
	return wordPattern.FindAllString(strings.ToLower(norm.NFKC.String(text)), -1)
}

// A difference compares two bags of words.
type difference struct {
	f1             float64
	extra, missing map[string]int
}

func compare(got, wanted []string) difference {
	d := difference{f1: 1, extra: map[string]int{}, missing: map[string]int{}}
	surplus := map[string]int{}
	for _, word := range got {
		surplus[word]++
	}
	for _, word := range wanted {
		surplus[word]--
	}
	for word, count := range surplus {
		if count > 0 {
			d.extra[word] = count
		} else if count < 0 {
			d.missing[word] = -count
		}
		d.f1 -= float64(max(count, -count)) / float64(len(got)+len(wanted))
	}
	d.f1 = max(d.f1, 0)
	return d
}

func commonest(counts map[string]int) string {
	const shown = 8
	sorted := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for i, word := range sorted {
		sorted[i] = fmt.Sprintf("%s×%d", word, counts[word])
	}
	return fmt.Sprint(sorted[:min(len(sorted), shown)])
}
