// Package markdown writes part of a tree as Markdown, plain text, clean HTML or a list of links.
package markdown

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
)

// MaxOutput stops a small page from growing without bound, as many links under a long base URL do.
const MaxOutput = 32 << 20

var outputLimitNote = fmt.Sprintf(
	"The result is cut at %d MB. Read the rest with a selector, or with keep_urls \"none\".", MaxOutput>>20)

// renderer writes nodes as Markdown, or as plain text with the same layout.
type renderer struct {
	writer
	ctx  context.Context
	doc  *dom.Page
	base *url.URL
	// pageAddress is the page's own address, without a fragment.
	pageAddress string
	keepURLs    document.KeepURLs
	omit        dom.Mark
	steps       int
	err         error

	headings []document.Heading
	// numbering belongs to the innermost list.
	numbering numbering
	// inHeading is set in a heading, and readsTeX where text may hold TeX between delimiters.
	inHeading, readsTeX bool
	inFootnoteMark      bool
	// linkOffsets says where recent addresses were written.
	linkOffsets map[string]int
	// pictures holds the descriptions or addresses of the images written so far.
	pictures map[string]bool
	// nearText is room for the text around a picture, which each one uses again.
	nearText []byte
	// lastValue is the last picture that stood for a value.
	lastValue entryValue
	// tickHolder is the block at whose end the waiting tick lapses.
	tickHolder *dom.Node
	// plainRoom is the buffer that plainText uses.
	plainRoom []byte
}

func newRenderer(ctx context.Context, d *dom.Page, base *url.URL, omit dom.Mark) renderer {
	return renderer{
		ctx: ctx, doc: d, base: base, omit: omit, readsTeX: d.UsesTeX,
		pictures: map[string]bool{}, linkOffsets: map[string]int{},
	}
}

// Write fills in a result's text, headings and anchors. It adds the limits that it meets to the page's notes.
func Write(ctx context.Context, d *dom.Page, part dom.Scope, base *url.URL, opts document.Options, result *document.Result) error {
	r := newRenderer(ctx, d, base, part.Omit)
	r.writer, r.keepURLs = writer{markdown: opts.Format != document.Text, limit: MaxOutput}, opts.KeepURLs
	if d.Address != nil {
		r.pageAddress = d.Address.String()
	}
	r.out = make([]byte, 0, expectedSize(d, part))
	hasStarted := false
	for _, root := range part.Roots {
		r.separate(lineGap)
		// A summary that was made for the page has no place in it.
		if !hasStarted && root.Parent != nil {
			r.anchorsBefore(root)
			hasStarted = true
		}
		if root.Tag == atom.Meta {
			r.words(root.Attr("content"))
		}
		switch {
		case !root.Is(dom.Opaque):
			r.hiddenIf(dom.IsInHidden(root), func() { r.node(root) })
		case !r.embedded(root):
			r.contents(root)
		}
	}
	r.endLine()
	r.placeAnchors()
	if r.err != nil {
		return r.err
	}
	result.Text = withinLimit(d, r.out)
	result.Headings = slices.DeleteFunc(r.headings, func(h document.Heading) bool { return h.Offset >= len(result.Text) })
	result.Anchors = slices.DeleteFunc(r.anchors, func(a document.Anchor) bool { return a.Offset >= len(result.Text) })
	return nil
}

// expectedSize guesses the size of the output, so that it seldom has to be copied to grow.
func expectedSize(d *dom.Page, part dom.Scope) int {
	const bytesPerChar, slack = 4, 1024
	chars := 0
	for _, root := range part.Roots {
		chars += int(root.Chars)
	}
	return min(bytesPerChar*chars, d.Size+d.Size/8, MaxOutput+MaxOutput/32) + slack
}

// withinLimit cuts an output that went past maxOutput at the end of a line or a word, and notes it.
func withinLimit(d *dom.Page, out []byte) []byte {
	if len(out) <= MaxOutput {
		return out
	}
	d.Note(outputLimitNote)
	const longestLine = 1 << 16
	out = out[:MaxOutput]
	for _, boundary := range []byte("\n ") {
		if end := bytes.LastIndexByte(out, boundary); end > MaxOutput-longestLine {
			return out[:end]
		}
	}
	tail := MaxOutput - longestLine
	for out[tail]&0xC0 == 0x80 { // A continuation byte of UTF-8.
		tail--
	}
	return out[:tail]
}

// stopped reports whether the context has ended or the output is full.
func (r *renderer) stopped() bool {
	r.steps++
	if r.err == nil && r.steps%dom.ContextInterval == 0 {
		r.err = r.ctx.Err()
	}
	return r.err != nil || len(r.out) > r.limit
}

