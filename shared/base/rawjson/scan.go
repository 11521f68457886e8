package rawjson

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/segmentio/asm/utf8"
)

const (
	// MaxDepth is the deepest nesting accepted, which also bounds the scanner's stack.
	MaxDepth = 200
	// maxWidth is the most children that a value is split into, each of which takes more room than its text.
	// No request can have as many.
	maxWidth = 1 << 17
	// usualWidth is how many members are gathered on the stack, so that an Object is allocated once, at its own size.
	usualWidth = 12
)

var (
	// ErrSyntax reports input that is not JSON.
	ErrSyntax = errors.New("not valid JSON")
	// ErrLimit is wrapped by the errors for JSON that is too deep or too wide.
	ErrLimit = errors.New("JSON past the limit")

	errTooDeep = fmt.Errorf("%w of %d levels of nesting", ErrLimit, MaxDepth)
	errTooWide = fmt.Errorf("%w of %d members", ErrLimit, maxWidth)
)

// Parse validates a JSON text in one pass and returns its value, with the members
// if it is an object. Both alias text, whose line breaks between tokens become
// spaces so that any part of it can go into a line-delimited stream.
func Parse(text []byte) (Value, Object, error) {
	members := make(Object, 0, usualWidth)
	value, err := walk(text, func(name, value Value) bool {
		if name != nil {
			members = append(members, Member{name.Text(), value})
		}
		return len(members) <= maxWidth
	})
	if err != nil {
		return nil, nil, err
	}
	return value, append(Object(nil), members...), nil
}

// Validate is Parse without the members.
func Validate(text []byte) (Value, error) { return walk(text, nil) }

// A visitor is given each child of the outermost value, and reports whether it had room for it.
// In an array, the name is nil.
type visitor func(name, value Value) bool

// walk validates a whole text. The visitor may be nil.
func walk(text []byte, visit visitor) (Value, error) {
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return (&scanner{text: text}).whole(visit)
}

func (s *scanner) whole(visit visitor) (Value, error) {
	start := s.skipSpace(0)
	end := s.value(start, 0, visit)
	if end == failed || s.skipSpace(end) != len(s.text) {
		return nil, cmp.Or(s.pastLimit, ErrSyntax)
	}
	return s.text[start:end:end], nil
}

// Each scanning method takes the index where a token starts and returns the index after it.
const failed = -1

type scanner struct {
	text      []byte
	pastLimit error
	// isReadOnly keeps the text's line breaks.
	isReadOnly bool
}

func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) skipSpace(i int) int {
	for ; s.at(i) <= ' '; i++ {
		switch s.at(i) {
		case '\n', '\r':
			if !s.isReadOnly {
				s.text[i] = ' '
			}
		case ' ', '\t':
		default:
			return i
		}
	}
	return i
}

func (s *scanner) value(i, depth int, visit visitor) int {
	switch s.at(i) {
	case '"':
		return stringEnd(s.text, i)
	case '{':
		return s.container(i, depth, '}', visit)
	case '[':
		return s.container(i, depth, ']', visit)
	case 't':
		return s.literal(i, "true")
	case 'f':
		return s.literal(i, "false")
	case 'n':
		return s.literal(i, "null")
	}
	return s.number(i)
}

func (s *scanner) container(i, depth int, closer byte, visit visitor) int {
	if depth == MaxDepth {
		s.pastLimit = errTooDeep
		return failed
	}
	if i = s.skipSpace(i + 1); s.at(i) == closer {
		return i + 1
	}
	for {
		var name Value
		if closer == '}' {
			if name, i = s.name(i); i == failed {
				return failed
			}
		} else if depth > 0 && s.at(i)-'0' < 10 {
			i = s.skipSpace(skipIntegers(s.text, i))
		}
		end := s.value(i, depth+1, nil)
		if end == failed {
			return failed
		}
		if visit != nil && !visit(name, s.text[i:end:end]) {
			s.pastLimit = errTooWide
			return failed
		}
		switch i = s.skipSpace(end); s.at(i) {
		case closer:
			return i + 1
		case ',':
			i = s.skipSpace(i + 1)
		default:
			return failed
		}
	}
}

// name reads a member's name and the colon after it.
func (s *scanner) name(i int) (Value, int) {
	if s.at(i) != '"' {
		return nil, failed
	}
	end := stringEnd(s.text, i)
	colon := s.skipSpace(end)
	if s.at(colon) != ':' {
		return nil, failed
	}
	return s.text[i:end], s.skipSpace(colon + 1)
}

func (s *scanner) literal(i int, word string) int {
	if !bytes.HasPrefix(s.text[i:], []byte(word)) {
		return failed
	}
	return i + len(word)
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	if s.at(i) == '0' {
		i++
	} else {
		i = s.digits(i)
	}
	if s.at(i) == '.' {
		i = s.digits(i + 1)
	}
	if s.at(i)|0x20 == 'e' {
		if i++; s.at(i) == '+' || s.at(i) == '-' {
			i++
		}
		i = s.digits(i)
	}
	return i
}

func (s *scanner) digits(start int) int {
	i := start
	for s.at(i)-'0' < 10 {
		i++
	}
	if i == start {
		return failed
	}
	return i
}

// The states for a run of integers, in the manner of the string scanner's.
const (
	afterComma uint64 = 6 * iota
	afterZero
	inInteger
	pastIntegers
)

var integerTransitions = func() (rows machine) {
	for c := range rows {
		fromComma, fromZero, fromInteger := pastIntegers, pastIntegers, pastIntegers
		switch {
		case c == ',':
			fromZero, fromInteger = afterComma, afterComma
		case c == '0':
			fromComma, fromInteger = afterZero, inInteger
		case c >= '1' && c <= '9':
			fromComma, fromInteger = inInteger, inInteger
		}
		rows[c] = fromComma<<afterComma | fromZero<<afterZero | fromInteger<<inInteger | pastIntegers<<pastIntegers
	}
	return rows
}()

// skipIntegers passes over most of a run such as "60,112,62," and returns where some element starts.
// A Buffer holds millions of them.
func skipIntegers(text []byte, start int) int {
	_, rest := integerTransitions.run(afterComma, pastIntegers, text[start:])
	return start + bytes.LastIndexByte(text[start:len(text)-len(rest)], ',') + 1
}
