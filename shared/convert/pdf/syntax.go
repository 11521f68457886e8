package pdf

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
)

// value is a float64, a string, a name, a keyword, a reference, a []value, a *dict, or nil.
type value any

type (
	name      string
	keyword   string
	reference int
)

// dict is a dictionary, or a stream and its dictionary.
type dict struct {
	entries map[name]value
	// stream is the data as the file has it.
	stream []byte
	owner  objectID
}

// dictCost is the memory that an empty dict takes.
const dictCost = 400

func (d *dict) get(key name) value {
	if d == nil {
		return nil
	}
	return d.entries[key]
}

// parser reads the syntax shared by objects, page contents and character maps. It takes damaged
// input as it comes, and always moves forward.
type parser struct {
	*budget
	rest []byte
	// size is the memory held by what was read since it was last set to zero.
	size int
	// decrypt, when set, is applied to each string.
	decrypt func([]byte) []byte
}

func isSpace(c byte) bool {
	return c <= ' '
}

func endsWord(c byte) bool {
	switch c {
	case '(', ')', '<', '>', '[', ']', '{', '}', '/', '%':
		return true
	}
	return isSpace(c)
}

// next returns the next value, or nil at the end.
func (p *parser) next() value {
	before := len(p.rest)
	v := p.value(0)
	if !p.spend(before - len(p.rest)) {
		return nil
	}
	return v
}

func (p *parser) value(depth int) value {
	p.skipSpace()
	if p.size += itemCost; p.memory+p.size > maxMemory {
		p.fail(errTooComplex)
	}
	if len(p.rest) == 0 || !p.spend(itemCost/4) {
		return nil
	}
	switch c := p.rest[0]; {
	case depth < maxNesting && p.skip("<<"):
		return p.dict(depth)
	case depth < maxNesting && p.skip("["):
		return p.items("]", depth)
	case p.skip(">>"):
		return keyword(">>")
	case p.skip("("):
		return p.decrypted(p.literalString())
	case p.skip("<"):
		var digits []byte
		digits, p.rest, _ = bytes.Cut(p.rest, []byte(">"))
		return p.decrypted(decodeHex(digits))
	case p.skip("/"):
		return unescapeName(p.word())
	case endsWord(c):
		p.rest = p.rest[1:]
		return keyword([]byte{c})
	}
	word := p.word()
	if c := word[0]; c == '-' || c == '+' || c == '.' || '0' <= c && c <= '9' {
		number, _ := strconv.ParseFloat(string(word), 64) // A malformed number reads as zero.
		return number
	}
	return keyword(word)
}

func (p *parser) skip(prefix string) bool {
	found := len(p.rest) >= len(prefix) && string(p.rest[:len(prefix)]) == prefix
	if found {
		p.rest = p.rest[len(prefix):]
	}
	return found
}

func (p *parser) skipSpace() {
	inComment := false
	for ; len(p.rest) > 0; p.rest = p.rest[1:] {
		c := p.rest[0]
		inComment = c == '%' || inComment && c != '\n' && c != '\r'
		if !inComment && !isSpace(c) {
			return
		}
	}
}

func (p *parser) word() []byte {
	end := 0
	for end < len(p.rest) && !endsWord(p.rest[end]) {
		end++
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	p.size += end
	return word
}

// items reads values up to a closing keyword, and folds each "12 0 R" into a reference.
func (p *parser) items(closing keyword, depth int) []value {
	var items []value
	for {
		item := p.value(depth + 1)
		word, _ := item.(keyword)
		switch last := len(items) - 1; {
		case item == nil, word == closing, word == "endobj":
			return items
		case word == "R" && last >= 1:
			number, _ := items[last-1].(float64)
			items = append(items[:last-1], reference(number))
		default:
			items = append(items, item)
		}
	}
}

func (p *parser) dict(depth int) *dict {
	items := p.items(">>", depth)
	p.size += dictCost
	d := &dict{entries: make(map[name]value, len(items)/2)}
	for i := 0; i+1 < len(items); i++ {
		if key, ok := items[i].(name); ok {
			i++
			d.entries[key] = items[i]
		}
	}
	return d
}

func (p *parser) decrypted(text []byte) string {
	if p.decrypt != nil {
		text = p.decrypt(text)
	}
	p.size += len(text)
	return string(text)
}

func (p *parser) literalString() []byte {
	var text []byte
	for open := 1; len(p.rest) > 0; {
		c := p.rest[0]
		p.rest = p.rest[1:]
		switch c {
		case '\\':
			text = p.appendEscape(text)
			continue
		case '(':
			open++
		case ')':
			if open--; open == 0 {
				return text
			}
		}
		text = append(text, c)
	}
	return text
}

func (p *parser) appendEscape(text []byte) []byte {
	if len(p.rest) == 0 || p.skip("\r\n") || p.skip("\r") || p.skip("\n") {
		return text
	}
	var code byte
	length := 0
	for ; length < min(3, len(p.rest)) && '0' <= p.rest[length] && p.rest[length] <= '7'; length++ {
		code = code<<3 | (p.rest[length] - '0')
	}
	if length == 0 {
		code, length = p.rest[0], 1
		if i := strings.IndexByte("nrtbf", code); i >= 0 {
			code = "\n\r\t\b\f"[i]
		}
	}
	p.rest = p.rest[length:]
	return append(text, code)
}

// decodeHex ignores white space, pads an odd digit, and stops at anything else.
func decodeHex(spaced []byte) []byte {
	digits := make([]byte, 0, len(spaced)+1)
	for _, c := range spaced {
		if c == '>' {
			break
		}
		if !isSpace(c) {
			digits = append(digits, c)
		}
	}
	length, _ := hex.Decode(digits, append(digits, '0'))
	return digits[:length]
}

func unescapeName(word []byte) name {
	var plain []byte
	for {
		before, after, found := bytes.Cut(word, []byte("#"))
		if !found || len(after) < 2 {
			return name(string(plain) + string(word))
		}
		plain = append(append(plain, before...), decodeHex(after[:2])...)
		word = after[2:]
	}
}

// operations calls do for each operator with the operands before it, of which it keeps at most limit.
func (p *parser) operations(limit int, do func(operator keyword, operands []value)) {
	var operands []value
	for v := p.next(); v != nil; v = p.next() {
		if operator, ok := v.(keyword); ok {
			// What is being run may itself run a stream, so the operands count until it returns.
			held := p.size
			p.keep(held)
			do(operator, operands)
			p.keep(-held)
			clear(operands)
			operands, p.size = operands[:0], 0
		} else if len(operands) < limit {
			operands = append(operands, v)
		}
	}
}
