package style

import (
	"bytes"
	"strings"
)

// Nine tenths of a style sheet are about classes that the page lacks, or about properties that hide nothing.
// This file finds those by their braces and semicolons, which takes a fraction of the time of parsing them.

// deepest is how far rules may nest.
const deepest = 16

// prune appends the statements of a block that can matter, up to its closing brace, and returns what follows that.
func (s *sheet) prune(source []byte, depth int, isSkipped bool) (rest []byte) {
	for len(source) > 0 && s.parsedBytes+len(s.pruned) < maxParsedBytes {
		statement, end, after := cutStatement(source)
		source = after
		if !isSkipped {
			statement = trimComments(statement)
		}
		switch {
		case end == '{' && depth >= deepest:
			return nil
		case end == '{' && (isSkipped || s.isDead(statement)):
			source = s.prune(source, depth+1, true)
		case end == '{':
			before := len(s.pruned)
			s.pruned = append(append(s.pruned, statement...), '{')
			empty := len(s.pruned)
			if source = s.prune(source, depth+1, false); len(s.pruned) == empty {
				s.pruned = s.pruned[:before]
			} else {
				s.pruned = append(s.pruned, '}')
			}
		case isSkipped:
		case depth > 0 && matters(statement):
			s.pruned = append(append(s.pruned, statement...), ';')
		case startsWith(statement, "@import"):
			s.imports = true
		}
		if end == '}' && depth > 0 {
			break
		}
	}
	return source
}

var isStructure = [256]bool{'{': true, '}': true, ';': true, '"': true, '\'': true, '/': true, '\\': true, '(': true}

// cutStatement cuts at the first brace or semicolon outside strings, comments and addresses.
func cutStatement(source []byte) (statement []byte, end byte, rest []byte) {
	for i := 0; i < len(source); i++ {
		for !isStructure[source[i]] && i < len(source)-1 {
			i++
		}
		switch c, next := source[i], source[i+1:]; c {
		case '{', '}', ';':
			return source[:i], c, next
		case '\\':
			i++
		case '"', '\'':
			for i++; i < len(source) && source[i] != c && source[i] != '\n'; i++ {
				if source[i] == '\\' {
					i++
				}
			}
		case '/':
			if startsWith(next, "*") {
				i += len("*") + lengthThrough(next[len("*"):], "*/")
			}
		case '(':
			if startsWith(next, "data:") {
				i += lengthThrough(next, ")")
			}
		}
	}
	return source, 0, nil
}

// lengthThrough measures text up to the end of a closing, or all of it if there is none.
func lengthThrough(text []byte, closing string) int {
	_, rest, _ := bytes.Cut(text, []byte(closing))
	return len(text) - len(rest)
}

// trimComments takes the comments and the white space off the start of a statement.
func trimComments(statement []byte) []byte {
	for len(statement) > 0 && (statement[0] <= ' ' || startsWith(statement, "/*")) {
		if statement[0] == '/' {
			_, statement, _ = bytes.Cut(statement[len("/*"):], []byte("*/"))
		} else {
			statement = statement[1:]
		}
	}
	return statement
}

// matters reports whether a declaration is of a property that is read.
func matters(declaration []byte) bool {
	length := 0
	for length < len(declaration) && isNameByte(declaration[length]) {
		length++
	}
	name := declaration[:length]
	return !startsWith(name, "--") && readersOf(strings.ToLower(string(name))) != nil
}

// isDead reports whether each selector of a list needs a class or an id that the page lacks, or is of a pseudo-element.
// An at-rule is dead if it holds no rules for this screen.
func (s *sheet) isDead(prelude []byte) bool {
	if queries, isMedia := bytes.CutPrefix(prelude, []byte("@media")); isMedia && bytes.IndexByte(queries, '/') < 0 {
		return !s.applies(string(queries))
	}
	if startsWith(prelude, "@") {
		return bytes.Contains(prelude, []byte("keyframes")) || startsWith(prelude, "@font-face")
	}
	isDead, depth := false, 0
	for i := 0; i < len(prelude); i++ {
		switch c := prelude[i]; {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case c == '\\':
			i++
		case depth > 0:
		case c == '/', c == ',' && !isDead:
			return false
		case c == ',':
			isDead = false
		case !isDead && (c == '.' || c == '#' || c == ':'):
			end := i + 1
			for end < len(prelude) && (isNameByte(prelude[end]) || prelude[end] == '\\' || prelude[end-1] == '\\') {
				end++
			}
			key := prelude[i+1 : end]
			isDead = c == '.' && lookUp(s.classes, key) == nil && !isReadyClass(key) || c == '#' && lookUp(s.ids, key) == nil ||
				c == ':' && (len(key) == 0 || isPassingState(string(key)))
			i = end - 1
		}
	}
	return isDead
}

func lookUp(names map[string]*name, key []byte) *name {
	if known := names[string(key)]; known != nil || bytes.IndexByte(key, '\\') < 0 {
		return known
	}
	return names[string(bytes.ReplaceAll(key, []byte(`\`), nil))]
}

func startsWith(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '-' || c == '_' || '0' <= c && c <= '9' || c >= 0x80
}
