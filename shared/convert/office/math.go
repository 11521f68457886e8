package office

import (
	"cmp"
	"slices"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/xmltree"
)

// formula restates an equation of Office Math Markup as MathML, which the HTML converter writes as TeX.
func (f *flow) formula(equation *xmltree.Node) { mathWriter{Builder: f.body}.wrap("math", equation) }

type mathWriter struct {
	*document.Builder
	// inArray is set in an array of equations, where "&" only marks the place to align them at.
	inArray bool
}

// wrap writes the content of n in an element.
func (w mathWriter) wrap(tag string, n *xmltree.Node) {
	w.Open(tag)
	w.content(n)
	w.Close()
}

func (w mathWriter) content(parent *xmltree.Node) {
	for n := range parent.Elements() {
		w.element(n)
	}
}

// layout writes an element with fixed operands. One that is empty or missing keeps its place.
func (w mathWriter) layout(tag string, operands ...*xmltree.Node) {
	w.Open(tag)
	w.operands(operands...)
	w.Close()
}

func (w mathWriter) operands(operands ...*xmltree.Node) {
	for _, operand := range operands {
		if operand.Find("t") != nil {
			w.wrap("mrow", operand)
		} else {
			w.Element("none", "")
		}
	}
}

func (w mathWriter) element(n *xmltree.Node) {
	base, sub, sup := n.Child("e"), n.Child("sub"), n.Child("sup")
	// An empty property means none, and an absent one the usual.
	property := func(name, usual string) string {
		if found := n.Child(n.Name+"Pr", name); found != nil {
			return found.Attr("val")
		}
		return usual
	}
	switch n.Name {
	case "t":
		w.text(n.Text())
	case "del":
	case "f":
		thickness := ""
		if property("type", "") == "noBar" {
			thickness = "0"
		}
		w.Open("mfrac", "linethickness", thickness)
		w.operands(n.Child("num"), n.Child("den"))
		w.Close()
	case "sSub", "sSup", "sSubSup", "limLow":
		w.layout("msubsup", base, cmp.Or(sub, n.Child("lim")), sup)
	case "limUpp":
		w.layout("mover", base, n.Child("lim"))
	case "sPre":
		w.layout("msubsup", nil, sub, sup)
		w.layout("msub", base)
	case "rad":
		if degree := n.Child("deg"); degree.Find("t") != nil {
			w.layout("mroot", base, degree)
		} else {
			w.layout("msqrt", base)
		}
	case "nary":
		w.Open("munderover")
		w.Element("mo", cmp.Or(property("chr", ""), "∫"))
		w.operands(sub, sup)
		w.Close()
		w.layout("msub", base) // With no script, this only shows where the operand ends.
	case "func":
		w.content(n.Child("fName"))
		w.layout("msub", base)
	case "d":
		w.Element("mo", property("begChr", "("))
		separator := ""
		for part := range n.All("e") {
			w.Element("mo", separator)
			w.content(part)
			separator = property("sepChr", "|")
		}
		w.Element("mo", property("endChr", ")"))
	case "acc":
		w.marked(base, true, cmp.Or(property("chr", ""), "^"))
	case "bar":
		w.marked(base, property("pos", "") == "top", "¯")
	case "groupChr":
		w.marked(base, property("pos", "") == "top", property("chr", "⏟"))
	case "m", "eqArr":
		w.inArray = n.Name == "eqArr"
		w.Open("mtable")
		for row := range n.All("mr") {
			w.layout("mtr", slices.Collect(row.All("e"))...)
		}
		w.operands(slices.Collect(n.All("e"))...)
		w.Close()
	default:
		w.content(n)
	}
}

func (w mathWriter) marked(base *xmltree.Node, isAbove bool, mark string) {
	tag := "munder"
	if isAbove {
		tag = "mover"
	}
	w.Open(tag)
	w.operands(base)
	w.Element("mo", mark)
	w.Close()
}

// text keeps the spaces between words, which MathML drops at the ends of a token.
func (w mathWriter) text(text string) {
	if w.inArray {
		text = strings.ReplaceAll(text, "&", "")
	}
	// Only this invisible sign parts a function's name from its argument.
	text = strings.ReplaceAll(text, "\u2061", " ")
	for i, word := range strings.Split(text, " ") {
		if i > 0 {
			w.Element("mspace", "")
		}
		w.Element("mo", word)
	}
}
