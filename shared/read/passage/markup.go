package passage

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// hidden stands for a byte of markup in Document.visible.
const hidden = 0

// longestCodeMark is the most backticks that open inline code here.
const longestCodeMark = 4

// size counts the visible bytes of a span.
func (d *Document) size(s span) int {
	return s.end - s.start - bytes.Count(d.visible[s.start:s.end], []byte{hidden})
}

func (d *Document) hide(s span) { clear(d.visible[s.start:s.end]) }

// hideMarker hides a line's indent and bullet. The number of a list item is something that a reader sees.
func (d *Document) hideMarker(l line) {
	d.hide(span{l.start, l.marker.start})
	if l.hasMarker() && !unicode.IsDigit(rune(d.text[l.marker.start])) {
		d.hide(l.marker)
	}
}

// An inlineScanner hides the markup inside one block.
type inlineScanner struct {
	*Document
	span
	// brackets are the offsets of the "[" that are still open.
	brackets []int
	// Searches that failed are not repeated, which keeps the scan linear.
	unclosedCode [longestCodeMark + 1]bool
	noLinkBefore int
}

func (d *Document) hideInline(s span, isTable bool) {
	scanner := inlineScanner{Document: d, span: s}
	for at := s.start; at < s.end; {
		next := at + 1
		switch d.visible[at] {
		case '\\':
			if next < s.end && isPunctuation(d.text[next]) {
				d.visible[at] = hidden
				next++
			}
		case '`':
			next = scanner.codeSpan(at)
		case '*', '_', '~':
			next = scanner.emphasis(at)
		case '[':
			scanner.openBracket(at)
		case ']':
			next = scanner.closeBracket(at)
		case '|':
			if isTable {
				d.visible[at] = ' '
			}
		case '<':
			if bytes.HasPrefix(d.text[at:s.end], []byte("<br>")) {
				next = at + copy(d.visible[at:], "    ")
			}
		}
		at = next
	}
}

func isPunctuation(c byte) bool {
	return c < utf8.RuneSelf && (unicode.IsPunct(rune(c)) || unicode.IsSymbol(rune(c)))
}

// codeSpan hides the backticks around inline code, and returns the offset after it.
func (s *inlineScanner) codeSpan(at int) int {
	n := leading(s.text[at:s.end], '`')
	if n > longestCodeMark || s.unclosedCode[n] {
		return at + n
	}
	for from := at + n; ; {
		i := bytes.IndexByte(s.text[from:s.end], '`')
		if i < 0 {
			s.unclosedCode[n] = true
			return at + n
		}
		closing := leading(s.text[from+i:s.end], '`')
		from += i + closing
		if closing == n {
			s.hide(span{at, at + n})
			s.hide(span{from - n, from})
			return from
		}
	}
}

// emphasis hides a run of "*", "_" or "~~" that touches a word, and returns the offset after it.
func (s *inlineScanner) emphasis(at int) int {
	mark := s.text[at]
	end := at + leading(s.text[at:s.end], mark)
	before, _ := utf8.DecodeLastRune(s.text[s.start:at])
	after, _ := utf8.DecodeRune(s.text[end:s.end])
	standsAlone := (at == s.start || unicode.IsSpace(before)) && (end == s.end || unicode.IsSpace(after))
	isInWord := isWordRune(before) && isWordRune(after)
	if standsAlone || mark == '_' && isInWord || mark == '~' && end-at != len("~~") {
		return end
	}
	s.hide(span{at, end})
	return end
}

func (s *inlineScanner) openBracket(at int) {
	const deepest = 32
	if len(s.brackets) == deepest {
		s.brackets = s.brackets[:0]
	}
	s.brackets = append(s.brackets, at)
}

// closeBracket hides the brackets and address of a link or image, and returns the offset after it.
func (s *inlineScanner) closeBracket(at int) int {
	if len(s.brackets) == 0 {
		return at + 1
	}
	open := s.brackets[len(s.brackets)-1]
	s.brackets = s.brackets[:len(s.brackets)-1]
	l := link{span: span{open, s.addressEnd(open, at+1)}, labelEnd: at}
	if l.end < 0 {
		return at + 1
	}
	if open > s.start && s.text[open-1] == '!' {
		l.start--
	}
	s.hide(span{l.start, open + 1})
	s.hide(span{at, l.end})
	if len(s.links) < baseBlockLimit+at/bytesPerBlock {
		s.links = append(s.links, l)
	}
	return l.end
}

// addressEnd returns the offset after the "(address)" at an offset, or -1. A line such as "[name]: address" counts too.
func (s *inlineScanner) addressEnd(open, at int) int {
	rest := s.text[at:s.end]
	if (open == 0 || s.text[open-1] == '\n') && bytes.HasPrefix(rest, []byte(": ")) && s.text[open+1] != '^' {
		address, _, _ := bytes.Cut(rest[len(": "):], []byte("\n"))
		if bytes.ContainsAny(address, "/.") && bytes.IndexByte(address, ' ') < 0 {
			return at + len(": ") + len(address)
		}
	}
	if len(rest) == 0 || rest[0] != '(' || at < s.noLinkBefore {
		return -1
	}
	depth, i := 0, 0
	for ; i < len(rest) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return at + i + 1
			}
		}
	}
	s.noLinkBefore = at + i
	return -1
}

// sortLinks puts the links in the order of their ends. Those of headings were found first.
func (d *Document) sortLinks() {
	slices.SortFunc(d.links, func(a, b link) int { return cmp.Compare(a.end, b.end) })
}
