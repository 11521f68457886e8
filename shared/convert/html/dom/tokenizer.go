package dom

import (
	"bytes"
	"iter"

	"golang.org/x/net/html/atom"
)

type tokenType int

const (
	endOfPage tokenType = iota
	// textToken is text with character references, and rawTextToken is text without.
	textToken
	rawTextToken
	startTagToken
	endTagToken
)

// tokenizer splits a page as the HTML standard says, and drops comments and doctypes. Its tokens point
// into the source. The one in x/net/html copies every name and value, which took most of a conversion's
// time, and keeps all of a tag's attributes in a map, however many there are.
type tokenizer struct {
	// rest is the part of the source that has not been read.
	rest []byte
	// rawUntil, when set, makes everything up to that element's end tag one text.
	rawUntil atom.Atom
	// allowsCDATA is set in SVG, MathML and XHTML.
	allowsCDATA bool

	// These describe the current token, until the next call of next.
	text        []byte
	name        []byte
	attributes  []rawAttribute
	selfClosing bool
	// lostAttributes is set if the tag has more than maxAttributes.
	lostAttributes bool
}

// rawAttribute is an attribute as the page spells it.
type rawAttribute struct {
	key, value []byte
}

// A byteSet is the bytes at which a part of a tag ends.
type byteSet [256]bool

func setOf(members string) (set byteSet) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

const htmlSpace = " \t\n\f\r"

var (
	spaceBytes = setOf(htmlSpace)
	endsValue  = setOf(htmlSpace + ">")
	endsName   = setOf(htmlSpace + ">/")
	endsKey    = setOf(htmlSpace + ">/=")
)

// index finds the first member at or after from, or else the end.
func (s *byteSet) index(text []byte, from int) int {
	for from < len(text) && !s[text[from]] {
		from++
	}
	return from
}

func skipSpace(text []byte, from int) int {
	for from < len(text) && spaceBytes[text[from]] {
		from++
	}
	return from
}

func isLetter(c byte) bool {
	return 'a' <= c|' ' && c|' ' <= 'z'
}

// appendLower is for names, which are too short to be worth a call to copy them.
func appendLower(to, name []byte) []byte {
	for _, c := range name {
		if isUpperByte(c) {
			c |= ' '
		}
		to = append(to, c)
	}
	return to
}

func (z *tokenizer) next() tokenType {
	if z.rawUntil != 0 {
		return z.readRawText()
	}
	for len(z.rest) > 0 {
		switch rest := z.rest; {
		case !startsMarkup(rest):
			z.take(textLength(rest))
			return textToken
		case isLetter(rest[1]):
			return z.readTag(len("<"), startTagToken)
		case rest[1] == '/' && isLetter(rest[2]):
			return z.readTag(len("</"), endTagToken)
		case bytes.HasPrefix(rest, []byte("<!--")):
			z.take(commentLength(rest))
		case z.allowsCDATA && bytes.HasPrefix(rest, []byte("<![CDATA[")):
			z.text, z.rest, _ = bytes.Cut(rest[len("<![CDATA["):], []byte("]]>"))
			return rawTextToken
		default: // A doctype, or something that a browser takes for a comment.
			_, z.rest, _ = bytes.Cut(rest, []byte(">"))
		}
	}
	return endOfPage
}

func (z *tokenizer) take(length int) {
	z.text, z.rest = z.rest[:length], z.rest[length:]
}

func startsMarkup(text []byte) bool {
	return len(text) > 1 && text[0] == '<' && (isLetter(text[1]) || text[1] == '/' && len(text) > 2 || text[1] == '!' || text[1] == '?')
}

func textLength(text []byte) int {
	for end := 1; ; end++ {
		skipped := bytes.IndexByte(text[end:], '<')
		if skipped < 0 {
			return len(text)
		}
		end += skipped
		if startsMarkup(text[end:]) {
			return end
		}
	}
}

