package html

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"
)

// renderer writes nodes as Markdown, or as plain text with the same layout.
type renderer struct {
	writer
	ctx   context.Context
	base  *url.URL
	omit  mark
	steps int
	// setAside is the size of the output that is not in the writer while it fills a table cell.
	setAside int
	err      error
}

func render(ctx context.Context, part scope, base *url.URL, markdown bool) (string, error) {
	r := renderer{writer: writer{markdown: markdown}, ctx: ctx, base: base, omit: part.omit}
	for _, root := range part.roots {
		r.separate(lineGap)
		if root.tag == atom.Meta {
			r.words(root.attr("content"))
		}
		r.node(root)
	}
	if r.err != nil {
		return "", r.err
	}
	return string(r.out), nil
}

func (r *renderer) failed() bool {
	if r.steps++; r.err == nil && r.steps%contextInterval == 0 {
		r.err = r.ctx.Err()
	}
	if r.setAside+len(r.out) > maxOutput {
		r.err = errOutputLimit
	}
	return r.err != nil
}

func (r *renderer) contents(n *node) {
	var previous *node
	for child := range n.children(r.omit) {
		if previous != nil && standApart(previous, child) {
			r.separate(wordGap)
		}
		r.node(child)
		previous = child
	}
}

// standApart reports whether two elements with no space between them are separate labels, which
// a style sheet spaces out, rather than parts of one word.
func standApart(left, right *node) bool {
	isLabel := func(n *node) bool {
		switch n.tag {
		case atom.A, atom.Button, atom.Label, atom.Time, atom.Del, atom.Ins, atom.S:
			return true
		}
		return n.tag == atom.Span && n.chars > 1 && n.has("class") && n.parent.tag != atom.P
	}
	return isLabel(left) && isLabel(right)
}

func (r *renderer) node(n *node) {
	if r.failed() {
		return
	}
	if n.isText {
		r.words(n.data)
		return
	}
	contents := func() { r.contents(n) }
	switch n.tag {
	case atom.Br:
		r.pending = min(max(r.pending+1, lineGap), paragraphGap)
	case atom.A:
		r.link(n)
	case atom.Img:
		r.image(n)
	case atom.B, atom.Strong:
		r.wrapped("**", "**", contents)
	case atom.I, atom.Em:
		r.wrapped("*", "*", contents)
	case atom.Del, atom.S, atom.Strike:
		r.wrapped("~~", "~~", contents)
	case atom.Sup:
		r.superscript(n)
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		r.inlineCode(n)
	case atom.Pre, atom.Xmp:
		r.codeBlock(n)
	case atom.Math:
		r.formula(n)
	case atom.Ul, atom.Ol, atom.Menu:
		r.list(n)
	case atom.Li:
		r.item(n, "- ")
	case atom.Table:
		r.table(n)
	case atom.Blockquote:
		r.between(paragraphGap, func() { r.indented(r.syntax("> "), r.syntax("> "), contents) })
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.heading(n)
	case atom.P, atom.Hr, atom.Dl, atom.Figure, atom.Section, atom.Article, atom.Details:
		r.between(paragraphGap, contents)
	default:
		if n.is(block) {
			r.between(lineGap, contents)
		} else {
			contents()
		}
	}
}

// syntax returns Markdown punctuation, or nothing for plain text.
func (r *renderer) syntax(punctuation string) string {
	if r.markdown {
		return punctuation
	}
	return ""
}

func (r *renderer) between(g gap, body func()) {
	r.separate(g)
	body()
	r.separate(g)
}

func (r *renderer) heading(n *node) {
	r.between(paragraphGap, func() {
		outer := r.lineBreak
		if outer == "" {
			r.lead = r.syntax(strings.Repeat("#", int(n.data[1]-'0')) + " ")
		}
		r.contents(n)
		r.lead = ""
	})
}

func (r *renderer) list(n *node) {
	g := paragraphGap
	if len(r.indents) > 0 {
		g = lineGap
	}
	number, err := strconv.Atoi(n.attr("start"))
	if err != nil {
		number = 1
	}
	r.between(g, func() {
		for child := range n.children(r.omit) {
			switch {
			case child.tag == atom.Li && n.tag == atom.Ol:
				r.item(child, strconv.Itoa(number)+". ")
				number++
			case child.is(list):
				r.separate(lineGap)
				r.indented("  ", "  ", func() { r.node(child) })
			default:
				r.node(child)
			}
		}
	})
}

func (r *renderer) item(n *node, marker string) {
	r.separate(lineGap)
	before := len(r.out)
	r.indented(marker, strings.Repeat(" ", len(marker)), func() { r.contents(n) })
	if len(r.out) > before {
		r.pending = lineGap
	}
}

func (r *renderer) link(n *node) {
	href := n.attr("href")
	// A link to a place on the same page tells the reader of that page nothing.
	if r.markdown && !strings.HasPrefix(href, "#") {
		if address := resolve(r.base, href); address != "" {
			r.wrapped("[", "]("+linkTarget(address)+")", func() { r.contents(n) })
			return
		}
	}
	r.contents(n)
}

// image leaves out a picture with no description, which a reader of text can do nothing with.
func (r *renderer) image(n *node) {
	alt := oneLine(n.attr("alt"))
	if alt == "" {
		return
	}
	switch address := imageAddress(n, r.base); {
	case address == "":
		r.between(wordGap, func() { r.words(alt) })
	case r.markdown:
		r.literal("![" + linkLabel(alt) + "](" + linkTarget(address) + ")")
	}
}

// superscript keeps 10<sup>6</sup> from reading as 106.
func (r *renderer) superscript(n *node) {
	if last := len(r.out) - 1; last >= 0 && r.pending == noGap && isDigit(r.out[last]) &&
		n.first != nil && n.first.isText && strings.IndexAny(n.first.data, "0123456789-−") == 0 {
		r.literal("^")
	}
	r.contents(n)
}

func isDigit(c byte) bool {
	return '0' <= c && c <= '9'
}

// formula prefers the TeX source, since the leaves of MathML read as a row of unrelated symbols.
func (r *renderer) formula(n *node) {
	source := n.attr("alttext")
	n.walk(0, func(part *node) bool {
		if part.tag == atom.Annotation && part.first != nil && part.first.isText {
			source = cmp.Or(source, part.first.data)
		}
		return part == n || part.tag != atom.Math
	})
	if source == "" {
		r.contents(n)
		return
	}
	r.words("$" + oneLine(source) + "$")
}
