package markdown

import (
	"unicode/utf8"

	"foura-mcp/shared/convert/html/dom"
)

// words writes running text with its white space collapsed.
func (w *writer) words(text string) {
	start, isPlain := 0, true
	for i := 0; i < len(text) && len(w.out) <= w.limit; {
		c, width := rune(text[i]), 1
		if c >= utf8.RuneSelf {
			c, width = utf8.DecodeRuneInString(text[i:])
		} else if c > ' ' {
			isPlain = isPlain && !isMarkup[c]
			i++
			continue
		}
		// A single space between two words needs no work, which saves most of the calls.
		if c == ' ' && i > start && i+1 < len(text) && text[i+1] > ' ' && text[i+1] < utf8.RuneSelf {
			i++
			continue
		}
		isSpace := c <= ' ' || c == '\u00A0'
		if isSpace || c == '\u00AD' || c == '\u200B' || c == '\uFEFF' {
			w.phrase(text[start:i], isPlain)
			start, isPlain = i+width, true
			if c == dom.LineSeparator {
				w.breakLine()
			} else if isSpace {
				w.separate(wordGap)
			}
		}
		i += width
	}
	if len(w.out) <= w.limit {
		w.phrase(text[start:], isPlain)
	}
}

// phrase writes words with single spaces between them. A plain one has no character of isMarkup.
func (w *writer) phrase(text string, isPlain bool) {
	if text == "" {
		return
	}
	w.startWord()
	if w.markdown && w.lineIsBare {
		text = w.escapeLineStart(text)
	}
	w.lineIsBare = false
	if isPlain || !w.markdown {
		w.appendWithinLimit(text)
	} else {
		w.appendEscaped(text)
	}
}
