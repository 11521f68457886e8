package passage

import "regexp"

// amountOfMoney matches $12, 9,50 € and USD 1,200, but neither a shell's $1 nor a price of zero.
var amountOfMoney = regexp.MustCompile(`(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|CAD|AUD))[ \x00\xa0]*(?:[1-9][.,]?\d|0[.,]\d?[1-9])|` +
	`[1-9]\d*(?:[.,]\d+)?[ \x00\xa0]*(?:[€£¥円₽]|(?:USD|EUR|GBP|CHF|CAD|AUD|kr)\b)`)

// countAmount counts an amount of money as the word "price", which a shop rarely writes beside it.
// It reports whether the query asks for one and the text has one.
func (q *Query) countAmount(text []byte, counts []float32) bool {
	if q.forPrice == 0 || !amountOfMoney.Match(text) {
		return false
	}
	for word := range q.words {
		if q.forPrice&(1<<word) != 0 {
			counts[word]++
		}
	}
	return true
}
