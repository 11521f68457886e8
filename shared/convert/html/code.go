package html

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"
)

func (r *renderer) inlineCode(n *node) {
	holdsBlocks := false
	for child := range n.children(r.omit) {
		holdsBlocks = holdsBlocks || child.is(block) || child.tag == atom.Br
	}
	if holdsBlocks {
		r.codeBlock(n)
		return
	}
	text := n.rawText(r.omit)
	if strings.HasPrefix(text, " ") {
		r.separate(wordGap)
	}
	r.codeSpan(text)
	if strings.HasSuffix(text, " ") {
		r.separate(wordGap)
	}
}

func (r *renderer) codeSpan(text string) {
	if text = oneLine(text); text == "" {
		return
	}
	ticks := r.syntax(fenceFor(text, 1))
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	r.literal(ticks + text + ticks)
}

// codeCleaner leaves no line break that would escape the indent of a list or a quote.
var codeCleaner = strings.NewReplacer("\u00A0", " ", "\r\n", "\n", "\r", "\n")

func (r *renderer) codeBlock(n *node) {
	text := strings.TrimRight(strings.TrimLeft(n.rawText(r.omit), "\n"), " \t\n")
	if text == "" {
		return
	}
	if r.lineBreak != "" {
		r.between(lineGap, func() { r.codeSpan(text) })
		return
	}
	fence := fenceFor(text, 3)
	r.between(paragraphGap, func() {
		if r.markdown {
			r.lines(fence + codeLanguage(n))
		}
		r.lines(codeCleaner.Replace(text))
		if r.markdown {
			r.lines(fence)
		}
	})
}

// fenceFor returns a run of backticks longer than any in the code.
func fenceFor(code string, shortest int) string {
	run := 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		shortest = max(shortest, run+1)
	}
	return strings.Repeat("`", shortest)
}

// codeLanguage looks where highlighters name it: on the code, the block or the two wrappers above.
func codeLanguage(pre *node) string {
	n := pre
	for child := range pre.children(unreadable) {
		if child.tag == atom.Code {
			n = child
			break
		}
	}
	for range 4 {
		if language := declaredLanguage(n); language != "" || n.parent == nil {
			return language
		}
		n = n.parent
	}
	return ""
}

func declaredLanguage(n *node) string {
	language := cmp.Or(n.attr("data-language"), n.attr("data-lang"))
	for class := range strings.FieldsSeq(strings.Replace(classOf(n), "brush: ", "lang-", 1)) {
		for _, prefix := range [...]string{"language-", "lang-", "highlight-source-", "highlight-"} {
			if name, found := strings.CutPrefix(class, prefix); found {
				language = cmp.Or(language, strings.TrimSuffix(name, ";"))
			}
		}
	}
	const longestName = 20
	if len(language) > longestName || strings.ContainsAny(language, "` \t\r\n") || language == "default" || language == "none" {
		return ""
	}
	return strings.ToLower(language)
}

// classOf cuts the class attribute short, since each child of an element may ask for it.
func classOf(n *node) string {
	const longest = 400
	class := n.attr("class")
	if len(class) > longest {
		return strings.ToValidUTF8(class[:longest], "")
	}
	return class
}
