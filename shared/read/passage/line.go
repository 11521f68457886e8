package passage

import "bytes"

const (
	tabWidth      = 4
	deepestLevel  = 6
	shortestFence = 3
	// definitionMark starts the definition of the term on the line above.
	definitionMark = ':'
)

// A line is a line of the text, without its line break and trailing space.
type line struct {
	span
	// next is where the following line starts.
	next int
	// indent is the width of the leading space and quotation marks.
	indent int
	// marker is the list or definition mark that follows the indent, if any, and content is where the rest starts.
	marker  span
	content int
}

func readLine(text []byte, start int) line {
	l := line{span: span{start, len(text)}, next: len(text)}
	if i := bytes.IndexAny(text[start:], "\r\n"); i >= 0 {
		l.end, l.next = start+i, start+i+1
	}
	if bytes.HasPrefix(text[l.end:], []byte("\r\n")) {
		l.next++
	}
	l.end = start + len(bytes.TrimRight(text[start:l.end], " \t\f"))
	at := start
	for ; at < l.end; at++ {
		isQuote := text[at] == '>' && (at+1 == l.end || text[at+1] == ' ')
		if text[at] != '\t' && text[at] != ' ' && !isQuote {
			break
		}
		l.indent++
		if text[at] == '\t' {
			l.indent += tabWidth - 1
		}
	}
	l.content = at
	// Marks can follow one another, as when a definition starts with a list.
	for width := markerWidth(text[at:l.end]); width > 0; width = markerWidth(text[l.content:l.end]) {
		l.content += width
	}
	l.marker = span{at, l.content}
	return l
}

// markerWidth measures a leading "- ", "12. " or ": ".
func markerWidth(text []byte) int {
	const mostDigits = 3
	digits := 0
	for digits < min(len(text), mostDigits) && '0' <= text[digits] && text[digits] <= '9' {
		digits++
	}
	if len(text) < digits+2 || text[digits+1] != ' ' {
		return 0
	}
	marks := "-*+:"
	if digits > 0 {
		marks = ".)"
	}
	if bytes.IndexByte([]byte(marks), text[digits]) < 0 {
		return 0
	}
	return digits + 2
}

func (l line) isBlank() bool   { return l.marker.start == l.end }
func (l line) hasMarker() bool { return l.marker.end > l.marker.start }

// contentIndent is the indent of the lines that continue this one.
func (l line) contentIndent() int { return l.indent + l.marker.end - l.marker.start }

// leading counts how often text repeats a byte at its start.
func leading(text []byte, c byte) int {
	n := 0
	for n < len(text) && text[n] == c {
		n++
	}
	return n
}

// openingFence returns the backticks or tildes that open a code block, or nothing.
func openingFence(content []byte) []byte {
	n := max(leading(content, '`'), leading(content, '~'))
	if n < shortestFence || bytes.IndexByte(content[n:], '`') >= 0 {
		return nil
	}
	return content[:n]
}

func closesFence(content, fence []byte) bool {
	return len(content) >= len(fence) && leading(content, fence[0]) == len(content)
}

// hashLevel returns the level of a heading such as "## Title", or 0.
func hashLevel(content []byte) int {
	n := leading(content, '#')
	if n > deepestLevel || n == len(content) || content[n] != ' ' {
		return 0
	}
	return n
}

// underlineLevel returns the level that a line of "=" or "-" gives to the line above, or 0.
func underlineLevel(content []byte) int {
	switch {
	case len(content) < shortestFence:
		return 0
	case leading(content, '=') == len(content):
		return 1
	case leading(content, '-') == len(content):
		return 2
	}
	return 0
}

// isTableRule recognises the line under a table's header.
func isTableRule(content []byte) bool {
	return len(bytes.Trim(content, "|-: ")) == 0 && bytes.IndexByte(content, '-') >= 0 && bytes.IndexByte(content, '|') >= 0
}
