package dom

import (
	"strings"
	"unicode/utf8"
)

// OneLine collapses each run of white space into one space.
func OneLine(s string) string {
	if isOneLine(s) {
		return s
	}
	var line strings.Builder
	line.Grow(len(s))
	for word := range strings.FieldsSeq(s) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

// isOneLine is a quick test for ASCII text that oneLine would leave as it is.
func isOneLine(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' || s[i] == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return false
		}
	}
	return true
}

func IsDigit(c byte) bool {
	return '0' <= c && c <= '9'
}

// EndsSentence reports whether text ends with a full stop or the like, in any script.
func EndsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(text))
	return strings.ContainsRune(".!?。！？؟।", last)
}

func visibleLength(text string) int32 {
	var length int32
	for i := range len(text) {
		if text[i] > ' ' {
			length++
		}
	}
	return length
}
