package html

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// gap is what separates the next word from the last. Of several asked for, the widest wins.
type gap int

const (
	noGap gap = iota
	wordGap
	lineGap
	paragraphGap
)

// maxIndents keeps the output linear in the nesting of lists and quotes.
const maxIndents = 10

// writer lays out words. It holds back gaps, list markers and opening marks until a word follows,
// so that empty elements leave nothing behind.
type writer struct {
	out      []byte
	markdown bool
	// lineBreak, when set, keeps the output on one line and stands in for each break.
	lineBreak string
	pending   gap
	indents   []indent
	spans     []span
	// lead is a heading's marker, waiting for the heading's first word.
	lead string
	// lineIsBare is set while the line holds only indents, where punctuation would read as Markdown.
	lineIsBare bool
}

// indent is what a list item or a quote puts before its lines.
type indent struct {
	first, rest string
	started     bool
}

// span is an inline construct. Markdown lets none cross a line, so each is closed at a break.
type span struct {
	opening, closing string
	isOpen, wasOpen  bool
}

func (s span) isLink() bool {
	return s.opening == "["
}

func (w *writer) separate(g gap) {
	// A block that opens a list item must not push the item away from the one before.
	if n := len(w.indents); n > 0 && !w.indents[n-1].started {
		return
	}
	w.pending = max(w.pending, g)
}

// indented runs body with an indent on its lines.
func (w *writer) indented(first, rest string, body func()) {
	if len(w.indents) == maxIndents {
		body()
		return
	}
	w.indents = append(w.indents, indent{first: first, rest: rest})
	body()
	w.indents = w.indents[:len(w.indents)-1]
}

// wrapped runs body between two marks, unless it is between the same marks already.
func (w *writer) wrapped(opening, closing string, body func()) {
	needed := w.markdown
	for _, outer := range w.spans {
		needed = needed && outer.opening != opening
	}
	if !needed {
		body()
		return
	}
	w.spans = append(w.spans, span{opening: opening, closing: closing})
	body()
	w.closeSpans(len(w.spans) - 1)
	w.spans = w.spans[:len(w.spans)-1]
}

func (w *writer) closeSpans(from int) {
	for i := len(w.spans) - 1; i >= from; i-- {
		if s := &w.spans[i]; s.isOpen {
			w.out = append(w.out, s.closing...)
			s.isOpen = false
		}
	}
}

// flushGap writes the pending gap, and the indents if that starts a line.
func (w *writer) flushGap() {
	pending := w.pending
	w.pending = noGap
	switch {
	case len(w.out) == 0:
		w.startLine()
	case pending == wordGap:
		w.out = append(w.out, ' ')
	case pending >= lineGap && w.lineBreak != "":
		w.closeSpans(0)
		w.out = append(w.out, w.lineBreak...)
		w.startLine()
	case pending >= lineGap:
		w.closeSpans(0)
		w.out = append(w.out, '\n')
		if pending == paragraphGap {
			for _, in := range w.indents {
				if in.started {
					w.out = append(w.out, in.rest...)
				}
			}
			w.out = append(bytes.TrimRight(w.out, " "), '\n')
		}
		w.startLine()
	}
}

func (w *writer) startLine() {
	for i := range w.indents {
		if in := &w.indents[i]; in.started {
			w.out = append(w.out, in.rest...)
		} else {
			w.out = append(w.out, in.first...)
			in.started = true
		}
	}
	w.out = append(w.out, w.lead...)
	w.lineIsBare = w.lead == "" && w.lineBreak == ""
	w.lead = ""
}

// startWord writes all that was held back.
func (w *writer) startWord() {
	w.flushGap()
	for i := range w.spans {
		// A link around several blocks gives its address once.
		if s := &w.spans[i]; !s.isOpen && (!s.wasOpen || !s.isLink()) {
			// After these, a bracket would open an image or nothing.
			if s.isLink() && (bytes.HasSuffix(w.out, []byte("!")) || bytes.HasSuffix(w.out, []byte(`\`))) {
				w.out = append(w.out, ' ')
			}
			w.out = append(w.out, s.opening...)
			s.isOpen, s.wasOpen, w.lineIsBare = true, true, false
		}
	}
}

// literal writes text as it is.
func (w *writer) literal(text string) {
	w.startWord()
	w.out = append(w.out, text...)
	w.lineIsBare = false
}

// lines writes a block whose line breaks and indentation matter.
func (w *writer) lines(text string) {
	w.lead = ""
	for line := range strings.SplitSeq(text, "\n") {
		w.flushGap()
		w.out = append(w.out, line...)
		w.pending = lineGap
	}
}

// proseEscaper keeps page text from pairing up with the backticks of real code.
var proseEscaper = strings.NewReplacer("`", "\\`", `\`, `\\`)

// words writes running text with its white space collapsed.
func (w *writer) words(text string) {
	if w.insideLink() {
		text = linkLabel(text)
	} else if w.markdown && strings.Contains(text, "`") {
		text = proseEscaper.Replace(text)
	}
	start := 0
	for i := 0; i < len(text); {
		c, width := rune(text[i]), 1
		if c >= utf8.RuneSelf {
			c, width = utf8.DecodeRuneInString(text[i:])
		}
		isSpace := c <= ' ' || c == '\u00A0'
		if isSpace || c == '\u00AD' || c == '\u200B' || c == '\uFEFF' {
			w.word(text[start:i])
			start = i + width
			if isSpace {
				w.separate(wordGap)
			}
		}
		i += width
	}
	w.word(text[start:])
}

func (w *writer) insideLink() bool {
	for _, s := range w.spans {
		if s.isLink() {
			return true
		}
	}
	return false
}

func (w *writer) word(word string) {
	if word == "" {
		return
	}
	w.startWord()
	if w.markdown && w.lineIsBare && opensBlock(word) {
		w.out = append(w.out, '\\')
	}
	w.out = append(w.out, word...)
	w.lineIsBare = false
}

// opensBlock reports whether a word at the start of a line would turn it into a heading, a quote,
// a fence or HTML. Little else is escaped: a model reads a stray asterisk better than a backslash.
func opensBlock(word string) bool {
	return strings.Trim(word, "#") == "" || strings.Trim(word, "~") == "" || word == ">" ||
		word[0] == '<' || strings.HasPrefix(word, "~~~")
}
