package markdown

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"foura-mcp/shared/convert/html/code"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

var (
	strong   = span{opening: "**", closing: "**"}
	emphasis = span{opening: "*", closing: "*"}
	struck   = span{opening: "~~", closing: "~~"}
)

func (r *renderer) inline(n *dom.Node) {
	switch n.Tag {
	case atom.Br:
		r.breakLine()
	case atom.A:
		r.linked(n, func() { r.contents(n) })
	case atom.Img:
		r.image(n)
	case atom.B, atom.Strong:
		r.emphasize(strong, n)
	case atom.I, atom.Em:
		r.emphasize(emphasis, n)
	case atom.Del, atom.S, atom.Strike:
		r.wrapped(struck, func() { r.contents(n) })
	case atom.Sup:
		r.script(n, "^")
	case atom.Sub:
		r.script(n, "_")
	case atom.Q:
		r.wrapped(span{opening: "“", closing: "”"}, func() { r.contents(n) })
	case atom.Rt:
		r.wrapped(span{opening: "(", closing: ")"}, func() { r.contents(n) })
	case atom.Rp: // These hold the parentheses that a reading gets anyway.
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		r.inlineCode(n)
	case atom.Math:
		r.mathML(n, false)
	case atom.Input:
		r.input(n)
	case atom.Frame, atom.Embed:
		r.embedded(n)
	default:
		if n.Tag == 0 && strings.HasSuffix(n.Name(), ":math") {
			r.mathML(n, false)
		} else {
			r.byRole(n)
		}
	}
}

func (r *renderer) emphasize(s span, n *dom.Node) {
	switch {
	case r.icon(n):
	case !r.markdown || r.inHeading && s == strong || !hasLetterOrDigit(n):
		r.contents(n)
	default:
		r.wrapped(s, func() { r.contents(n) })
	}
}

// hasLetterOrDigit is false for an element that holds only punctuation, around which Markdown's marks do not work.
func hasLetterOrDigit(n *dom.Node) bool {
	only := n.First
	return only == nil || !only.IsText || only.Next != nil || strings.ContainsFunc(only.Data, isWordRune)
}

// styled writes an element by its tag, unless its class or style gives it another meaning.
func (r *renderer) styled(n *dom.Node, byTag func(*dom.Node)) {
	if n.Keys == 0 && n.Tag != 0 && !r.inHeading {
		byTag(n)
		return
	}
	class, style := dom.ClassOf(n), n.Attr("style")
	switch {
	case r.formula(n, class):
	case n.Is(dom.Block) && code.IsGutter(n, class):
	case n.Linked > 0 && strings.Contains(class, "editsection"), r.inHeading && isEditLink(n):
	case isIconName(n, class) && !r.inCell && dom.Enclosing(n, dom.Tagged(atom.Li)) == nil:
		// In a cell or an item it can be a value, such as "check".
	case n.First == nil && unwrittenDate(n, class) != "":
		r.between(wordGap, func() { r.words(dom.OneLine(unwrittenDate(n, class))) })
	case strings.Contains(style, "line-through") || isStruckClass(class):
		r.wrapped(struck, func() { byTag(n) })
	case n.Tag == atom.Span && dom.HasDeclaration(style, "vertical-align", "super"):
		r.script(n, "^")
	case n.Tag == atom.Span && dom.HasDeclaration(style, "vertical-align", "sub"):
		r.script(n, "_")
	default:
		byTag(n)
	}
}

// isIconName reports whether an element's text is a name such as "local_offer", which a font draws as an icon.
func isIconName(n *dom.Node, class string) bool {
	return n.First != nil && n.First.IsText && n.First.Next == nil && !strings.Contains(strings.TrimSpace(n.First.Data), " ") &&
		(strings.Contains(class, "material-icons") || strings.Contains(class, "material-symbols"))
}

// unwrittenDate is the date that a script would write into an empty element, or "".
func unwrittenDate(n *dom.Node, class string) string {
	if strings.Contains(class, "timeago") {
		return cmp.Or(n.Attr("datetime"), n.Attr("title"))
	}
	return n.Attr("datetime")
}

func isStruckClass(classes string) bool {
	if !strings.Contains(classes, "strike") && !strings.Contains(classes, "line-through") {
		return false
	}
	for class := range dom.Classes(classes) {
		// A class such as "hover:line-through" applies only at times.
		if !strings.Contains(class, ":") && (class == "strike" || strings.HasSuffix(class, "text-strike") ||
			strings.HasSuffix(class, "strikethrough") || strings.HasSuffix(class, "line-through")) {
			return true
		}
	}
	return false
}

// longestScript is the size from which raised or lowered text is only small print.
const longestScript = 40

// script writes a superscript or a subscript as TeX does, so that 10^6 cannot read as 106.
func (r *renderer) script(n *dom.Node, sign string) {
	if n.Chars > longestScript {
		r.between(wordGap, func() { r.contents(n) })
		return
	}
	text := dom.OneLine(n.RawText(r.omit))
	switch {
	case !needsScriptSign(text, sign), r.inFootnoteMark:
		r.contents(n)
	case sign == "^" && n.Find(r.omit, isLink) != nil:
		r.bracketed(n)
	case isDigits(text) && !startsWithWord(n.Next), utf8.RuneCountInString(text) == 1 && !startsWithWord(n.Next):
		r.literal(sign)
		r.contents(n)
	default:
		r.wrapped(span{opening: sign + "{", closing: "}"}, func() { r.contents(n) })
	}
}

// needsScriptSign is false for what reads the same on the line: "1st", "®", "†", "[2]" and ".95".
func needsScriptSign(text, sign string) bool {
	if sign == "_" {
		return text != ""
	}
	switch text {
	case "st", "nd", "rd", "th":
		return false
	}
	isDecimals := len(text) > 1 && (text[0] == '.' || text[0] == ',') && isDigits(text[1:])
	return !isDecimals && !strings.HasPrefix(text, "[") && (strings.ContainsFunc(text, isWordRune) || strings.ContainsAny(text, "+-−"))
}

// bracketed writes the mark of a footnote.
func (r *renderer) bracketed(n *dom.Node) {
	if r.inFootnoteMark {
		r.contents(n)
		return
	}
	r.inFootnoteMark = true
	r.words("[")
	r.contents(n)
	if r.pending == wordGap {
		r.pending = noGap
		defer r.separate(wordGap)
	}
	r.words("]")
	r.inFootnoteMark = false
}

func isLink(n *dom.Node) bool {
	return n.Tag == atom.A && n.Has("href")
}

func isDigits(text string) bool {
	return text != "" && strings.TrimLeft(text, "0123456789") == ""
}

// startsWithWord reports whether a node may begin with a letter or a digit.
func startsWithWord(n *dom.Node) bool {
	if n == nil || n.Tag == atom.Sup || n.Tag == atom.Sub || n.Tag == atom.Br {
		return false
	}
	c, _ := utf8.DecodeRuneInString(firstText(n))
	return c != utf8.RuneError && isWordRune(c)
}

// firstText is the text at the very start of a node.
func firstText(n *dom.Node) string {
	for n.First != nil {
		n = n.First
	}
	if n.IsText {
		return n.Data
	}
	return ""
}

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
		if c <= ' ' || c == '\u00A0' {
			w.phrase(text[start:i], isPlain)
			start, isPlain = i+width, true
			if c == dom.LineSeparator {
				w.breakLine()
			} else {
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