func (r *renderer) contents(n *dom.Node) {
	r.siblings(n.First, nil)
}

// siblings writes the nodes from first up to end.
func (r *renderer) siblings(first, end *dom.Node) {
	var previous *dom.Node
	for n := first; n != end && !r.stopped(); n = n.Next {
		switch {
		case n.Is(dom.Opaque):
			if !n.Marked(dom.Hidden) {
				r.embedded(n)
			}
		case n.Marks&r.omit != 0:
			r.leaveOut(n)
		default:
			if previous != nil && n.Chars > 0 && r.isMidLine() {
				r.separate(r.gapBetween(previous, n))
			}
			r.node(n)
			if n.Chars > 0 {
				previous = n
			}
		}
	}
}

// leaveOut keeps what an omitted node means for its neighbours: a space, or a place to link to.
func (r *renderer) leaveOut(n *dom.Node) {
	if n.Is(dom.Block) {
		r.separate(wordGap)
	}
	const longestPermalink = 4
	if n.Chars <= longestPermalink {
		r.anchorsIn(n)
	}
}

func (r *renderer) node(n *dom.Node) {
	switch {
	case n.Marked(dom.Hidden) && !r.inHidden:
		r.hiddenIf(true, func() { r.node(n) })
	case n.IsText && n.Parent.Looks(dom.KeepsLines|dom.KeepsSpace) && n.Chars > 0:
		r.text(strings.ReplaceAll(n.Data, "\n", string(dom.LineSeparator)))
	case n.IsText:
		r.text(n.Data)
	case n.Is(dom.Block):
		r.block(n)
	case n.Looks(dom.OwnLine) && n.Chars > 0 && !n.Parent.Looks(dom.Row):
		r.anchorsOf(n)
		r.between(lineGap, func() { r.styled(n, r.inline) })
	default:
		r.anchorsOf(n)
		r.styled(n, r.inline)
	}
}

// hiddenIf marks each line that body writes as hidden, so that no part of it can be quoted without the mark.
func (r *renderer) hiddenIf(isHidden bool, body func()) {
	if !isHidden || r.inHidden {
		body()
		return
	}
	r.inHidden = true
	r.wrapped(span{opening: "[hidden: ", closing: "]"}, body)
	r.inHidden = false
}

func (r *renderer) block(n *dom.Node) {
	g := r.gapAround(n)
	r.separate(g)
	r.anchorsOf(n)
	r.styled(n, r.blockContents)
	if n == r.tickHolder {
		r.tick = ""
	}
	// An empty anchor at the end of a heading belongs to the heading, not to what follows.
	if r.isMidLine() && n.Chars > 0 {
		r.placeAnchors()
	}
	r.separate(g)
}

func (r *renderer) gapAround(n *dom.Node) gap {
	switch n.Tag {
	case atom.P, atom.Hr, atom.Figure, atom.Section, atom.Article, atom.Details, atom.Blockquote, atom.Table,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return paragraphGap
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir, atom.Dl:
		if len(r.indents) == 0 && !n.Parent.Is(dom.List) {
			return paragraphGap
		}
	}
	return lineGap
}

func (r *renderer) blockContents(n *dom.Node) {
	switch n.Tag {
	case atom.Pre, atom.Xmp, atom.Listing, atom.Plaintext:
		r.codeBlock(n)
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		r.list(n)
	case atom.Li:
		r.item(n)
	case atom.Dl:
		r.definitions(n)
	case atom.Dt:
		r.term(n)
	case atom.Dd:
		r.definition(n)
	case atom.Table:
		r.table(n)
	case atom.Legend:
		// Some toolkits repeat a field's label here, only to cut a gap in its border.
		if n.Parent.Attr("aria-hidden") != "true" {
			r.contents(n)
		}
	case atom.Blockquote:
		r.indented(r.syntax("> "), r.syntax("> "), func() { r.contents(n) })
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.heading(n, int(n.Name()[1]-'0'))
	default:
		r.byRole(n)
	}
}

// byRole writes an element whose tag says nothing of what it is.
func (r *renderer) byRole(n *dom.Node) {
	switch n.Attr("role") {
	case "heading":
		const defaultLevel, deepestLevel = 2, 6
		r.heading(n, min(max(dom.LeadingNumber(n.Attr("aria-level"), defaultLevel), 1), deepestLevel))
	case "table", "grid":
		r.between(paragraphGap, func() { r.table(n) })
	default:
		if !r.icon(n) {
			r.contents(n)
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
