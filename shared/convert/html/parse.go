package html

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Past either limit, tags are dropped and their text is kept.
const (
	maxDepth = 256
	maxNodes = 1_000_000
)

// maxAttributes bounds the attributes kept for an element, and with it the cost of looking one up.
const maxAttributes = 64

// contextInterval is how many small steps of work pass between two looks at the context.
const contextInterval = 1024

// treeBuilder nests the tokens of x/net/html by the common rules of HTML. It stands in for
// html.Parse, which refuses deep pages and whose repair of misnested tags can turn each few
// bytes into hundreds of nodes. Here a token makes at most three.
type treeBuilder struct {
	doc    page
	head   *node
	tokens *html.Tokenizer
	// verbatim keeps every attribute, script and style, for a selector to match.
	verbatim bool
	open     []openElement
	// tooDeep counts the elements dropped at maxDepth whose end tags are still to come.
	tooDeep int
	// skipText is set inside a script or style whose text nothing will read.
	skipText bool
	text     []byte
	slab     []node
	nodes    int
	scratch  []html.Attribute
}

type openElement struct {
	*node
	last *node
	// foreign is set in SVG and MathML, where "/>" closes an element.
	foreign bool
}

func parse(ctx context.Context, source []byte, verbatim bool) (*page, error) {
	source = bytes.TrimPrefix(source, []byte("\uFEFF"))
	b := treeBuilder{tokens: html.NewTokenizer(bytes.NewReader(source)), verbatim: verbatim}
	b.doc.root = &node{tag: atom.Html, data: "html"}
	b.open = []openElement{{node: b.doc.root}}
	b.head = b.push(atom.Head, "head")

	for count := 0; ; count++ {
		if count%contextInterval == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		switch token := b.tokens.Next(); token {
		case html.ErrorToken: // Reading from memory fails only at the end.
			b.flushText()
			b.startBody()
			return &b.doc, nil
		case html.TextToken:
			b.addText()
		case html.StartTagToken, html.SelfClosingTagToken:
			b.startTag(token == html.SelfClosingTagToken)
		case html.EndTagToken:
			b.endTag()
		}
	}
}

func (b *treeBuilder) top() *openElement {
	return &b.open[len(b.open)-1]
}

func (b *treeBuilder) add(n node) *node {
	if len(b.slab) == 0 {
		b.slab = make([]node, min(b.nodes+16, 512))
	}
	added, parent := &b.slab[0], b.top()
	b.slab = b.slab[1:]
	b.nodes++
	*added = n
	added.parent = parent.node
	if parent.last == nil {
		parent.first = added
	} else {
		parent.last.next = added
	}
	parent.last = added
	return added
}

func (b *treeBuilder) push(tag atom.Atom, name string) *node {
	b.flushText()
	foreign := b.top().foreign || tag == atom.Svg || tag == atom.Math
	element := b.add(node{tag: tag, data: name})
	b.open = append(b.open, openElement{node: element, foreign: foreign})
	return element
}

// closeFrom closes the open element at depth and all inside it.
func (b *treeBuilder) closeFrom(depth int) {
	b.flushText()
	b.open = b.open[:depth]
	b.tooDeep = 0
}

func (b *treeBuilder) addText() {
	if b.skipText {
		return
	}
	text := b.tokens.Text()
	if b.top().node == b.head {
		if len(bytes.TrimSpace(text)) == 0 {
			return
		}
		b.startBody()
	}
	b.text = append(b.text, text...)
}

func (b *treeBuilder) flushText() {
	if len(b.text) > 0 {
		b.add(node{isText: true, data: cleanText(b.text)})
		b.text = b.text[:0]
	}
}

func cleanText(raw []byte) string {
	return validUTF8(strings.ReplaceAll(string(raw), "\x00", ""))
}

func (b *treeBuilder) startBody() {
	if b.doc.body == nil {
		b.closeFrom(1)
		b.doc.body = b.push(atom.Body, "body")
	}
}

func (b *treeBuilder) startTag(selfClosing bool) {
	name, hasAttributes := b.tokens.TagName()
	tag := atom.Lookup(name)
	is := kindOf(tag)
	if tag == atom.Noscript || selfClosing && b.top().foreign {
		b.tokens.NextIsNotRawText()
	}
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
	if b.nodes >= maxNodes || b.tooDeep > 0 {
		b.dropTag(tag)
		return
	}
	b.closeImplied(tag)
	if len(b.open) >= maxDepth {
		b.dropTag(tag)
		return
	}
	b.openImplied(tag)

	tagName := tag.String()
	if tag == 0 {
		tagName = cleanText(name)
	}
	element := b.push(tag, tagName)
	b.adoptAttributes(element, hasAttributes)
	foreign := b.top().foreign
	if is&declaration != 0 && !foreign {
		b.doc.declarations = append(b.doc.declarations, element)
	}
	if is&void != 0 || selfClosing && foreign {
		b.closeFrom(len(b.open) - 1)
		return
	}
	b.skipText = !b.verbatim && (tag == atom.Style || tag == atom.Script && !isLinkedData(element))
}

// dropTag stands in for an element past the limits.
func (b *treeBuilder) dropTag(tag atom.Atom) {
	b.skipText = tag == atom.Script || tag == atom.Style
	if kindOf(tag)&void == 0 {
		b.tooDeep++
	}
	b.separate(tag)
}

