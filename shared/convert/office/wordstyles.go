package office

import (
	"cmp"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/xmltree"
)

// A wordStyle is what matters of a style, or of a paragraph's own properties.
type wordStyle struct {
	id string
	// tag is the element that a paragraph becomes.
	tag     string
	isTitle bool
	// list names an instance of a list, and level counts from 0. It is -1 if the list knows the level by the style.
	list  string
	level int
	// run is how text in a character style looks.
	run textStyle
}

// wordStyles has the styles by id, each with what it inherits.
type wordStyles map[string]wordStyle

var plainStyle = wordStyle{tag: "p", level: -1}

func newWordStyles(part *xmltree.Node) wordStyles {
	const longestChain = 20
	definitions, styles := map[string]*xmltree.Node{}, wordStyles{}
	for definition := range part.All("style") {
		definitions[definition.Attr("styleId")] = definition
	}
	var resolve func(id string, depth int) wordStyle
	resolve = func(id string, depth int) wordStyle {
		style, isKnown := styles[id]
		switch {
		case isKnown:
			return style
		case definitions[id] == nil || depth > longestChain:
			return plainStyle
		}
		definition := definitions[id]
		style = resolve(definition.Child("basedOn").Attr("val"), depth+1)
		style = style.named(definition.Child("name").Attr("val")).with(definition.Child("pPr"))
		style.id, style.run = id, withRunProperties(style.run, definition.Child("rPr"))
		styles[id] = style
		return style
	}
	for definition := range part.All("style") {
		resolve(definition.Attr("styleId"), 0)
	}
	return styles
}

// named applies what the name of a built-in style says. Those names are English in every language of Word.
func (s wordStyle) named(name string) wordStyle {
	name = strings.ToLower(name)
	level, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(name, "heading")))
	s.isTitle = name == "title"
	switch {
	case err == nil && strings.HasPrefix(name, "heading"):
		s.tag = document.HeadingTag(level)
	case s.isTitle:
		s.tag = "h1"
	case name == "subtitle":
		s.tag = "p"
	case name == "quote", name == "intense quote", name == "block text", name == "quotations":
		s.tag = "blockquote"
	case name == "html preformatted", name == "preformatted text", name == "source code", name == "code":
		s.tag = "pre"
	}
	return s
}

// with applies paragraph properties.
func (s wordStyle) with(properties *xmltree.Node) wordStyle {
	const bodyTextLevel = 9
	switch outline := properties.Child("outlineLvl").Int("val", -1); {
	case outline >= bodyTextLevel && strings.HasPrefix(s.tag, "h"):
		s.tag = "p"
	case outline >= 0 && outline < bodyTextLevel:
		s.tag = document.HeadingTag(outline + 1)
	}
	s.list = cmp.Or(properties.Child("numPr", "numId").Attr("val"), s.list)
	s.level = properties.Child("numPr", "ilvl").Int("val", s.level)
	return s
}

func (styles wordStyles) ofParagraph(properties *xmltree.Node) wordStyle {
	id := properties.Child("pStyle").Attr("val")
	style, isKnown := styles[id]
	if !isKnown {
		style = plainStyle.named(id)
	}
	return style.with(properties)
}

func (styles wordStyles) ofRun(properties *xmltree.Node, outer textStyle) textStyle {
	l := styles[properties.Child("rStyle").Attr("val")].run
	l.href, l.label = outer.href, cmp.Or(outer.label, l.label)
	return withRunProperties(l, properties)
}

func withRunProperties(l textStyle, properties *xmltree.Node) textStyle {
	for property := range properties.Elements() {
		switch property.Name {
		case "b":
			l.bold = readToggle(property, l.bold)
		case "i":
			l.italic = readToggle(property, l.italic)
		case "strike", "dstrike":
			l.struck = l.struck || readToggle(property, false)
		case "vertAlign":
			l.superscript, l.subscript = property.Attr("val") == "superscript", property.Attr("val") == "subscript"
		case "vanish":
			if readToggle(property, false) {
				l.label = cmp.Or(l.label, "hidden")
			}
		}
	}
	return l
}

// readToggle reads a property that is on if present, unless its value says otherwise.
func readToggle(property *xmltree.Node, fallback bool) bool {
	if property == nil {
		return fallback
	}
	return !isOff(property.Attr("val"))
}
