package office

import (
	"cmp"
	"strings"

	"foura-mcp/shared/convert/xmltree"
)

// toTeX restates an equation of Office Math Markup. Its signs stay in Unicode, which a model reads as well as their names.
func toTeX(equation *xmltree.Node) string {
	var w texWriter
	w.content(equation)
	return strings.TrimSpace(w.String())
}

type texWriter struct{ strings.Builder }

var (
	texEscaper = strings.NewReplacer(`\`, `\backslash `, "{", `\{`, "}", `\}`, "$", `\$`, "%", `\%`, "#", `\#`, "_", `\_`)
	// accents has the command for each combining mark.
	accents = map[string]string{
		"\u0300": `\grave`, "\u0301": `\acute`, "\u0302": `\hat`, "\u0303": `\tilde`, "\u0304": `\bar`, "\u0305": `\bar`,
		"\u0306": `\breve`, "\u0307": `\dot`, "\u0308": `\ddot`, "\u030C": `\check`, "\u20D7": `\vec`, "": `\hat`,
	}
)

func (w *texWriter) content(parent *xmltree.Node) {
	for n := range parent.Elements() {
		w.element(n)
	}
}

// group writes an argument in braces.
func (w *texWriter) group(before string, n *xmltree.Node) {
	w.WriteString(before + "{")
	w.content(n)
	w.WriteString("}")
}

// optional writes an argument if it holds anything.
func (w *texWriter) optional(before string, n *xmltree.Node) {
	if n.Find("t") != nil {
		w.group(before, n)
	}
}

func (w *texWriter) scripts(n *xmltree.Node) {
	w.optional("_", n.Child("sub"))
	w.optional("^", n.Child("sup"))
}

func (w *texWriter) element(n *xmltree.Node) {
	base := n.Child("e")
	property := func(name string) *xmltree.Node { return n.Child(n.Name+"Pr", name) }
	switch n.Name {
	case "t":
		w.WriteString(texEscaper.Replace(n.Text()))
	case "del":
	case "f":
		command := `\frac`
		if property("type").Attr("val") == "noBar" {
			command = `\genfrac{}{}{0pt}{}`
		}
		w.group(command, n.Child("num"))
		w.group("", n.Child("den"))
	case "sSub", "sSup", "sSubSup":
		w.group("", base)
		w.scripts(n)
	case "sPre":
		w.WriteString("{}")
		w.scripts(n)
		w.group("", base)
	case "rad":
		w.WriteString(`\sqrt`)
		if n.Child("deg").Find("t") != nil {
			w.WriteString("[")
			w.content(n.Child("deg"))
			w.WriteString("]")
		}
		w.group("", base)
	case "nary":
		w.WriteString(cmp.Or(property("chr").Attr("val"), "∫"))
		w.scripts(n)
		w.group("", base)
	case "d":
		w.WriteString(delimiter(property("begChr"), "("))
		w.list(n, "e", delimiter(property("sepChr"), "|"), w.content)
		w.WriteString(delimiter(property("endChr"), ")"))
	case "func":
		w.content(n.Child("fName"))
		w.group("", base)
	case "limLow":
		w.group("", base)
		w.group("_", n.Child("lim"))
	case "limUpp":
		w.group(`\overset`, n.Child("lim"))
		w.group("", base)
	case "acc":
		mark := property("chr").Attr("val")
		w.group(cmp.Or(accents[mark], `\overset{`+mark+"}"), base)
	case "bar", "groupChr":
		w.group(overOrUnder(n.Name, property("pos").Attr("val")), base)
	case "m":
		w.WriteString(`\begin{matrix}`)
		w.list(n, "mr", ` \\ `, func(row *xmltree.Node) { w.list(row, "e", " & ", w.content) })
		w.WriteString(`\end{matrix}`)
	case "eqArr":
		w.WriteString(`\begin{aligned}`)
		w.list(n, "e", ` \\ `, w.content)
		w.WriteString(`\end{aligned}`)
	default:
		w.content(n)
	}
}

func (w *texWriter) list(parent *xmltree.Node, name, separator string, write func(*xmltree.Node)) {
	before := ""
	for n := range parent.All(name) {
		w.WriteString(before)
		write(n)
		before = separator
	}
}

// delimiter reads a bracket or a separator. An empty one means none, and an absent one the usual.
func delimiter(property *xmltree.Node, usual string) string {
	if property == nil {
		return usual
	}
	return texEscaper.Replace(property.Attr("val"))
}

func overOrUnder(element, position string) string {
	side, shape := `\under`, "line"
	if position == "top" {
		side = `\over`
	}
	if element == "groupChr" {
		shape = "brace"
	}
	return side + shape
}
