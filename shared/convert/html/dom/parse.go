package dom

import (
	"bytes"
	"context"
	"slices"

	"foura-mcp/shared/base/chars"

	"golang.org/x/net/html/atom"
)

// A page may have one node for every bytesPerNode of its size, within these bounds. Past that, its
// tags are dropped and its text is kept.
const (
	bytesPerNode = 6
	MinNodeLimit = 250_000
	maxNodeLimit = 2_000_000
)

const (
	// PackCellsFrom is the size of a tree, in nodes, from which its tables are packed.
	PackCellsFrom = 50_000
	maxDepth      = 256
	// MaxAttributes bounds the attributes kept for an element, and with it the cost of looking one up.
	MaxAttributes = 256
)

const (
	tooManyNodesNote      = "The page has too many elements, so its last part is plain lines of text, without links or other markup, and no selector matches there."
	tooDeepNote           = "The page nests its elements too deeply, so the deepest were moved up. Their text is kept, but a list or table there may have lost its shape."
	tooManyAttributesNote = "An element has too many attributes, so the last were ignored. Read the page with format \"raw\" to see them."
)

// ContextInterval is how many small steps of work pass between two looks at the context.
const ContextInterval = 1024

// treeBuilder nests tokens by the common rules of HTML. It stands in for
// html.Parse, which refuses deep pages and whose repair of misnested tags can turn each few
// bytes into hundreds of nodes.
type treeBuilder struct {
	tree
	doc    Page
	head   *Node
	tokens tokenizer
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
	// afterNoscript is the rest of the page while the tokenizer reads only the inside of a noscript element.
	afterNoscript []byte
	// packed holds the fields of the element being read, and scratch one decoded name, value or text.
	packed, scratch []byte
}

func Parse(ctx context.Context, source []byte, verbatim bool) (*Page, error) {
	source = cleanSource(source)
	b := treeBuilder{
		tokens:    tokenizer{rest: source},
		verbatim:  verbatim,
		isXML:     bytes.HasPrefix(source, []byte("<?xml")),
		nodeLimit: min(max(len(source)/bytesPerNode, MinNodeLimit), maxNodeLimit),
	}
	b.doc = Page{Root: &Node{Tag: atom.Html}, Size: len(source)}
	b.open = []openElement{{Node: b.doc.Root}}
	b.head = b.push(Node{Tag: atom.Head})

	for count := 0; ; count++ {
		if count%ContextInterval == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		b.tokens.allowsCDATA = b.top().isForeign() || b.isXML
		switch token := b.tokens.next(); token {
		case endOfPage:
			if b.afterNoscript == nil {
				return b.finish(), nil
			}
			b.endNoscript()
		case textToken, rawTextToken:
			b.addText(b.tokens.text, token == textToken)
		case startTagToken:
			b.startTag()
		case endTagToken:
			b.endTag()
		}
	}
}

func (b *treeBuilder) finish() *Page {
	b.startBody()
	b.closeFrom(2)
	if b.hasShadowRoot {
		b.doc.flattenShadowRoots(b.doc.Body, 0)
	}
	doc := b.doc
	return &doc
}

// IsCut reports whether the page's last part is only text, because it has too many elements.
func (d *Page) IsCut() bool { return slices.Contains(d.Notes, tooManyNodesNote) }

func (d *Page) Note(sentence string) {
	if !slices.Contains(d.Notes, sentence) {
		d.Notes = append(d.Notes, sentence)
	}
}

func (b *treeBuilder) addText(text []byte, hasReferences bool) {
	if b.top().Tag == atom.Style {
		b.addSheet(text, hasReferences)
	}
	if b.skipText {
		b.doc.UsesTeX = b.doc.UsesTeX || b.top().Tag == atom.Script && bytes.Contains(text, []byte("MathJax"))
		return
	}
	if b.top().Node == b.head {
		if len(bytes.TrimSpace(text)) == 0 {
			return
		}
		b.startBody()
	}
	if isIndent(text) { // Most texts are.
		b.write(text)
		return
	}
	if hasReferences && bytes.IndexByte(text, '&') >= 0 {
		b.scratch = appendUnescaped(slices.Grow(b.scratch[:0], len(text)), text, false)
		text = b.scratch
	}
	// MathML has an invisible sign for applying a function.
	if b.top().Tag != atom.Style && (string(text) != "\u2061" || !b.top().isForeign()) {
		text = chars.Visible(text)
	}
	b.write(text)
}

// addSheet takes the text of the open style element. Only inside SVG can that have character references.
func (b *treeBuilder) addSheet(rules []byte, hasReferences bool) {
	if b.afterNoscript != nil || b.top().Parent.Tag == atom.Template {
		return
	}
	if hasReferences {
		rules = appendUnescaped(nil, rules, false)
	}
	b.doc.Sheets = append(b.doc.Sheets, Sheet{Media: b.top().Attr("media"), Rules: rules})
}

func (b *treeBuilder) startBody() {
	if b.doc.Body == nil {
		b.closeFrom(1)
		b.doc.Body = b.push(Node{Tag: atom.Body})
	}
}

