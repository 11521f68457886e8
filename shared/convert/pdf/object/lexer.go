package object

import (
	"bytes"
	"encoding/hex"
	"strings"
)

// A Kind is a class of token.
type Kind uint8

// The kinds. End is also what a Lexer gives once the budget is spent.
const (
	End Kind = iota
	NumberToken
	StringToken
	NameToken
	KeywordToken
	ArrayStart
	ArrayEnd
	DictStart
	DictEnd
)

// A Token is one word of PDF syntax. Text has its escapes undone. It may be part of the source, and must not be changed.
type Token struct {
	Kind   Kind
	Number float64
	Text   []byte
}

// Is reports whether the token is this keyword.
func (t Token) Is(keyword string) bool { return t.Kind == KeywordToken && string(t.Text) == keyword }

// A Lexer reads the syntax that objects, page contents and character maps share. It takes damaged
// input as it comes, and always moves forward.
type Lexer struct {
	budget *Budget
	rest   []byte
	// unescaped is the block from which the texts that are not in the source are cut.
	unescaped []byte
}

// Lexer returns a lexer that charges the file's budget.
func (f *File) Lexer(source []byte) *Lexer { return &Lexer{budget: &f.Budget, rest: source} }

func isSpace(c byte) bool { return c <= ' ' }

var endsWord = func() (table [256]bool) {
	for c := range table {
		table[c] = isSpace(byte(c)) || strings.IndexByte("()<>[]{}/%", byte(c)) >= 0
	}
	return table
}()

// Next returns the next token.
func (l *Lexer) Next() Token {
	const tokenCost = 8
	before := len(l.rest)
	token := l.token()
	if !l.budget.Spend(before - len(l.rest) + tokenCost) {
		return Token{}
	}
	return token
}

func (l *Lexer) token() Token {
	l.skipSpace()
	if len(l.rest) == 0 {
		return Token{}
	}
	c := l.rest[0]
	if !endsWord[c] {
		word := l.word()
		if c == '-' || c == '+' || c == '.' || '0' <= c && c <= '9' {
			return Token{Kind: NumberToken, Number: parseNumber(word)}
		}
		return Token{Kind: KeywordToken, Text: word}
	}
	delimiter := l.rest[:1]
	l.rest = l.rest[1:]
	switch {
	case c == '(':
		return Token{Kind: StringToken, Text: l.literalString()}
	case c == '/':
		return Token{Kind: NameToken, Text: unescapeName(l.word())}
	case c == '[':
		return Token{Kind: ArrayStart}
	case c == ']':
		return Token{Kind: ArrayEnd}
	case c == '<' && l.skip("<"):
		return Token{Kind: DictStart}
	case c == '>' && l.skip(">"):
		return Token{Kind: DictEnd}
	case c == '<':
		var digits []byte
		digits, l.rest, _ = bytes.Cut(l.rest, []byte(">"))
		return Token{Kind: StringToken, Text: appendHex(l.allocate(len(digits)+1), digits)}
	}
	return Token{Kind: KeywordToken, Text: delimiter}
}

// allocate returns an empty slice of this capacity. Pages hold many short strings, so they share blocks.
func (l *Lexer) allocate(size int) []byte {
	const blockSize = 1 << 10
	if size > len(l.unescaped) {
		l.unescaped = make([]byte, max(size, min(blockSize, len(l.rest))))
	}
	room := l.unescaped[:0:size]
	l.unescaped = l.unescaped[size:]
	return room
}

// parseNumber reads as far as the word is a number. PDF has no exponents.
func parseNumber(word []byte) float64 {
	const mostDigits = 24
	value, divisor, sign, inFraction := 0.0, 1.0, 1.0, false
	for i, c := range word[:min(len(word), mostDigits)] {
		switch {
		case '0' <= c && c <= '9':
			value = value*10 + float64(c-'0')
			if inFraction {
				divisor *= 10
			}
		case c == '.' && !inFraction:
			inFraction = true
		case c == '-' && value == 0:
			sign = -1
		case i > 0:
			return sign * value / divisor
		}
	}
	return sign * value / divisor
}

