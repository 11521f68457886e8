package passage

import (
	"slices"
	"strings"

	"foura-mcp/shared/base/money"
)

// synonyms has a line for each set of everyday words that questions and answers use for one another.
const synonyms = `price cost fee
maximum max limit
minimum min
delete remove drop
create make
directory folder dir
configuration config setting
parameter argument option
error exception failure
stop prevent disable
begin start
change modify alter
show display print
length size long
several multiple
fast quick speed
buy purchase
shipping delivery`

// isBoxTitle recognises the title of a note or warning.
func isBoxTitle(text string) bool {
	const longest = len("important")
	return len(text) <= longest && slices.Contains([]string{"note", "tip", "caution", "warning", "important"}, strings.ToLower(text))
}

// synonymsOf returns the stems that can stand for a stem.
func synonymsOf(wanted string) []string {
	for line := range strings.Lines(synonyms) {
		stems := strings.Fields(line)
		for i, word := range stems {
			stems[i] = inEnglish.stem(word)
		}
		if i := slices.Index(stems, wanted); i >= 0 {
			return slices.Delete(stems, i, i+1)
		}
	}
	return nil
}

// hasPrice reports whether a text has an amount of money, other than a shell's $1 or a price of zero.
func hasPrice(text []byte) bool {
	for number := range money.Numbers(string(text)) {
		if number.IsAmount() && money.Value(number.Text) > 0 && (number.Before != "$" || len(number.Text) > 1) {
			return true
		}
	}
	return false
}

// countAmount counts an amount of money as the word "price", which a shop rarely writes beside it.
// It reports whether the query asks for one and the text has one.
func (q *Query) countAmount(text []byte, counts []float32) bool {
	if q.forPrice == 0 || !hasPrice(text) {
		return false
	}
	for word := range q.words {
		if q.forPrice&(1<<word) != 0 {
			counts[word]++
		}
	}
	return true
}
