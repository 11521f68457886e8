package main

import (
	"strings"
	"unicode"
)

const shingleLength = 4

// overlap counts the items in two bags, and those that are in both.
type overlap struct {
	got, wanted, shared int
}

func compare(got, wanted []string) overlap {
	unmatched := map[string]int{}
	for _, item := range wanted {
		unmatched[item]++
	}
	counts := overlap{got: len(got), wanted: len(wanted)}
	for _, item := range got {
		if unmatched[item] > 0 {
			unmatched[item]--
			counts.shared++
		}
	}
	return counts
}

func (o overlap) f1() float64 {
	if o.got+o.wanted == 0 {
		return 1
	}
	return 2 * float64(o.shared) / float64(o.got+o.wanted)
}

// recall is the share of the wanted items that were got.
func (o overlap) recall() float64 {
	if o.wanted == 0 {
		return 1
	}
	return float64(o.shared) / float64(o.wanted)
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
