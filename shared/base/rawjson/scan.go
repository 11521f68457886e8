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
	s := scanner{text: text, split: KindObject}
	value, err := s.all()
	if err != nil {
		return nil, nil, err
	}
	return value, s.members, nil
}

// Validate is Parse without the members.
func Validate(text []byte) (Value, error) { return (&scanner{text: text}).all() }

// Each scanning method takes the index where a token starts and returns the index after it.
const failed = -1

type scanner struct {
	text []byte
	// If the outermost value is of the kind split, its children are kept.
	split     Kind
	members   Object
	elements  []Value
	pastLimit error
}

func (s *scanner) all() (Value, error) {
	if !utf8.Valid(s.text) {
		s.text = bytes.ToValidUTF8(s.text, []byte("\uFFFD"))
	}
	start := s.skipSpace(0)
	end := s.value(start, 0)
	if end == failed || s.skipSpace(end) != len(s.text) {
		return nil, cmp.Or(s.pastLimit, ErrSyntax)
	}
	return s.text[start:end:end], nil
}

// keep reports whether there was room for a child. Its name is nil in an array.
func (s *scanner) keep(name, value Value) bool {
	switch {
	case s.split == KindArray:
		s.elements = append(s.elements, value)
	case s.split == KindObject && name != nil:
		if s.members == nil {
			s.members = make(Object, 0, 6)
		}
		s.members = append(s.members, Member{name.Text(), value})
	}
	return len(s.members)+len(s.elements) <= maxWidth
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
			s.text[i] = ' '
		case ' ', '\t':
		default:
			return i
		}
	}
	return i
}

func (s *scanner) value(i, depth int) int {
	switch s.at(i) {
	case '"':
		return stringEnd(s.text, i)
	case '{':
		return s.container(i, depth, '}')
	case '[':
		return s.container(i, depth, ']')
	case 't':
		return s.literal(i, "true")
	case 'f':
		return s.literal(i, "false")
	case 'n':
		return s.literal(i, "null")
	}
	return s.number(i)
}

func (s *scanner) container(i, depth int, closer byte) int {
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
		end := s.value(i, depth+1)
		if end == failed {
			return failed
		}
		if depth == 0 && !s.keep(name, s.text[i:end:end]) {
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
