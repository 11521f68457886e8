package document

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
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
	keptAttributes = []string{"id", "class", "role", "alt", "title", "colspan", "rowspan", "start", "alttext", "encoding", "display", "lang"}
)

// Embed copies HTML or XHTML that a document holds, so that nothing in it can spill over into what follows.
// Each address goes through rewrite, which returns "" to drop it. Embed returns the number of images.
func (b *Builder) Embed(source []byte, rewrite func(address string) string) (images int) {
	tokens := html.NewTokenizer(bytes.NewReader(source))
	outer := len(b.open)
	unread := ""
	for !b.full && tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		tag := token.Data[strings.LastIndexByte(token.Data, ':')+1:]
		switch {
		case unread != "":
			if token.Type == html.EndTagToken && tag == unread {
				unread = ""
			}
		case token.Type == html.TextToken:
			b.Text(token.Data)
		case token.Type == html.EndTagToken:
			b.closeEmbedded(outer, tag)
		case token.Type == html.StartTagToken && slices.Contains(unreadTags, tag):
			unread = tag
		case token.Type == html.StartTagToken, token.Type == html.SelfClosingTagToken:
			tokens.NextIsNotRawText()
			b.openEmbedded(tag, token, rewrite)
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

func (b *Builder) openEmbedded(tag string, token html.Token, rewrite func(string) string) {
	isPlainName := tag != "" && tag[0] >= 'a' && strings.Trim(tag, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	if !isPlainName || len(b.open) >= maxEmbeddedDepth || slices.Contains(outerTags, tag) || slices.Contains(unreadTags, tag) {
		return
	}
	var attributes []string
	for _, attribute := range token.Attr {
		switch {
		case attribute.Key == "href", attribute.Key == "src":
			attributes = append(attributes, attribute.Key, rewrite(attribute.Val))
		case slices.Contains(keptAttributes, attribute.Key):
			attributes = append(attributes, attribute.Key, attribute.Val)
		}
	}
	if slices.Contains(voidTags, tag) {
		b.Void(tag, attributes...)
		return
	}
	b.Open(tag, attributes...)
	if token.Type == html.SelfClosingTagToken {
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
