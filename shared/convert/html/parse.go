package html

import (
	"bytes"
	"context"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page may have one node for every bytesPerNode of its size, within these bounds. Past that, its
// tags are dropped and its text is kept.
const (
	bytesPerNode = 6
	minNodeLimit = 250_000
	maxNodeLimit = 2_000_000
)

const (
	// packCellsFrom is the size of a tree, in nodes, from which its tables are packed.
	packCellsFrom = 50_000
	maxDepth      = 256
	// maxAttributes bounds the attributes kept for an element, and with it the cost of looking one up.
	maxAttributes = 256
)

const (
	tooManyNodesNote      = "The page has too many elements, so its last part is plain lines of text, without links or other markup, and no selector matches there."
	tooDeepNote           = "The page nests its elements too deeply, so the deepest were moved up. Their text is kept, but a list or table there may have lost its shape."
	tooManyAttributesNote = "An element has too many attributes, so the last were ignored. Read the page with format \"raw\" to see them."
)

// contextInterval is how many small steps of work pass between two looks at the context.
const contextInterval = 1024

// treeBuilder nests the tokens of x/net/html by the common rules of HTML. It stands in for
// html.Parse, which refuses deep pages and whose repair of misnested tags can turn each few
// bytes into hundreds of nodes.
type treeBuilder struct {
	tree
	doc    page
	head   *node
	tokens *html.Tokenizer
	// verbatim keeps every cell, script and style, for a selector to match.
	verbatim bool
	// isXML is set for XHTML, where "/>" closes any element.
	isXML     bool
	nodeLimit int
	// isFull is set once the tree has reached nodeLimit.
	isFull bool
	// skipText is set inside a script or style whose text nothing will read.
	skipText      bool
	hasShadowRoot bool
	packed        []byte
}

func parse(ctx context.Context, source []byte, verbatim bool) (*page, error) {
	source = bytes.TrimPrefix(source, []byte("\uFEFF"))
	b := treeBuilder{
		tokens:    html.NewTokenizer(bytes.NewReader(source)),
		verbatim:  verbatim,
		isXML:     bytes.HasPrefix(source, []byte("<?xml")),
		nodeLimit: min(max(len(source)/bytesPerNode, minNodeLimit), maxNodeLimit),
	}
	b.doc.root = &node{tag: atom.Html}
	b.open = []openElement{{node: b.doc.root}}
	b.head = b.push(node{tag: atom.Head})

	for count := 0; ; count++ {
		if count%contextInterval == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		b.tokens.AllowCDATA(b.top().foreign)
		switch token := b.tokens.Next(); token {
		case html.ErrorToken: // Reading from memory fails only at the end.
			return b.finish(), nil
		case html.TextToken:
			b.addText()
		case html.StartTagToken, html.SelfClosingTagToken:
			b.startTag(token == html.SelfClosingTagToken)
		case html.EndTagToken:
			b.endTag()
		}
	}
}

func (b *treeBuilder) finish() *page {
	b.startBody()
	b.closeFrom(2)
	if b.hasShadowRoot {
		b.doc.flattenShadowRoots(b.doc.body, 0)
	}
	doc := b.doc
	return &doc
}

func (d *page) note(sentence string) {
	if !slices.Contains(d.notes, sentence) {
		d.notes = append(d.notes, sentence)
	}
}

func (b *treeBuilder) addText() {
	if b.skipText {
		b.doc.usesTeX = b.doc.usesTeX || b.top().tag == atom.Script && bytes.Contains(b.tokens.Raw(), []byte("MathJax"))
		return
	}
	text := b.tokens.Text()
	if b.top().node == b.head {
		if len(bytes.TrimSpace(text)) == 0 {
			return
		}
		b.startBody()
	}
	b.write(clean(text))
}

// clean makes text valid UTF-8 and takes out the control characters that mean something here. It
// writes over its argument.
func clean(text []byte) []byte {
	const reserved uint32 = 1<<0 | 1<<doubtful | 1<<lineSeparator | 1<<cellSeparator
	isReserved := func(c byte) bool { return c < ' ' && reserved>>c&1 != 0 }
	text = slices.DeleteFunc(text, isReserved)
	if !utf8.Valid(text) {
		return bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return text
}

func (b *treeBuilder) startBody() {
	if b.doc.body == nil {
		b.closeFrom(1)
		b.doc.body = b.push(node{tag: atom.Body})
	}
}

func (b *treeBuilder) startTag(selfClosing bool) {
	name, hasAttributes := b.tokens.TagName()
	tag := atom.Lookup(name)
	if tag == atom.Image && !b.top().foreign {
		tag = atom.Img
	}
	if tag == atom.Noscript || b.top().inForeignContent() || selfClosing && b.isXML {
		b.tokens.NextIsNotRawText()
	}
	is := kindOf(tag)
	belongsInHead := is&declaration != 0 || tag == atom.Style || tag == atom.Noscript || tag == atom.Template
	switch {
	case tag == atom.Head:
		return
	case tag == atom.Html:
		b.adoptAttributes(b.doc.root, hasAttributes)
		return
	case tag == atom.Body:
		b.startBody()
		b.adoptAttributes(b.doc.body, hasAttributes)
		return
	case b.top().node == b.head && !belongsInHead:
		b.startBody()
	}
	if b.isFull || b.nodes >= b.nodeLimit {
		b.dropTag(tag)
		return
	}
	b.closeImplied(tag)
	if len(b.open) >= maxDepth {
		b.foldOpenElements()
	}
	b.openImplied(tag)

	isEmpty := is&void != 0 || tag == atom.Form && b.top().holdsRowsOrCells()
	element := b.push(b.readElement(tag, name, hasAttributes))
	b.register(element)
	if isEmpty || selfClosing && (b.top().foreign || b.isXML) {
		b.closeFrom(len(b.open) - 1)
		return
	}
	b.skipText = !b.verbatim && (tag == atom.Style || tag == atom.Script && !isLinkedData(element) && !isMathScript(element))
}

// register records what a new element means for the page as a whole.
func (b *treeBuilder) register(element *node) {
	switch {
	case element.is(declaration) && !b.top().foreign:
		b.doc.declarations = append(b.doc.declarations, element)
		b.doc.usesTeX = b.doc.usesTeX || loadsTypesetter(element)
	case isShadowRoot(element):
		b.hasShadowRoot = true
	case element.is(heading) || element.has("id") || element.has("name"):
		b.nodes += 2 // The result will hold a Heading or an Anchor for it.
	}
}

// stopGrowing closes all but the page's outer containers. The rest of the page becomes one text in them.
func (b *treeBuilder) stopGrowing() {
	if b.isFull {
		return
	}
	b.isFull = true
	b.doc.note(tooManyNodesNote)
	b.startBody()
	isContainer := tagged(atom.Div, atom.Main, atom.Article, atom.Section)
	depth := 2
	for depth < len(b.open) && isContainer(b.open[depth].node) && !b.open[depth].has("hidden") && !b.open[depth].has("style") {
		depth++
	}
	b.closeFrom(depth)
}

// dropTag stands in for an element past nodeLimit.
func (b *treeBuilder) dropTag(tag atom.Atom) {
	b.stopGrowing()
	b.skipText = tag == atom.Script || tag == atom.Style
	if kindOf(tag)&tableCell != 0 {
		b.writeString(" | ")
	} else {
		b.separate(tag)
	}
}

// separate keeps the lines on the two sides of a dropped tag apart.
func (b *treeBuilder) separate(tag atom.Atom) {
	text := b.pendingText()
	if (kindOf(tag)&(block|tableCell) == block || tag == atom.Br) && (text == "" || text[len(text)-1] != lineSeparator) {
		b.writeString(string(lineSeparator))
	}
}

// readElement packs the current tag's name and attributes.
func (b *treeBuilder) readElement(tag atom.Atom, name []byte, more bool) node {
	element := node{tag: tag}
	b.packed = b.packed[:0]
	if tag == 0 {
		b.packed = appendField(b.packed, clean(name))
	}
	for count := 0; more; count++ {
		if count == maxAttributes {
			b.doc.note(tooManyAttributesNote)
			break
		}
		var key, value []byte
		key, value, more = b.tokens.TagAttr()
		key = clean(key)
		// The outline of a drawing is long, and only a selector can ask for it.
		if len(key) > 0 && (b.verbatim || string(key) != "d") {
			element.keys |= keyBit(key)
			b.packed = appendField(appendField(b.packed, key), clean(value))
		}
	}
	b.flushText()
	b.write(b.packed)
	element.data = b.takeText()
	return element
}

// adoptAttributes gives the root or the body the attributes of the first such tag that has any.
func (b *treeBuilder) adoptAttributes(element *node, hasAttributes bool) {
	if element.keys == 0 && hasAttributes {
		read := b.readElement(element.tag, nil, true)
		element.data, element.keys = read.data, read.keys
	}
}
