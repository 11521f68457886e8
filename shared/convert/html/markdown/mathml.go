package markdown

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"foura-mcp/shared/convert/html/dom"
)

// texWriter translates presentation MathML into TeX. Symbols such as α and ≤ stay as they are, since
// they are shorter than their commands and read the same.
type texWriter struct {
	strings.Builder
	// afterCommand is set after a command such as \sin, on to which a letter must not run.
	afterCommand bool
}

func translateMathML(n *dom.Node) string {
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
func mathName(n *dom.Node) string {
	name := n.Name()
	return name[strings.IndexByte(name, ':')+1:]
}

// operands gives the first three child elements. Those that are missing are nil.
func operands(n *dom.Node) (found [3]*dom.Node) {
	child := dom.NextElement(n.First)
	for i := 0; i < len(found) && child != nil; i++ {
		found[i], child = child, dom.NextElement(child.Next)
	}
	return found
}

func (w *texWriter) row(n *dom.Node) {
	for child := range n.Children(0) {
		w.node(child)
	}
}

// joined writes the child elements with a separator between them.
func (w *texWriter) joined(n *dom.Node, separator string) {
	for child := dom.NextElement(n.First); child != nil; {
		w.node(child)
		child = dom.NextElement(child.Next)
		if child != nil {
			w.put(separator)
		}
	}
}

func (w *texWriter) group(command string, n *dom.Node) {
	w.put(command + "{")
	w.node(n)
	w.put("}")
}

// token is the text of an identifier, a number or an operator, and is "" for any other node.
func token(n *dom.Node) string {
	if n == nil || n.First == nil || !n.First.IsText || n.First.Next != nil {
		return ""
	}
	return strings.TrimSpace(n.First.Data)
}

func (w *texWriter) script(sign string, n *dom.Node) {
	switch text := token(n); {
	case n == nil || mathName(n) == "none":
	case len(text) == 1 && isWordRune(rune(text[0])):
		w.put(sign + text)
	default:
		w.group(sign, n)
	}
}

// base writes what a script is attached to, in braces unless it is one symbol.
func (w *texWriter) base(n *dom.Node) {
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

func (w *texWriter) node(n *dom.Node) {
	if n == nil {
		return
	}
	if n.IsText {
		w.put(texEscaper.Replace(strings.TrimSpace(n.Data)))
		return
	}
	parts := operands(n)
	switch name := mathName(n); name {
	case "mi":
		w.identifier(n)
	case "mn":
		// Two numbers side by side would read as one.
		if text := w.String(); text != "" && dom.IsDigit(text[len(text)-1]) {
			w.put(" ")
		}
		w.row(n)
	case "mtext", "ms":
		if text := n.RawText(0); strings.TrimSpace(text) != "" {
			w.put(`\text{` + texEscaper.Replace(text) + "}")
		} else {
			w.put(" ")
		}
	case "mspace":
		w.put(" ")
	case "mfrac":
		command := `\frac`
		if dom.LeadingNumber(n.Attr("linethickness"), 1) == 0 && !strings.Contains(n.Attr("linethickness"), ".") {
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
		w.enclosed(enclosureCommand(n.Attr("notation"))+"{", n, "}")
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

func (w *texWriter) enclosed(opening string, n *dom.Node, closing string) {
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

func (w *texWriter) identifier(n *dom.Node) {
	text := token(n)
	switch text {
	case "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan",
		"log", "ln", "exp", "lim", "max", "min", "sup", "inf", "det", "dim", "gcd", "arg", "deg":
		w.put(`\` + text)
		return
	}
	font := mathFonts[n.Attr("mathvariant")]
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
		"\u0300": `\grave`, "\u0301": `\acute`, "\u0305": `\bar`, "\u0306": `\breve`, "\u0307": `\dot`,
		"\u0308": `\ddot`, "\u030C": `\check`,
	}
	accentsBelow = map[string]string{"_": `\underline`, "¯": `\underline`, "―": `\underline`, "\u0332": `\underline`, "⏟": `\underbrace`}
)

// stacked writes an accent, a limit or a label that stands above or below its base.
func (w *texWriter) stacked(isAbove bool, base, mark *dom.Node) {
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
func (w *texWriter) multiscripts(base *dom.Node) {
	if base == nil {
		return
	}
	pairs := func(from *dom.Node) {
		signs := [2]string{"_", "^"}
		for i, n := 0, dom.NextElement(from.Next); n != nil && mathName(n) != "mprescripts"; i, n = i+1, dom.NextElement(n.Next) {
			if i%2 == 0 && (i > 0 || from != base) {
				w.put("{}")
			}
			w.script(signs[i%2], n)
		}
	}
	for n := base.Next; n != nil; n = n.Next {
		if mathName(n) == "mprescripts" {
			pairs(n)
		}
	}
	w.base(base)
	pairs(base)
}

func (w *texWriter) fenced(n *dom.Node) {
	attribute := func(key, fallback string) string {
		const longest = 4
		if value, found := n.Lookup(key); found && len(value) <= longest {
			return texEscaper.Replace(value)
		}
		return fallback
	}
	w.put(attribute("open", "("))
	w.joined(n, attribute("separators", ","))
	w.put(attribute("close", ")"))
}
