package html

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"
)

// isMathScript reports whether an element holds the source of a formula, as MathJax 2 keeps it.
func isMathScript(n *node) bool {
	return n.tag == atom.Script && strings.HasPrefix(n.attr("type"), "math/")
}

// loadsTypesetter reports whether an element brings in MathJax or KaTeX.
func loadsTypesetter(n *node) bool {
	if n.tag != atom.Script {
		return false
	}
	address := strings.ToLower(n.attr("src"))
	return strings.Contains(address, "mathjax") || strings.Contains(address, "katex")
}

const drawnFormulaNote = "Some formulas are only drawn on the page, with no source, and stand as [formula]. Reading the page without a browser may give their TeX."

// formula writes an element that a typesetter made for one formula, and reports whether n is one.
// Such an element holds the formula two or three times: drawn, as MathML and as TeX.
func (r *renderer) formula(n *node, class string) bool {
	name := ""
	if n.tag == 0 {
		name = n.name()
	}
	if name != "mjx-container" && name != "math-renderer" && n.tag != atom.Img && !mayNameMath(class) {
		return false
	}
	if n.tag == atom.Img {
		return r.formulaImage(n)
	}
	isDrawn := name == "mjx-container" || n.hasClass(isTypesetClass)
	if !isDrawn {
		isSource := name == "math-renderer" || n.hasClass(isSourceClass)
		if isSource {
			r.formulaSource(n, class)
		}
		return isSource
	}
	r.anchorsBelow(n)
	if hasSourceAfter(n) {
		return true
	}
	isDisplay := n.attr("display") == "true" || n.attr("display") == "block" || strings.Contains(strings.ToLower(class), "display")
	if source := n.find(0, tagged(atom.Math)); source != nil {
		r.mathML(source, isDisplay)
		return true
	}
	holder := n.find(0, func(part *node) bool { return storedTeX(part) != "" || part.tag == atom.Img && part.attr("alt") != "" })
	switch {
	case holder != nil:
		r.tex(cmp.Or(storedTeX(holder), holder.attr("alt")), isDisplay)
	case n.has("data-mathml"):
		r.mathMLSource(n.attr("data-mathml"), isDisplay)
	case n.has("aria-label"):
		r.words(n.attr("aria-label"))
	case n.hasClass(func(class string) bool { return class == "MathJax_Preview" }):
		return false
	default:
		// The drawn glyphs are in the order of their boxes, which puts a denominator before its numerator.
		r.doc.note(drawnFormulaNote)
		r.words("[formula]")
	}
	return true
}

func mayNameMath(class string) bool {
	return strings.Contains(class, "ath") || strings.Contains(class, "katex") || strings.Contains(class, "mjx-")
}

// isTypesetClass knows the outermost elements of KaTeX, MathJax 2 and MediaWiki.
func isTypesetClass(class string) bool {
	switch class {
	case "katex", "katex-display", "mwe-math-element", "mjx-chtml", "MathJax", "MathJax_Preview", "MathJax_Display",
		"MathJax_SVG", "MathJax_SVG_Display", "MathJax_CHTML", "MathJax_MathML":
		return true
	}
	return false
}

// isSourceClass knows the elements in which Sphinx, Pandoc, MkDocs and Stack Exchange leave TeX for a script.
func isSourceClass(class string) bool {
	return class == "math" || class == "arithmatex" || class == "math-container" || class == "math-tex"
}

func storedTeX(n *node) string {
	return cmp.Or(n.attr("data-latex"), n.attr("data-tex"), n.attr("data-math"))
}

// hasSourceAfter reports whether MathJax 2 left the script with the formula's source just after its drawing.
func hasSourceAfter(n *node) bool {
	const farthest = 4
	for range farthest {
		n = n.next
		switch {
		case n == nil:
			return false
		case isMathScript(n):
			return true
		case !n.isBlank() && !n.hasClass(isTypesetClass):
			return false
		}
	}
	return false
}

func (r *renderer) formulaSource(n *node, class string) {
	isDisplay := n.is(block) || strings.Contains(class, "display")
	source := storedTeX(n)
	// Pandoc writes TeX with no delimiters when KaTeX is to read it.
	if only := onlyChild(n); source == "" && only != nil && only.isText && r.doc.usesTeX {
		if _, formula, _, _ := cutTeX(only.data); formula == "" {
			source = only.data
		}
	}
	if source != "" {
		r.tex(source, isDisplay)
		return
	}
	outer := r.readsTeX
	r.readsTeX = true
	r.contents(n)
	r.readsTeX = outer
}

// formulaImage writes a picture of a formula, whose alt text is its TeX.
func (r *renderer) formulaImage(n *node) bool {
	alt := n.attr("alt")
	isMathClass := func(class string) bool {
		return class == "math" || class == "latex" || class == "tex" || class == "formulaInl" || class == "formulaDsp" ||
			class == "equation_image" || strings.HasPrefix(class, "mwe-math") || strings.HasPrefix(class, "ql-img-")
	}
	if alt == "" {
		return false
	}
	// Sphinx puts a displayed formula in a paragraph of its own, inside an element of class "math".
	wrapper := enclosing(n, func(outer *node) bool { return outer.tag != atom.P })
	isDisplay := wrapper != nil && wrapper.is(block) && wrapper.hasClass(isSourceClass)
	if !isDisplay && !n.hasClass(isMathClass) && !strings.HasPrefix(alt, `{\displaystyle`) && !strings.Contains(n.attr("src"), "//latex.") {
		return false
	}
	if before, formula, displayed, after := cutTeX(strings.TrimSpace(alt)); formula != "" && before == "" && after == "" {
		alt, isDisplay = formula, displayed
	}
	r.tex(alt, isDisplay)
	return true
}

func (r *renderer) mathScript(n *node) {
	source, scriptType := strings.TrimSpace(n.rawText(0)), n.attr("type")
	if strings.HasPrefix(scriptType, "math/mml") {
		r.mathMLSource(source, false)
		return
	}
	// Some generators wrap the source for the sake of XML.
	source = strings.TrimSuffix(strings.TrimPrefix(source, "% <![CDATA["), "%]]>")
	r.tex(source, strings.Contains(scriptType, "mode=display"))
}

// mathMLSource writes a formula that the page keeps as the text of its MathML.
func (r *renderer) mathMLSource(source string, isDisplay bool) {
	const longest = 64 << 10
	if len(source) <= longest {
		if doc, err := parse(r.ctx, []byte(source), false); err == nil && doc.body.first != nil {
			r.mathML(doc.body.first, isDisplay)
			return
		}
	}
	r.words(source)
}

// mathML prefers the TeX that the author wrote to a translation.
func (r *renderer) mathML(n *node, isDisplay bool) {
	source := n.attr("alttext")
	if semantics := firstElement(n); semantics != nil {
		for part := range semantics.children(0) {
			encoding := strings.ToLower(part.attr("encoding"))
			if part.tag == atom.Annotation && (strings.HasSuffix(encoding, "tex") || encoding == "") {
				source = part.rawText(0)
			}
		}
	}
	// Publishers also put a spoken description, or "No alternative text available", in alttext.
	if source == "" || source == n.attr("alttext") && strings.Count(source, " ") > 1 && !strings.ContainsAny(source, `\^_{=`) {
		source = cmp.Or(translateMathML(n), source)
	}
	r.tex(source, isDisplay || n.attr("display") == "block")
}
