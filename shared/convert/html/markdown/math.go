package markdown

import (
	"cmp"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

const drawnFormulaNote = "Some formulas are only drawn on the page, with no source, and stand as [formula]. Reading the page without a browser may give their TeX."

// formula writes an element that a typesetter made for one formula, and reports whether n is one.
// Such an element holds the formula two or three times: drawn, as MathML and as TeX.
func (r *renderer) formula(n *dom.Node, class string) bool {
	name := ""
	if n.Tag == 0 {
		name = n.Name()
	}
	if name != "mjx-container" && name != "math-renderer" && n.Tag != atom.Img && !mayNameMath(class) {
		return false
	}
	if n.Tag == atom.Img {
		return r.formulaImage(n)
	}
	isDrawn := name == "mjx-container" || n.HasClass(isTypesetClass)
	if !isDrawn {
		isSource := name == "math-renderer" || n.HasClass(isSourceClass)
		if isSource {
			r.formulaSource(n, class)
		}
		return isSource
	}
	r.anchorsBelow(n)
	if hasSourceAfter(n) {
		return true
	}
	isDisplay := n.Attr("display") == "true" || n.Attr("display") == "block" || strings.Contains(strings.ToLower(class), "display")
	if source := n.Find(0, dom.Tagged(atom.Math)); source != nil {
		r.mathML(source, isDisplay)
		return true
	}
	holder := n.Find(0, func(part *dom.Node) bool {
		return storedTeX(part) != "" || part.Tag == atom.Img && part.Attr("alt") != ""
	})
	switch {
	case holder != nil:
		r.tex(cmp.Or(storedTeX(holder), holder.Attr("alt")), isDisplay)
	case n.Has("data-mathml"):
		r.mathMLSource(n.Attr("data-mathml"), isDisplay)
	case n.Has("aria-label"):
		r.words(dom.OneLine(n.Attr("aria-label")))
	case n.HasClass(func(class string) bool { return class == "MathJax_Preview" }):
		return false
	default:
		// The drawn glyphs are in the order of their boxes, which puts a denominator before its numerator.
		r.doc.Note(drawnFormulaNote)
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

func storedTeX(n *dom.Node) string {
	return cmp.Or(n.Attr("data-latex"), n.Attr("data-tex"), n.Attr("data-math"))
}

// hasSourceAfter reports whether MathJax 2 left the script with the formula's source just after its drawing.
func hasSourceAfter(n *dom.Node) bool {
	const farthest = 4
	for range farthest {
		n = n.Next
		switch {
		case n == nil:
			return false
		case dom.IsMathScript(n):
			return true
		case !n.IsBlank() && !n.HasClass(isTypesetClass):
			return false
		}
	}
	return false
}

func (r *renderer) formulaSource(n *dom.Node, class string) {
	isDisplay := n.Is(dom.Block) || strings.Contains(class, "display")
	source := storedTeX(n)
	// Pandoc writes TeX with no delimiters when KaTeX is to read it.
	if only := dom.OnlyChild(n); source == "" && only != nil && only.IsText && r.doc.UsesTeX {
		if _, formula, _, _ := cutTeX(only.Data); formula == "" {
			source = only.Data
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
func (r *renderer) formulaImage(n *dom.Node) bool {
	alt := n.Attr("alt")
	isMathClass := func(class string) bool {
		return class == "math" || class == "latex" || class == "tex" || class == "formulaInl" || class == "formulaDsp" ||
			class == "equation_image" || strings.HasPrefix(class, "mwe-math") || strings.HasPrefix(class, "ql-img-")
	}
	if alt == "" {
		return false
	}
	// Sphinx puts a displayed formula in a paragraph of its own, inside an element of class "math".
	wrapper := dom.Enclosing(n, func(outer *dom.Node) bool { return outer.Tag != atom.P })
	isDisplay := wrapper != nil && wrapper.Is(dom.Block) && wrapper.HasClass(isSourceClass)
	if !isDisplay && !n.HasClass(isMathClass) && !strings.HasPrefix(alt, `{\displaystyle`) && !strings.Contains(n.Attr("src"), "//latex.") {
		return false
	}
	if before, formula, displayed, after := cutTeX(strings.TrimSpace(alt)); formula != "" && before == "" && after == "" {
		alt, isDisplay = formula, displayed
	}
	r.tex(alt, isDisplay)
	return true
}

func (r *renderer) mathScript(n *dom.Node) {
	source, scriptType := strings.TrimSpace(n.RawText(0)), n.Attr("type")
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
		if doc, err := dom.Parse(r.ctx, []byte(source), false); err == nil && doc.Body.First != nil {
			r.mathML(doc.Body.First, isDisplay)
			return
		}
	}
	r.words(source)
}

// mathML prefers the TeX that the author wrote to a translation.
func (r *renderer) mathML(n *dom.Node, isDisplay bool) {
	source := n.Attr("alttext")
	if semantics := dom.FirstElement(n); semantics != nil {
		for part := range semantics.Children(0) {
			encoding := strings.ToLower(part.Attr("encoding"))
			if part.Tag == atom.Annotation && (strings.HasSuffix(encoding, "tex") || encoding == "") {
				source = part.RawText(0)
			}
		}
	}
	// Publishers also put a spoken description, or "No alternative text available", in alttext.
	if source == "" || source == n.Attr("alttext") && strings.Count(source, " ") > 1 && !strings.ContainsAny(source, `\^_{=`) {
		source = cmp.Or(translateMathML(n), source)
	}
	r.tex(source, isDisplay || n.Attr("display") == "block")
}
