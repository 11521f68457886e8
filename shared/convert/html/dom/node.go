// Package dom parses HTML into a compact tree, and measures the text in it. A tree is not safe for concurrent use.
package dom

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// Node is an element or a run of text, with what survey has learnt about it. It takes 64 bytes,
// and the memory that a conversion needs follows from that size.
type Node struct {
	Parent, First, Next *Node
	// Data is the text of a text node. An element packs its attributes here: see attributes.go.
	Data string
	Tag  atom.Atom
	// Keys has the keyBit of each attribute, so that looking up an absent one costs next to nothing.
	Keys   uint32
	IsText bool
	Look   Look
	Marks  Mark
	Tally
}

// Page is a parsed page.
type Page struct {
	Root, Body *Node
	// Declarations are the title, base, meta, link and script elements, wherever they stand.
	Declarations []*Node
	// Styles are the style elements that apply in a browser that runs scripts.
	Styles []*Node
	// HasHidden is set once anything with text in it is marked Hidden.
	HasHidden bool
	// hasMasks is set if Cloudflare may have masked an address.
	hasMasks bool
	// Size is that of the source, in bytes.
	Size int
	// UsesTeX is set if the page loads a script that typesets the TeX in its text.
	UsesTeX bool
	// hasTemplate and hasMicrodata save a walk of the many pages that have neither.
	hasTemplate, HasMicrodata bool
	// Notes say which of the parser's limits the page went past.
	Notes []string
}

func (n *Node) Is(k Kind) bool {
	return KindOf(n.Tag)&k != 0
}

func (n *Node) IsBlank() bool {
	return n.IsText && strings.TrimSpace(n.Data) == ""
}

// Children yields the children that carry no mark in omit.
func (n *Node) Children(omit Mark) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for child := n.First; child != nil; child = child.Next {
			if child.Marks&omit == 0 && !yield(child) {
				return
			}
		}
	}
}

// Walk visits n and its descendants in document order. It leaves out those with a mark in omit,
// and does not go below a node for which visit returns false.
func (n *Node) Walk(omit Mark, visit func(*Node) bool) {
	if !visit(n) {
		return
	}
	for child := n.First; child != nil; child = child.Next {
		if child.Marks&omit == 0 {
			child.Walk(omit, visit)
		}
	}
}

// Find returns the first node of a walk that is wanted, or nil.
func (n *Node) Find(omit Mark, wanted func(*Node) bool) *Node {
	var found *Node
	n.Walk(omit, func(n *Node) bool {
		if found == nil && wanted(n) {
			found = n
		}
		return found == nil
	})
	return found
}

// RawText is the text below n with its white space kept, and a line for each block.
func (n *Node) RawText(omit Mark) string {
	var text strings.Builder
	text.Grow(int(n.Chars) * 2) // Room for the white space, which chars does not count.
	n.appendText(&text, omit)
	return text.String()
}

func (n *Node) appendText(text *strings.Builder, omit Mark) {
	switch {
	case n.IsText:
		text.WriteString(n.Data)
	case n.Tag == atom.Br:
		text.WriteByte('\n')
	}
	endLine := func() {
		if n.Is(Block) && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n')
		}
	}
	endLine()
	for child := range n.Children(omit) {
		child.appendText(text, omit)
	}
	endLine()
}

// Kind is a set of facts about a tag.
type Kind uint16

const (
	Block Kind = 1 << iota
	Void
	Heading
	TableCell
	TableRowGroup
	List
	// declaration elements describe the page and are not part of its text.
	declaration
	// Opaque elements hold nothing that a reader sees as text.
	Opaque
	// barrier elements keep the tags inside them from closing those outside.
	barrier
	// formatting elements end at their end tag even if a block was opened inside them.
	formatting
)

func KindOf(tag atom.Atom) Kind {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption,
		atom.Figure, atom.Footer, atom.Form, atom.Header, atom.Hgroup, atom.Legend, atom.Li,
		atom.Main, atom.Nav, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Tr, atom.Xmp,
		atom.Listing, atom.Plaintext, atom.Search:
		return Block
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small,
		atom.Strike, atom.Strong, atom.Tt, atom.U:
		return formatting
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return Block | Heading
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		return Block | List
	case atom.Table, atom.Caption:
		return Block | barrier
	case atom.Td, atom.Th:
		return Block | barrier | TableCell
	case atom.Thead, atom.Tbody, atom.Tfoot:
		return Block | TableRowGroup
	case atom.Hr:
		return Block | Void
	case atom.Area, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Img, atom.Input, atom.Param,
		atom.Source, atom.Track, atom.Wbr:
		return Void
	case atom.Base, atom.Link, atom.Meta:
		return Void | declaration | Opaque
	case atom.Title, atom.Script:
		return declaration | Opaque
	case atom.Template, atom.Object:
		return Opaque | barrier
	case atom.Audio, atom.Canvas, atom.Datalist, atom.Head, atom.Iframe, atom.Noembed, atom.Noframes,
		atom.Select, atom.Style, atom.Svg, atom.Textarea, atom.Video, atom.Annotation, atom.AnnotationXml:
		return Opaque
	}
	return 0
}

// Scope is the part of a page to give: the roots, less their descendants that carry a mark in omit.
type Scope struct {
	Roots []*Node
	Omit  Mark
}

func Tagged(tags ...atom.Atom) func(*Node) bool {
	return func(n *Node) bool { return slices.Contains(tags, n.Tag) }
}

func OfKind(k Kind) func(*Node) bool {
	return func(n *Node) bool { return n.Is(k) }
}
