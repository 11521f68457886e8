package html

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"
)

func (r *renderer) inlineCode(n *node) {
	holdsBlocks, holdsLink := false, false
	for child := range n.children(r.omit) {
		holdsBlocks = holdsBlocks || child.is(block) || child.tag == atom.Br
		holdsLink = holdsLink || isLink(child)
	}
	r.anchorsBelow(n)
	text := r.codeText(n)
	if holdsBlocks || strings.Count(strings.TrimSpace(text), "\n") > 0 && n.parent.chars == n.chars && n.parent.tag == atom.Div {
		r.fenced(text, codeLanguage(n))
		return
	}
	if strings.TrimLeft(text, " \n") != text {
		r.separate(wordGap)
	}
	// Markdown has no links inside code, so a link that is all of the code goes around it.
	if only := onlyChild(n); holdsLink && only != nil {
		r.linked(only, func() { r.codeSpan(text) })
	} else {
		r.codeSpan(text)
	}
	if strings.TrimRight(text, " \n") != text {
		r.separate(wordGap)
	}
}

func (r *renderer) codeSpan(text string) {
	text = oneLine(text)
	switch {
	case text == "":
	case !r.markdown:
		r.literal(text)
	case strings.Contains(text, "`"):
		ticks := fenceFor(text, 1)
		r.between(wordGap, func() { r.literal(ticks + " " + text + " " + ticks) })
	default:
		r.startWord()
		if !r.reopen("`") {
			r.literal("`")
		}
		r.literal(text)
		r.literal("`")
		r.closed.mark, r.closed.end = "`", len(r.out)
	}
}

// codeCleaner leaves no line break that would escape the indent of a list or a quote.
var codeCleaner = strings.NewReplacer("\u00A0", " ", "\u200B", "", "\r\n", "\n", "\r", "\n", string(lineSeparator), "\n", string(cellSeparator), "\t")

// codeText is the text below n with its white space kept, and without line numbers and buttons.
func (r *renderer) codeText(n *node) string {
	var text string
	if n.first != nil && n.first.isText && n.first.next == nil {
		text = n.first.data
	} else {
		c := codeCollector{omit: r.omit & (unreadable | hidden), inTerm: n.tag == atom.Dt}
		c.text = make([]byte, 0, n.chars+n.chars/2)
		c.children(n)
		text = string(c.text)
	}
	if strings.ContainsAny(text, "\u00A0\u200B\r"+string(lineSeparator)+string(cellSeparator)) {
		return codeCleaner.Replace(text)
	}
	return text
}

// codeCollector gathers the text of highlighted code.
type codeCollector struct {
	text   []byte
	omit   mark
	inTerm bool
	// lineIsOpen is set from the start of an element that is one line until a line break.
	lineIsOpen bool
}

func (c *codeCollector) children(n *node) {
	for child := range n.children(c.omit) {
		c.node(child)
	}
}

func (c *codeCollector) node(n *node) {
	if n.isText {
		if !n.isBlank() || !n.parent.holdsRowsOrCells() {
			c.text = append(roomFor(c.text, len(n.data)), n.data...)
			c.lineIsOpen = c.lineIsOpen && !strings.Contains(n.data, "\n")
		}
		return
	}
	class := classOf(n)
	switch {
	case n.tag == atom.Br:
		c.text, c.lineIsOpen = append(c.text, '\n'), false
	case n.tag == atom.Button, isLineNumber(n, class):
	case n.tag == atom.A && (isPermalink(n) && n.chars > 0 && (c.inTerm || n.next == nil) || c.inTerm && isSourceLink(n)):
	case (n.tag == atom.Sup || n.tag == atom.Sub) && n.chars > 0:
		opening := "^{"
		if n.tag == atom.Sub {
			opening = "_{"
		}
		c.text = append(c.text, opening...)
		c.children(n)
		c.text = append(c.text, '}')
	case n.is(block) && !n.is(tableCell):
		c.endLine()
		before := len(c.text)
		c.children(n)
		// An empty row or line is an empty line of the code.
		if len(c.text) == before && (n.tag == atom.Tr || n.tag == atom.Li || n.hasClass(isLineClass)) {
			c.text = append(c.text, '\n')
		}
		c.endLine()
	case strings.Contains(class, "line") && n.hasClass(isLineClass) && !n.parent.hasClass(isLineClass):
		// A style sheet may put each of these on its own line, with no break between them.
		if c.lineIsOpen {
			c.text = append(c.text, '\n')
		}
		c.lineIsOpen = true
		c.children(n)
	default:
		c.children(n)
	}
}

func (c *codeCollector) endLine() {
	if len(c.text) > 0 && c.text[len(c.text)-1] != '\n' {
		c.text = append(c.text, '\n')
	}
	c.lineIsOpen = false
}

func isLineClass(class string) bool {
	return class == "line" || class == "code-line" || class == "token-line" || class == "ec-line"
}

func (r *renderer) codeBlock(n *node) {
	r.fenced(r.codeText(n), codeLanguage(n))
}

func (r *renderer) fenced(text, language string) {
	text = strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n")
	if text == "" {
		return
	}
	if r.lineBreak != "" {
		for line := range strings.SplitSeq(text, "\n") {
			if r.stopped() {
				return
			}
			r.between(lineGap, func() { r.codeSpan(line) })
		}
		return
	}
	fence := fenceFor(text, 3)
	r.between(paragraphGap, func() {
		if r.markdown {
			r.lines(fence + language)
		}
		r.lines(text)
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
	if len(language) > longestName || language == "wrap" || language == "wrapper" || language == "container" ||
		strings.ContainsAny(language, "` \t\r\n") || language == "default" || language == "none" {
		return ""
	}
	return strings.ToLower(language)
}

// isCodeFragment knows Doxygen's block of code, which is a div with another for each line.
func isCodeFragment(n *node) bool {
	return classOf(n) == "fragment" && firstElement(n) != nil && classOf(firstElement(n)) == "line"
}

// becomeCodeBlock makes a fragment a pre. What follows its lines is the tooltips of the names in them.
func (n *node) becomeCodeBlock() {
	n.tag = atom.Pre
	for line := range n.children(0) {
		for line.next != nil && classOf(line.next) == "ttc" {
			line.next = line.next.next
		}
	}
}
