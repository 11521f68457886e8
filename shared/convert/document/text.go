package document

import (
	"bytes"
	"encoding/json"
	"strings"
)

// EncodeJSON gives the text of the Metadata format. It does not indent, which would multiply the size of deeply nested JSON-LD.
func EncodeJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// LargestRoman is the largest number that Roman numerals can write.
const LargestRoman = 3999

// Roman writes the number of a list's item, from 1 to LargestRoman, in capitals.
func Roman(number int) string {
	var numeral strings.Builder
	values := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	for i, symbol := range [...]string{"M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"} {
		numeral.WriteString(strings.Repeat(symbol, number/values[i]))
		number %= values[i]
	}
	return numeral.String()
}
