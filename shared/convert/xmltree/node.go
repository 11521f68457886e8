package xmltree

import (
	"encoding/xml"
	"html"
	"iter"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/html/dom"
)

// A Node is an element or a piece of text. Its methods take a nil Node for an empty element, so that they chain.
// They match names without their prefixes, which each writer chooses freely.
type Node struct {
	// Name is empty for text.
	Prefix, Name string
	Data         string
	Attrs        []xml.Attr
	Children     []*Node
}

// Attr returns the value of an attribute. One without a prefix comes before one with.
func (n *Node) Attr(name string) string {
	for _, attribute := range n.attrs() {
		if attribute.Name == (xml.Name{Local: name}) {
			return attribute.Value
		}
	}
	return n.PrefixedAttr(name)
}

// PrefixedAttr returns the value of an attribute that has a prefix, such as r:id beside id.
func (n *Node) PrefixedAttr(name string) string {
	for _, attribute := range n.attrs() {
		if attribute.Name.Local == name && attribute.Name.Space != "" && attribute.Name.Space != "xmlns" {
			return attribute.Value
		}
	}
	return ""
}

func (n *Node) attrs() []xml.Attr {
	if n == nil {
		return nil
	}
	return n.Attrs
}

// Int returns an attribute as a number, or fallback if it is none. The number is small enough to add to.
func (n *Node) Int(name string, fallback int) int {
	text := n.Attr(name)
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return fallback
	}
	return int(value)
}

// Elements yields the child elements.
func (n *Node) Elements() iter.Seq[*Node] { return n.All("") }

// All yields the child elements with a name. An empty name matches any.
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for _, child := range n.Children {
			if child.Name != "" && (name == "" || child.Name == name) && !yield(child) {
				return
			}
		}
	}
}

// Child follows a path of names, taking the first match at each step. It returns nil if there is none.
func (n *Node) Child(path ...string) *Node {
	if len(path) == 0 {
		return n
	}
	for child := range n.All(path[0]) {
		return child.Child(path[1:]...)
	}
	return nil
}

// Descendants yields the outermost elements below n that have a name.
func (n *Node) Descendants(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.descend(name, yield) }
}

func (n *Node) descend(name string, yield func(*Node) bool) bool {
	for child := range n.Elements() {
		if child.Name == name && !yield(child) || child.Name != name && !child.descend(name, yield) {
			return false
		}
	}
	return true
}

// Find returns the first element below n that has a name, or nil.
func (n *Node) Find(name string) *Node {
	for found := range n.Descendants(name) {
		return found
	}
	return nil
}

// Text returns all the text in n.
func (n *Node) Text() string {
	switch {
	case n == nil:
		return ""
	case len(n.Children) == 0:
		return n.Data
	case len(n.Children) == 1:
		return n.Children[0].Text()
	}
	var text strings.Builder
	n.writeText(&text)
	return text.String()
}

func (n *Node) writeText(text *strings.Builder) {
	text.WriteString(n.Data)
	for _, child := range n.Children {
		child.writeText(text)
	}
}

// Line returns the text in n with each run of white space as one space, and none at the ends.
func (n *Node) Line() string { return dom.OneLine(n.Text()) }

// AppendXML writes n back as markup, without prefixes.
func (n *Node) AppendXML(out []byte) []byte {
	if n.Name == "" {
		return append(out, html.EscapeString(n.Data)...)
	}
	out = append(out, "<"+n.Name...)
	for _, attribute := range n.Attrs {
		out = append(out, " "+attribute.Name.Local+`="`+html.EscapeString(attribute.Value)+`"`...)
	}
	if len(n.Children) == 0 {
		return append(out, "/>"...)
	}
	out = append(out, '>')
	for _, child := range n.Children {
		out = child.AppendXML(out)
	}
	return append(out, "</"+n.Name+">"...)
}
