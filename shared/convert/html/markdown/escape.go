package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"foura-mcp/shared/convert/html/dom"
)

// isMarkup holds the characters that can mean something in the middle of a Markdown line.
var isMarkup = [utf8.RuneSelf]bool{'*': true, '_': true, '~': true, '[': true, ']': true, '`': true, '\\': true,
	'<': true, '&': true}

// delimiters are the characters that come in pairs around emphasis and struck-out text.
const delimiters = "*_~"

// escapes decides which of the page's characters get a backslash. A model reads f(*args) and a[0]
// better without, so a character gets one only where Markdown would take it for markup. That depends
// on the rest of its line, so it is written after a doubtful byte, which is settled when the line ends.
type escapes struct {
	// doubts counts the doubtful bytes in out, and firstDoubt is where the first one is.
	doubts, firstDoubt int
	// lineIsBare is set while the line holds only indents, where more punctuation reads as Markdown.
	lineIsBare bool
	// For each of the delimiters: whether the paragraph has one that could open, and one that would pair up.
	opened, paired [len(delimiters)]bool
}

// sawOwnMark notes that the writer opened a span, with whose marks the page's could pair up.
func (e *escapes) sawOwnMark(c byte) {
	if i := strings.IndexByte(delimiters, c); i >= 0 {
		e.paired[i] = true
	}
}

// escapeLineStart keeps the first word of a line from making it a heading, a quote, a list, a rule or a fence.
// It returns the rest of the text.
func (w *writer) escapeLineStart(text string) string {
	word, _, _ := strings.Cut(text, " ")
	afterDigits := strings.TrimLeft(word, "0123456789")
	at := 0
	switch {
	case afterDigits != word && (afterDigits == "." || afterDigits == ")"):
		at = len(word) - 1
	case word[0] == '>', word == "+", word == ":", strings.HasPrefix(word, "~~~"):
	case strings.IndexByte("#-=*_~", word[0]) >= 0 && strings.Trim(word, word[:1]) == "":
	default:
		return text
	}
	w.out = append(append(w.out, text[:at]...), '\\', text[at])
	return text[at+1:]
}

func (w *writer) appendEscaped(text string) {
	inLink := w.insideLink()
	for i := 0; i < len(text) && len(w.out) <= w.limit; i++ {
		c := text[i]
		w.out = roomFor(w.out, 2)
		switch {
		case c >= utf8.RuneSelf || !isMarkup[c]:
		case c == '`', inLink && (c == '[' || c == ']'):
			w.out = append(w.out, '\\')
		default:
			if w.doubts == 0 {
				w.firstDoubt = len(w.out)
			}
			w.doubts++
			w.out = append(w.out, dom.Doubtful)
		}
		w.out = append(w.out, c)
	}
}

// settleEscapes turns each doubtful byte into a backslash, or takes it out.
func (w *writer) settleEscapes() {
	if w.doubts == 0 {
		return
	}
	w.doubts = 0
	start := w.firstDoubt
	hasLink, startsLine := false, w.startsLine(start)
	for at, end := range w.doubtfulRuns(start) {
		c := w.out[at+1]
		if i := strings.IndexByte(delimiters, c); i >= 0 {
			opens, closes := flanks(w.out[:at], c, w.out[end:])
			w.paired[i] = w.paired[i] || w.opened[i] && closes
			w.opened[i] = w.opened[i] || opens
		}
		next := firstRune(w.out[end:])
		hasLink = hasLink || c == ']' && (next == '(' || next == ':' && startsLine)
	}
	for at, end := range w.doubtfulRuns(start) {
		if w.needsBackslash(at, end, hasLink) {
			for ; at < end; at += 2 {
				w.out[at] = '\\'
			}
		}
	}
	kept := slices.DeleteFunc(w.out[start:], func(c byte) bool { return c == dom.Doubtful })
	w.out, w.closed.mark = w.out[:start+len(kept)], ""
}

// startsLine reports whether only indents and list markers stand before an offset on its line.
func (w *writer) startsLine(at int) bool {
	before := bytes.TrimRight(w.out[:at], " ->:.0123456789")
	return len(before) == 0 || before[len(before)-1] == '\n'
}

// doubtfulRuns yields where each run of one doubtful character starts and ends.
func (w *writer) doubtfulRuns(from int) func(yield func(at, end int) bool) {
	return func(yield func(at, end int) bool) {
		for end := from; ; {
			skipped := bytes.IndexByte(w.out[end:], dom.Doubtful)
			if skipped < 0 {
				return
			}
			at := end + skipped
			end = at + 2
			for end < len(w.out) && w.out[end] == dom.Doubtful && w.out[end+1] == w.out[at+1] {
				end += 2
			}
			if !yield(at, end) {
				return
			}
		}
	}
}

func (w *writer) needsBackslash(at, end int, hasLink bool) bool {
	c, after := w.out[at+1], w.out[end:]
	next := firstRune(after)
	switch c {
	case '[', ']':
		return hasLink
	case '<':
		return next < utf8.RuneSelf && (unicode.IsLetter(next) || strings.ContainsRune("/!?", next))
	case '&':
		const longestEntity = 32
		name, _, isEnded := bytes.Cut(after[:min(len(after), longestEntity)], []byte(";"))
		return isEnded && len(name) > 1 && !bytes.ContainsFunc(name, func(c rune) bool { return c != '#' && !isWordRune(c) })
	case '\\':
		return end-at > 2 || len(after) == 0 || next < utf8.RuneSelf && isPunctuation(next)
	}
	opens, closes := flanks(w.out[:at], c, after)
	return (opens || closes) && w.paired[strings.IndexByte(delimiters, c)]
}

// flanks applies CommonMark's rules for whether a run of delimiters can open or close emphasis.
func flanks(before []byte, delimiter byte, after []byte) (opens, closes bool) {
	previous, _ := utf8.DecodeLastRune(before)
	if len(before) == 0 {
		previous = ' '
	}
	next := firstRune(after)
	opens = !unicode.IsSpace(next) && (!isPunctuation(next) || !isWordRune(previous))
	closes = !unicode.IsSpace(previous) && (!isPunctuation(previous) || !isWordRune(next))
	if delimiter == '_' {
		return opens && (!closes || isPunctuation(previous)), closes && (!opens || isPunctuation(next))
	}
	return opens, closes
}

// firstRune looks past a doubtful byte, and takes the end of the line for a space.
func firstRune(text []byte) rune {
	text = bytes.TrimPrefix(text, []byte{dom.Doubtful})
	if len(text) == 0 {
		return ' '
	}
	c, _ := utf8.DecodeRune(text)
	return c
}

func isPunctuation(c rune) bool {
	return unicode.IsPunct(c) || unicode.IsSymbol(c)
}

func isWordRune(c rune) bool {
	return 'a' <= c && c <= 'z' || !unicode.IsSpace(c) && !isPunctuation(c)
}

// escapePipes keeps a cell's text, from an offset on, from ending the cell.
// It also doubles an odd backslash before a pipe, which would undo the pipe's own.
func (w *writer) escapePipes(from int) {
	if bytes.IndexByte(w.out[from:], '|') < 0 {
		return
	}
	text, isEscaped := bytes.Clone(w.out[from:]), false
	w.out = w.out[:from]
	for _, c := range text {
		w.out = roomFor(w.out, 3)
		if c == '|' {
			if isEscaped {
				w.out = append(w.out, '\\')
			}
			w.out = append(w.out, '\\')
		}
		w.out = append(w.out, c)
		isEscaped = c == '\\' && !isEscaped
	}
}