func (b *treeBuilder) startTag() {
	tag, selfClosing := atom.Lookup(b.tokens.name), b.tokens.selfClosing
	if tag == atom.Image && !b.top().isForeign() {
		tag = atom.Img
	}
	if holdsRawText(tag) && !b.top().inForeignContent() && (!selfClosing || !b.isXML) {
		b.tokens.rawUntil = tag
	}
	is := KindOf(tag)
	belongsInHead := is&declaration != 0 || tag == atom.Style || tag == atom.Noscript || tag == atom.Template
	switch {
	case tag == atom.Head:
		return
	case tag == atom.Html:
		b.adoptAttributes(b.doc.Root)
		return
	case tag == atom.Body:
		b.startBody()
		b.adoptAttributes(b.doc.Body)
		return
	case b.top().Node == b.head && !belongsInHead:
		b.startBody()
	}
	if b.isFull || b.nodes >= b.nodeLimit {
		b.dropTag(tag)
		return
	}
	if !b.closeImplied(tag) {
		return
	}
	if len(b.open) >= maxDepth {
		b.foldOpenElements()
	}
	b.openImplied(tag)

	isEmpty := is&Void != 0 || tag == atom.Form && b.top().HoldsRowsOrCells()
	element := b.push(b.readElement(tag))
	b.register(element)
	if tag == atom.Noscript && b.afterNoscript == nil {
		length := rawTextLength(b.tokens.rest, "</noscript")
		b.tokens.rest, b.afterNoscript = b.tokens.rest[:length], b.tokens.rest[length:]
	}
	if isEmpty || selfClosing && (b.top().isForeign() || b.isXML) {
		b.closeFrom(len(b.open) - 1)
		return
	}
	b.skipText = !b.verbatim && (tag == atom.Style || tag == atom.Script && !IsLinkedData(element) && !IsMathScript(element))
}

// endNoscript ends whatever a noscript element left open. A browser that runs scripts sees no tags in
// there, so nothing in there can hide the rest of the page.
func (b *treeBuilder) endNoscript() {
	b.tokens, b.afterNoscript, b.skipText = tokenizer{rest: b.afterNoscript}, nil, false
	b.closeNearest(Tagged(atom.Noscript), func(*Node) bool { return false })
}

// register records what a new element means for the page as a whole.
func (b *treeBuilder) register(element *Node) {
	switch {
	case element.Is(declaration) && !b.top().isForeign():
		b.doc.Declarations = append(b.doc.Declarations, element)
		b.doc.UsesTeX = b.doc.UsesTeX || loadsTypesetter(element)
	case isShadowRoot(element):
		b.hasShadowRoot = true
	}
	b.doc.hasStreamedSlot = b.doc.hasStreamedSlot || isStreamedSlot(element)
	// The result will hold a Heading or an Anchor for these, which costs about two nodes.
	if element.Is(Heading) {
		b.nodes += 2
	}
	if element.Has("id") || element.Has("name") {
		b.nodes += 2
	}
}

// stopGrowing closes all but the page's outer containers. The rest of the page becomes one text in them.
func (b *treeBuilder) stopGrowing() {
	if b.isFull {
		return
	}
	b.isFull = true
	b.doc.Note(tooManyNodesNote)
	b.startBody()
	isContainer := Tagged(atom.Div, atom.Main, atom.Article, atom.Section)
	depth := 2
	for depth < len(b.open) && isContainer(b.open[depth].Node) && !b.open[depth].Has("hidden") &&
		!b.open[depth].Has("style") {
		depth++
	}
	b.closeFrom(depth)
	b.reserve(len(b.tokens.rest) + len(b.afterNoscript) + arenaBytes)
}

// dropTag stands in for an element past nodeLimit.
func (b *treeBuilder) dropTag(tag atom.Atom) {
	b.stopGrowing()
	b.skipText = tag == atom.Script || tag == atom.Style
	if KindOf(tag)&TableCell != 0 {
		b.writeString(" | ")
	} else {
		b.separate(tag)
	}
}

// separate keeps the lines on the two sides of a dropped tag apart.
func (b *treeBuilder) separate(tag atom.Atom) {
	text := b.pendingText()
	if (KindOf(tag)&(Block|TableCell) == Block || tag == atom.Br) &&
		(text == "" || text[len(text)-1] != LineSeparator) {
		b.writeString(string(LineSeparator))
	}
}

// readElement packs the current tag's name and attributes.
func (b *treeBuilder) readElement(tag atom.Atom) Node {
	element := Node{Tag: tag}
	b.packed = b.packed[:0]
	if tag == 0 {
		b.packed = appendField(b.packed, b.tokens.name)
	}
	if b.tokens.lostAttributes {
		b.doc.Note(tooManyAttributesNote)
	}
	// Nothing but a selector reads the attributes of a drawing's shapes.
	if !b.verbatim && b.top().namespace == atom.Svg && b.top().inForeignContent() && string(b.tokens.name) != "use" {
		b.tokens.attributes = b.tokens.attributes[:0]
	}
	for _, attribute := range b.tokens.attributes {
		value := attribute.value
		// An embedded picture is long, and only a selector can ask for it.
		if !b.verbatim && bytes.HasPrefix(value, []byte("data:image/")) {
			value = value[:min(len(value), len("data:image/"))]
		}
		b.packed = appendLower(appendLength(b.packed, len(attribute.key)), attribute.key)
		element.Keys |= keyBit(b.packed[len(b.packed)-len(attribute.key):])
		if bytes.IndexByte(value, '&') >= 0 {
			b.scratch = appendUnescaped(slices.Grow(b.scratch[:0], len(value)), value, true)
			value = b.scratch
		}
		b.doc.hasMasks = b.doc.hasMasks || string(attribute.key) == "data-cfemail" ||
			bytes.HasPrefix(value, []byte(maskedLink))
		b.packed = appendField(b.packed, value)
	}
	if element.Is(Block) {
		b.dropIndent()
	}
	b.flushText()
	b.write(b.packed)
	element.Data = b.takeText()
	b.doc.HasMicrodata = b.doc.HasMicrodata || element.Has("itemtype")
	return element
}

// adoptAttributes gives the root or the body the attributes of the first such tag that has any.
func (b *treeBuilder) adoptAttributes(element *Node) {
	if element.Keys == 0 {
		read := b.readElement(element.Tag)
		element.Data, element.Keys = read.Data, read.Keys
	}
}
