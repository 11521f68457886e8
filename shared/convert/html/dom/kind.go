package dom

import "golang.org/x/net/html/atom"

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

// KindOf is asked many times about each node.
func KindOf(tag atom.Atom) Kind {
	if slot := kinds[slotOf(tag)]; slot.tag == tag {
		return slot.kind
	}
	return 0
}

// With slotFactor, no two of the tags share a slot.
const slotBits, slotFactor = 10, 0xA648A7DD

func slotOf(tag atom.Atom) uint32 { return uint32(tag) * slotFactor >> (32 - slotBits) }

var kinds [1 << slotBits]struct {
	tag  atom.Atom
	kind Kind
}

func init() {
	add := func(kind Kind, tags ...atom.Atom) {
		for _, tag := range tags {
			slot := &kinds[slotOf(tag)]
			if slot.tag != 0 {
				panic("dom: " + tag.String() + " has the slot of " + slot.tag.String() + ", so change slotFactor")
			}
			slot.tag, slot.kind = tag, kind
		}
	}
	add(Block, atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption,
		atom.Figure, atom.Footer, atom.Form, atom.Header, atom.Hgroup, atom.Legend, atom.Li,
		atom.Main, atom.Nav, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Tr, atom.Xmp,
		atom.Listing, atom.Plaintext, atom.Search)
	add(formatting, atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small,
		atom.Strike, atom.Strong, atom.Tt, atom.U)
	add(Block|Heading, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6)
	add(Block|List, atom.Ul, atom.Ol, atom.Menu, atom.Dir)
	add(Block|barrier, atom.Table, atom.Caption)
	add(Block|barrier|TableCell, atom.Td, atom.Th)
	add(Block|TableRowGroup, atom.Thead, atom.Tbody, atom.Tfoot)
	add(Block|Void, atom.Hr)
	add(Void, atom.Area, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Img, atom.Input, atom.Param,
		atom.Source, atom.Track, atom.Wbr)
	add(Void|declaration|Opaque, atom.Base, atom.Link, atom.Meta)
	add(declaration|Opaque, atom.Title, atom.Script)
	add(Opaque|barrier, atom.Template, atom.Object)
	add(Opaque, atom.Audio, atom.Canvas, atom.Datalist, atom.Head, atom.Iframe, atom.Noembed, atom.Noframes,
		atom.Select, atom.Style, atom.Svg, atom.Textarea, atom.Video, atom.Annotation, atom.AnnotationXml)
}
