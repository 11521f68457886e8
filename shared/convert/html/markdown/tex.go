package markdown

import (
	"strings"

	"foura-mcp/shared/convert/html/dom"
)

// texCleaner adds spaces, which mean nothing in TeX, where Markdown would see a link or code.
var texCleaner = strings.NewReplacer("](", "] (", "`", "‘")

// tex writes a formula between dollar signs.
func (r *renderer) tex(source string, isDisplay bool) {
	source = dom.OneLine(withoutTeXComments(source))
	for _, wrapper := range [...]string{`{\displaystyle `, `{\textstyle `} {
		if inner, found := strings.CutPrefix(source, wrapper); found && strings.HasSuffix(inner, "}") {
			source = strings.TrimSpace(strings.TrimSuffix(inner, "}"))
		}
	}
	switch {
	case source == "":
	case r.insideLink():
		r.words("$" + source + "$")
	case isDisplay:
		r.between(lineGap, func() { r.literal("$$" + texCleaner.Replace(source) + "$$") })
	default:
		r.literal("$" + texCleaner.Replace(source) + "$")
	}
}

// withoutTeXComments drops the comments, which would run on over the rest of a formula on one line.
func withoutTeXComments(source string) string {
	if !strings.Contains(source, "%") || !strings.Contains(source, "\n") {
		return source
	}
	var kept strings.Builder
	for line := range strings.Lines(source) {
		end := 0
		for ; end < len(line) && line[end] != '%'; end++ {
			if line[end] == '\\' {
				end++
			}
		}
		kept.WriteString(line[:min(end, len(line))])
	}
	return kept.String()
}

// text writes a text node. Where a script would typeset the TeX in it, that TeX stays as it is.
func (r *renderer) text(text string) {
	if r.inHidden {
		text = dom.Unbracketed(text)
	}
	for r.readsTeX && !r.stopped() {
		before, formula, isDisplay, after := cutTeX(text)
		if formula == "" {
			break
		}
		r.words(before)
		r.tex(formula, isDisplay)
		text = after
	}
	r.words(text)
}

// cutTeX finds the first formula between the delimiters that MathJax and KaTeX look for.
func cutTeX(text string) (before, formula string, isDisplay bool, after string) {
	const longestFormula = 16 << 10
	for start := 0; start+1 < len(text); start++ {
		rest := text[start:min(len(text), start+longestFormula)]
		opening, closing := texDelimiters(rest)
		if opening == "" {
			continue
		}
		inner, _, found := strings.Cut(rest[len(opening):], closing)
		end := start + len(opening) + len(inner) + len(closing)
		switch {
		case !found && opening[0] != '$':
			return text, "", false, ""
		case !found || strings.TrimSpace(inner) == "":
		case opening == "$" && (strings.TrimSpace(inner) != inner || end < len(text) && dom.IsDigit(text[end])):
			// These are two prices, as in "$5 or $6".
		case strings.HasPrefix(opening, `\begin`):
			return text[:start], text[start:end], true, text[end:]
		default:
			return text[:start], inner, opening == "$$" || opening == `\[`, text[end:]
		}
	}
	return text, "", false, ""
}

func texDelimiters(text string) (opening, closing string) {
	switch {
	case text[0] != '\\' && text[0] != '$':
	case strings.HasPrefix(text, "$$"):
		return "$$", "$$"
	case text[0] == '$':
		return "$", "$"
	case strings.HasPrefix(text, `\(`):
		return `\(`, `\)`
	case strings.HasPrefix(text, `\[`):
		return `\[`, `\]`
	case strings.HasPrefix(text, `\begin{`):
		environment, _, _ := strings.Cut(text[len(`\begin{`):], "}")
		return `\begin{`, `\end{` + environment + "}"
	}
	return "", ""
}
