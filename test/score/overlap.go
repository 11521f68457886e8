// Package score measures how good our results are, for the score command and the benchmark.
package score

import (
	"strings"
	"unicode"
)

const shingleLength = 4

// An Overlap counts the items in two bags, and those that are in both.
type Overlap struct {
	Got, Wanted, Shared int
}

func compare(got, wanted []string) Overlap {
	counts := Overlap{Got: len(got), Wanted: len(wanted), Shared: len(got)}
	for _, count := range surplus(got, wanted) {
		counts.Shared -= count
	}
	return counts
}

// surplus counts the items of a bag that have no partner in the other.
func surplus(bag, other []string) map[string]int {
	counts := map[string]int{}
	for _, item := range bag {
		counts[item]++
	}
	for _, item := range other {
		if counts[item]--; counts[item] <= 0 {
			delete(counts, item)
		}
	}
	return counts
}

// F1 is the harmonic mean of precision and recall.
func (o Overlap) F1() float64 {
	if o.Got+o.Wanted == 0 {
		return 1
	}
	return 2 * float64(o.Shared) / float64(o.Got+o.Wanted)
}

// Recall is the share of the wanted items that were got.
func (o Overlap) Recall() float64 {
	if o.Wanted == 0 {
		return 1
	}
	return float64(o.Shared) / float64(o.Wanted)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool {
		return c != '_' && !unicode.IsLetter(c) && !unicode.IsNumber(c)
	})
}

func lowerWords(text string) []string {
	return words(strings.ToLower(text))
}

// shingles lists every run of shingleLength words. A shorter text is one shingle.
func shingles(text string) []string {
	all := words(text)
	var runs []string
	for start := range min(len(all), max(len(all)-shingleLength+1, 1)) {
		runs = append(runs, strings.Join(all[start:min(start+shingleLength, len(all))], " "))
	}
	return runs
}

type mean struct {
	sum, count float64
}

func (m *mean) add(value float64) {
	m.sum += value
	m.count++
}

// addRatio skips a ratio that is undefined, such as the precision of an empty result.
func (m *mean) addRatio(part, whole int) {
	if whole > 0 {
		m.add(float64(part) / float64(whole))
	}
}

func (m *mean) value() float64 {
	return m.sum / max(m.count, 1)
}

func harmonicMean(a, b float64) float64 {
	if a+b == 0 {
		return 0
	}
	return 2 * a * b / (a + b)
}