func (l *Lexer) skip(prefix string) bool {
	found := len(l.rest) >= len(prefix) && string(l.rest[:len(prefix)]) == prefix
	if found {
		l.rest = l.rest[len(prefix):]
	}
	return found
}

func (l *Lexer) skipSpace() {
	inComment := false
	for i, c := range l.rest {
		inComment = c == '%' || inComment && c != '\n' && c != '\r'
		if !inComment && !isSpace(c) {
			l.rest = l.rest[i:]
			return
		}
	}
	l.rest = nil
}

func (l *Lexer) word() []byte {
	rest, end := l.rest, 0
	for end < len(rest) && !endsWord[rest[end]] {
		end++
	}
	l.rest = rest[end:]
	return rest[:end]
}

func (l *Lexer) literalString() []byte {
	end, open, hasEscapes := 0, 1, false
	for ; end < len(l.rest); end++ {
		switch l.rest[end] {
		case '\\':
			hasEscapes = true
			end++
		case '(':
			open++
		case ')':
			open--
		}
		if open == 0 {
			break
		}
	}
	text := l.rest[:min(end, len(l.rest))]
	l.rest = l.rest[min(end+1, len(l.rest)):]
	if !hasEscapes {
		return text
	}
	plain, escaped := l.allocate(len(text)), Lexer{rest: text}
	for len(escaped.rest) > 0 {
		var before []byte
		before, escaped.rest, _ = bytes.Cut(escaped.rest, []byte(`\`))
		plain = escaped.appendEscape(append(plain, before...))
	}
	return plain
}

func (l *Lexer) appendEscape(text []byte) []byte {
	if len(l.rest) == 0 || l.skip("\r\n") || l.skip("\r") || l.skip("\n") {
		return text
	}
	var code byte
	length := 0
	for ; length < min(3, len(l.rest)) && '0' <= l.rest[length] && l.rest[length] <= '7'; length++ {
		code = code<<3 | (l.rest[length] - '0')
	}
	if length == 0 {
		code, length = l.rest[0], 1
		if i := strings.IndexByte("nrtbf", code); i >= 0 {
			code = "\n\r\t\b\f"[i]
		}
	}
	l.rest = l.rest[length:]
	return append(text, code)
}

// appendHex decodes into an empty slice. It ignores white space, pads an odd digit, and stops at anything else.
func appendHex(digits, spaced []byte) []byte {
	for _, c := range spaced {
		if c == '>' {
			break
		}
		if !isSpace(c) {
			digits = append(digits, c)
		}
	}
	digits = append(digits, '0')
	length, _ := hex.Decode(digits, digits)
	return digits[:length]
}

func unescapeName(word []byte) []byte {
	var plain []byte
	for {
		before, after, found := bytes.Cut(word, []byte("#"))
		if !found && plain == nil {
			return word
		}
		if !found || len(after) < 2 {
			return append(plain, word...)
		}
		plain = append(append(plain, before...), appendHex(nil, after[:2])...)
		word = after[2:]
	}
}

// SkipInlineImage moves past the data that follows an ID operator.
func (l *Lexer) SkipInlineImage() {
	const lookAhead = 8
	isBinary := func(c rune) bool { return c > '~' }
	for {
		before, after, found := bytes.Cut(l.rest, []byte("EI"))
		l.rest = after
		// The data may hold "EI" too, but then more binary data follows it.
		ends := len(before) > 0 && (isSpace(before[len(before)-1]) || before[len(before)-1] == '>') &&
			(len(after) == 0 || isSpace(after[0])) && !bytes.ContainsFunc(after[:min(len(after), lookAhead)], isBinary)
		if !l.budget.Spend(len(before)+ItemCost) || !found || ends {
			return
		}
	}
}
