package document

import (
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"
)

// maxEmbeddedDepth bounds the search for the element that an end tag closes. Deeper tags are dropped.
const maxEmbeddedDepth = 200

var (
	// unreadTags hold nothing that belongs in the text.
	unreadTags = []string{"script", "style", "title", "iframe", "noembed", "noframes", "textarea", "template"}
	// outerTags are dropped while their content stays.
	outerTags = []string{"html", "head", "body", "base", "meta", "link", "noscript", "plaintext", "xmp"}
	voidTags  = []string{"br", "hr", "img", "col", "area", "wbr", "input", "source", "track", "embed", "param"}
	// keptAttributes are those that shape the text. Addresses are handled apart.
	keptAttributes = []string{"id", "class", "role", "alt", "title", "colspan", "rowspan", "start", "type", "value", "reversed", "alttext", "encoding", "display", "lang",
		"hidden", "style"}
)

// Embed copies HTML or XHTML that a document holds, so that nothing in it can spill over into what follows.
// Each address goes through rewrite, which returns "" to drop it. Embed returns the number of images.
func (b *Builder) Embed(source []byte, rewrite func(address string) string) (images int) {
	outer, unread := len(b.open), ""
	for token := range dom.Tokens(source) {
		if b.full {
			break
		}
		switch tag := token.Tag[strings.LastIndexByte(token.Tag, ':')+1:]; {
		case unread != "":
			if token.IsEnd && tag == unread {
				unread = ""
			}
		case tag == "":
			b.Text(token.Text)
		case token.IsEnd:
			b.closeEmbedded(outer, tag)
		case !token.SelfClosing && slices.Contains(unreadTags, tag):
			unread = tag
		default:
			b.openEmbedded(tag, embeddedAttributes(token, rewrite), token.SelfClosing)
			if tag == "img" || tag == "image" {
				images++
			}
		}
	}
	for len(b.open) > outer {
		b.Close()
	}
	return images
}

// embeddedAttributes takes the first of each name, as a browser does.
func embeddedAttributes(token dom.Token, rewrite func(string) string) (pairs []string) {
	var seen []string
	for name, value := range token.Attributes {
		isAddress := name == "href" || name == "src"
		if slices.Contains(seen, name) || !isAddress && !slices.Contains(keptAttributes, name) {
			continue
		}
		if isAddress {
			value = rewrite(value)
		}
		seen, pairs = append(seen, name), append(pairs, name, value)
	}
	return pairs
}

func (b *Builder) openEmbedded(tag string, attributes []string, isEmpty bool) {
	isPlainName := tag[0] >= 'a' && strings.Trim(tag, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	if !isPlainName || len(b.open) >= maxEmbeddedDepth || slices.Contains(outerTags, tag) || slices.Contains(unreadTags, tag) {
		b.Text(" ")
		return
	}
	if slices.Contains(voidTags, tag) {
		b.Void(tag, attributes...)
		return
	}
	b.Open(tag, attributes...)
	if isEmpty {
		b.Close()
	}
}

// closeEmbedded closes the innermost open element with this tag, if it is one of the embedded ones.
func (b *Builder) closeEmbedded(outer int, tag string) {
	for depth := len(b.open) - 1; depth >= outer; depth-- {
		if b.open[depth] == tag {
			for len(b.open) > depth {
				b.Close()
			}
			return
		}
	}
}
