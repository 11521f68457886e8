package html

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// texWriter translates presentation MathML into TeX. Symbols such as α and ≤ stay as they are, since
// they are shorter than their commands and read the same.
type texWriter struct {
	strings.Builder
	// afterCommand is set after a command such as \sin, on to which a letter must not run.
	afterCommand bool
}

func translateMathML(n *node) string {
	var w texWriter
	w.row(n)
	return w.String()
}

func (w *texWriter) put(text string) {
	if text == "" {
		return
	}
	if first, _ := utf8.DecodeRuneInString(text); w.afterCommand && isWordRune(first) {
		w.WriteByte(' ')
	}
	w.WriteString(text)
	w.afterCommand = text[0] == '\\' && unicode.IsLetter(rune(text[len(text)-1]))
}

// mathName is an element's name without the prefix that XML documents give it.
func mathName(n *node) string {
	name := n.name()
	return name[strings.IndexByte(name, ':')+1:]
}

// nextElement is the first element from n on, or nil.
func nextElement(n *node) *node {
	for n != nil && n.isText {
		n = n.next
	}
	return n
}

// operands gives the first three child elements. Those that are missing are nil.
func operands(n *node) (found [3]*node) {
	child := nextElement(n.first)
	for i := 0; i < len(found) && child != nil; i++ {
		found[i], child = child, nextElement(child.next)
	}
	return found
}

func (w *texWriter) row(n *node) {
	for child := range n.children(0) {
		w.node(child)
	}
}

// joined writes the child elements with a separator between them.
func (w *texWriter) joined(n *node, separator string) {
	for child := nextElement(n.first); child != nil; {
		w.node(child)
		child = nextElement(child.next)
		if child != nil {
			w.put(separator)
		}
	}
}

func (w *texWriter) group(command string, n *node) {
	w.put(command + "{")
	w.node(n)
	w.put("}")
}

// token is the text of an identifier, a number or an operator, and is "" for any other node.
func token(n *node) string {
	if n == nil || n.first == nil || !n.first.isText || n.first.next != nil {
		return ""
	}
	return strings.TrimSpace(n.first.data)
}

func (w *texWriter) script(sign string, n *node) {
	switch text := token(n); {
	case n == nil || mathName(n) == "none":
	case len(text) == 1 && isWordRune(rune(text[0])):
		w.put(sign + text)
	default:
		w.group(sign, n)
	}
}

// base writes what a script is attached to, in braces unless it is one symbol.
func (w *texWriter) base(n *node) {
	if token(n) != "" {
		w.node(n)
	} else {
		w.group("", n)
	}
}

var texEscaper = strings.NewReplacer(`\`, `\backslash `, "{", `\{`, "}", `\}`, "%", `\%`, "#", `\#`, "&", `\&`, "$", `\$`,
	"_", `\_`, "^", `\hat{}`, "−", "-", "∑", `\sum`+" ", "∏", `\prod`+" ", "∫", `\int`+" ",
	// These are the invisible operators: function application, times, separator and plus.
	"\u2061", "", "\u2062", "", "\u2063", "", "\u2064", "")

func (w *texWriter) node(n *node) {
	if n == nil {
		return
	}
	if n.isText {
		w.put(texEscaper.Replace(strings.TrimSpace(n.data)))
		return
	}
	parts := operands(n)
	switch name := mathName(n); name {
	case "mi":
		w.identifier(n)
	case "mn":
		// Two numbers side by side would read as one.
		if text := w.String(); text != "" && isDigit(text[len(text)-1]) {
			w.put(" ")
		}
		w.row(n)
	case "mtext", "ms":
		if text := n.rawText(0); strings.TrimSpace(text) != "" {
			w.put(`\text{` + texEscaper.Replace(text) + "}")
		} else {
			w.put(" ")
		}
	case "mspace":
		w.put(" ")
	case "mfrac":
		command := `\frac`
		if leadingNumber(n.attr("linethickness"), 1) == 0 && !strings.Contains(n.attr("linethickness"), ".") {
			command = `\genfrac{}{}{0pt}{}`
		}
		w.group(command, parts[0])
		w.group("", parts[1])
	case "msqrt":
		w.enclosed(`\sqrt{`, n, "}")
	case "mroot":
		w.put(`\sqrt[`)
		w.node(parts[1])
		w.group("]", parts[0])
	case "msup":
		w.base(parts[0])
		w.script("^", parts[1])
	case "msub", "msubsup", "munderover":
		w.base(parts[0])
		w.script("_", parts[1])
		w.script("^", parts[2])
	case "mover", "munder":
		w.stacked(name == "mover", parts[0], parts[1])
	case "mmultiscripts":
		w.multiscripts(parts[0])
	case "mfenced":
		w.fenced(n)
	case "menclose":
		w.enclosed(enclosureCommand(n.attr("notation"))+"{", n, "}")
	case "mtable":
		w.put(`\begin{matrix}`)
		w.joined(n, ` \\ `)
		w.put(`\end{matrix}`)
	case "mtr", "mlabeledtr":
		w.joined(n, " & ")
	case "semantics", "maction":
		w.node(parts[0])
	case "annotation", "annotation-xml", "mphantom":
	default:
		w.row(n)
	}
}

