package document

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	// maxEmbeddedDepth bounds the search for the element that an end tag closes. Deeper tags are dropped.
	maxEmbeddedDepth = 200
	// maxEmbeddedToken bounds the memory for one tag's attributes. A longer tag or text fills the Builder.
	maxEmbeddedToken = 4 << 20
)

var (
	// unreadTags hold nothing that belongs in the text.
	unreadTags = []string{"script", "style", "title", "iframe", "noembed", "noframes", "textarea", "template"}
	// outerTags are dropped while their content stays.
	outerTags = []string{"html", "head", "body", "base", "meta", "link", "noscript", "plaintext", "xmp"}
	voidTags  = []string{"br", "hr", "img", "col", "area", "wbr", "input", "source", "track", "embed", "param"}
	// keptAttributes are those that shape the text. Addresses are handled apart.
	keptAttributes = []string{"id", "class", "role", "alt", "title", "colspan", "rowspan", "start", "type", "value", "reversed", "alttext", "encoding", "display", "lang"}
)

// Embed copies HTML or XHTML that a document holds, so that nothing in it can spill over into what follows.
// Each address goes through rewrite, which returns "" to drop it. Embed returns the number of images.
func (b *Builder) Embed(source []byte, rewrite func(address string) string) (images int) {
	tokens := html.NewTokenizer(bytes.NewReader(source))
	tokens.AllowCDATA(true)
	tokens.SetMaxBuf(maxEmbeddedToken)
	outer := len(b.open)
	unread := ""
	for !b.full {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			b.full = errors.Is(tokens.Err(), html.ErrBufferExceeded)
			break
		}
		if kind == html.TextToken && unread == "" {
			b.Text(string(tokens.Text()))
		}
		name, _ := tokens.TagName()
		tag := string(name[bytes.LastIndexByte(name, ':')+1:])
		switch {
		case tag == "":
		case unread != "":
			if kind == html.EndTagToken && tag == unread {
				unread = ""
			}
		case kind == html.EndTagToken:
			b.closeEmbedded(outer, tag)
		case kind == html.StartTagToken && slices.Contains(unreadTags, tag):
			unread = tag
		default:
			tokens.NextIsNotRawText()
			b.openEmbedded(tag, embeddedAttributes(tokens, rewrite), kind == html.SelfClosingTagToken)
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

func embeddedAttributes(tokens *html.Tokenizer, rewrite func(string) string) []string {
	var pairs []string
	for more := true; more && len(pairs) < 4*len(keptAttributes); {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		switch name := string(key); {
		case name == "href", name == "src":
			pairs = append(pairs, name, rewrite(string(value)))
		case slices.Contains(keptAttributes, name):
			pairs = append(pairs, name, string(value))
		}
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
