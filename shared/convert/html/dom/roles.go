package dom

import (
	"encoding/hex"
	"strings"

	"golang.org/x/net/html/atom"
)

func IsLinkedData(n *Node) bool {
	return n.Tag == atom.Script && strings.Contains(n.Attr("type"), "ld+json")
}

// IsMathScript reports whether an element holds the source of a formula, as MathJax 2 keeps it.
func IsMathScript(n *Node) bool {
	return n.Tag == atom.Script && strings.HasPrefix(n.Attr("type"), "math/")
}

// NamesSpoken reports whether a class attribute says that its element is only for screen readers.
func NamesSpoken(classes string) bool {
	return HasWord(classes, "sr", "visually", "visuallyhidden", "screenreader") || strings.Contains(classes, "screen-reader")
}

// loadsTypesetter reports whether an element brings in MathJax or KaTeX.
func loadsTypesetter(n *Node) bool {
	if n.Tag != atom.Script {
		return false
	}
	address := strings.ToLower(n.Attr("src"))
	return strings.Contains(address, "mathjax") || strings.Contains(address, "katex")
}

// isCodeFragment knows Doxygen's block of code, which is a div with another for each line.
func isCodeFragment(n *Node) bool {
	return ClassOf(n) == "fragment" && FirstElement(n) != nil && ClassOf(FirstElement(n)) == "line"
}

// becomeCodeBlock makes a fragment a pre. What follows its lines is the tooltips of the names in them.
func (n *Node) becomeCodeBlock() {
	n.Tag = atom.Pre
	for line := range n.Children(0) {
		for line.Next != nil && ClassOf(line.Next) == "ttc" {
			line.Next = line.Next.Next
		}
	}
}

// isShownText reports whether a text area shows several lines to read or copy, as that of a paste or a
// licence does. One that starts with a tag holds a template for a script.
func isShownText(area *Node) bool {
	if area.First == nil {
		return false
	}
	text := strings.TrimSpace(area.First.Data)
	return strings.Contains(text, "\n") && text[0] != '<'
}

func IsCode(n *Node) bool {
	return n.Tag == atom.Pre || n.Tag == atom.Code
}

// maskedLink is where Cloudflare points a link to what it takes for an email address.
const maskedLink = "/cdn-cgi/l/email-protection#"

// unmask does what Cloudflare's script would: it puts an address back into the text, or into a link.
func (n *Node) unmask() {
	_, masked, isLink := strings.Cut(n.Attr("href"), maskedLink)
	if !isLink {
		masked = n.Attr("data-cfemail")
	}
	// The first byte is the key to the others.
	bytes, err := hex.DecodeString(masked)
	if err != nil || len(bytes) < 2 {
		return
	}
	for i := range bytes[1:] {
		bytes[i+1] ^= bytes[0]
	}
	address := OneLine(string(cleanSource(bytes[1:])))
	if isLink {
		n.SetAttr("href", "mailto:"+address)
	} else {
		n.Tag, n.Data, n.Keys = atom.Span, "", 0
		n.SetChildren(NewText(address))
	}
}

// Unbracketed keeps hidden text from ending the brackets that mark it.
var Unbracketed = strings.NewReplacer("[", "(", "]", ")").Replace
