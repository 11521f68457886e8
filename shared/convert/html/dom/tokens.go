package dom

import (
	"iter"

	"golang.org/x/net/html/atom"
)

// A Token is a tag or, if Tag is empty, a text. It is valid until the next one.
type Token struct {
	Tag, Text          string
	IsEnd, SelfClosing bool
	attributes         []rawAttribute
}

// Tokens splits HTML or XHTML without building a tree. As in XHTML, CDATA is text, and xmp and plaintext hold
// markup. Names are in lower case, and references are decoded in every text, a script's and CDATA's too.
func Tokens(source []byte) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		z := tokenizer{rest: cleanSource(source), allowsCDATA: true}
		for kind := z.next(); kind != endOfPage; kind = z.next() {
			var token Token
			if kind == textToken || kind == rawTextToken {
				token.Text = string(appendUnescaped(nil, z.text, false))
			} else {
				token = Token{string(z.name), "", kind == endTagToken, z.selfClosing, z.attributes}
				tag := atom.Lookup(z.name)
				if !token.IsEnd && !token.SelfClosing && holdsRawText(tag) && tag != atom.Xmp && tag != atom.Plaintext {
					z.rawUntil = tag
				}
			}
			if !yield(token) {
				return
			}
		}
	}
}

// Attributes yields a tag's names and values, repeats included.
func (t Token) Attributes(yield func(name, value string) bool) {
	for _, a := range t.attributes {
		if !yield(string(appendLower(nil, a.key)), string(appendUnescaped(nil, a.value, true))) {
			return
		}
	}
}