func commentLength(text []byte) int {
	for end := len("<!--"); ; {
		skipped := bytes.IndexByte(text[end:], '>')
		if skipped < 0 {
			return len(text)
		}
		end += skipped + 1
		// The dashes of "<!--" count towards "-->", but not towards "--!>".
		if bytes.HasSuffix(text[:end], []byte("-->")) || bytes.HasSuffix(text[len("<!--"):end], []byte("--!>")) {
			return end
		}
	}
}

// readTag reads a tag whose name starts at an offset. A tag that the page's end cuts off is dropped.
func (z *tokenizer) readTag(start int, token tokenType) tokenType {
	text := z.rest
	at := endsName.index(text, start)
	z.name = appendLower(z.name[:0], text[start:at])
	z.attributes, z.selfClosing, z.lostAttributes = z.attributes[:0], false, false
	for at < len(text) {
		switch c := text[at]; {
		case c == '>':
			z.rest = text[at+1:]
			return token
		case c == '/' || spaceBytes[c]:
			z.selfClosing = c == '/'
			at++
		default:
			z.selfClosing = false
			at = z.readAttribute(text, at)
		}
	}
	z.rest = nil
	return endOfPage
}

// readAttribute reads the attribute that starts at an offset, and returns its end.
func (z *tokenizer) readAttribute(text []byte, start int) (end int) {
	end = endsKey.index(text, start+1)
	attribute := rawAttribute{key: text[start:end]}
	if equals := skipSpace(text, end); equals < len(text) && text[equals] == '=' {
		start = skipSpace(text, equals+1)
		if start < len(text) && (text[start] == '"' || text[start] == '\'') {
			length := bytes.IndexByte(text[start+1:], text[start])
			if length < 0 {
				return len(text)
			}
			attribute.value, end = text[start+1:start+1+length], start+length+len(`""`)
		} else {
			end = endsValue.index(text, start)
			attribute.value = text[start:end]
		}
	}
	if len(z.attributes) < MaxAttributes {
		z.attributes = append(z.attributes, attribute)
	} else {
		z.lostAttributes = true
	}
	return end
}

// holdsRawText reports whether tags inside an element are only text.
func holdsRawText(tag atom.Atom) bool {
	switch tag {
	case atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Iframe, atom.Noembed, atom.Noframes, atom.Xmp, atom.Plaintext:
		return true
	}
	return false
}

func (z *tokenizer) readRawText() tokenType {
	tag := z.rawUntil
	z.rawUntil = 0
	switch tag {
	case atom.Plaintext:
		z.take(len(z.rest))
	case atom.Script:
		z.take(scriptLength(z.rest))
	default:
		z.take(rawTextLength(z.rest, "</"+tag.String()))
	}
	if tag == atom.Title || tag == atom.Textarea {
		return textToken
	}
	return rawTextToken
}

// startsTag reports whether text begins with an opening such as "</script", in any case, and the name ends there.
func startsTag(text []byte, opening string) bool {
	return len(text) > len(opening) && endsName[text[len(opening)]] && bytes.EqualFold(text[:len(opening)], []byte(opening))
}

func rawTextLength(text []byte, endTag string) int {
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(text[at:], '<')
		if skipped < 0 {
			return len(text)
		}
		at += skipped
		if startsTag(text[at:], endTag) {
			return at
		}
	}
}

// scriptLength finds the end of a script. Inside "<!--" and "-->", a script can write another one,
// whose end tag is then not its own.
func scriptLength(text []byte) int {
	inComment, isNested := false, false
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(text[at:], '<')
		if skipped < 0 {
			return len(text)
		}
		if inComment && bytes.Contains(text[at:at+skipped], []byte("-->")) {
			inComment, isNested = false, false
		}
		at += skipped
		switch rest := text[at:]; {
		case startsTag(rest, "</script"):
			if !isNested {
				return at
			}
			isNested = false
		case bytes.HasPrefix(rest, []byte("<!--")):
			inComment = true
		case inComment && startsTag(rest, "<script"):
			isNested = true
		}
	}
}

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
