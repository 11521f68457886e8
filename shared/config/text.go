package config

import (
	"fmt"
	"strings"
	"unicode"
)

// Trim drops the white space around a value, and the byte order mark of a file saved on Windows.
func Trim(value string) string {
	const byteOrderMark = '\uFEFF'
	return strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
}

// SplitList splits at commas and line breaks, trims each item and drops the empty ones.
func SplitList(list string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' || r == '\r' }) {
		item = Trim(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// readInto parses a variable, and names it in the error.
func readInto[T any](into *T, get func(name string) string, name string, parse func(string) (T, error)) error {
	value, err := parse(get(name))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	*into = value
	return nil
}

func asList[T any](parse func(entries []string) (T, error)) func(text string) (T, error) {
	return func(text string) (T, error) { return parse(SplitList(text)) }
}
