// Package dom parses HTML into a compact tree, and measures the text in it. A tree is not safe for concurrent use.
package dom

import (
	"iter"
	"net/url"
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
	// Address is where it came from. It is nil unless the caller of Parse sets it.
	Address *url.URL
	// Declarations are the title, base, meta, link and script elements, wherever they stand.
	Declarations []*Node
	// Sheets are those of the style elements that apply in a browser that runs scripts.
	Sheets []Sheet
	// HasHidden is set once anything with text in it is marked Hidden.
	HasHidden bool
	// MostHiddenProse bounds the prose that is lost with all that is so marked.
	MostHiddenProse int
	// hasMasks is set if Cloudflare may have masked an address.
	hasMasks bool
	// Size is that of the source, in bytes.
	Size int
	// UsesTeX is set if the page loads a script that typesets the TeX in its text.
	UsesTeX bool
	// hasStreamedSlot and HasMicrodata save a walk of the many pages that have neither.
	hasStreamedSlot, HasMicrodata bool
	// Notes say which of the parser's limits the page went past.
	Notes []string
}

// A Sheet is the text of a style element. It may point into the page's source, so nothing may change it.
type Sheet struct {
	Media string
	Rules []byte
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
	if visit(n) {
		n.walkBelow(omit, visit)
	}
}

func (n *Node) walkBelow(omit Mark, visit func(*Node) bool) {
	for child := n.First; child != nil; child = child.Next {
		if child.Marks&omit == 0 && visit(child) && child.First != nil {
			child.walkBelow(omit, visit)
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
	if only := n.First; only != nil && only.IsText && only.Next == nil && !only.Marked(omit) && !n.Is(Block) {
		return only.Data
	}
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
