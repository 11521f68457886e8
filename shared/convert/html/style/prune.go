package style

import "strings"

// withoutDeadRules appends a style sheet without the plain rules that need a class which the page lacks.
// Most of a sheet is such rules, and finding them by their braces takes a tenth of the time of parsing them.
// Whatever is not plain is left for the parser.
func (s *sheet) withoutDeadRules(to []byte, source string) []byte {
	for {
		piece, rest, found := strings.Cut(source, "}")
		if !found {
			return append(to, source...)
		}
		if !isSelfContained(piece) {
			// This brace may be inside a string or a comment, so no later one can be trusted.
			return append(to, source...)
		}
		start := strings.LastIndexByte(piece, '{')
		outer := max(strings.LastIndexByte(piece[:max(start, 0)], '{'), strings.LastIndexByte(piece[:max(start, 0)], ';')) + 1
		if start >= 0 && s.lacksClass(piece[outer:start]) {
			to = append(to, piece[:outer]...)
		} else {
			to = append(append(to, piece...), '}')
		}
		source = rest
	}
}

// isSelfContained reports whether every string and comment that starts in a piece of a sheet ends there.
func isSelfContained(piece string) bool {
	if comment := strings.LastIndex(piece, "/*"); comment >= 0 && !strings.Contains(piece[comment:], "*/") {
		return false
	}
	return strings.Count(piece, `"`)%2 == 0 || strings.Contains(piece, "/*")
}

// lacksClass reports whether each selector of a list needs a class that the page lacks.
func (s *sheet) lacksClass(selectors string) bool {
	for one := range strings.SplitSeq(selectors, ",") {
		isDead := false
		for i := 0; i < len(one); i++ {
			switch c := one[i]; {
			case c == '@', c == '/', c == '"', c == '\'':
				return false
			case c == '(' || c == '[':
				// A list may go on inside the brackets.
				return isDead && len(one) == len(selectors) && !strings.ContainsAny(one[i:], `/"'`)
			case c == '.' && !isDead:
				end := i + 1
				for end < len(one) && isNameByte(one[end]) {
					end++
				}
				isDead = s.classes[one[i+1:end]] == nil && (end == len(one) || one[end] != '\\')
				i = end - 1
			case c == '\\':
				i++
			}
		}
		if !isDead {
			return false
		}
	}
	return true
}

func isNameByte(c byte) bool {
	return c == '-' || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80
}
