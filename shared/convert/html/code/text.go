package code

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// cleaner leaves no line break that would escape the indent of a list or a quote.
var cleaner = strings.NewReplacer("\u00A0", " ", "\r\n", "\n", "\r", "\n", string(dom.LineSeparator), "\n", string(dom.CellSeparator), "\t")

// Text is the text below n with its white space kept, and without line numbers and buttons.
// If substitute is not nil, it may give the text of an element.
func Text(n *dom.Node, omit dom.Mark, substitute func(*dom.Node) (string, bool)) string {
	var text string
	if n.First != nil && n.First.IsText && n.First.Next == nil && !n.First.Marked(dom.Hidden) {
		text = n.First.Data
	} else {
		c := collector{omit: omit, substitute: substitute, text: make([]byte, 0, n.Chars+n.Chars/2)}
		c.children(n)
		text = string(c.text)
	}
	if strings.ContainsAny(text, "\u00A0\r"+string(dom.LineSeparator)+string(dom.CellSeparator)) {
		return cleaner.Replace(text)
	}
	return text
}

// A LineAnchor is a fragment that leads to a line of code. The first line is 0.
type LineAnchor struct {
	ID   string
	Line int
}

// Anchors gives those below n, in the order of their lines in its Text.
func Anchors(n *dom.Node, omit dom.Mark) (anchors []LineAnchor) {
	c := collector{omit: omit}
	placed, line, counted := 0, 0, 0
	c.substitute = func(part *dom.Node) (string, bool) {
		if id := cmp.Or(part.Attr("id"), part.Attr("name")); id != "" {
			anchors = append(anchors, LineAnchor{ID: id})
		}
		return "", false
	}
	// An element may begin its line, so its anchor waits for the next text.
	c.beforeText = func() {
		line, counted = line+bytes.Count(c.text[counted:], []byte("\n")), len(c.text)
		for ; placed < len(anchors); placed++ {
			anchors[placed].Line = line
		}
	}
	c.children(n)
	return anchors[:placed]
}

// collector gathers the text of highlighted code.
type collector struct {
	text       []byte
	omit       dom.Mark
	substitute func(*dom.Node) (string, bool)
	beforeText func()
	// lineIsOpen is set from the start of an element that is one line until a line break.
	lineIsOpen bool
}

func (c *collector) children(n *dom.Node) {
	for child := range n.Children(c.omit) {
		if child.Marked(dom.Hidden) && child.Chars > 0 {
			c.text = append(c.text, "[hidden: "+dom.Unbracketed(dom.OneLine(child.RawText(c.omit)))+"]"...)
		} else {
			c.node(child)
		}
	}
}

func (c *collector) node(n *dom.Node) {
	if n.IsText {
		if !n.IsBlank() || !n.Parent.HoldsRowsOrCells() {
			if c.beforeText != nil {
				c.beforeText()
			}
			c.text = append(c.text, n.Data...)
			c.lineIsOpen = c.lineIsOpen && !strings.Contains(n.Data, "\n")
		}
		return
	}
	if c.substitute != nil {
		if text, found := c.substitute(n); found {
			c.text = append(c.text, text...)
			return
		}
	}
	class := dom.ClassOf(n)
	switch {
	case n.Tag == atom.Br:
		c.text, c.lineIsOpen = append(c.text, '\n'), false
	case n.Tag == atom.Button, isLineNumber(n, class):
	case (n.Tag == atom.Sup || n.Tag == atom.Sub) && n.Chars > 0:
		opening := "^{"
		if n.Tag == atom.Sub {
			opening = "_{"
		}
		c.text = append(c.text, opening...)
		c.children(n)
		c.text = append(c.text, '}')
	case n.Is(dom.Block) && !n.Is(dom.TableCell):
		c.endLine()
		before := len(c.text)
		c.children(n)
		// An empty row or line is an empty line of the code.
		if len(c.text) == before && (n.Tag == atom.Tr || n.Tag == atom.Li || n.HasClass(isLineClass)) {
			c.text = append(c.text, '\n')
		}
		c.endLine()
	case strings.Contains(class, "line") && n.HasClass(isLineClass) && !n.Parent.HasClass(isLineClass):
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

func (c *collector) endLine() {
	if len(c.text) > 0 && c.text[len(c.text)-1] != '\n' {
		c.text = append(c.text, '\n')
	}
	c.lineIsOpen = false
}

func isLineClass(class string) bool {
	return class == "line" || class == "code-line" || class == "token-line" || class == "ec-line"
}

// Language looks where highlighters name it: on the code, the block or the two wrappers above.
func Language(pre *dom.Node) string {
	n := pre
	for child := range pre.Children(dom.Unreadable) {
		if child.Tag == atom.Code {
			n = child
			break
		}
	}
	for range 4 {
		if language := declaredLanguage(n); language != "" || n.Parent == nil {
			return language
		}
		n = n.Parent
	}
	return ""
}

func declaredLanguage(n *dom.Node) string {
	language := cmp.Or(n.Attr("data-language"), n.Attr("data-lang"))
	for class := range dom.Classes(strings.Replace(dom.ClassOf(n), "brush: ", "lang-", 1)) {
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
	return strings.ToLower(dom.OneLine(language))
}