func (w *texWriter) enclosed(opening string, n *node, closing string) {
	w.put(opening)
	w.row(n)
	w.put(closing)
}

func enclosureCommand(notation string) string {
	switch {
	case strings.Contains(notation, "strike"):
		return `\cancel`
	case notation == "radical":
		return `\sqrt`
	case notation == "top":
		return `\overline`
	case notation == "bottom":
		return `\underline`
	}
	return `\boxed`
}

var mathFonts = map[string]string{
	"bold": `\mathbf`, "bold-italic": `\boldsymbol`, "double-struck": `\mathbb`, "script": `\mathcal`, "fraktur": `\mathfrak`,
}

func (w *texWriter) identifier(n *node) {
	text := token(n)
	switch text {
	case "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan",
		"log", "ln", "exp", "lim", "max", "min", "sup", "inf", "det", "dim", "gcd", "arg", "deg":
		w.put(`\` + text)
		return
	}
	font := mathFonts[n.attr("mathvariant")]
	if utf8.RuneCountInString(text) > 1 {
		font = cmp.Or(font, `\mathrm`)
	}
	if font == "" {
		w.row(n)
	} else {
		w.enclosed(font+"{", n, "}")
	}
}

var (
	accentsAbove = map[string]string{
		"^": `\hat`, "ˆ": `\hat`, "\u0302": `\hat`, "~": `\tilde`, "˜": `\tilde`, "\u0303": `\tilde`, "→": `\vec`, "\u20D7": `\vec`,
		"¯": `\overline`, "‾": `\overline`, "―": `\overline`, "\u0304": `\overline`, "˙": `\dot`, "¨": `\ddot`, "⏞": `\overbrace`,
	}
	accentsBelow = map[string]string{"_": `\underline`, "¯": `\underline`, "―": `\underline`, "\u0332": `\underline`, "⏟": `\underbrace`}
)

// stacked writes an accent, a limit or a label that stands above or below its base.
func (w *texWriter) stacked(isAbove bool, base, mark *node) {
	accents, command, sign := accentsBelow, `\underset`, "_"
	if isAbove {
		accents, command, sign = accentsAbove, `\overset`, "^"
	}
	switch operator := token(base); {
	case accents[token(mark)] != "":
		w.group(accents[token(mark)], base)
	case len(operator) > 1 && (isWordRune(rune(operator[0])) && operator[0] < utf8.RuneSelf || strings.ContainsAny(operator, "∑∏∫⋃⋂")):
		w.node(base)
		w.script(sign, mark)
	default:
		w.group(command, mark)
		w.group("", base)
	}
}

// multiscripts writes a base with pairs of a subscript and a superscript. Those after mprescripts go before it.
func (w *texWriter) multiscripts(base *node) {
	if base == nil {
		return
	}
	pairs := func(from *node) {
		signs := [2]string{"_", "^"}
		for i, n := 0, nextElement(from.next); n != nil && mathName(n) != "mprescripts"; i, n = i+1, nextElement(n.next) {
			if i%2 == 0 && (i > 0 || from != base) {
				w.put("{}")
			}
			w.script(signs[i%2], n)
		}
	}
	for n := base.next; n != nil; n = n.next {
		if mathName(n) == "mprescripts" {
			pairs(n)
		}
	}
	w.base(base)
	pairs(base)
}

func (w *texWriter) fenced(n *node) {
	attribute := func(key, fallback string) string {
		const longest = 4
		if value, found := n.lookup(key); found && len(value) <= longest {
			return texEscaper.Replace(value)
		}
		return fallback
	}
	w.put(attribute("open", "("))
	w.joined(n, attribute("separators", ","))
	w.put(attribute("close", ")"))
}
