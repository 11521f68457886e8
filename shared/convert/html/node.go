package html

import (
	"iter"
	"strings"

	"golang.org/x/net/html/atom"
)

// node is an element or a run of text, with what survey has learnt about it. It takes 64 bytes,
// and the memory that a conversion needs follows from that size.
type node struct {
	parent, first, next *node
	// data is the text of a text node. An element packs its attributes here: see attributes.go.
	data string
	tag  atom.Atom
	// keys has the keyBit of each attribute, so that looking up an absent one costs next to nothing.
	keys   uint32
	isText bool
	// isCellRun is set on a td that stands for several plain cells, whose texts cellSeparator divides.
	isCellRun bool
	marks     mark
	tally
}

// page is a parsed page.
type page struct {
	root, body *node
	// declarations are the title, base, meta, link and script elements, wherever they stand.
	declarations []*node
	// size is that of the source, in bytes.
	size int
	// usesTeX is set if the page loads a script that typesets the TeX in its text.
	usesTeX bool
	// hasTemplate and hasMicrodata save a walk of the many pages that have neither.
	hasTemplate, hasMicrodata bool
	// notes say which of the parser's limits the page went past.
	notes []string
}

func (n *node) is(k kind) bool {
	return kindOf(n.tag)&k != 0
}

func (n *node) isBlank() bool {
	return n.isText && strings.TrimSpace(n.data) == ""
}

// children yields the children that carry no mark in omit.
func (n *node) children(omit mark) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for child := n.first; child != nil; child = child.next {
			if child.marks&omit == 0 && !yield(child) {
				return
			}
		}
	}
}

// walk visits n and its descendants in document order. It leaves out those with a mark in omit,
// and does not go below a node for which visit returns false.
func (n *node) walk(omit mark, visit func(*node) bool) {
	if !visit(n) {
		return
	}
	for child := n.first; child != nil; child = child.next {
		if child.marks&omit == 0 {
			child.walk(omit, visit)
		}
	}
}

// find returns the first node of a walk that is wanted, or nil.
func (n *node) find(omit mark, wanted func(*node) bool) *node {
	var found *node
	n.walk(omit, func(n *node) bool {
		if found == nil && wanted(n) {
			found = n
		}
		return found == nil
	})
	return found
}

// rawText is the text below n with its white space kept, and a line for each block.
func (n *node) rawText(omit mark) string {
	var text strings.Builder
	text.Grow(int(n.chars) * 2) // Room for the white space, which chars does not count.
	n.appendText(&text, omit)
	return text.String()
}

func (n *node) appendText(text *strings.Builder, omit mark) {
	switch {
	case n.isText:
		text.WriteString(n.data)
	case n.tag == atom.Br:
		text.WriteByte('\n')
	}
	endLine := func() {
		if n.is(block) && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n')
		}
	}
	endLine()
	for child := range n.children(omit) {
		child.appendText(text, omit)
	}
	endLine()
}

// kind is a set of facts about a tag.
type kind uint16

const (
	block kind = 1 << iota
	void
	heading
	tableCell
	tableRowGroup
	list
	// declaration elements describe the page and are not part of its text.
	declaration
	// opaque elements hold nothing that a reader sees as text.
	opaque
	// barrier elements keep the tags inside them from closing those outside.
	barrier
	// formatting elements end at their end tag even if a block was opened inside them.
	formatting
)

func kindOf(tag atom.Atom) kind {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption,
		atom.Figure, atom.Footer, atom.Form, atom.Header, atom.Hgroup, atom.Legend, atom.Li,
		atom.Main, atom.Nav, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Tr, atom.Xmp,
		atom.Listing, atom.Plaintext, atom.Search:
		return block
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small,
		atom.Strike, atom.Strong, atom.Tt, atom.U:
		return formatting
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return block | heading
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		return block | list
	case atom.Table, atom.Caption:
		return block | barrier
	case atom.Td, atom.Th:
		return block | barrier | tableCell
	case atom.Thead, atom.Tbody, atom.Tfoot:
		return block | tableRowGroup
	case atom.Hr:
		return block | void
	case atom.Area, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Img, atom.Input, atom.Param,
		atom.Source, atom.Track, atom.Wbr:
		return void
	case atom.Base, atom.Link, atom.Meta:
		return void | declaration | opaque
	case atom.Title, atom.Script:
		return declaration | opaque
	case atom.Template, atom.Object:
		return opaque | barrier
	case atom.Audio, atom.Canvas, atom.Datalist, atom.Head, atom.Iframe, atom.Noembed, atom.Noframes,
		atom.Select, atom.Style, atom.Svg, atom.Textarea, atom.Video, atom.Annotation, atom.AnnotationXml:
		return opaque
	}
	return 0
}