// separate keeps the words on the two sides of a dropped tag apart.
func (b *treeBuilder) separate(tag atom.Atom) {
	if (kindOf(tag)&block != 0 || tag == atom.Br) && !bytes.HasSuffix(b.text, []byte("\n")) {
		b.text = append(b.text, '\n')
	}
}

func (b *treeBuilder) adoptAttributes(element *node, more bool) {
	if element.attrs != nil {
		return
	}
	b.scratch = b.scratch[:0]
	for more && len(b.scratch) < maxAttributes {
		var key, value []byte
		key, value, more = b.tokens.TagAttr()
		if b.verbatim {
			b.scratch = append(b.scratch, html.Attribute{Key: cleanText(key), Val: cleanText(value)})
		} else if name := usedAttribute(key); name != "" {
			b.scratch = append(b.scratch, html.Attribute{Key: name, Val: cleanText(value)})
		}
	}
	element.attrs = slices.Clone(b.scratch)
}

var usedAttributes = [...]string{
	"class", "href", "id", "src", "alt", "style", "role", "type", "rel", "title", "name", "content",
	"property", "itemprop", "hidden", "aria-hidden", "aria-label", "colspan", "rowspan", "start",
	"lang", "datetime", "data-src", "data-lang", "data-language", "open", "checked", "alttext",
	"shadowrootmode", "itemtype",
}

// usedAttribute returns key as a string that costs no allocation, or "" if nothing here reads it.
func usedAttribute(key []byte) string {
	for _, name := range &usedAttributes {
		if name == string(key) {
			return name
		}
	}
	return ""
}

// closeNearest closes the innermost open element that is wanted, unless one that stops the search
// comes first. The root and the body stay open.
func (b *treeBuilder) closeNearest(wanted, stops func(*node) bool) bool {
	for depth := len(b.open) - 1; depth >= 2; depth-- {
		element := b.open[depth].node
		if wanted(element) {
			b.closeFrom(depth)
			return true
		}
		if stops(element) {
			break
		}
	}
	return false
}

func tagged(tags ...atom.Atom) func(*node) bool {
	return func(n *node) bool { return slices.Contains(tags, n.tag) }
}

func ofKind(k kind) func(*node) bool {
	return func(n *node) bool { return n.is(k) }
}

// closeImplied closes the elements whose end tags may be left out before this start tag.
func (b *treeBuilder) closeImplied(tag atom.Atom) {
	is := kindOf(tag)
	if is&block != 0 {
		for b.top().foreign {
			b.closeFrom(len(b.open) - 1)
		}
		b.closeNearest(tagged(atom.P), func(n *node) bool { return n.is(block|barrier) || n.tag == atom.Button })
	}
	switch {
	case tag == atom.Li:
		b.closeNearest(tagged(atom.Li), ofKind(list|barrier))
	case tag == atom.Dt || tag == atom.Dd:
		b.closeNearest(tagged(atom.Dt, atom.Dd), tagged(atom.Dl, atom.Table))
	case tag == atom.A || tag == atom.Button || tag == atom.Option:
		b.closeNearest(tagged(tag), ofKind(block|barrier))
	case is&heading != 0:
		b.closeNearest(ofKind(heading), ofKind(block|barrier))
	case is&(tableCell|tableRowGroup) != 0 || tag == atom.Tr:
		inTable := tagged(atom.Table, atom.Template)
		b.closeNearest(tagged(atom.Td, atom.Th, atom.Caption, atom.Colgroup), inTable)
		if is&tableCell == 0 {
			b.closeNearest(tagged(atom.Tr), inTable)
		}
		if is&tableRowGroup != 0 {
			b.closeNearest(ofKind(tableRowGroup), inTable)
		}
	}
}

// openImplied opens the parts of a table that a browser would, so that selectors copied from one match.
func (b *treeBuilder) openImplied(tag atom.Atom) {
	isCell := kindOf(tag)&tableCell != 0
	if (isCell || tag == atom.Tr) && b.top().tag == atom.Table {
		b.push(atom.Tbody, "tbody")
	}
	if isCell && b.top().is(tableRowGroup) {
		b.push(atom.Tr, "tr")
	}
}

func (b *treeBuilder) endTag() {
	name, _ := b.tokens.TagName()
	tag := atom.Lookup(name)
	is := kindOf(tag)
	b.skipText = false
	if b.tooDeep > 0 {
		b.tooDeep--
		b.separate(tag)
		return
	}
	wanted := func(n *node) bool {
		return n.tag == tag && (tag != 0 || n.data == string(name)) || is&heading != 0 && n.is(heading)
	}
	var stops kind
	switch {
	case tag == atom.Table || tag == atom.Template:
	case tag == atom.Tr || is&(tableCell|tableRowGroup) != 0:
		b.closeNearest(wanted, tagged(atom.Table))
		return
	case tag == atom.Li:
		stops = barrier | list
	case is&(block|opaque) != 0 && tag != atom.Form, tag == atom.A, tag == atom.Button, tag == atom.Noscript:
		stops = barrier
	default:
		stops = barrier | block
	}
	if !b.closeNearest(wanted, ofKind(stops)) && (tag == atom.P || tag == atom.Br) && b.doc.body != nil {
		b.separate(tag)
	}
}
