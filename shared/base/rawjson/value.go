// Package rawjson handles JSON as the bytes it arrived in. A page of several
// megabytes is validated once and passed on undecoded, and key order and large
// numbers survive.
package rawjson

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
)

// Value is one valid JSON value with no space around it. Nil means absent.
type Value []byte

// Kind is a JSON type, named as in JSON Schema.
type Kind string

// The kinds. An absent value is KindNull.
const (
	KindNull    Kind = "null"
	KindBoolean Kind = "boolean"
	KindNumber  Kind = "number"
	KindString  Kind = "string"
	KindArray   Kind = "array"
	KindObject  Kind = "object"
)

// Kind tells the value's type.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return KindNull
	}
	switch v[0] {
	case 'n':
		return KindNull
	case 't', 'f':
		return KindBoolean
	case '"':
		return KindString
	case '[':
		return KindArray
	case '{':
		return KindObject
	}
	return KindNumber
}

// Text decodes a string. It is empty for any other kind.
func (v Value) Text() string { return string(v.text()) }

// text is Text as bytes, which may be the Value's own.
func (v Value) text() []byte {
	switch {
	case v.Kind() != KindString:
		return nil
	case bytes.IndexByte(v, '\\') < 0:
		return v[1 : len(v)-1]
	}
	return v.AppendText(make([]byte, 0, len(v)))
}

// Scalar returns a string's text, or any other value as it is written.
func (v Value) Scalar() string {
	if v.Kind() == KindString {
		return v.Text()
	}
	return string(v)
}

// Float reads a finite number, or a string that holds one.
func (v Value) Float() (float64, bool) {
	if kind := v.Kind(); kind != KindNumber && kind != KindString {
		return 0, false
	}
	return ParseFloat(v.Scalar())
}

// ParseFloat reads a finite number from text.
func ParseFloat(text string) (float64, bool) {
	if text == "" {
		return 0, false
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, false
	}
	return f, true
}

// visit shows a visitor the children of a value of that kind, and reports whether it saw them all.
func (v Value) visit(kind Kind, visit visitor) bool {
	s := scanner{text: v, isReadOnly: true}
	return v.Kind() == kind && s.value(0, 0, visit) != failed
}

// Members splits an object. It is nil for any other kind, and for one that is too wide.
func (v Value) Members() Object {
	members := make(Object, 0, usualWidth)
	if !v.visit(KindObject, func(name, value Value) bool {
		members = append(members, Member{name.Text(), value})
		return len(members) <= maxWidth
	}) {
		return nil
	}
	return append(Object(nil), members...)
}

// Elements splits an array. It is nil for any other kind, and for one that is too wide.
func (v Value) Elements() (elements []Value) {
	if !v.visit(KindArray, func(_, element Value) bool {
		elements = append(elements, element)
		return len(elements) <= maxWidth
	}) {
		return nil
	}
	return elements
}

// Get is Object.Get for an object that has not been split. It is nil for any other kind.
func (v Value) Get(wanted string) (found Value) {
	v.visit(KindObject, func(name, value Value) bool {
		if string(name.text()) == wanted {
			found = value
		}
		return true
	})
	return found
}

// MarshalJSON lets a Value stand in a struct.
func (v Value) MarshalJSON() ([]byte, error) {
	if len(v) == 0 {
		return []byte("null"), nil
	}
	return v, nil
}

// UnmarshalJSON lets a Value stand in a struct.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = bytes.Clone(text)
	return nil
}

// String encodes text, replacing any bytes that are not UTF-8.
func String(text string) Value {
	return AppendQuoted(make([]byte, 0, len(text)+len(text)/16+2), []byte(strings.ToValidUTF8(text, "\uFFFD")))
}

// Int encodes an integer.
func Int(n int) Value { return strconv.AppendInt(nil, int64(n), 10) }

// Float encodes a finite number.
func Float(f float64) Value { return strconv.AppendFloat(nil, f, 'f', -1, 64) }

// Bool encodes a boolean.
func Bool(b bool) Value { return strconv.AppendBool(nil, b) }

// Array encodes its elements as an array.
func Array(elements ...Value) Value {
	array := Value{'['}
	for i, element := range elements {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, element...)
	}
	return append(array, ']')
}

// Of encodes one of our own types. It panics on one that has no JSON form, which is a bug.
func Of(v any) Value {
	text, err := json.Append(nil, v, json.SortMapKeys)
	if err != nil {
		panic(err)
	}
	return text
}

// Member is one name and value of an object.
type Member struct {
	Name  string
	Value Value
}

// Object is an object's members in order.
type Object []Member

// Get returns the last value of that name, as JavaScript would, or nil.
func (o Object) Get(name string) Value {
	for _, member := range slices.Backward(o) {
		if member.Name == name {
			return member.Value
		}
	}
	return nil
}

// Set replaces every value of that name with one at the end. A nil value only removes.
func (o *Object) Set(name string, value Value) {
	*o = slices.DeleteFunc(*o, func(member Member) bool { return member.Name == name })
	if value != nil {
		*o = append(*o, Member{name, value})
	}
}

// SetText sets a string, unless it is empty.
func (o *Object) SetText(name, text string) {
	if text != "" {
		o.Set(name, String(text))
	}
}

// SetIf sets a value of one of our own types, if it is present.
func (o *Object) SetIf(isPresent bool, name string, value any) {
	if isPresent {
		o.Set(name, Of(value))
	}
}

// Value encodes the object.
func (o Object) Value() Value { return o.encode(math.MaxInt, nil) }

// Parts encodes the object as pieces to be written in order. Long values are not copied.
func (o Object) Parts() [][]byte {
	const longValue = 1024
	parts := make([][]byte, 0, 3)
	last := o.encode(longValue, func(before, value []byte) { parts = append(parts, before, value) })
	return append(parts, last)
}

// encode hands each value of that length or more to pass, with the text before it. It returns the text after the last.
func (o Object) encode(long int, pass func(before, value []byte)) []byte {
	size := len("{}")
	for _, member := range o {
		size += len(member.Name) + len(`,"":`) + 1
		if len(member.Value) < long {
			size += len(member.Value)
		}
	}
	piece := append(make([]byte, 0, size), '{')
	for i, member := range o {
		if i > 0 {
			piece = append(piece, ',')
		}
		piece = append(AppendQuoted(piece, []byte(member.Name)), ':')
		if len(member.Value) < long {
			piece = append(piece, member.Value...)
			continue
		}
		pass(slices.Clip(piece), member.Value)
		piece = piece[len(piece):]
	}
	return slices.Clip(append(piece, '}'))
}
